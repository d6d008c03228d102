//! How the example knows that what it drew is right. A game needs none of this.

use std::collections::BTreeSet;

use glam::{DMat3, DVec3, IVec3, Vec2, Vec3};
use voxweir_world::voxel::{BlockId, BlockPos, Ray, ShapeFace};

use crate::camera::PICTURE_SIZE;
use crate::gpu::Picture;
use crate::mesher::{in_front, percent_lit};
use crate::scene::Scene;
use crate::{DETAIL_DISTANCE, FRAME, Game};

/// Holds after every swap group, though not within one.
pub(crate) fn assert_no_overlap(scene: &Scene) {
    for key in scene.chunks.keys() {
        let coarser = key.ancestors().find(|key| scene.chunks.contains_key(key));
        assert_eq!(coarser, None, "{key} is drawn twice");
    }
}

pub(crate) fn levels_drawn(scene: &Scene) -> BTreeSet<u8> {
    scene.chunks.keys().map(|key| key.level()).collect()
}

/// Casts rays through a grid of pixels, and compares what the world says is there with what the
/// GPU drew. Returns the blocks that the rays met.
pub(crate) fn assert_matches_the_world(picture: &Picture, game: &mut Game) -> BTreeSet<BlockId> {
    let [width, height] = PICTURE_SIZE;
    let (mut seen, mut compared, mut wrong) = (BTreeSet::new(), 0, 0);
    for index in (0..width * height).step_by(53) {
        if let Some((block, front, mipmaps)) = sight(game, [index % width, index / width]) {
            let light = light_at(game, front);
            let mipmaps: Vec<_> = mipmaps.into_iter().map(|it| it * light).collect();
            // The GPU blends two of the mipmaps.
            let is_among = |channel: usize| {
                let shown = f32::from(picture[index as usize][channel]);
                mipmaps.iter().any(|it| it[channel] <= shown + 2.0)
                    && mipmaps.iter().any(|it| it[channel] >= shown - 2.0)
            };
            seen.insert(block);
            compared += 1;
            wrong += usize::from(!(0..3).all(is_among));
        }
    }
    println!("{wrong} of {compared} pixels differ from a ray cast");
    // A pixel whose middle is on an edge may go either way.
    assert!(compared > 500 && wrong <= compared / 100);
    seen
}

/// The world works this out for itself, apart from the light of its meshes.
fn light_at(game: &mut Game, position: BlockPos) -> Vec3 {
    loop {
        if let Some(light) = game.world.light(position) {
            let levels = light.block().map(|level| f32::from(level.max(light.sky())));
            return 0.2 + 0.8 / 15.0 * Vec3::from(levels);
        }
        game.world.wait(FRAME);
        game.frame().expect("the desert always loads");
    }
}

/// The block that a pixel shows, the block in front of that face, and its colour there in each mipmap.
fn sight(game: &Game, pixel: [u32; 2]) -> Option<(BlockId, BlockPos, Vec<Vec3>)> {
    let (blocks, direction) = (game.world.blocks(), game.camera.direction_through(pixel));
    let mut sight = None;
    let look_at = |position: BlockPos| {
        let id = game.world.block(position)?;
        let block = blocks.get(id).filter(|_| !id.is_air());
        let Some(block) = block else { return Some(id) };
        let joins = blocks
            .joins_at(position, block, |it| game.world.block(it))
            .ok()?;
        let eye = game.camera.eye - IVec3::from(position.to_array()).as_dvec3();
        let faces = block.shape().faces().iter();
        let hits = faces
            .filter(|it| it.presence().holds(joins))
            .filter_map(|face| {
                let (distance, uv) = meet(face, eye, direction)?;
                let front = in_front(position.to_array(), face).into();
                Some((distance, (id, front, colours(game, id, face, uv)?)))
            });
        sight = (hits.min_by(|a, b| a.0.total_cmp(&b.0))).map(|(_, sight)| sight);
        Some(if sight.is_some() { id } else { BlockId::AIR })
    };
    let ray = Ray::new(game.camera.eye.into(), direction.into())?;
    ray.cast(DETAIL_DISTANCE, look_at, |block| !block.is_air());
    sight
}

/// How far along a ray the front of a face is, and the uv there.
fn meet(face: &ShapeFace, eye: DVec3, direction: DVec3) -> Option<(f64, Vec2)> {
    let [a, b, _, d] = face.corners().map(|corner| Vec3::from(corner).as_dvec3());
    let axes =
        Some(DMat3::from_cols(b - a, d - a, -direction)).filter(|it| it.determinant() > 0.0)?;
    let [s, t, distance] = (axes.inverse() * (eye - a)).to_array();
    let [a, b, _, d] = face.uvs().map(Vec2::from);
    let uv = a + (b - a) * s as f32 + (d - a) * t as f32;
    ((0.0..=1.0).contains(&s) && (0.0..=1.0).contains(&t)).then_some((distance, uv))
}

/// `None` in a hole.
fn colours(game: &Game, block: BlockId, face: &ShapeFace, uv: Vec2) -> Option<Vec<Vec3>> {
    let lit = |[r, g, b, _]: [u8; 4]| {
        Vec3::from([r, g, b].map(f32::from)) * f32::from(percent_lit(face)) / 100.0
    };
    let Some(surface) = game.table.surface(block, face.slot()) else {
        return Some(vec![lit(game.table.look(block).colour())]);
    };
    let materials = game.table.materials();
    let texel = |level| {
        let side = materials.side() >> level;
        let [x, y] = surface
            .turned(uv.into())
            .map(|c| (c * side as f32) as u32 % side);
        materials.texels(level)[((surface.layer_at(0) * side + y) * side + x) as usize]
    };
    let tint = Vec3::from(surface.tint().map(f32::from)) / 255.0;
    let mipmaps = (0..materials.mip_levels()).map(|level| lit(texel(level)) * tint);
    (texel(0)[3] >= 128).then(|| mipmaps.collect())
}
