//! Descriptions and pictures that are wrong.

use std::fs;

use voxweir_materials::MaterialSet;

use crate::loading::{folder, load, png_of};

#[test]
fn a_mistake_is_named_with_its_line_and_changes_nothing() {
    let folder = folder();
    let write = |name, bytes: &[u8]| fs::write(folder.path().join(name), bytes).unwrap();
    write("photo.png", b"\xff\xd8\xff\xe0");
    write("wide.png", &png_of(2, &[[0; 4]; 2]));
    write("huge.png", &png_of(600, &[[0; 4]; 600]));
    let mistakes = [
        ("[b]\ntexture = red.png", "4: this is not TOML"),
        ("[b]\ntextur = 'red.png'", "4: `textur` is not a key; use"),
        ("[b]\ntop = 'red.png'\nTop = ''", "5: `top` is given twice"),
        ("[b]\ntop = 'red.png'", "4: the west face has no texture"),
        ("[b]\ntexture = { glow = 1 }", "4: `texture` must be a PNG"),
        ("[b]\ntexture = 'photo.png'", "photo.png: it is not a PNG"),
        ("[b]\ntexture = 'more'", "more: it is not a file"),
        ("[b]\ntexture = 'gone.png'", "4: cannot use "),
        ("[b]\ntexture = 'wide.png'", "wide.png: it is 2 by 1, and"),
        ("[b]\ntexture = 'huge.png'", "from 1 to 512 pixels wide"),
        ("[b]", "3: `b` needs a `texture` or a `colour`"),
        ("[b]\nglow = 1", "4: `glow` must be given with a `texture`"),
        ("[A]", "3: `a` is described twice"),
        ("[air]", "3: `air` cannot name a block"),
        ("['b[x]']", "3: `b[x]` cannot name a block"),
        ("['b[axis=x]']\ncolour='000000'\nshape='log'", "has already"),
        ("glow = nan", "3: `glow` must be a number from 0 to 1"),
        ("turn = 45", "3: `turn` must be 0, 90"),
        ("tint = 'red'", "3: `tint` must be a colour"),
        ("light = [1,\n16, 2]", "4: `light` must be a whole number"),
        ("shape = 'ball'", "3: `shape` must be one of \"cube\""),
        ("shape = [0, 0, 0, 1, 1, 1]", "3: `shape` must be a list"),
    ];
    for (entry, expected) in mistakes {
        let mut set = MaterialSet::new();
        let text = format!("[a]\ntexture = 'red.png'\n{entry}");
        let message = load(&mut set, folder.path(), text).unwrap_err().to_string();
        assert!(message.contains("materials.toml, line "), "{message}");
        assert!(message.contains(expected), "{message}");
        assert_eq!(set.blocks().count(), 0);
    }
}

#[test]
fn a_picture_that_is_cut_short_is_never_misread() {
    let (folder, pixels) = (folder(), [[1, 2, 3, 255], [4, 5, 6, 255]].repeat(2));
    let file = png_of(2, &pixels);
    for length in 0..file.len() {
        fs::write(folder.path().join("a.png"), &file[..length]).unwrap();
        let mut set = MaterialSet::new();
        match load(&mut set, folder.path(), "a.texture = 'a.png'") {
            Ok(()) => assert_eq!(
                set.material("a").unwrap().paint(0).texture().pixels(),
                pixels
            ),
            Err(error) => assert!(
                length < 4 || error.to_string().ends_with("cut short"),
                "{error}"
            ),
        }
    }
}

#[test]
fn a_set_past_a_limit_is_refused_at_the_line_that_passes_it() {
    let (folder, mut text) = (folder(), String::new());
    for number in 0..20 {
        let film = png_of(1, &[[number, 0, 0, 255]; 256]);
        fs::write(folder.path().join(format!("{number}.png")), film).unwrap();
        text += &format!("b{number}.texture = '{number}.png'\n");
    }
    let refusal = |text: &str| load(&mut MaterialSet::new(), folder.path(), text).unwrap_err();
    assert_eq!(refusal(&text).line(), Some(9));
    let entries: String = (0..5000).map(|number| format!("[b{number}]\n")).collect();
    assert_eq!(refusal(&entries).line(), Some(4097));
    assert!(
        refusal(&" ".repeat(2 << 20))
            .to_string()
            .ends_with("at most 1 MiB long")
    );
    assert!(refusal("").to_string().ends_with("it describes no block"));
}
