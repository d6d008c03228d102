//! JSON as people save it, and as the game's lenient reader takes it.

use std::iter::Peekable;
use std::str::Chars;

use serde_json::{Deserializer, Map, Value};

use crate::Problem;
use crate::error::excerpt;
use crate::limits::{MAX_JSON_DEPTH, MAX_JSON_VALUES};

pub(crate) type Object = Map<String, Value>;

/// The object that a file starts with. What follows it is ignored.
pub(crate) fn parse(bytes: &[u8]) -> Result<Object, Problem> {
    let text = strict(&decoded(bytes))?;
    match Deserializer::from_str(&text).into_iter().next() {
        Some(Ok(Value::Object(object))) => Ok(object),
        Some(Ok(_)) => Err(Problem::Content("it must start with `{`".into())),
        Some(Err(error)) => Err(Problem::Json(error.to_string())),
        None => Err(Problem::Json("the file is empty".into())),
    }
}

fn decoded(bytes: &[u8]) -> String {
    let wide = |rest: &[u8], unit: fn([u8; 2]) -> u16| {
        let units = rest.as_chunks().0.iter().copied().map(unit);
        String::from_utf16_lossy(&Vec::from_iter(units))
    };
    match bytes {
        [0xff, 0xfe, rest @ ..] => wide(rest, u16::from_le_bytes),
        [0xfe, 0xff, rest @ ..] => wide(rest, u16::from_be_bytes),
        [0xef, 0xbb, 0xbf, rest @ ..] | rest => String::from_utf8_lossy(rest).into(),
    }
}

/// Drops comments and trailing commas, mends strings, and checks the limits before a tree is built.
fn strict(text: &str) -> Result<String, Problem> {
    let (mut out, mut rest) = (String::with_capacity(text.len()), text.chars().peekable());
    let (mut depth, mut values, mut last_comma) = (0_usize, 0, None);
    while let Some(next) = rest.next() {
        if next == '#' || next == '/' && rest.next_if_eq(&'/').is_some() {
            while rest.next_if(|&it| it != '\n').is_some() {}
        } else if next == '/' && rest.next_if_eq(&'*').is_some() {
            out.push(' ');
            while let Some(inner) = rest.next() {
                match inner {
                    '*' if rest.next_if_eq(&'/').is_some() => break,
                    // Errors then give the file's own lines.
                    '\n' => out.push(inner),
                    _ => {}
                }
            }
        } else if next.is_whitespace() {
            out.push(if next == '\n' { next } else { ' ' });
        } else {
            if let (Some(at), ']' | '}') = (last_comma, next) {
                out.replace_range(at..=at, " ");
            }
            last_comma = (next == ',').then_some(out.len());
            match next {
                '"' | '\'' => copy_string(next, &mut rest, &mut out),
                _ => out.push(next),
            }
            values += usize::from(matches!(next, '[' | '{' | ','));
            depth += usize::from(matches!(next, '[' | '{'));
            depth = depth.saturating_sub(matches!(next, ']' | '}').into());
            Problem::unless_within(depth, MAX_JSON_DEPTH, "levels of nested JSON")?;
            Problem::unless_within(values, MAX_JSON_VALUES, "JSON values")?;
            if depth == 0 {
                break;
            }
        }
    }
    Ok(out)
}

fn copy_string(quote: char, rest: &mut Peekable<Chars<'_>>, out: &mut String) {
    out.push('"');
    while let Some(next) = rest.next() {
        match next {
            _ if next == quote => return out.push('"'),
            '\\' => match rest.next_if(|&it| "\"'\\/bfnrtu".contains(it)) {
                Some('\'') => out.push('\''),
                Some(escaped) => out.extend([next, escaped]),
                None => out.push_str("\\\\"),
            },
            '"' => out.push_str("\\\""),
            ..' ' => out.push(' '),
            _ => out.push(next),
        }
    }
}

pub(crate) fn wrong(key: &str, wanted: &str) -> Problem {
    Problem::Content(format!("`{}` must be {wanted}", excerpt(key)))
}

/// A value that may be left out or null, and must otherwise suit `read`.
pub(crate) fn optional<'a, T>(
    object: &'a Object,
    key: &str,
    wanted: &str,
    read: impl FnOnce(&'a Value) -> Option<T>,
) -> Result<Option<T>, Problem> {
    let value = object.get(key).filter(|value| !value.is_null());
    (value.map(|value| read(value).ok_or_else(|| wrong(key, wanted)))).transpose()
}

/// The game also takes a number in quotes.
pub(crate) fn as_number(value: &Value) -> Option<f32> {
    let number = (value.as_f64()).or_else(|| value.as_str()?.trim().parse().ok())?;
    (number.abs() < 1e12).then_some(number as f32)
}

pub(crate) fn number(object: &Object, key: &str) -> Result<Option<f32>, Problem> {
    optional(object, key, "a number", as_number)
}

pub(crate) fn numbers<const N: usize>(
    object: &Object,
    key: &str,
) -> Result<Option<[f32; N]>, Problem> {
    let wanted = ["a list of 3 numbers", "a list of 4 numbers"][N - 3];
    optional(object, key, wanted, |value| {
        let numbers: Option<Vec<_>> = value.as_array()?.iter().map(as_number).collect();
        numbers?.try_into().ok()
    })
}

pub(crate) fn flag(object: &Object, key: &str) -> Result<Option<bool>, Problem> {
    optional(object, key, "true or false", |value| {
        (value.as_bool()).or_else(|| value.as_str()?.to_ascii_lowercase().parse().ok())
    })
}

pub(crate) fn text<'a>(object: &'a Object, key: &str) -> Result<Option<&'a str>, Problem> {
    optional(object, key, "a text", Value::as_str)
}

pub(crate) fn object<'a>(object: &'a Object, key: &str) -> Result<Option<&'a Object>, Problem> {
    optional(object, key, "an object", Value::as_object)
}

pub(crate) fn objects<'a>(object: &'a Object, key: &str) -> Result<Vec<&'a Object>, Problem> {
    let read = |value: &'a Value| value.as_array()?.iter().map(Value::as_object).collect();
    Ok(optional(object, key, "a list of objects", read)?.unwrap_or_default())
}

/// An angle in degrees, as 0 to 3 quarters.
pub(crate) fn quarters(object: &Object, key: &str) -> Result<u8, Problem> {
    let quarters = optional(object, key, "a multiple of 90", |value| {
        as_number(value).filter(|degrees| degrees % 90.0 == 0.0)
    })?;
    Ok((quarters.unwrap_or(0.0) / 90.0).rem_euclid(4.0) as u8 % 4)
}
