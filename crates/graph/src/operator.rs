//! Operators, and their view of the fields. Touching a field that was not declared is a bug, and panics.

use std::any::TypeId;
use std::hash::Hash;
use std::sync::Arc;

use talweg_compute::DeviceGrid;
use talweg_core::{Diagnostic, Key, Keyed};
use talweg_fields::{Dims, Domain, FieldId, Grid, HEIGHT, SharedGrid};

use crate::cache::Owner;
use crate::field_set::Field;
use crate::relief::LandRelief;
use crate::{Access, Cache, Checkpoint, FieldSet, Job, Result};

/// A step of the stack, or what gives a derived field. All that it holds goes into its key, by way of `Hash`.
pub trait Operator: Send + Sync + 'static {
    fn access(&self) -> Access;
    fn run(&self, domain: &Domain, fields: &mut Fields, job: &Job) -> Result<()>;
}

/// What `Fields` needs of the evaluator.
pub(crate) trait Provider {
    fn add_derived(&mut self, set: &mut FieldSet, id: &FieldId) -> Result<()>;
    fn inputs_of_step(&mut self, step: usize, domain: &Domain) -> Result<FieldSet>;
    fn overview(&self) -> (Domain, Key);
    fn overview_of(&mut self, tile: &FieldSet, fields: &[FieldId]) -> Result<FieldSet>;
    fn is_derived(&self, id: &FieldId) -> bool;
    fn cache(&mut self) -> &mut Cache;
}

#[derive(Clone, Copy)]
pub(crate) struct NodeKeys {
    /// Of all but its settings.
    pub inputs: Key,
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
    /// `None` for such a reader, which has nothing cached.
    pub keys: Option<NodeKeys>,
    /// Its place in the stack, if it is a step.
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

/// The grids of a `fold` after some numbers of its items, each under the key of those items.
type Prefixes = Vec<(Key, Arc<Grid>)>;

pub(crate) fn checkpoint_key(keys: NodeKeys, number: usize) -> Key {
    Key::of(&(keys.whole, "checkpoint", number))
}

impl<'a> Fields<'a> {
    pub(crate) fn new(evaluator: &'a mut dyn Provider, call: Call<'a>, inputs: &'a mut FieldSet) -> Self {
        Self { evaluator, call, inputs, written: Vec::new(), payload: None, defect: None }
    }

    pub fn read(&mut self, id: &FieldId) -> Result<Arc<Grid>> {
        self.shared(id).map(Arc::from)
    }

    /// `None` for a field that nothing has written.
    pub fn read_unless_zero(&mut self, id: &FieldId) -> Result<Option<Arc<Grid>>> {
        Ok(self.shared_unless_zero(id)?.map(Arc::from))
    }

    /// Unlike `read`, this leaves it on the device if it is there.
    pub fn shared(&mut self, id: &FieldId) -> Result<SharedGrid> {
        self.shared_unless_zero(id).map(|_| self.inputs.shared(id))
    }

    pub fn shared_unless_zero(&mut self, id: &FieldId) -> Result<Option<SharedGrid>> {
        let Call { name, access, wanted, .. } = self.call;
        assert!(access.inputs_for(wanted).any(|own| own == id), "`{name}` has not declared that it reads {id:?}");
        self.evaluator.add_derived(self.inputs, id).map(|()| self.inputs.get(id).cloned())
    }

    /// For a field that stands in for a mask, and so must lie from 0 to 1.
    pub fn read_as_mask(&mut self, id: &FieldId) -> Result<SharedGrid> {
        let grid = self.shared(id)?;
        match grid.remote::<DeviceGrid>() {
            _ if matches!(id, FieldId::Mask(_)) => Ok(grid),
            Some(remote) => remote.device.record("masks", |recorder| Ok(recorder.clamped(remote, 0.0, 1.0).into())),
            None => Ok(grid.map(|value| value.clamp(0.0, 1.0)).into()),
        }
    }

    /// Of the operator and all that it reads, on whatever grid.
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
        self.written.iter().find(|(own, _)| own == id).map(|(_, grid)| grid)
    }

    /// For the one output that is no grid.
    pub fn write_payload(&mut self, id: FieldId, payload: Arc<dyn Checkpoint>) {
        assert!(self.call.access.writes.contains(&id), "`{}` has not declared that it writes {id:?}", self.call.name);
        self.payload = Some((id, payload));
    }

    /// Marks the outputs, and all that is made from them, as good only for showing what went wrong.
    pub fn report_defect(&mut self, defect: Diagnostic) {
        self.defect = Some(Arc::new(defect));
    }

    /// For an operator that is too slow to be run on land with a defect.
    pub fn refuse_defects(&self) -> Result<()> {
        self.inputs.defect().map_or(Ok(()), |defect| Err(Diagnostic::clone(defect).into()))
    }

    /// Reads a step's inputs on another grid, or another part of one.
    pub fn on<T>(&mut self, domain: &Domain, read: impl FnOnce(&mut Fields) -> Result<T>) -> Result<T> {
        let call = Call { wanted: &[], ..self.call };
        let step = call.step.expect("only a step has inputs on other grids");
        let mut inputs = match *domain == self.inputs.domain {
            true => self.inputs.clone(),
            false => self.evaluator.inputs_of_step(step, domain)?,
        };
        read(&mut Fields::new(self.evaluator, call, &mut inputs))
    }

    /// Measures the land that a step is given, alike for every grid and tile. `own_grid` is the scene's.
    pub fn relief(&mut self, own_grid: Dims) -> Result<LandRelief> {
        let domain = self.inputs.domain.on_grid(own_grid.at_most(LandRelief::SAMPLES_A_SIDE));
        self.on(&domain, |fields| Ok(LandRelief::of(&*fields.read(&HEIGHT)?, domain.cell_meters())))
    }

    /// Reads the inputs as they would be with other heights. Derived fields follow them. A tile needs its overview's too.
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

    /// The whole map, as a tile sees it beyond its halo. Outside a tile, that is the domain itself.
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

    /// A field on `overview_domain`.
    pub fn overview(&mut self, id: &FieldId) -> Result<Arc<Grid>> {
        self.on_overview(std::slice::from_ref(id), |fields| fields.read(id))
    }

    /// What `make` gives for the inputs on `overview_domain`. All tiles share it, so it must capture nothing of one.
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
            TypeId::of::<T>(),
        ));
        self.cached(key, key, make)
    }

    /// Caches a piece of work that is the same whatever grid the operator is asked for.
    pub fn checkpoint<T: Checkpoint>(
        &mut self,
        number: usize,
        make: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<Arc<T>> {
        let keys = self.call.keys.expect("only an operator has checkpoints");
        self.cached(checkpoint_key(keys, number), keys.whole, make)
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
        let disk = self.evaluator.cache().disk.clone();
        let made = Arc::new(match disk.as_ref().and_then(|disk| T::from_bytes(&disk.load(key)?)) {
            Some(saved) => saved,
            None => make(self).inspect(|made| {
                disk.iter().for_each(|disk| made.to_bytes().iter().for_each(|bytes| disk.store(key, bytes)))
            })?,
        });
        self.evaluator.cache().insert(key, Owner { key: owner, grid: None }, made.clone(), made.size_bytes());
        Ok(made)
    }

    /// Applies `items` in turn to the grid that `start` gives, which may depend on the inputs and on `settings`. When
    /// items have been added since last time, only those are applied. One such addition can be taken back for free.
    pub fn fold<T: Hash>(
        &mut self,
        (settings, items): (&impl Hash, &[T]),
        start: impl FnOnce(&mut Self) -> Result<Arc<Grid>>,
        apply: impl Fn(&mut Grid, &T) -> Result<()>,
    ) -> Result<Arc<Grid>> {
        let keys = self.call.keys.expect("only an operator has checkpoints");
        let domain = self.inputs.domain;
        let mut prefix_keys = vec![Key::of(settings)];
        items.iter().for_each(|item| prefix_keys.push(Key::of(&(prefix_keys.last(), item))));
        let slot = Key::of(&(keys.inputs, self.call.name, domain));
        let mut kept = self.evaluator.cache().get::<Prefixes>(slot).map(Arc::unwrap_or_clone).unwrap_or_default();
        let count_in = |key: &Key| prefix_keys.iter().rposition(|own| own == key);
        let longest =
            kept.iter().filter_map(|(key, grid)| Some((count_in(key)?, Arc::clone(grid)))).max_by_key(|found| found.0);
        let (done, mut grid) = match longest {
            Some((done, grid)) if done == items.len() => return Ok(grid),
            Some(found) => found,
            None => (0, start(self)?),
        };
        kept.retain(|(key, _)| *key == prefix_keys[done]);
        items[done..].iter().try_for_each(|item| apply(Arc::make_mut(&mut grid), item))?;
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
        let output = |id: &FieldId| {
            let written = self.written(id);
            let grid = written.or(self.inputs.get(id).filter(|_| access.updates.contains(id))).cloned();
            let payload = self.payload.clone().filter(|(own, _)| own == id).map(|(_, payload)| payload);
            let field = Field { key: keys.of_output(id), grid, payload, defect: defect.clone() };
            (written.is_some() || wanted.contains(id)).then(|| (id.clone(), field))
        };
        access.outputs().filter_map(output).collect()
    }
}
