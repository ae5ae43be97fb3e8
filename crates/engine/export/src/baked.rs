//! All of an export that needs the GPU, made and waiting to be written.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::{DVec2, Vec2, Vec3};
use talweg_core::Picture;
use talweg_fields::{FieldId, Grid, HEIGHT, HOLE, Land, VELOCITY, Window};
use talweg_formats::{GeoKeys, GeoReference, PaintedMesh};
use talweg_graph::{Access, Evaluator, FieldSet, Globals, Result};
use talweg_land::shader_access;
use talweg_scatter::{Floors, Placed};
use talweg_scene::components::GameEngine;

use crate::colours::Colours;
use crate::level::layers::{self, LayerTextures};
use crate::lists::{Entries, List, TileLists};
use crate::painter::Painter;
use crate::solids::PaintedSolids;
use crate::{ExportPlan, targets};

/// The speed that a flow map's brightest level stands for.
const FASTEST_METERS_PER_SEC: f32 = 8.0;

/// Which of an export's files a `BakedExport` writes.
#[derive(Clone, PartialEq)]
pub enum Part {
    All,
    /// The files of one tile: its number from the west and from the north, and its samples of the map.
    Tile([usize; 2], Window),
    /// The files that belong to no tile. They come from a coarse copy of the whole land, and from each tile's lists.
    Overview(Vec<TileLists>),
}

pub struct BakedExport {
    pub plan: Arc<ExportPlan>,
    pub globals: Globals,

    pub land: Land,
    /// The land's fields, with the masks and other derived fields that the files hold.
    pub maps: FieldSet,
    colours: Option<Colours>,
    /// `None` if no solid touches the land. The field `hole` of `land` is theirs.
    pub solids: Option<PaintedSolids>,
    /// For each of the plan's scatters, one `Placed` for each kind of mesh. In an overview they hold no copies.
    pub scatters: Vec<Vec<Placed>>,
    /// For each of the plan's covers, the density of each kind of mesh.
    pub densities: Vec<Vec<Grid>>,
    /// It is empty until `bake_layers`.
    pub layers: Vec<LayerTextures>,
    pub part: Part,
    /// The lowest and highest value of each field in the whole land. It is empty for `Part::All`.
    pub extremes: BTreeMap<FieldId, (f32, f32)>,
}

impl BakedExport {
    pub fn bake(plan: &Arc<ExportPlan>, globals: Globals, inputs: FieldSet, evaluator: &mut Evaluator) -> Result<Self> {
        let mut maps = inputs.clone();
        for id in plan.maps() {
            evaluator.derive(&mut maps, id)?;
        }
        let colours = plan.colour.as_ref().map(|kernel| {
            let bake = |domain: &_, fields: &mut talweg_graph::Fields, job: &talweg_graph::Job| {
                Colours::bake(kernel, domain, fields, job)
            };
            evaluator.read("colours", &shader_access(kernel), &mut maps, bake)
        });
        let solids = plan.solids.build(&mut maps, evaluator)?;
        let floors = || solids.clone().map(|solids| solids as Arc<dyn Floors>);
        let scatters = plan
            .scatters
            .iter()
            .map(|(_, scatter)| scatter.place(&mut maps, floors(), evaluator))
            .collect::<Result<_>>()?;
        let densities =
            plan.covers.iter().map(|(_, cover)| cover.densities(&mut maps, evaluator)).collect::<Result<_>>()?;
        let point_colour = plan.point_colour.as_ref().filter(|_| solids.is_some());
        let painter = point_colour.map(|kernel| Painter::new(kernel, &mut maps, evaluator)).transpose()?;
        let solids = solids.map(|solids| PaintedSolids::new(solids, painter.as_ref())).transpose()?;
        // No file may be written from what a lost device gives.
        evaluator.read("maps", &Access::default(), &mut maps.clone(), |_, _, _| {
            maps.read_back();
            Ok(())
        })?;
        let colours = colours.transpose()?;
        let mut land = inputs.land().value;
        land.fields.extend(solids.iter().map(|painted| (HOLE, Arc::clone(&painted.solids.hole).into())));
        Ok(Self {
            plan: Arc::clone(plan),
            globals,
            land,
            maps,
            colours,
            solids,
            scatters,
            densities,
            layers: Vec::new(),
            part: Part::All,
            extremes: BTreeMap::new(),
        })
    }

    /// Makes an export without the GPU, for the files of a `World` that need no shader.
    pub fn without_colours(plan: &Arc<ExportPlan>, globals: Globals, maps: FieldSet, part: Part) -> Self {
        let land = maps.land().value;
        Self {
            plan: Arc::clone(plan),
            globals,
            land,
            maps,
            colours: None,
            solids: None,
            scatters: plan.scatters.iter().map(|(_, scatter)| Placed::kinds_of(&scatter.settings)).collect(),
            densities: Vec::new(),
            layers: Vec::new(),
            part,
            extremes: BTreeMap::new(),
        }
    }

    /// Bakes the textures of an engine's layers. No tile needs them.
    pub fn bake_layers(&mut self, evaluator: &mut Evaluator) -> Result<()> {
        if let Some(kernel) = self.plan.point_colour.as_ref().filter(|_| self.plan.level.is_some()) {
            self.layers = layers::bake(&Painter::new(kernel, &mut self.maps.clone(), evaluator)?)?;
        }
        Ok(())
    }

    /// The water's velocity as a flow map, in which 128 is still.
    pub fn velocity_map(&self) -> Picture {
        let [east, south] = VELOCITY.each_ref().map(|id| self.maps.get_or_zeros(id));
        let level = |speed: f32| (128.0 + 127.0 * (speed / FASTEST_METERS_PER_SEC).clamp(-1.0, 1.0)).round() as u8;
        let dims = self.land.window.dims;
        Picture::from_fn(dims.columns, dims.rows, |x, y| [level(east.at(x, y)), level(south.at(x, y)), 0, 0])
    }

    pub(crate) fn height_extremes_meters(&self) -> (f32, f32) {
        self.extremes_of(&HEIGHT)
    }

    /// The entries of `list`: for an overview, those that the tiles have left on disk, and otherwise `computed`.
    pub fn entries<'a>(&'a self, list: List, computed: impl Iterator<Item = String> + 'a) -> Entries<'a> {
        match &self.part {
            Part::Overview(tiles) => Box::new(tiles.iter().flat_map(move |tile| tile.read(list, &*self.plan.storage))),
            _ => Box::new(computed.map(Ok)),
        }
    }

    pub fn is_overview(&self) -> bool {
        matches!(self.part, Part::Overview(_))
    }

    /// The tiles to write, each with its window within this export's grids.
    pub fn windows(&self) -> Vec<([usize; 2], Window)> {
        match self.part {
            Part::All => self.tiles_on_map().map(|(place, tile)| (place, tile.within(self.land.window))).collect(),
            Part::Tile(place, window) => vec![(place, window.within(self.land.window))],
            Part::Overview(_) => Vec::new(),
        }
    }

    /// The samples of the map that the whole export has.
    pub fn exported(&self) -> Window {
        self.plan.window.map_or(Window::whole(self.plan.dims()), |region| region.window)
    }

    /// Takes some samples of the export's own grid to those of the map.
    pub fn on_map(&self, window: Window) -> Window {
        let Window { first_column, first_row, .. } = self.exported();
        Window { first_column: first_column + window.first_column, first_row: first_row + window.first_row, ..window }
    }

    fn tiles_on_map(&self) -> impl Iterator<Item = ([usize; 2], Window)> {
        self.plan.tiling.windows().map(|(place, tile)| (place, self.on_map(tile)))
    }

    /// The middle of what is exported, measured from the terrain's middle, and its size.
    pub fn middle_and_size_meters(&self) -> (Vec2, Vec2) {
        match self.plan.window {
            Some(region) => self.maps.domain.on_region(region).middle_and_size_meters(),
            None => (Vec2::ZERO, self.land.lattice.size_meters),
        }
    }

    /// The place that positions are measured from. An engine takes a window for a terrain of its own.
    pub fn origin_meters(&self) -> Vec2 {
        if self.plan.engine == GameEngine::None { Vec2::ZERO } else { self.middle_and_size_meters().0 }
    }

    /// Takes a position that is measured from the terrain's middle into the engine's axes and units.
    pub fn to_engine(&self) -> impl Fn(Vec3) -> Vec3 + use<> {
        let axes = targets::axes(self.plan.engine, &self.extent());
        let [origin, half_size] =
            [self.origin_meters(), self.middle_and_size_meters().1 / 2.0].map(|xz| Vec3::new(xz.x, 0.0, xz.y));
        move |position| axes.units_per_meter as f32 * (axes.position)(position - origin, half_size)
    }

    /// The meshes of the solids that go into one tile's file: those whose middles lie in `window`.
    pub fn solid_meshes(&self, window: Window, has_every_level: bool) -> Vec<PaintedMesh> {
        let Some(solids) = &self.solids else { return Vec::new() };
        let dims = self.land.window.dims;
        let exported = self.exported().within(self.land.window);
        let next_corner = window.corner() + Vec2::from(self.plan.tiling.spacing().map(|samples| samples as f32));
        let is_in_tile = |xz_meters: Vec2| {
            let cell = self.land.uv_of(xz_meters) * dims.cells();
            let cell = cell.clamp(exported.corner(), exported.corner() + exported.dims.cells() - 0.5);
            self.part != Part::All || (cell.cmpge(window.corner()).all() && cell.cmplt(next_corner).all())
        };
        solids.meshes(self.origin_meters(), has_every_level, is_in_tile)
    }

    pub fn colours(&self) -> &Colours {
        self.colours.as_ref().expect("a plan with a painted item has the colour shader")
    }

    /// Where the export's grids lie, by the first georeferenced heightmap. Without one, the coordinates are metres from
    /// the terrain's middle.
    pub fn place(&self) -> GeoReference {
        let mut heightmaps = self.plan.heightmaps.iter();
        let placed = heightmaps
            .find_map(|placed| Some(placed.dem.place.as_ref()?.through(placed.uv_from_map_uv(&self.maps.domain))));
        let extent = self.land.lattice.size_meters.as_dvec2();
        let whole =
            placed.unwrap_or_else(|| GeoReference::upright(extent * DVec2::new(-0.5, 0.5), extent, GeoKeys::default()));
        if self.maps.domain.is_whole() {
            return whole;
        }
        let corner = self.land.window.corner().as_dvec2();
        let cells = self.land.window.dims.cells().as_dvec2();
        let map_cells = self.land.lattice.dims.cells().as_dvec2();
        whole.through(talweg_exact::placement(cells / map_cells, 0.0, corner / map_cells))
    }

    /// The splat layers, from 0, that have any weight anywhere.
    pub fn layers_in_use(&self) -> Vec<usize> {
        let is_used = |layer: &usize| {
            self.colours.iter().any(|colours| colours.splats[layer / 4].pixels.iter().any(|pixel| pixel[layer % 4] > 0))
        };
        (0..8).filter(is_used).collect()
    }

    fn extremes_of(&self, id: &FieldId) -> (f32, f32) {
        self.extremes.get(id).copied().unwrap_or_else(|| self.maps.get_or_zeros(id).range())
    }

    /// The values that 0 and 65,535 stand for in a 16-bit map of the field.
    pub fn range_of(&self, id: &FieldId) -> (f32, f32) {
        self.plan.fixed_range(id).unwrap_or_else(|| id.scale().spanning(self.extremes_of(id)))
    }

    pub fn extent(&self) -> targets::Extent {
        let size_meters = self.middle_and_size_meters().1.as_dvec2();
        targets::Extent { tiling: self.plan.tiling, size_meters, range_meters: self.range_of(&HEIGHT) }
    }

    pub fn mesh_error_meters(&self) -> f32 {
        self.plan.mesh_error_for(self.extremes_of(&HEIGHT))
    }
}
