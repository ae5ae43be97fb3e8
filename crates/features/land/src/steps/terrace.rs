//! `terrace`: slopes cut into level treads and steep risers.

use talweg_core::Diagnostic;
use talweg_exact::ExactMath;
use talweg_fields::{Dims, Domain, FieldId, Grid, HEIGHT, ease};
use talweg_graph::{Access, Fields, Job, Operator, Planner, Reach, Result, operator};
use talweg_scene::schema::MaskName;
use talweg_scene::{Entity, component};

component! {
    /// A step of the stack that cuts slopes into level treads and steep risers, like rice fields or beds of rock.
    Terrace as "terrace" in Shape, Shapes, MasksItself, Icon("layers") {
        /// From one tread to the next. `auto` is 20 m, halved until the land has room for two steps.
        height_meters as "height": Option<f32> = None, 0.001..=100_000, "m";
        /// The level of one of the treads.
        offset_meters as "offset": f32 = 0.0, -100_000..=100_000, "m";
        /// The share of a slope that becomes level.
        tread as "tread": f32 = 0.6, 0..=0.99;
        /// How far the land is moved toward the terraces.
        strength as "strength": f32 = 1.0, 0..=1;
        /// A mask: where it acts.
        mask as "mask": MaskName = MaskName::default();
    }
}

operator!(Terrace => plan);

fn plan(planner: &mut Planner, entity: Entity, settings: Terrace) -> Result<(), Diagnostic> {
    let mask = planner.field_in::<Terrace>(entity, "mask")?;
    planner.add_step(entity, CutTerraces { settings, mask, scene_grid: planner.scene_grid() });
    Ok(())
}

#[derive(Hash)]
struct CutTerraces {
    settings: Terrace,
    mask: Option<FieldId>,
    scene_grid: Dims,
}

impl Operator for CutTerraces {
    fn access(&self) -> Access {
        Access::reading(self.mask.iter().cloned().chain([HEIGHT]), Reach::Point).writing(HEIGHT)
    }

    fn run(&self, domain: &Domain, fields: &mut Fields, _: &Job) -> Result<()> {
        let Terrace { height_meters, offset_meters, tread, strength, .. } = self.settings;
        let height_meters = match height_meters {
            Some(given) => given,
            None => suited_height_meters(fields.relief(self.scene_grid)?.range_meters),
        };
        let below = fields.read(&HEIGHT)?;
        let mask = self.mask.as_ref().map(|id| fields.read_as_mask(id)).transpose()?;
        let terraced = |column, row| {
            let steps = (below.at(column, row) - offset_meters) / height_meters;
            // A tread reaches as far above its level as below it, so as much is cut as is filled.
            let share = steps - steps.floor();
            let change_meters = (ease((share - tread / 2.0) / (1.0 - tread)) - share) * height_meters;
            below.at(column, row)
                + change_meters * strength * mask.as_ref().map_or(1.0, |mask| mask.read_back().at(column, row))
        };
        fields.write(HEIGHT, Grid::from_fn(domain.dims(), terraced));
        Ok(())
    }
}

/// The automatic height of a terrace. It changes only by halves, so that a small edit seldom moves every tread.
fn suited_height_meters(relief_meters: f32) -> f32 {
    const USUAL_METERS: f32 = 20.0;
    let halvings = (2.0 * USUAL_METERS / relief_meters).exact_log2().ceil().clamp(0.0, 14.0);
    USUAL_METERS / halvings.exact_exp2()
}
