//! Writes NBT. It shares nothing with the reader.

#[derive(Clone, Debug)]
pub(crate) enum Tag {
    Byte(i8),
    Short(i16),
    Int(i32),
    Long(i64),
    Float(f32),
    Double(f64),
    Bytes(Vec<u8>),
    Text(Vec<u8>),
    List(Vec<Tag>),
    Compound(Vec<(String, Tag)>),
    Ints(Vec<i32>),
    Longs(Vec<u64>),
}

pub(crate) fn text(text: &str) -> Tag {
    Tag::Text(text.into())
}

pub(crate) fn compound<'a>(fields: impl IntoIterator<Item = (&'a str, Tag)>) -> Tag {
    Tag::Compound(
        fields
            .into_iter()
            .map(|(name, tag)| (name.into(), tag))
            .collect(),
    )
}

impl Tag {
    fn number(&self) -> u8 {
        match self {
            Self::Byte(_) => 1,
            Self::Short(_) => 2,
            Self::Int(_) => 3,
            Self::Long(_) => 4,
            Self::Float(_) => 5,
            Self::Double(_) => 6,
            Self::Bytes(_) => 7,
            Self::Text(_) => 8,
            Self::List(_) => 9,
            Self::Compound(_) => 10,
            Self::Ints(_) => 11,
            Self::Longs(_) => 12,
        }
    }

    fn payload(&self) -> Vec<u8> {
        let counted =
            |count: usize, items: Vec<u8>| [&(count as u32).to_be_bytes(), &items[..]].concat();
        match self {
            Self::Byte(it) => it.to_be_bytes().into(),
            Self::Short(it) => it.to_be_bytes().into(),
            Self::Int(it) => it.to_be_bytes().into(),
            Self::Long(it) => it.to_be_bytes().into(),
            Self::Float(it) => it.to_be_bytes().into(),
            Self::Double(it) => it.to_be_bytes().into(),
            Self::Bytes(it) => counted(it.len(), it.clone()),
            Self::Ints(it) => counted(
                it.len(),
                it.iter().flat_map(|it| it.to_be_bytes()).collect(),
            ),
            Self::Longs(it) => counted(
                it.len(),
                it.iter().flat_map(|it| it.to_be_bytes()).collect(),
            ),
            Self::Text(it) => [&(it.len() as u16).to_be_bytes(), &it[..]].concat(),
            Self::List(items) => {
                let payloads = items.iter().map(Self::payload).collect::<Vec<_>>().concat();
                [
                    vec![items.first().map_or(0, Self::number)],
                    counted(items.len(), payloads),
                ]
                .concat()
            }
            Self::Compound(fields) => {
                let named = fields.iter().map(|(name, tag)| tag.named(name));
                named.chain([vec![0]]).collect::<Vec<_>>().concat()
            }
        }
    }

    fn named(&self, name: &str) -> Vec<u8> {
        [vec![self.number()], text(name).payload(), self.payload()].concat()
    }

    pub(crate) fn to_bytes(&self) -> Vec<u8> {
        self.named("")
    }

    /// The compound with a field added, or put in place of one with that name.
    pub(crate) fn with(mut self, name: &str, tag: Tag) -> Self {
        if let Self::Compound(fields) = &mut self {
            fields.retain(|field| field.0 != name);
            fields.push((name.into(), tag));
        }
        self
    }

    /// The same value, with the fields of each compound in another order.
    pub(crate) fn rotated(self, by: usize) -> Self {
        match self {
            Self::List(items) => Self::List(items.into_iter().map(|it| it.rotated(by)).collect()),
            Self::Compound(mut fields) => {
                let by_here = by % fields.len().max(1);
                fields.rotate_left(by_here);
                Self::Compound(
                    fields
                        .into_iter()
                        .map(|(name, it)| (name, it.rotated(by)))
                        .collect(),
                )
            }
            other => other,
        }
    }
}

/// A value with every kind of tag in it, for a reader to skip.
pub(crate) fn clutter() -> Tag {
    let all = [
        Tag::Byte(-1),
        Tag::Short(2),
        Tag::Int(3),
        Tag::Long(4),
        Tag::Float(5.0),
        Tag::Double(6.0),
        Tag::Bytes(vec![10; 3]),
        text("Status"),
        Tag::List(Vec::new()),
        compound([("xPos", Tag::Int(99))]),
        Tag::Ints(vec![1, 2]),
        Tag::Longs(vec![1]),
    ];
    let lists = Tag::List(
        all.iter()
            .map(|it| Tag::List(vec![it.clone(); 2]))
            .collect(),
    );
    compound(all.into_iter().chain([lists]).map(|tag| ("Y", tag)))
}

/// Packs indices a bit at a time.
pub(crate) fn packed(indices: &[u16], bits: usize, is_padded: bool) -> Tag {
    let (mut longs, mut at) = (Vec::new(), 0);
    for index in indices {
        if is_padded && at % 64 + bits > 64 {
            at = usize::next_multiple_of(at, 64);
        }
        for bit in 0..bits {
            longs.resize(at / 64 + 1, 0);
            longs[at / 64] |= u64::from(index >> bit & 1) << (at % 64);
            at += 1;
        }
    }
    Tag::Longs(longs)
}
