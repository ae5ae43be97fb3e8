//! The frame: one profile, swept around the terrain with mitred corners.

use glam::{Vec2, Vec3};
use talweg_core::{AlphaMode, Mesh, MeshTexture, Picture, Vertex, Wrap};
use talweg_gpu::Gpu;
use talweg_scene::{Bounds, Srgb, component};

use crate::passes::{MeshMaterial, MeshPart};

component! {
    /// A border around the terrain. Without one, the terrain has solid cut sides.
    DisplayFrame as "frame" in Dressing, Single, PictureFile("texture"), SizedFor(10.0), Icon("frame") {
        /// From the terrain's edge outward.
        width_meters as "width": f32 = 0.5, 0.001..=100_000, "m";
        /// From bottom to top.
        height_meters as "height": f32 = 2.0, 0.001..=100_000, "m";
        /// The height of its middle.
        centre_meters as "centre": f32 = 0.0, -100_000..=100_000, "m";
        /// How much is taken off its edges.
        bevel_meters as "bevel": f32 = 0.0, 0..=100_000, "m";
        /// Multiplies the texture, if there is one.
        colour as "colour": Srgb = Srgb::WHITE;
        /// 0 is a mirror and 1 is matt.
        roughness as "roughness": f32 = 0.3, 0..=1;
        /// 1 for metal.
        metallic as "metallic": f32 = 0.0, 0..=1;
        /// An sRGB image whose width runs along each side.
        texture as "texture": String = String::new();
        /// The distance at which the texture repeats.
        texture_size_meters as "texture_size": f32 = 4.0, 0.001..=100_000, "m";
    }
}

pub struct FrameModel {
    pub(crate) part: MeshPart,
    pub(crate) material: wgpu::BindGroup,
    pub(crate) bounds: Bounds,
}

impl FrameModel {
    pub fn new(gpu: &Gpu, frame: &DisplayFrame, terrain_size_meters: Vec2, texture: Option<Picture>) -> Self {
        let width = frame.width_meters;
        let half_size = terrain_size_meters / 2.0;
        let bottom = frame.centre_meters - frame.height_meters / 2.0;
        let top = frame.centre_meters + frame.height_meters / 2.0;
        let bevel = frame.bevel_meters.min(width / 2.0).min(frame.height_meters / 2.0);
        // Metres outward and height, from the foot of the inner wall over the top and round again. The inner wall
        // stands a hair inside the terrain, to hide its cut sides.
        let inner = -2e-4 * half_size.max_element();
        let profile = [
            (inner, bottom),
            (inner, top - bevel),
            (bevel, top),
            (width - bevel, top),
            (width, top - bevel),
            (width, bottom + bevel),
            (width - bevel, bottom),
            (inner, bottom),
        ]
        .map(Vec2::from);

        let mut mesh = Mesh::default();
        if let Some(picture) = texture {
            if picture.pixels.iter().any(|pixel| pixel[3] < 128) {
                mesh.alpha_mode = AlphaMode::Mask { cutoff: 0.5 };
            }
            mesh.texture = Some(MeshTexture { picture: picture.into(), wrap: [Wrap::Repeat; 2], is_nearest: false });
        }
        for (side, outward) in [Vec3::X, Vec3::Z, Vec3::NEG_X, Vec3::NEG_Z].into_iter().enumerate() {
            let along = outward.cross(Vec3::Y);
            let half_of = |axis: Vec3| Vec2::new(axis.x, axis.z).abs().dot(half_size);
            let mut round_meters = 0.0;
            for edge in profile.windows(2).filter(|edge| edge[0] != edge[1]) {
                let facing = (edge[1] - edge[0]).normalize().perp();
                let first = mesh.vertices.len() as u32;
                for (point, end) in [(edge[0], -1.0), (edge[0], 1.0), (edge[1], 1.0), (edge[1], -1.0)] {
                    let run = end * (half_of(along) + point.x);
                    let uv = Vec2::new(run, round_meters + point.distance(edge[0])) / frame.texture_size_meters;
                    mesh.vertices.push(Vertex {
                        position: outward * (half_of(outward) + point.x) + along * run + Vec3::Y * point.y,
                        normal: outward * facing.x + Vec3::Y * facing.y,
                        colour: Vec3::ONE,
                        // Each side starts elsewhere in the texture, as if cut from another plank.
                        uv: (uv + side as f32 * 0.37).to_array(),
                        alpha: 1.0,
                        second_uv: [0.0; 2],
                    });
                }
                mesh.indices.extend([0, 1, 2, 0, 2, 3].map(|corner| first + corner));
                round_meters += edge[0].distance(edge[1]);
            }
        }
        let material = MeshMaterial {
            colour: frame.colour.linear(),
            roughness: frame.roughness,
            kind: frame.metallic,
            ..MeshMaterial::default()
        };
        let bounds = Bounds::over(-half_size - width, half_size + width, (bottom, top));
        Self { part: MeshPart::new(gpu, &mesh), material: material.bind(gpu), bounds }
    }
}
