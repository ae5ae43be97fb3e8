//! What a runtime starts from.

use std::any::{Any, TypeId};
use std::sync::Arc;

use talweg_scene::Scene;

use crate::{LiveSetup, Schema};

#[derive(Clone, Default)]
pub struct RuntimeSetup {
    pub scene: Arc<Scene>,
    /// Counts up whenever `scene` changes.
    pub revision: u64,
    /// In the order in which the parts step. The part that sets the ticks is last.
    parts: Vec<Arc<dyn LiveSetup>>,
}

pub(crate) fn kind_of(setup: &dyn LiveSetup) -> TypeId {
    (setup as &dyn Any).type_id()
}

impl RuntimeSetup {
    pub fn is_empty(&self) -> bool {
        self.parts.is_empty()
    }

    pub fn part<T: LiveSetup>(&self) -> Option<&T> {
        (self.of_kind(TypeId::of::<T>())? as &dyn Any).downcast_ref()
    }

    pub fn insert<T: LiveSetup>(&mut self, setup: T) {
        self.remove::<T>();
        self.parts.push(Arc::new(setup));
        self.parts.sort_by_key(|part| (part.sets_ticks(), part.schema().is_some()));
    }

    pub fn remove<T: LiveSetup>(&mut self) {
        self.parts.retain(|part| kind_of(&**part) != TypeId::of::<T>());
    }

    pub fn is_same_as(&self, other: &Self) -> bool {
        let is_in_other = |part: &dyn LiveSetup| other.of_kind(kind_of(part)).is_some_and(|same| part.is_same_as(same));
        self.parts.len() == other.parts.len() && self.parts().all(is_in_other)
    }

    pub(crate) fn parts(&self) -> impl DoubleEndedIterator<Item = &dyn LiveSetup> {
        self.parts.iter().map(|part| &**part)
    }

    pub(crate) fn schema(&self) -> Option<&Arc<Schema>> {
        self.parts().find_map(LiveSetup::schema)
    }

    pub(crate) fn of_kind(&self, kind: TypeId) -> Option<&dyn LiveSetup> {
        self.parts().find(|&part| kind_of(part) == kind)
    }

    /// Whether a clock that began under `older` can go on under this setup.
    pub(crate) fn keeps_clock(&self, older: &Self) -> bool {
        match [self, older].map(|setup| setup.parts().find(|part| part.sets_ticks())) {
            [Some(newer), Some(older)] => kind_of(newer) == kind_of(older) && newer.keeps_clock(older),
            [newer, older] => newer.is_none() && older.is_none(),
        }
    }
}
