//! Images and meshes, as files are decoded into them and the renderer takes them.

use std::sync::Arc;

use glam::Vec3;

/// Pixels, top row first.
#[derive(Clone, PartialEq)]
pub struct Image<Pixel> {
    pub width: usize,
    pub height: usize,
    pub pixels: Vec<Pixel>,
}

/// An 8-bit RGBA image.
pub type Picture = Image<[u8; 4]>;
/// Linear light from every direction: equirectangular, with north in the middle.
pub type Panorama = Image<Vec3>;

/// A unit vector as a normal map holds it.
pub fn normal_pixel(normal: Vec3) -> [u8; 4] {
    normal.extend(1.0).to_array().map(|part| (127.5 * part + 128.0) as u8)
}

impl<Pixel: Copy + Send> Image<Pixel> {
    /// Calls `pixel(x, y)` on all threads.
    pub fn from_fn(width: usize, height: usize, pixel: impl Fn(usize, usize) -> Pixel + Sync) -> Self {
        use rayon::prelude::*;
        let pixels = (0..width * height).into_par_iter().with_min_len(1024).map(|at| pixel(at % width, at / width));
        Self { width, height, pixels: pixels.collect() }
    }

    /// The pixel at `x` and `y`, or the nearest one if that is past the right or bottom edge.
    pub fn at(&self, x: usize, y: usize) -> Pixel {
        self.pixels[y.min(self.height - 1) * self.width + x.min(self.width - 1)]
    }
}

#[repr(C)]
#[derive(Clone, Copy, Debug, bytemuck::Pod, bytemuck::Zeroable)]
pub struct Vertex {
    pub position: Vec3,
    pub normal: Vec3,
    /// The colour in linear light.
    pub colour: Vec3,
    pub uv: [f32; 2],
    /// Multiplies the alpha of the mesh's texture.
    pub alpha: f32,
}

/// Triangles with one material.
#[derive(Clone, Default)]
pub struct Mesh {
    pub vertices: Vec<Vertex>,
    pub indices: Vec<u32>,
    pub texture: Option<MeshTexture>,
    pub alpha_mode: AlphaMode,
    /// Whether a triangle is seen only from where its corners run anticlockwise.
    pub is_one_sided: bool,
}

#[derive(Clone)]
pub struct MeshTexture {
    /// The texture's pixels, in sRGB.
    pub picture: Arc<Picture>,
    /// The wrap modes for u and v.
    pub wrap: [Wrap; 2],
    /// Whether the texture is magnified with nearest filtering, so that its pixels show as squares.
    pub is_nearest: bool,
}

/// What a texture shows past its edge.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Wrap {
    Repeat,
    Mirror,
    Clamp,
}

/// What a mesh's alpha means.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum AlphaMode {
    /// Alpha is ignored.
    #[default]
    Opaque,
    /// The mesh is cut away where its alpha is under the cutoff.
    Mask { cutoff: f32 },
    /// Alpha is the share of the background that the mesh hides.
    Blend,
}
