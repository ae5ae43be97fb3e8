//! Numbers and colours in a shader's text, and how to write others in their place.

use std::ops::Range;

use glam::Vec3;
use talweg_core::Srgb;

#[derive(Clone, Debug, PartialEq)]
pub struct NumberLiteral {
    /// With its sign, unless that is a subtraction.
    pub bytes: Range<usize>,
    written: String,
    value: f64,
    /// `None` for a whole number, which must stay one.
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
        let magnitude: f64 =
            digits.parse().ok().filter(|_| digits.chars().all(|letter| letter.is_ascii_digit() || letter == '.'))?;
        let lead = text[..start].strip_suffix('-').filter(|lead| {
            let lead = lead.trim_end();
            lead.ends_with("return") || !lead.ends_with(|letter| is_part(letter) || matches!(letter, ')' | ']'))
        });
        let bytes = lead.map_or(start, str::len)..start + digits.len();
        Some(Self {
            written: text[bytes.clone()].to_owned(),
            bytes,
            value: if lead.is_some() { -magnitude } else { magnitude },
            decimals: digits.split_once('.').map(|(_, fraction)| fraction.len().max(1)),
            is_signed: !word.ends_with('u') && (lead.is_some() || !text[..start].ends_with('-')),
        })
    }

    /// Its text after so many steps, each of one to ten hundredths of its size.
    pub fn stepped(&self, steps: i32) -> String {
        if steps == 0 {
            return self.written.clone();
        }
        let power = if self.value == 0.0 { -2 } else { self.value.abs().log10().floor() as i32 - 1 };
        let power = if self.decimals.is_some() { power } else { power.max(0) };
        let value = self.value + f64::from(steps) * 10_f64.powi(power);
        let decimals = self.decimals.map_or(0, |own| own.max((-power).max(0) as usize));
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
    /// `vec3f(0.2, 0.6, 0.03)`, which may as well be no colour.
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
    /// Those of one line, in order.
    pub fn all_in(line: &str) -> Vec<Self> {
        let hex_digits =
            |rest: &str| rest.len() - rest.trim_start_matches(|letter: char| letter.is_ascii_hexdigit()).len();
        let at = |(start, _): (usize, char)| {
            let (before, rest) = line.split_at(start);
            let (len, colour, spelling) = if let Some(digits) = rest.strip_prefix('#').filter(|_| before.contains('@'))
            {
                (1 + hex_digits(digits), rest[..=hex_digits(digits)].parse().ok()?, Spelling::Hash)
            } else if before.ends_with("hex(") {
                let digits = rest.strip_prefix("0x").filter(|digits| hex_digits(digits) == 6)?;
                (8, format!("#{}", &digits[..6]).parse().ok()?, Spelling::Hex)
            } else {
                let (inside, _) = rest.split_once(')').filter(|_| before.ends_with("vec3f("))?;
                let parts =
                    inside.split(',').map(|part| part.trim().parse().ok().filter(|part| (0.0..=1.0).contains(part)));
                let parts = Vec3::from_array(parts.collect::<Option<Vec<_>>>()?.try_into().ok()?);
                match before.ends_with("srgb(vec3f(") {
                    true => (
                        inside.len(),
                        Srgb(parts.to_array().map(|part| (255.0 * part).round() as u8)),
                        Spelling::Encoded,
                    ),
                    false => (inside.len(), Srgb::from_linear(parts), Spelling::Linear),
                }
            };
            Some(Self { bytes: start..start + len, colour, spelling })
        };
        line.char_indices()
            .filter(|&(start, _)| line[start..].starts_with('#') || line[..start].ends_with('('))
            .filter_map(at)
            .collect()
    }

    pub fn is_surely_colour(&self) -> bool {
        self.spelling != Spelling::Linear
    }

    /// Another colour, written as this one is.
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
