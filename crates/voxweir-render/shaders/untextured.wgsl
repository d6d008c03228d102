// Takes the place of textured.wgsl while there are no materials, so that they cost nothing.

fn coat_of(block: Block, slot: u32, level: u32) -> Coat {
    return flat_coat(block);
}

fn colour_at(spot: Spot) -> vec4f {
    return spot.base;
}
