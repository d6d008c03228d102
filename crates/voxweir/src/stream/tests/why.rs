//! What the crosshair's question finds.

use voxweir_voxel::BlockPos;

use super::ground::Ground;
use super::{complete, open};
use crate::why::Why;

#[test]
fn a_line_of_sight_ends_at_the_ground_s_chunk_and_follows_it_to_the_screen() {
    let options = "--view-distance 600 --detail-distance 32 --camera=10.5,500,10.5,0,-90";
    let mut stream = open(options, 16 << 10);
    let camera = stream.starting_camera;
    let ask = |stream: &_, direction| Why::along(stream, camera.position, direction);
    let mut answers = Vec::new();
    complete(&mut stream, camera, |stream| {
        answers.extend(ask(stream, [0.0, -1.0, 0.0]).map(|why| why.to_string()));
    });
    assert!(answers.iter().any(|it| it.ends_with("is being uploaded")));

    // A coarse surface may be in the chunk over or under the true one's.
    let top = Ground::new().surface(camera.position);
    let near = [-32, 32].map(|rise| BlockPos::new(top.x, top.y + rise, top.z));
    let expected = near.map(|block| format!("{} is drawn", stream.world.stage_at(block).0));
    assert!(expected.contains(answers.last().unwrap()), "{answers:?}");
    assert!(ask(&stream, [0.0, 1.0, 0.0]).is_none());
    let far = ask(&stream, [0.96, -0.28, 0.0]).unwrap().to_string();
    assert!(far.ends_with("is not in view"), "{far}");
}
