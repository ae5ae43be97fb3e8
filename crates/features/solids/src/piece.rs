//! The closed mesh that fills one part of a hole, at each level of detail.

use std::sync::{Arc, OnceLock};

use glam::{Vec2, Vec3, Vec3Swizzles};
use rayon::prelude::*;
use talweg_core::{Bits, CancelFlag, Key, Keyed};
use talweg_fields::{Grid, Window};
use talweg_graph::Result;
use talweg_land::PointRunner;
use talweg_scene::Bounds;
use talweg_scene::solid_mesh::{Level, PieceMesh};

use crate::contour::{Contour, Lattice, MAX_CELLS};
use crate::floors::{Floor, TriangleIndex};
use crate::land_distance::{LandDistance, MARGIN_CELLS};
use crate::mesh::mesh_of;
use crate::placed_grid::{Layout, PlacedGrid};
use crate::sampler::{COLLAR_LAND_CELLS, SINKING_CELLS, Sampler};
use crate::space::Space;

const MAX_LEVELS: usize = 4;
/// The coarsest level has at least this many cells along the piece's longest side.
const LEAST_CELLS: f32 = 14.0;
/// The lattice of distances to the land has at most this many cells along a box's longest side.
const MAX_LAND_CELLS: f32 = 64.0;

pub struct Piece {
    pub entity: String,
    pub mesh: Arc<PieceMesh>,
    /// The land's samples around the piece, and for each of them 1 if this piece replaces it.
    pub(crate) window: Window,
    pub(crate) hole: Grid,
    pub(crate) land: Keyed<Arc<LandDistance>>,
    indices: [OnceLock<TriangleIndex>; MAX_LEVELS],
}

/// A space with its code.
#[derive(Clone, Copy)]
pub(crate) struct Shaped<'a> {
    pub entity: &'a str,
    pub space: &'a Space,
    pub runner: &'a PointRunner,
    /// The hash of the code and all that it reads.
    pub code_key: Key,
}

/// All that a piece is made from.
pub(crate) struct PiecePlan<'a> {
    owner: Shaped<'a>,
    /// Every solid that reaches into the piece, in order.
    solids: Vec<Shaped<'a>>,
    window: Window,
    hole: Grid,
    heights: PlacedGrid,
    edges_meters: [Vec2; 2],
    /// The part of the owner's space that the piece has.
    fine: Bounds,
    level_count: usize,
    land_cell_meters: f32,
    pub land_key: Key,
    pub key: Key,
}

/// How far a level reaches past the samples of its hole.
fn reach_meters(layout: Layout, cell_meters: f32) -> f32 {
    COLLAR_LAND_CELLS * layout.cell_meters.max_element() + (SINKING_CELLS + 0.5) * cell_meters
}

fn corners_of_hole(hole: &Grid, layout: Layout) -> Option<[Vec2; 2]> {
    let samples = Window::whole(hole.dims()).samples().filter(|&(column, row)| hole.at(column, row) > 0.0);
    let places = samples.map(|(column, row)| [layout.place_of(column, row); 2]);
    places.reduce(|[low, high], [place, _]| [low.min(place), high.max(place)])
}

impl<'a> PiecePlan<'a> {
    /// The piece that fills the samples of `part` where `hole` is 1. `None` if there are none.
    pub fn new(
        owner: Shaped<'a>,
        all: &[Shaped<'a>],
        part: Window,
        hole: &Grid,
        heights: &Grid,
        layout: Layout,
    ) -> Option<Self> {
        let corners = corners_of_hole(hole, layout.cropped(part))?;
        let cell_meters = owner.space.cell_meters;
        let own_size = owner.space.own_box.high - owner.space.own_box.low;
        let narrowest_meters =
            if owner.space.is_one_piece() { own_size.max_element() } else { 8.0 * own_size.min_element() };
        let levels = 1..MAX_LEVELS;
        let level_count =
            1 + levels.take_while(|level| narrowest_meters >= LEAST_CELLS * cell_meters * (1 << level) as f32).count();
        let mut land_cell_meters = 2.0 * cell_meters;
        if owner.space.is_one_piece() {
            land_cell_meters = land_cell_meters.max(own_size.max_element() / MAX_LAND_CELLS);
        }
        let coarsest_reach = reach_meters(layout, cell_meters * (1 << (level_count - 1)) as f32);
        let window = layout.window_around(corners, coarsest_reach + MARGIN_CELLS * land_cell_meters)?;
        let heights = PlacedGrid::cropped(heights, layout, window);
        let mut own_hole = Grid::zeros(heights.layout.dims);
        let shared = part.overlap(window)?;
        own_hole.merge_within(shared.within(window), &hole.cropped(shared.within(part)), f32::max);

        let finest_reach = reach_meters(layout, cell_meters);
        let fine =
            owner.space.bounds_over([corners[0] - finest_reach, corners[1] + finest_reach], heights.grid.range());
        let reaches_in = |other: &&Shaped| {
            let near = layout.window_around(corners, coarsest_reach).and_then(|near| near.overlap(other.space.window));
            near.is_some_and(|near| {
                other.space.hole.rows_in(near.within(other.space.window)).any(|row| row.contains(&1.0))
            })
        };
        let solids: Vec<_> = all.iter().filter(reaches_in).copied().collect();
        let land_key = Key::of(&(heights.key(), Bits([fine.low, fine.high]), Bits(land_cell_meters)));
        let keys: Vec<_> = solids
            .iter()
            .map(|solid| (solid.code_key, solid.space.key_over(heights.layout.corners_meters())))
            .collect();
        let hole_key = Key::of_bytes(bytemuck::cast_slice(own_hole.values()));
        let edges_meters = layout.corners_meters();
        let key = Key::of(&(
            owner.entity,
            Bits(cell_meters),
            level_count,
            land_key,
            keys,
            window,
            hole_key,
            Bits(edges_meters),
        ));
        Some(Self {
            owner,
            solids,
            window,
            hole: own_hole,
            heights,
            edges_meters,
            fine,
            level_count,
            land_cell_meters,
            land_key,
            key,
        })
    }

    /// `land` is that of an earlier piece with this `land_key`, if there is one.
    pub fn build(self, land: Option<Arc<LandDistance>>, cancel: &CancelFlag) -> Result<Piece> {
        let land =
            land.unwrap_or_else(|| Arc::new(LandDistance::new(self.heights.clone(), self.fine, self.land_cell_meters)));
        let layout = self.heights.layout;
        let beyond_hole = PlacedGrid { grid: self.hole.distances_to(|value| value > 0.0, layout.cell_meters), layout };
        let solids: Vec<_> = self.solids.iter().map(|solid| (solid.space, solid.runner)).collect();
        let level = |level: usize| {
            let cell_meters = self.owner.space.cell_meters * (1 << level) as f32;
            let Self { edges_meters, .. } = self;
            let sampler =
                Sampler { land: &land, solids: &solids, beyond_hole: &beyond_hole, edges_meters, cell_meters, cancel };
            let lattice = self.lattice(cell_meters);
            let Some(contour) = Contour::find(&lattice, &sampler)? else {
                let cause =
                    format!("the surface of `{}` passes through more than {MAX_CELLS} cells", self.owner.entity);
                return Err(self.owner.runner.error(format!("{cause}; make it smoother, or lower its `cells`")));
            };
            mesh_of(&contour, &sampler, cell_meters)
        };
        // The finest level's error is the one to report, whichever thread comes to one first.
        let levels: Vec<Result<Level>> = (0..self.level_count).into_par_iter().map(level).collect();
        let levels = levels.into_iter().collect::<Result<Vec<_>>>()?;
        let mut bounds = Bounds { low: self.fine.low, high: self.fine.low };
        let mut positions = levels
            .iter()
            .flat_map(|level| level.visible_indices().iter().map(|&index| level.vertices[index as usize].position));
        if let Some(first) = positions.next() {
            let widened = |bounds: Bounds, at: Vec3| Bounds { low: bounds.low.min(at), high: bounds.high.max(at) };
            bounds = positions.fold(Bounds { low: first, high: first }, widened);
        }
        Ok(Piece {
            entity: self.owner.entity.to_owned(),
            mesh: Arc::new(PieceMesh { levels, bounds }),
            window: self.window,
            hole: self.hole,
            land: Keyed { key: self.land_key, value: land },
            indices: Default::default(),
        })
    }

    /// Cells are cubes within the owner's space. Around it there is mostly bare land, which larger ones follow as well.
    fn lattice(&self, cell_meters: f32) -> Lattice {
        let layout = self.heights.layout;
        let [low, high] = corners_of_hole(&self.hole, layout).expect("`new` has found a sample of the hole");
        let reach = reach_meters(layout, cell_meters);
        let corners = [
            (low - reach).max(self.edges_meters[0] - cell_meters),
            (high + reach).min(self.edges_meters[1] + cell_meters),
        ];
        let near = layout.window_around(corners, 0.0).unwrap_or(Window::whole(layout.dims));
        let land_range = self.heights.grid.cropped(near).range();
        let mut whole = Bounds::over(corners[0], corners[1], land_range);
        let mut widest = Vec3::new(layout.cell_meters.x / 2.0, f32::MAX, layout.cell_meters.y / 2.0);
        for solid in &self.solids {
            let bounds = solid.space.bounds_over(corners, land_range);
            whole.low.y = whole.low.y.min(bounds.low.y);
            whole.high.y = whole.high.y.max(bounds.high.y);
            // A finer solid has a piece of its own, and a coarser one keeps its detail in this.
            if !std::ptr::eq(solid.space, self.owner.space) {
                widest = widest.min(Vec3::splat(solid.space.cell_meters));
            }
        }
        whole.low.y -= 2.0 * cell_meters;
        whole.high.y += cell_meters;
        // However far apart two solids are in height, the planes between them stay few.
        widest = widest.max((whole.high - whole.low) / 256.0).max(Vec3::splat(cell_meters));
        let planes = |axis: usize| {
            let fine = [self.fine.low[axis], self.fine.high[axis]];
            Lattice::planes(fine, [whole.low[axis], whole.high[axis]], cell_meters, widest[axis])
        };
        Lattice([0, 1, 2].map(planes))
    }
}

impl Piece {
    /// Whether this piece replaces a sample of the land.
    pub(crate) fn owns(&self, column: usize, row: usize) -> bool {
        self.window.contains(column, row) && self.hole.values()[self.window.index_of(column, row)] > 0.0
    }

    /// Where an upright line meets the surface, lowest first, at the coarsest level that has cells of up to `cell_meters`.
    pub(crate) fn floors_at(&self, xz_meters: Vec2, cell_meters: f32) -> Vec<Floor> {
        let PieceMesh { levels, bounds } = &*self.mesh;
        let number = levels.iter().rposition(|level| level.cell_meters <= cell_meters).unwrap_or(0);
        let level = &levels[number];
        let index = self.indices[number].get_or_init(|| TriangleIndex::new(level, [bounds.low.xz(), bounds.high.xz()]));
        index.floors_at(level, xz_meters)
    }
}
