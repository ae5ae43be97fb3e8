//! `plates`: a continent, from plates that collide and part.

use talweg_core::Diagnostic;
use talweg_fields::{Dims, Domain, Grid, HEIGHT, Interpolation, Region, Window, levels};
use talweg_graph::{Access, Checkpoint, CoverRule, Fields, Job, Operator, Planner, Reach, Result, operator};
use talweg_scene::components::{Sea, Terrain};
use talweg_scene::schema::MaskName;
use talweg_scene::{Entity, Role, component};

use crate::bake::{Bake, bake};
use crate::strips::Kernel;

component! {
    /// A continent: ranges where plates collide, rifts where they part, and coasts with shelves. Let `fluvial` carve it.
    Plates as "plates" in Landform, Shapes, Icon("earth") {
        /// About how many plates lie on the terrain.
        count as "count": f32 = 9.0, 1..=10_000;
        /// How much of the crust is land.
        land as "land": f32 = 0.7, 0..=1;
        /// The height that the ranges are lifted to. 0 means a tenth of the terrain, up to 4,500 m.
        height_meters as "height": f32 = 0.0, 0..=100_000, "m";
        /// The width of a range, as a share of a plate's.
        range_width as "range_width": f32 = 0.18, 0.02..=0.4;
        /// The depth of the ocean past the shelves, as a share of `height`. Beside a deep one, `fluvial` raises the coast.
        ocean_depth as "ocean_depth": f32 = 0.1, 0..=10;
        /// Sinks the land toward the terrain's edge, so that the sea lies all round it.
        is_surrounded as "surrounded": bool = true;
        /// Chooses the plates and their motions.
        seed as "seed": u32 = 0, 0..=4_294_967_295_u32;
        /// A mask: where it acts. It is 1 if none is named.
        mask as "mask": MaskName = MaskName::default();
    }
}

/// Several times the iterations that the shader's loops take together.
const LOOP_BUDGET: u32 = 1024;
const HIGHEST_USUAL_METERS: f32 = 4500.0;
/// The cells across a plate that hold all of its shape.
const CELLS_A_PLATE: f32 = 340.0;
const MOST_CELLS: usize = 4096;

operator!(Plates => plan);

fn plan(planner: &mut Planner, entity: Entity, plates: Plates) -> Result<(), Diagnostic> {
    let scene = planner.scene();
    let size_meters = scene.single::<Terrain>().unwrap_or_default().size_meters;
    let usual_meters = (size_meters.max_element() / 10.0).min(HIGHEST_USUAL_METERS);
    let height_meters = if plates.height_meters > 0.0 { plates.height_meters } else { usual_meters };
    let lengths = [
        (size_meters.element_product() / plates.count).sqrt(),
        height_meters,
        plates.ocean_depth * height_meters,
        scene.single::<Sea>().map_or(0.0, |sea| sea.level_meters),
    ];
    // A float holds 24 bits of the seed.
    let seed = (talweg_core::hash_u32(plates.seed) >> 8) as f32;
    let shares = [plates.land, plates.range_width, plates.is_surrounded.into(), seed];
    let shader = planner.loader.shipped_shader("defaults/plates", Role::ELEVATION)?;
    let kernel = Kernel {
        pipeline: planner.loader.pipeline::<Bake>(&shader)?,
        shader,
        values: [lengths, shares].map(|floats| floats.map(f32::to_bits)).into(),
        textures: Vec::new(),
        seed: plates.seed,
        loop_budget: LOOP_BUDGET,
    };
    let cells = ((CELLS_A_PLATE * plates.count.sqrt()) as usize).next_power_of_two().min(MOST_CELLS);
    planner.add_step(entity, Lift { kernel, finest: Dims::square(cells + 1) });
    Ok(())
}

#[derive(Hash)]
struct Lift {
    kernel: Kernel,
    /// Finer grids are resampled from this one, since the shader is slow and has no more detail to give.
    finest: Dims,
}

struct Rises(Vec<f32>);

impl Checkpoint for Rises {
    fn size_bytes(&self) -> usize {
        size_of_val(&*self.0)
    }

    fn to_bytes(&self) -> Option<Vec<u8>> {
        Some(bytemuck::cast_slice(&self.0).to_vec())
    }

    fn from_bytes(bytes: &[u8]) -> Option<Self> {
        Some(Self(bytemuck::pod_collect_to_vec(bytes)))
    }
}

impl Operator for Lift {
    fn access(&self) -> Access {
        Access { cover_rule: CoverRule::Buries, ..Access::changing(HEIGHT, Reach::Point) }
    }

    fn run(&self, domain: &Domain, fields: &mut Fields, job: &Job) -> Result<()> {
        let grids = levels(domain.map.with_dims(self.finest));
        let finest = grids[grids.len() - 1];
        let grid = if domain.map.dims.longer_side() < finest.longer_side() { domain.map.dims } else { finest };
        // The shader runs once for the whole map, since local edits ask for many small parts of it.
        let whole = domain.on_grid(grid);
        let rises = fields.checkpoint(grid, |fields| {
            fields.on(&whole, |fields| bake(&self.kernel, false, &whole, fields, job).map(Rises))
        })?;
        // The rises are resampled as if the map did not wrap, since their opposite edges are joined only after this step.
        let wanted = Region { map: Dims { wraps: false, ..domain.map.dims }, ..domain.region() };
        let around = wanted.covered_on(grid).with_halo(2);
        let Window { first_column, first_row, dims } = around.window;
        let part = Grid::from_fn(dims, |x, y| rises.0[(first_row + y) * grid.columns + first_column + x]);
        let mut heights = part.wrapping(false).resample_between(around, wanted, Interpolation::Cubic);
        heights.merge(&*fields.read(&HEIGHT)?, |rise, height| height + rise);
        fields.write(HEIGHT, heights.wrapping(domain.dims().wraps));
        Ok(())
    }
}
