//! `heightmap`: heights from a file, laid on the land.

use glam::Vec2;
use talweg_core::Diagnostic;
use talweg_fields::{Domain, Grid, HEIGHT, Interpolation, MAX_HEIGHT_METERS};
use talweg_formats::PlacedHeightmap;
use talweg_graph::{Access, BuildError, CoverRule, Fields, Job, Operator, Placing, Planner, Reach, Result, operator};
use talweg_scene::components::{Blend, Heightmap, LandPart};
use talweg_scene::{Entity, Outline};

operator!(Heightmap => plan);

fn plan(planner: &mut Planner, entity: Entity, settings: Heightmap) -> Result<(), Diagnostic> {
    match planner.loader.heightmap(entity, settings) {
        Ok(Some(placed)) => {
            let Heightmap { position_meters, size_meters, rotation_degrees, blend, .. } = placed.settings;
            let outline = Outline::rectangle(position_meters, size_meters, rotation_degrees);
            let replaced = (blend == Blend::Replace).then(|| outline.clone());
            planner.add_placed(entity, Placing { outline, replaced, ..Placing::default() }, Stamp(placed));
        }
        Ok(None) => {}
        Err(fault) => planner.loader.findings.fail(fault),
    }
    Ok(())
}

#[derive(Hash)]
struct Stamp(PlacedHeightmap);

impl Operator for Stamp {
    fn access(&self) -> Access {
        let Heightmap { part, blend, .. } = self.0.settings;
        let cover_rule = match (part, blend) {
            (LandPart::Surface, Blend::Add) => CoverRule::Carries,
            (LandPart::Surface, Blend::Replace | Blend::Max) => CoverRule::Buries,
            _ => CoverRule::Spares,
        };
        let changed: Vec<_> = [HEIGHT].into_iter().chain(part.cover()).collect();
        Access { writes: changed.clone(), cover_rule, ..Access::reading(changed, Reach::Point) }
    }

    fn run(&self, domain: &Domain, fields: &mut Fields, job: &Job) -> Result<()> {
        let Heightmap { blend, scale, offset_meters, feather_meters, size_meters, .. } = self.0.settings;
        let land = fields.read(&HEIGHT)?;
        let uv_of = self.0.uv_of_samples(domain);
        let sampled = self.0.sampled::<BuildError>(domain, Interpolation::Cubic, job.cancel)?;
        let heights = Grid::from_fn(domain.dims(), |column, row| {
            let below = land.at(column, row);
            let Some(uv) = uv_of(column, row) else { return below };
            let height = (sampled.at(column, row) * scale + offset_meters).clamp(-MAX_HEIGHT_METERS, MAX_HEIGHT_METERS);
            let blended = match blend {
                Blend::Replace => height,
                Blend::Add => below + height,
                Blend::Max => below.max(height),
            };
            if feather_meters == 0.0 {
                return blended;
            }
            let share = (uv.min(1.0 - uv).as_vec2() * size_meters / feather_meters).clamp(Vec2::ZERO, Vec2::ONE);
            let weight = (share * share * (3.0 - 2.0 * share)).element_product();
            below * (1.0 - weight) + blended * weight
        });
        if let Some(cover) = self.0.settings.part.cover() {
            let mut depths = heights.clone();
            depths.merge(&land, |after, before| after - before);
            depths.merge(&*fields.read(&cover)?, |change, depth| (depth + change).max(0.0));
            fields.write(cover, depths);
        }
        fields.write(HEIGHT, heights);
        Ok(())
    }
}
