//! Eroding a part of the map: the coarse levels whole, and then ever smaller parts of the finer ones.

use std::sync::Arc;

use talweg_core::{Key, Keyed};
use talweg_fields::{Dims, Domain, Grid, HEIGHT, Region};
use talweg_graph::{ALIGNMENT_SAMPLES, Checkpoint, Fields, Job, Result};

use super::{Erode, HALO_SAMPLES, LevelSetup, Pass};
use crate::drainage::{Boundary, CoarseRouting};
use crate::{Level, PassContext};

/// Checkpoints from this number on are the routings of whole levels.
const FIRST_ROUTING: usize = 100;
/// A pass that stops at a grid no larger than this is built whole.
const MAX_EARLY_SIDE: usize = 1025;
/// A part of a level is cached if it has no more samples than this.
const MAX_SHARED_SAMPLES: usize = 200 * 200;

/// A part of a level, and its routing if a finer level needs that.
#[derive(Clone)]
struct PartLevel {
    level: Arc<Level>,
    routing: Option<Arc<CoarseRouting>>,
}

impl Checkpoint for PartLevel {
    fn size_bytes(&self) -> usize {
        self.level.size_bytes() + self.routing.as_ref().map_or(0, |routing| routing.size_bytes())
    }
}

impl<P: Pass> Erode<P> {
    /// Replaces `whole_level` for a tile. The result covers at least `region` of the last grid.
    pub(super) fn level_for_tile(
        &self,
        grids: &[Dims],
        region: Region,
        tile: &Domain,
        fields: &mut Fields,
        job: &Job,
    ) -> Result<Arc<Level>> {
        // A pass that stops far short of the tile's grid is asked for its last level again and again.
        let last_side = grids[grids.len() - 1].longer_side();
        let stops_early = last_side <= MAX_EARLY_SIDE && 2 * last_side - 1 <= tile.map.dims.longer_side();
        let (whole_grids, finer_grids) =
            grids.split_at(grids.iter().take_while(|&&dims| stops_early || self.is_whole(dims, fields)).count());
        let whole = self.last_whole_level(whole_grids, tile, fields, job)?;
        let mut regions = Vec::<Region>::new();
        for &dims in finer_grids.iter().rev() {
            let needed = match regions.last() {
                Some(finer) => finer.covered_on(dims).with_halo(HALO_SAMPLES),
                None => region,
            };
            regions.push(needed.aligned(ALIGNMENT_SAMPLES));
        }
        let mut overview_heights = None;
        if let Some((_, whole)) = whole.as_ref().filter(|_| self.has_masks() && !regions.is_empty()) {
            overview_heights = Some(self.eroded_overview(whole, fields)?);
        }
        self.levels_on(whole, regions, overview_heights, tile, fields, job)
    }

    /// The last of `grids` with its level, unless there are none.
    pub(super) fn last_whole_level(
        &self,
        grids: &[Dims],
        asked: &Domain,
        fields: &mut Fields,
        job: &Job,
    ) -> Result<Option<(Dims, Arc<Level>)>> {
        grids.last().map(|&dims| Ok((dims, self.whole_level(grids, asked, fields, job)?))).transpose()
    }

    /// Works from a `whole` level through parts of the finer ones. `regions` has the finest first.
    pub(super) fn levels_on(
        &self,
        whole: Option<(Dims, Arc<Level>)>,
        mut regions: Vec<Region>,
        overview_heights: Option<Keyed<Arc<Grid>>>,
        tile: &Domain,
        fields: &mut Fields,
        job: &Job,
    ) -> Result<Arc<Level>> {
        let mut routing = None;
        if let Some((dims, whole)) = whole.as_ref().filter(|_| P::ROUTES_WATER && !regions.is_empty()) {
            let setup = LevelSetup {
                domain: tile.on_grid(*dims),
                boundary: Boundary::default(),
                overview_heights: None,
                progress: &|_| {},
            };
            let route = |fields: &mut Fields| {
                self.within(&setup, fields, job, |base, context| route(base.read_back(), whole, context))
            };
            routing = Some(fields.checkpoint(FIRST_ROUTING + whole.index, route)?);
        }
        let whole_index = whole.as_ref().map(|(_, level)| level.index);
        let mut level = whole.map(|(_, level)| level);
        while let Some(region) = regions.pop() {
            let is_last = regions.is_empty();
            let coarser = level.take();
            let coarser_routing = routing.take();
            let erode = |fields: &mut Fields| {
                let setup = LevelSetup {
                    domain: tile.on_region(region),
                    boundary: coarser_routing.map(|routing| routing.boundary_of(region)).unwrap_or_default(),
                    overview_heights: overview_heights.clone(),
                    progress: &|_| {},
                };
                self.within(&setup, fields, job, |base, context| {
                    let level = self.erode(base, coarser, context, job)?;
                    let mut routing = None;
                    if P::ROUTES_WATER && !is_last {
                        routing = Some(Arc::new(route(base.read_back(), &level, context)?));
                    }
                    Ok(PartLevel { level: Arc::new(level), routing })
                })
            };
            // A region decides all the coarser ones, and far above the finest level, neighbours have the same.
            let is_shared = !is_last && tile.rebuild.is_none() && region.dims().samples() <= MAX_SHARED_SAMPLES;
            let part = if is_shared {
                PartLevel::clone(&*fields.checkpoint((region, whole_index), erode)?)
            } else {
                erode(fields)?
            };
            level = Some(part.level);
            routing = part.routing;
        }
        Ok(level.expect("a pyramid has at least one level"))
    }

    /// The overview's heights as the coarse levels have left them, for masks that look beyond the tile.
    fn eroded_overview(&self, whole: &Level, fields: &mut Fields) -> Result<Keyed<Arc<Grid>>> {
        let eroded = fields.of_overview(|domain, fields| {
            let mut heights = whole.change_on(domain.region());
            heights.merge(&*fields.read(&HEIGHT)?, |change, base| base + change);
            Ok(heights)
        })?;
        Ok(Keyed { key: Key::of(&(fields.key(), whole.index)), value: eroded })
    }
}

/// Routes water over a level's result, to give the next level its boundary.
fn route(base: &Grid, level: &Level, context: &mut PassContext) -> Result<CoarseRouting> {
    let mut heights = level.change_on(context.domain.region());
    heights.merge(base, |change, base| base + change);
    let rain = context.masks(&heights)?.rain;
    let mut drainage = context.drainage();
    drainage.route(&heights, context.sea_level_meters, rain.as_ref(), 0);
    Ok(drainage.into_coarse(&heights))
}
