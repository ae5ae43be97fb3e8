//! Making the opposite edges of a terrain that wraps meet, after a step that has not seen to that itself.

use std::sync::Arc;

use talweg_fields::{Dims, Domain, Grid, HEIGHT, Interpolation, levels};

use crate::edges::FINE_SHARE;
use crate::{Access, Checkpoint, CoverRule, Fields, Job, Node, Operator, Result};

/// The broad correction is found on a grid of this many samples, so that it is the same at every resolution.
const BROAD_SAMPLES: usize = 257;
/// The share of the map that the broad correction reaches in from each edge.
const BROAD_SHARE: f32 = 0.35;
/// Edges that differ by less than this share of a step's relief differ only by rounding.
const ROUNDING_SHARE: f32 = 1e-4;

/// A step that shapes land by position, with the heights near the edges bent to meet.
#[derive(Hash)]
pub(crate) struct Wrapped(pub Arc<Node>);

struct Correction(Option<Grid>);

impl Checkpoint for Correction {
    fn size_bytes(&self) -> usize {
        self.0.as_ref().map_or(0, Grid::size_bytes)
    }
}

impl Wrapped {
    /// What makes the step's own work meet at the edges, unless that meets already. The land below it does.
    fn correction(&self, heights: &Grid, share: f32, fields: &mut Fields) -> Result<Option<Grid>> {
        let mut own = heights.clone();
        if self.0.access.cover_rule != CoverRule::Clears {
            own.merge(&*fields.read(&HEIGHT)?, |after, before| after - before);
        }
        let (lowest, highest) = own.range();
        let mut repeated = own.clone().wrapping(true);
        repeated.repeat_first_edges();
        repeated.merge(&own, |first, last| (first - last).abs());
        let is_apart = repeated.range().1 > ROUNDING_SHARE * (highest - lowest);
        Ok(is_apart.then(|| own.edge_correction(share * own.dims().cells(), true)))
    }
}

impl Operator for Wrapped {
    fn access(&self) -> Access {
        let mut access = self.0.access();
        access.reads.push(HEIGHT);
        access
    }

    fn run(&self, domain: &Domain, fields: &mut Fields, job: &Job) -> Result<()> {
        self.0.run(domain, fields, job)?;
        let Some(mut heights) = fields.take_written(&HEIGHT) else { return Ok(()) };
        let broad_levels = levels(domain.map.with_dims(Dims::square(BROAD_SAMPLES)));
        let broad = domain.on_grid(broad_levels[broad_levels.len() - 1]);
        let correction = fields.checkpoint("edges", |fields| {
            fields.on(&broad, |fields| {
                self.0.run(&broad, fields, job)?;
                let Some(heights) = fields.take_written(&HEIGHT) else { return Ok(Correction(None)) };
                self.correction(&heights, BROAD_SHARE, fields).map(Correction)
            })
        })?;
        if let Some(correction) = &correction.0 {
            heights.merge(&correction.resample_to(domain.region(), Interpolation::Cubic), |height, change| {
                height + change
            });
        }
        if domain.dims().wraps {
            if let Some(correction) = self.correction(&heights, FINE_SHARE, fields)? {
                heights.merge(&correction, |height, change| height + change);
            }
            heights = heights.wrapping(true);
            heights.repeat_first_edges();
        }
        fields.write(HEIGHT, heights);
        Ok(())
    }
}
