//! Writing the linked text: names suffixed, textures bound, and users' loops put on the budget.

use std::fmt::Write;
use std::ops::Range;

use talweg_core::Diagnostic;

use super::respell::{Deferred, Scope, Spellings, hiding_parameters};
use super::{LOOP_GUARD, Linker, Origin, Outline, linked_name};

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
        let first = holding(bytes.start)?;
        let last = holding(bytes.end.saturating_sub(1).max(bytes.start))?;
        let outline = &linker.modules[first.module].outline;
        let last = if last.module == first.module && last.token >= first.token { last } else { first };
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

struct Emitter<'a> {
    linker: &'a Linker,
    textures: &'a [(usize, usize)],
    deferred: &'a Deferred,
    linked: Linked,
}

impl Linker {
    /// `textures` lists the user's texture declarations, as a module and the token of its `var`, in binding order.
    pub fn emit(&self, textures: &[(usize, usize)]) -> Linked {
        let mut linked = Linked { text: String::new(), mappings: Vec::new(), loops: Vec::new() };
        for (index, module) in self.modules.iter().enumerate() {
            // naga takes the pointers that a user's code can have, but not the directive that announces them.
            let is_taken = |directive: &&Range<usize>| {
                !(*directive).clone().any(|at| module.outline.word(at) == "unrestricted_pointer_parameters")
            };
            for token in module.outline.directives.iter().filter(is_taken).cloned().flatten() {
                linked.push(&module.outline, index, token, module.outline.word(token));
            }
        }
        let deferred = &Deferred::of(self);
        let mut emitter = Emitter { linker: self, textures, deferred, linked };
        for (index, module) in self.modules.iter().enumerate() {
            for item in module.outline.items.iter().filter(|item| !deferred.leaves_out(index, item)) {
                emitter.linked.text.push('\n');
                emitter.emit_item(index, item);
            }
        }
        emitter.linked
    }
}

impl Emitter<'_> {
    fn emit_item(&mut self, index: usize, item: &Range<usize>) {
        let Self { linker, deferred, .. } = *self;
        let module = &linker.modules[index];
        if !module.is_users() {
            return self.emit_tokens(index, item.clone(), &Spellings::new());
        }
        let mut spellings = deferred.spellings(linker, index, item, Scope::Module);
        let constants = deferred.used_by(linker, index, item);
        let Some(body) = item.clone().find(|&at| module.outline.word(at) == "{").filter(|_| !constants.is_empty())
        else {
            return self.emit_tokens(index, item.clone(), &spellings);
        };
        // Deferred constants are declared in a block around the body. A parameter that would shadow a name which they
        // use is renamed, and gets its name back in an inner block.
        let mut parameters = String::new();
        for (at, name) in hiding_parameters(linker, index, item, &constants) {
            let stand_in = linked_name(&name, 0);
            _ = write!(parameters, " let {name} = {stand_in};");
            spellings.insert(at, stand_in);
        }
        self.emit_tokens(index, item.start..body, &spellings);
        self.linked.text.push_str(" {");
        for constant in constants {
            let mut spellings = deferred.spellings(linker, constant.module, &constant.tokens, Scope::Function);
            spellings.insert(constant.tokens.start, " let".to_owned());
            self.emit_tokens(constant.module, constant.tokens.clone(), &spellings);
        }
        _ = write!(self.linked.text, " {{{parameters}");
        self.emit_tokens(index, body..item.end, &spellings);
        self.linked.text.push_str(" } }");
    }

    fn emit_tokens(&mut self, index: usize, item: Range<usize>, spellings: &Spellings) {
        let Self { linker, textures, linked, .. } = self;
        let module = &linker.modules[index];
        let outline = &*module.outline;
        let state = linker.find(&Origin::shipped(super::STATE)).filter(|_| module.is_users());
        let is_struct = outline.word(item.start) == "struct";
        let is_entry_point = item.clone().any(|at| super::is_stage_attribute(outline, at));
        let mut open_loop = None;
        let mut verbatim_until = item.start;

        let mut at = item.start;
        while at < item.end {
            let word = outline.word(at);
            let before = outline.word(at.wrapping_sub(1));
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
                    // The counter is declared just ahead of the loop, so it is reset each time that the loop is
                    // entered.
                    _ = write!(linked.text, " var {} = 0; ", counter_name(linked.loops.len()));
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
            } else if let Some(spelling) = spellings.get(&at) {
                linked.push(outline, index, at, spelling);
            } else {
                let meaning = if outline.is_word(at) && !is_verbatim { linker.meaning(index, word) } else { None };
                linked.push(outline, index, at, meaning.as_deref().unwrap_or(word));
            }
            if let Some(state) = state
                && let Some(keyword) = open_loop.take_if(|_| word == "{")
            {
                let guard = linked_name(LOOP_GUARD, state);
                let number = linked.loops.len();
                let counter = counter_name(number);
                _ = write!(linked.text, " if {guard}({number}u, &{counter}) {{ break; }} ");
                linked.loops.push((index, keyword));
            }
            at += 1;
        }
    }
}

/// The name of the variable that counts a loop's iterations. It has two suffixes, so it cannot collide with a user's
/// name.
fn counter_name(loop_number: usize) -> String {
    linked_name(&linked_name("iterations_of_loop", loop_number), 0)
}
