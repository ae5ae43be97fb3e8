//! The settings of `scatter`.

use talweg_scene::components::Terrain;
use talweg_scene::schema::MaskName;
use talweg_scene::{Advice, Entity, Role, Scene, Srgb, component, hook};

use crate::max_drawn;

component! {
    /// Copies of meshes, standing on the land. A shader can set each one's kind, size, lean and colour.
    Scatter as "scatter" in Dressing, CanBeConfined, FallbackShader(Role::SCATTER), SizedFor(1000.0), Icon("trees") {
        /// A built-in mesh, or a `.gltf` or `.glb` file; or several, with commas between.
        mesh as "mesh": String = "conifer".to_owned();
        /// A mask: the chance that each place is taken.
        mask as "mask": MaskName = MaskName::default();
        /// Lets copies stand on roads and sites, and in water. They keep off those otherwise, unless their mask or shader reads that itself.
        stands_anywhere as "anywhere": bool = false;
        /// The distance between neighbours where the mask is 1.
        spacing_meters as "spacing": f32 = 10.0, 0.001..=100_000, "m";
        /// Height of an average copy.
        size_meters as "size": f32 = 10.0, 0.001..=100_000, "m";
        /// How much copies differ in size and shade.
        variation as "variation": f32 = 0.4, 0..=1;
        /// Multiplies the mesh's own colours.
        colour as "colour": Srgb = Srgb::WHITE;
        /// The share of its leaves that a broadleaf has on. At 0 it is bare.
        leaves as "leaves": f32 = 1.0, 0..=1;
        /// How much snow lies on what faces up.
        snow_cover as "snow_cover": f32 = 0.0, 0..=1;
        /// None are drawn beyond this distance from the eye, and dense cover is made only within it. At 0, they only thin out as they grow small.
        distance_meters as "distance": f32 = 0.0, 0..=10_000_000, "m";
        /// Chooses their places.
        seed as "seed": u32 = 0, 0..=4_294_967_295_u32;
    }
}

hook!(Scatter: Advises(advise));

fn advise(scene: &Scene, entity: Entity) -> Option<Advice> {
    let scatter = scene.get::<Scatter>(entity)?;
    let terrain_meters = scene.single::<Terrain>().unwrap_or_default().size_meters;
    let places = (terrain_meters / scatter.spacing_meters).element_product() as usize;
    crowding_advice(scene, scatter.size_meters, places)
}

/// Warns of an entity's `size` if not all of its `count` copies will be drawn.
pub fn crowding_advice(scene: &Scene, size_meters: f32, count: usize) -> Option<Advice> {
    let drawn = max_drawn(size_meters, scene.single::<Terrain>().unwrap_or_default().size_meters);
    let message = format!("{count} copies of {size_meters} m would bury the land, so at most {drawn} are drawn");
    (drawn < count).then(|| Advice::new("size", message))
}
