//! Letters of three cells by five.

/// The cells from a letter's middle to the next one's.
pub(super) const ADVANCE: f64 = 4.0;

/// A letter has a dark cell on every side.
pub(super) const BAND_HEIGHT: f64 = 7.0;

/// Each octal digit is a row, from the top down.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Glyph(u16);

const DIGITS: [u16; 10] = [
    0o75557, 0o26227, 0o71747, 0o71717, 0o55711, 0o74717, 0o74757, 0o71111, 0o75757, 0o75717,
];

const LETTERS: [u16; 26] = [
    0o25755, 0o65656, 0o34443, 0o65556, 0o74647, 0o74644, 0o34553, 0o55755, 0o72227, 0o11152,
    0o55655, 0o44447, 0o57755, 0o65555, 0o25552, 0o65644, 0o25563, 0o65655, 0o34216, 0o72222,
    0o55557, 0o55552, 0o55775, 0o55255, 0o55222, 0o71247,
];

impl Glyph {
    pub(super) fn of(character: char) -> Self {
        Self(match character.to_ascii_uppercase() {
            digit @ '0'..='9' => DIGITS[digit as usize - '0' as usize],
            letter @ 'A'..='Z' => LETTERS[letter as usize - 'A' as usize],
            ' ' => 0,
            '.' => 0o00002,
            ',' => 0o00024,
            ':' => 0o02020,
            '!' => 0o22202,
            '?' => 0o61202,
            '\'' => 0o22000,
            '+' => 0o02720,
            '-' => 0o00700,
            '/' => 0o11244,
            '%' => 0o51245,
            '(' => 0o12221,
            ')' => 0o42224,
            _ => 0o77777,
        })
    }

    /// The colour of one of seven cells by seven.
    pub(super) fn cell(self, x: usize, y: usize) -> [u8; 4] {
        match (x, y) {
            (2..=4, 1..=5) if self.0 >> (19 - 3 * y - x) & 1 == 1 => [u8::MAX; 4],
            (1..=5, _) => [20, 20, 22, u8::MAX],
            _ => [0; 4],
        }
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;

    #[test]
    fn no_two_characters_look_the_same() {
        let signs = " .,:!?'+-/%()é".chars();
        let all = Vec::from_iter(('0'..='9').chain('a'..='z').chain(signs));
        let glyphs = HashSet::<_>::from_iter(all.iter().map(|&it| Glyph::of(it)));
        assert_eq!(glyphs.len(), all.len());
    }

    #[test]
    fn a_letter_is_the_right_way_round() {
        let ink = |x, y| {
            if Glyph::of('f').cell(x, y)[0] > 128 {
                '#'
            } else {
                '.'
            }
        };
        let rows = [1, 2, 3, 4, 5].map(|y| String::from_iter((2..5).map(|x| ink(x, y))));
        assert_eq!(rows, ["###", "#..", "##.", "#..", "#.."]);
    }
}
