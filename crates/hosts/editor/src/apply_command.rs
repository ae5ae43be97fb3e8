//! What each of the panels' commands does.

use std::path::{Path, PathBuf};

use anyhow::Context;
use glam::{Vec2, Vec3Swizzles};
use talweg_core::paths;
use talweg_core::paths::cannot_write;
use talweg_document::{Destination, Document, Import, ImportOptions};
use talweg_fields::FieldId;
use talweg_platform::disk;
use talweg_render::Renderer;
use talweg_scene::{Change, Edit, Scene};
use talweg_session::{BackgroundJob, PlayerCommand};
use talweg_ui::{Command, FilePurpose, ImportChoice, Prompt, THUMBNAIL_PIXELS};

use crate::workspace::{RecoveryScope, Workspace};
use crate::{drafts, places};

/// The title of the job that draws variations.
pub const VARIATIONS_JOB: &str = "Variations";
/// A screenshot is at least this wide, however small the window.
const SCREENSHOT_PIXELS: u32 = 1920;

impl Workspace {
    pub fn apply_command(&mut self, command: Command) -> anyhow::Result<()> {
        let session = &mut self.open_scene.session;
        let time = &mut self.open_scene.time;
        match command {
            Command::Edit { edits, .. } if edits.is_empty() => {}
            Command::Edit { label, edits, gesture } => self.edit(&label, &edits, gesture)?,
            Command::EditWithShader { label, mut edits, entity, role } => {
                edits.push(self.new_shader(&entity, role)?);
                self.edit(&label, &edits, None)?;
            }
            Command::Look(edits) => session.look(&edits).map_err(anyhow::Error::msg)?,
            Command::PreviewStroke(stroke) => self.preview_stroke(stroke)?,
            Command::ShowAsCode(name) => {
                let entity = self.document().scene().find(&name).map_err(anyhow::Error::msg)?;
                let (path, edits) = self.document().write_as_code(entity)?;
                self.edit(&format!("turning {name} into code"), &edits, None)?;
                self.panels.state.selected = edits.last().map(|edit| edit.entity.clone());
                self.panels.code.open(&path, None)?;
            }
            Command::SavePreset { name, entities } => {
                let entities: Vec<_> = entities.iter().filter_map(|name| self.document().scene().named(name)).collect();
                let name = self.document().save_preset(&entities, &places::presets(), &name)?;
                self.presets = talweg_document::preset_names(&places::presets());
                self.panels.state.notice = Some(format!("Saved as {name}, under Add, Presets."));
            }
            Command::AddPreset(name) => {
                let edits = self.document().adding_preset(&places::presets(), &name)?;
                self.adopt(&Destination::of(self.document()), &format!("adding {name}"), |_| edits)?;
            }
            Command::Undo => session.change(Document::undo).map_err(anyhow::Error::msg)?,
            Command::Redo => session.change(Document::redo).map_err(anyhow::Error::msg)?,

            Command::New(template) => self.open(&drafts::create(&self.jobs.options.library, template)?)?,
            Command::Open(path) => {
                self.open(&drafts::scene_to_open(&self.jobs.options.library, Some(&path))?)?;
                self.offer_recovery(RecoveryScope::OpenScene);
            }
            Command::Save => self.save()?,
            Command::SaveAs(path) => self.save_as(&path)?,
            Command::Browse(purpose) => self.browse(purpose),
            Command::Quit => self.quit(),
            Command::ResolveConflicts { keep_mine } => session.change(|document| document.resolve_conflicts(keep_mine)),
            Command::Recover(is_wanted) => self.recover(is_wanted)?,
            Command::OpenCode(path, place) => _ = self.panels.code.open(&path, place)?,

            Command::Import(choice) => self.import(*choice),
            Command::Export => self.export(),
            Command::Screenshot(path) => self.screenshot(path)?,
            Command::Share => self.share(),
            Command::Vary(edits) => self.vary(edits),
            Command::CancelJob(index) => self.jobs.cancel(index),
            Command::Cancel => session.cancel(),
            Command::Resume if self.losses.is_halted => self.losses.forget_all(&mut self.jobs.options),
            Command::Resume => session.resume(),

            Command::SetView(name) => self.open_scene.chosen_view = name,
            Command::SetPlaying(is_playing) => time.is_playing = Some(is_playing),
            Command::SetSpeed(speed) => time.speed = speed,
            Command::Step => time.send(PlayerCommand::Step),
            Command::Reset => time.send(PlayerCommand::Reset),
            Command::Seek(time_secs) => time.send(PlayerCommand::Seek(time_secs)),
            Command::PaintField(name, stroke) => {
                time.send(PlayerCommand::Paint(FieldId::Member(name.into()), Box::new(stroke)))
            }
            Command::Keep => self.keep_land(),
            Command::KeepField(name) => self.keep_field(name)?,
        }
        Ok(())
    }

    fn edit(&mut self, label: &str, edits: &[Edit], gesture: Option<u64>) -> anyhow::Result<()> {
        self.open_scene.session.change(|document| document.edit(label, edits, gesture)).map_err(anyhow::Error::msg)
    }

    fn preview_stroke(&mut self, mut stroke: Option<talweg_scene::Stroke>) -> anyhow::Result<()> {
        if let Some(stroke) = &mut stroke
            && !stroke.tip.image.is_empty()
        {
            let tip = &mut stroke.tip;
            let path = disk::in_any_case(&self.document().resolve(&tip.image));
            if self.brush_image.as_ref().is_none_or(|(known, _)| *known != path) {
                let bytes =
                    disk::read_at_most(&path, talweg_core::limits::ASSET_BYTES).map_err(|cause| cause.to_string());
                let decoded = bytes.and_then(|bytes| talweg_assets::decode_brush_image(&bytes));
                let value = decoded.map_err(|cause| talweg_core::Diagnostic::in_file(&path, cause))?;
                self.brush_image = Some((path, talweg_core::Keyed { key: talweg_core::Key::unique(), value }));
            }
            tip.image_values = self.brush_image.clone().map(|(_, values)| values);
        }
        if stroke.is_none() {
            // The image's file may change before the next stroke.
            self.brush_image = None;
        }
        self.open_scene.session.preview_stroke(stroke);
        Ok(())
    }

    pub fn folder(&self) -> PathBuf {
        paths::folder_of(self.document().path()).to_owned()
    }

    /// Adds what a background job has written for the open scene, and selects it.
    pub fn adopt(
        &mut self,
        to: &Destination,
        label: &str,
        edits: impl FnOnce(&Scene) -> Vec<Edit>,
    ) -> anyhow::Result<()> {
        to.check(self.document(), label).map_err(anyhow::Error::msg)?;
        let edits = edits(self.document().scene());
        self.panels.state.selected =
            edits.iter().find(|edit| matches!(edit.change, Change::Add(..))).map(|edit| edit.entity.clone());
        self.edit(label, &edits, None)
    }

    fn import(&mut self, choice: ImportChoice) {
        let destination = Destination::of(self.document());
        let mut camera = self.open_scene.params().camera;
        let mut pan_meters = Vec2::ZERO;
        if let Some(drawable) = self.open_scene.drawable() {
            camera = drawable.gpu_scene.carried(&camera);
            pan_meters = drawable.gpu_scene.ground.land.offset_meters;
        }
        let options = ImportOptions {
            settings: choice.settings.clone(),
            size_meters: None,
            cell_meters: choice.cell_meters.map(Vec2::splat),
            range_meters: choice.range_meters.map(Into::into),
        };
        self.start_job(Some("Importing"), move |job, events| {
            let read = Import::read(Path::new(choice.path.trim()), &options);
            if job.cancel.check().is_err() {
                return;
            }
            let copied = read.and_then(|import| import.copy_to(&destination.folder).map(|()| import));
            events.deliver(move |workspace| {
                destination.check(workspace.document(), "the import").map_err(anyhow::Error::msg)?;
                let state = &mut workspace.panels.state;
                let import = match copied {
                    Ok(import) => import,
                    Err(fault) => {
                        state.prompt =
                            Some(Prompt::Import(Box::new(ImportChoice { failure: Some(fault.to_string()), ..choice })));
                        return Ok(());
                    }
                };
                // An assumption ends with a hint about a command-line flag, which is of no use in the editor.
                let assumed = import
                    .dem
                    .assumptions
                    .iter()
                    .map(|assumption| format!("Assumed: {}.", assumption.split("; --").next().unwrap_or_default()));
                state.notice = assumed.reduce(|all, next| format!("{all}\n{next}"));
                workspace.adopt(&destination, "the import", |scene| {
                    if choice.is_stamp {
                        import.as_stamp(scene, camera.target_meters.xz() + pan_meters)
                    } else {
                        import.in_place_of_land(scene)
                    }
                })
            });
        });
    }

    fn export(&mut self) {
        let document = self.document().snapshot();
        let wait_for_moment = self.open_scene.time.capture();
        self.panels.state.notice = None;
        self.start_job(Some("Exporting"), move |job, events| {
            let Some(moment) = wait_for_moment() else {
                return events.deliver(|_| anyhow::bail!("The simulation has failed, so nothing was exported."));
            };
            let written = job.on_own_device(document.path(), |job| job.export(document.snapshot(), &moment));
            if job.cancel.check().is_ok() {
                events.deliver(move |workspace| {
                    let (written, retry_note) = written?;
                    let mut notice = written.summary;
                    if moment.time_secs() > 0.0 {
                        notice += &format!("\n\nIt shows the scene at {:.1} s.", moment.time_secs());
                    }
                    for warning in written.warnings.iter().map(|warning| warning.message.as_str()).chain(retry_note) {
                        notice += &format!("\n\nWarning: {warning}");
                    }
                    workspace.panels.state.notice = Some(notice);
                    Ok(())
                });
            }
        });
    }

    fn screenshot(&mut self, path: PathBuf) -> anyhow::Result<()> {
        let drawable = self.open_scene.drawable().context("There is no picture yet.")?.clone();
        let mut params = self.open_scene.params();
        let longest = params.size_pixels[0].max(params.size_pixels[1]);
        params.size_pixels = params.size_pixels.map(|side| (side * SCREENSHOT_PIXELS.max(longest)).div_ceil(longest));
        self.start_job(Some("Drawing a screenshot"), move |job, events| {
            let picture = crate::overlay::finished_picture(job.gpu, &mut Renderer::new(job.gpu), &drawable, &params);
            if job.cancel.check().is_ok() {
                let written = picture.map(|picture| crate::pictures::write_picture(&path, &picture));
                events.deliver(move |workspace| {
                    written?.map_err(|cause| cannot_write(&path, cause))?;
                    workspace.panels.state.notice = Some(format!("Wrote {}", path.display()));
                    Ok(())
                });
            }
        });
        Ok(())
    }

    fn vary(&mut self, edits: Vec<Edit>) {
        if edits.is_empty() {
            return self.jobs.cancel_titled(VARIATIONS_JOB);
        }
        let document = self.document().snapshot();
        self.start_job(Some(VARIATIONS_JOB), move |job, events| {
            let deliver = |index: usize, picture| {
                let edit = edits[index].clone();
                events.deliver(move |workspace| {
                    if let Some(variations) = &mut workspace.panels.variations {
                        variations.deliver(&edit, picture);
                    }
                    Ok(())
                });
            };
            let draw = |job: &BackgroundJob| job.variations(document.snapshot(), &edits, THUMBNAIL_PIXELS, &deliver);
            if let Err(failure) = job.on_own_device(document.path(), draw) {
                events.deliver(move |_| Err(failure.into()));
            }
        });
    }

    fn browse(&self, purpose: FilePurpose) {
        let events = self.events.clone();
        let fill_prompt = move |path: PathBuf| {
            events.deliver(move |workspace| {
                if let Some(prompt) = &mut workspace.panels.state.prompt {
                    prompt.set_path(&path);
                }
                Ok(())
            });
        };
        self.window.choose_path(purpose, self.usual_folder(), Box::new(fill_prompt));
    }

    /// The scene's folder, or the working folder for a draft.
    pub fn usual_folder(&self) -> PathBuf {
        disk::absolute(&if self.has_home() { self.folder() } else { PathBuf::new() })
    }
}
