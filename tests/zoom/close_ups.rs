//! The finer land that the editor builds around its camera.

#![expect(clippy::unwrap_used, reason = "a helper that fails should fail its test")]

use glam::{Vec2, Vec3};
use proptest::prelude::*;
use talweg_engine::CloseUp;
use talweg_fields::{Dims, Domain, Grid, Land, Lattice};
use talweg_render::CLOSE_UP_REACH_CELLS;
use talweg_scene::tip::Tip;
use talweg_scene::{Brush, Stroke};
use talweg_session::Session;

use crate::erosion::land;
use crate::support::{live_session, seeded, wait_until};

fn shown_land(session: &mut Session) -> Land {
    session.settle().drawable().unwrap().picking_land.clone()
}

#[test]
fn finer_land_arrives_under_the_eye_takes_strokes_and_goes_with_it() {
    let project = land(8000, 129, "10.0 + select(0.0, sin(p.pos.x), p.cell < 1.0)", "");
    let mut session = live_session(&project);
    let coarse = shown_land(&mut session);
    let place = Vec2::new(1000.0, -700.0);
    assert!(CloseUp::around_eye(Vec3::new(place.x, 4000.0, place.y), &coarse).is_empty());
    assert_eq!(coarse.ground_at(place).y, 10.0);

    session.show_close_ups(CloseUp::around_eye(Vec3::new(place.x, 60.0, place.y), &coarse));
    let fine = shown_land(&mut session);
    assert!((fine.ground_at(place).y - 10.0 - place.x.sin()).abs() < 0.02, "{}", fine.ground_at(place));
    assert_eq!(fine.ground_at(-place).y, 10.0);

    // The stroke is 30 times narrower than a cell of the scene's own grid.
    let path_meters = vec![place];
    session.preview_stroke(Some(Stroke {
        brush: Brush::Raise,
        radius_meters: 2.0,
        amount: 3.0,
        path_meters,
        tip: Tip::default(),
    }));
    let raised = |land: &Land, place| land.ground_at(place).y - fine.ground_at(place).y;
    let shows_stroke = |session: &Session| {
        session.status().drawable().is_some_and(|drawable| (raised(&drawable.picking_land, place) - 3.0).abs() < 0.2)
    };
    wait_until(&mut session, shows_stroke);
    session.preview_stroke(None);
    wait_until(&mut session, |session| !shows_stroke(session));

    let stroke = r#"(name: "hand", sculpt: (strokes: [("raise", 2, 3, (1000, -700))])),"#;
    project.replace("scene.ron", "\n    ],", &format!("{stroke}\n    ],"));
    wait_until(&mut session, shows_stroke);
    assert_eq!(raised(&shown_land(&mut session), place + 10.0), 0.0);

    session.show_close_ups(Vec::new());
    assert!(shown_land(&mut session).close_ups.is_empty());
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn close_ups_have_a_fixed_size_and_hold_all_that_is_drawn_of_them(
        size_exponent in 1.0..7.0_f32,
        side in 9..1100_usize,
        uv in [0.0..1.0_f32, 0.0..1.0],
        height_exponent in -1.0..5.0_f32,
    ) {
        let size_meters = Vec2::splat(10_f32.powf(size_exponent));
        let dims = Dims::square(side);
        let land = Land::new(&Domain::whole(Lattice { dims, size_meters }, Vec2::ZERO), Grid::zeros(dims));
        let xz = (Vec2::from(uv) - 0.5) * size_meters;
        let close_ups = CloseUp::around_eye(Vec3::new(xz.x, 10_f32.powf(height_exponent), xz.y), &land);
        prop_assert!(close_ups.iter().map(|close_up| close_up.region.dims().samples()).sum::<usize>() <= 11 * 769 * 769);
        for CloseUp { region, .. } in close_ups {
            for (axis, share) in uv.into_iter().enumerate() {
                let last = region.map.along(axis) as f32 - 1.0;
                let held = region.window.along(axis);
                let eye = share * last;
                prop_assert!(held.start as f32 <= (eye - CLOSE_UP_REACH_CELLS).max(0.0));
                prop_assert!(held.end as f32 >= (eye + CLOSE_UP_REACH_CELLS).min(last));
            }
        }
    }
}
