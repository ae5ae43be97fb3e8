//! Where the `strata` lie, and the fields `hardness` and `bedding`.

use std::convert::Infallible;
use std::f32::consts::TAU;
use std::sync::Arc;

use glam::Vec2;
use talweg_compute::Kernels;
use talweg_core::{Keyed, hash_u32, unit_float};
use talweg_exact::ExactMath;
use talweg_fields::{Domain, Grid, HARDNESS, HEIGHT, Scale, ease, fields, vectorised};
use talweg_graph::registry::ForEveryScene;
use talweg_graph::{Access, Fields, Job, Operator, Planner, Reach, Result, registry};
use talweg_scene::component;

component! {
    /// Hard and soft beds under all the land. Every process whose `hardness` names no mask follows them.
    Strata as "strata" in Scene, Single, GivesHardness, SizedFor(4000.0), Icon("layers") {
        /// Of a hard bed and the soft one under it together, on average.
        thickness_meters as "thickness": f32 = 160.0, 0.001..=100_000, "m";
        /// The share of that which is hard.
        hard_share as "hard_share": f32 = 0.4, 0..=1;
        /// The height of the top of one hard bed, at an x and z of 0.
        level_meters as "level": f32 = 150.0, -100_000..=100_000, "m";
        /// How steeply the beds are tilted.
        dip_degrees as "dip": f32 = 0.0, 0..=80, "°";
        /// The compass bearing toward which they fall. Folds run across it.
        dip_azimuth_degrees as "dip_azimuth": f32 = 0.0, -360..=360, "°";
        /// From the trough of a fold to its crest.
        fold_height_meters as "fold_height": f32 = 0.0, 0..=100_000, "m";
        /// From one crest to the next.
        fold_length_meters as "fold_length": f32 = 2000.0, 0.001..=10_000_000, "m";
        /// The hardness of the hard beds. At 1 they do not wear at all.
        hard as "hard": f32 = 0.85, 0..=1;
        /// That of the soft ones.
        soft as "soft": f32 = 0.0, 0..=1;
        /// How much the beds differ in thickness.
        variation as "variation": f32 = 0.5, 0..=1;
        /// Chooses how.
        seed as "seed": u32 = 0, 0..=4_294_967_295_u32;
    }
}

/// Hardness changes over this share of the beds' thickness.
const CONTACT_SHARE: f32 = 0.03;

fields! {
    /// The height of the surface within the `strata`, above the hard bed at their `level`. It is the same all along a bed.
    BEDDING as "bedding", "m", Scale::Own;
}

/// The direction of the beds' dip, and their slope.
fn dip_of(strata: &Strata) -> (Vec2, f32) {
    let (east, north) = strata.dip_azimuth_degrees.to_radians().exact_sin_cos();
    (Vec2::new(east, -north), strata.dip_degrees.to_radians().exact_tan())
}

/// The height of the top of the hard bed at `level`.
pub fn datum_of(strata: &Strata, domain: &Domain) -> Grid {
    let Ok(datum) = domain.cross_faded(|domain| {
        let fill = |row, values: &mut [f32]| vectorised!(fill_with_datum(strata, domain, row, values));
        Ok::<_, Infallible>(Grid::from_rows(domain.dims(), fill))
    });
    datum
}

#[inline(always)]
fn fill_with_datum(strata: &Strata, domain: &Domain, row: usize, values: &mut [f32]) {
    let (down_dip, dip_slope) = dip_of(strata);
    let Strata { level_meters, fold_height_meters, fold_length_meters, seed, .. } = *strata;
    let corner = domain.corner_meters();
    let cell = domain.cell_meters();
    let first_column = domain.window.first_column as i32;
    let row = (domain.window.first_row + row) as f32;
    let phase = 6.0 * unit_float(hash_u32(seed));
    for (column, value) in values.iter_mut().enumerate() {
        let place = corner + cell * Vec2::new(first_column.wrapping_add(column as i32) as f32, row);
        let radians = Vec2::new(place.dot(down_dip), place.perp_dot(down_dip)) * TAU / fold_length_meters;
        let folded_meters =
            if fold_height_meters > 0.0 { fold_height_meters / 2.0 * fold(radians, phase) } else { 0.0 };
        *value = level_meters - dip_slope * place.dot(down_dip) + folded_meters;
    }
}

/// The shape of the folds, from -1 to 1. Real folds bend and plunge along their length, which is y here.
#[inline(always)]
fn fold(radians: Vec2, phase: f32) -> f32 {
    (radians.x + 0.6 * (0.31 * radians.y + phase).exact_sin()).exact_sin()
        * (0.85 + 0.15 * (0.43 * radians.y).exact_cos())
}

/// The base and the top of the hard bed that is at or next above this height within the strata.
pub fn hard_bed_at(strata: &Strata, bedding_meters: f32) -> (f32, f32) {
    hard_bed(strata, bed_at(strata, bedding_meters))
}

fn bed_at(strata: &Strata, bedding_meters: f32) -> i32 {
    let nearest = (bedding_meters / strata.thickness_meters).round().clamp(-1e9, 1e9) as i32;
    nearest + i32::from(bedding_meters > top_of(strata, nearest))
}

fn random(strata: &Strata, bed: i32, salt: u32) -> f32 {
    2.0 * unit_float(hash_u32(hash_u32(strata.seed ^ salt) ^ bed.cast_unsigned())) - 1.0
}

fn top_of(strata: &Strata, bed: i32) -> f32 {
    strata.thickness_meters
        * (bed as f32 + if bed == 0 { 0.0 } else { 0.4 * strata.variation * random(strata, bed, 1) })
}

fn hard_bed(strata: &Strata, bed: i32) -> (f32, f32) {
    let top = top_of(strata, bed);
    let share = (strata.hard_share * (1.0 + 0.5 * strata.variation * random(strata, bed, 2))).min(1.0);
    (top - share * (top - top_of(strata, bed - 1)), top)
}

/// Replaces heights within the strata by the hardness there. Each contact fades on its soft side, so the very top of a
/// hard bed is hard.
fn turn_into_hardness(strata: &Strata, values: &mut [f32]) {
    let contact_meters = CONTACT_SHARE * strata.thickness_meters;
    let mut bed = (0.0, 0.0);
    let mut known_from = f32::MAX;
    for meters in values {
        // The next sample is nearly always under the same bed.
        if !(known_from..=bed.1).contains(&(*meters - contact_meters)) {
            let number = bed_at(strata, *meters - contact_meters);
            known_from = top_of(strata, number - 1).next_up();
            bed = hard_bed(strata, number);
        }
        let (base, top) = bed;
        let share = if base < top { ease(1.0 - (base - *meters).max(*meters - top) / contact_meters) } else { 0.0 };
        *meters = strata.soft + (strata.hard - strata.soft) * share;
    }
}

registry::inventory::submit!(ForEveryScene(plan));

fn plan(planner: &mut Planner) {
    let Some(strata) = planner.scene().single::<Strata>() else { return };
    let mut kernels = None;
    if planner.options.drafts {
        match Kernels::load(&mut planner.loader, "erosion/strata") {
            Ok(loaded) => kernels = Some(loaded),
            Err(fault) => {
                planner.loader.findings.fail(fault);
            }
        }
    }
    planner.add_derived("maps", Outcrops { strata, kernels });
}

talweg_core::gpu_struct! {
    #[wgsl("erosion/strata", Strata)]
    struct Uniform {
        corner_meters: [f32; 2],
        down_dip: [f32; 2],
        dip_slope: f32,
        level_meters: f32,
        fold_height_meters: f32,
        fold_length_meters: f32,
        thickness_meters: f32,
        variation: f32,
        hard_share: f32,
        soft: f32,
        hard: f32,
        seed: u32,
    }
}

#[derive(Hash)]
struct Outcrops {
    strata: Strata,
    kernels: Option<Keyed<Arc<Kernels>>>,
}

impl Outcrops {
    fn uniform(&self, domain: &Domain) -> Uniform {
        let Strata {
            level_meters,
            fold_height_meters,
            fold_length_meters,
            thickness_meters,
            variation,
            hard_share,
            soft,
            hard,
            seed,
            ..
        } = self.strata;
        let (down_dip, dip_slope) = dip_of(&self.strata);
        let corner_meters = domain.corner_meters().to_array();
        Uniform {
            corner_meters,
            down_dip: down_dip.to_array(),
            dip_slope,
            level_meters,
            fold_height_meters,
            fold_length_meters,
            thickness_meters,
            variation,
            hard_share,
            soft,
            hard,
            seed,
        }
    }
}

impl Operator for Outcrops {
    fn access(&self) -> Access {
        Access::reading([HEIGHT], Reach::Point).writing(HARDNESS).writing(BEDDING)
    }

    fn run(&self, domain: &Domain, fields: &mut Fields, job: &Job) -> Result<()> {
        let heights = fields.shared(&HEIGHT)?;
        if let Some(device) = job.device_for(domain.dims())
            && let Some(kernels) = self.kernels.as_deref()
            && heights.is_remote()
        {
            return device.record("strata", |recorder| {
                let bedding = recorder.zeros(domain.dims());
                let launcher = recorder.on(kernels, domain).with("strata", &self.uniform(domain));
                fields.write(
                    HARDNESS,
                    launcher
                        .make("find_outcrops", &[("heights", &recorder.of_shared(&heights)), ("bedding", &bedding)]),
                );
                fields.write(BEDDING, bedding);
                Ok(())
            });
        }
        let mut bedding = datum_of(&self.strata, domain);
        bedding.merge(heights.read_back(), |datum, height| height - datum);
        let hardness = Grid::from_rows(domain.dims(), |row, values| {
            values.copy_from_slice(bedding.row(row));
            turn_into_hardness(&self.strata, values);
        });
        fields.write(HARDNESS, hardness);
        fields.write(BEDDING, bedding);
        Ok(())
    }
}
