//! Cover follows the land: what becomes of snow, ice, sand, plants, roads and rivers when a later step moves the ground under them.

use std::sync::Arc;

use talweg_fields::{CANOPY, COVERS, Domain, FieldId, Grid, HEIGHT, RIVER, RIVER_WATER, ROAD, SITE, TURF, ease};

use crate::{Access, CoverRule, FieldSet, Fields, Job, Node, Operator, Result, heights_under};

const PLANTS: [FieldId; 2] = [CANOPY, TURF];
/// Plants, roads and rivers are gone once this much has been dug from under them, or heaped on them.
const ROOT_DEPTH_METERS: f32 = 2.0;

impl CoverRule {
    fn meters_lost(self, rise_meters: f32) -> f32 {
        match self {
            Self::Carries => (-rise_meters).max(0.0),
            Self::Buries => rise_meters.abs(),
            Self::Clears => f32::MAX,
            Self::Spares => 0.0,
        }
    }
}

/// The fields of cover that `earlier` steps have laid, and that a step with this access would otherwise leave behind.
pub(crate) fn disturbed_by<'a>(access: &Access, earlier: impl Iterator<Item = &'a Arc<Node>> + Clone) -> Vec<FieldId> {
    if !access.writes.contains(&HEIGHT) || access.cover_rule == CoverRule::Spares {
        return Vec::new();
    }
    let mut fields = Vec::from_iter(COVERS.into_iter().chain(PLANTS));
    // Erosion only reshapes a road or a river's bed.
    if access.cover_rule != CoverRule::Carries {
        fields.extend([ROAD, SITE, RIVER].into_iter().chain(RIVER_WATER));
    }
    let is_laid = |id: &FieldId| earlier.clone().any(|step| step.access.outputs().any(|output| output == id));
    fields.retain(|id| is_laid(id) && !access.writes.contains(id));
    if access.cover_rule == CoverRule::Clears {
        let of_rivers = earlier.filter(|step| step.access.writes.contains(&RIVER)).flat_map(|step| &step.access.writes);
        fields.extend(of_rivers.filter(|id| matches!(id, FieldId::State(_))).cloned());
    }
    fields
}

/// A step that moves the ground, and then removes the cover that the move has cut away or buried.
#[derive(Hash)]
pub(crate) struct WithCover<O> {
    pub step: O,
    /// The fields of cover that the step disturbs, from the top down.
    pub disturbed: Vec<FieldId>,
}

impl<O: Operator> Operator for WithCover<O> {
    fn access(&self) -> Access {
        let mut access = self.step.access();
        // A river's lines are a payload, which an update does not pass on. That is how they are dropped.
        access.updates.extend(self.disturbed.iter().cloned());
        // A cut reaches one cover only through those above it, wanted or not.
        access.reads.extend(self.disturbed.iter().filter(|id| COVERS.contains(id)).cloned());
        access
    }

    fn run(&self, domain: &Domain, fields: &mut Fields, job: &Job) -> Result<()> {
        self.step.run(domain, fields, job)?;
        if !self.disturbed.iter().any(|id| fields.wants(id)) {
            return Ok(());
        }
        let mut lost_meters = self.meters_lost(fields)?;
        for id in self.disturbed.iter().filter(|id| COVERS.contains(id)) {
            let depths = stripped(&*fields.read(id)?, &mut lost_meters);
            if fields.wants(id) {
                fields.write(id.clone(), depths);
            }
        }
        for id in self.disturbed.iter().filter(|id| !COVERS.contains(id) && !matches!(id, FieldId::State(_))) {
            if fields.wants(id) {
                let mut shares = Grid::clone(&*fields.read(id)?);
                shares.merge(&lost_meters, |share, lost| share * ease(1.0 - lost / ROOT_DEPTH_METERS));
                fields.write(id.clone(), shares);
            }
        }
        Ok(())
    }
}

impl<O: Operator> WithCover<O> {
    /// The depth of cover that the step removes. Snow, ice or sand that the step itself lays is not moved ground.
    fn meters_lost(&self, fields: &mut Fields) -> Result<Grid> {
        let access = self.step.access();
        let written_covers: Vec<_> = COVERS.into_iter().filter(|id| access.writes.contains(id)).collect();
        let mut ground = match fields.written(&HEIGHT) {
            Some(heights) => Grid::clone(heights.read_back()),
            None => Grid::clone(&*fields.read(&HEIGHT)?),
        };
        for depths in written_covers.iter().filter_map(|id| fields.written(id)) {
            ground.merge(depths.read_back(), |height, depth| height - depth);
        }
        let ground_before = heights_under(&written_covers, fields)?;
        ground.merge(&ground_before, |after, before| access.cover_rule.meters_lost(after - before));
        Ok(ground)
    }
}

/// What is left of a cover. `lost_meters` becomes what is still to be taken from under it.
fn stripped(depths: &Grid, lost_meters: &mut Grid) -> Grid {
    let mut left = depths.clone();
    left.merge(lost_meters, |depth, lost| (depth - lost).max(0.0));
    lost_meters.merge(depths, |lost, depth| (lost - depth).max(0.0));
    left
}

impl FieldSet {
    /// Removes cover, from the top down, for a cut that no step has made, such as that of running water.
    pub fn with_covers_cut(mut self, mut cut_meters: Grid) -> Self {
        for id in COVERS {
            if let Some(left) = self.get(&id).map(|depths| stripped(depths.read_back(), &mut cut_meters)) {
                self = self.with(id, left);
            }
        }
        self
    }
}

/// Runs each step that only grows plants once more, after the last step that moves the ground. The first run costs nothing
/// unless a step in between reads it.
pub(crate) fn regrow_plants(steps: &mut Vec<Arc<Node>>) {
    let Some(last_mover) = steps.iter().rposition(|step| step.access.writes.contains(&HEIGHT)) else { return };
    let writes_plants = |step: &Arc<Node>| step.access.writes.iter().any(|id| PLANTS.contains(id));
    // A user's solver, such as a fire, may have had its own say on the plants since.
    let rest = steps.iter().rposition(|step| writes_plants(step) && !step.access.regrows).map_or(0, |last| last + 1);
    let regrown = steps[rest.min(last_mover)..last_mover].iter().filter(|step| step.access.regrows).cloned();
    let regrown: Vec<_> = regrown.collect();
    steps.splice(last_mover + 1..last_mover + 1, regrown);
}
