//! Limiting the size of constants once they are expanded. While parsing, naga copies a constant into every constant
//! that uses it, so thirty lines that each double the last would exhaust memory before there was a module to measure.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use super::tokens;
use super::tokens::Fault;

const MAX_TOKENS: usize = 2_000_000;

struct Constants<'a> {
    words: Vec<&'a str>,
    /// The tokens that follow each constant's name.
    bodies: HashMap<&'a str, Range<usize>>,
    /// Words that can make a value out of several others. Without one, a constant is folded to the size of its parts.
    constructors: HashSet<&'a str>,
    sizes: HashMap<&'a str, usize>,
}

/// Refuses constants that expand past `MAX_TOKENS`. `text` must be linked, so that names from different files differ.
pub fn check_expansion(text: &str) -> Result<(), Fault> {
    let tokens = tokens::lex(text)?.tokens;
    let words: Vec<_> = tokens.iter().map(|token| &text[token.bytes.clone()]).collect();
    let declared =
        |keywords: &'static [&str]| words.windows(2).enumerate().filter(move |(_, pair)| keywords.contains(&pair[0]));
    let end = |start: usize| (start..words.len()).find(|&at| words[at] == ";").unwrap_or(start);
    let names: Vec<_> = declared(&["const"]).map(|(at, _)| at + 1).collect();
    let bodies = names.iter().map(|&name| (words[name], name + 1..end(name + 1))).collect();
    let constructors = declared(&["struct", "alias"]).map(|(_, pair)| pair[1]).chain(["array"]).collect();
    let mut constants = Constants { words, bodies, constructors, sizes: HashMap::new() };
    let mut total = 0_usize;
    for name in names {
        total = total.saturating_add(constants.size(constants.words[name]));
        if total > MAX_TOKENS {
            let cause = format!("written out, the constants up to this one pass the limit of {MAX_TOKENS} tokens");
            return Err((tokens[name].bytes.clone(), cause));
        }
    }
    Ok(())
}

impl<'a> Constants<'a> {
    fn size(&mut self, word: &'a str) -> usize {
        // Taking the body out ends a cycle, which naga reports.
        let Some(body) = self.bodies.remove(word) else { return self.sizes.get(word).copied().unwrap_or(1) };
        let is_composite = self.words[body.clone()].iter().any(|word| self.constructors.contains(word));
        let is_element = |at: usize| self.words.get(at + 1).is_some_and(|next| matches!(*next, "[" | "."));
        let wholes: Vec<_> = body.map(|at| if is_element(at) { "" } else { self.words[at] }).collect();
        let parts = wholes.into_iter().map(|word| self.size(word));
        let size = if is_composite { parts.fold(0, usize::saturating_add) } else { parts.max().unwrap_or(1) };
        self.sizes.insert(word, size);
        size
    }
}
