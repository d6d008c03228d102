//! `voxweir export`.

use crate::sandbox::Sandbox;

#[test]
fn a_vox_file_is_turned_upright_and_can_be_cut_to_a_box() {
    let sandbox = Sandbox::new();
    sandbox.write_vox("Two.VOX", [2, 4, 6], &[[0, 0, 0, 1], [1, 3, 5, 2]]);
    sandbox.output("export Two.VOX -o all.CSV");
    assert_eq!(
        sandbox.rows("all.CSV"),
        [[-1, -3, 1, 255, 255, 255], [0, 2, -2, 255, 255, 204]]
    );
    assert_eq!(
        sandbox.stdout("export Two.VOX -o one.csv --box 9,9,9,-1,-3,1 --json"),
        "{\"blocks\":1}\n"
    );
    assert_eq!(sandbox.rows("one.csv"), [[-1, -3, 1, 255, 255, 255]]);
}

#[test]
fn terrain_depends_on_the_seed_and_not_on_the_threads_or_the_box() {
    let sandbox = Sandbox::new();
    let export = |name: &str, options: &str| {
        sandbox.output(&format!("export TERRAIN -o {name} {options}"));
        sandbox.rows(name)
    };
    let whole = export("a.csv", "--box -40,-40,-3,40,400,3 --threads 1");
    assert!(whole.len() > 10_000);
    export("b.csv", "--box -40,-40,-3,40,400,3 --threads 5");
    assert!(sandbox.text("a.csv") == sandbox.text("b.csv"));
    assert!(whole != export("c.csv", "--box -40,-40,-3,40,400,3 --seed 1"));
    assert!(
        whole
            .into_iter()
            .filter(|row| row[0] >= 7)
            .eq(export("d.csv", "--box 7,-40,-3,40,400,3"))
    );
}
