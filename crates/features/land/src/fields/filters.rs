//! `blur`, `grow`, `shrink`, `distance` and `slope_limit`: fields that are made from another by looking around each sample.

use std::hash::Hash;
use std::sync::Arc;

use glam::Vec2;
use talweg_core::Diagnostic;
use talweg_fields::{Domain, FieldId, Grid, Interpolation};
use talweg_graph::{Access, Fields, Job, Operator, Planner, Reach, Result, operator};
use talweg_scene::schema::{Described, MaskName};
use talweg_scene::{Entity, component};

use crate::far;

trait Filter: Described + Hash {
    fn reach(&self) -> Reach;
    fn apply(&self, source: &Grid, cell_meters: Vec2) -> Grid;

    /// Filters the field that `source` reads on a domain. A filter whose reach is `Far` overrides this to use the
    /// overview too.
    fn run(&self, domain: &Domain, fields: &mut Fields, source: Source) -> Result<Grid> {
        Ok(self.apply(&*source(domain, fields)?, domain.cell_meters()))
    }
}

type Source<'a> = &'a dyn Fn(&Domain, &mut Fields) -> Result<Arc<Grid>>;

component! {
    /// Another field, blurred.
    Blur as "blur" in Field, GivesField, SizedFor(1000.0), Icon("blend") {
        /// The field or mask that it is made from.
        source as "source": MaskName = MaskName::default();
        /// About how far a value spreads: twice the Gaussian's standard deviation.
        radius_meters as "radius": f32 = 20.0, 0..=10_000_000, "m";
    }
}

impl Filter for Blur {
    fn reach(&self) -> Reach {
        Reach::Meters(1.75 * self.radius_meters)
    }

    fn apply(&self, source: &Grid, cell_meters: Vec2) -> Grid {
        source.gaussian_blurred(self.radius_meters / 2.0, cell_meters)
    }
}

component! {
    /// The highest value of another field nearby. It widens a mask, or a line of `flow`.
    Grow as "grow" in Field, GivesField, SizedFor(1000.0), Icon("blend") {
        /// The field or mask that it is made from.
        source as "source": MaskName = MaskName::default();
        /// How far it looks.
        radius_meters as "radius": f32 = 20.0, 0..=10_000_000, "m";
    }
}

impl Filter for Grow {
    fn reach(&self) -> Reach {
        Reach::Meters(1.1 * self.radius_meters)
    }

    fn apply(&self, source: &Grid, cell_meters: Vec2) -> Grid {
        source.grown(self.radius_meters, cell_meters)
    }
}

component! {
    /// The lowest value of another field nearby. It narrows a mask.
    Shrink as "shrink" in Field, GivesField, SizedFor(1000.0), Icon("blend") {
        /// The field or mask that it is made from.
        source as "source": MaskName = MaskName::default();
        /// How far it looks.
        radius_meters as "radius": f32 = 20.0, 0..=10_000_000, "m";
    }
}

impl Filter for Shrink {
    fn reach(&self) -> Reach {
        Reach::Meters(1.1 * self.radius_meters)
    }

    fn apply(&self, source: &Grid, cell_meters: Vec2) -> Grid {
        source.shrunk(self.radius_meters, cell_meters)
    }
}

component! {
    /// Metres to the nearest place where another field is above a threshold. With no such place, the terrain's diagonal.
    Distance as "distance" in Field, GivesField, SizedFor(1000.0), Icon("blend") {
        /// The field or mask that it is made from.
        source as "source": MaskName = MaskName::default();
        /// In the source's own unit.
        threshold as "threshold": f32 = 0.5, -1e15..=1e15;
        /// Measures to where the source is at or below the threshold instead.
        is_inverted as "invert": bool = false;
    }
}

impl Filter for Distance {
    fn reach(&self) -> Reach {
        far::REACH
    }

    fn run(&self, domain: &Domain, fields: &mut Fields, source: Source) -> Result<Grid> {
        far::distances(
            domain,
            fields,
            &|domain, fields| Ok(self.apply(&*source(domain, fields)?, domain.cell_meters())),
        )
    }

    fn apply(&self, source: &Grid, cell_meters: Vec2) -> Grid {
        source.distances_to(|value| (value > self.threshold) != self.is_inverted, cell_meters)
    }
}

component! {
    /// Another field, cut down or filled up until it is nowhere steeper than a limit.
    SlopeLimit as "slope_limit" in Field, GivesField, SizedFor(1000.0), Icon("blend") {
        /// The field or mask that it is made from.
        source as "source": MaskName = MaskName::default();
        /// The most that it changes in a metre. For heights, 1 is 45°.
        slope as "slope": f32 = 0.7, 0..=1e9;
        /// Raises the low side instead of lowering the high one.
        fills as "fill": bool = false;
    }
}

impl Filter for SlopeLimit {
    fn reach(&self) -> Reach {
        far::REACH
    }

    /// A tile's sides start from what its surroundings have there.
    fn run(&self, domain: &Domain, fields: &mut Fields, source: Source) -> Result<Grid> {
        let mut values = source(domain, fields)?;
        if !domain.is_whole() {
            let (around, limited) = fields.surroundings(|domain, fields| self.run(domain, fields, source))?;
            let region = domain.region();
            let sides = limited.resample_between(around.region(), region, Interpolation::Linear);
            values = Arc::new(Grid::from_fn(domain.dims(), |x, y| {
                if region.inset_of(x, y) == 0 { sides.at(x, y) } else { values.at(x, y) }
            }));
        }
        Ok(self.apply(&values, domain.cell_meters()))
    }

    fn apply(&self, source: &Grid, cell_meters: Vec2) -> Grid {
        let sign = if self.fills { -1.0 } else { 1.0 };
        source.map(|value| sign * value).slope_limited(self.slope, cell_meters).map(|value| sign * value)
    }
}

operator!(Blur => plan);
operator!(Grow => plan);
operator!(Shrink => plan);
operator!(Distance => plan);
operator!(SlopeLimit => plan);

fn plan<F: Filter>(planner: &mut Planner, entity: Entity, filter: F) -> Result<(), Diagnostic> {
    let name = planner.scene().name(entity);
    let source = planner.field_in::<F>(entity, "source")?;
    planner.add_derived(&name, Filtered { id: FieldId::Named(name.as_str().into()), source, filter });
    Ok(())
}

#[derive(Hash)]
struct Filtered<F> {
    id: FieldId,
    /// The field to filter. `None` stands for a field that is 0 everywhere.
    source: Option<FieldId>,
    filter: F,
}

impl<F: Filter> Operator for Filtered<F> {
    fn access(&self) -> Access {
        Access::reading(self.source.clone(), self.filter.reach()).writing(self.id.clone())
    }

    fn run(&self, domain: &Domain, fields: &mut Fields, _: &Job) -> Result<()> {
        let source = |domain: &Domain, fields: &mut Fields| -> Result<Arc<Grid>> {
            match &self.source {
                Some(id) => fields.read(id),
                None => Ok(Grid::zeros(domain.dims()).into()),
            }
        };
        let filtered = self.filter.run(domain, fields, &source)?;
        fields.write(self.id.clone(), filtered);
        Ok(())
    }
}
