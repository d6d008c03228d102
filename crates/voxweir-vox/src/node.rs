//! The three kinds of scene node.

use crate::ReadError;
use crate::cursor::{Cursor, numbers};
use crate::transform::Transform;

/// A node of the scene graph, at its earliest keyframe.
pub(crate) struct Node<'a> {
    pub(crate) hidden: bool,
    pub(crate) content: Content<'a>,
}

pub(crate) enum Content<'a> {
    Transform {
        child: i32,
        layer: i32,
        transform: Transform,
    },
    Group {
        members: &'a [[u8; 4]],
    },
    Shape {
        model: Option<i32>,
    },
    /// It cannot be read, which matters only if the scene uses it.
    Damaged(ReadError),
}

impl Node<'_> {
    pub(crate) fn children(&self) -> impl Iterator<Item = i32> {
        let (child, members) = match self.content {
            Content::Transform { child, .. } => (Some(child), &[][..]),
            Content::Group { members } => (None, members),
            Content::Shape { .. } | Content::Damaged(_) => (None, &[][..]),
        };
        let members = members.iter().copied().map(i32::from_le_bytes);
        child.into_iter().chain(members)
    }
}

impl<'a> Content<'a> {
    pub(crate) fn parse_group(fields: &mut Cursor<'a>) -> Result<Self, ReadError> {
        let members = fields.list()?;
        Ok(Self::Group { members })
    }

    pub(crate) fn parse_shape(fields: &mut Cursor<'a>) -> Result<Self, ReadError> {
        let model = earliest_keyframe(fields, |fields| {
            let model = fields.integer()?;
            let [frame] = fields.dictionary(["_f"])?;
            Ok((frame, model))
        })?;
        Ok(Self::Shape { model })
    }

    pub(crate) fn parse_transform(fields: &mut Cursor<'a>) -> Result<Self, ReadError> {
        let (child, _reserved, layer) = (fields.integer()?, fields.integer()?, fields.integer()?);
        let (rotation, translation) = earliest_keyframe(fields, |fields| {
            let [frame, rotation, translation] = fields.dictionary(["_f", "_r", "_t"])?;
            Ok((frame, (rotation, translation)))
        })?
        .ok_or_else(|| fields.damaged("it has no keyframe"))?;
        // Some writers print the byte as a signed number.
        let rotation = rotation
            .map_or(Some(Transform::IDENTITY), |text| {
                numbers(text).and_then(|[bits]: [i32; 1]| Transform::rotation(bits as u8))
            })
            .ok_or_else(|| fields.damaged("its rotation is not a valid one"))?;
        let translation: [i32; 3] = translation.map_or(Some([0; 3]), numbers).ok_or_else(|| {
            fields.damaged("its translation is not three whole numbers within the coordinate limit")
        })?;
        Ok(Self::Transform {
            child,
            layer,
            transform: rotation.then(Transform::translation(translation.map(i64::from))),
        })
    }
}

/// Reads keyframes, each with an optional frame number, and keeps the first of the earliest.
fn earliest_keyframe<'a, T>(
    fields: &mut Cursor<'a>,
    keyframe: impl Fn(&mut Cursor<'a>) -> Result<(Option<&'a [u8]>, T), ReadError>,
) -> Result<Option<T>, ReadError> {
    let mut earliest: Option<(i64, T)> = None;
    for _ in 0..fields.count(4)? {
        let (frame, value) = keyframe(fields)?;
        let [frame] = frame
            .map_or(Some([0]), numbers)
            .ok_or_else(|| fields.damaged("a frame number is not a whole number"))?;
        if earliest.as_ref().is_none_or(|&(best, _)| frame < best) {
            earliest = Some((frame, value));
        }
    }
    Ok(earliest.map(|(_, value)| value))
}
