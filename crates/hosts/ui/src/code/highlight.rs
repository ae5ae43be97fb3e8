//! Colouring WGSL by its tokens alone, so that text which is half typed still looks right.

use egui::text::LayoutJob;
use egui::{Color32, FontId, TextFormat};
use talweg_language::KEYWORDS;

const TYPE_STEMS: [&str; 9] = ["vec2", "vec3", "vec4", "mat2x", "mat3x", "mat4x", "texture_", "array", "ptr"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Token {
    Plain,
    Comment,
    Doc,
    Keyword,
    Type,
    Call,
    Number,
}

impl Token {
    fn colour(self) -> Color32 {
        let [red, green, blue] = match self {
            Self::Plain => [0xd6, 0xda, 0xe0],
            Self::Comment => [0x7f, 0x88, 0x94],
            Self::Doc => [0x8f, 0xb5, 0x85],
            Self::Keyword => [0xc9, 0x9b, 0xe8],
            Self::Type => [0x6c, 0xcf, 0xc4],
            Self::Call => [0x7d, 0xba, 0xf0],
            Self::Number => [0xe8, 0xb0, 0x76],
        };
        Color32::from_rgb(red, green, blue)
    }
}

/// The first token of some text, and its length in bytes.
fn first_token(text: &str) -> (Token, usize) {
    let is_word = |letter: char| letter.is_alphanumeric() || letter == '_';
    let run = |goes_on: &dyn Fn(char) -> bool| text.find(|letter| !goes_on(letter)).unwrap_or(text.len());
    match text.chars().next().unwrap_or_default() {
        '/' if text.starts_with("//") => {
            (if text.starts_with("///") { Token::Doc } else { Token::Comment }, run(&|letter| letter != '\n'))
        }
        '/' if text.starts_with("/*") => (Token::Comment, text[2..].find("*/").map_or(text.len(), |at| at + 4)),
        '0'..='9' => (Token::Number, run(&|letter| is_word(letter) || letter == '.')),
        letter if is_word(letter) => {
            let (word, after) = text.split_at(run(&is_word));
            let is_type =
                matches!(word, "f32" | "i32" | "u32" | "bool") || TYPE_STEMS.iter().any(|stem| word.starts_with(stem));
            let token = match word {
                _ if KEYWORDS.contains(&word) => Token::Keyword,
                _ if is_type || (letter.is_uppercase() && word.contains(char::is_lowercase)) => Token::Type,
                _ if after.starts_with('(') => Token::Call,
                _ => Token::Plain,
            };
            (token, word.len())
        }
        '/' => (Token::Plain, 1),
        _ => (Token::Plain, run(&|letter| !is_word(letter) && letter != '/')),
    }
}

pub fn highlighted(mut text: &str, font: &FontId) -> LayoutJob {
    let mut job = LayoutJob::default();
    loop {
        let (token, len) = first_token(text);
        job.append(&text[..len], 0.0, TextFormat::simple(font.clone(), token.colour()));
        text = &text[len..];
        if text.is_empty() {
            return job;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tokens_are_told_apart_and_no_text_is_lost() {
        let firsts =
            ["fn a", "fbm2(p)", "vec3f(", "Point)", "1.5e3;", "/// é\nx", "/* never ends", "/ 2"].map(first_token);
        let expected = [
            (Token::Keyword, 2),
            (Token::Call, 4),
            (Token::Type, 5),
            (Token::Type, 5),
            (Token::Number, 5),
            (Token::Doc, 6),
            (Token::Comment, 13),
            (Token::Plain, 1),
        ];
        assert_eq!(firsts, expected);
        for text in ["", "höhe /*/ — */ // x\n/"] {
            assert_eq!(highlighted(text, &FontId::default()).text, text);
        }
    }
}
