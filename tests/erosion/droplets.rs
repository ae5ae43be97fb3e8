//! Droplets, on both back ends and in the plain loop.

use proptest::prelude::*;
use talweg_erosion::droplets::{Droplets, MassBalance, erode, erode_one_at_a_time};
use talweg_erosion::{Backend, PassContext};
use talweg_fields::{Dims, Grid};

use super::{backends, hills, lattice_of};
use crate::support::{correlation, difference, seeded};

/// Erodes a copy of `before` on `backend`, or one droplet at a time if `backend` is `None`.
fn eroded(before: &Grid, settings: &Droplets, backend: Option<Backend>) -> (Grid, MassBalance) {
    let mut heights = before.clone();
    let context = &mut PassContext::plain(lattice_of(before));
    let balance = match backend {
        Some(backend) => erode(&mut heights, settings, context, backend),
        None => erode_one_at_a_time(&mut heights, settings, context),
    };
    (heights, balance.expect("nothing cancels it"))
}

fn all_ways() -> [Option<Backend<'static>>; 3] {
    let [cpu, gpu] = backends().map(Some);
    [None, cpu, gpu]
}

#[test]
fn a_seed_gives_the_same_bytes_and_another_seed_does_not() {
    let before = hills(Dims::new(150, 97), 1);
    let settings = Droplets { count: Some(9000), ..Droplets::default() };
    for way in all_ways() {
        let first = eroded(&before, &settings, way).0;
        assert!(first == eroded(&before, &settings, way).0);
        assert!(first != eroded(&before, &Droplets { seed: 1, ..settings.clone() }, way).0);
    }
}

#[test]
fn the_kernels_differ_from_the_plain_loop_no_more_than_two_seeds_do() {
    let before = hills(Dims::square(256), 2);
    for radius_samples in [0, 2, 5] {
        let settings = Droplets { count: Some(20_000), radius_samples, ..Droplets::default() };
        let (plain, plain_ledger) = eroded(&before, &settings, None);
        let likeness = |other: &Grid| correlation(&difference(&plain, &before), &difference(other, &before));
        let of_two_seeds = likeness(&eroded(&before, &Droplets { seed: 9, ..settings.clone() }, None).0);
        for (backend, name) in backends().into_iter().zip(["CPU", "GPU"]) {
            let (heights, balance) = eroded(&before, &settings, Some(backend));
            let of_backend = likeness(&heights);
            let moved = balance.moved / plain_ledger.moved;
            assert!(
                of_backend > of_two_seeds - 0.02 && (moved - 1.0).abs() < 0.1,
                "{name} at {radius_samples}: {of_backend} for {of_two_seeds}, moved {moved}"
            );
        }
    }
}

#[test]
fn one_droplet_takes_the_same_path_everywhere() {
    let before = hills(Dims::square(64), 3);
    let settings = Droplets { count: Some(1), life_steps: 16, ..Droplets::default() };
    let [plain, cpu, gpu] = all_ways().map(|way| difference(&eroded(&before, &settings, way).0, &before));
    assert!(
        correlation(&plain, &cpu) > 0.99 && correlation(&plain, &gpu) > 0.99,
        "{} {}",
        correlation(&plain, &cpu),
        correlation(&plain, &gpu)
    );
}

#[test]
fn cliffs_flats_and_the_smallest_grids_stay_bounded() {
    let cliff = Grid::from_fn(Dims::square(48), |x, _| if x < 24 { 100.0 } else { 0.0 });
    let needle = Grid::from_fn(Dims::square(33), |x, y| f32::from((x, y) == (16, 16)));
    let tiny = Grid::new(Dims::square(2), vec![0.0, 1.0, 2.0, 3.0]);
    for before in [cliff, needle, tiny, Grid::zeros(Dims::square(16)), hills(Dims::new(2, 90), 4)] {
        let (low, high) = before.range();
        for (way, radius_samples) in all_ways().into_iter().flat_map(|way| [(way, 0), (way, 3)]) {
            let after = eroded(&before, &Droplets { count: Some(4000), radius_samples, ..Droplets::default() }, way).0;
            let bounds = low - 1e-3 * (high - low)..=high + 0.05 * (high - low);
            assert!(
                after.values().iter().all(|height| bounds.contains(height)),
                "{before:?} became {:?}",
                after.range()
            );
        }
    }
}

#[test]
fn a_grid_that_outgrows_a_binding_erodes_alike_and_still_balances() {
    let before = hills(Dims::new(80, 600), 8);
    let settings = Droplets { count: Some(6000), life_steps: 32, ..Droplets::default() };
    let (in_windows, balance) =
        eroded(&before, &settings, Some(Backend::Gpu(&super::kernels_binding_at_most(1 << 17))));
    let likeness =
        correlation(&difference(&in_windows, &before), &difference(&eroded(&before, &settings, None).0, &before));
    assert!(
        likeness > 0.9 && (before.sum() - in_windows.sum() - balance.carried_off).abs() < 1e-4 * balance.moved,
        "{likeness}"
    );
}

proptest! {
    #![proptest_config(seeded(8))]

    #[test]
    fn mass_balances_counting_what_leaves_the_map(columns in 8..160_usize, rows in 8..160_usize, radius_samples in 0..8_u32, seed: u32) {
        let before = hills(Dims::new(columns, rows), seed);
        for way in all_ways() {
            let (after, balance) = eroded(&before, &Droplets { count: Some(3000), radius_samples, seed, ..Droplets::default() }, way);
            prop_assert!(balance.moved > 0.0 && balance.carried_off > 0.0);
            prop_assert!((before.sum() - after.sum() - balance.carried_off).abs() < 1e-4 * balance.moved, "{balance:?} {}", before.sum() - after.sum());
        }
    }
}
