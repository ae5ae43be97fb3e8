//! What one file declares and imports, found without parsing its expressions.

use std::collections::HashMap;
use std::ops::Range;

use super::tokens;
use super::tokens::{Fault, Kind, Token};

/// The deepest nesting of brackets of any kind. A little past this, naga's parser fails without saying where.
const DEEPEST_NESTING: usize = 60;
/// naga recurses once for each operator of an expression and each `else if` of a chain.
const MAX_TOKENS_A_STATEMENT: usize = 50_000;
const LONGEST_ELSE_CHAIN: usize = 100;

const DECLARING: [&str; 6] = ["fn", "struct", "const", "var", "alias", "override"];
const DIRECTIVES: [&str; 3] = ["enable", "requires", "diagnostic"];

#[derive(Clone, Debug)]
pub struct Import {
    pub path: Vec<String>,
    /// The name of the imported item in the importing file.
    pub alias: String,
    pub bytes: Range<usize>,
}

#[derive(Clone, Debug)]
pub struct Declaration {
    /// Index of the keyword: `fn`, `var`, `struct` and so on.
    pub keyword: usize,
    /// Index of the name.
    pub name: usize,
    /// Indices of all the declaration's tokens, attributes included.
    pub tokens: Range<usize>,
    /// Byte ranges of the `///` lines above the declaration.
    pub doc_lines: Vec<Range<usize>>,
}

pub struct Outline {
    pub text: String,
    pub tokens: Vec<Token>,
    pub imports: Vec<Import>,
    pub declarations: Vec<Declaration>,
    /// Token ranges of `enable`, `requires` and `diagnostic`, which must come first in the linked text.
    pub directives: Vec<Range<usize>>,
    /// Token ranges of the items that go into the linked text: all but imports and directives.
    pub items: Vec<Range<usize>>,
    by_name: HashMap<String, usize>,
}

impl Outline {
    pub fn is_function(&self, item: &Range<usize>) -> bool {
        item.clone().any(|at| self.word(at) == "fn")
    }

    pub fn new(text: &str) -> Result<Self, Fault> {
        let lexed = tokens::lex(text)?;
        let mut outline = Self {
            text: text.to_owned(),
            tokens: lexed.tokens,
            imports: Vec::new(),
            declarations: Vec::new(),
            directives: Vec::new(),
            items: Vec::new(),
            by_name: HashMap::new(),
        };
        let mut at = 0;
        while at < outline.tokens.len() {
            at = match outline.word(at) {
                "import" => outline.read_import(at)?,
                _ => outline.read_item(at, &lexed.doc_lines)?,
            };
        }
        Ok(outline)
    }

    /// The text of a token; empty past the end.
    pub fn word(&self, index: usize) -> &str {
        self.tokens.get(index).map_or("", |token| &self.text[token.bytes.clone()])
    }

    pub fn is_word(&self, index: usize) -> bool {
        self.tokens.get(index).is_some_and(|token| token.kind == Kind::Word)
    }

    /// The byte range of a token. An index past the end gives the last token's.
    pub fn bytes(&self, index: usize) -> Range<usize> {
        self.tokens.get(index).or(self.tokens.last()).map_or(0..0, |token| token.bytes.clone())
    }

    pub fn declaration(&self, name: &str) -> Option<&Declaration> {
        self.by_name.get(name).map(|&index| &self.declarations[index])
    }

    pub fn declared_names(&self) -> impl Iterator<Item = &str> {
        self.declarations.iter().map(|declaration| self.word(declaration.name))
    }

    fn expected(&self, at: usize, wanted: &str) -> Fault {
        (self.bytes(at), format!("expected {wanted}, as in `import talweg::noise::{{simplex2, fbm2}};`"))
    }

    fn read_import(&mut self, keyword: usize) -> Result<usize, Fault> {
        let end = self.read_import_tree(keyword + 1, Vec::new(), 0)?;
        if self.word(end) == ";" { Ok(end + 1) } else { Err(self.expected(end, "`;`")) }
    }

    fn read_import_tree(&mut self, mut at: usize, mut path: Vec<String>, depth: usize) -> Result<usize, Fault> {
        while self.word(at) != "{" {
            if !self.is_word(at) || path.len() > DEEPEST_NESTING {
                return Err(self.expected(at, "a name"));
            }
            path.push(self.word(at).to_owned());
            if self.word(at + 1) != "::" {
                let alias = if self.word(at + 1) == "as" { at + 2 } else { at };
                if !self.is_word(alias) {
                    return Err(self.expected(alias, "a name"));
                }
                self.imports.push(Import { path, alias: self.word(alias).to_owned(), bytes: self.bytes(at) });
                return Ok(alias + 1);
            }
            at += 2;
        }
        if depth > DEEPEST_NESTING {
            return Err(self.expected(at, "a name"));
        }
        at += 1;
        while self.word(at) != "}" {
            at = self.read_import_tree(at, path.clone(), depth + 1)?;
            match self.word(at) {
                "," => at += 1,
                "}" => {}
                _ => return Err(self.expected(at, "`,` or `}`")),
            }
        }
        Ok(at + 1)
    }

    /// The index of the keyword of the item at `start`, after its attributes. An item without a keyword is an error
    /// here, or else the file that imports it would be blamed.
    fn keyword_of(&self, start: usize) -> Result<usize, Fault> {
        let is_keyword = |word: &str| {
            DECLARING.contains(&word) || DIRECTIVES.contains(&word) || matches!(word, "const_assert" | ";")
        };
        let after_attributes =
            (start..self.tokens.len()).find(|&at| is_keyword(self.word(at)) && self.word(at.wrapping_sub(1)) != "@");
        let cause = match (self.word(start), self.word(start + 1)) {
            ("@", _) => return Ok(after_attributes.unwrap_or(start)),
            (word, _) if is_keyword(word) || matches!(word, ")" | "]" | "}") => return Ok(start),
            ("#", "import" | "include") | ("use" | "include", _) => {
                "an import is written `import super::shapes::{dome};` for `shapes.wgsl` beside this file, or \
                 `import talweg::noise::{fbm2};` for the library"
            }
            ("#", _) => "WGSL has no preprocessor; use `const`, or a parameter",
            ("let", _) => "outside a function, write `const` in place of `let`",
            _ => "expected `fn`, `const`, `var`, `struct`, `alias` or `import`",
        };
        Err((self.bytes(start), cause.to_owned()))
    }

    /// Finds where the item at `start` ends. Brackets must balance within the file, or naga would blame the next file.
    fn item_end(&self, start: usize) -> Result<usize, Fault> {
        let mut open: Vec<usize> = Vec::new();
        let mut else_chains = [0; DEEPEST_NESTING + 1];
        let mut statement_start = start;
        let keyword = self.keyword_of(start)?;
        for at in start..self.tokens.len() {
            let word = self.word(at);
            let fault = |message: String| Err((self.bytes(at), message));
            match word {
                "(" | "[" | "{" if open.len() == DEEPEST_NESTING => {
                    return fault(format!("brackets are nested past the limit of {DEEPEST_NESTING}"));
                }
                "(" | "[" | "{" => open.push(at),
                ")" | "]" | "}" => match open.pop() {
                    Some(opener) if matches!((self.word(opener), word), ("(", ")") | ("[", "]") | ("{", "}")) => {}
                    Some(opener) if word == "}" => return Err(self.never_closed(opener)),
                    _ => return fault(format!("this `{word}` closes nothing")),
                },
                "if" if self.word(at.wrapping_sub(1)) != "else" => else_chains[open.len()] = 0,
                "if" if else_chains[open.len()] == LONGEST_ELSE_CHAIN => {
                    return fault(format!("a chain of `else if` is limited to {LONGEST_ELSE_CHAIN}; use `switch`"));
                }
                "if" => else_chains[open.len()] += 1,
                "fn" | "struct" | "import" if !open.is_empty() => return Err(self.never_closed(open[open.len() - 1])),
                _ if open.is_empty()
                    && at > keyword
                    && (DECLARING.contains(&word) || matches!(word, "import" | "@"))
                    && !(word == "@" && self.word(keyword) == "fn") =>
                {
                    let end = self.bytes(at - 1).end;
                    let wanted = if matches!(self.word(keyword), "fn" | "struct") { '{' } else { ';' };
                    return Err((end..end, format!("expected `{wanted}`")));
                }
                _ => {}
            }
            if matches!(word, ";" | "{" | "}") {
                statement_start = at;
                if open.is_empty() {
                    return Ok(at + 1);
                }
            } else if at - statement_start > MAX_TOKENS_A_STATEMENT {
                return fault(format!(
                    "a statement is limited to {MAX_TOKENS_A_STATEMENT} tokens; split it with `let`"
                ));
            }
        }
        Err(match open.last() {
            Some(&opener) => self.never_closed(opener),
            None => (self.bytes(self.tokens.len()), "expected `;` before the end of the file".to_owned()),
        })
    }

    fn never_closed(&self, opener: usize) -> Fault {
        (self.bytes(opener), format!("this `{}` is never closed", self.word(opener)))
    }

    fn read_item(&mut self, start: usize, doc_lines: &[Range<usize>]) -> Result<usize, Fault> {
        let end = self.item_end(start)?;
        if DIRECTIVES.contains(&self.word(start)) {
            self.directives.push(start..end);
            return Ok(end);
        }
        self.items.push(start..end);
        let keyword = self.keyword_of(start)?;
        if keyword >= end || !DECLARING.contains(&self.word(keyword)) {
            return Ok(end);
        }
        let name = match self.word(keyword + 1) {
            "<" => (keyword..end).find(|&at| self.word(at) == ">").map_or(end, |close| close + 1),
            _ => keyword + 1,
        };
        if name >= end || !self.is_word(name) {
            return Err((self.bytes(name.min(end - 1)), format!("expected a name for this `{}`", self.word(keyword))));
        }
        let after = if start == 0 { 0 } else { self.bytes(start - 1).end };
        let first_after = |byte: usize| doc_lines.partition_point(|line| line.start < byte);
        let doc_lines = doc_lines[first_after(after)..first_after(self.bytes(keyword).start)].to_vec();
        self.by_name.entry(self.word(name).to_owned()).or_insert(self.declarations.len());
        self.declarations.push(Declaration { keyword, name, tokens: start..end, doc_lines });
        Ok(end)
    }
}
