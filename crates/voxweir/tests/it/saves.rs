//! `new`, `verify`, and saves as worlds.

use std::fs;

use insta::assert_snapshot;
use voxweir_save::Save;
use voxweir_voxel::BlockRegistry;

use crate::editing::{Running, with_empty_save};
use crate::sandbox::Sandbox;

#[test]
fn a_save_of_terrain_keeps_its_seed_and_holds_only_edited_chunks() {
    let (sandbox, within) = (Sandbox::new(), "--box -2,-300,-2,2,9000,2");
    sandbox.output("new w.voxweir --seed 5");
    assert!(
        sandbox
            .stdout("verify w.voxweir")
            .starts_with("records: 0 sound")
    );
    assert_eq!(
        sandbox
            .edit("box 0 -300 0 0 -200 0 air\nset 0 9000 0 #010203")
            .0,
        0
    );

    let mut expected = sandbox.blocks(&format!("terrain --seed 5 {within}"));
    expected.retain(|row| !matches!(row, [0, ..=-200, 0, ..]));
    expected.push([0, 9000, 0, 1, 2, 3]);
    expected.sort_unstable();
    assert!(sandbox.blocks(&format!("w.voxweir {within}")) == expected);
    assert!(
        sandbox
            .failure(1, "export w.voxweir -o all.csv")
            .contains("--box")
    );
}

#[test]
fn a_save_of_a_model_stands_alone_grows_and_can_be_copied_and_exported() {
    let sandbox = Sandbox::new();
    sandbox.write_vox("two.vox", [2, 4, 6], &[[0, 0, 0, 1], [1, 3, 5, 2]]);
    sandbox.output("new w.voxweir --from two.vox");
    fs::remove_file(sandbox.path("two.vox")).unwrap();
    assert_eq!(
        sandbox
            .edit("set -1 -3 1 air\nset 1073741824 -700 -1073741824 #010203")
            .0,
        0
    );
    let expected = [
        [0, 2, -2, 255, 255, 204],
        [1 << 30, -700, -1 << 30, 1, 2, 3],
    ];

    let before = sandbox.bytes("w.voxweir");
    sandbox.output("new Copy.VOXWEIR --from w.voxweir");
    sandbox.output("export Copy.VOXWEIR -o out.vox");
    for world in ["w.voxweir", "Copy.VOXWEIR", "out.vox"] {
        assert_eq!(sandbox.blocks(world), expected, "{world}");
    }
    assert!(sandbox.bytes("w.voxweir") == before);
    assert_eq!(
        fs::read_dir(sandbox.path("")).unwrap().count(),
        5,
        "a save is one file"
    );
}

#[test]
fn a_bounded_save_is_framed_as_the_same_blocks_in_a_model_are() {
    let sandbox = with_empty_save();
    assert_eq!(
        sandbox
            .edit("sphere 500 40 -70 9 #ff8000\nset 0 0 0 stone\nundo")
            .0,
        0
    );
    sandbox.output("export w.voxweir -o w.vox");
    for world in ["w.voxweir", "w.vox"] {
        sandbox.report(&format!(
            "render {world} -o {world}.png --size 96x64 --background 000000 --unlit-brightness 50"
        ));
    }
    let picture = sandbox.picture("w.voxweir.png");
    assert!(picture.1.iter().filter(|&&pixel| pixel != [0; 3]).count() > 200);
    assert!(picture == sandbox.picture("w.vox.png"));
}

#[test]
fn one_damaged_record_is_reported_and_kept_until_a_repair_sets_it_aside() {
    let sandbox = with_empty_save();
    assert_eq!(sandbox.edit("set 0 0 0 #000001\nset 40 0 0 #000002").0, 0);
    sandbox.sql(
        "w.voxweir",
        "UPDATE chunks SET data = substr(data, 1, 30) WHERE level = 0 AND x = 1",
    );

    let mut transcript = String::new();
    let mut run = |arguments: &str| {
        let output = sandbox.command(arguments).output().unwrap();
        let printed = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        transcript += &format!(
            "$ voxweir {arguments}\n{printed}exit {:?}\n",
            output.status.code().unwrap()
        );
    };
    fs::write(
        sandbox.path("over.txt"),
        "set 1 0 0 #000003\nbox 31 0 0 63 31 31 stone\nset 2 0 0 #000004",
    )
    .unwrap();
    run("export w.voxweir -o all.csv");
    run("new copy.voxweir --from w.voxweir");
    run("edit w.voxweir over.txt");
    run("verify w.voxweir");
    let rest = [[0, 0, 0, 0, 0, 1], [1, 0, 0, 0, 0, 3]];
    assert_eq!(sandbox.blocks("w.voxweir --box 0,0,0,31,31,31"), rest);
    assert!(!sandbox.path("all.csv").exists() && !sandbox.path("copy.voxweir").exists());
    run("verify w.voxweir --repair");
    run("verify w.voxweir --json");
    assert_snapshot!(transcript);
    assert_eq!(sandbox.blocks("w.voxweir"), rest);
}

#[test]
fn refusals_leave_the_file_untouched() {
    let sandbox = with_empty_save();
    let colours: String = (0..256)
        .map(|x| format!("set {x} 0 0 #0000{x:02x}\n"))
        .collect();
    assert_eq!(sandbox.edit(colours).0, 0);
    let whole = sandbox.bytes("w.voxweir");
    fs::write(sandbox.path("newer.voxweir"), &whole).unwrap();
    sandbox.sql("newer.voxweir", "PRAGMA user_version = 9");
    sandbox.sql("other.voxweir", "CREATE TABLE notes (text)");
    fs::write(sandbox.path("cut.voxweir"), &whole[..whole.len() - 4096]).unwrap();
    fs::write(sandbox.path("text.voxweir"), "hello").unwrap();
    let future = [1, 99, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0];
    Save::create(
        sandbox.path("future.voxweir"),
        &future,
        &BlockRegistry::new(),
    )
    .unwrap();
    let mut writer = Running::start(sandbox.command("edit w.voxweir -"));
    writer.send("flush\n");
    assert_eq!(writer.result(), "saved 1");

    let mut transcript = String::new();
    let mut refuse = |save: &str, commands: &[&str]| {
        let before = fs::read(sandbox.path(save)).ok();
        for command in commands.iter().map(|command| command.replace('@', save)) {
            transcript += &format!("$ voxweir {command}\n{}\n", sandbox.failure(1, &command));
        }
        assert!(
            fs::read(sandbox.path(save)).ok() == before,
            "{save} changed"
        );
    };
    for save in [
        "newer.voxweir",
        "other.voxweir",
        "cut.voxweir",
        "text.voxweir",
        "missing.voxweir",
    ] {
        refuse(
            save,
            &[
                "edit @ script.txt",
                "export @ -o out.csv",
                "verify @ --repair",
            ],
        );
    }
    refuse(
        "future.voxweir",
        &["edit @ script.txt", "render @ -o out.png"],
    );
    refuse(
        "w.voxweir",
        &[
            "edit @ script.txt",
            "verify @ --repair",
            "new @",
            "export @ -o out.vox",
        ],
    );
    refuse(
        "a.voxweir",
        &["new @ --from missing.vox", "new nowhere/@", "new a.db"],
    );
    assert_snapshot!(transcript);
}

#[test]
fn the_rest_of_a_damaged_save_is_drawn_with_a_warning() {
    let sandbox = with_empty_save();
    assert_eq!(sandbox.edit("box 0 0 0 63 31 31 #ff8000").0, 0);
    sandbox.sql(
        "w.voxweir",
        "UPDATE chunks SET x = 77 WHERE level = 0 AND x = 1",
    );
    let before = sandbox.bytes("w.voxweir");
    let output = sandbox.output("render w.voxweir -o out.png --size 96x64 --background 000000");
    assert!(
        String::from_utf8(output.stderr)
            .unwrap()
            .contains("(1, 0, 0) of level 0 is damaged")
    );
    let (_, pixels) = sandbox.picture("out.png");
    assert!(pixels.iter().filter(|&&pixel| pixel != [0; 3]).count() > 200);
    assert!(sandbox.bytes("w.voxweir") == before);
}

/// The file was made by these commands, and has records of every width. It must never be remade.
#[test]
fn a_save_of_the_first_format_still_opens_over_the_same_terrain() {
    let mut script =
        "box 0 9024 0 31 9055 31 stone\nsphere 0 0 0 12 air\nset 0 9000 0 water\n".to_owned();
    script.extend((0..300).map(|i| format!("set {} 9024 {} #00{i:04x}\n", 32 + i % 32, i / 32)));
    script.extend((0..20).map(|i| format!("set {} 9024 0 #00{i:04x}\n", 64 + i)));
    let sandbox = Sandbox::new();
    sandbox.output("new w.voxweir --seed 3");
    assert_eq!(sandbox.edit(script).0, 0);

    fs::write(
        sandbox.path("old.voxweir"),
        include_bytes!("format-1.voxweir"),
    )
    .unwrap();
    sandbox.output("verify old.voxweir");
    for within in ["0,9000,0,95,9055,31", "-32,-32,-32,31,31,31"] {
        let [old, new] =
            ["old", "w"].map(|save| sandbox.blocks(&format!("{save}.voxweir --box {within}")));
        assert!(old.len() > 30_000 && old == new, "{within}");
    }
    assert_eq!(sandbox.stdout("edit old.voxweir script.txt"), "saved 323\n");
}
