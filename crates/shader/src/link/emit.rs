//! Writing the linked text: names suffixed, textures bound, and users' loops put on the budget.

use std::fmt::Write;
use std::ops::Range;

use talweg_core::Diagnostic;

use super::{Linker, Origin, Outline, linked_name};

/// One token of the linked text, and the token that it came from.
struct Mapping {
    linked_start: usize,
    module: usize,
    token: usize,
}

pub struct Linked {
    pub text: String,
    mappings: Vec<Mapping>,
    /// The module and keyword token of each of the user's loops, by the number that a fault reports.
    pub loops: Vec<(usize, usize)>,
}

impl Linked {
    /// The module and bytes that some bytes of the linked text came from.
    pub fn source_of(&self, linker: &Linker, bytes: Range<usize>) -> Option<(usize, Range<usize>)> {
        let holding = |byte: usize| {
            let after = self.mappings.partition_point(|mapping| mapping.linked_start <= byte);
            self.mappings.get(after.checked_sub(1)?)
        };
        let (first, last) = (holding(bytes.start)?, holding(bytes.end.saturating_sub(1).max(bytes.start))?);
        let outline = &linker.modules[first.module].outline;
        let last = if last.module == first.module { last } else { first };
        Some((first.module, outline.bytes(first.token).start..outline.bytes(last.token).end))
    }

    pub fn error_at_loop(&self, linker: &Linker, index: usize, message: String) -> Option<Diagnostic> {
        let &(module, token) = self.loops.get(index)?;
        Some(linker.modules[module].error((linker.modules[module].outline.bytes(token), message)))
    }

    fn push(&mut self, outline: &Outline, module: usize, token: usize, spelling: &str) {
        // Tokens that touch must go on touching, since operators such as `>=` are lexed a character at a time.
        if token == 0 || outline.bytes(token - 1).end != outline.bytes(token).start {
            self.text.push(' ');
        }
        self.mappings.push(Mapping { linked_start: self.text.len(), module, token });
        self.text.push_str(spelling);
    }
}

impl Linker {
    /// `textures` lists the user's texture declarations, as a module and the token of its `var`, in binding order.
    pub fn emit(&self, textures: &[(usize, usize)]) -> Linked {
        let mut linked = Linked { text: String::new(), mappings: Vec::new(), loops: Vec::new() };
        for (index, module) in self.modules.iter().enumerate() {
            for token in module.outline.directives.iter().cloned().flatten() {
                linked.push(&module.outline, index, token, module.outline.word(token));
            }
        }
        for (index, module) in self.modules.iter().enumerate() {
            for item in &module.outline.items {
                linked.text.push('\n');
                self.emit_item(&mut linked, index, item.clone(), textures);
            }
        }
        linked
    }

    fn emit_item(&self, linked: &mut Linked, index: usize, item: Range<usize>, textures: &[(usize, usize)]) {
        let module = &self.modules[index];
        let outline = &*module.outline;
        let state = self.find(&Origin::shipped(super::STATE)).filter(|_| module.is_users());
        let is_struct = outline.word(item.start) == "struct";
        let is_entry_point = item.clone().any(|at| super::is_stage_attribute(outline, at));
        let mut open_loop = None;
        let mut verbatim_until = item.start;

        let mut at = item.start;
        while at < item.end {
            let (word, before) = (outline.word(at), outline.word(at.wrapping_sub(1)));
            let past = |closer: &str| (at..item.end).find(|&later| outline.word(later) == closer).unwrap_or(at);
            // These words name a member, an attribute or an entry point, and not something at module scope.
            let is_verbatim = at < verbatim_until
                || matches!(before, "." | "@")
                || (is_struct && outline.word(at + 1) == ":")
                || (is_entry_point && before == "fn");
            match word {
                "builtin" | "interpolate" | "diagnostic" if before == "@" => verbatim_until = past(")"),
                "var" if outline.word(at + 1) == "<" => verbatim_until = past(">"),
                "loop" | "for" | "while" if state.is_some() => {
                    // Declared just ahead of the loop, the count starts afresh each time that the loop does.
                    _ = write!(linked.text, " var {} = 0; ", linked_name("turns_of_loop", linked.loops.len()));
                    open_loop = Some(at);
                }
                _ => {}
            }
            if let Some(slot) = textures.iter().position(|&texture| texture == (index, at)) {
                _ = write!(linked.text, " @group({}) @binding({}) ", super::GROUP, super::FIRST_TEXTURE_BINDING + slot);
            }
            if let Some((last, name)) = module.inline_paths.get(&at) {
                linked.push(outline, index, at, name);
                at = *last;
            } else {
                let meaning = (outline.is_word(at) && !is_verbatim).then(|| self.meaning(index, word)).flatten();
                linked.push(outline, index, at, meaning.as_deref().unwrap_or(word));
            }
            if let Some(state) = state
                && let Some(keyword) = open_loop.take_if(|_| word == "{")
            {
                let spend = linked_name("is_out_of_turns", state);
                let (number, own_turns) = (linked.loops.len(), linked_name("turns_of_loop", linked.loops.len()));
                _ = write!(linked.text, " if {spend}({number}u, &{own_turns}) {{ break; }} ");
                linked.loops.push((index, keyword));
            }
            at += 1;
        }
    }
}
