//! A colour, as a script or an option gives it.

pub(crate) fn colour(text: &str) -> Result<[u8; 3], String> {
    let text = text.trim();
    let digits = text.strip_prefix('#').unwrap_or(text);
    let is_hex = digits.len() == 6 && digits.bytes().all(|digit| digit.is_ascii_hexdigit());
    let value = u32::from_str_radix(digits, 16).ok().filter(|_| is_hex);
    let [_, r, g, b] = value
        .ok_or("expected six hexadecimal digits, such as 87ceeb")?
        .to_be_bytes();
    Ok([r, g, b])
}
