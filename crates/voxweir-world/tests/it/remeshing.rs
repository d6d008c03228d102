//! Which meshes are made again: for a mesher that reads far, and on request.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::sync::atomic::Ordering::SeqCst;

use proptest::prelude::*;
use voxweir_mesh::{MeshChange, SwapGroup};
use voxweir_voxel::{BlockBox, BlockPos, ChunkKey};
use voxweir_world::Viewer;

use crate::fixture::*;

fn keys(groups: &[SwapGroup<Samples>]) -> Vec<ChunkKey> {
    let mut keys: Vec<_> = groups.iter().flatten().map(MeshChange::key).collect();
    keys.sort_unstable();
    keys
}

fn meeting(drawn: BTreeSet<ChunkKey>, blocks: BlockBox) -> Vec<ChunkKey> {
    let meets = |key: &ChunkKey| key.bounds().intersection(blocks).is_some();
    drawn.into_iter().filter(meets).collect()
}

fn far_sighted() -> [Viewer; 1] {
    [viewer(0.0, 0.0, 1500.0)
        .with_detail_distance(200.0)
        .unwrap()]
}

proptest! {
    #![proptest_config(seeded(24))]

    #[test]
    fn an_edit_remeshes_just_the_chunks_whose_mesher_reaches_it(
        reach in prop::sample::select(vec![1, 2, 8, 17, 32]),
        (x, z) in (-20..20, -20..20),
    ) {
        let probe = Arc::new(Probe::default());
        probe.extra_reach.store(reach as usize - 1, SeqCst);
        let (mut scene, viewers) = (Scene::with_probe(stepped(), probe), [viewer(0.0, 0.0, 120.0)]);
        scene.complete(&viewers);
        let at = BlockPos::new(x, -16, z);
        scene.world.set_block(at, BRICK).unwrap();
        let groups = scene.complete(&viewers);
        let reached = BlockBox::new(at.offset([-reach; 3]), at.offset([reach; 3]));
        prop_assert_eq!((groups.len(), keys(&groups)), (1, meeting(scene.drawn(), reached)));
    }

    #[test]
    fn a_box_is_remeshed_once_at_every_level_and_nothing_else_is(
        corners in prop::array::uniform2((-1600..1600, -40..10, -1600..1600)),
    ) {
        let mut scene = Scene::new(stepped());
        scene.complete(&far_sighted());
        let [a, b] = corners.map(|(x, y, z)| BlockPos::new(x, y, z));
        scene.world.remesh(BlockBox::new(a, b));
        let groups = scene.complete(&far_sighted());
        prop_assert_eq!(keys(&groups), meeting(scene.drawn(), BlockBox::new(a, b)));
    }
}

#[test]
fn a_small_box_is_remeshed_in_one_urgent_group_and_the_whole_world_in_many() {
    let mut scene = Scene::new(stepped());
    scene.complete(&far_sighted());
    (scene.world).remesh(BlockBox::new([-1; 3].into(), [0; 3].into()));
    let groups = scene.complete(&far_sighted());
    assert!(matches!(&groups[..], [group] if group.is_urgent() && group.len() == 4));

    let everything = BlockBox::new([i32::MIN; 3].into(), [i32::MAX; 3].into());
    scene.world.remesh(everything);
    let groups = scene.complete(&far_sighted());
    assert_eq!(keys(&groups), Vec::from_iter(scene.drawn()));
    assert!((groups.iter()).all(|group| !group.is_urgent() && group.len() <= 16));
}
