//! Building the stack. This is the slow part of an engine, so a host may give it a thread of its own.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use talweg_core::{Key, ResultStore};
use talweg_fields::{Domain, Grid, HEIGHT, Window};
use talweg_graph::{BuildError, BuildRequest, Cache, Context, Evaluator, FieldSet, Graph, Result, StageReport, Tiles};

use crate::{CloseUp, Control, Host, Preview, Settings};

const THUMBNAIL_SAMPLES: usize = 96;

/// The land that a plan needs. It refers to no file, and can go to another thread.
#[derive(Clone)]
pub struct LandRequest {
    pub(crate) whole: BuildRequest,
    /// The graph of `whole` for the GPU, if a draft is to be shown first.
    pub(crate) draft: Option<Arc<Graph>>,
    /// The land on the terrain's own grid, for running water, if `whole` is on another grid.
    pub(crate) bed: Option<BuildRequest>,
    /// The first steps alone, if the picture is to show only those.
    pub(crate) partial: Option<BuildRequest>,
    pub(crate) close_ups: Vec<(CloseUp, BuildRequest)>,
}

/// Has the fields of each part of a `LandRequest`.
#[derive(Clone)]
pub struct BuiltLand {
    pub fields: FieldSet,
    pub(crate) bed: Option<FieldSet>,
    pub(crate) partial: Option<FieldSet>,
    pub(crate) close_ups: Vec<(CloseUp, FieldSet)>,
    /// Set if the land is only a step on the way.
    pub preview: Option<Preview>,
    pub is_draft: bool,
}

impl BuiltLand {
    fn preview(fields: FieldSet, build: &BuildRequest) -> Self {
        Self { preview: Some(Preview::default()), is_draft: build.graph.is_draft(), ..fields.into() }
    }
}

impl From<FieldSet> for BuiltLand {
    fn from(fields: FieldSet) -> Self {
        Self { fields, bed: None, partial: None, close_ups: Vec::new(), preview: None, is_draft: false }
    }
}

/// How a build of the stack ended.
pub struct LandOutcome {
    pub result: Result<BuiltLand>,
    pub reports: Vec<StageReport>,
    /// Whether the land came from the host's store.
    pub was_stored: bool,
}

impl LandRequest {
    /// Two requests with one key give the same land.
    pub fn key(&self) -> Key {
        Key::of(&(
            self.whole.key(),
            self.bed.as_ref().map(BuildRequest::key),
            self.partial.as_ref().map(BuildRequest::key),
            self.close_ups.iter().map(|(close_up, build)| (close_up, build.key())).collect::<Vec<_>>(),
        ))
    }

    /// The reports of a build that has had nothing to do.
    fn idle_reports(&self) -> Vec<StageReport> {
        let steps = self.whole.graph.steps_and_edits();
        let mut reports: Vec<_> = steps.iter().map(|step| StageReport::idle(&step.name, step.kind)).collect();
        // An entity may have planned several operators.
        let mut names = std::collections::HashSet::new();
        reports.retain(|report| names.insert(report.name.clone()));
        reports.push(StageReport::idle("maps", "maps"));
        reports
    }
}

impl LandOutcome {
    /// Makes the work count as cached, for when the same land is asked for again.
    pub fn mark_cached(&mut self, request: &LandRequest) {
        let mut idle = request.idle_reports();
        for (report, earlier) in idle.iter_mut().zip(&self.reports) {
            report.thumbnail.clone_from(&earlier.thumbnail);
        }
        self.reports = idle;
    }
}

pub struct LandBuilder {
    host: Host,
    settings: Settings,
    cache: Cache,
    /// The key of the land before erosion that was last previewed.
    last_uneroded: Option<Key>,
    /// The key of the land that was last finished, which needs no previews when only its close-ups change.
    last_finished: Option<Key>,
    /// The close-ups of the last request, by their keys.
    close_ups: HashMap<Key, FieldSet>,
}

impl LandBuilder {
    pub fn new(host: &Host, settings: Settings) -> Self {
        Self {
            host: host.clone(),
            settings,
            cache: Cache::default(),
            last_uneroded: None,
            last_finished: None,
            close_ups: HashMap::new(),
        }
    }

    /// Builds the land, unless `store` has it. With interactive settings, `show` is given previews on the way.
    pub fn build(
        &mut self,
        request: &LandRequest,
        store: Option<&Arc<dyn ResultStore>>,
        control: Control,
        show: &dyn Fn(BuiltLand),
    ) -> LandOutcome {
        let _span = tracing::info_span!("stack").entered();
        let dims = request.whole.domain.dims();
        let memory = self.host.storage.memory;
        let is_window = !request.whole.domain.is_whole();
        // Local edits and windows ask for the same land again and again.
        if self.settings.builds_again || request.whole.graph.has_edits() || is_window || !request.close_ups.is_empty() {
            self.cache.set_budget(Cache::budget_bytes_for(dims, memory));
        } else {
            self.cache = Cache::for_one_build(dims, memory);
        }
        let mut reports = request.idle_reports();
        // Of a window, it is the overview that is worth storing.
        self.cache.share(store.filter(|_| is_window).cloned());
        let stored = store.filter(|_| !is_window).and_then(|store| self.load(&**store, request, &mut reports));
        let was_stored = stored.is_some();
        let result = self.evaluate(request, stored, &mut reports, control, show);
        if let Ok(land) = &result
            && !was_stored
        {
            if self.settings.is_interactive {
                let mut evaluator = Evaluator::for_build(self.host.context(control), &request.whole, &mut self.cache);
                add_thumbnails(&mut evaluator, &request.whole, &land.fields, &mut reports);
            }
            self.cache.sweep();
        }
        LandOutcome { result, reports, was_stored }
    }

    fn evaluate(
        &mut self,
        request: &LandRequest,
        stored: Option<FieldSet>,
        reports: &mut Vec<StageReport>,
        control: Control,
        show: &dyn Fn(BuiltLand),
    ) -> Result<BuiltLand> {
        let host = self.host.clone();
        let context = host.context(control);
        let key = Key::of(&(request.whole.key(), request.partial.as_ref().map(BuildRequest::key)));
        if self.settings.is_interactive && stored.is_none() && self.last_finished.take() != Some(key) {
            match &request.draft {
                Some(graph) => self.show_drafts(request, graph, context, show)?,
                None => self.show_previews(&request.whole, request.partial.as_ref(), context, reports, show)?,
            }
        }
        let cache = &mut self.cache;
        let fields = match stored {
            Some(fields) => fields,
            None => {
                let mut evaluator = Evaluator::for_build(context, &request.whole, cache);
                // The next draft must not wait for land that is no longer wanted.
                if request.draft.is_some() {
                    evaluator.patient_until = Duration::ZERO;
                }
                if request.whole.domain.is_whole() {
                    evaluator.finish(&request.whole, reports)?
                } else {
                    evaluator.reports = std::mem::take(reports);
                    let built = Tiles::of_window(&request.whole).build_alone(&mut evaluator);
                    *reports = evaluator.reports;
                    built?
                }
            }
        };
        let mut unreported = |build: &BuildRequest| Evaluator::build(context, build, cache, &mut Vec::new());
        let bed = request.bed.as_ref().map(&mut unreported).transpose()?;
        let partial = request.partial.as_ref().map(&mut unreported).transpose()?;
        self.last_finished = Some(key);
        let close_ups = if fields.defect().is_none() { self.close_ups(request, context)? } else { Vec::new() };
        Ok(BuiltLand { fields, bed, partial, close_ups, preview: None, is_draft: request.whole.graph.is_draft() })
    }

    fn close_ups(&mut self, request: &LandRequest, context: Context) -> Result<Vec<(CloseUp, FieldSet)>> {
        let keys: Vec<_> = request.close_ups.iter().map(|(_, build)| build.key()).collect();
        self.close_ups.retain(|key, _| keys.contains(key));
        let mut built = Vec::new();
        for ((close_up, build), key) in request.close_ups.iter().zip(keys) {
            (context.progress)("finer land", built.len() as f32 / request.close_ups.len() as f32);
            let mut evaluator =
                Evaluator::for_build(Context { progress: &|_, _| {}, ..context }, build, &mut self.cache);
            // An edit must not wait for land that only adds to the picture.
            evaluator.patient_until = Duration::ZERO;
            let fields = match self.close_ups.get(&key) {
                Some(fields) => fields.clone(),
                None => evaluator.finish(build, &mut Vec::new())?,
            };
            if let Some(defect) = fields.defect() {
                return Err(talweg_core::Diagnostic::clone(defect).into());
            }
            self.close_ups.insert(key, fields.clone());
            built.push((*close_up, fields));
        }
        Ok(built)
    }

    /// Shows the first steps alone, if those are what the picture is of, or else the land on its way.
    fn show_previews(
        &mut self,
        whole: &BuildRequest,
        partial: Option<&BuildRequest>,
        context: Context,
        reports: &mut Vec<StageReport>,
        show: &dyn Fn(BuiltLand),
    ) -> Result<()> {
        let previews = match partial {
            Some(partial) => vec![partial.clone()],
            None => previews(context, &whole.unedited(), &mut self.cache, &mut self.last_uneroded),
        };
        for preview in &previews {
            show(BuiltLand::preview(Evaluator::build(context, preview, &mut self.cache, reports)?, preview));
        }
        Ok(())
    }

    fn show_drafts(
        &mut self,
        request: &LandRequest,
        graph: &Graph,
        context: Context,
        show: &dyn Fn(BuiltLand),
    ) -> Result<()> {
        let whole = request.whole.on_device_of(graph);
        let partial = request.partial.as_ref().map(|partial| partial.on_device_of(graph));
        let mut drafted = self.show_previews(&whole, partial.as_ref(), context, &mut Vec::new(), show);
        if drafted.is_ok() && partial.is_none() {
            let fields = Evaluator::build(context, &whole, &mut self.cache, &mut Vec::new());
            drafted = fields.map(|fields| show(BuiltLand::preview(fields, &whole)));
        }
        match drafted {
            Err(error @ (BuildError::Cancelled(_) | BuildError::Gpu(_))) => Err(error),
            // Only the exact land says whether a shader is at fault, or merely too much for the driver.
            _ => Ok(context.cancel.check()?),
        }
    }

    /// An editor passes over land that a command has stored, since that land has no thumbnails.
    fn load(&self, store: &dyn ResultStore, request: &LandRequest, reports: &mut Vec<StageReport>) -> Option<FieldSet> {
        let mut stored_reports = reports.clone();
        let fields = talweg_graph::load_land(store, &request.whole, &mut stored_reports)?;
        if self.settings.is_interactive && stored_reports.iter().all(|report| report.thumbnail.is_none()) {
            return None;
        }
        *reports = stored_reports;
        Some(fields)
    }

    /// Puts finished land in `store`, for a later `build` to find.
    pub fn save(&self, store: &dyn ResultStore, request: &LandRequest, land: &BuiltLand, reports: &[StageReport]) {
        // With close-ups, the same land would be written again at each move of the eye.
        if request.whole.domain.is_whole() && request.close_ups.is_empty() {
            talweg_graph::save_land(store, &self.host.gpu, &request.whole, &land.fields, reports);
        }
    }
}

fn add_thumbnails(evaluator: &mut Evaluator, build: &BuildRequest, finished: &FieldSet, reports: &mut [StageReport]) {
    let steps = &build.graph.steps;
    let dims = build.domain.dims().at_most(THUMBNAIL_SAMPLES);
    let uvs: Vec<_> = Window::whole(dims).samples().map(|(column, row)| dims.uv_of(column, row)).collect();
    for report in reports {
        let heights = match steps.iter().rposition(|step| step.name == report.name && !step.is_built_last()) {
            Some(step) if step + 1 < steps.len() => evaluator.heights_after(step, &build.domain),
            // A local edit has no land of its own, but only its part in the finished land.
            _ if report.kind != "maps" => finished.get(&HEIGHT).cloned(),
            _ => continue,
        };
        report.thumbnail = heights.map(|heights| Grid::new(dims, heights.sample_each(&uvs)).into());
    }
}

/// The land before erosion, if that has changed, and then each coarse level that has to be computed anyway.
fn previews(
    context: Context,
    build: &BuildRequest,
    cache: &mut Cache,
    last_uneroded: &mut Option<Key>,
) -> Vec<BuildRequest> {
    let steps = &build.graph.steps;
    let mut previews = Vec::new();
    let mut uneroded = build.keeping(|_, step| !step.simulates());
    uneroded.targets.retain(|id| !build.graph.is_derived(id));
    // Its results stay cached even when it is not shown, for the next stroke to start from.
    Evaluator::for_build(context, &uneroded, cache);
    let key = Some(uneroded.key());
    if std::mem::replace(last_uneroded, key) != key && uneroded.graph.steps.len() < steps.len() {
        previews.push(uneroded);
    }
    let Some(last_coarse_to_fine) = steps.iter().rposition(|step| step.is_coarse_to_fine()) else { return previews };
    // Droplets would need the finest level first, so those that come later wait for it.
    let coarse = build.keeping(|index, step| index <= last_coarse_to_fine || !step.simulates());
    let evaluator = Evaluator::for_build(context, &coarse, cache);
    let missing =
        (0..build.domain.pyramid().len() - 1).filter(|&level| !evaluator.has_checkpoint(last_coarse_to_fine, level));
    previews.extend(
        missing
            .map(|level| BuildRequest { domain: Domain { last_level: Some(level), ..build.domain }, ..coarse.clone() }),
    );
    previews
}
