//! Writes the parts of a `.vox` file, sound or not.

pub(crate) type Pairs<'a> = &'a [(&'a str, &'a str)];

pub(crate) const HIDDEN: Pairs<'static> = &[("_hidden", "1")];

pub(crate) fn integers(values: &[i32]) -> Vec<u8> {
    values
        .iter()
        .flat_map(|value| value.to_le_bytes())
        .collect()
}

pub(crate) fn chunk(tag: &[u8; 4], content: &[u8]) -> Vec<u8> {
    [tag, &integers(&[content.len() as i32, 0])[..], content].concat()
}

pub(crate) fn file(version: i32, chunks: &[Vec<u8>]) -> Vec<u8> {
    let children = chunks.concat();
    let lengths = integers(&[0, children.len() as i32]);
    [
        b"VOX ",
        &integers(&[version])[..],
        b"MAIN",
        &lengths,
        &children,
    ]
    .concat()
}

pub(crate) fn dictionary(pairs: Pairs<'_>) -> Vec<u8> {
    let text = |text: &str| [&integers(&[text.len() as i32]), text.as_bytes()].concat();
    let pairs_bytes = pairs
        .iter()
        .flat_map(|(key, value)| [text(key), text(value)].concat());
    integers(&[pairs.len() as i32])
        .into_iter()
        .chain(pairs_bytes)
        .collect()
}

pub(crate) fn model(size: [i32; 3], voxels: &[[u8; 4]]) -> Vec<u8> {
    let content = [&integers(&[voxels.len() as i32]), voxels.as_flattened()].concat();
    [chunk(b"SIZE", &integers(&size)), chunk(b"XYZI", &content)].concat()
}

/// A model of one voxel, which the identity leaves at the origin.
pub(crate) fn dot(colour: u8) -> Vec<u8> {
    model([1; 3], &[[0, 0, 0, colour]])
}

/// A palette in which index `i` is the colour `[i, 0, 0]`.
pub(crate) fn reds() -> Vec<u8> {
    let entries: Vec<_> = (1..=256)
        .flat_map(|index| [index as u8, 0, 0, 255])
        .collect();
    chunk(b"RGBA", &entries)
}

fn node(tag: &[u8; 4], id: i32, attributes: Pairs<'_>, rest: &[Vec<u8>]) -> Vec<u8> {
    chunk(
        tag,
        &[integers(&[id]), dictionary(attributes), rest.concat()].concat(),
    )
}

pub(crate) fn transform(
    id: i32,
    attributes: Pairs<'_>,
    child: i32,
    layer: i32,
    frames: &[Pairs<'_>],
) -> Vec<u8> {
    let head = integers(&[child, -1, layer, frames.len() as i32]);
    let frames = frames.iter().flat_map(|frame| dictionary(frame)).collect();
    node(b"nTRN", id, attributes, &[head, frames])
}

pub(crate) fn moved(id: i32, child: i32, translation: &str) -> Vec<u8> {
    transform(id, &[], child, -1, &[&[("_t", translation)]])
}

pub(crate) fn group(id: i32, attributes: Pairs<'_>, members: &[i32]) -> Vec<u8> {
    node(
        b"nGRP",
        id,
        attributes,
        &[integers(&[members.len() as i32]), integers(members)],
    )
}

pub(crate) fn animated_shape(
    id: i32,
    attributes: Pairs<'_>,
    frames: &[(i32, Pairs<'_>)],
) -> Vec<u8> {
    let frame =
        |&(model, pairs): &(i32, Pairs<'_>)| [integers(&[model]), dictionary(pairs)].concat();
    node(
        b"nSHP",
        id,
        attributes,
        &[
            integers(&[frames.len() as i32]),
            frames.iter().flat_map(frame).collect(),
        ],
    )
}

pub(crate) fn shape(id: i32, model: i32) -> Vec<u8> {
    animated_shape(id, &[], &[(model, &[])])
}

pub(crate) fn layer(id: i32, attributes: Pairs<'_>) -> Vec<u8> {
    node(b"LAYR", id, attributes, &[integers(&[-1])])
}

/// A small scene with one chunk of every kind that the reader interprets.
pub(crate) fn sample() -> Vec<Vec<u8>> {
    vec![
        model([3, 2, 4], &[[0, 0, 0, 1], [2, 1, 3, 2]]),
        moved(0, 1, "5 -6 7"),
        group(1, &[], &[2, 3]),
        transform(
            2,
            &[("_name", "arm")],
            3,
            0,
            &[&[("_r", "17"), ("_f", "0")]],
        ),
        shape(3, 0),
        layer(0, &[("_hidden", "0")]),
        chunk(b"RGBA", &[9; 8]),
    ]
}
