//! Where each word of a scene file stands, however far the file is from being valid.

use std::ops::Range;

/// No key lies deeper than this in a scene.
const MAX_PARENTS: usize = 3;

/// A word, a text in quotes, or the space between two.
#[derive(Clone, Debug, Default)]
pub struct Mark<'a> {
    /// The mark's bytes, without any quotes.
    pub bytes: Range<usize>,
    pub is_in_quotes: bool,
    /// The keys of the brackets that the mark is within, from the outermost.
    pub parents: Vec<&'a str>,
    /// The key that the mark is the value of. `None` if the mark is not a value.
    pub key: Option<&'a str>,
    /// The byte at which the mark's innermost bracket opens.
    bracket: usize,
    /// The byte at which the mark's entity opens, which serves as the entity's id.
    pub entity: Option<usize>,
    /// Whether the innermost bracket holds keys. A list does not.
    takes_keys: bool,
}

pub struct Outline<'a> {
    pub text: &'a str,
    words: Vec<Mark<'a>>,
    /// An empty mark after each bracket, colon and comma.
    spaces: Vec<Mark<'a>>,
    comments: Vec<Range<usize>>,
}

impl<'a> Outline<'a> {
    pub fn new(text: &'a str) -> Self {
        let mut outline = Self { text, words: Vec::new(), spaces: Vec::new(), comments: Vec::new() };
        let mut at = 0;
        let mut here = Mark::default();
        let mut outer = Vec::new();
        let is_word = |letter: char| letter.is_alphanumeric() || matches!(letter, '_' | '.' | '-');
        while let Some(first) = text[at..].chars().next() {
            let rest = &text[at..];
            let start = at;
            at += first.len_utf8();
            match first {
                '/' if rest.starts_with("//") || rest.starts_with("/*") => {
                    let end = if rest.starts_with("//") {
                        rest.find('\n').map(|end| end + 1)
                    } else {
                        rest[2..].find("*/").map(|end| end + 4)
                    };
                    at = end.map_or(text.len(), |end| start + end);
                    outline.comments.push(start + 1..at + usize::from(end.is_none()));
                }
                '"' => {
                    // A string that is not closed yet ends with its line.
                    let mut is_escaped = false;
                    let is_end = |letter: char| {
                        let was_escaped = is_escaped;
                        is_escaped = letter == '\\' && !was_escaped;
                        matches!(letter, '\r' | '\n') || (letter == '"' && !was_escaped)
                    };
                    let end = text[at..].find(is_end).map_or(text.len(), |len| at + len);
                    outline.words.push(Mark { bytes: at..end, is_in_quotes: true, ..here.clone() });
                    at = text.len().min(end + 1);
                }
                _ if is_word(first) => {
                    at = text.len() - rest.trim_start_matches(is_word).len();
                    outline.words.push(Mark { bytes: start..at, ..here.clone() });
                }
                '(' | '[' | '{' | ')' | ']' | '}' | ':' | ',' => {
                    match first {
                        ':' => here.key = outline.words.last().map(|word| &text[word.bytes.clone()]),
                        ',' => here.key = None,
                        ')' | ']' | '}' => here = outer.pop().unwrap_or_default(),
                        _ => {
                            outer.push(here.clone());
                            let is_entity = here.parents == ["entities"] && !here.takes_keys;
                            let key = here.key.take().filter(|_| here.parents.len() < MAX_PARENTS);
                            here.parents.extend(key);
                            here.bracket = start;
                            here.takes_keys = first != '[';
                            if is_entity && here.entity.is_none() {
                                here.entity = Some(start);
                            }
                        }
                    }
                    outline.spaces.push(Mark { bytes: at..at, ..here.clone() });
                }
                _ => {}
            }
        }
        outline
    }

    /// The word or space at a byte. Returns `None` in a comment or a list, where there is nothing to suggest.
    pub fn mark_at(&self, byte: usize) -> Option<Mark<'a>> {
        let mark = match self.words.iter().find(|word| (word.bytes.start..=word.bytes.end).contains(&byte)) {
            Some(word) => word.clone(),
            None => {
                let space = self.spaces.iter().rfind(|space| space.bytes.start <= byte)?;
                Mark { bytes: byte..byte, ..space.clone() }
            }
        };
        let is_in_comment = self.comments.iter().any(|comment| comment.contains(&byte));
        (mark.takes_keys && !is_in_comment).then_some(mark)
    }

    /// The words directly inside the bracket that opens at this byte.
    fn within(&self, bracket: usize) -> impl Iterator<Item = &Mark<'a>> {
        let later = &self.words[self.words.partition_point(|word| word.bytes.start < bracket)..];
        later
            .iter()
            .take_while(move |word| word.bracket >= bracket && word.entity.is_none_or(|entity| entity <= bracket))
            .filter(move |word| word.bracket == bracket)
    }

    /// The other keys in the bracket that holds `mark`.
    pub fn keys_beside(&self, mark: &Mark) -> Vec<&'a str> {
        let keys = self.within(mark.bracket).filter(|word| word.key.is_none() && word.bytes != mark.bytes);
        keys.map(|word| &self.text[word.bytes.clone()]).collect()
    }

    pub fn has_key(&self, entity: usize, key: &str) -> bool {
        self.within(entity).any(|word| word.key.is_none() && self.text[word.bytes.clone()] == *key)
    }

    pub fn value_in(&self, entity: usize, key: &str) -> Option<&'a str> {
        self.within(entity).find(|word| word.key == Some(key)).map(|word| &self.text[word.bytes.clone()])
    }

    /// Each entity's opening byte, with the mark of its name.
    pub fn entities(&self) -> impl Iterator<Item = (usize, &Mark<'a>)> {
        self.words
            .iter()
            .filter(|word| word.key == Some("name") && word.entity == Some(word.bracket))
            .map(|word| (word.bracket, word))
    }
}
