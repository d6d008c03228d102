//! The scene's tables, and the host's part of culling.

use std::collections::BTreeSet;

use proptest::prelude::*;

use super::*;
use crate::testing::{mesh_of, seeded};
use crate::{Backdrop, Camera, View};

fn set(scene: &mut Scene, key: ChunkKey, mesh: Option<&QuadMesh>) {
    let cell = scene.hold(key);
    let new = mesh.map(|mesh| scene.add(Drawable::new(key, mesh), None));
    if let Some(old) = scene.show(key, cell, new) {
        scene.remove(old);
    }
}

#[test]
fn a_survey_is_kept_only_while_the_scene_and_the_view_stay_the_same() {
    let (mut scene, mut survey) = (Scene::with_capacity(0), Survey::default());
    let mut view = View::new(Camera::new([16.0; 3], 0.0, 0.0));
    let mut is_made_again = |scene: &mut Scene, view: &View, size| {
        let before = survey.revision;
        scene.survey(
            &mut survey,
            &view.lens(size).unwrap(),
            view.cull_caves,
            false,
        );
        survey.revision != before
    };
    let size = [160, 90];
    assert!(is_made_again(&mut scene, &view, size));
    view.seconds += 1.0;
    assert!(!is_made_again(&mut scene, &view, size));
    for mesh in [Some(&mesh_of(6, 1)), None] {
        set(&mut scene, ChunkKey::new(0, [0, 0, -3]), mesh);
        assert!(is_made_again(&mut scene, &view, size));
    }
    let changes: [fn(&mut View); 5] = [
        |view| view.camera.position[1] += 0.1,
        |view| view.camera.yaw += 0.1,
        |view| view.camera.field_of_view += 0.1,
        |view| view.cull_caves = false,
        |view| {
            view.backdrop = Backdrop::Sky {
                fog_distance: Some(9.0),
            }
        },
    ];
    for change in changes {
        change(&mut view);
        assert!(is_made_again(&mut scene, &view, size));
    }
    assert!(is_made_again(&mut scene, &view, [90, 90]));
}

proptest! {
    #![proptest_config(seeded(24))]

    #[test]
    fn copies_that_take_only_the_changes_lead_from_each_mesh_to_its_root(
        changes in prop::collection::vec((0..4_u8, prop::array::uniform3(-6..6), any::<bool>()), 400),
    ) {
        let (mut scene, mut keys) = (Scene::with_capacity(0), BTreeSet::new());
        let (mut cells, mut parents) = (vec![0; 400], vec![0; 4000]);
        for (level, coords, is_set) in changes {
            let key = ChunkKey::new(level, coords);
            set(&mut scene, key, is_set.then_some(&mesh_of(3, 1)));
            keys.remove(&key);
            keys.extend(is_set.then_some(key));
            let (_, own_cells, own_parents) = scene.tables();
            for (copy, table) in [(&mut cells, own_cells), (&mut parents, own_parents)] {
                for index in std::mem::take(&mut table.changed) {
                    copy[index as usize] = table[index as usize];
                }
            }
        }
        let mut shown = BTreeSet::new();
        for (mesh, cell) in cells.iter().enumerate().filter(|(_, cell)| **cell > 0) {
            let mut key = scene.drawables[mesh].key();
            shown.insert(key);
            let mut cell = cell - 1;
            while let Some(octet) = parents[cell as usize / 64].checked_sub(1) {
                prop_assert_eq!(cell as usize % 8, key.octant());
                (key, cell) = (key.parent().unwrap(), octet * 8 + cell / 8 % 8);
                prop_assert_eq!(scene.find(key).map(Cell::index), Some(cell as usize));
            }
            prop_assert!(key.parent().is_none() && scene.octree.roots.contains(&(cell / 64)));
        }
        prop_assert_eq!(&shown, &keys);
        keys.into_iter().for_each(|key| set(&mut scene, key, None));
        prop_assert!(scene.octree.roots.is_empty() && scene.quads + scene.faces == 0);
        prop_assert_eq!(scene.most_draws, [0; 3]);
    }
}
