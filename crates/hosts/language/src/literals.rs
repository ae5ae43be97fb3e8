//! Numbers and colours in a shader's text, and how to write others in their place.

use std::ops::Range;

use glam::Vec3;
use talweg_scene::Srgb;

#[derive(Clone, Debug, PartialEq)]
pub struct NumberLiteral {
    /// The number's bytes, including a minus sign unless that is a subtraction.
    pub bytes: Range<usize>,
    written: String,
    value: f64,
    /// The count of decimal places. `None` for an integer, which must stay an integer.
    decimals: Option<usize>,
    /// Whether a negative value can be written here.
    is_signed: bool,
}

impl NumberLiteral {
    /// The decimal number that has this byte in it or ends at it.
    pub fn at(text: &str, byte: usize) -> Option<Self> {
        let is_part = |letter: char| letter.is_alphanumeric() || matches!(letter, '.' | '_' | '#');
        let start = text[..byte].trim_end_matches(is_part).len();
        let word = &text[start..text.len() - text[byte..].trim_start_matches(is_part).len()];
        let digits = word.trim_end_matches(['f', 'i', 'u']);
        if !digits.chars().all(|letter| letter.is_ascii_digit() || letter == '.') {
            return None;
        }
        let magnitude: f64 = digits.parse().ok()?;
        let before_sign = text[..start].strip_suffix('-').filter(|before_sign| {
            let before_sign = before_sign.trim_end();
            before_sign.ends_with("return")
                || !before_sign.ends_with(|letter| is_part(letter) || matches!(letter, ')' | ']'))
        });
        let bytes = before_sign.map_or(start, str::len)..start + digits.len();
        Some(Self {
            written: text[bytes.clone()].to_owned(),
            bytes,
            value: if before_sign.is_some() { -magnitude } else { magnitude },
            decimals: digits.split_once('.').map(|(_, fraction)| fraction.len().max(1)),
            is_signed: !word.ends_with('u') && (before_sign.is_some() || !text[..start].ends_with('-')),
        })
    }

    /// The number's text after `steps` steps, each of 1% to 10% of its magnitude.
    pub fn stepped(&self, steps: i32) -> String {
        if steps == 0 {
            return self.written.clone();
        }
        let power = if self.value == 0.0 { -2 } else { self.value.abs().log10().floor() as i32 - 1 };
        let power = if self.decimals.is_some() { power } else { power.max(0) };
        let value = self.value + f64::from(steps) * 10_f64.powi(power);
        let decimals = self.decimals.map_or(0, |written| written.max((-power).max(0) as usize));
        let text = format!("{:.decimals$}", if self.is_signed { value } else { value.max(0.0) });
        if text.contains(|digit| ('1'..='9').contains(&digit)) { text } else { text.replace('-', "") }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Spelling {
    /// `#85d534`, in a hint.
    Hash,
    /// `hex(0x85d534)`
    Hex,
    /// `vec3f(0.2, 0.6, 0.03)`, which may not be a colour at all.
    Linear,
    /// `srgb(vec3f(0.5, 0.8, 0.2))`
    Encoded,
}

#[derive(Clone, Debug, PartialEq)]
pub struct ColourLiteral {
    pub bytes: Range<usize>,
    pub colour: Srgb,
    spelling: Spelling,
}

impl ColourLiteral {
    /// The colours in one line, in order.
    pub fn all_in(line: &str) -> Vec<Self> {
        let mut literals = Vec::new();
        for (start, letter) in line.char_indices() {
            if letter == '#' || line[..start].ends_with('(') {
                literals.extend(Self::starting_at(line, start));
            }
        }
        literals
    }

    fn starting_at(line: &str, start: usize) -> Option<Self> {
        let hex_digits =
            |text: &str| text.len() - text.trim_start_matches(|letter: char| letter.is_ascii_hexdigit()).len();
        let (before, rest) = line.split_at(start);
        if before.contains('@')
            && let Some(digits) = rest.strip_prefix('#')
        {
            let len = 1 + hex_digits(digits);
            let colour = rest[..len].parse().ok()?;
            return Some(Self { bytes: start..start + len, colour, spelling: Spelling::Hash });
        }
        if before.ends_with("hex(") {
            let digits = rest.strip_prefix("0x").filter(|digits| hex_digits(digits) == 6)?;
            let colour = format!("#{}", &digits[..6]).parse().ok()?;
            return Some(Self { bytes: start..start + 8, colour, spelling: Spelling::Hex });
        }
        if !before.ends_with("vec3f(") {
            return None;
        }
        let (inside, _) = rest.split_once(')')?;
        let parts =
            inside.split(',').map(|part| part.trim().parse::<f32>().ok().filter(|part| (0.0..=1.0).contains(part)));
        let parts = Vec3::from_array(parts.collect::<Option<Vec<_>>>()?.try_into().ok()?);
        let bytes = start..start + inside.len();
        if before.ends_with("srgb(vec3f(") {
            let colour = Srgb(parts.to_array().map(|part| (255.0 * part).round() as u8));
            Some(Self { bytes, colour, spelling: Spelling::Encoded })
        } else {
            Some(Self { bytes, colour: Srgb::from_linear(parts), spelling: Spelling::Linear })
        }
    }

    pub fn is_surely_colour(&self) -> bool {
        self.spelling != Spelling::Linear
    }

    /// The text for `colour`, in the same notation as this literal.
    pub fn spelled(&self, colour: Srgb) -> String {
        let listed = |parts: [f32; 3], decimals: usize| parts.map(|part| format!("{part:.decimals$}")).join(", ");
        match self.spelling {
            Spelling::Hash => colour.to_string(),
            Spelling::Hex => colour.to_string().replace('#', "0x"),
            Spelling::Linear => listed(colour.linear().to_array(), 4),
            Spelling::Encoded => listed(colour.0.map(|part| f32::from(part) / 255.0), 3),
        }
    }
}
