//! Generated plants and boulders, each in several variants and levels of detail. All are about one unit high.

mod boulder;
mod crown;
mod herbs;
mod shapes;
mod sprig;
mod spruce;

use talweg_core::Mesh;
use talweg_gpu::Gpu;

use self::crown::{BIRCH, Habit, OAK, PINE, SHRUB};
use self::shapes::Rng;
use self::sprig::Sprig;
use super::models::{GpuModel, Level, radius_of};
use crate::passes::{Finish, MeshMaterial, MeshPart};

const VARIANTS: u32 = 3;
/// The least height on screen at which a tree is drawn at each level of detail.
const TREE_PIXELS: [f32; 4] = [260.0, 70.0, 16.0, 0.0];
const HERB_PIXELS: [f32; 4] = [90.0, 32.0, 12.0, 0.0];

/// A level of detail. 0 is the finest, and at 3 a copy is only a few pixels high.
type Detail = usize;
type Shape = Vec<(Finish, Mesh)>;

struct Kind<'a> {
    shape: &'a dyn Fn(Detail, Rng) -> Shape,
    least_pixels: [f32; 4],
    /// The picture on the plant's cards.
    sprig: Option<&'a Sprig>,
    material: MeshMaterial,
}

pub fn model(gpu: &Gpu, name: &str) -> Option<GpuModel> {
    let plant = |sway| MeshMaterial { kind: MeshMaterial::FOLIAGE, sway, ..MeshMaterial::default() };
    let low = |material| MeshMaterial { follows_slope: 1.0, ..material };
    let tree = |habit: &Habit| {
        let material = MeshMaterial { is_deciduous: habit.is_deciduous.into(), ..plant(habit.sway) };
        let shape = &|detail, rng| habit.shape(detail, rng);
        Kind { shape, least_pixels: TREE_PIXELS, sprig: Some(&habit.sprig), material }.upload(gpu)
    };
    let other = |shape: fn(Detail, Rng) -> Shape, least_pixels, sprig, material| {
        Kind { shape: &shape, least_pixels, sprig, material }.upload(gpu)
    };
    Some(match name {
        "spruce" => other(spruce::shape, TREE_PIXELS, Some(&spruce::SPRAY), plant(0.02)),
        "pine" => tree(&PINE),
        "oak" => tree(&OAK),
        "birch" => tree(&BIRCH),
        "shrub" => tree(&SHRUB),
        "fern" => other(herbs::fern, HERB_PIXELS, Some(&herbs::FROND), low(plant(0.12))),
        "meadow" => other(herbs::meadow, HERB_PIXELS, None, low(plant(0.35))),
        "flowers" => other(herbs::flowers, HERB_PIXELS, None, low(plant(0.22))),
        "boulder" => other(boulder::shape, [110.0, 30.0, 8.0, 0.0], None, low(MeshMaterial::default())),
        _ => return None,
    })
}

impl Kind<'_> {
    fn upload(&self, gpu: &Gpu) -> GpuModel {
        let white = MeshPart::texture(gpu, None);
        let leaves = MeshPart::texture(gpu, self.sprig.map(Sprig::paint).as_ref());
        let mut model = GpuModel { is_detailed: true, material: self.material, ..GpuModel::default() };
        for (detail, least_pixels) in self.least_pixels.into_iter().enumerate() {
            let count = if least_pixels > 0.0 { VARIANTS } else { 1 };
            let shapes: Vec<_> = (0..count).map(|variant| (self.shape)(detail, Rng::new(variant))).collect();
            let radii = shapes.iter().flatten().map(|(_, mesh)| radius_of(mesh) * (1.0 + self.material.sway));
            model.radius = radii.fold(model.radius, f32::max);
            let part = |(finish, mesh): &(Finish, Mesh)| {
                MeshPart::finished(gpu, mesh, *finish, if *finish == Finish::Cards { &leaves } else { &white }.clone())
            };
            let variants = shapes.iter().map(|shape| shape.iter().map(part).collect()).collect();
            model.levels.push(Level { least_pixels, variants });
        }
        model
    }
}
