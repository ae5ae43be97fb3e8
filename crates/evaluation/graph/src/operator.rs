//! Operators, and their view of the fields. Touching a field that was not declared is a bug, and panics.

use std::any::type_name;
use std::hash::Hash;
use std::sync::Arc;

use talweg_compute::DeviceGrid;
use talweg_core::{Diagnostic, Key, Keyed};
use talweg_fields::{Dims, Domain, FieldId, Grid, HEIGHT, SharedGrid, levels};

use crate::access::{MIN_FAR_HALO_SAMPLES, SURROUNDINGS_RATIO};
use crate::cache::Owner;
use crate::field_set::Field;
use crate::relief::LandRelief;
use crate::{Access, Cache, Checkpoint, EditedGround, FieldSet, Job, Rebuilding, Result, edges};

/// A step of the stack, or the computation of a derived field. Its `Hash` puts all of its settings into its cache key.
pub trait Operator: Send + Sync + 'static {
    fn access(&self) -> Access;
    fn run(&self, domain: &Domain, fields: &mut Fields, job: &Job) -> Result<()>;
}

/// What `Fields` needs of the evaluator.
pub(crate) trait Provider {
    fn add_derived(&mut self, set: &mut FieldSet, id: &FieldId) -> Result<()>;
    fn inputs_of_step(&mut self, step: usize, reads: &[FieldId], domain: &Domain) -> Result<FieldSet>;
    fn unedited_field(&mut self, count: usize, domain: &Domain, id: &FieldId) -> Result<FieldSet>;
    fn rebuilding(&mut self) -> Option<&mut Rebuilding>;
    fn edits_before(&self, step: usize) -> usize;
    fn rough_fields(&mut self, rough: Rebuilding, fields: &[FieldId]) -> Result<[FieldSet; 2]>;
    fn overview(&self) -> (Domain, Key);
    fn overview_of(&mut self, tile: &FieldSet, fields: &[FieldId]) -> Result<FieldSet>;
    fn is_derived(&self, id: &FieldId) -> bool;
    fn release_memory_at(&mut self, step: usize);
    fn cache(&mut self) -> &mut Cache;
}

#[derive(Clone, Copy)]
pub(crate) struct NodeKeys {
    /// The hash of everything that the operator depends on except its settings.
    pub inputs: Key,
    /// The hash of `inputs` and the operator's settings.
    pub whole: Key,
}

impl NodeKeys {
    pub fn of_output(self, id: &FieldId) -> Key {
        Key::of(&(self.whole, id))
    }
}

/// One run of an operator, or of a reader that is not part of the graph.
#[derive(Clone, Copy)]
pub(crate) struct Call<'a> {
    pub name: &'a str,
    pub access: &'a Access,
    /// `None` for a reader outside the graph, which has nothing cached.
    pub keys: Option<NodeKeys>,
    /// How many steps come before the operator, if it is a step or a local edit.
    pub step: Option<usize>,
    pub wanted: &'a [FieldId],
}

/// One operator's checked view of a `FieldSet`.
pub struct Fields<'a> {
    evaluator: &'a mut dyn Provider,
    call: Call<'a>,
    inputs: &'a mut FieldSet,
    written: Vec<(FieldId, SharedGrid)>,
    payload: Option<(FieldId, Arc<dyn Checkpoint>)>,
    defect: Option<Arc<Diagnostic>>,
}

/// Cached results of `Fields::fold`: the grid after each of some prefixes of the items, with that prefix's key.
type Prefixes = Vec<(Key, Arc<Grid>)>;

pub(crate) fn checkpoint_key(keys: NodeKeys, name: impl Hash) -> Key {
    Key::of(&(keys.whole, "checkpoint", name))
}

impl<'a> Fields<'a> {
    pub(crate) fn new(evaluator: &'a mut dyn Provider, call: Call<'a>, inputs: &'a mut FieldSet) -> Self {
        Self { evaluator, call, inputs, written: Vec::new(), payload: None, defect: None }
    }

    pub fn read(&mut self, id: &FieldId) -> Result<Arc<Grid>> {
        self.shared(id).map(SharedGrid::into_local)
    }

    /// Like `read`, but returns `None` for a field that nothing has written.
    pub fn read_unless_zero(&mut self, id: &FieldId) -> Result<Option<Arc<Grid>>> {
        Ok(self.shared_unless_zero(id)?.map(SharedGrid::into_local))
    }

    /// Like `read`, but a field that is on the GPU stays there.
    pub fn shared(&mut self, id: &FieldId) -> Result<SharedGrid> {
        self.shared_unless_zero(id)?;
        Ok(self.inputs.shared(id))
    }

    pub fn shared_unless_zero(&mut self, id: &FieldId) -> Result<Option<SharedGrid>> {
        let Call { name, access, wanted, .. } = self.call;
        assert!(access.inputs_for(wanted).any(|input| input == id), "`{name}` has not declared that it reads {id:?}");
        self.evaluator.add_derived(self.inputs, id)?;
        Ok(self.inputs.get(id).cloned())
    }

    /// Reads an input that is not a grid.
    pub fn payload<T: Checkpoint>(&self, id: &FieldId) -> Option<Arc<T>> {
        assert!(self.call.access.reads.contains(id), "`{}` has not declared that it reads {id:?}", self.call.name);
        self.inputs.payload(id).map(|payload| payload.value)
    }

    /// Reads any field as it would come into the operator without local edits, on the samples of `domain`.
    pub fn unedited(&mut self, id: &FieldId, domain: &Domain) -> Result<Arc<Grid>> {
        Ok(self.evaluator.unedited_field(self.inputs.steps_done, domain, id)?.get_or_zeros(id))
    }

    /// Like `unedited`, for the field as a step would leave it.
    pub fn unedited_after(&mut self, id: &FieldId, domain: &Domain) -> Result<Arc<Grid>> {
        Ok(self.evaluator.unedited_field(self.inputs.steps_done + 1, domain, id)?.get_or_zeros(id))
    }

    /// Like `unedited`, for the field of the finished land.
    pub fn unedited_at_end(&mut self, id: &FieldId, domain: &Domain) -> Result<Arc<Grid>> {
        Ok(self.evaluator.unedited_field(usize::MAX, domain, id)?.get_or_zeros(id))
    }

    /// What is being rebuilt. The operator's domain must have a `rebuild`.
    pub fn rebuilding(&mut self) -> &mut Rebuilding {
        self.evaluator.rebuilding().expect("the domain is that of a rebuild")
    }

    /// Runs `make` on some fields of the finished land, unedited and then with only `edits`, which are not eroded
    /// again. All parts with those edits share the result, which is `None` if there are no edits.
    pub fn of_rough_land<T: Checkpoint>(
        &mut self,
        edits: &[EditedGround],
        ids: &[FieldId],
        settings: &impl Hash,
        make: impl FnOnce([FieldSet; 2]) -> T,
    ) -> Result<Option<Arc<T>>> {
        let Some((rough, key)) = self.rebuilding().rough(edits) else { return Ok(None) };
        let owner = self.rebuilding().unedited_key();
        let key = Key::of(&(key, settings, type_name::<T>()));
        self.cached(key, owner, |fields| fields.evaluator.rough_fields(rough, ids).map(make)).map(Some)
    }

    /// For each sample of `domain`, the share of its height that local edits before this step have set outright.
    pub fn replaced_shares(&mut self, domain: &Domain) -> Grid {
        let edit_count = self.evaluator.edits_before(self.inputs.steps_done);
        self.rebuilding().replaced_shares(edit_count, domain)
    }

    /// Reads a field that is used as a mask, clamped to lie from 0 to 1.
    pub fn read_as_mask(&mut self, id: &FieldId) -> Result<SharedGrid> {
        let grid = self.shared(id)?;
        if matches!(id, FieldId::Mask(_)) {
            return Ok(grid);
        }
        match grid.remote::<DeviceGrid>() {
            Some(remote) => remote.device.record("masks", |recorder| Ok(recorder.clamped(remote, 0.0, 1.0).into())),
            None => Ok(grid.read_back().map(|value| value.clamp(0.0, 1.0)).into()),
        }
    }

    /// The cache key of the operator and all that it reads. The key is the same on every grid.
    pub fn key(&self) -> Key {
        self.call.keys.expect("only an operator has a key").whole
    }

    /// An output that is not wanted need not be written.
    pub fn wants(&self, id: &FieldId) -> bool {
        self.call.wanted.contains(id)
    }

    pub fn write(&mut self, id: FieldId, grid: impl Into<SharedGrid>) {
        let Call { name, access, wanted, .. } = self.call;
        let grid = grid.into();
        let is_declared = access.writes.contains(&id) || wanted.contains(&id);
        assert!(is_declared, "`{name}` has not declared that it writes {id:?}");
        assert_eq!(grid.dims(), self.inputs.domain.dims(), "`{name}` has written {id:?} on another grid");
        self.written.push((id, grid));
    }

    pub(crate) fn written(&self, id: &FieldId) -> Option<&SharedGrid> {
        self.written.iter().find(|(written_id, _)| written_id == id).map(|(_, grid)| grid)
    }

    pub(crate) fn take_written(&mut self, id: &FieldId) -> Option<Grid> {
        let index = self.written.iter().position(|(written_id, _)| written_id == id)?;
        Some(self.written.remove(index).1.into_grid())
    }

    /// Writes an output that is not a grid. An operator can have one such output.
    pub fn write_payload(&mut self, id: FieldId, payload: Arc<dyn Checkpoint>) {
        assert!(self.call.access.writes.contains(&id), "`{}` has not declared that it writes {id:?}", self.call.name);
        self.payload = Some((id, payload));
    }

    /// Marks the outputs, and all that is made from them, as good only for showing what went wrong.
    pub fn report_defect(&mut self, defect: Diagnostic) {
        self.defect = Some(Arc::new(defect));
    }

    /// Fails if an input has a defect. Slow operators call this so as not to waste time on broken land.
    pub fn refuse_defects(&self) -> Result<()> {
        match self.inputs.defect() {
            Some(defect) => Err(Diagnostic::clone(defect).into()),
            None => Ok(()),
        }
    }

    /// Reads a step's inputs on another grid, or another part of one.
    pub fn on<T>(&mut self, domain: &Domain, read: impl FnOnce(&mut Fields) -> Result<T>) -> Result<T> {
        let call = Call { wanted: &[], ..self.call };
        let step = call.step.expect("only a step has inputs on other grids");
        let mut inputs = if *domain == self.inputs.domain {
            self.inputs.clone()
        } else {
            self.evaluator.inputs_of_step(step, &call.access.reads, domain)?
        };
        read(&mut Fields::new(self.evaluator, call, &mut inputs))
    }

    /// Measures the land that a step is given, alike for every grid and tile. `scene_grid` is the terrain's
    /// `resolution`.
    pub fn relief(&mut self, scene_grid: Dims) -> Result<LandRelief> {
        let domain = self.inputs.domain.on_grid(scene_grid.at_most(LandRelief::SAMPLES_A_SIDE));
        self.on(&domain, |fields| Ok(LandRelief::of(&*fields.read(&HEIGHT)?, domain.cell_meters())))
    }

    /// Reads the inputs as they would be with other heights, deriving fields anew. On a tile, `overview_heights` must
    /// give the matching heights of the overview.
    pub fn with_heights<T>(
        &mut self,
        heights: SharedGrid,
        overview_heights: Option<Keyed<Arc<Grid>>>,
        read: impl FnOnce(&mut Fields) -> Result<T>,
    ) -> Result<T> {
        let mut inputs = FieldSet {
            overview_heights,
            ..self.inputs.only(|id| !self.evaluator.is_derived(id)).with(HEIGHT, heights)
        };
        read(&mut Fields::new(self.evaluator, Call { wanted: &[], ..self.call }, &mut inputs))
    }

    /// The whole map, as a tile sees it beyond its halo. When the whole map is built, this is its own domain.
    pub fn overview_domain(&self) -> Domain {
        if self.inputs.domain.is_whole() { self.inputs.domain } else { self.evaluator.overview().0 }
    }

    fn on_overview<T>(&mut self, fields: &[FieldId], read: impl FnOnce(&mut Fields) -> Result<T>) -> Result<T> {
        if self.inputs.domain.is_whole() {
            return read(self);
        }
        let mut inputs = self.evaluator.overview_of(self.inputs, fields)?;
        read(&mut Fields::new(self.evaluator, Call { wanted: &[], ..self.call }, &mut inputs))
    }

    /// Reads a field on `overview_domain`.
    pub fn overview(&mut self, id: &FieldId) -> Result<Arc<Grid>> {
        self.on_overview(std::slice::from_ref(id), |fields| fields.read(id))
    }

    /// Runs `make` on the inputs on `overview_domain`. All tiles share the result, so `make` must capture nothing that
    /// differs between tiles.
    pub fn of_overview<T: Checkpoint>(
        &mut self,
        make: impl FnOnce(&Domain, &mut Fields) -> Result<T>,
    ) -> Result<Arc<T>> {
        let domain = self.overview_domain();
        let Call { name, access, .. } = self.call;
        let make = |fields: &mut Self| fields.on_overview(&access.reads, |fields| make(&domain, fields));
        if self.inputs.domain.is_whole() {
            return make(self).map(Arc::new);
        }
        let FieldSet { steps_done, overview_heights, .. } = &*self.inputs;
        let key = Key::of(&(
            self.evaluator.overview().1,
            name,
            &access.writes,
            steps_done,
            overview_heights,
            type_name::<T>(),
        ));
        self.evaluator.cache().keep_alive(vec![key], []);
        self.cached(key, key, make)
    }

    /// Runs `make` on the inputs on a coarser and wider domain, and returns that domain too. It is the overview, unless
    /// that is much coarser than the tile. Then it is a part of the map, on which `make` may ask for its own
    /// surroundings.
    pub fn surroundings<T: Checkpoint>(
        &mut self,
        make: impl FnOnce(&Domain, &mut Fields) -> Result<T>,
    ) -> Result<(Domain, Arc<T>)> {
        let domain = self.inputs.domain;
        let overview = self.overview_domain();
        let is_close = domain.map.dims.longer_side() <= SURROUNDINGS_RATIO * overview.dims().longer_side();
        let is_of_stack = self.inputs.overview_heights.is_none() && domain.rebuild.is_none();
        let coarser = levels(domain.map).into_iter().rev().nth(SURROUNDINGS_RATIO.ilog2() as usize);
        let Some(dims) = coarser.filter(|_| is_of_stack && !is_close) else {
            return Ok((overview, self.of_overview(make)?));
        };
        let around = domain.on_region(domain.region().covered_on(dims).with_halo(MIN_FAR_HALO_SAMPLES));
        let mut inputs = self.evaluator.inputs_of_step(self.inputs.steps_done, &self.call.access.reads, &around)?;
        let made = make(&around, &mut Fields::new(self.evaluator, Call { wanted: &[], ..self.call }, &mut inputs))?;
        Ok((around, Arc::new(made)))
    }

    /// Caches a piece of work that is the same whatever grid the operator is asked for.
    pub fn checkpoint<T: Checkpoint>(
        &mut self,
        name: impl Hash,
        make: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<Arc<T>> {
        let keys = self.call.keys.expect("only an operator has checkpoints");
        self.cached(checkpoint_key(keys, name), keys.whole, make)
    }

    /// Empties the cache if nothing is built twice and no later step works through coarser grids. An operator calls
    /// this before it reaches its peak of memory.
    pub fn release_memory(&mut self) {
        if let Some(step) = self.call.step {
            self.evaluator.release_memory_at(step);
        }
    }

    pub fn has_checkpoint(&mut self, number: usize) -> bool {
        self.call.keys.is_some_and(|keys| self.evaluator.cache().has(checkpoint_key(keys, number)))
    }

    fn cached<T: Checkpoint>(
        &mut self,
        key: Key,
        owner: Key,
        make: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<Arc<T>> {
        if let Some(found) = self.evaluator.cache().get(key) {
            return Ok(found);
        }
        let store = self.evaluator.cache().store.clone();
        let saved = store.as_ref().and_then(|store| T::from_bytes(&store.load(key)?));
        let made = match saved {
            Some(saved) => Arc::new(saved),
            None => {
                let made = make(self)?;
                if let Some(store) = &store
                    && let Some(bytes) = made.to_bytes()
                {
                    store.store(key, &bytes);
                }
                Arc::new(made)
            }
        };
        self.evaluator.cache().insert(key, Owner { key: owner, grid: None }, made.clone(), made.size_bytes());
        Ok(made)
    }

    /// Applies `items` in turn to the grid that `start` gives, which may depend on the inputs and on `settings`. When
    /// items have been added since last time, only those are applied. One such addition can be taken back for free.
    pub fn fold<T: Hash>(
        &mut self,
        settings: &impl Hash,
        items: &[T],
        start: impl FnOnce(&mut Self) -> Result<Arc<Grid>>,
        apply: impl Fn(&mut Grid, &T) -> Result<()>,
    ) -> Result<Arc<Grid>> {
        let keys = self.call.keys.expect("only an operator has checkpoints");
        let domain = self.inputs.domain;
        let mut prefix_keys = vec![Key::of(settings)];
        for item in items {
            let key = Key::of(&(prefix_keys.last(), item));
            prefix_keys.push(key);
        }
        let slot = Key::of(&(keys.inputs, self.call.name, domain));
        let mut kept = self.evaluator.cache().get::<Prefixes>(slot).map(Arc::unwrap_or_clone).unwrap_or_default();
        let prefix_len = |key: &Key| prefix_keys.iter().rposition(|prefix_key| prefix_key == key);
        let longest = kept
            .iter()
            .filter_map(|(key, grid)| Some((prefix_len(key)?, Arc::clone(grid))))
            .max_by_key(|found| found.0);
        let (done, mut grid) = match longest {
            Some((done, grid)) if done == items.len() => return Ok(grid),
            Some(found) => found,
            None => (0, start(self)?),
        };
        kept.retain(|(key, _)| *key == prefix_keys[done]);
        for item in &items[done..] {
            apply(Arc::make_mut(&mut grid), item)?;
        }
        kept.push((prefix_keys[items.len()], Arc::clone(&grid)));
        if self.inputs.is_worth_caching() {
            let owner = Owner { key: keys.inputs, grid: Some(domain.map.dims) };
            let size_bytes = kept.len() * grid.size_bytes();
            self.evaluator.cache().insert(slot, owner, Arc::new(kept), size_bytes);
        }
        Ok(grid)
    }

    pub(crate) fn take_outputs(&mut self, keys: NodeKeys) -> Vec<(FieldId, Field)> {
        let Call { access, wanted, .. } = self.call;
        let read = self.inputs.fields.iter().filter(|(id, _)| access.reads.contains(id));
        let defect = read.filter_map(|(_, field)| field.defect.clone()).next().or(self.defect.take());
        let mut outputs = Vec::new();
        for id in access.outputs() {
            let grid = match self.written(id) {
                Some(written) => Some(edges::fitted(written.clone(), self.inputs.domain.dims())),
                None if !wanted.contains(id) => continue,
                None if access.updates.contains(id) => self.inputs.get(id).cloned(),
                None => None,
            };
            let payload = match &self.payload {
                Some((payload_id, payload)) if payload_id == id => Some(Arc::clone(payload)),
                _ => None,
            };
            outputs.push((id.clone(), Field { key: keys.of_output(id), grid, payload, defect: defect.clone() }));
        }
        outputs
    }
}
