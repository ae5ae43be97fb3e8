//! The fields of one land.

use std::collections::BTreeMap;
use std::sync::Arc;

use talweg_core::{Diagnostic, Key, Keyed};
use talweg_fields::{Domain, FieldId, Grid, HEIGHT, Land, SharedGrid};

use crate::{Checkpoint, Misfit};

#[derive(Clone)]
pub(crate) struct Field {
    /// The hash of how the field is made, which is the same on every domain.
    pub key: Key,
    /// `None` stands for a field that is 0 everywhere.
    pub grid: Option<SharedGrid>,
    /// The value of an output that is not a grid, such as a solver's state.
    pub payload: Option<Arc<dyn Checkpoint>>,
    /// What went wrong in the field, or in anything that it was made from.
    pub defect: Option<Arc<Diagnostic>>,
}

impl Field {
    pub fn size_bytes(&self) -> usize {
        self.grid.as_ref().map_or(0, |grid| grid.size_bytes())
            + self.payload.as_ref().map_or(0, |payload| payload.size_bytes())
    }
}

/// Named fields on one domain. Clones share their grids.
#[derive(Clone)]
pub struct FieldSet {
    pub domain: Domain,
    pub(crate) fields: BTreeMap<FieldId, Field>,
    /// Whether the set holds a grid that will not come again, so that nothing made from it is worth caching.
    pub(crate) is_transient: bool,
    /// How many steps of the stack the fields have been through. A tile's overview must go through as many.
    pub(crate) steps_done: usize,
    /// The heights of a tile's overview, while a step is part way through changing them.
    pub(crate) overview_heights: Option<Keyed<Arc<Grid>>>,
    /// What has not fitted within the reach of the land's local edits.
    pub misfits: Vec<Misfit>,
}

impl FieldSet {
    /// Level ground.
    pub fn new(domain: Domain) -> Self {
        Self {
            domain,
            fields: BTreeMap::new(),
            is_transient: false,
            steps_done: 0,
            overview_heights: None,
            misfits: Vec::new(),
        }
    }

    /// Returns `None` if the field is 0 everywhere, or has not been evaluated.
    pub fn get(&self, id: &FieldId) -> Option<&SharedGrid> {
        self.fields.get(id)?.grid.as_ref()
    }

    pub fn shared(&self, id: &FieldId) -> SharedGrid {
        self.get(id).cloned().unwrap_or_else(|| Grid::zeros(self.domain.dims()).into())
    }

    pub fn get_or_zeros(&self, id: &FieldId) -> Arc<Grid> {
        self.shared(id).into_local()
    }

    pub fn keyed(&self, id: &FieldId) -> Keyed<Arc<Grid>> {
        self.keyed_shared(id).map(SharedGrid::into_local)
    }

    /// Copies every field that is on the GPU to main memory.
    pub fn read_back(&self) {
        for field in self.fields.values() {
            if let Some(grid) = &field.grid {
                _ = grid.read_back().values();
            }
        }
    }

    pub fn keyed_shared(&self, id: &FieldId) -> Keyed<SharedGrid> {
        let key = Key::of(&(self.domain, self.fields.get(id).map(|field| field.key)));
        Keyed { key, value: self.shared(id) }
    }

    /// Says where a layer's heights were not finite.
    pub fn defect(&self) -> Option<&Arc<Diagnostic>> {
        self.fields.values().find_map(|field| field.defect.as_ref())
    }

    /// Whether results that are made from these fields may be asked for again.
    pub(crate) fn is_worth_caching(&self) -> bool {
        !self.is_transient && self.domain.is_whole()
    }

    /// Sets a field to a grid that no operator made. The other fields stay as they are, derived ones included.
    pub fn with(mut self, id: FieldId, grid: impl Into<SharedGrid>) -> Self {
        self.fields.insert(id, Field { key: Key::unique(), grid: Some(grid.into()), payload: None, defect: None });
        Self { is_transient: true, ..self }
    }

    /// Like `with`, for a grid that has a key. That grid may come again, so what is made from it is still cached.
    pub fn replace(&mut self, id: FieldId, grid: Keyed<impl Into<SharedGrid>>) {
        self.fields.insert(id, Field { key: grid.key, grid: Some(grid.value.into()), payload: None, defect: None });
    }

    /// Gives these fields the values that they have in `earlier`.
    pub fn revert(&mut self, earlier: &Self, ids: &[FieldId]) {
        self.fields.retain(|id, _| !ids.contains(id));
        self.fields.extend(earlier.only(|id| ids.contains(id)).fields);
    }

    pub fn payload<T: Checkpoint>(&self, id: &FieldId) -> Option<Keyed<Arc<T>>> {
        let field = self.fields.get(id)?;
        let payload: Arc<dyn std::any::Any + Send + Sync> = field.payload.clone()?;
        Some(Keyed { key: field.key, value: payload.downcast().ok()? })
    }

    pub fn replace_payload<T: Checkpoint>(&mut self, id: FieldId, payload: Keyed<Arc<T>>) {
        self.fields.insert(id, Field { key: payload.key, grid: None, payload: Some(payload.value), defect: None });
    }

    pub fn only(&self, keep: impl Fn(&FieldId) -> bool) -> Self {
        let mut kept = self.clone();
        kept.fields.retain(|id, _| keep(id));
        kept
    }

    /// Resamples the fields to a grid with no more than `side` samples each way.
    pub fn at_most(&self, side: usize) -> Self {
        let domain = self.domain.on_grid(self.domain.map.dims.at_most(side));
        self.converted(domain, |grid| grid.fitted_to(domain.dims()))
    }

    /// Crops the fields to `tile`, which must lie within their domain.
    pub(crate) fn cropped(self, tile: &Domain) -> Self {
        if self.domain.window == tile.window {
            return Self { domain: Domain { rebuild: tile.rebuild, ..self.domain }, ..self };
        }
        let window = tile.window.within(self.domain.window);
        self.converted(*tile, |grid| Arc::new(grid.cropped(window)))
    }

    fn converted(&self, domain: Domain, convert: impl Fn(&Arc<Grid>) -> Arc<Grid>) -> Self {
        let mut converted = Self { domain, ..self.clone() };
        for field in converted.fields.values_mut() {
            field.key = Key::of(&(field.key, self.domain));
            field.grid = field.grid.as_ref().map(|grid| convert(grid.read_back()).into());
        }
        converted
    }

    /// The heights and the other built-in fields.
    pub fn land(&self) -> Keyed<Land> {
        let built_in = self.only(|id| matches!(id, FieldId::BuiltIn(_)));
        let others = built_in.fields.iter().filter(|(id, _)| **id != HEIGHT);
        let fields = others.filter_map(|(id, field)| Some((id.clone(), field.grid.clone()?))).collect();
        Keyed { key: Key::of(&built_in), value: Land { fields, ..Land::new(&self.domain, self.shared(&HEIGHT)) } }
    }
}

impl std::hash::Hash for FieldSet {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        (self.domain, self.fields.iter().map(|(id, field)| (id, field.key)).collect::<Vec<_>>()).hash(state);
    }
}
