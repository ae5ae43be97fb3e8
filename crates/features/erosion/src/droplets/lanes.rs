//! The SIMD kernel: droplets of one band take each step together, a droplet to a lane.
//!
//! The number of lanes is fixed and every operation is exactly rounded, so all instruction sets give the same bytes.

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::{f32x4, f32x8, f32x16, i32x16, u64x8};
use glam::Vec2;

use super::{Droplet, MARGIN, MAX_LOAD, MassBalance, Model, ROAM, SETTLE_RADIUS};

const LANES: usize = 16;
/// The groups of lanes in flight. A step is one long chain of dependent operations, and taking each stage of it for
/// several groups in turn keeps the processor busy.
const GROUPS: usize = 4;

pub(super) struct Band<'a> {
    pub heights: &'a mut [f32],
    pub softness: Option<&'a [f32]>,
    pub stride: usize,
    pub first_row: usize,
    pub cells: Vec2,
    pub queue: &'a mut Vec<Droplet>,
    /// Takes the droplets that the next wave must finish.
    pub waiting: &'a mut Vec<Droplet>,
    /// Whether to go on with idle lanes once the queue is empty, rather than leave the rest to the next wave.
    pub runs_dry: bool,
}

/// A droplet for each lane, as a structure of arrays.
#[derive(Clone, Copy, Default)]
#[repr(align(64))]
struct Group {
    x: [f32; LANES],
    y: [f32; LANES],
    heading_x: [f32; LANES],
    heading_y: [f32; LANES],
    speed: [f32; LANES],
    water: [f32; LANES],
    load: [f32; LANES],
    last_height: [f32; LANES],
    age_steps: [f32; LANES],
    /// A bit for each lane that has a droplet.
    busy: u64,
}

impl Group {
    #[inline(always)]
    fn put(&mut self, lane: usize, droplet: Droplet) {
        [self.x[lane], self.y[lane]] = droplet.position.to_array();
        [self.heading_x[lane], self.heading_y[lane]] = droplet.heading.to_array();
        self.speed[lane] = droplet.speed;
        self.water[lane] = droplet.water;
        self.load[lane] = droplet.load;
        self.last_height[lane] = droplet.last_height;
        self.age_steps[lane] = droplet.age_steps;
    }

    #[inline(always)]
    fn get(&self, lane: usize) -> Droplet {
        Droplet {
            position: Vec2::new(self.x[lane], self.y[lane]),
            heading: Vec2::new(self.heading_x[lane], self.heading_y[lane]),
            speed: self.speed[lane],
            water: self.water[lane],
            load: self.load[lane],
            last_height: self.last_height[lane],
            age_steps: self.age_steps[lane],
        }
    }
}

/// Where each lane is on the grid.
#[derive(Clone, Copy)]
struct GridPositions<S: Simd> {
    index: i32x16<S>,
    tx: f32x16<S>,
    ty: f32x16<S>,
}

/// A step, part way through being taken. Each stage fills in the fields under its name.
#[derive(Clone, Copy)]
struct Step<S: Simd> {
    // `aim`
    here: GridPositions<S>,
    height: f32x16<S>,
    next_x: f32x16<S>,
    next_y: f32x16<S>,
    stalled: u64,
    // `look_ahead`
    next_height: f32x16<S>,
    gone: u64,
    // `weigh`
    amount: f32x16<S>,
    limit: f32x16<S>,
    // `lay`: what each lane did to each of up to four samples.
    laid: [[f32; 4]; LANES],
}

#[inline(always)]
fn lanes_in(mut bits: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lane = (bits != 0).then(|| bits.trailing_zeros() as usize % LANES);
        bits &= bits.wrapping_sub(1);
        lane
    })
}

#[inline(always)]
pub(super) fn run<S: Simd>(simd: S, mut band: Band, model: &Model) -> MassBalance {
    // A droplet may step while its brush, and the one that it may die under, stay within the band.
    let guard_rows = (SETTLE_RADIUS.max(model.radius as usize) + 2) as f32;
    let top = band.first_row as f32 + guard_rows;
    let bottom = (band.first_row + band.heights.len() / band.stride) as f32 - guard_rows - 1.0;
    let mut balance = MassBalance::default();
    if top >= bottom {
        band.waiting.append(band.queue);
        return balance;
    }
    // An idle lane steps on the spot with nothing to cut or lay.
    let idle = Droplet { position: Vec2::new(MARGIN as f32, top), ..Droplet::default() };
    let mut groups = [Group::default(); GROUPS];
    let zero = f32x16::splat(simd, 0.0);
    let here = grid_positions(&band, zero, zero);
    let blank = Step {
        here,
        height: zero,
        next_x: zero,
        next_y: zero,
        stalled: 0,
        next_height: zero,
        gone: 0,
        amount: zero,
        limit: zero,
        laid: [[0.0; 4]; LANES],
    };
    let mut steps = [blank; GROUPS];
    let mut queued = 0;
    loop {
        for group in &mut groups {
            for lane in lanes_in(!group.busy & ((1 << LANES) - 1)) {
                group.put(lane, idle);
                while let Some(&droplet) = band.queue.get(queued) {
                    queued += 1;
                    if (top..bottom).contains(&droplet.position.y) {
                        group.put(lane, droplet);
                        group.busy |= 1 << lane;
                        break;
                    }
                    band.waiting.push(droplet);
                }
            }
        }
        let busy_lanes: u32 = groups.iter().map(|group| group.busy.count_ones()).sum();
        if busy_lanes == 0 || (!band.runs_dry && busy_lanes < (GROUPS * LANES / 2) as u32) {
            break;
        }
        balance.steps += u64::from(busy_lanes);

        // The last few droplets of a band leave whole groups idle.
        let used = groups.iter().rposition(|group| group.busy != 0).map_or(0, |last| last + 1);
        let groups = &mut groups[..used];
        let steps = &mut steps[..used];
        for (group, step) in groups.iter_mut().zip(steps.iter_mut()) {
            aim(simd, &band, model, group, step);
        }
        for step in steps.iter_mut() {
            look_ahead(simd, &band, step);
        }
        for (group, step) in groups.iter().zip(steps.iter_mut()) {
            weigh(simd, model, group, step);
        }
        for (group, step) in groups.iter().zip(steps.iter_mut()) {
            lay(simd, &mut band, model, group.busy, step);
        }
        let mut moved = zero;
        for (group, step) in groups.iter_mut().zip(steps.iter()) {
            moved += move_on(simd, &mut band, model, group, step, top..bottom, &mut balance);
        }
        balance.moved += f64::from(sum_of(moved));
    }
    band.waiting.extend(groups.iter().flat_map(|group| lanes_in(group.busy).map(|lane| group.get(lane))));
    band.queue.clear();
    balance
}

/// Sums the lanes in one fixed order.
#[inline(always)]
fn sum_of<S: Simd>(values: f32x16<S>) -> f32 {
    let (low, high) = values.split();
    sum_of_eight(low + high)
}

#[inline(always)]
fn sum_of_eight<S: Simd>(values: f32x8<S>) -> f32 {
    let (low, high) = values.split();
    let [a, b, c, d] = (low + high).to_array();
    (a + c) + (b + d)
}

#[inline(always)]
fn grid_positions<S: Simd>(band: &Band, x: f32x16<S>, y: f32x16<S>) -> GridPositions<S> {
    let column: i32x16<S> = x.to_int();
    let row: i32x16<S> = y.to_int();
    let index = (row - band.first_row as i32) * band.stride as i32 + column;
    GridPositions { index, tx: x - column.to_float::<f32x16<S>>(), ty: y - row.to_float::<f32x16<S>>() }
}

/// The height and the gradient under each lane. Two neighbours in a row come in one 64-bit load, which beats a gather
/// instruction.
#[inline(always)]
fn ground_at<S: Simd>(simd: S, band: &Band, at: GridPositions<S>) -> [f32x16<S>; 3] {
    let south_rows = &band.heights[band.stride..];
    let north_rows = &band.heights[..south_rows.len()];
    let mut north = [[0_u64; 8]; 2];
    let mut south = [[0_u64; 8]; 2];
    for (lane, index) in at.index.to_array().into_iter().enumerate() {
        // As one range, both rows need one bounds check between them.
        let pair = index as u32 as usize..index as u32 as usize + 2;
        south[lane / 8][lane % 8] = bytemuck::pod_read_unaligned(bytemuck::cast_slice(&south_rows[pair.clone()]));
        north[lane / 8][lane % 8] = bytemuck::pod_read_unaligned(bytemuck::cast_slice(&north_rows[pair]));
    }
    let (north_west, north_east) = unpair(simd, north);
    let (south_west, south_east) = unpair(simd, south);
    let down_west = south_west - north_west;
    let down_east = south_east - north_east;
    let west = north_west + down_west * at.ty;
    let across = north_east + down_east * at.ty - west;
    [west + across * at.tx, across, down_west + (down_east - down_west) * at.tx]
}

#[inline(always)]
fn unpair<S: Simd>(simd: S, [low, high]: [[u64; 8]; 2]) -> (f32x16<S>, f32x16<S>) {
    u64x8::load_array(simd, low)
        .bitcast::<f32x16<S>>()
        .deinterleave(u64x8::load_array(simd, high).bitcast::<f32x16<S>>())
}

#[inline(always)]
fn aim<S: Simd>(simd: S, band: &Band, model: &Model, group: &mut Group, step: &mut Step<S>) {
    let x = f32x16::load_array(simd, group.x);
    let y = f32x16::load_array(simd, group.y);
    let here = grid_positions(band, x, y);
    let [height, gradient_x, gradient_y] = ground_at(simd, band, here);
    let push_x = f32x16::load_array(simd, group.heading_x) * model.inertia - gradient_x * (1.0 - model.inertia);
    let push_y = f32x16::load_array(simd, group.heading_y) * model.inertia - gradient_y * (1.0 - model.inertia);
    let strength = (push_x * push_x + push_y * push_y).sqrt();
    let stalled = strength.simd_lt(1e-12);
    let scale = stalled.select(f32x16::splat(simd, 0.0), f32x16::splat(simd, 1.0) / strength);
    let heading_x = push_x * scale;
    let heading_y = push_y * scale;
    group.heading_x = heading_x.to_array();
    group.heading_y = heading_y.to_array();
    step.here = here;
    step.height = height;
    step.stalled = stalled.to_bitmask();
    step.next_x = x + heading_x;
    step.next_y = y + heading_y;
}

#[inline(always)]
fn look_ahead<S: Simd>(simd: S, band: &Band, step: &mut Step<S>) {
    let x = step.next_x;
    let y = step.next_y;
    let first = MARGIN as f32 - ROAM;
    let last = band.cells + MARGIN as f32 + ROAM;
    step.gone = (x.min(y).simd_lt(first) | x.simd_gt(last.x) | y.simd_gt(last.y)).to_bitmask();
    [step.next_height, _, _] = ground_at(simd, band, grid_positions(band, x, y));
}

/// Decides how much to cut or lay.
#[inline(always)]
fn weigh<S: Simd>(simd: S, model: &Model, group: &Group, step: &mut Step<S>) {
    let Step { height, next_height, gone, stalled, .. } = *step;
    let zero = f32x16::splat(simd, 0.0);
    let drop = height - next_height;
    let speed = f32x16::load_array(simd, group.speed);
    let water = f32x16::load_array(simd, group.water);
    let load = f32x16::load_array(simd, group.load);
    let age_steps = f32x16::load_array(simd, group.age_steps);
    let age_fade = (f32x16::splat(simd, 4.0) - age_steps * (4.0 / model.life_steps)).min(1.0);
    let vigour = next_height.simd_gt(model.sea_level).select(age_fade, zero);
    let capacity = (drop.max(model.least_slope) * speed * water * model.capacity * vigour).min(MAX_LOAD);
    let is_uphill = drop.simd_lt(0.0);
    let is_overloaded = load.simd_gt(capacity);
    let cut = ((capacity - load) * model.erosion).min(drop).min(model.deepest_cut);
    let amount = is_uphill.select((-drop).min(load), is_overloaded.select((load - capacity) * model.deposition, -cut));
    step.amount = fearless_simd::mask32x16::from_bitmask(simd, group.busy & !(gone | stalled)).select(amount, zero);
    let ceiling = f32x16::load_array(simd, group.last_height).max(height);
    step.limit = (is_overloaded & !is_uphill).select(ceiling, next_height);
}

#[inline(always)]
fn lay<S: Simd>(simd: S, band: &mut Band, model: &Model, busy: u64, step: &mut Step<S>) {
    if model.radius == 0 && band.softness.is_none() {
        return lay_on_corners(simd, band, step);
    }
    let [tx, ty, amount, limit] = [step.here.tx, step.here.ty, step.amount, step.limit].map(|lanes| lanes.to_array());
    let index = step.here.index.to_array();
    step.laid = [[0.0; 4]; LANES];
    for lane in lanes_in(busy) {
        let t = Vec2::new(tx[lane], ty[lane]);
        let stroke = Stroke { index: index[lane] as usize, t, amount: amount[lane], limit: limit[lane] };
        step.laid[lane][0] = brush(simd, band, model.radius as usize, stroke);
    }
}

/// Moves each droplet on, and frees the lanes whose droplets are done. Returns what each lane cut. `safe_rows` are
/// those in which a droplet may step.
#[inline(always)]
fn move_on<S: Simd>(
    simd: S,
    band: &mut Band,
    model: &Model,
    group: &mut Group,
    step: &Step<S>,
    safe_rows: Range<f32>,
    balance: &mut MassBalance,
) -> f32x16<S> {
    let Step { height, next_height, next_x, next_y, gone, stalled, .. } = *step;
    let drop = height - next_height;
    let laid = sums_of_fours(simd, step.laid);
    let speed = f32x16::load_array(simd, group.speed);
    let water = f32x16::load_array(simd, group.water);
    let load = f32x16::load_array(simd, group.load);
    let age_steps = f32x16::load_array(simd, group.age_steps) + 1.0;
    group.x = next_x.to_array();
    group.y = next_y.to_array();
    group.load = (load - laid).to_array();
    group.speed = (speed * speed + drop * model.gravity).max(0.0).sqrt().to_array();
    group.water = (water * model.retention).to_array();
    group.last_height = height.to_array();
    group.age_steps = age_steps.to_array();

    let dead = stalled | age_steps.simd_ge(model.life_steps).to_bitmask();
    let astray = (next_y.simd_lt(safe_rows.start) | next_y.simd_ge(safe_rows.end)).to_bitmask();
    let done = group.busy & (gone | dead | astray);
    for lane in lanes_in(done) {
        if gone >> lane & 1 != 0 {
            balance.carried_off += f64::from(group.load[lane]);
        } else if dead >> lane & 1 != 0 {
            let position = Vec2::new(group.x[lane], group.y[lane]);
            let cell = position.as_ivec2();
            let index = (cell.y as usize - band.first_row) * band.stride + cell.x as usize;
            let stroke =
                Stroke { index, t: position - cell.as_vec2(), amount: group.load[lane].max(0.0), limit: f32::MAX };
            brush(simd, band, SETTLE_RADIUS.max(model.radius as usize), stroke);
        } else {
            band.waiting.push(group.get(lane));
        }
    }
    group.busy &= !done;
    (-laid).max(0.0)
}

/// `wanted`, held between `before` and `limit`: the middle one of the three.
#[inline(always)]
fn median<S: Simd, V: SimdFloat<S>>(before: V, wanted: V, limit: V) -> V {
    before.min(wanted).max(before.max(wanted).min(limit))
}

/// The brush of radius 0. Lanes go one after another, so that each sees what the last did to a sample they share.
#[inline(always)]
fn lay_on_corners<S: Simd>(simd: S, band: &mut Band, step: &mut Step<S>) {
    let Step { here: at, amount, limit, .. } = *step;
    let south = amount * at.ty;
    let north = amount - south;
    let north_east = north * at.tx;
    let south_east = south * at.tx;
    let (west_low, west_high) = (north - north_east).interleave(south - south_east);
    let (east_low, east_high) = north_east.interleave(south_east);
    let (a, b) = west_low.interleave(east_low);
    let (c, d) = west_high.interleave(east_high);
    let changes: [[f32; 4]; LANES] = bytemuck::cast([a.to_array(), b.to_array(), c.to_array(), d.to_array()]);

    let stride = band.stride;
    let limit = limit.to_array();
    let heights = &mut *band.heights;
    let last = heights.len().saturating_sub(stride + 2);
    assert!(stride < 1 << 20 && heights.len() >= stride + 2);
    for (lane, index) in at.index.to_array().into_iter().enumerate() {
        // The index is never out of range, and clamping it spares four bounds checks.
        let span = &mut heights[(index as u32 as usize).min(last)..][..stride + 2];
        let before = f32x4::load_array(simd, [span[0], span[1], span[stride], span[stride + 1]]);
        let after = median(before, before + f32x4::load_array(simd, changes[lane]), f32x4::splat(simd, limit[lane]));
        [span[0], span[1], span[stride], span[stride + 1]] = after.to_array();
        step.laid[lane] = (after - before).to_array();
    }
}

#[inline(always)]
fn sums_of_fours<S: Simd>(simd: S, fours: [[f32; 4]; LANES]) -> f32x16<S> {
    let [a, b, c, d]: [[f32; LANES]; 4] = bytemuck::cast(fours);
    let low = f32x16::load_array(simd, a).deinterleave(f32x16::load_array(simd, b));
    let high = f32x16::load_array(simd, c).deinterleave(f32x16::load_array(simd, d));
    let (north, south) = (low.0 + low.1).deinterleave(high.0 + high.1);
    north + south
}

#[derive(Clone, Copy)]
struct Stroke {
    index: usize,
    t: Vec2,
    amount: f32,
    limit: f32,
}

/// One droplet's brush, eight samples of a row at a time.
#[inline(always)]
fn brush<S: Simd>(simd: S, band: &mut Band, radius: usize, stroke: Stroke) -> f32 {
    let reach = radius as f32 + 1.0;
    let centre = stroke.t + radius as f32;
    let scale = stroke.amount * (1.0 / (reach * reach * reach * reach));
    let softness = band.softness.filter(|_| stroke.amount < 0.0);
    let limit = f32x8::splat(simd, stroke.limit);
    let mut laid = f32x8::splat(simd, 0.0);
    for first_column in (0..2 * radius + 2).step_by(8) {
        let columns = f32x8::load_array(simd, [0.0, 1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0]) + first_column as f32;
        let across = (f32x8::splat(simd, reach) - (columns - centre.x).abs()).max(0.0) * scale;
        let mut index = stroke.index - radius * band.stride - radius + first_column;
        for row in 0..2 * radius as i32 + 2 {
            let mut change = across * (reach - (row as f32 - centre.y).abs());
            if let Some(softness) = softness {
                change *= f32x8::from_slice(simd, &softness[index..][..8]);
            }
            let samples = &mut band.heights[index..][..8];
            let before = f32x8::from_slice(simd, samples);
            let after = median(before, before + change, limit);
            after.store_slice(samples);
            laid += after - before;
            index += band.stride;
        }
    }
    sum_of_eight(laid)
}
