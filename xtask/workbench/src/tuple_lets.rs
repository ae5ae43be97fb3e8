//! Finding `let (a, b) = (x, y);`, which binds unrelated values at once. Clippy has no lint for it.

use std::path::Path;

use anyhow::Context;
use syn::visit;
use syn::visit::Visit;

/// Counts the statements at fault.
struct Counter(usize);

impl Visit<'_> for Counter {
    fn visit_local(&mut self, local: &syn::Local) {
        let is_of_tuple =
            local.init.as_ref().is_some_and(|init| matches!(*init.expr, syn::Expr::Tuple(_)) && init.diverge.is_none());
        if is_of_tuple && matches!(local.pat, syn::Pat::Tuple(_)) {
            self.0 += 1;
        }
        visit::visit_local(self, local);
    }
}

fn count_in(source: &str) -> syn::Result<usize> {
    let mut counter = Counter(0);
    counter.visit_file(&syn::parse_file(source)?);
    Ok(counter.0)
}

/// Names each Rust file in and below `folder` that has such a statement.
pub fn faults(folder: &Path) -> anyhow::Result<Vec<String>> {
    let mut faults = Vec::new();
    for path in std::fs::read_dir(folder)?.flatten().map(|entry| entry.path()) {
        if path.is_dir() {
            faults.extend(self::faults(&path)?);
        } else if path.extension().is_some_and(|extension| extension == "rs")
            && count_in(&std::fs::read_to_string(&path)?).with_context(|| path.display().to_string())? > 0
        {
            faults.push(format!("{}: give each binding of `let (..) = (..)` a `let` of its own", path.display()));
        }
    }
    Ok(faults)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_tuple_that_is_made_to_be_taken_apart_counts() {
        let source = "fn f() { let (a, b) = (1, 2); let (c, d) = g(); let e = (a, b); || { let (x, y) = (c, d); }; }";
        assert_eq!(count_in(source).unwrap(), 2);
    }
}
