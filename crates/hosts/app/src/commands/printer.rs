//! The commands' output: text for people on standard error, and JSON for programs on standard output.

use std::fmt::Display;
use std::io::{Write, stderr, stdout};

use serde_json::{Value, json};
use talweg_core::Diagnostic;
use talweg_graph::StageReport;

#[derive(Clone, Copy)]
pub struct Printer {
    pub wants_json: bool,
}

impl Printer {
    pub fn note(self, text: impl Display) {
        _ = writeln!(stderr(), "{text}");
    }

    /// Prints a command's result on standard output, unless `--json` has reserved that for the JSON.
    pub fn answer(self, text: impl Display) {
        if !self.wants_json {
            self.print(text);
        }
    }

    fn print(self, text: impl Display) {
        let written = writeln!(stdout(), "{text}").and_then(|()| stdout().flush());
        if let Err(cause) = written {
            crate::process::exit_without_output(&cause);
        }
    }

    /// Reports one build, and returns whether it was free of errors.
    pub fn build(self, diagnostics: &[Diagnostic], stages: &[StageReport]) -> bool {
        self.build_with(diagnostics, stages, None)
    }

    /// Like `build`, with an extra key and value in the JSON.
    pub fn build_with(
        self,
        diagnostics: &[Diagnostic],
        stages: &[StageReport],
        extra_json: Option<(&str, Value)>,
    ) -> bool {
        for diagnostic in diagnostics {
            self.note(diagnostic);
        }
        let is_ok = !diagnostics.iter().any(Diagnostic::is_error);
        self.json(is_ok, diagnostics.iter().map(diagnostic_json).collect(), stages, extra_json);
        is_ok
    }

    /// Reports what ended a command early, and returns false.
    pub fn failure(self, failure: anyhow::Error) -> bool {
        match failure.downcast::<Diagnostic>() {
            Ok(diagnostic) => _ = self.build(&[diagnostic], &[]),
            Err(other) => {
                let message = format!("{other:#}");
                self.note(format_args!("talweg: error: {message}"));
                let unplaced =
                    json!({ "severity": "error", "file": null, "line": null, "column": null, "message": message });
                self.json(false, vec![unplaced], &[], None);
            }
        }
        false
    }

    fn json(self, is_ok: bool, diagnostics: Vec<Value>, stages: &[StageReport], extra_json: Option<(&str, Value)>) {
        if self.wants_json {
            let stages: Vec<_> = stages.iter().map(stage_json).collect();
            let mut object = json!({ "ok": is_ok, "diagnostics": diagnostics, "stages": stages });
            if let Some((key, value)) = extra_json {
                object[key] = value;
            }
            self.print(object);
        }
    }
}

fn diagnostic_json(diagnostic: &Diagnostic) -> Value {
    json!({
        "severity": diagnostic.severity.to_string(),
        "file": diagnostic.file.display().to_string(),
        "line": diagnostic.place.as_ref().map(|place| place.line),
        "column": diagnostic.place.as_ref().map(|place| place.column),
        "message": diagnostic.message,
    })
}

fn stage_json(stage: &StageReport) -> Value {
    let mut object =
        json!({ "name": stage.name, "kind": stage.kind, "seconds": stage.seconds, "cached": stage.cached });
    for (name, amount) in &stage.counts {
        // Statically typed readers expect a count to be an integer.
        object[&**name] =
            if amount.fract() == 0.0 && amount.abs() < 1e15 { json!(*amount as i64) } else { json!(amount) };
    }
    object
}
