//! `sculpt`: brush strokes on the heights.

use talweg_core::Diagnostic;
use talweg_fields::{Domain, Grid, HEIGHT};
use talweg_graph::{Access, Fields, Job, Operator, Placing, Planner, Reach, Result, operator};
use talweg_scene::components::Sculpt;
use talweg_scene::schema::Described;
use talweg_scene::{Brush, Entity, Stroke};

operator!(Sculpt => plan);

fn plan(planner: &mut Planner, entity: Entity, sculpt: Sculpt) -> Result<(), Diagnostic> {
    let strokes = planner.loader.strokes(entity, Sculpt::KIND, &sculpt.strokes)?;
    if !planner.is_local(entity) {
        planner.add_step(entity, ApplyStrokes(strokes));
        return Ok(());
    }
    let edit_of = |stroke: Stroke| {
        let outline = stroke.outline();
        let replaced = (stroke.brush == Brush::Flatten).then(|| outline.clone());
        (Placing { outline, replaced, ..Placing::default() }, ApplyStrokes(vec![stroke]))
    };
    planner.add_edits(entity, strokes.into_iter().map(edit_of).collect());
    Ok(())
}

#[derive(Hash)]
struct ApplyStrokes(Vec<Stroke>);

impl Operator for ApplyStrokes {
    fn access(&self) -> Access {
        Access::changing(HEIGHT, Reach::Meters(Stroke::reach_meters_of(&self.0)))
    }

    fn run(&self, domain: &Domain, fields: &mut Fields, job: &Job) -> Result<()> {
        if self.0.is_empty() {
            let heights = fields.shared(&HEIGHT)?;
            fields.write(HEIGHT, heights);
            return Ok(());
        }
        let apply = |heights: &mut Grid, stroke: &Stroke| {
            job.cancel.check()?;
            job.count("strokes", 1.0);
            stroke.apply(heights, domain);
            Ok(())
        };
        let heights = fields.fold(&(), &self.0, |fields| fields.read(&HEIGHT), apply)?;
        fields.write(HEIGHT, heights);
        Ok(())
    }
}
