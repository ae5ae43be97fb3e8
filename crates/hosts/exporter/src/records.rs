//! Finishing an export: the records beside its files, and what the last export has left.

use std::collections::HashSet;
use std::io::{self, Write};
use std::path::Path;

use serde_json::{Value, json};
use talweg_core::{CancelFlag, Diagnostic, paths};
use talweg_export::placement::placement;
use talweg_export::targets::Importer;
use talweg_export::{BakedExport, targets};
use talweg_graph::StageReport;
use talweg_platform::Instant;
use talweg_platform::record::{Previous, RECORD_CHECKSUMS, checksum_of};
use talweg_scene::components::GameEngine;

use crate::write::{Writer, name_of, record_of};

const WATER_FILE: &str = "water.json";
const INSTRUCTIONS_FILE: &str = "import.txt";

pub struct Written {
    /// Tells the user what was written and, for an engine, what to type into its import dialog.
    pub summary: String,
    pub warnings: Vec<Diagnostic>,
    pub report: StageReport,
}

/// Writes the files, which appear all together or not at all. `progress` takes the share that is done.
pub fn write_export(export: &BakedExport, cancel: &CancelFlag, progress: &dyn Fn(f32)) -> Result<Written, Diagnostic> {
    let _span = tracing::info_span!("write", output = %export.plan.output.display()).entered();
    let start = Instant::now();
    let mut writer = Writer::for_export(export, cancel, progress)?;
    for item in &export.plan.items {
        writer.item(item)?;
    }
    writer.finish(&Previous::read(&record_of(&export.plan)), start)
}
impl Writer<'_> {
    /// Adds the records, and puts the files in place.
    pub fn finish(mut self, previous: &Previous, start: Instant) -> Result<Written, Diagnostic> {
        let plan = &self.export.plan;
        let record = record_of(&self.export.plan);
        let tiles = match plan.tiling.count {
            1 => String::new(),
            _ => format!(" in {} tiles of {}", plan.tiling.windows().count(), plan.tiling.tile),
        };
        let mut summary = format!("Wrote {} ({}{tiles}{})", plan.output.display(), plan.dims(), self.remark);
        match plan.engine {
            GameEngine::None if plan.is_folder => {
                self.write_record(&record, &format!("{:#}\n", self.folder_record()))?
            }
            GameEngine::None => self.write_single_map_record(&record)?,
            _ => summary = format!("{summary}\n\n{}", self.write_engine_records()?.trim_end()),
        }
        self.counts.push(("files", (self.files.len() + self.records.len()) as f64));
        let obsolete = self.obsolete(previous, paths::folder_of(&record));
        self.cancel.check().map_err(|cause| paths::cannot_write(&plan.output, cause))?;
        self.set.commit(&obsolete)?;
        Ok(Written {
            summary,
            warnings: self.warnings,
            report: StageReport::took("write", start.elapsed()).with_counts(self.counts),
        })
    }

    fn folder_record(&self) -> Value {
        let mut record = self.record();
        record["engine"] = self.export.plan.engine.name().into();
        record["maps"] = self.scales.clone().into();
        for (layer, name) in &self.export.plan.splat_names {
            record["layers"][(layer + 1).to_string()] = name.as_str().into();
        }
        record
    }

    /// The files to remove: those that the last export wrote, this one does not, and nobody has changed.
    fn obsolete<'p>(&mut self, previous: &'p Previous, folder: &Path) -> Vec<&'p str> {
        let plan = &self.export.plan;
        // A whole map and its tiles are often wanted side by side.
        if !(plan.is_folder || (previous.is_tiled() && plan.tiling.count > 1)) {
            return Vec::new();
        }
        let written: HashSet<_> = self.files.iter().chain(&self.records).map(|(name, _)| name.as_str()).collect();
        let of_engine = previous.engine().and_then(|name| name.parse().ok()).map_or(Vec::new(), records_of);
        let unwanted = previous
            .files_in(folder)
            .chain(of_engine.into_iter().filter(|name| plan.storage.is_file(&folder.join(name))))
            .filter(|name| !written.contains(name) && self.check_is_no_input(&folder.join(name)).is_ok());
        let (changed, obsolete): (Vec<_>, Vec<_>) = unwanted.partition(|name| previous.has_been_changed(folder, name));
        let kept = "this is no longer part of the export, but it has been changed, and so is left";
        self.warnings.extend(changed.iter().map(|name| Diagnostic::in_file(&folder.join(name), kept).into_warning()));
        obsolete
    }

    fn record(&self) -> Value {
        let (middle_meters, size_meters) = self.export.middle_and_size_meters();
        let tiling = self.export.plan.tiling;
        let mut record = json!({
            "width": tiling.dims.columns,
            "height": tiling.dims.rows,
            "size": size_meters.to_array().map(talweg_scene::Value::decimal),
            "tiles": tiling.count,
            "tile_size": [tiling.tile.columns, tiling.tile.rows],
            "files": self.files.iter().map(|(name, _)| name.as_str()).collect::<Value>(),
            "checksums": self.files.iter().cloned().collect::<Value>(),
        });
        if self.export.plan.window.is_some() {
            record["middle"] =
                json!((middle_meters + self.export.land.offset_meters).to_array().map(talweg_scene::Value::decimal));
        }
        record
    }

    fn write_record(&mut self, path: &Path, text: &str) -> Result<(), Diagnostic> {
        self.check_is_no_input(path)?;
        self.set.write_record(path, text)?;
        self.records.push((name_of(path), checksum_of(text.as_bytes())));
        Ok(())
    }

    /// Writes a file that is listed among the records and not among the `files`. Like a map, it is left alone if it has not changed.
    fn write_unlisted(
        &mut self,
        name: &str,
        write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> Result<(), Diagnostic> {
        self.file(&self.export.plan.output.join(name), |file| write(file))?;
        self.records.extend(self.files.pop());
        Ok(())
    }

    /// Writes the record beside a single map. A picture or a mesh needs a record only to list its tiles.
    fn write_single_map_record(&mut self, path: &Path) -> Result<(), Diagnostic> {
        let mut record = self.record();
        let name = &self.export.plan.items[0].name;
        record["map"] = name.as_str().into();
        if let Some(scale) = self.scales.get(name).and_then(Value::as_object) {
            for (key, value) in scale {
                record[key] = value.clone();
            }
        } else if self.files.len() <= 1 {
            return Ok(());
        }
        self.write_record(path, &format!("{record:#}\n"))
    }

    /// Writes an engine's importer, water, instructions and record, and returns the instructions.
    fn write_engine_records(&mut self) -> Result<String, Diagnostic> {
        let plan = &self.export.plan;
        let dialog = targets::dialog(plan.engine, &self.export.extent(), self.export.globals.sea_level_meters);

        let mut instructions = dialog.text();
        if let Some(Importer { file_name, text, instruction }) = (targets::of(plan.engine).importer)(plan.tiling.count)
        {
            self.write_unlisted(file_name, |file| file.write_all(text.as_bytes()))?;
            instructions = format!("To import this with {file_name}, {instruction}.\nOr by hand:\n\n{instructions}");
        }
        let export = self.export;
        self.write_unlisted(WATER_FILE, |mut file| talweg_export::water::write(&mut file, export))?;
        if plan.engine == GameEngine::Unreal && plan.tiling.count == 1 {
            let scene = targets::unreal::datasmith_scene(&self.export.extent());
            self.file(&plan.output.join(targets::unreal::DATASMITH_FILE), |file| file.write_all(scene.as_bytes()))?;
        }
        if !plan.splat_names.is_empty() {
            let lines = plan.splat_names.iter().map(|(layer, name)| format!("  {}  {name}\n", layer + 1));
            instructions = format!(
                "{}\n\nThe terrain's layers, in order:\n{}",
                instructions.trim_end(),
                lines.collect::<String>()
            );
        }
        self.warnings
            .extend(dialog.warnings.iter().map(|warning| Diagnostic::in_file(&plan.output, warning).into_warning()));

        self.write_unlisted(INSTRUCTIONS_FILE, |file| file.write_all(instructions.as_bytes()))?;
        let mut record = self.folder_record();
        record["placement"] = placement(self.export);
        record["import"] = dialog.fields.into_iter().collect();
        record[RECORD_CHECKSUMS] = self.records.iter().cloned().collect();
        self.write_record(&record_of(plan), &format!("{record:#}\n"))?;
        Ok(instructions)
    }
}

/// The files of an engine's folder other than `import.json` and those in its `files`.
fn records_of(engine: GameEngine) -> Vec<&'static str> {
    if engine == GameEngine::None {
        return Vec::new();
    }
    let script = (targets::of(engine).importer)(1).map(|importer| importer.file_name);
    [WATER_FILE, INSTRUCTIONS_FILE].into_iter().chain(script).collect()
}
