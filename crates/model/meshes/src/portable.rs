//! A built-in model as plain textured meshes, which need none of Talweg's shaders.

use std::sync::Arc;

use glam::Vec3;
use talweg_core::{AlphaMode, Mesh, MeshTexture, Picture, Wrap};
use talweg_scene::Srgb;

use crate::shapes::UNTINTED;
use crate::{BuiltInModel, Finish};

/// Stands in for the ground's colour, which blades take in Talweg.
const TURF: Vec3 = Vec3::new(0.11, 0.16, 0.04);
/// Must match `draw_cards` in `render/flora.wgsl`.
const LEAF_GAIN: f32 = 1.3;
const TWIG_SHADE: f32 = 0.4;
/// Low enough that a crown stays full as its texture is minified.
const LEAF_CUTOFF: f32 = 0.3;

impl BuiltInModel {
    /// The meshes of each level, finest first. `tint` multiplies all but wood and stalks.
    pub fn portable(&self, tint: Vec3) -> Vec<Vec<Mesh>> {
        let leaves = self.cards.as_ref().map(|cards| MeshTexture {
            picture: Arc::new(shades_of(cards)),
            wrap: [Wrap::Clamp; 2],
            is_nearest: false,
        });
        let convert = |(finish, mesh): &(Finish, Mesh)| {
            let mut mesh = mesh.clone();
            for vertex in &mut mesh.vertices {
                let [u, v] = vertex.uv;
                vertex.colour *= if v == UNTINTED { Vec3::ONE } else { tint };
                match finish {
                    Finish::Cards => {
                        vertex.colour *= LEAF_GAIN;
                        vertex.uv = [u, v.fract()];
                    }
                    Finish::Blades => {
                        vertex.colour *= Vec3::ONE.lerp(2.0 * TURF, u);
                        vertex.normal += Vec3::Y;
                    }
                    _ => {}
                }
            }
            if *finish == Finish::Cards {
                mesh.texture.clone_from(&leaves);
                mesh.alpha_mode = AlphaMode::Mask { cutoff: LEAF_CUTOFF };
            }
            mesh
        };
        self.levels.iter().map(|level| level.variants[0].iter().map(convert).collect()).collect()
    }
}

/// A grey picture of a card, with its outline in alpha.
fn shades_of(cards: &Picture) -> Picture {
    Picture::from_fn(cards.width, cards.height, |x, y| {
        let [shade, _, twig, leaf] = cards.at(x, y);
        // Empty texels get a leaf's shade, since filtering mixes them in.
        let without_leaf = if twig > 0 { TWIG_SHADE } else { 0.7 };
        let linear = if leaf > twig { f32::from(shade) / f32::from(leaf) } else { without_leaf };
        let grey = (255.0 * Srgb::encode(linear.min(1.0))).round() as u8;
        [grey, grey, grey, leaf.max(twig)]
    })
}
