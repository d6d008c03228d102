//! What scripts do, and how they may be written.

use std::fs;
use std::io::Write;

use insta::assert_snapshot;
use voxweir_save::Save;
use voxweir_voxel::{Block, BlockRegistry, Chunk, ChunkKey};

use crate::editing::{Model, Random, Running, with_empty_save};

#[test]
fn random_scripts_match_a_model_across_runs() {
    let (sandbox, mut random, mut model) = (with_empty_save(), Random(1), Model::default());
    for _ in 0..3 {
        let (mut script, mut undos, mut redos) = (String::new(), Vec::new(), Vec::new());
        for _ in 0..80 {
            let (at @ [x, y, z], shade) = (random.position(12), random.below(6));
            let block = if shade == 0 {
                "air".to_owned()
            } else {
                format!("#0000{shade:02x}")
            };
            let before = model.clone();
            let line = match random.below(7) {
                0 | 1 if let Some(earlier) = undos.pop() => {
                    redos.push(std::mem::replace(&mut model, earlier));
                    script += "undo\n";
                    continue;
                }
                2 if let Some(later) = redos.pop() => {
                    undos.push(std::mem::replace(&mut model, later));
                    script += "redo\n";
                    continue;
                }
                3 => {
                    let radius = random.below(9);
                    model.fill(at, shade, |d| {
                        d.iter().map(|d| d * d).sum::<i32>() <= radius * radius
                    });
                    format!("sphere {x} {y} {z} {radius}")
                }
                4 => {
                    let far = random.position(8);
                    model.fill(at, shade, |d| {
                        (0..3).all(|i| (far[i].min(0)..=far[i].max(0)).contains(&d[i]))
                    });
                    format!(
                        "box {x} {y} {z} {} {} {}",
                        x + far[0],
                        y + far[1],
                        z + far[2]
                    )
                }
                _ => {
                    model.fill(at, shade, |d| d == [0; 3]);
                    format!("set {x} {y} {z}")
                }
            };
            script += &format!("{line} {block}\n");
            undos.push(before);
            redos.clear();
        }
        assert_eq!(sandbox.edit(script), (0, "saved 80\n".to_owned()));
        assert!(sandbox.blocks("w.voxweir") == model.rows());
    }
}

#[test]
fn a_script_means_the_same_however_it_is_typed_and_saved() {
    let plain = "# é\nbox 0 -9 0 1 9 1 stone\n\nflush\nset 1 0 0 #0a0b0c\nstamp m.vox 1 2 3\n";
    let typed = "# é\n BOX\t1,9,1, 0,−9,0\tStone \n\t\nFlush # now\nSet 1;0;0 #0A0B0C\nSTAMP \"my m, 2.vox\", +1, 2, 3";
    let windows = format!("\u{feff}{}", typed.replace('\n', "\r\n"));
    let run = |script: &[u8]| {
        let sandbox = with_empty_save();
        for name in ["m.vox", "my m, 2.vox"] {
            sandbox.write_vox(name, [2, 4, 6], &[[0, 0, 0, 1], [1, 3, 5, 2]]);
        }
        assert_eq!(sandbox.edit(script), (0, "saved 4\nsaved 6\n".to_owned()));
        sandbox.blocks("w.voxweir")
    };
    let expected = run(plain.as_bytes());
    assert_eq!(expected.len(), 4 * 19 + 1, "the stamp's air is not copied");
    for row in [
        [1, 0, 0, 10, 11, 12],
        [0, -1, 4, 255, 255, 255],
        [1, 4, 1, 255, 255, 204],
    ] {
        assert!(expected.contains(&row));
    }
    for script in [
        typed.replace('\n', "\r").into_bytes(),
        plain.chars().map(|latin| latin as u8).collect(),
        windows.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        windows.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        windows.into_bytes(),
    ] {
        assert_eq!(run(&script), expected);
    }
}

#[test]
fn a_bad_line_is_named_and_ends_the_script_with_the_earlier_lines_saved() {
    let (sandbox, long) = (with_empty_save(), "#".repeat(20_000));
    fs::write(sandbox.path("text.vox"), "not a model").unwrap();
    let lines = [
        "dig 1 2 3",
        "set 1 2 stone",
        "set 1 2 3",
        "set 1.5 2 3 stone",
        "set 1,000 2 3 stone",
        "set 1 2 3 stone dirt",
        "set 1 2 3 stone #ff0000",
        "set 1 2 3 #f00",
        "set 1 2 3 cheese",
        "set 1073741825 0 0 stone",
        "set 99999999999999999999 0 0 stone",
        "sphere 0 0 0 -1 stone",
        "sphere 1073741824 0 0 1 stone",
        "sphere 0 0 0 1000000 stone",
        "box -1000000000 -1000000000 -1000000000 1000000000 1000000000 1000000000 air",
        "box 0 0 0 2205472 0 0 stone",
        "stamp my model.vox 0 0 0",
        "stamp \"model.vox 0 0 0",
        "stamp missing.vox 0 0 0",
        "stamp text.vox 0 0 0",
        "undo 2",
        "redo",
        &long,
    ];
    let (mut transcript, mut expected) = (String::new(), Vec::new());
    for (x, line) in (0..).zip(lines) {
        let (code, printed) = sandbox.edit(format!(
            "\nset {x} 0 0 #000001\n{line}\nset {x} 9 9 stone\nflush\n"
        ));
        assert_eq!(code, 1, "{line}");
        transcript += &format!(
            "{line:.80}\n    {}",
            printed.strip_prefix("saved 2\n").unwrap()
        );
        expected.push([x, 0, 0, 0, 0, 1]);
    }
    assert_snapshot!(transcript);
    assert_eq!(sandbox.blocks("w.voxweir"), expected);
    assert_eq!(
        sandbox.edit("undo").0,
        1,
        "undo does not reach an earlier run"
    );
    assert_eq!(sandbox.edit(""), (0, "saved 0\n".to_owned()));
}

#[test]
fn standard_input_runs_as_it_comes() {
    let sandbox = with_empty_save();
    let mut edit = Running::start(sandbox.command("edit w.voxweir - --json"));
    edit.send("set 0 0 0 #000001\nflush\nset 1 0");
    assert_eq!(edit.result(), r#"{"saved":2}"#);
    assert_eq!(sandbox.blocks("w.voxweir").len(), 1);
    edit.send(" 0 #000002");
    assert!(edit.child.wait().unwrap().success());
    assert_eq!(edit.result(), r#"{"saved":3}"#);
    assert_eq!(sandbox.blocks("w.voxweir").len(), 2);
}

#[test]
fn utf_16_runs_as_it_comes_too() {
    let sandbox = with_empty_save();
    let mut edit = Running::start(sandbox.command("edit w.voxweir -"));
    for (text, answer) in [
        ("\u{feff}flush\r\n", "saved 1"),
        ("set 0 0 0 stone\r\nflush\r", "saved 3"),
    ] {
        let bytes: Vec<_> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
        edit.child
            .stdin
            .as_mut()
            .unwrap()
            .write_all(&bytes)
            .unwrap();
        assert_eq!(edit.result(), answer);
    }
}

#[test]
fn utf_16_needs_its_byte_order_mark() {
    let sandbox = with_empty_save();
    for order in [u16::to_le_bytes, u16::to_be_bytes] {
        let script = "# A comment\nset 0 0 0 stone\n".encode_utf16();
        assert_eq!(
            sandbox.edit(script.flat_map(order).collect::<Vec<_>>()),
            (1, "error: line 1: it has a zero byte, as UTF-16 with no byte-order mark does; save the script as UTF-8, or as UTF-16 with the mark\n".to_owned())
        );
        assert_eq!(sandbox.edit(order(0xfeff)), (0, "saved 0\n".to_owned()));
    }
}

#[test]
fn scattered_edits_pass_through_the_smallest_caps() {
    let (sandbox, mut random, mut model) = (with_empty_save(), Random(2), Model::default());
    let mut script = String::new();
    for _ in 0..3000 {
        let (at @ [x, y, z], shade) = (random.position(128), 1 + random.below(3));
        model.0.insert(at, shade);
        script += &format!("set {x} {y} {z} #0000{shade:02x}\n");
    }
    fs::write(sandbox.path("many.txt"), script).unwrap();
    assert_eq!(
        sandbox.stdout("edit w.voxweir many.txt --ram-mib 16 --threads 1"),
        "saved 3000\n"
    );
    assert!(sandbox.blocks("w.voxweir") == model.rows());
}

#[test]
fn a_state_is_found_by_its_keys_in_any_order_or_by_some_of_them() {
    let (sandbox, mut blocks) = (with_empty_save(), BlockRegistry::new());
    for (red, keys) in [(1, "a=1,b=1"), (2, "a=2,b=1"), (3, "a=2,b=2")] {
        let block = Block::opaque(&format!("lever[{keys}]"), [red, 0, 0]);
        blocks.register(block).unwrap();
    }
    let mut save = Save::open(sandbox.path("w.voxweir")).unwrap();
    let chunk = (ChunkKey::new(0, [0; 3]), &Chunk::AIR);
    save.write_chunks(&[chunk], &blocks).unwrap();
    drop(save);

    let script =
        "set 0 0 0 lever\nset 1 0 0 lever[a=2]\nset,2,0,0,Lever[B=2, A=2],\nset 3 0 0 lever[a=3]";
    let (code, printed) = sandbox.edit(script);
    let refusal = "line 4: `lever[a=3]` is not a block; use lever[a=1|2,b=1|2]";
    assert!(code == 1 && printed.contains(refusal), "{printed}");
    let mut rows = sandbox.blocks("w.voxweir");
    rows.sort_unstable();
    assert_eq!(rows, [0, 1, 2].map(|x| [x, 0, 0, x + 1, 0, 0]));
}
