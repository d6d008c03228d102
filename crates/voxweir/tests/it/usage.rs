//! Help texts and error messages.

use std::fs;

use insta::assert_snapshot;

use crate::sandbox::Sandbox;

pub(crate) fn transcript(sandbox: &Sandbox, code: i32, commands: &[&str]) -> String {
    let entry =
        |command: &&str| format!("$ voxweir {command}\n{}\n", sandbox.failure(code, command));
    commands.iter().map(entry).collect()
}

#[test]
fn help_texts() {
    let sandbox = Sandbox::new();
    for command in [
        "", "view", "render", "fly", "export", "new", "edit", "verify", "simulate", "serve",
    ] {
        assert_snapshot!(
            format!("help_{command}").trim_end_matches('_'),
            sandbox.stdout(&format!("{command} -h"))
        );
    }
}

#[test]
fn usage_errors() {
    let commands = [
        "rendr",
        "render",
        "export -o out.csv",
        "fly --frames 0",
        "fly --path spiral",
        "fly --speed -1",
        "fly --threads 0",
        "fly --size 640",
        "fly --size 0x0",
        "fly --camera=1,2,3",
        "fly --camera=2e9,0,0,0,0",
        "fly --camera=0,0,0,0,91",
        "fly --view-distance 1e9",
        "fly --background blue",
        "fly --staging-mib 0",
        "fly --seed 1.5",
        "export terrain -o out.csv --box 0,0,0,9999999999,1,1",
    ];
    assert_snapshot!(transcript(&Sandbox::new(), 2, &commands));
}

#[test]
fn failures() {
    let sandbox = Sandbox::new();
    sandbox.write_vox("cut.vox", [1, 1, 1], &[[0, 0, 0, 1]]);
    let whole = fs::read(sandbox.path("cut.vox")).unwrap();
    fs::write(sandbox.path("cut.vox"), &whole[..whole.len() - 1]).unwrap();
    fs::write(sandbox.path("kept.csv"), "kept").unwrap();
    let commands = [
        "view",
        "fly mountains",
        "fly missing.vox",
        "export cut.vox -o kept.csv",
        "export terrain -o kept.csv",
        "export terrain -o kept.csv --box=-9999,-9999,-9999,9999,9999,9999",
        "export terrain -o kept.csv --box 0,0,0,1000000000,0,0",
        "export empty -o out.txt",
        "render -o nowhere/out.png",
    ];
    assert_snapshot!(transcript(&sandbox, 1, &commands));
    assert_eq!(sandbox.text("kept.csv"), "kept");
    assert_eq!(
        fs::read_dir(sandbox.path("")).unwrap().count(),
        2,
        "a draft was left behind"
    );
}

#[test]
fn only_drawing_needs_a_vulkan_driver() {
    let sandbox = Sandbox::new()
        .with("VK_ICD_FILENAMES", "none.json")
        .with("VK_DRIVER_FILES", "none.json");
    assert_snapshot!(sandbox.failure(1, "render -o out.png"));
    assert_eq!(
        sandbox.stdout("export empty -o out.csv"),
        "wrote 0 blocks to out.csv\n"
    );
}
