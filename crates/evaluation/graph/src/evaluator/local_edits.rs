//! Building the local edits into the unedited land.

use std::collections::BTreeSet;
use std::sync::Arc;

use talweg_core::{Diagnostic, Key};
use talweg_fields::{Domain, FieldId};

use super::Evaluator;
use super::blend::Blend;
use crate::cache::Owner;
use crate::field_set::Field;
use crate::keys::KeyMaker;
use crate::local::{Layout, Zone};
use crate::operator::Provider;
use crate::{FieldSet, Misfit, Result, edges};

/// What the surveys have found.
#[derive(Default)]
struct Surveyed {
    zones: Vec<Arc<Zone>>,
    misfits: Vec<Misfit>,
    defect: Option<Arc<Diagnostic>>,
}

impl Evaluator<'_> {
    /// The stored fields that `targets` come from, and the derived ones that would spread an edit, on the edited land.
    pub(super) fn with_edits(&mut self, domain: &Domain, targets: &BTreeSet<FieldId>) -> Result<FieldSet> {
        let graph = self.graph;
        let mut fields = graph.dependencies(targets);
        fields.retain(|id| !graph.is_derived(id) || graph.is_built_with_edits(id));
        let mut set = self.after_steps(graph.steps.len(), domain, &fields)?;
        for id in &fields {
            self.derive(&mut set, id)?;
        }
        set.fields.retain(|id, _| fields.contains(id));
        fields.retain(|id| !matches!(id, FieldId::State(_)));

        self.cache.set_holding(true);
        let edited = self.blend_in(set, &fields);
        self.cache.set_holding(false);
        edited
    }

    fn blend_in(&mut self, mut set: FieldSet, fields: &BTreeSet<FieldId>) -> Result<FieldSet> {
        let domain = set.domain;
        let Surveyed { zones, mut misfits, mut defect } = self.survey(&domain)?;
        let mut maker = KeyMaker::new(self.graph, self.globals, &domain);
        let unedited_key = self.unedited_key(&domain, fields);
        let layout = Layout::new(&domain, &zones, unedited_key);

        let earlier = self.cache.get::<Blend>(unedited_key).map(Arc::unwrap_or_clone);
        let mut blend = earlier.unwrap_or_else(|| Blend::of_unedited(&set, fields));
        let blocks = blend.stale_blocks(&layout, &domain);
        let parts = self.parts(&layout.parts_in(&blocks), &domain, fields, unedited_key)?;
        blend.update(&layout, &blocks, &parts, &set);

        if set.is_worth_caching() {
            self.cache.keep_alive(layout.part_keys().chain([unedited_key]).collect(), []);
            let owner = Owner { key: unedited_key, grid: None };
            self.cache.insert(unedited_key, owner, Arc::new(blend.clone()), blend.size_bytes());
        }
        for remarks in blend.remarks() {
            defect = defect.or(remarks.defect.clone());
            misfits.extend_from_slice(&remarks.misfits);
        }
        misfits.sort_by(|a, b| {
            (&a.entity, a.what).cmp(&(&b.entity, b.what)).then(b.reach_meters.total_cmp(&a.reach_meters))
        });
        misfits.dedup_by(|a, b| (&a.entity, a.what) == (&b.entity, b.what));

        let mut known = self.keys.stored.clone();
        for (id, grid) in blend.into_grids() {
            let defect = set.fields.get(&id).and_then(|field| field.defect.clone()).or(defect.clone());
            let grid = grid.map(|grid| edges::fitted(grid, domain.dims()));
            let field = Field { key: maker.of_field(&id, &mut known), grid, payload: None, defect };
            set.fields.insert(id, field);
        }
        Ok(FieldSet { misfits, ..set })
    }

    /// The hash of all that goes into a part, besides its edits. A survey goes in only through its own edit.
    fn unedited_key(&self, domain: &Domain, fields: &BTreeSet<FieldId>) -> Key {
        let steps = self.graph.steps.iter().zip(&self.keys.steps).filter(|(step, _)| !step.is_survey());
        let step_keys: Vec<_> = steps.map(|(_, keys)| keys.whole).collect();
        let derived: Vec<_> =
            self.graph.derived_for(fields).map(|node| (node, self.globals.seen_by(&node.access))).collect();
        Key::of(&(domain, fields, step_keys, derived, self.graph.is_draft()))
    }

    fn survey(&mut self, domain: &Domain) -> Result<Surveyed> {
        let graph = self.graph;
        let mut surveyed = Surveyed::default();
        for (index, edit) in graph.edits.iter().enumerate() {
            let mut outline = edit.place.outline.clone();
            if let Some(id) = &edit.place.survey {
                let states = self.after_steps(edit.position, &self.overview().0, [id])?;
                surveyed.defect = surveyed.defect.or(states.defect().cloned());
                let Some(survey) = states.fields.get(id).and_then(|field| field.payload.as_ref()) else { continue };
                outline = survey.outline().cloned().unwrap_or(outline);
                surveyed.misfits.extend(survey.misfit().map(|what| edit.place.misfit(what)));
            }
            surveyed
                .zones
                .extend(Zone::new(&edit.place, index, self.keys.edits[index].whole, outline, domain).map(Arc::new));
        }
        Ok(surveyed)
    }
}
