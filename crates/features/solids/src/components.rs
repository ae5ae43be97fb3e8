//! The components that are solids.

use glam::{Vec2, Vec3, Vec3Swizzles};
use talweg_scene::{Advice, Entity, Outline, Role, Scene, Waypoints, component, hook};

/// How far a cave's space runs past each end, in radii. Must match `OVERRUN_RADII` in `solids/cave.wgsl`.
pub const CAVE_OVERRUN_RADII: f32 = 2.0;
/// How far a cave's space reaches to each side, in radii.
pub const CAVE_REACH_RADII: f32 = 1.9;

component! {
    /// Digs or builds within a box, by a shader that gives the distance to the rock.
    Solid as "solid" in Solid, Shader(Role::SOLID), SizedFor(1000.0), Icon("box") {
        /// The x and z of the box's middle, which lies on the land. It travels with the terrain's pan.
        position_meters as "position": Vec2 = Vec2::ZERO, -1e9..=1e9, "m";
        /// The box's width, height and depth.
        size_meters as "size": Vec3 = Vec3::new(80.0, 60.0, 40.0), 0.001..=1_000_000, "m";
        /// How far the box's middle is above the land.
        lift_meters as "lift": f32 = 0.0, -100_000..=100_000, "m";
        /// Turns it clockwise.
        rotation_degrees as "rotation": f32 = 0.0, -360..=360, "°";
        /// Cells of the mesh along the box's longest side.
        cells as "cells": u32 = 128, 8..=512;
        /// Chooses the shader's noise.
        seed as "seed": u32 = 0, 0..=4_294_967_295_u32;
    }
}

component! {
    /// A natural arch, which runs from west to east before it is turned.
    Arch as "arch" in Solid, SizedFor(1000.0), Icon("rainbow") {
        /// The x and z of its middle. It travels with the terrain's pan.
        position_meters as "position": Vec2 = Vec2::ZERO, -1e9..=1e9, "m";
        /// The width of its opening.
        span_meters as "span": f32 = 40.0, 0.01..=100_000, "m";
        /// Of its top, above the land at its middle.
        height_meters as "height": f32 = 34.0, 0.01..=100_000, "m";
        /// Of the rock over the opening.
        thickness_meters as "thickness": f32 = 9.0, 0.01..=100_000, "m";
        /// Turns it clockwise.
        rotation_degrees as "rotation": f32 = 0.0, -360..=360, "°";
        /// How far it strays from the bare form.
        roughness as "roughness": f32 = 0.7, 0..=1;
        /// Cells of the mesh along its longest side.
        cells as "cells": u32 = 128, 8..=512;
        /// Chooses its form.
        seed as "seed": u32 = 0, 0..=4_294_967_295_u32;
    }
}

component! {
    /// A stand of rock pillars, each with a cap.
    Hoodoos as "hoodoos" in Solid, SizedFor(1000.0), Icon("chess-rook") {
        /// The x and z of its middle. It travels with the terrain's pan.
        position_meters as "position": Vec2 = Vec2::ZERO, -1e9..=1e9, "m";
        /// From its middle to its outermost pillars.
        radius_meters as "radius": f32 = 28.0, 0.01..=100_000, "m";
        /// Of the tallest, above the land at its middle.
        height_meters as "height": f32 = 26.0, 0.01..=100_000, "m";
        /// From one pillar to the next. They are about a quarter as thick.
        spacing_meters as "spacing": f32 = 16.0, 0.01..=100_000, "m";
        /// How far they stray from the bare form.
        roughness as "roughness": f32 = 0.7, 0..=1;
        /// Cells of the mesh along its longest side.
        cells as "cells": u32 = 160, 8..=512;
        /// Chooses their places and forms.
        seed as "seed": u32 = 0, 0..=4_294_967_295_u32;
    }
}

component! {
    /// A cave along a curve.
    Cave as "cave" in Solid, SizedFor(1000.0), Icon("spline") {
        /// Each point that its floor passes through: `(x, z)`, or `(x, y, z)` to fix its height there. An end with no height is on the land.
        points as "points": Waypoints = Waypoints::default();
        /// Half its width.
        radius_meters as "radius": f32 = 6.0, 0.01..=10_000, "m";
        /// How far its floor sags between its ends, unless a point fixes its height.
        dip_meters as "dip": f32 = 20.0, -100_000..=100_000, "m";
        /// How far it strays from an even passage.
        roughness as "roughness": f32 = 0.7, 0..=1;
        /// Cells of the mesh across its width.
        cells as "cells": u32 = 20, 4..=96;
        /// Chooses its form.
        seed as "seed": u32 = 0, 0..=4_294_967_295_u32;
    }
}

/// An upright box on the land.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct PlacedBox {
    /// The x and z of the origin as shaders see them. The box's middle is above or below it.
    pub position_meters: Vec2,
    /// How far the origin is above the land.
    pub lift_meters: f32,
    pub rotation_degrees: f32,
    pub size_meters: Vec3,
    /// How far the box's floor is under the origin.
    pub depth_meters: f32,
    pub cells: u32,
}

impl PlacedBox {
    pub fn outline(&self) -> Outline {
        Outline::rectangle(self.position_meters, self.size_meters.xz(), self.rotation_degrees)
    }
}

impl Solid {
    pub fn placed_box(&self) -> PlacedBox {
        let Self { position_meters, size_meters, lift_meters, rotation_degrees, cells, .. } = *self;
        PlacedBox {
            position_meters,
            lift_meters,
            rotation_degrees,
            size_meters,
            depth_meters: size_meters.y / 2.0,
            cells,
        }
    }
}

impl Arch {
    pub fn placed_box(&self) -> PlacedBox {
        let Self { position_meters, span_meters, height_meters, thickness_meters, rotation_degrees, cells, .. } = *self;
        // The legs reach down to land that falls away.
        let depth_meters = 0.6 * height_meters;
        let top_meters = height_meters + 0.05 * span_meters + 0.5 * thickness_meters;
        let width_meters = 1.15 * span_meters + 4.6 * thickness_meters;
        let size_meters = Vec3::new(width_meters, depth_meters + top_meters, 3.8 * thickness_meters);
        PlacedBox { position_meters, lift_meters: 0.0, rotation_degrees, size_meters, depth_meters, cells }
    }
}

impl Hoodoos {
    pub fn placed_box(&self) -> PlacedBox {
        let Self { position_meters, radius_meters, height_meters, spacing_meters, cells, .. } = *self;
        let depth_meters = 0.6 * height_meters;
        let side_meters = 2.0 * radius_meters + 1.3 * spacing_meters;
        let size_meters = Vec3::new(side_meters, depth_meters + height_meters + 0.15 * spacing_meters, side_meters);
        PlacedBox { position_meters, lift_meters: 0.0, rotation_degrees: 0.0, size_meters, depth_meters, cells }
    }
}

hook!(Solid: Covers(|scene, entity| Some(scene.get::<Solid>(entity)?.placed_box().outline())));
hook!(Arch: Covers(|scene, entity| Some(scene.get::<Arch>(entity)?.placed_box().outline())));
hook!(Hoodoos: Covers(|scene, entity| {
    let hoodoos = scene.get::<Hoodoos>(entity)?;
    Some(Outline::disc(hoodoos.position_meters, hoodoos.radius_meters))
}));
hook!(Cave: Covers(|scene, entity| {
    let cave = scene.get::<Cave>(entity)?;
    Some(Outline::line(cave.points.places().curve(8), cave.radius_meters))
}));
hook!(Cave: Advises(advise_cave));

fn advise_cave(scene: &Scene, entity: Entity) -> Option<Advice> {
    (scene.get::<Cave>(entity)?.points.0.len() == 1).then(|| Advice::new("points", "a cave needs two `points`"))
}
