//! Making a scene's solids on its finished land.

use std::ops::Range;
use std::sync::Arc;

use glam::{Vec2, Vec3, Vec3Swizzles};
use rayon::prelude::*;
use talweg_core::{Bits, CancelFlag, Key, Keyed};
use talweg_fields::{Domain, Grid, HEIGHT, Land, Window, ease};
use talweg_graph::{Evaluator, FieldSet, Result};
use talweg_land::{PointRunner, shader_access};
use talweg_scatter::Floors;
use talweg_scene::solid_mesh::Enclosure;

use crate::enclosure::{MARGIN_PROBES, enclosure_within};
use crate::extent::layout_of;
use crate::floors::Floor;
use crate::piece::{Piece, PiecePlan, Shaped};
use crate::placed_grid::{Layout, PlacedGrid};
use crate::plan::SolidsPlan;
use crate::space::Space;

/// A solid that is not a box is cut into pieces of about this many cells a side, and no fewer of the land's samples.
const PIECE_CELLS: f32 = 128.0;
const LEAST_PIECE_SAMPLES: usize = 8;
const MAX_PROBES_A_SIDE: f32 = 768.0;
/// The least upward part of the normal of a solid's own rock, for a copy to stand there.
const LEAST_UPWARD: f32 = 0.8;

pub struct Solids {
    pub pieces: Vec<Keyed<Arc<Piece>>>,
    /// The light under each solid. An export has none.
    pub enclosures: Vec<Keyed<Arc<Enclosure>>>,
    /// The field `hole`, as the pieces have it.
    pub hole: Arc<Grid>,
    land: Land,
    layout: Layout,
    sea_level_meters: f32,
}

/// The solids that were last built for a picture, whose parts serve again where nothing has changed.
#[derive(Default)]
pub struct SolidsCache(Option<Keyed<Option<Arc<Solids>>>>);

impl SolidsPlan {
    /// The solids for an export. `None` if none touches the land.
    pub fn build(&self, fields: &mut FieldSet, evaluator: &mut Evaluator) -> Result<Option<Arc<Solids>>> {
        self.build_after(None, false, fields, evaluator)
    }

    /// Like `build`, with the light under the solids.
    pub fn build_lit(
        &self,
        fields: &mut FieldSet,
        evaluator: &mut Evaluator,
        cache: &mut SolidsCache,
    ) -> Result<Option<Keyed<Arc<Solids>>>> {
        if self.bodies.is_empty() {
            cache.0 = None;
            return Ok(None);
        }
        let reads = self.reads();
        for id in &reads {
            evaluator.derive(fields, id)?;
        }
        let sea_level =
            evaluator.read("solids", &self.access(), fields, |_, _, job| Ok(job.globals.sea_level_meters))?;
        let key = Key::of(&(self, fields.only(|id| reads.contains(id)), sea_level.map(Bits)));
        if cache.0.as_ref().is_none_or(|last| last.key != key) {
            let last = cache.0.as_ref().and_then(|last| last.as_deref());
            cache.0 = Some(Keyed { key, value: self.build_after(last, true, fields, evaluator)? });
        }
        Ok(cache.0.as_ref().and_then(|built| Some(Keyed { key, value: built.value.clone()? })))
    }

    fn build_after(
        &self,
        last: Option<&Solids>,
        is_lit: bool,
        fields: &mut FieldSet,
        evaluator: &mut Evaluator,
    ) -> Result<Option<Arc<Solids>>> {
        if self.bodies.is_empty() {
            return Ok(None);
        }
        let mut runners = Vec::new();
        for body in &self.bodies {
            let runner = PointRunner::new(&body.kernel, fields, evaluator)?;
            let reads = shader_access(&body.kernel).reads;
            let maps = (!reads.is_empty()).then(|| fields.only(|id| reads.contains(id)));
            runners
                .push((runner, Key::of(&(&body.kernel, maps, Bits(fields.domain.offset_meters), fields.domain.map))));
        }
        evaluator.read("solids", &self.access(), fields, |domain, fields, job| {
            let mut spaces = Vec::new();
            for (index, body) in self.bodies.iter().enumerate() {
                spaces.extend(body.extent.spaces(domain, fields, job)?.into_iter().map(|space| (index, space)));
            }
            if spaces.is_empty() {
                return Ok(None);
            }
            fields.refuse_defects()?;
            let sea_level = job.globals.sea_level_meters;
            let shaped: Vec<_> = spaces
                .iter()
                .map(|(index, space)| {
                    let (runner, key) = &runners[*index];
                    Shaped {
                        entity: &self.bodies[*index].entity,
                        space,
                        runner,
                        code_key: Key::of(&(key, sea_level.map(Bits))),
                    }
                })
                .collect();
            let mut solids = Solids::new(&shaped, domain, fields.read(&HEIGHT)?, last, job.cancel)?;
            solids.sea_level_meters = sea_level.unwrap_or(f32::MIN);
            if is_lit {
                solids.enclosures = shaped.iter().filter_map(|solid| solids.enclosure(solid.space, last)).collect();
            }
            Ok(Some(Arc::new(solids)))
        })
    }
}

/// The parts of a space's window that each become a piece. They lie on a grid of their own, and so stay put.
fn parts_of(space: &Space, domain: &Domain) -> Vec<Window> {
    if space.is_one_piece() {
        return vec![space.window];
    }
    let side =
        ((PIECE_CELLS * space.cell_meters / domain.cell_meters().max_element()) as usize).max(LEAST_PIECE_SAMPLES);
    let spans = |axis: usize| spans_of(space.window.along(axis), side);
    spans(1).flat_map(|rows| spans(0).map(move |columns| Window::spanning(columns, rows.clone()))).collect()
}

/// Cuts at each multiple of `side`, unless that would leave a single sample, which is no grid.
fn spans_of(whole: Range<usize>, side: usize) -> impl Iterator<Item = Range<usize>> {
    let cuts = move || (whole.start + 2..whole.end - 1).filter(move |sample| sample.is_multiple_of(side));
    [whole.start].into_iter().chain(cuts()).zip(cuts().chain([whole.end])).map(|(start, end)| start..end)
}

impl Solids {
    fn new(
        shaped: &[Shaped],
        domain: &Domain,
        heights: Arc<Grid>,
        last: Option<&Self>,
        cancel: &CancelFlag,
    ) -> Result<Self> {
        let land = Land::new(domain, Arc::clone(&heights));
        let layout = layout_of(&land);
        // Where holes overlap, the solid with the finest cells fills them.
        let mut owners = shaped.to_vec();
        owners.sort_by(|a, b| a.space.cell_meters.total_cmp(&b.space.cell_meters));
        let mut hole = Grid::zeros(layout.dims);
        let mut plans = Vec::new();
        for owner in owners {
            for part in parts_of(owner.space, domain) {
                let mut own = owner.space.hole.cropped(part.within(owner.space.window));
                own.merge(&hole.cropped(part), |own, taken| own * (1.0 - taken));
                plans.extend(PiecePlan::new(owner, shaped, part, &own, &heights, layout));
            }
            hole.merge_within(owner.space.window, &owner.space.hole, f32::max);
        }
        let earlier = last.map_or(&[][..], |last| &last.pieces);
        let build = |plan: PiecePlan| {
            if let Some(same) = earlier.iter().find(|piece| piece.key == plan.key) {
                return Ok(same.clone());
            }
            let land =
                earlier.iter().find(|piece| piece.land.key == plan.land_key).map(|piece| Arc::clone(&piece.land));
            Ok(Keyed { key: plan.key, value: Arc::new(plan.build(land, cancel)?) })
        };
        let pieces: Vec<Result<_>> = plans.into_par_iter().map(build).collect();
        let pieces = pieces.into_iter().collect::<Result<_>>()?;
        Ok(Self { pieces, enclosures: Vec::new(), hole: Arc::new(hole), land, layout, sea_level_meters: f32::MIN })
    }

    fn piece_at(&self, xz_meters: Vec2) -> Option<&Piece> {
        let (column, row) = self.layout.nearest(xz_meters).filter(|&(column, row)| self.hole.at(column, row) > 0.0)?;
        self.pieces.iter().map(|piece| &*piece.value).find(|piece| piece.owns(column, row))
    }

    fn enclosure(&self, space: &Space, last: Option<&Self>) -> Option<Keyed<Arc<Enclosure>>> {
        let bounds = space.bounds_over(self.layout.cropped(space.window).corners_meters(), (0.0, 0.0));
        let spacing_meters = space.probe_meters.max((bounds.high - bounds.low).xz().max_element() / MAX_PROBES_A_SIDE);
        let margin_meters = (MARGIN_PROBES + 1.0) * spacing_meters;
        let corners = [bounds.low.xz() - margin_meters, bounds.high.xz() + margin_meters];
        let window = self.layout.window_around(corners, spacing_meters)?;
        let heights = PlacedGrid::cropped(self.land.heights.read_back(), self.layout, window);
        let near: Vec<_> = self.pieces.iter().filter(|piece| piece.window.overlap(window).is_some()).collect();
        let key = Key::of(&(near, heights.key(), Bits(corners), Bits(spacing_meters)));
        if let Some(same) = last.and_then(|last| last.enclosures.iter().find(|enclosure| enclosure.key == key)) {
            return Some(same.clone());
        }
        let floors_at = |xz_meters: Vec2| match self.piece_at(xz_meters) {
            Some(piece) => piece.floors_at(xz_meters, spacing_meters / 2.0),
            None => vec![Floor { height_meters: heights.at(xz_meters), upward: 1.0, is_land: true }],
        };
        Some(Keyed { key, value: Arc::new(enclosure_within(corners, spacing_meters, &floors_at)) })
    }

    /// A window of finer land, brought back to the land that the pieces were made on wherever it comes near one.
    pub fn levelled(&self, window: &Land) -> Land {
        let own = layout_of(window);
        let land_cell_meters = self.layout.cell_meters.max_element();
        let fade_meters = 4.0 * land_cell_meters;
        let Some(around) = self.layout.window_around(own.corners_meters(), 2.0 * fade_meters) else {
            return window.clone();
        };
        let PlacedGrid { grid, layout } = PlacedGrid::cropped(&self.hole, self.layout, around);
        if !grid.values().contains(&1.0) {
            return window.clone();
        }
        let beyond = PlacedGrid { grid: grid.distances_to(|value| value > 0.0, layout.cell_meters), layout };
        let fine: &Grid = window.heights.read_back();
        let heights = Grid::from_fn(fine.dims(), |column, row| {
            let xz = own.place_of(column, row);
            let coarse = self.land.ground_at(xz).y;
            coarse + (fine.at(column, row) - coarse) * ease((beyond.at(xz) - 2.0 * land_cell_meters) / fade_meters)
        });
        Land { heights: heights.into(), ..window.clone() }
    }
}

impl Floors for Solids {
    /// A copy stays on the land if that is still there, or goes onto a solid's top if that is gentle and dry. Where it could
    /// do either, chance decides. Nothing stands on a floor that has been dug under a roof.
    fn floor_meters(&self, foot: Vec3, headroom_meters: f32, bits: u32) -> Option<f32> {
        let Some(piece) = self.piece_at(foot.xz()) else { return Some(foot.y) };
        let floors = piece.floors_at(foot.xz(), 0.0);
        let land = floors.iter().rposition(|floor| floor.is_land && floor.upward > 0.0);
        let has_room =
            |&index: &usize| floors[index + 1..].iter().all(|roof| roof.height_meters > foot.y + headroom_meters);
        let on_land = land.filter(has_room).map(|_| foot.y);
        let is_fit =
            |top: &&Floor| !top.is_land && top.upward > LEAST_UPWARD && top.height_meters > self.sea_level_meters;
        let on_top = floors.last().filter(is_fit).map(|top| top.height_meters);
        if bits & 1 == 0 { on_land.or(on_top) } else { on_top.or(on_land) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spans_cover_their_range_and_each_is_a_grid() {
        for whole in (0..20).flat_map(|start| (2..30).map(move |len| start..start + len)) {
            assert!(spans_of(whole.clone(), 8).flatten().eq(whole.clone()));
            assert!(spans_of(whole, 8).all(|span| (2..=10).contains(&span.len())));
        }
    }
}
