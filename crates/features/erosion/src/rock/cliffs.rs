//! `cliffs`: scarp retreat by undercutting.
//!
//! Soft rock wears back by the same distance at every height. A hard bed hardly wears, but stands only as far out as the soft
//! rock under it still does. So it ends in a wall, and the soft rock above is stripped off its top. What falls from the wall
//! rests against it as scree. That is a shape, and is worked out as one, with no steps of time.

use glam::Vec2;
use talweg_core::{Bits, Diagnostic, hash_u32};
use talweg_exact::ExactMath;
use talweg_fields::{DEPOSIT, Dims, Domain, FieldId, Grid, HEIGHT, MAX_HEIGHT_METERS, WEAR, ease};
use talweg_graph::{Access, Fields, Global, Job, Operator, Planner, Reach, Result, add_wear_and_deposit, operator};
use talweg_scene::components::Terrain;
use talweg_scene::schema::MaskName;
use talweg_scene::{Advice, Entity, Scene, Undercut, component, hook};

use super::beds::{Strata, datum_of, hard_bed_at};
use crate::noise::octave;

component! {
    /// Slopes retreat through the soft `strata`, and undercut the hard ones. That leaves mesas and buttes, with walls and scree.
    Cliffs as "cliffs" in Erosion,
        Erodes, Undercuts(Undercut::SoftBeds), Needs("strata"), UsualLength("retreat", Cliffs::USUAL_RETREAT_METERS), SizedFor(4000.0),
        Icon("cloud-rain")
    {
        /// How far the soft beds wear back. `auto` is 80 m, or 4% of a terrain under 2 km.
        retreat_meters as "retreat": Option<f32> = None, 0..=1_000_000, "m";
        /// Of the faces of hard beds.
        wall_angle_degrees as "wall_angle": f32 = 82.0, 45..=89, "°";
        /// The slope at which scree rests, and the steepest that soft beds stand at. `auto` is 35°, or with `retreat` also `auto`, the land's mean slope if that is steeper.
        talus_angle_degrees as "talus_angle": Option<f32> = None, 10..=45, "°";
        /// The share of a wall that its own fallen rock buries.
        scree as "scree": f32 = 0.3, 0..=0.9;
        /// How far the soft beds are hollowed out under each wall, as a solid. It changes no heights.
        undercut_meters as "undercut": f32 = 0.0, 0..=10_000, "m";
        /// How ragged the walls are, with alcoves and buttresses.
        roughness as "roughness": f32 = 0.5, 0..=1;
        /// Chooses where.
        seed as "seed": u32 = 0, 0..=4_294_967_295_u32;
        /// A mask: 1 where the land is left as it is.
        protect as "protect": MaskName = MaskName::default();
        /// A mask: where it acts. It is 1 if none is named.
        mask as "mask": MaskName = MaskName::default();
    }
}

hook!(Cliffs: Advises(advise));

impl Cliffs {
    pub const USUAL_RETREAT_METERS: f32 = 80.0;

    pub fn retreat_meters_on(&self, terrain_meters: f32) -> f32 {
        self.retreat_meters.unwrap_or(Self::USUAL_RETREAT_METERS.min(0.04 * terrain_meters))
    }
}

fn advise(scene: &Scene, _: Entity) -> Option<Advice> {
    scene.single::<Strata>().is_none().then(|| Advice::new("retreat", "`cliffs` do nothing without `strata`"))
}

/// The sizes at which a wall is ragged, as shares of the beds' thickness.
const JOINT_SIZES: [f32; 3] = [0.7, 0.25, 0.09];
/// How deep a wall's raggedness is, as a share of its size.
const JOINT_DEPTH: f32 = 0.45;
const MAX_JOINTS_A_SIDE: f32 = 2048.0;
/// Land that is gentler than this wears back less, and a plain not at all.
const RETREATING_SLOPE: f32 = 0.3;
/// Soft rock that is gentler than this has no scarp to wear back, so a hard bed just thins out over it.
const LEAST_SCARP_SLOPE: f32 = 0.02;
const USUAL_TALUS_DEGREES: f32 = 35.0;

operator!(Cliffs => plan);

fn plan(planner: &mut Planner, entity: Entity, settings: Cliffs) -> Result<(), Diagnostic> {
    let protect = planner.field_in::<Cliffs>(entity, "protect")?;
    let terrain = planner.scene().single::<Terrain>().unwrap_or_default();
    let retreat_meters = settings.retreat_meters_on(terrain.size_meters.max_element());
    // The undercut is a solid's, and changing it must not build the land again.
    let settings = Cliffs { undercut_meters: 0.0, ..settings };
    if let Some(strata) = planner.scene().single::<Strata>()
        && retreat_meters > 0.0
    {
        let scene_grid = planner.scene_grid();
        planner
            .add_step(entity, Retreat { settings, retreat_meters: Bits(retreat_meters), strata, protect, scene_grid });
    }
    Ok(())
}

#[derive(Hash)]
struct Retreat {
    settings: Cliffs,
    retreat_meters: Bits<f32>,
    strata: Strata,
    protect: Option<FieldId>,
    scene_grid: Dims,
}

impl Retreat {
    fn talus_degrees(&self) -> f32 {
        self.settings.talus_angle_degrees.unwrap_or(USUAL_TALUS_DEGREES)
    }

    /// The least slope of walls and scree. The default settings would level land that is steeper than scree throughout,
    /// so with them it is the land's mean slope.
    fn least_slope(&self, fields: &mut Fields) -> Result<f32> {
        let Cliffs { retreat_meters, talus_angle_degrees, .. } = self.settings;
        if retreat_meters.is_some() || talus_angle_degrees.is_some() {
            return Ok(0.0);
        }
        Ok(fields.relief(self.scene_grid)?.mean_slope)
    }

    /// The land with each slope moved into the hill behind it.
    fn worn_back(&self, land: &Grid, domain: &Domain) -> Grid {
        let Cliffs { roughness, seed, .. } = self.settings;
        let Bits(retreat_meters) = self.retreat_meters;
        let dims = domain.dims();
        let size_meters = domain.map.size_meters;
        let shrunk = land.shrunk(retreat_meters, domain.cell_meters());
        let window_meters = size_meters * (dims.cells() / domain.map.dims.cells());
        // An even retreat would leave every alcove a perfect arc.
        let features = (size_meters / retreat_meters).clamp(Vec2::ONE, Vec2::splat(MAX_JOINTS_A_SIDE));
        let [east, south] = [8, 9]
            .map(|salt| octave(domain.region(), features, 0.6 * roughness * retreat_meters, hash_u32(seed) ^ salt));
        Grid::from_fn(dims, |x, y| {
            let uv = dims.uv_of(x, y) + Vec2::new(east.at(x, y), south.at(x, y)) / window_meters;
            let loss = (land.at(x, y) - shrunk.sample(uv)).max(0.0);
            land.at(x, y) - loss * ease(loss / (RETREATING_SLOPE * retreat_meters))
        })
    }

    /// Noise for the walls: the metres by which each stands further out than a smooth one would.
    fn buttresses(&self, domain: &Domain) -> Grid {
        let mut sum = Grid::zeros(domain.dims());
        for (share, salt) in JOINT_SIZES.into_iter().zip(0_u32..) {
            let meters = share * self.strata.thickness_meters;
            let features = (domain.map.size_meters / meters).clamp(Vec2::ONE, Vec2::splat(MAX_JOINTS_A_SIDE));
            let depth = (self.settings.roughness * JOINT_DEPTH * meters).min(self.retreat_meters.0 / 2.0);
            let joints = octave(domain.region(), features, depth, hash_u32(self.settings.seed) ^ salt);
            sum.merge(&joints, |sum, joint| sum + joint);
        }
        sum
    }

    /// The rock that is left, and the surface with its scree.
    fn retreated(&self, land: &Grid, least_slope: f32, domain: &Domain, job: &Job) -> Result<(Grid, Grid)> {
        let Cliffs { wall_angle_degrees, scree, .. } = self.settings;
        let Bits(retreat_meters) = self.retreat_meters;
        let [wall_slope, talus_slope] =
            [wall_angle_degrees, self.talus_degrees()].map(|degrees| degrees.to_radians().exact_tan().max(least_slope));
        let cell = domain.cell_meters();
        let datum = datum_of(&self.strata, domain);
        let mut soft = self.worn_back(land, domain).slope_limited(talus_slope, cell);
        // Nothing wears back under the sea, or below it.
        let sea_level = job.globals.sea_level_meters.unwrap_or(f32::MIN);
        soft.merge(land, |soft, land| soft.max(land.min(sea_level)));
        job.cancel.check()?;

        let buttresses = self.buttresses(domain);
        let bedding = Grid::from_fn(domain.dims(), |x, y| soft.at(x, y) - datum.at(x, y));
        let rock = Grid::from_fn(domain.dims(), |x, y| {
            let slope = bedding.gradient_and_curvature(x, y, cell).0.length().max(LEAST_SCARP_SLOPE);
            let supported = bedding.at(x, y) + buttresses.at(x, y) * (slope - LEAST_SCARP_SLOPE);
            let (base, top) = hard_bed_at(&self.strata, supported.min(bedding.at(x, y)));
            let standing = (base + (supported - base) / slope * wall_slope).min(top) + datum.at(x, y);
            soft.at(x, y).max(standing.min(land.at(x, y)))
        });
        drop((bedding, buttresses));
        job.cancel.check()?;

        let mut tops = rock.clone();
        tops.merge(&soft, |rock, soft| {
            // An apron holds no more than half of the rock that has fallen from its wall.
            let wall = rock - soft;
            if wall > 0.0 {
                -(soft + (scree * wall).min((0.25 * retreat_meters * wall * talus_slope).sqrt()))
            } else {
                MAX_HEIGHT_METERS
            }
        });
        let mut surface = tops.slope_limited(talus_slope, cell);
        surface.merge(&rock, |negated, rock| rock.max(-negated));
        Ok((rock, surface))
    }
}

impl Operator for Retreat {
    fn access(&self) -> Access {
        // The reach covers the retreat and its unevenness, and then the run of the talus slope under a wall.
        let run_meters = self.strata.thickness_meters / self.talus_degrees().to_radians().exact_tan();
        let reach = Reach::Meters(2.0 * self.retreat_meters.0 + 2.0 * run_meters);
        let reading = Access::reading(self.protect.iter().cloned().chain([HEIGHT]), reach);
        Access { updates: vec![WEAR, DEPOSIT], ..reading.writing(HEIGHT).with_global(Global::SeaLevel) }
    }

    fn run(&self, domain: &Domain, fields: &mut Fields, job: &Job) -> Result<()> {
        fields.refuse_defects()?;
        let land = fields.read(&HEIGHT)?;
        let (mut cut, mut laid) = self.retreated(&land, self.least_slope(fields)?, domain, job)?;
        laid.merge(&cut, |surface, rock| surface - rock);
        cut.merge(&land, |rock, land| land - rock);
        if let Some(id) = &self.protect {
            let protected = fields.read_as_mask(id)?;
            for grid in [&mut cut, &mut laid] {
                grid.merge(protected.read_back(), |meters, share| meters * (1.0 - share));
            }
        }
        let [moved, left] =
            [&cut, &laid].map(|meters| meters.sum() * f64::from(domain.cell_meters().element_product()));
        job.count("moved", moved);
        job.count("carried_off", moved - left);
        fields.write(HEIGHT, Grid::from_fn(domain.dims(), |x, y| land.at(x, y) - cut.at(x, y) + laid.at(x, y)));
        add_wear_and_deposit(cut, laid, fields)
    }
}
