//! Tiling textures for each splat layer, baked from the colour shader at a place where that layer is at its purest.

use glam::{Vec2, Vec3, Vec4};
use talweg_core::{Picture, hash_u32, normal_pixel};
use talweg_fields::{Dims, Window, ease};
use talweg_graph::Result;
use talweg_scene::Srgb;

use crate::painter::{Paint, Painter, SurfacePoint};

/// The side of the ground that a texture covers.
pub const TEXTURE_METERS: f32 = 4.0;
const SIDE_TEXELS: usize = 512;
/// So many texels past the east and south edges are faded into the west and north ones.
const OVERLAP_TEXELS: usize = 48;
const BAKED_TEXELS: usize = SIDE_TEXELS + OVERLAP_TEXELS;
const TEXEL_METERS: f32 = TEXTURE_METERS / SIDE_TEXELS as f32;
const BLOCKS: usize = 8;
const BLOCK_TEXELS: usize = SIDE_TEXELS / BLOCKS;
const CANDIDATES: Dims = Dims::square(128);
/// A layer that has less weight than this at every candidate gets no textures.
const LEAST_WEIGHT: f32 = 0.1;

pub struct LayerTextures {
    /// From 0.
    pub layer: usize,
    /// The linear mean of the albedo.
    pub mean: Vec3,
    /// In sRGB, with roughness in alpha.
    pub albedo: Picture,
    /// Green points up the picture.
    pub normal: Picture,
}

pub(crate) fn bake(painter: &Painter) -> Result<Vec<LayerTextures>> {
    let places = candidates(painter);
    let paints = painter.paint(&places)?;
    let mut layers = Vec::new();
    for layer in 0..8 {
        if let Some(index) = typical(&paints, layer) {
            layers.push(textures_at(painter, places[index], layer)?);
        }
    }
    Ok(layers)
}

/// Places all over the land, in a fixed random order.
fn candidates(painter: &Painter) -> Vec<SurfacePoint> {
    let land = &painter.land;
    let [first, last] = land.corners_meters();
    let mut squares: Vec<_> = Window::whole(CANDIDATES).samples().collect();
    squares.sort_by_key(|&(column, row)| hash_u32((row * CANDIDATES.columns + column) as u32));
    let place = |(column, row): (usize, usize)| {
        let share = (Vec2::new(column as f32, row as f32) + 0.5) / (CANDIDATES.cells() + 1.0);
        let (column, row) = land.window.dims.nearest(share);
        painter.point(land.ground_at(first + share * (last - first)), land.normal(column, row), TEXTURE_METERS)
    };
    squares.into_iter().map(place).collect()
}

/// The first candidate at which a layer is nearly at its purest, and about as light as it usually is. An edit elsewhere
/// seldom changes which that is.
fn typical(paints: &[Paint], layer: usize) -> Option<usize> {
    let weight = |paint: &Paint| paint.splat[layer] / paint.splat.iter().map(|weight| weight.max(0.0)).sum::<f32>();
    let most = paints.iter().map(weight).fold(0.0, f32::max);
    let lightness = |index: usize| paints[index].albedo.element_sum();
    let is_pure =
        |&index: &usize| weight(&paints[index]) >= (0.9 * most).max(LEAST_WEIGHT) && lightness(index).is_finite();
    let pure: Vec<_> = (0..paints.len()).filter(is_pure).collect();
    let mean = pure.iter().map(|&index| lightness(index)).sum::<f32>() / pure.len() as f32;
    pure.iter().find(|&&index| (lightness(index) - mean).abs() <= 0.15 * mean).or(pure.first()).copied()
}

fn textures_at(painter: &Painter, middle: SurfacePoint, layer: usize) -> Result<LayerTextures> {
    // A wall's texture is upright, and that of the ground has north at its top.
    let up = if middle.normal.y < 0.75 { Vec3::Y } else { Vec3::NEG_Z }.reject_from(middle.normal).normalize();
    let right = up.cross(middle.normal);
    let point = |(column, row): (usize, usize)| {
        let offset = (Vec2::new(column as f32, row as f32) - BAKED_TEXELS as f32 / 2.0) * TEXEL_METERS;
        let position = middle.position + offset.x * right - offset.y * up;
        SurfacePoint { position, footprint_meters: TEXEL_METERS, ..middle }
    };
    let points: Vec<_> = Window::whole(Dims::square(BAKED_TEXELS)).samples().map(point).collect();
    let paints = painter.paint(&points)?;
    let tilt = |at: usize| {
        let rise = |step: usize| {
            paints.get(at + step).map_or(0.0, |next| next.displacement_meters - paints[at].displacement_meters)
        };
        let slope = (Vec2::new(rise(1), -rise(BAKED_TEXELS)) / TEXEL_METERS).clamp_length_max(2.0);
        (Vec2::new(paints[at].bump.dot(right), paints[at].bump.dot(up)) - slope).extend(1.0).extend(0.0)
    };
    let colours = Tiled::new(paints.iter().map(|paint| paint.albedo.extend(paint.roughness)));
    let tilts = Tiled::new((0..paints.len()).map(tilt));
    let albedo = Picture::from_fn(SIDE_TEXELS, SIDE_TEXELS, |x, y| {
        let colour = colours.at(x, y).clamp(Vec4::ZERO, Vec4::ONE);
        let Srgb([red, green, blue]) = Srgb::from_linear(colour.truncate());
        [red, green, blue, (255.0 * colour.w).round() as u8]
    });
    // The mean tilt is the slope of this one place, and would tilt the whole layer.
    let level = Vec4::Z - tilts.mean;
    let normal = Picture::from_fn(SIDE_TEXELS, SIDE_TEXELS, |x, y| {
        normal_pixel((tilts.at(x, y) + level).truncate().normalize())
    });
    Ok(LayerTextures { layer, mean: colours.mean.truncate().clamp(Vec3::ZERO, Vec3::ONE), albedo, normal })
}

/// A square of `SIDE_TEXELS` that repeats.
struct Tiled {
    texels: Vec<Vec4>,
    mean: Vec4,
    /// By how much each block's mean differs from `mean`.
    blotches: [[Vec4; BLOCKS]; BLOCKS],
}

impl Tiled {
    /// `baked` has `BAKED_TEXELS` a side.
    fn new(baked: impl Iterator<Item = Vec4>) -> Self {
        let baked: Vec<_> = baked.map(|texel| if texel.is_finite() { texel } else { Vec4::ZERO }).collect();
        let sum: glam::DVec4 = baked.iter().map(|texel| texel.as_dvec4()).sum();
        let mean = (sum / baked.len() as f64).as_vec4();
        // The squares of the weights add up to 1, which keeps the contrast that a plain fade would lose.
        let taps = |at: usize| {
            let own = ease((at as f32 / OVERLAP_TEXELS as f32).min(1.0));
            [(at, own.sqrt()), (at + SIDE_TEXELS, (1.0 - own).sqrt())].into_iter().filter(|&(_, weight)| weight > 0.0)
        };
        let mut texels = Vec::new();
        let mut blotches = [[Vec4::ZERO; BLOCKS]; BLOCKS];
        for (x, y) in Window::whole(Dims::square(SIDE_TEXELS)).samples() {
            let mut difference = Vec4::ZERO;
            for (row, down) in taps(y) {
                for (column, across) in taps(x) {
                    difference += (baked[row * BAKED_TEXELS + column] - mean) * (down * across);
                }
            }
            texels.push(mean + difference);
            blotches[y / BLOCK_TEXELS][x / BLOCK_TEXELS] += difference / BLOCK_TEXELS.pow(2) as f32;
        }
        Self { texels, mean, blotches }
    }

    /// Blotches are taken out, since they would show from afar as a grid. The land's own colour varies at that scale.
    fn at(&self, x: usize, y: usize) -> Vec4 {
        let taps = |at: usize| {
            let from_first_middle = at + SIDE_TEXELS - BLOCK_TEXELS / 2;
            let block = from_first_middle / BLOCK_TEXELS;
            let share = (from_first_middle % BLOCK_TEXELS) as f32 / BLOCK_TEXELS as f32;
            [(block % BLOCKS, 1.0 - share), ((block + 1) % BLOCKS, share)]
        };
        let mut texel = self.texels[y * SIDE_TEXELS + x];
        for (row, down) in taps(y) {
            for (column, across) in taps(x) {
                texel -= self.blotches[row][column] * (down * across);
            }
        }
        texel
    }
}
