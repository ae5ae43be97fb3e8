//! Fitting the sun's shadow maps: one over the whole scene and, when the eye is close, one or two over what is near it.

use glam::{Mat4, Vec2, Vec3, Vec4};
use talweg_exact::ExactMath;
use talweg_scene::{Bounds, Eye};

use crate::targets::ShadowMaps;

pub struct Cascade {
    pub clip_from_world: Mat4,
    pub texel_meters: f32,
    /// Metres along the light from a depth of 0 to a depth of 1, which is nearest the sun.
    pub depth_meters: f32,
}

/// Fits the shadow cascades, widest first. `near_meters` is the radius within which the eye needs finer shadows than
/// the whole scene's. If `maps` has a third layer, a middle cascade can go between those two.
pub fn cascades(scene: Bounds, toward_sun: Vec3, eye: &Eye, near_meters: f32, maps: &ShadowMaps) -> Vec<Cascade> {
    let right = Vec3::Y.cross(toward_sun).try_normalize().unwrap_or(Vec3::X);
    let up = toward_sun.cross(right);
    let from_sun = |point: Vec3| Vec3::new(point.dot(right), point.dot(up), point.dot(toward_sun));
    let corners = scene.corners().map(from_sun);
    let low = corners.into_iter().fold(Vec3::MAX, Vec3::min);
    let high = corners.into_iter().fold(Vec3::MIN, Vec3::max);
    let depth_meters = (high - low).max_element() * 1.02;

    let around = |centre: Vec2, radius: f32| {
        let texel_meters = 2.0 * radius / maps.side_texels as f32;
        // Moving by whole texels keeps the edges of shadows from crawling.
        let centre = (centre / texel_meters).round() * texel_meters;
        let rows = [
            right.extend(-centre.x) / radius,
            up.extend(-centre.y) / radius,
            toward_sun.extend(depth_meters * 0.99 - high.z) / depth_meters,
            Vec4::W,
        ];
        Cascade {
            clip_from_world: Mat4::from_cols(rows[0], rows[1], rows[2], rows[3]).transpose(),
            texel_meters,
            depth_meters,
        }
    };
    let whole_radius = (high - low).truncate().max_element() * 0.51;
    let mut cascades = vec![around((low + high).truncate() / 2.0, whole_radius)];
    // Changing a cascade's size only in steps keeps the edges of shadows from crawling.
    let stepped = |meters: f32| ((meters.exact_log2() * 2.0).ceil() / 2.0).exact_exp2();
    let mut radii = Vec::new();
    if maps.each.len() > 2 && whole_radius > 24.0 * near_meters {
        radii.push(stepped(0.6 * (near_meters * whole_radius).sqrt()));
    }
    radii.push(stepped(near_meters));
    for radius in radii {
        if radius < 0.45 * whole_radius {
            cascades.push(around(from_sun(eye.position + eye.forward * radius).truncate(), radius));
        }
    }
    cascades
}
