//! Keeping naga from working out calls such as `sin(1.0)`.
//!
//! It would use the system's maths library, whose last bit differs from one system to the next. So such a call is left
//! for run time, unless WGSL needs its result sooner, as for the length of an array.

use std::collections::HashSet;
use std::ops::Range;

use super::{Linker, Outline};

const FUNCTIONS: [&str; 18] = [
    "sin", "cos", "tan", "asin", "acos", "atan", "atan2", "sinh", "cosh", "tanh", "asinh", "acosh", "atanh", "exp",
    "exp2", "log", "log2", "pow",
];
/// A 1 that naga cannot work out. The first argument of a call is multiplied by it.
pub const RUN_TIME_ONE: &str = "bitcast<f32>(0x3f800000u)";

/// The calls that are left for run time, each as a module and the token of the function's name.
#[derive(Default)]
pub struct RunTimeCalls(HashSet<(usize, usize)>);

/// Some tokens of a module.
struct Span {
    module: usize,
    tokens: Range<usize>,
}

impl RunTimeCalls {
    pub fn of(linker: &Linker) -> Self {
        let mut calls = HashSet::new();
        let mut constants = Vec::new();
        let mut needed_early = Vec::new();
        for (module, source) in linker.modules.iter().enumerate().filter(|(_, source)| source.is_users()) {
            let outline = &*source.outline;
            for item in
                outline.items.iter().filter(|item| outline.is_function(item) || outline.word(item.start) == "const")
            {
                for at in item.clone() {
                    let until = |end: &str| Span {
                        module,
                        tokens: at..(at..item.end).find(|&later| outline.word(later) == end).unwrap_or(at),
                    };
                    match (outline.word(at), outline.word(at + 1)) {
                        ("const", _) => constants.push(until(";")),
                        ("const_assert", _) => needed_early.push(until(";")),
                        ("case", _) => needed_early.push(until("{")),
                        ("array", "<") => {
                            needed_early.push(Span { module, tokens: at..template_end(outline, at + 1..item.end) })
                        }
                        (word, "(") if FUNCTIONS.contains(&word) && linker.meaning(module, word).is_none() => {
                            calls.insert((module, at));
                        }
                        _ => {}
                    }
                }
            }
        }
        while let Some(Span { module, tokens }) = needed_early.pop().filter(|_| !calls.is_empty()) {
            for at in tokens.clone() {
                calls.remove(&(module, at));
            }
            let names = linker.mentions(module, tokens);
            let is_named =
                |constant: &mut Span| names.contains(&linker.linked_word(constant.module, constant.tokens.start + 1));
            needed_early.extend(constants.extract_if(.., is_named));
        }
        Self(calls)
    }

    pub fn any_in(&self, module: usize, mut tokens: Range<usize>) -> bool {
        tokens.any(|at| self.0.contains(&(module, at)))
    }
}

/// The token that closes the template list with which `tokens` start.
fn template_end(outline: &Outline, tokens: Range<usize>) -> usize {
    let mut depth = 0;
    for at in tokens.clone() {
        match outline.word(at) {
            "<" => depth += 1,
            ">" if depth > 1 => depth -= 1,
            ">" | ";" => return at,
            _ => {}
        }
    }
    tokens.end
}
