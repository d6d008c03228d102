//! Keys and values of a description, each with a message for when it is wrong.

use std::ops::RangeInclusive;

use toml::Spanned;
use toml::de::{DeString, DeTable, DeValue};

use super::error::Fault;

pub(super) type Value<'a> = Spanned<DeValue<'a>>;

/// Keys and words may be in any letter case, with `-` or a space for `_`.
fn plain(word: &str) -> String {
    let word = word.trim().to_lowercase().replace(['-', ' '], "_");
    if word == "color" {
        "colour".into()
    } else {
        word
    }
}

/// A table's entries, in the order of the file.
pub(super) fn in_order<'t, 'a>(
    table: &'t DeTable<'a>,
) -> Vec<(&'t Spanned<DeString<'a>>, &'t Value<'a>)> {
    let mut entries: Vec<_> = table.iter().collect();
    entries.sort_by_key(|(key, _)| key.span().start);
    entries
}

/// One key and its value.
#[derive(Clone, Copy)]
pub(super) struct Field<'t, 'a> {
    key: &'static str,
    pub(super) value: &'t Value<'a>,
}

/// A table whose keys are all known.
pub(super) struct Fields<'t, 'a>(Vec<Field<'t, 'a>>);

impl<'t, 'a> Fields<'t, 'a> {
    pub(super) fn new(table: &'t DeTable<'a>, known: &[&'static str]) -> Result<Self, Fault> {
        let mut fields = Self(Vec::new());
        for (written, value) in in_order(table) {
            let name = plain(written.get_ref());
            let Some(&key) = known.iter().find(|&&key| key == name) else {
                let (name, known) = (written.get_ref(), known.join(", "));
                return Err(Fault::new(
                    written,
                    format!("`{name:.40}` is not a key; use {known}"),
                ));
            };
            if fields.get(key).is_some() {
                return Err(Fault::new(written, format!("`{key}` is given twice")));
            }
            fields.0.push(Field { key, value });
        }
        Ok(fields)
    }

    pub(super) fn get(&self, key: &str) -> Option<Field<'t, 'a>> {
        self.0.iter().find(|field| field.key == key).copied()
    }
}

impl<'t, 'a> Field<'t, 'a> {
    pub(super) fn must_be(self, what: impl std::fmt::Display) -> Fault {
        Fault::new(self.value, format!("`{}` must be {what}", self.key))
    }

    /// The items, if it is a list.
    pub(super) fn items(self) -> Option<Vec<Self>> {
        let items = self.value.get_ref().as_array()?.iter();
        Some(items.map(|value| Self { value, ..self }).collect())
    }

    pub(super) fn flag(self) -> Result<bool, Fault> {
        (self.value.get_ref().as_bool()).ok_or_else(|| self.must_be("true or false"))
    }

    pub(super) fn number(self, range: RangeInclusive<f64>) -> Result<f64, Fault> {
        let number = match self.value.get_ref() {
            DeValue::Integer(it) => i32::from_str_radix(it.as_str(), it.radix())
                .ok()
                .map(f64::from),
            DeValue::Float(it) => it.as_str().parse().ok(),
            _ => None,
        };
        let (least, most) = (range.start(), range.end());
        (number.filter(|number| range.contains(number)))
            .ok_or_else(|| self.must_be(format_args!("a number from {least} to {most}")))
    }

    /// A level of light.
    pub(super) fn level(self) -> Result<u8, Fault> {
        match self.number(0.0..=15.0) {
            Ok(level) if level.fract() == 0.0 => Ok(level as u8),
            _ => Err(self.must_be("a whole number from 0 to 15")),
        }
    }

    pub(super) fn colour(self) -> Result<[u8; 3], Fault> {
        let text = self.value.get_ref().as_str().unwrap_or_default().trim();
        let digits = text.strip_prefix('#').unwrap_or(text);
        match u32::from_str_radix(digits, 16).map(u32::to_be_bytes) {
            Ok([_, r, g, b]) if digits.len() == 6 && !digits.starts_with('+') => Ok([r, g, b]),
            _ => Err(self.must_be("a colour in quotes, such as \"#7cbd6b\"")),
        }
    }

    pub(super) fn one_of<T: Copy>(self, choices: &[(&str, T)]) -> Result<T, Fault> {
        let word = plain(self.value.get_ref().as_str().unwrap_or_default());
        let chosen = choices.iter().find(|(name, _)| *name == word);
        chosen.map(|&(_, choice)| choice).ok_or_else(|| {
            let names: Vec<_> = choices
                .iter()
                .map(|(name, _)| format!("{name:?}"))
                .collect();
            self.must_be(format_args!("one of {}", names.join(", ")))
        })
    }
}
