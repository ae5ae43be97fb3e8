//! Valid WGSL that naga refuses, spelt in a way that it takes.
//!
//! naga cannot work out some built-in functions, such as `mix`, while it compiles. A `const` that calls one becomes a
//! `let` in each function that uses it, and the driver folds that. So does one that naga must not work out.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use super::transcendental::{RUN_TIME_ONE, RunTimeCalls};
use super::{Linker, Outline, linked_name};

/// Built-in functions that naga cannot fold and that take abstract floats, which naga cannot leave for run time either.
const OF_FLOATS: [&str; 10] =
    ["mix", "smoothstep", "transpose", "determinant", "reflect", "refract", "faceForward", "modf", "frexp", "ldexp"];
const OF_BITS: [&str; 4] = ["bitcast", "extractBits", "insertBits", "quantizeToF16"];
const OF_PACKED_BITS: [&str; 4] = ["pack2x", "pack4x", "unpack2x", "unpack4x"];
/// Past `MAX_DEFERRED` constants or `MAX_DEFERRED_TOKENS` tokens, nothing is deferred and naga refuses the constants.
/// The tokens are counted once for each function.
const MAX_DEFERRED: usize = 256;
const MAX_DEFERRED_TOKENS: usize = 2_000_000;

/// The spellings of some of a module's tokens, by their indices.
pub type Spellings = HashMap<usize, String>;

#[derive(Clone, Copy, PartialEq)]
pub enum Scope {
    Module,
    Function,
}

/// A user's `const` at module scope.
pub struct Constant {
    pub module: usize,
    pub tokens: Range<usize>,
    name: String,
    /// The linked names that the constant's initialiser uses.
    mentions: HashSet<String>,
}

/// The constants that are evaluated inside functions and not at module scope, each after the constants that it uses.
#[derive(Default)]
pub struct Deferred {
    constants: Vec<Constant>,
    /// The deferred constants that something outside a function needs. They stay at module scope, where naga reports
    /// them.
    needed_at_module_scope: HashSet<String>,
    /// The linked names of all constants at module scope, deferred or not.
    all_names: HashSet<String>,
    run_time_calls: RunTimeCalls,
}

fn is_unfoldable(word: &str) -> bool {
    OF_FLOATS.contains(&word) || OF_BITS.contains(&word) || OF_PACKED_BITS.iter().any(|start| word.starts_with(start))
}

impl Linker {
    /// What the word at a token is called in the linked text.
    pub(super) fn linked_word(&self, module: usize, at: usize) -> String {
        let word = self.modules[module].outline.word(at);
        let by_path = self.modules[module].inline_paths.get(&at).map(|(_, name)| name.clone());
        by_path.or_else(|| self.meaning(module, word)).unwrap_or_else(|| word.to_owned())
    }

    pub(super) fn mentions(&self, module: usize, tokens: Range<usize>) -> HashSet<String> {
        let outline = &self.modules[module].outline;
        tokens.filter(|&at| is_name(outline, at)).map(|at| self.linked_word(module, at)).collect()
    }

    fn calls_unfoldable(&self, module: usize, mut tokens: Range<usize>) -> bool {
        let outline = &self.modules[module].outline;
        tokens.any(|at| {
            matches!(outline.word(at + 1), "(" | "<")
                && is_unfoldable(outline.word(at))
                && self.meaning(module, outline.word(at)).is_none()
        })
    }
}

/// Whether the token at `at` is a name to look up: a word that is neither a member nor a later segment of a path.
fn is_name(outline: &Outline, at: usize) -> bool {
    outline.is_word(at) && !matches!(outline.word(at.wrapping_sub(1)), "." | "::")
}

impl Deferred {
    pub fn of(linker: &Linker) -> Self {
        let mut deferred = Self { run_time_calls: RunTimeCalls::of(linker), ..Self::default() };
        let mut candidates = Vec::new();
        let mut others = Vec::new();
        let mut function_count = 0;
        for (module, source) in linker.modules.iter().enumerate() {
            for item in source.outline.items.iter().filter(|item| source.outline.word(item.start) == "const") {
                deferred.all_names.insert(linked_name(source.outline.word(item.start + 1), module));
            }
        }
        for (module, source) in linker.modules.iter().enumerate().filter(|(_, source)| source.is_users()) {
            for item in &source.outline.items {
                if source.outline.word(item.start) == "const" {
                    let name = linked_name(source.outline.word(item.start + 1), module);
                    let mentions = linker.mentions(module, item.start + 2..item.end);
                    candidates.push(Constant { module, tokens: item.clone(), name, mentions });
                } else if source.outline.is_function(item) {
                    function_count += 1;
                } else {
                    others.push((module, item.clone()));
                }
            }
        }
        let mut found: Vec<_> = candidates
            .extract_if(.., |constant| deferred.is_left_for_run_time(linker, constant.module, constant.tokens.clone()))
            .collect();
        let mut followed = 0;
        while followed < found.len().min(MAX_DEFERRED) {
            let name = found[followed].name.clone();
            found.extend(candidates.extract_if(.., |constant| constant.mentions.contains(&name)));
            followed += 1;
        }
        let token_count: usize = found.iter().map(|constant| constant.tokens.len()).sum();
        if found.is_empty() || found.len() > MAX_DEFERRED || token_count * function_count > MAX_DEFERRED_TOKENS {
            return deferred;
        }
        while !found.is_empty() {
            let is_ready = |constant: &Constant| !found.iter().any(|other| constant.mentions.contains(&other.name));
            // naga reports a cycle.
            let Some(index) = found.iter().position(is_ready) else {
                return Self { constants: Vec::new(), ..deferred };
            };
            deferred.constants.push(found.remove(index));
        }
        let mentions = others.into_iter().flat_map(|(module, item)| linker.mentions(module, item)).collect();
        deferred.needed_at_module_scope =
            deferred.needed_for(mentions).iter().map(|constant| constant.name.clone()).collect();
        deferred
    }

    fn is_left_for_run_time(&self, linker: &Linker, module: usize, tokens: Range<usize>) -> bool {
        linker.calls_unfoldable(module, tokens.clone()) || self.run_time_calls.any_in(module, tokens)
    }

    fn needed_for(&self, mut mentions: HashSet<String>) -> Vec<&Constant> {
        let mut needed = Vec::new();
        for constant in self.constants.iter().rev() {
            if mentions.contains(&constant.name) {
                mentions.extend(constant.mentions.iter().cloned());
                needed.insert(0, constant);
            }
        }
        needed
    }

    /// Whether an item is written only within functions.
    pub fn leaves_out(&self, module: usize, item: &Range<usize>) -> bool {
        let deferred = self.constants.iter().find(|constant| constant.module == module && constant.tokens == *item);
        deferred.is_some_and(|constant| !self.needed_at_module_scope.contains(&constant.name))
    }

    /// The deferred constants to declare at the start of a function's body.
    pub fn used_by(&self, linker: &Linker, module: usize, item: &Range<usize>) -> Vec<&Constant> {
        if self.constants.is_empty() || !linker.modules[module].outline.is_function(item) {
            return Vec::new();
        }
        self.needed_for(linker.mentions(module, item.clone()))
    }

    /// The tokens to respell in one item of a user's file, which is to be written in `scope`.
    pub fn spellings(&self, linker: &Linker, module: usize, item: &Range<usize>, scope: Scope) -> Spellings {
        let outline = &*linker.modules[module].outline;
        let mut spellings = Spellings::new();
        let mut local_constants = HashSet::from(["true", "false"]);
        let mut run_time_constants: HashSet<_> = self.constants.iter().map(|constant| constant.name.clone()).collect();
        let mut is_in_body = false;
        for at in item.clone() {
            match (outline.word(at), outline.word(at + 1)) {
                ("{", _) => is_in_body = true,
                ("const", name) if is_in_body => {
                    let statement = at + 2..(at..item.end).find(|&end| outline.word(end) == ";").unwrap_or(at);
                    local_constants.insert(name);
                    if self.is_left_for_run_time(linker, module, statement.clone())
                        || !linker.mentions(module, statement).is_disjoint(&run_time_constants)
                    {
                        spellings.insert(at, "let".to_owned());
                        run_time_constants.insert(linker.linked_word(module, at + 1));
                    }
                }
                // naga accepts `@diagnostic` only on a function. It is about derivatives, which no user's code has, so
                // it is dropped.
                ("@", "diagnostic") if is_in_body => {
                    let end = (at..item.end).find(|&end| outline.word(end) == ")").unwrap_or(at);
                    spellings.extend((at..=end).map(|token| (token, String::new())));
                }
                (word, "(") => {
                    let factor = if OF_FLOATS.contains(&word) && linker.meaning(module, word).is_none() {
                        "1f"
                    } else if (is_in_body || scope == Scope::Function) && self.run_time_calls.any_in(module, at..at + 1)
                    {
                        RUN_TIME_ONE
                    } else {
                        continue;
                    };
                    let is_constant = |at: usize| {
                        outline.word(at + 1) == "("
                            || matches!(outline.word(at), "vec2" | "vec3" | "vec4" | "f32")
                            || local_constants.contains(outline.word(at))
                            || self.all_names.contains(&linker.linked_word(module, at))
                    };
                    let (first_end, end) = arguments_after(outline, at + 1);
                    if (at + 2..end).filter(|&at| is_name(outline, at)).all(is_constant) {
                        spellings.insert(at + 1, format!("({factor} * ("));
                        spellings.insert(first_end, format!("){}", outline.word(first_end)));
                    }
                }
                _ => {}
            }
        }
        spellings
    }
}

/// The function's parameters that would hide a name which `constants` use, each with the token of its name.
pub fn hiding_parameters(
    linker: &Linker,
    module: usize,
    item: &Range<usize>,
    constants: &[&Constant],
) -> Vec<(usize, String)> {
    let outline = &linker.modules[module].outline;
    let signature = item.clone().take_while(|&at| outline.word(at) != "{");
    let parameters = signature.filter(|&at| outline.word(at + 1) == ":").map(|at| (at, linker.linked_word(module, at)));
    parameters
        .filter(|(_, name)| constants.iter().any(|constant| constant.name == *name || constant.mentions.contains(name)))
        .collect()
}

/// The tokens that end the first argument and the last, of a call whose `(` is at `open`. Brackets are known to balance.
fn arguments_after(outline: &Outline, open: usize) -> (usize, usize) {
    let mut first_end = None;
    let mut depth = 0;
    for at in open..outline.tokens.len() {
        match outline.word(at) {
            "(" | "[" => depth += 1,
            ")" if depth == 1 => return (first_end.unwrap_or(at), at),
            ")" | "]" => depth -= 1,
            "," if depth == 1 => first_end = first_end.or(Some(at)),
            _ => {}
        }
    }
    (open, open)
}
