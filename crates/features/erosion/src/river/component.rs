//! The settings of `river`.

use talweg_scene::schema::MaskName;
use talweg_scene::{Advice, Entity, Points, Role, Scene, component, hook};

component! {
    /// A step of the stack that cuts river channels and fills them with moving water. In a scene with no sea, its shader draws that.
    River as "river" in Erosion,
        Erodes, MakesLakes, FindsPoints, Shader(Role::WATER), ShippedShader("defaults/river"), Icon("waves-horizontal")
    {
        /// The x and z of each point of one river that is drawn by hand. With none, rivers are found from the flow.
        points as "points": Points = Points::default();
        /// What the largest carries at its mouth. Widths and depths follow from it.
        cubic_meters_per_sec as "discharge": f32 = 40.0, 0.001..=1_000_000, "m³/s";
        /// A river that is found starts where it drains this share of what the largest does.
        least_share as "tributaries": f32 = 0.08, 0.001..=1;
        /// How long it has wandered over its plains. At about 1, the first bends are cut off as oxbows.
        meander as "meander": f32 = 1.0, 0..=3;
        /// The slope of the banks where it has cut down. `auto` is 32°, or the land's mean slope if that is steeper.
        bank_angle_degrees as "bank_angle": Option<f32> = None, 5..=85, "°";
        /// Chooses its bends.
        seed as "seed": u32 = 0, 0..=4_294_967_295_u32;
        /// A mask: over a half, the rock holds up a waterfall.
        hardness as "hardness": MaskName = MaskName::default();
        /// A mask: where it acts. It is 1 if none is named.
        mask as "mask": MaskName = MaskName::default();
    }
}

hook!(River: Advises(advise));

fn advise(scene: &Scene, entity: Entity) -> Option<Advice> {
    let has_one_point = scene.get::<River>(entity)?.points.0.len() == 1;
    has_one_point.then(|| Advice::new("points", "a river needs two `points`, or none to be found from the flow"))
}
