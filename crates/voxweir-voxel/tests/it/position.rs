use voxweir_voxel::{BlockBox, BlockPos};

#[test]
fn a_point_is_in_the_block_below_it_on_each_axis() {
    let block = |point| BlockPos::containing(point).to_array();
    assert_eq!(block([-0.25, 3.0, 7.99]), [-1, 3, 7]);
    assert_eq!(block([-1e30, f64::NAN, 1e30]), [i32::MIN, 0, i32::MAX]);
}

#[test]
fn a_box_lists_its_blocks_in_a_chunk_s_order_even_at_the_end_of_the_numbers() {
    let low = BlockPos::new(i32::MAX - 1, -1, 4);
    let listed = BlockBox::new(low.offset([1; 3]), low).positions();
    let expected = (0..8).map(|index| low.offset([index & 1, index >> 2, index >> 1 & 1]));
    assert_eq!(Vec::from_iter(listed), Vec::from_iter(expected));
}
