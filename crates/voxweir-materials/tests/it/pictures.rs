//! Pictures of any shape, and textures made from them.

use std::io::Cursor;

use voxweir_materials::{MaterialError, Picture, PictureError, Texture};

#[test]
fn a_picture_of_any_shape_decodes_up_to_its_limit() {
    let mut file = Vec::new();
    let encoder = png::Encoder::new(&mut file, 3, 1);
    (encoder.write_header().unwrap())
        .write_image_data(&[1, 2, 3])
        .unwrap();
    let picture = Picture::from_png(Cursor::new(&file), 3).unwrap();
    assert_eq!((picture.width(), picture.height()), (3, 1));
    assert_eq!(picture.pixels(), [1, 2, 3].map(|it| [it, it, it, 255]));
    let refusal = Picture::from_png(Cursor::new(&file), 2);
    assert!(matches!(
        refusal,
        Err(PictureError::TooLarge { width: 3, .. })
    ));
}

#[test]
fn a_square_is_resampled_in_linear_light_and_by_alpha() {
    let square = [[0, 0, 0, 255], [255; 4], [255, 0, 0, 0], [255, 0, 0, 0]];
    assert_eq!(
        Texture::resampled(&square, 1).unwrap().pixels(),
        [[188, 188, 188, 128]]
    );
    assert_eq!(Texture::resampled(&square, 0), Err(MaterialError::Side(0)));
    assert!(Texture::resampled(&square[1..], 1).is_err());
}
