//! `river`: channels with water in them, as a step of the stack.
//!
//! The rivers are worked out once, as lines, on the scene's own grid. Those are then cut into whatever grid is asked for.

mod channel;
mod component;
mod courses;
mod line;
mod meander;
mod profile;

pub use component::River;

use std::sync::Arc;

use channel::{Banks, Channels};
use talweg_exact::ExactMath;

pub use line::{RiverLine, RiverNetwork, Station};
use meander::Meandering;
use talweg_core::{Diagnostic, hash_u32};
use talweg_fields::{Dims, Domain, FieldId, Grid, HEIGHT, Land, RIVER, RIVER_WATER};
use talweg_graph::{Access, EditedGround, Fields, Global, Job, Operator, Planner, Reach, Result, operator};
use talweg_scene::Entity;

/// Rivers are found on a grid no finer than this.
const MAX_SAMPLES_A_SIDE: usize = 1025;
/// A line has no more stations than this before it meanders, however narrow or long it is.
const MAX_STATIONS: f32 = 4000.0;
/// Smoothing passes that take the grid's corners out of a course.
const COURSE_SMOOTHING: usize = 8;
/// An oxbow is what is left of a loop once this share of each end has silted up.
const PLUG_SHARE: f32 = 0.14;
const USUAL_BANK_DEGREES: f32 = 32.0;

operator!(River => plan);

fn plan(planner: &mut Planner, entity: Entity, settings: River) -> Result<(), Diagnostic> {
    let id = FieldId::State(planner.scene().name(entity).into());
    let hardness = planner.hardness_in::<River>(entity)?;
    planner
        .add_step(entity, CutRivers { id, settings, hardness, dims: planner.scene_grid().at_most(MAX_SAMPLES_A_SIDE) });
    Ok(())
}

#[derive(Hash)]
struct CutRivers {
    /// The field that holds the step's `RiverNetwork`.
    id: FieldId,
    settings: River,
    hardness: Option<FieldId>,
    /// The grid that the rivers are found on.
    dims: Dims,
}

impl CutRivers {
    /// The slope of the banks. The default is at least the land's mean slope, or it would level land that is steeper
    /// throughout.
    fn bank_slope(&self, fields: &mut Fields) -> Result<f32> {
        Ok(match self.settings.bank_angle_degrees {
            Some(degrees) => degrees.to_radians().exact_tan(),
            None => USUAL_BANK_DEGREES.to_radians().exact_tan().max(fields.relief(self.dims)?.mean_slope),
        })
    }

    fn network(&self, domain: &Domain, fields: &mut Fields, job: &Job) -> Result<RiverNetwork> {
        fields.refuse_defects()?;
        let land = Land::new(domain, fields.read(&HEIGHT)?);
        let settings = &self.settings;
        let hardness = self.hardness.as_ref().map(|id| fields.read_as_mask(id)).transpose()?;
        let mut lines = if settings.points.0.is_empty() {
            courses::found(settings, &land, job.globals.sea_level_meters)
        } else {
            courses::drawn(settings, &land, job.globals.sea_level_meters)
        };
        let mut oxbows = Vec::new();
        for index in 0..lines.len() {
            job.report_progress(index as f32 / lines.len() as f32);
            job.cancel.check()?;
            let (earlier, [RiverLine { stations, joins, .. }, ..]) = lines.split_at_mut(index) else { continue };
            let length_meters: f32 =
                stations.windows(2).map(|pair| pair[0].xz_meters.distance(pair[1].xz_meters)).sum();
            let least_width_meters = domain.cell_meters().max_element().max(2.0 * length_meters / MAX_STATIONS);
            let seed = hash_u32(hash_u32(settings.seed) ^ index as u32);
            let meandering = Meandering { land: &land, age: settings.meander, seed, least_width_meters };

            profile::make_falling(stations, f32::MIN);
            for _ in 0..COURSE_SMOOTHING {
                line::smooth(stations);
            }
            *stations = meandering.respace(stations);
            let loops = meandering.run(stations);
            let junction = joins.map(|parent| join(stations, &earlier[parent].stations));
            let mouth_meters = junction.or(job.globals.sea_level_meters).unwrap_or(f32::MIN);
            *stations = meandering.respace(stations);
            profile::sink_into(stations, &land);
            profile::make_falling(stations, mouth_meters);
            profile::grade(stations, &land);
            if let Some(hardness) = &hardness {
                profile::gather_falls(stations, hardness.read_back(), &land);
            }
            // The river has filled in whatever it has swept over since, so the youngest loops come first.
            let mut swept = stations.clone();
            for cut_off in loops.iter().rev() {
                oxbows.extend(oxbow(cut_off, &swept, &land));
                swept.extend(cut_off);
            }
        }
        lines.extend(oxbows);
        for station in lines.iter_mut().flat_map(|line| &mut line.stations) {
            station.ground_meters = land.ground_at(station.xz_meters).y;
        }
        Ok(RiverNetwork(lines))
    }
}

fn nearest<'a>(line: &'a [Station], to: &Station) -> &'a Station {
    let distance = |station: &&Station| station.xz_meters.distance_squared(to.xz_meters);
    line.iter().min_by(|a, b| distance(a).total_cmp(&distance(b))).unwrap_or(&line[0])
}

fn touches(line: &[Station], station: &Station, widths: f32) -> bool {
    let other = nearest(line, station);
    other.xz_meters.distance(station.xz_meters) < widths * other.width_meters()
}

/// Ends a tributary where it first meets its river, which may have wandered. Returns the level there.
fn join(tributary: &mut Vec<Station>, river: &[Station]) -> f32 {
    let first_touch = tributary.iter().position(|station| touches(river, station, 1.0));
    tributary.truncate(first_touch.unwrap_or(usize::MAX).max(1));
    let last = tributary[tributary.len() - 1];
    let junction = Station { cubic_meters_per_sec: last.cubic_meters_per_sec, ..*nearest(river, &last) };
    tributary.push(junction);
    junction.level_meters
}

/// The longest part of a loop that the river has not come back over, as a level lake that tapers to both ends.
fn oxbow(cut_off: &[Station], river: &[Station], land: &Land) -> Option<RiverLine> {
    let plug = (PLUG_SHARE * cut_off.len() as f32) as usize;
    let clear = cut_off[plug..cut_off.len() - plug].split(|station| touches(river, station, 1.6));
    let mut stations = clear.max_by_key(|part| part.len()).filter(|part| part.len() >= 18)?.to_vec();
    profile::sink_into(&mut stations, land);
    let level_meters = stations.iter().map(|station| station.level_meters).fold(f32::MAX, f32::min);
    let last = stations.len() - 1;
    for (index, station) in stations.iter_mut().enumerate() {
        let fullness = (0.1 + 6.0 * index.min(last - index) as f32 / last as f32).min(0.7);
        station.level_meters = level_meters;
        station.cubic_meters_per_sec *= fullness;
    }
    Some(RiverLine { stations, joins: None, is_oxbow: true })
}

/// Gives back to the land what local edits have heaped on the rivers' courses, which the channels would cut through.
fn keep_dams(channels: &mut Channels, domain: &Domain, fields: &mut Fields) -> Result<()> {
    let edited = fields.read(&HEIGHT)?;
    let unedited = fields.unedited(&HEIGHT, domain)?;
    let edits = fields.rebuilding().edits();
    for (sample, (column, row)) in domain.window.samples().enumerate() {
        let height = edited.values()[sample];
        let raised_meters = (height - unedited.values()[sample]).min(height - channels.heights.values()[sample]);
        let is_edited = |edit: &EditedGround| edit.outline().distance_meters(domain.position_meters(column, row)) < 0.0;
        if raised_meters <= 0.0 || !edits.iter().any(is_edited) {
            continue;
        }
        channels.heights.values_mut()[sample] += raised_meters;
        let depth = &mut channels.water[0].values_mut()[sample];
        if *depth != 0.0 {
            *depth -= raised_meters;
        }
        if *depth < 0.0 {
            channels.mask.values_mut()[sample] = 0.0;
        }
    }
    Ok(())
}

impl Operator for CutRivers {
    fn access(&self) -> Access {
        let changed = || [HEIGHT, RIVER].into_iter().chain(RIVER_WATER);
        Access {
            writes: changed().chain([self.id.clone()]).collect(),
            globals: vec![Global::SeaLevel],
            ..Access::reading(changed().chain(self.hardness.clone()), Reach::OwnGrid(self.dims))
        }
    }

    fn run(&self, domain: &Domain, fields: &mut Fields, job: &Job) -> Result<()> {
        let own_domain = domain.on_grid(self.dims);
        let network =
            fields.checkpoint((), |fields| fields.on(&own_domain, |fields| self.network(&own_domain, fields, job)))?;
        let mut read = |id: &FieldId| -> Result<Grid> { fields.read(id).map(Arc::unwrap_or_clone) };
        let [depths, east, south] = RIVER_WATER.each_ref().map(&mut read);
        let mut channels = Channels { water: [depths?, east?, south?], heights: read(&HEIGHT)?, mask: read(&RIVER)? };
        let banks = Banks {
            slope: self.bank_slope(fields)?,
            sea_level_meters: job.globals.sea_level_meters.unwrap_or(f32::MIN),
            cell_meters: domain.cell_meters().max_element(),
        };
        channels.cut(&network, domain, banks, job.cancel)?;
        if domain.rebuild.is_some() {
            keep_dams(&mut channels, domain, fields)?;
        }
        job.count("rivers", network.0.iter().filter(|line| !line.is_oxbow).count() as f64);

        let Channels { heights, water, mask } = channels;
        let grids = [(HEIGHT, heights), (RIVER, mask)].into_iter().chain(RIVER_WATER.into_iter().zip(water));
        for (id, grid) in grids {
            fields.write(id, grid);
        }
        fields.write_payload(self.id.clone(), network);
        Ok(())
    }
}
