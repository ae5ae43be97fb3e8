//! What one file declares and imports, however far it is from being valid.

use std::ops::Range;

use talweg_shader::tokens;
use talweg_shader::tokens::Lexed;

use crate::{Home, Kind};

/// Limits the length of a path, and the nesting of expressions and aliases whose types depend on each other.
pub const MAX_DEPTH: usize = 32;
const MAX_IMPORT_TOKENS: usize = 1000;

/// A declaration. Its positions and ranges are token indices.
#[derive(Clone, Debug)]
pub struct Declaration {
    pub kind: Kind,
    pub name: usize,
    /// The tokens from the declaration's keyword, if it has one, up to its body or its end.
    pub head: Range<usize>,
    /// The declared type, or a function's return type. Empty if no type is written.
    pub ty: Range<usize>,
    /// The declaration's initialiser or body.
    pub value: Range<usize>,
}

pub struct Import {
    pub path: Vec<String>,
    /// The token of the name that the import goes by in this file.
    pub alias: usize,
}

pub struct Source {
    pub home: Home,
    pub text: String,
    lexed: Lexed,
    pub declarations: Vec<Declaration>,
    pub imports: Vec<Import>,
    /// The tokens of each `import`, without its keyword.
    pub import_statements: Vec<Range<usize>>,
}

impl Source {
    pub fn new(home: Home, text: String) -> Self {
        // What comes before a comment that is never closed is still of use.
        let lexed = tokens::lex(&text).or_else(|(bytes, _)| tokens::lex(&text[..bytes.start])).unwrap_or_default();
        let mut source =
            Self { home, text, lexed, declarations: Vec::new(), imports: Vec::new(), import_statements: Vec::new() };
        let mut at = 0;
        while at < source.len() {
            let end = if source.word(at) == "import" {
                source.read_import(at + 1)
            } else if let Some(declared) = source.declared_at(at) {
                let end = declared.value.end.max(declared.head.end);
                source.declarations.push(declared);
                end
            } else {
                at
            };
            at = end.max(at + 1);
        }
        source
    }

    pub fn len(&self) -> usize {
        self.lexed.tokens.len()
    }

    /// The text of a token, or an empty string if `at` is out of range.
    pub fn word(&self, at: usize) -> &str {
        &self.text[self.bytes(at)]
    }

    /// The text of the token that is `tokens` places before `at`.
    pub fn before(&self, at: usize, tokens: usize) -> &str {
        self.word(at.wrapping_sub(tokens))
    }

    pub fn bytes(&self, at: usize) -> Range<usize> {
        self.lexed.tokens.get(at).map_or(self.text.len()..self.text.len(), |token| token.bytes.clone())
    }

    pub fn is_name(&self, at: usize) -> bool {
        self.lexed.tokens.get(at).is_some_and(|token| token.kind == tokens::Kind::Word)
    }

    /// How many tokens start before this byte.
    pub fn tokens_before(&self, byte: usize) -> usize {
        self.lexed.tokens.partition_point(|token| token.bytes.start < byte)
    }

    /// The name that has this byte in it, or ends at it.
    pub fn name_at(&self, byte: usize) -> Option<usize> {
        let next = self.tokens_before(byte);
        [next, next.wrapping_sub(1)]
            .into_iter()
            .find(|&at| self.is_name(at) && (self.bytes(at).start..=self.bytes(at).end).contains(&byte))
    }

    /// Some tokens as they are written, on one line.
    pub fn spelled(&self, tokens: Range<usize>) -> String {
        let mut text = String::new();
        for at in tokens.clone() {
            if at > tokens.start && self.bytes(at - 1).end < self.bytes(at).start {
                text.push(' ');
            }
            text.push_str(self.word(at));
        }
        text.replace("( ", "(").replace(", )", ")")
    }

    /// The `///` lines just above a token.
    pub fn doc_of(&self, at: usize) -> String {
        let lines = &self.lexed.doc_lines;
        let after = if at == 0 { 0 } else { self.bytes(at - 1).end };
        let first = lines.partition_point(|line| line.start < after);
        let end = lines.partition_point(|line| line.start < self.bytes(at).start);
        lines[first..end].iter().map(|line| self.text[line.clone()].trim()).collect::<Vec<_>>().join("\n")
    }

    /// The comment that the file starts with.
    pub fn summary(&self) -> String {
        self.text.lines().map_while(|line| line.strip_prefix("// ")).collect::<Vec<_>>().join("\n")
    }

    /// Whether a token starts a top-level item or is past the end. An item that was left open ends there.
    fn starts_item(&self, at: usize) -> bool {
        at >= self.len() || matches!(self.word(at), "fn" | "struct" | "import" | "alias")
    }

    /// The first token from `start` on that is one of `stops` or an unmatched closing bracket.
    /// Stops inside brackets are skipped, except for `;`.
    pub fn end_of(&self, start: usize, stops: &[&str]) -> usize {
        let mut depth = 0;
        let is_end = |&at: &usize| {
            let word = self.word(at);
            // A round bracket that has not been closed yet must not swallow the rest of the function.
            if self.starts_item(at) || (stops.contains(&word) && (depth == 0 || word == ";")) {
                return true;
            }
            depth += i32::from(matches!(word, "(" | "[" | "{")) - i32::from(matches!(word, ")" | "]" | "}"));
            depth < 0
        };
        (start..).find(is_end).unwrap_or(start)
    }

    /// The end of the type that starts here.
    fn end_of_type(&self, start: usize) -> usize {
        let mut end = start + usize::from(self.is_name(start) && !self.starts_item(start));
        while self.word(end) == "::" && self.is_name(end + 1) {
            end += 2;
        }
        let mut depth = 0;
        while (depth > 0 || self.word(end) == "<")
            && !self.starts_item(end)
            && !matches!(self.word(end), ";" | "{" | "}" | "=")
        {
            depth += i32::from(self.word(end) == "<") - i32::from(self.word(end) == ">");
            end += 1;
        }
        end
    }

    /// The declaration that starts at the token `keyword`, if any.
    pub fn declared_at(&self, keyword: usize) -> Option<Declaration> {
        let kind = match self.word(keyword) {
            "fn" => Kind::Function,
            "struct" | "alias" => Kind::Type,
            "const" => Kind::Constant,
            "var" | "let" => Kind::Variable,
            _ => return None,
        };
        let name = if self.word(keyword + 1) == "<" { self.end_of_type(keyword) } else { keyword + 1 };
        if !self.is_name(name) || self.starts_item(name) {
            return None;
        }
        let typed_after = |mark: usize, word: &str| {
            if self.word(mark) == word { mark + 1..self.end_of_type(mark + 1) } else { mark..mark }
        };
        if matches!(self.word(keyword), "fn" | "struct") {
            let open = self.end_of(name + 1, &["{", ";"]);
            let ty = match (name..open).rfind(|&at| self.word(at) == "-") {
                Some(arrow) => typed_after(arrow + 1, ">"),
                None => open..open,
            };
            let mut depth = 0;
            let is_closed = |&at: &usize| {
                depth += i32::from(self.word(at) == "{") - i32::from(self.word(at) == "}");
                depth == 0 || self.starts_item(at)
            };
            let close = (open..).find(is_closed)?;
            return Some(Declaration { kind, name, head: keyword..open, ty, value: open..close });
        }
        let ty = typed_after(name + 1, if kind == Kind::Type { "=" } else { ":" });
        let value = if self.word(ty.end) == "=" {
            ty.end + 1..self.end_of(ty.end + 1, &[";", "let", "var", "const", "return"])
        } else {
            ty.end..ty.end
        };
        Some(Declaration { kind, name, head: keyword..value.end, ty, value })
    }

    /// Each `name: type`, as a function's parameters and a struct's members are written.
    pub fn typed_names(&self, tokens: Range<usize>, kind: Kind) -> impl Iterator<Item = Declaration> {
        tokens.filter(|&at| self.is_name(at) && self.word(at + 1) == ":").map(move |name| {
            let end = self.end_of_type(name + 2);
            Declaration { kind, name, head: name..end, ty: name + 2..end, value: end..end }
        })
    }

    /// The parameters and locals that can be named at a token, outermost first.
    pub fn locals_at(&self, here: usize) -> Vec<Declaration> {
        let around = self
            .declarations
            .iter()
            .find(|declared| declared.kind == Kind::Function && (declared.name..=declared.value.end).contains(&here));
        let Some(function) = around else { return Vec::new() };
        let mut locals = self.typed_names(function.head.clone(), Kind::Variable).collect::<Vec<_>>();
        let mut scopes = Vec::new();
        // What a `for` declares ends with its body.
        let mut loop_scope = None;
        for at in function.value.start..here {
            match self.word(at) {
                "for" => loop_scope = Some(locals.len()),
                "{" => scopes.push(loop_scope.take().unwrap_or(locals.len())),
                "}" => locals.truncate(scopes.pop().unwrap_or(0)),
                _ => locals
                    .extend(self.declared_at(at).filter(|declared| declared.name == here || declared.head.end < here)),
            }
        }
        locals
    }

    /// The path of the name at a token, as in `noise::fbm2`. Within an import's braces, the path includes their prefix.
    pub fn path_to(&self, last: usize) -> Vec<String> {
        let mut path = vec![self.word(last).to_owned()];
        let mut at = last;
        let import = self.import_statements.iter().find(|tokens| (tokens.start..=tokens.end).contains(&last));
        loop {
            if self.before(at, 1) == "::" && self.is_name(at.wrapping_sub(2)) && path.len() < MAX_DEPTH {
                at -= 2;
                path.insert(0, self.word(at).to_owned());
            } else if let Some(import_tokens) = import
                && let Some(brace) = self.opener_of(at)
                && import_tokens.contains(&brace)
            {
                at = brace;
            } else {
                return path;
            }
        }
    }

    /// The bracket that is open at a token, within its statement.
    pub fn opener_of(&self, here: usize) -> Option<usize> {
        let mut depth = 0;
        (0..here).rev().take_while(|&at| self.word(at) != ";" && !self.starts_item(at)).find(|&at| {
            depth += i32::from(matches!(self.word(at), ")" | "]" | "}"))
                - i32::from(matches!(self.word(at), "(" | "[" | "{"));
            depth < 0
        })
    }

    /// Records the import statement whose path starts at token `start`. Returns the token at which the statement ends.
    fn read_import(&mut self, start: usize) -> usize {
        let is_over = |&at: &usize| {
            self.starts_item(at) || matches!(self.word(at), ";" | "var" | "const") || at - start > MAX_IMPORT_TOKENS
        };
        let end = (start..).find(is_over).unwrap_or(start);
        self.import_statements.push(start..end);
        for at in start..end {
            if self.is_name(at) && self.word(at + 1) != "::" && ![self.word(at), self.before(at, 1)].contains(&"as") {
                let import =
                    Import { path: self.path_to(at), alias: if self.word(at + 1) == "as" { at + 2 } else { at } };
                self.imports.push(import);
            }
        }
        end
    }
}
