//! The counts and sums of runs, as a CSV file.

use std::path::Path;

use talweg_core::{Diagnostic, paths};
use talweg_engine::Series;

#[derive(Default)]
pub struct Table {
    /// The names of the columns that tell one run from another.
    labels: Vec<String>,
    names: Vec<String>,
    /// Each row's labels and time, and then its totals in the order of `names`. A run may lack some.
    rows: Vec<Vec<String>>,
}

impl Table {
    pub fn new(labels: Vec<String>) -> Self {
        Self { labels, ..Self::default() }
    }

    pub fn add(&mut self, labels: &[String], series: &Series, rows: &[Vec<f64>]) {
        let mut column_of = |name: &String| {
            if !self.names.contains(name) {
                self.names.push(name.clone());
            }
            self.names.iter().take_while(|other| *other != name).count()
        };
        let columns: Vec<_> = series.names.iter().map(&mut column_of).collect();
        for row in rows {
            let mut totals = vec![String::new(); self.names.len()];
            for (&column, total) in columns.iter().zip(&row[1..]) {
                totals[column] = total.to_string();
            }
            let labels =
                labels.iter().map(|label| if label.parse::<f64>().is_ok() { label.clone() } else { as_text(label) });
            self.rows.push(labels.chain([row[0].to_string()]).chain(totals).collect());
        }
    }

    pub fn write(&self, path: &Path) -> Result<(), Diagnostic> {
        let mut header: Vec<_> = self.labels.iter().map(|label| as_text(label)).chain(["time".to_owned()]).collect();
        for name in &self.names {
            // `deer.count` is both a setting and a result.
            let suffix = if self.labels.contains(name) { ".total" } else { "" };
            header.push(as_text(name) + suffix);
        }
        let written = talweg_platform::disk::write_whole(path, |file| {
            let mut writer = csv::Writer::from_writer(file);
            writer.write_record(&header)?;
            for row in &self.rows {
                writer.write_record((0..header.len()).map(|column| row.get(column).map_or("", String::as_str)))?;
            }
            writer.flush()
        });
        written.map_err(|cause| paths::cannot_write(path, cause))
    }
}

/// A spreadsheet would run a cell that starts like a formula. An apostrophe makes it text.
fn as_text(cell: &str) -> String {
    let is_formula = cell.starts_with(['\t', '\r']) || cell.trim_start().starts_with(['=', '+', '-', '@']);
    if is_formula { format!("'{cell}") } else { cell.to_owned() }
}
