//! The landforms: steps that each add one shape of `talweg::landform` to the land.

use std::sync::Arc;

use glam::{Vec2, Vec4};
use talweg_core::{Bits, Diagnostic};
use talweg_fields::{Dims, Domain, Grid, HEIGHT, MAX_HEIGHT_METERS};
use talweg_graph::{Access, CoverRule, Fields, Job, Operator, Placing, Planner, Reach, Result, operator};
use talweg_loader::{TextureInput, UserImage};
use talweg_scene::components::{Sea, Terrain};
use talweg_scene::schema::MaskName;
use talweg_scene::{Entity, Outline, Points, Role, component, nearest_on_segment};

use super::layer::with_sound_heights;
use crate::bake::{Bake, BakedGrid, bake_grid};
use crate::strips::Kernel;

/// The map of a range's crest has this many samples a side, whatever the terrain's grid.
const CREST_SAMPLES: usize = 513;
/// How far the crest's distance map extends from the crest, in radii. The foothills end before that.
const CREST_MARGIN: f32 = 1.8;
/// A range's crest is thinned out to about this many points.
const MAX_CREST_POINTS: usize = 200;
/// The loop budget of the landform shader: several times the octaves of noise that any landform takes.
const LOOP_BUDGET: u32 = 512;

/// The kind of landform. `defaults/landform.wgsl` depends on the order of the variants.
#[derive(Clone, Copy)]
enum Form {
    Mountain,
    Range,
    Volcano,
    Crater,
    Mesa,
    Island,
    Fault,
}

/// The parameters of `defaults/landform.wgsl`.
struct Landform {
    form: Form,
    place: [f32; 4],
    shape: [f32; 4],
    extra: Vec2,
    seed: u32,
}

/// Declares a landform that is placed by its middle, with at most one extra setting.
macro_rules! landform {
    (
        $(#[doc = $doc:literal])+ $form:ident as $name:literal, radius $radius:literal, height $height:literal;
        $($(#[doc = $extra_doc:literal])+ $extra:ident as $extra_name:literal = $default:literal, $low:literal..=$high:literal;)?
    ) => {
        component! {
            $(#[doc = $doc])+
            $form as $name in Landform, Landform, SizedFor(1000.0), Icon("mountain-snow") {
                /// The x and z of its middle. It travels with the terrain's pan.
                position_meters as "position": Vec2 = Vec2::ZERO, -1e9..=1e9, "m";
                /// From its middle to its edge.
                radius_meters as "radius": f32 = $radius, 0.001..=10_000_000, "m";
                /// From its lowest to its highest. Below 0, it is turned upside down.
                height_meters as "height": f32 = $height, -100_000..=100_000, "m";
                /// Turns it clockwise.
                rotation_degrees as "rotation": f32 = 0.0, -360..=360, "°";
                /// Its length from west to east over its width, before it is turned.
                stretch as "stretch": f32 = 1.0, 0.1..=10;
                $($(#[doc = $extra_doc])+ $extra as $extra_name: f32 = $default, $low..=$high;)?
                /// How far it strays from the bare form.
                roughness as "roughness": f32 = 0.6, 0..=1;
                /// Chooses how.
                seed as "seed": u32 = 0, 0..=4_294_967_295_u32;
                /// Keeps its effect within its `reach`. If not, all the land is built again from it.
                is_local as "local": bool = false;
                /// How far past its outline the land may change. 0 means three times its radius, or a 32nd of the terrain if that is more.
                reach_meters as "reach": f32 = 0.0, 0..=10_000_000, "m";
                /// A mask: where it acts. It is 1 if none is named.
                mask as "mask": MaskName = MaskName::default();
            }
        }

        operator!($form => |planner: &mut Planner, entity, settings: $form| {
            let $form { position_meters, radius_meters, height_meters, rotation_degrees, stretch, roughness, seed, .. } = settings;
            let sea_level_meters = planner.scene().single::<Sea>().filter(|_| matches!(Form::$form, Form::Island));
            let landform = Landform {
                form: Form::$form,
                place: [position_meters.x, position_meters.y, radius_meters, radius_meters / stretch],
                shape: [height_meters, rotation_degrees.to_radians(), roughness, 0.0 $(+ settings.$extra)?],
                extra: Vec2::splat(sea_level_meters.unwrap_or_default().level_meters),
                seed,
            };
            let unused = planner.loader.plain_image(0);
            let spread = if matches!(Form::$form, Form::Crater) { 2.0 } else { 1.0 };
            let outline = Outline::disc(position_meters, spread * radius_meters * stretch.recip().max(1.0));
            landform.add_step(planner, entity, outline, TextureInput::Image(unused))
        });
    };
}

landform! {
    /// A peak with spurs.
    Mountain as "mountain", radius 350.0, height 200.0;
}

landform! {
    /// A concave cone with a crater in its top.
    Volcano as "volcano", radius 400.0, height 180.0;
    /// The radius of that crater, as a share of the whole.
    vent as "vent" = 0.1, 0..=0.8;
}

landform! {
    /// An impact crater. Its radius is that of its rim, and what was thrown out reaches twice as far.
    Crater as "crater", radius 150.0, height 50.0;
    /// The height of a peak in its middle, as a share of its depth.
    peak as "peak" = 0.0, 0..=1;
}

landform! {
    /// A flat top on walls, over an apron.
    Mesa as "mesa", radius 250.0, height 90.0;
    /// The share of its height that is cliff.
    wall as "wall" = 0.5, 0..=1;
}

landform! {
    /// Hills within a coast at the sea's level. It shows wherever it is higher than the land below, so lay it on a sea floor.
    Island as "island", radius 300.0, height 110.0;
}

landform! {
    /// A scarp from west to east that faces south, before it is turned. It dies away toward both ends.
    Fault as "fault", radius 450.0, height 70.0;
    /// The width of the scarp, as a share of the radius.
    scarp as "scarp" = 0.12, 0.001..=1;
}

component! {
    /// A chain of peaks along a curve.
    Range as "range" in Landform, Landform, SizedFor(1000.0), Icon("mountain-snow") {
        /// The x and z of each point that its crest passes through. They travel with the terrain's pan.
        points as "points": Points = Points::default();
        /// From its crest to its foot.
        radius_meters as "radius": f32 = 220.0, 0.001..=10_000_000, "m";
        /// Of its highest peaks. Below 0, it is a valley.
        height_meters as "height": f32 = 160.0, -100_000..=100_000, "m";
        /// How far it strays from an even ridge.
        roughness as "roughness": f32 = 0.6, 0..=1;
        /// Chooses how.
        seed as "seed": u32 = 0, 0..=4_294_967_295_u32;
        /// Keeps its effect within its `reach`. If not, all the land is built again from it.
        is_local as "local": bool = false;
        /// How far past its outline the land may change. 0 means three times its radius, or a 32nd of the terrain if that is more.
        reach_meters as "reach": f32 = 0.0, 0..=10_000_000, "m";
        /// A mask: where it acts. It is 1 if none is named.
        mask as "mask": MaskName = MaskName::default();
    }
}

operator!(Range => plan_range);

fn plan_range(planner: &mut Planner, entity: Entity, range: Range) -> Result<(), Diagnostic> {
    let curve = range.points.curve((MAX_CREST_POINTS / range.points.0.len().max(1)).clamp(1, 12));
    let kept = curve.iter().step_by(curve.len() / MAX_CREST_POINTS + 1).chain(curve.last()).copied();
    let Some(low) = kept.clone().reduce(Vec2::min) else { return Ok(()) };
    let high = kept.clone().reduce(Vec2::max).unwrap_or(low);
    let middle = low.midpoint(high);
    let radius = range.radius_meters;
    let line: Vec<_> = kept.map(|point| Bits((point - middle) / radius)).collect();
    let size = (high - low) / radius + 2.0 * CREST_MARGIN;
    let crest = planner.loader.memo.compute((line, Bits(size)), |(line, size)| {
        Arc::new(UserImage::of_grid("crest", &distances_from(&line, size.0)))
    });
    let place = [middle.x, middle.y, radius, radius];
    let shape = [range.height_meters, 0.0, range.roughness, 0.0];
    Landform { form: Form::Range, place, shape, extra: size, seed: range.seed }.add_step(
        planner,
        entity,
        Outline::line(curve, radius),
        TextureInput::Image(crest),
    )
}

/// The distance to `line`, sampled over a rectangle of `size` around the origin.
fn distances_from(line: &[Bits<Vec2>], size: Vec2) -> Grid {
    let dims = Dims::square(CREST_SAMPLES);
    Grid::from_fn(dims, |column, row| {
        let place = (dims.uv_of(column, row) - 0.5) * size;
        let to_piece = |ends: &[Bits<Vec2>]| nearest_on_segment(place - ends[0].0, ends[1].0 - ends[0].0).0;
        line.windows(2).map(to_piece).fold(f32::MAX.sqrt(), f32::min)
    })
}

impl Landform {
    fn add_step(
        self,
        planner: &mut Planner,
        entity: Entity,
        outline: Outline,
        crest: TextureInput,
    ) -> Result<(), Diagnostic> {
        let shader = planner.loader.shipped_shader("defaults/landform", Role::ELEVATION)?;
        for lap in planner.scene().single::<Terrain>().unwrap_or_default().laps_of(&outline) {
            let place = Vec4::from(self.place) + lap.extend(0.0).extend(0.0);
            let floats = [place.to_array(), self.shape, [self.extra.x, self.extra.y, 0.0, 0.0]];
            let kernel = Kernel {
                pipeline: planner.loader.pipeline::<Bake>(&shader)?,
                shader: shader.clone(),
                values: [[self.form as u32, 0, 0, 0]]
                    .into_iter()
                    .chain(floats.map(|floats| floats.map(f32::to_bits)))
                    .collect(),
                textures: vec![crest.clone()],
                seed: self.seed,
                loop_budget: LOOP_BUDGET,
            };
            let placing = Placing { outline: outline.shifted(lap), has_banks: true, ..Placing::default() };
            planner.add_placed(entity, placing, Raise(kernel));
        }
        Ok(())
    }
}

#[derive(Hash)]
struct Raise(Kernel);

impl Operator for Raise {
    fn access(&self) -> Access {
        Access { cover_rule: CoverRule::Buries, ..Access::changing(HEIGHT, Reach::Point) }
    }

    fn run(&self, domain: &Domain, fields: &mut Fields, job: &Job) -> Result<()> {
        let BakedGrid { values: heights, is_within_limit } =
            bake_grid(&self.0, MAX_HEIGHT_METERS, domain, fields, job)?;
        // Noise overflows millions of radii away from a tiny landform.
        let heights = if is_within_limit { heights } else { with_sound_heights(heights, fields)? };
        fields.write(HEIGHT, heights);
        Ok(())
    }
}
