//! What only momentum gives. The dam breaks and the bowls are the cases of SWASHES (Delestre and others, 2013),
//! with its dimensions, and their solutions are worked out here.

use glam::Vec2;
use talweg_fields::{Dims, Grid};
use talweg_runtime::Rate;
use talweg_water::Borders;
use talweg_water::solver::{Bed, Launch};

use super::tank::{Tank, bed, bed_of_cells};

const GRAVITY: f32 = 9.81;
const SAMPLES: usize = 512;
const MAX_ERROR: f64 = 0.02;

fn sampled(bed: &Bed, depth: impl Fn(Vec2) -> f32 + Sync) -> Grid {
    let lattice = bed.lattice;
    let columns = bed.lattice.dims.columns;
    Grid::from_fn(lattice.dims, |column, row| depth(lattice.position_meters(row * columns + column)).max(0.0))
}

/// The L1 error of depth against `exact`, as a share of all the water, after `secs` without friction in ticks of about
/// the default length.
fn l1_error(bed: Bed, start_depths: Grid, start_velocity: Vec2, secs: f32, exact: impl Fn(Vec2) -> f32 + Sync) -> f64 {
    let mut errors = sampled(&bed, exact);
    let ticks = (secs * 10.0).round();
    let velocities =
        start_depths.values().iter().map(|&depth| if depth > 0.0 { start_velocity } else { Vec2::ZERO }).collect();
    let total = errors.sum();
    let mut tank = Tank::moving(true, bed, Borders::Walled, Some((start_depths, velocities)));
    tank.settings.friction = 0.0;
    tank.settings.step_secs = secs / ticks;
    errors.merge(&tank.run(ticks as usize).depths, |exact, found| (exact - found).abs());
    assert_eq!(tank.water.budget().held, tank.water.budget().added);
    println!("L1 error of depth: {:.2}%", 100.0 * errors.sum() / total);
    errors.sum() / total
}

#[derive(Clone, Copy)]
enum Axis {
    X,
    Z,
}

/// The L1 error 6 s after a dam at 0 releases 5 mm of water. The flow has a bore if `front_meters` is above 0.
fn dam_break_error(along: Axis, front_meters: f32) -> f64 {
    const BEHIND_METERS: f32 = 0.005;
    const SECS: f32 = 6.0;
    let wave = (GRAVITY * BEHIND_METERS).sqrt();
    // Between the rarefaction and the bore, the depth is that at which both give one speed.
    let speed_after_fall = |depth: f32| 2.0 * (wave - (GRAVITY * depth).sqrt());
    let speed_after_bore =
        |depth: f32| (depth - front_meters) * (GRAVITY / 2.0 * (1.0 / depth + 1.0 / front_meters)).sqrt();
    let mut low = front_meters;
    let mut high = BEHIND_METERS;
    for _ in 0..30 {
        let guess = low.midpoint(high);
        if speed_after_fall(guess) > speed_after_bore(guess) {
            low = guess;
        } else {
            high = guess;
        }
    }
    let middle = low;
    let bore =
        if front_meters > 0.0 { middle * speed_after_fall(middle) / (middle - front_meters) } else { 2.0 * wave };

    let (dims, axis) = match along {
        Axis::X => (Dims::new(SAMPLES, 2), Vec2::X),
        Axis::Z => (Dims::new(2, SAMPLES), Vec2::NEG_Y),
    };
    let bed = bed_of_cells(dims, 10.0 / SAMPLES as f32, |_| 0.0);
    let start = sampled(&bed, |at| if at.dot(axis) < 0.0 { BEHIND_METERS } else { front_meters });
    l1_error(bed, start, Vec2::ZERO, SECS, |at| match at.dot(axis) / SECS {
        pace if pace > bore => front_meters,
        pace => ((2.0 * wave - pace).powi(2) / (9.0 * GRAVITY)).clamp(middle, BEHIND_METERS),
    })
}

#[test]
fn a_dam_break_on_a_dry_bed_is_ritters() {
    for axis in [Axis::X, Axis::Z] {
        assert!(dam_break_error(axis, 0.0) < MAX_ERROR);
    }
}

#[test]
fn a_dam_break_on_a_wet_bed_is_stokers() {
    for axis in [Axis::X, Axis::Z] {
        assert!(dam_break_error(axis, 0.001) < MAX_ERROR);
    }
}

/// A level surface rocks in a parabola, and is back after each period.
#[test]
fn water_rocks_in_a_trough_as_thacker_says() {
    let floor = |at: Vec2| 0.5 * (at.x * at.x - 1.0);
    let period_secs = std::f32::consts::TAU / GRAVITY.sqrt();
    for (periods, middle) in [(5.0, -0.5), (2.5, 0.5)] {
        let bed = bed_of_cells(Dims::new(SAMPLES, 2), 4.0 / SAMPLES as f32, floor);
        let start = sampled(&bed, |at| -floor(at + 0.5));
        assert!(l1_error(bed, start, Vec2::ZERO, periods * period_secs, |at| -floor(at - middle)) < MAX_ERROR);
    }
}

/// The bowl has a quarter of `SAMPLES` each way, to keep the test quick. The error falls as the grid grows.
#[test]
fn water_circles_in_a_bowl_as_thacker_says() {
    let floor = |at: Vec2| 0.1 * (at.length_squared() - 1.0);
    let radians_per_sec = (0.2 * GRAVITY).sqrt();
    let bed = bed_of_cells(Dims::square(SAMPLES / 4), 16.0 / SAMPLES as f32, floor);
    let depths = sampled(&bed, |at| -floor(at - 0.5 * Vec2::X));
    let velocity = 0.5 * radians_per_sec * Vec2::Y;
    let secs = 2.75 * std::f32::consts::TAU / radians_per_sec;
    assert!(l1_error(bed, depths, velocity, secs, |at| -floor(at + 0.5 * Vec2::Y)) < MAX_ERROR);
}

/// Fast water that meets a wall jumps to the depth that conserves its momentum, which is Bélanger's.
#[test]
fn a_hydraulic_jump_has_the_conjugate_depth() {
    let depth = 0.5;
    let speed = 5.0;
    let dims = Dims::new(400, 2);
    let start = (Grid::from_fn(dims, |_, _| depth), vec![speed * Vec2::X; dims.samples()]);
    let mut tank = Tank::moving(true, bed_of_cells(dims, 0.5, |_| 0.0), Borders::Walled, Some(start));
    tank.settings.friction = 0.0;
    let depths = tank.run(150).depths;
    let behind = depths.row(0)[355..395].iter().sum::<f32>() / 40.0;
    assert!(depths.range().1 < 1.03 * behind, "it ripples up to {:?}", depths.range());
    // The jump travels upstream, so the Froude number is taken in its frame.
    let jump_speed = speed * depth / (behind - depth);
    let froude = (speed + jump_speed) / (GRAVITY * depth).sqrt();
    let conjugate = depth / 2.0 * ((1.0 + 8.0 * froude * froude).sqrt() - 1.0);
    let front = depths.row(0).iter().position(|&found| found > depth.midpoint(behind)).unwrap();
    assert!((behind / conjugate - 1.0).abs() < 0.01, "{behind} m, and not {conjugate}");
    assert!((0.5 * (400 - front) as f32 / (15.0 * jump_speed) - 1.0).abs() < 0.03, "{front}");
}

#[test]
fn an_eddy_turns_behind_a_groyne_only_with_momentum() {
    let furthest_upstream = |has_momentum| {
        let has_groyne = |at: Vec2| (-44.0..-38.0).contains(&at.x) && at.y > 0.0;
        let bed = bed(Dims::new(80, 20), |at| if has_groyne(at) { 9.0 } else { 0.0 });
        let depths = bed.heights.map(|height| (4.0 - height).max(0.0));
        let mut tank = Tank::new(has_momentum, bed, Borders::Walled, Some(depths));
        for (x, rate) in [(-72.0, 120.0), (72.0, -120.0)] {
            tank.tick.add_source(Vec2::new(x, 0.0), 14.0, Rate::CubicMetersPerSec(rate));
        }
        tank.run(1500);
        let launch = Launch { xz_meters: Vec2::new(-18.0, 16.0), heading_radians: 0.0, draught_meters: 0.1 };
        tank.water.set_floaters(vec![launch]).unwrap();
        tank.run(200).poses[0].xz_meters.x + 18.0
    };
    let drifts = [false, true].map(furthest_upstream);
    assert!(drifts[0] > 1.0 && drifts[1] < -1.0, "{drifts:?}");
}

#[test]
fn a_flood_does_not_climb_a_wall_that_is_higher_than_its_head() {
    let bed = bed(Dims::new(60, 3), |at| if at.x > 30.0 { 5.0 } else { 0.0 });
    let start = sampled(&bed, |at| if at.x < -20.0 { 1.0 } else { 0.0 });
    let mut tank = Tank::new(true, bed, Borders::Walled, Some(start));
    tank.settings.friction = 0.0;
    let depths = tank.run(300).depths;
    assert!(depths.at(43, 1) > 0.2 && depths.row(1)[45..].iter().all(|&depth| depth == 0.0), "{:?}", depths.row(1));
}
