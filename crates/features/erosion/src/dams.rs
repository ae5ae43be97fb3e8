//! The lakes that local edits make, and what becomes of those that were there.

use talweg_core::Bits;
use talweg_fields::{Domain, FLOW, Grid, HEIGHT, LAKE, RIVER_WATER, Rebuild, Window};
use talweg_graph::{Checkpoint, EditedGround, FieldSet, Fields, Job, Result};

use crate::context::range_of_map;
use crate::drainage::{Drainage, Pond};

/// What tells a lake from a puddle.
#[derive(Clone, Copy)]
pub struct PondRules {
    /// A stream that drains this much is a river.
    pub river_square_meters: f32,
    pub shallowest_meters: f32,
}

impl PondRules {
    /// A hollow that is this many times the shallowest lake's depth is too deep to silt up.
    pub const DEEP: f32 = 8.0;

    pub fn new(domain: &Domain, (lowest, highest): (f32, f32)) -> Self {
        Self {
            river_square_meters: 0.002 * domain.map.size_meters.element_product(),
            shallowest_meters: (0.001 * (highest - lowest)).max(1e-6),
        }
    }
}

#[derive(Clone)]
pub struct DammedLake {
    /// Columns and rows of the map.
    pub samples: Vec<(usize, usize)>,
    level_meters: f32,
    /// The edits that the lake spills over or, if there are none, those that it lies in.
    makers: Vec<EditedGround>,
}

struct DammedLakes(Vec<DammedLake>);

impl Checkpoint for DammedLakes {
    fn size_bytes(&self) -> usize {
        self.0.iter().map(|lake| size_of_val(&*lake.samples)).sum()
    }
}

/// The lakes that the edits of the part being rebuilt have made. With `needs_river`, a hollow that no river feeds stays dry.
pub fn dammed_lakes(domain: &Domain, needs_river: bool, fields: &mut Fields, job: &Job) -> Result<Vec<DammedLake>> {
    let rules = PondRules::new(domain, range_of_map(domain, fields)?);
    let mut edits = Vec::new();
    for edit in fields.rebuilding().edits().into_iter().filter(|edit| !edit.has_culverts()) {
        if !needs_river || is_on_river(&edit, rules, fields.rebuilding().context.window, domain, fields)? {
            edits.push(edit);
        }
    }
    let rules = if needs_river { rules } else { PondRules { river_square_meters: 0.0, ..rules } };
    let sea_level_meters = job.globals.sea_level_meters;
    let settings = (Bits([rules.river_square_meters, rules.shallowest_meters]), sea_level_meters.map(Bits));
    let find = |lands| DammedLakes(new_lakes(&lands, &edits, rules, sea_level_meters));
    let lakes = fields.of_rough_land(&edits, &[HEIGHT, FLOW, RIVER_WATER[0].clone()], &settings, find)?;
    Ok(lakes.map(|lakes| lakes.0.clone()).unwrap_or_default())
}

/// Whether a river crosses the box around an edit. A large edit is looked at only within `context`.
fn is_on_river(
    edit: &EditedGround,
    rules: PondRules,
    context: Window,
    domain: &Domain,
    fields: &mut Fields,
) -> Result<bool> {
    let outline = edit.outline();
    let map = domain.on_grid(domain.map.dims);
    let margin_meters = outline.radius_meters + 2.0 * domain.cell_meters().max_element();
    let mut window = map.window_around(&outline.points_meters, margin_meters);
    if window.is_some_and(|window| window.dims.samples() > 4 * context.dims.samples()) {
        window = window.and_then(|window| window.overlap(context));
    }
    let Some(window) = window.filter(|window| window.dims.columns.min(window.dims.rows) >= 2) else { return Ok(false) };
    Ok(fields.unedited_at_end(&FLOW, &Domain { window, ..*domain })?.range().1 >= rules.river_square_meters)
}

fn new_lakes(
    [unedited, edited]: &[FieldSet; 2],
    edits: &[EditedGround],
    rules: PondRules,
    sea_level_meters: Option<f32>,
) -> Vec<DammedLake> {
    let domain = edited.domain;
    let heights = edited.get_or_zeros(&HEIGHT);
    let flow = unedited.get_or_zeros(&FLOW);
    let rivers = edited.get_or_zeros(&RIVER_WATER[0]);
    let is_lake = |pond: &Pond| {
        let above_water =
            |&sample: &usize| pond.level_meters - heights.values()[sample] - rivers.values()[sample].max(0.0);
        let deepest = pond.samples.iter().max_by(|&&a, &&b| heights.values()[b].total_cmp(&heights.values()[a]));
        deepest.map_or(0.0, above_water) >= rules.shallowest_meters
            && pond.samples.iter().any(|&sample| flow.values()[sample] >= rules.river_square_meters)
    };
    let mut ponds = Drainage::over(&domain, &heights, sea_level_meters).ponds(&heights);
    ponds.retain(is_lake);
    if ponds.is_empty() {
        return Vec::new();
    }

    // A hollow that was there before is left as it was, wet or dry, unless its water now stands higher.
    let old_heights = unedited.get_or_zeros(&HEIGHT);
    let mut old_levels = vec![f32::MIN; heights.values().len()];
    for old in Drainage::over(&domain, &old_heights, sea_level_meters).ponds(&old_heights) {
        for &sample in old.samples.iter().filter(|_| old.depth_meters >= rules.shallowest_meters) {
            old_levels[sample] = old.level_meters;
        }
    }
    ponds.retain(|pond| {
        pond.samples.iter().all(|&sample| old_levels[sample] + rules.shallowest_meters <= pond.level_meters)
    });

    let place_of = |sample: usize| {
        (
            domain.window.first_column + sample % domain.dims().columns,
            domain.window.first_row + sample / domain.dims().columns,
        )
    };
    let lake_of = |pond: Pond| {
        let holding = |sample: usize| -> Vec<_> {
            let (column, row) = place_of(sample);
            let holds = |edit: &&EditedGround| {
                edit.outline().distance_meters(domain.position_meters(column, row))
                    <= domain.cell_meters().max_element()
            };
            edits.iter().filter(holds).cloned().collect()
        };
        let samples = [&pond.spill].into_iter().chain(&pond.samples);
        let makers = samples.map(|&sample| holding(sample)).find(|makers| !makers.is_empty());
        DammedLake {
            samples: pond.samples.iter().map(|&sample| place_of(sample)).collect(),
            level_meters: pond.level_meters,
            makers: makers.unwrap_or_else(|| edits.to_vec()),
        }
    };
    ponds.into_iter().map(lake_of).collect()
}

/// The field `lake` in a rebuild: the rivers, the old lakes at their old levels, and the new lakes that fit.
pub fn lake_depths(domain: &Domain, keeps_lakes: bool, fields: &mut Fields, job: &Job) -> Result<Option<Grid>> {
    let heights = fields.read(&HEIGHT)?;
    let mut depths = if keeps_lakes { old_lakes(domain, &heights, fields)? } else { Grid::zeros(domain.dims()) };
    if let Some(rivers) = fields.read_unless_zero(&RIVER_WATER[0])? {
        depths.merge(&rivers, f32::max);
    }
    let is_edited = domain.rebuild == Some(Rebuild::Edited) && !fields.rebuilding().is_rough;
    if is_edited && domain.map.dims == fields.rebuilding().context.map {
        for lake in dammed_lakes(domain, !keeps_lakes, fields, job)? {
            if !fields.rebuilding().check_fit("the lake behind a dam", &lake.samples, &lake.makers) {
                continue;
            }
            for &(column, row) in lake.samples.iter().filter(|&&(column, row)| domain.window.contains(column, row)) {
                let sample = domain.window.index_of(column, row);
                let depth = &mut depths.values_mut()[sample];
                *depth = depth.max(lake.level_meters - heights.values()[sample]);
            }
        }
    }
    Ok((depths.range().1 > 0.0).then_some(depths))
}

/// The depths of the unedited land's lakes over `heights`. A lake spreads into ground that has been dug beside it.
fn old_lakes(domain: &Domain, heights: &Grid, fields: &mut Fields) -> Result<Grid> {
    let old_heights = fields.unedited(&HEIGHT, domain)?;
    let mut depths = Grid::clone(&*fields.unedited(&LAKE, domain)?);
    depths.merge(&*fields.unedited(&RIVER_WATER[0], domain)?, |lake, river| if lake > river { lake } else { 0.0 });
    let sunk_meters = |sample: usize| old_heights.values()[sample] - heights.values()[sample];
    let mut wet: Vec<_> = (0..heights.values().len()).filter(|&sample| depths.values()[sample] > 0.0).collect();
    let depths_now = depths.values_mut();
    for &sample in &wet {
        depths_now[sample] = (depths_now[sample] + sunk_meters(sample)).max(0.0);
    }
    let columns = domain.dims().columns;
    while let Some(sample) = wet.pop() {
        let beside = [sample.wrapping_sub(columns), sample + columns, sample.wrapping_sub(1), sample + 1];
        let is_neighbour =
            |&other: &usize| other < heights.values().len() && (other % columns).abs_diff(sample % columns) <= 1;
        for other in beside.into_iter().filter(is_neighbour) {
            let depth = depths_now[sample] + heights.values()[sample] - heights.values()[other];
            if depths_now[sample] > 0.0 && depths_now[other] == 0.0 && sunk_meters(other) > 0.0 && depth > 0.0 {
                depths_now[other] = depth;
                wet.push(other);
            }
        }
    }
    Ok(depths)
}
