//! `sightline`: what can be seen from a point.

use glam::Vec2;
use talweg_core::Diagnostic;
use talweg_fields::{Domain, FieldId, Grid, HEIGHT};
use talweg_graph::{Access, Fields, Job, Operator, Planner, Reach, Result, operator};
use talweg_scene::{Entity, component};

use crate::survey::Map;

component! {
    /// A mask that is 1 on the land that can be seen from a point. Plants and models hide nothing.
    Sightline as "sightline" in Level, GivesMask, Icon("eye") {
        /// The x and z of the eye. It travels with the terrain's pan.
        position_meters as "position": Vec2 = Vec2::ZERO, -1e9..=1e9, "m";
        /// The eye's height above the ground.
        eye_meters as "eye": f32 = 1.7, 0..=100_000, "m";
        /// How far above the ground a thing must reach to count as seen.
        target_meters as "target": f32 = 0.0, 0..=100_000, "m";
    }
}

operator!(Sightline => plan);

fn plan(planner: &mut Planner, entity: Entity, settings: Sightline) -> Result<(), Diagnostic> {
    let name = planner.scene().name(entity);
    planner.add_derived(&name, Viewshed { id: FieldId::Mask(name.as_str().into()), settings });
    Ok(())
}

#[derive(Hash)]
struct Viewshed {
    id: FieldId,
    settings: Sightline,
}

impl Viewshed {
    /// Walks a ray to each sample of the map's edge, and a little between them. Each sample takes the word of the ray
    /// that passes nearest (after Franklin and Ray, 1994).
    fn seen(&self, ground: &Map, domain: &Domain) -> Grid {
        let Sightline { position_meters, eye_meters, target_meters } = self.settings;
        let dims = domain.dims();
        let cell = domain.cell_meters();
        let eye = (ground.uv_of(position_meters) * dims.cells()).clamp(Vec2::ZERO, dims.cells());
        let eye_height = ground.at(position_meters) + eye_meters;
        let mut seen = Grid::zeros(dims);
        let mut misses = vec![f32::MAX; dims.samples()];
        let along = |len: usize| (0..2 * len - 1).map(|half| half as f32 / 2.0);
        let north_and_south = along(dims.columns).flat_map(|x| [Vec2::new(x, 0.0), Vec2::new(x, dims.cells().y)]);
        let west_and_east = along(dims.rows).flat_map(|y| [Vec2::new(0.0, y), Vec2::new(dims.cells().x, y)]);
        for end in north_and_south.chain(west_and_east) {
            let steps = (end - eye).abs().max_element().ceil().max(1.0);
            let mut steepest = f32::MIN;
            for step in 0..=steps as usize {
                let at = eye.lerp(end, step as f32 / steps);
                let distance_meters = ((at - eye) * cell).length().max(1e-9);
                let rise_meters = ground.grid.sample(at / dims.cells()) - eye_height;
                let nearest = (at + 0.5).as_uvec2();
                let sample = nearest.y as usize * dims.columns + nearest.x as usize;
                let miss = at.distance_squared(nearest.as_vec2());
                if miss < misses[sample] {
                    misses[sample] = miss;
                    seen.values_mut()[sample] =
                        f32::from((rise_meters + target_meters) / distance_meters >= steepest - 1e-6);
                }
                if step > 0 {
                    steepest = steepest.max(rise_meters / distance_meters);
                }
            }
        }
        seen
    }
}

impl Operator for Viewshed {
    fn access(&self) -> Access {
        let reach = Reach::WholeMap("any land between the eye and a place may hide it".to_owned());
        Access::reading([HEIGHT], reach).writing(self.id.clone())
    }

    fn run(&self, domain: &Domain, fields: &mut Fields, _: &Job) -> Result<()> {
        let seen = self.seen(&Map::new(fields.read(&HEIGHT)?, domain), domain);
        fields.write(self.id.clone(), seen);
        Ok(())
    }
}
