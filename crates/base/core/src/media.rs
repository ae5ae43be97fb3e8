//! Images and meshes, as files are decoded into them and the renderer takes them.

use std::sync::Arc;

use glam::{Affine2, Vec3};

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

/// A render before tone mapping, with what a compositor needs besides.
pub type LinearPicture = Image<LinearPixel>;

#[derive(Clone, Copy, Default, PartialEq)]
pub struct LinearPixel {
    /// Red, green and blue, as the bits of half floats.
    pub light_bits: [u16; 3],
    /// East, up and south, as the bits of half floats. The sky's is 0.
    pub normal_bits: [u16; 3],
    /// The distance along the camera's axis. The sky's is infinite.
    pub depth_meters: f32,
}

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
    /// The texture coordinates of any map that does not follow `uv`.
    pub second_uv: [f32; 2],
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
    /// `None` for a mesh with no material, which is matt.
    pub finish: Option<MeshFinish>,
}

/// All that a glTF material says of a surface besides its colour. Each number multiplies its map.
#[derive(Clone)]
pub struct MeshFinish {
    pub roughness: f32,
    pub metallic: f32,
    pub emission: Vec3,
    pub normal_scale: f32,
    pub occlusion_strength: f32,
    /// The maps of normals, of roughness and metal, of occlusion, and of emission.
    pub maps: [Option<MeshMap>; 4],
}

#[derive(Clone)]
pub struct MeshMap {
    pub texture: MeshTexture,
    pub takes_second_uv: bool,
    /// From a vertex's texture coordinates to the map's.
    pub uv_transform: Affine2,
}

#[derive(Clone)]
pub struct MeshTexture {
    /// The texture's pixels. Colours are in sRGB.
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
