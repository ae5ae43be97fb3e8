//! Each built-in model, by its name.

use talweg_core::Mesh;

use crate::crown::{BIRCH, Habit, OAK, PINE, SHRUB};
use crate::house::house;
use crate::shapes::Rng;
use crate::simple::{broadleaf, conifer, grass, rock};
use crate::sprig::Sprig;
use crate::{BuiltInModel, Detail, Finish, Level, Shape, boulder, herbs, spruce};

const VARIANTS: u32 = 3;
/// The least height on screen at which a tree is drawn at each level of detail.
const TREE_PIXELS: [f32; 4] = [260.0, 70.0, 16.0, 0.0];
const HERB_PIXELS: [f32; 4] = [90.0, 32.0, 12.0, 0.0];
const BOULDER_PIXELS: [f32; 4] = [110.0, 30.0, 8.0, 0.0];
/// Below this height on screen, a simple model's distant mesh is drawn.
const DISTANT_PIXELS: f32 = 14.0;

pub fn built_in(name: &str) -> Option<BuiltInModel> {
    let foliage = |model| BuiltInModel { is_foliage: true, ..model };
    Some(match name.to_lowercase().as_str() {
        "grass" => foliage(simple(grass(9, 0.045), grass(3, 0.14))),
        "conifer" => foliage(simple(conifer(6, 9), conifer(1, 4))),
        "broadleaf" => BuiltInModel { is_deciduous: true, ..foliage(simple(broadleaf(7, 7), broadleaf(1, 4))) },
        "rock" => simple(rock(7), rock(4)),
        "house" => simple(house(true), house(false)),
        "spruce" => plant(spruce::shape, TREE_PIXELS, Some(&spruce::SPRAY), 0.02),
        "pine" => tree(&PINE),
        "oak" => tree(&OAK),
        "birch" => tree(&BIRCH),
        "shrub" => tree(&SHRUB),
        "fern" => herb(herbs::fern, Some(&herbs::FROND), 0.12),
        "meadow" => herb(herbs::meadow, None, 0.35),
        "flowers" => herb(herbs::flowers, None, 0.22),
        "boulder" => BuiltInModel { follows_slope: true, ..detailed(boulder::shape, BOULDER_PIXELS) },
        _ => return None,
    })
}

fn simple(near: Mesh, distant: Mesh) -> BuiltInModel {
    let level = |least_pixels, mesh| Level { least_pixels, variants: vec![vec![(Finish::Plain, mesh)]] };
    BuiltInModel { levels: vec![level(DISTANT_PIXELS, near), level(0.0, distant)], ..BuiltInModel::default() }
}

fn detailed(shape: impl Fn(Detail, Rng) -> Shape, least_pixels: [f32; 4]) -> BuiltInModel {
    let level = |(detail, least_pixels): (Detail, f32)| {
        let count = if least_pixels > 0.0 { VARIANTS } else { 1 };
        Level { least_pixels, variants: (0..count).map(|variant| shape(detail, Rng::new(variant))).collect() }
    };
    let levels = least_pixels.into_iter().enumerate().map(level).collect();
    BuiltInModel { levels, is_detailed: true, ..BuiltInModel::default() }
}

fn plant(
    shape: impl Fn(Detail, Rng) -> Shape,
    least_pixels: [f32; 4],
    sprig: Option<&Sprig>,
    sway: f32,
) -> BuiltInModel {
    BuiltInModel { cards: sprig.map(Sprig::paint), is_foliage: true, sway, ..detailed(shape, least_pixels) }
}

fn tree(habit: &Habit) -> BuiltInModel {
    let model = plant(|detail, rng| habit.shape(detail, rng), TREE_PIXELS, Some(&habit.sprig), habit.sway);
    BuiltInModel { is_deciduous: habit.is_deciduous, ..model }
}

fn herb(shape: fn(Detail, Rng) -> Shape, sprig: Option<&Sprig>, sway: f32) -> BuiltInModel {
    BuiltInModel { follows_slope: true, ..plant(shape, HERB_PIXELS, sprig, sway) }
}
