//! Confining work to a mask or a region.

use std::sync::Arc;

use talweg_fields::{Domain, FieldId, Grid};
use talweg_scene::components::Region;

use crate::{Access, Fields, Job, Node, Operator, Result};

/// A step whose changes are multiplied by a mask.
#[derive(Hash)]
pub(crate) struct Masked<O> {
    pub step: O,
    pub mask: FieldId,
}

impl<O: Operator> Masked<O> {
    /// The outputs that earlier steps may have written too. The others are the step's own, and start from 0.
    fn shared_outputs(&self) -> Vec<FieldId> {
        self.step.access().outputs().filter(|id| matches!(id, FieldId::BuiltIn(_))).cloned().collect()
    }
}

impl<O: Operator> Operator for Masked<O> {
    fn access(&self) -> Access {
        let mut access = self.step.access();
        access.reads.push(self.mask.clone());
        access.reads.extend(access.writes.iter().filter(|id| matches!(id, FieldId::BuiltIn(_))).cloned());
        access
    }

    fn run(&self, domain: &Domain, fields: &mut Fields, job: &Job) -> Result<()> {
        self.step.run(domain, fields, job)?;
        let shares = fields.read_as_mask(&self.mask)?.into_local();
        let shared = self.shared_outputs();
        for id in self.step.access().outputs().filter(|id| !matches!(id, FieldId::Probe(_))) {
            let Some(after) = fields.take_written(id) else { continue };
            let before = if shared.contains(id) { fields.read_unless_zero(id)? } else { None };
            let blended = |column, row| {
                let before = before.as_ref().map_or(0.0, |before| before.at(column, row));
                match shares.at(column, row) {
                    1.0 => after.at(column, row),
                    share => before + (after.at(column, row) - before) * share,
                }
            };
            fields.write(id.clone(), Grid::from_fn(domain.dims(), blended));
        }
        Ok(())
    }
}

/// A mask that is the product of a region's outline, an operator's mask and other masks. Each may be missing.
#[derive(Hash)]
pub(crate) struct MaskProduct {
    pub id: FieldId,
    pub region: Option<Region>,
    /// An operator that writes `id`.
    pub own: Option<Arc<Node>>,
    /// `None` stands for a mask that is disabled, and so is 0.
    pub others: Vec<Option<FieldId>>,
}

impl Operator for MaskProduct {
    fn access(&self) -> Access {
        let mut access = self.own.as_ref().map_or_else(|| Access::default().writing(self.id.clone()), Operator::access);
        access.reads.extend(self.others.iter().flatten().cloned());
        access
    }

    fn run(&self, domain: &Domain, fields: &mut Fields, job: &Job) -> Result<()> {
        if let Some(own) = &self.own {
            own.run(domain, fields, job)?;
        }
        let mut product = fields.take_written(&self.id).unwrap_or_else(|| Grid::from_fn(domain.dims(), |_, _| 1.0));
        if let Some(region) = &self.region
            && let Some(outline) = region.outline()
        {
            let share = |column, row| {
                let place = domain.position_meters(domain.window.first_column + column, domain.window.first_row + row);
                region.share_at(&outline, place)
            };
            product.merge(&Grid::from_fn(domain.dims(), share), |product, share| product * share);
        }
        for other in &self.others {
            match other {
                Some(id) => product.merge(fields.read_as_mask(id)?.read_back(), |product, share| product * share),
                None => product.values_mut().fill(0.0),
            }
        }
        fields.write(self.id.clone(), product);
        Ok(())
    }
}
