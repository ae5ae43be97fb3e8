//! Slopes relaxing to their talus angle.

use talweg_erosion::thermal::Thermal;
use talweg_erosion::{Backend, PassContext, thermal};
use talweg_fields::{Dims, Grid, Land};

use super::{backends, hills, lattice_of, offset_from_middle};
use crate::support::largest_difference;

fn relaxed(before: &Grid, settings: &Thermal, backend: Backend) -> Grid {
    let level = thermal::erode_level(before, None, settings, &mut PassContext::plain(lattice_of(before)), backend);
    let mut heights = level.expect("nothing cancels it").change.grid.into_grid();
    heights.merge(before, |change, height| height + change);
    heights
}

#[test]
fn a_steep_cone_becomes_a_round_one_of_the_same_volume_at_the_talus_angle() {
    let dims = Dims::square(65);
    let cone = Grid::from_fn(dims, |x, y| (4.0 * (12.0 - offset_from_middle(dims, x, y).length())).max(0.0));
    for backend in backends() {
        let pile =
            relaxed(&cone, &Thermal { talus_angle_degrees: 30.0, reach_meters: 65.0, ..Thermal::default() }, backend);
        assert!((pile.sum() / cone.sum() - 1.0).abs() < 1e-4);
        let land = Land::new(&talweg_fields::Domain::whole(lattice_of(&pile), glam::Vec2::ZERO), pile);
        for (x, y) in [(44, 32), (32, 16), (40, 40), (20, 37), (27, 22)] {
            let degrees = land.gradient_and_curvature(x, y).0.length().atan().to_degrees();
            assert!((degrees - 30.0).abs() < 1.0, "{degrees} at {x}, {y}");
        }
    }
}

#[test]
fn the_back_ends_agree_even_when_the_grid_outgrows_a_binding() {
    let before = hills(Dims::new(130, 300), 5);
    let settings = Thermal { talus_angle_degrees: 10.0, reach_meters: 5.0, ..Thermal::default() };
    let in_strips = super::kernels_binding_at_most(1 << 16);
    let [cpu, gpu] = backends().map(|backend| relaxed(&before, &settings, backend));
    assert!(largest_difference(&cpu, &before) > 0.1 && largest_difference(&cpu, &gpu) < 1e-3);
    assert!(gpu == relaxed(&before, &settings, Backend::Gpu(&in_strips)));
}
