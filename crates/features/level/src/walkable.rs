//! `walkable`: where one can get to on foot.

use glam::{Vec2, Vec3Swizzles};
use talweg_core::Diagnostic;
use talweg_exact::ExactMath;
use talweg_fields::{Domain, FieldId, Grid, HEIGHT, WATER};
use talweg_graph::{Access, Fields, Job, Operator, Planner, Reach, Result, operator};
use talweg_scene::{Entity, component};

use crate::road::{Footing, Road, Route};
use crate::survey::{Map, surveys_of};

component! {
    /// A mask that is 1 on the land that can be walked to from a point, over bridges and through tunnels too.
    Walkable as "walkable" in Level, GivesMask, Icon("footprints") {
        /// The x and z of the start. It travels with the terrain's pan.
        position_meters as "position": Vec2 = Vec2::ZERO, -1e9..=1e9, "m";
        /// The steepest ground that can be walked on.
        max_slope_degrees as "max_slope": f32 = 30.0, 0..=90, "°";
        /// The deepest water that can be waded.
        max_depth_meters as "max_depth": f32 = 0.5, 0..=100_000, "m";
    }
}

operator!(Walkable => plan);

fn plan(planner: &mut Planner, entity: Entity, settings: Walkable) -> Result<(), Diagnostic> {
    let name = planner.scene().name(entity);
    let routes = surveys_of::<Road>(planner);
    planner.add_derived(&name, Walk { id: FieldId::Mask(name.as_str().into()), settings, routes });
    Ok(())
}

#[derive(Hash)]
struct Walk {
    id: FieldId,
    settings: Walkable,
    routes: Vec<FieldId>,
}

impl Operator for Walk {
    fn access(&self) -> Access {
        let reach = Reach::WholeMap("the way to a place may lead anywhere".to_owned());
        Access::reading([HEIGHT, WATER].into_iter().chain(self.routes.clone()), reach).writing(self.id.clone())
    }

    fn run(&self, domain: &Domain, fields: &mut Fields, _: &Job) -> Result<()> {
        let ground = Map::new(fields.read(&HEIGHT)?, domain);
        let water = fields.read(&WATER)?;
        let dims = domain.dims();
        let steepest = self.settings.max_slope_degrees.min(89.99).to_radians().exact_tan();
        let mut is_open = Grid::from_fn(dims, |x, y| {
            let slope = ground.grid.gradient_and_curvature(x, y, domain.cell_meters()).0.length();
            f32::from(slope <= steepest && water.at(x, y) <= self.settings.max_depth_meters)
        });
        let sample_at = |place: Vec2| {
            let (column, row) = dims.nearest(ground.uv_of(place));
            row * dims.columns + column
        };
        // A road leads from each of its samples to the next, however steep its banks are and whatever it passes under.
        let mut links = Vec::new();
        for route in self.routes.iter().filter_map(|id| fields.payload::<Route>(id)) {
            let is_gentle = route.stations.windows(2).all(|ends| ends[0].grade_to(&ends[1]).abs() <= steepest);
            let on_ground = route.stations.iter().filter(|station| is_gentle && station.footing == Footing::Ground);
            let samples: Vec<_> = on_ground.map(|station| sample_at(station.position.xz())).collect();
            for &sample in &samples {
                is_open.values_mut()[sample] = 1.0;
            }
            links.extend(samples.windows(2).flat_map(|ends| [(ends[0], ends[1]), (ends[1], ends[0])]));
        }
        links.sort_unstable();

        let mut reached = Grid::zeros(dims);
        let mut waiting = vec![sample_at(self.settings.position_meters)];
        while let Some(sample) = waiting.pop() {
            if std::mem::replace(&mut reached.values_mut()[sample], 1.0) == 1.0 {
                continue;
            }
            let beside = [sample.wrapping_sub(dims.columns), sample + dims.columns, sample.wrapping_sub(1), sample + 1];
            let is_beside =
                |&other: &usize| other < dims.samples() && (other % dims.columns).abs_diff(sample % dims.columns) <= 1;
            waiting.extend(
                beside.into_iter().filter(is_beside).filter(|&other| is_open.values()[other] > reached.values()[other]),
            );
            let linked =
                links[links.partition_point(|link| link.0 < sample)..].iter().take_while(|link| link.0 == sample);
            waiting.extend(linked.map(|link| link.1));
        }
        fields.write(self.id.clone(), reached);
        Ok(())
    }
}
