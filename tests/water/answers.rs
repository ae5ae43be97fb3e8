//! Known answers that hold with momentum and without it.

use std::sync::Arc;

use glam::Vec2;
use talweg_fields::{Dims, Grid};
use talweg_runtime::Rate;
use talweg_water::solver::{Bed, Launch};
use talweg_water::{Borders, Simulation};

use super::tank::{CELL_AREA, CELL_METERS, Tank, bed, channel, roughness};
use crate::support::largest_difference;

macro_rules! for_both_models {
    ($($test:ident,)+) => {$(
        mod $test {
            #[test]
            fn without_momentum() {
                super::$test(false);
            }

            #[test]
            fn with_momentum() {
                super::$test(true);
            }
        }
    )+};
}

for_both_models! {
    a_still_lake_over_a_rough_bed_with_islands_stays_still,
    a_bowl_fills_to_its_spill_height_and_no_higher,
    in_a_steady_state_as_much_flows_out_as_in_over_an_edge_or_into_the_sea,
    a_small_wave_travels_at_the_root_of_gravity_times_depth,
    water_and_sediment_budgets_close_over_ten_thousand_ticks,
    the_largest_spring_on_a_cliff_leaves_no_depth_negative_or_not_a_number,
    a_stream_cuts_soft_ground_leaves_hard_and_its_banks_slump,
    floaters_ride_the_current_and_one_too_deep_runs_aground,
}

fn a_still_lake_over_a_rough_bed_with_islands_stays_still(has_momentum: bool) {
    let bed = bed(Dims::new(37, 29), |at| 1000.0 + 8.0 * roughness(at));
    let depths = bed.heights.map(|height| (1006.0 - height).max(0.0));
    let mut tank = Tank::new(has_momentum, bed, Borders::Walled, Some(depths.clone()));
    tank.settings.erosion = 1.0;
    let end = tank.run(500);
    assert!(largest_difference(&end.depths, &depths) < 1e-4 && end.shifts.range() == (0.0, 0.0));
}

fn a_bowl_fills_to_its_spill_height_and_no_higher(has_momentum: bool) {
    // A rim 8 m high, with a notch at 5 m to the east.
    let rim = |at: Vec2| if at.x > 0.0 && at.y.abs() < 5.0 { 5.0 } else { 8.0 };
    let bowl = bed(Dims::square(33), |at| (0.03 * at.length_squared()).min(rim(at)) - (at.length() - 20.0).max(0.0));
    let mut tank = Tank::new(has_momentum, bowl, Borders::Open, None).with_spring(0.0, 5.0);
    tank.settings.step_secs = 0.5;
    tank.run(400);
    assert!(tank.water.budget().drained == 0.0, "it leaks before it is full");
    let overflowing = tank.run(600).depths.at(16, 16);
    tank.tick.sources.clear();
    let settled = tank.run(3000).depths.at(16, 16);
    assert!((5.0..5.8).contains(&overflowing) && (5.0..5.02).contains(&settled), "{overflowing} and {settled}");
}

fn in_a_steady_state_as_much_flows_out_as_in_over_an_edge_or_into_the_sea(has_momentum: bool) {
    for (borders, sea_level_meters) in [(Borders::Open, None), (Borders::Walled, Some(-1.0))] {
        let mut tank =
            Tank::new(has_momentum, Bed { sea_level_meters, ..channel() }, borders, None).with_spring(-30.0, 6.0);
        tank.run(1500);
        let before = tank.water.budget();
        tank.run(100);
        let after = tank.water.budget();
        for rate in [after.added - before.added, after.drained - before.drained].map(|volume| volume / 10.0) {
            assert!((rate - 6.0).abs() < 0.03, "{borders:?}: {rate}");
        }
    }
}

fn a_small_wave_travels_at_the_root_of_gravity_times_depth(has_momentum: bool) {
    for depth in [1.0_f32, 25.0] {
        let dims = Dims::new(201, 3);
        let speed = (9.81 * depth).sqrt();
        let hump =
            Grid::from_fn(dims, |column, _| depth * (1.0 + 0.01 * (-((column as f32 - 100.0) / 6.0).powi(2)).exp()));
        let ticks = (1400.0 / speed) as usize;
        let end = Tank::new(has_momentum, bed(dims, |_| 0.0), Borders::Walled, Some(hump)).run(ticks);
        let crest = (100..201).max_by(|&a, &b| end.depths.at(a, 1).total_cmp(&end.depths.at(b, 1))).unwrap_or_default();
        let measured = (crest - 100) as f32 * CELL_METERS / (0.1 * ticks as f32);
        assert!((measured / speed - 1.0).abs() < 0.1, "{measured} m/s at a depth of {depth} m, and not {speed}");
    }
}

fn water_and_sediment_budgets_close_over_ten_thousand_ticks(has_momentum: bool) {
    let hills = bed(Dims::new(32, 24), |at| -0.08 * at.x + 0.01 * at.y * at.y + roughness(at));
    let mut tank = Tank::new(has_momentum, Bed { sea_level_meters: Some(-1.2), ..hills }, Borders::Open, None)
        .with_spring(-20.0, 4.0)
        .with_spring(0.0, -1.0);
    tank.tick.add_source(Vec2::new(0.0, 12.0), 15.0, Rate::MillimetersPerHour(5000.0));
    tank.settings =
        Simulation { rain_mm_per_hour: 200.0, evaporation_mm_per_hour: 100.0, has_momentum, ..Simulation::default() };
    let end = tank.run(10_000);
    let budget = tank.water.budget();
    assert!(budget.evaporated > 0.0 && budget.carried_off > 0.0 && end.shifts.range().1 > 0.1, "{budget:?}");
    assert!(tank.imbalances(&end).iter().all(|&share| share < 1e-4), "{:?}", tank.imbalances(&end));
}

fn the_largest_spring_on_a_cliff_leaves_no_depth_negative_or_not_a_number(has_momentum: bool) {
    for (borders, step_secs) in [(Borders::Open, 0.1), (Borders::Walled, 10.0)] {
        let cliff = bed(Dims::square(20), |at| if at.x < 0.0 { 800.0 } else { roughness(at) });
        let mut tank = Tank::new(has_momentum, cliff, borders, None).with_spring(-3.0, 1e6);
        tank.settings = Simulation { borders, step_secs, erosion: 10.0, has_momentum, ..Simulation::default() };
        for round in 1..=8 {
            let end = tank.run(5);
            let poured = 1e6 * f64::from(step_secs) * 5.0 * f64::from(round);
            assert!((tank.water.budget().added / poured - 1.0).abs() < 1e-6);
            assert!(end.depths.values().iter().all(|&depth| (0.0..poured / CELL_AREA).contains(&depth.into())));
            assert!(end.loads.values().iter().all(|load| (0.0..1e5).contains(load)));
            assert!(tank.imbalances(&end).iter().all(|&share| share < 1e-4), "{:?}", tank.imbalances(&end));
        }
    }
}

fn a_stream_cuts_soft_ground_leaves_hard_and_its_banks_slump(has_momentum: bool) {
    let cut_with = |hardness: f32, bank_angle_degrees: f32| {
        let bed = Bed { hardness: Some(Arc::new(channel().heights.map(|_| hardness))), ..channel() };
        let mut tank = Tank::new(has_momentum, bed, Borders::Open, None).with_spring(-30.0, 6.0);
        tank.settings =
            Simulation { erosion: 4.0, bank_angle_degrees, step_secs: 0.2, has_momentum, ..Simulation::default() };
        tank.run(1200).shifts
    };
    let width = |shifts: &Grid| (0..17).filter(|&row| shifts.at(12, row) < -0.05).count();
    let hard = cut_with(1.0, 15.0);
    let sheer = cut_with(0.0, 89.0);
    let gentle = cut_with(0.0, 15.0);
    assert_eq!(hard.range(), (0.0, 0.0));
    assert!(
        sheer.range().0 < -0.5 && width(&gentle) > width(&sheer),
        "{:?} {} {}",
        sheer.range(),
        width(&gentle),
        width(&sheer)
    );
}

fn floaters_ride_the_current_and_one_too_deep_runs_aground(has_momentum: bool) {
    let mut tank = Tank::new(has_momentum, channel(), Borders::Open, None).with_spring(-35.0, 6.0);
    tank.run(600);
    let launch = |x: f32, draught_meters| Launch { xz_meters: Vec2::new(x, 0.0), heading_radians: 1.0, draught_meters };
    tank.water.set_floaters(vec![launch(-25.0, 0.1), launch(-24.0, 3.0)]).expect("the device is sound");
    let poses = tank.run(100).poses;
    assert!(
        poses[0].xz_meters.x > -10.0 && poses[0].heading_radians.abs() < 0.3 && poses[1].xz_meters.x == -24.0,
        "{poses:?}"
    );
    assert!((0.1..1.5).contains(&(poses[0].height_meters + 0.05 * poses[0].xz_meters.x)), "{poses:?}");
    // A new floater joins, and the first carries on from where it is.
    tank.water.set_floaters(vec![launch(0.0, 0.1), launch(-25.0, 0.1)]).expect("the device is sound");
    assert_eq!(tank.run(0).poses[1], poses[0]);
}
