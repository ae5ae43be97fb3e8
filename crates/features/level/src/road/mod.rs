//! `road`: a road that finds its own way between its points.

mod arc;
mod course;
mod earthworks;
mod estimate;
mod limits;
mod mesh;
mod moves;
mod profile;
mod route;
mod search;
mod terrain;
mod works;

use std::hash::{Hash, Hasher};

use glam::Vec3Swizzles;
use talweg_core::{Bits, Diagnostic};
use talweg_fields::{Dims, Domain, FLOW, FieldId, Grid, HEIGHT, ROAD, SITE, WATER};
use talweg_graph::{Access, CoverRule, Fields, Job, Operator, Placing, Planner, Reach, Result, operator};
use talweg_scene::schema::{Described, MaskName};
use talweg_scene::{Advice, Entity, Outline, Scene, Waypoints, component, hook};

use crate::lake::{Basin, Lake};
use crate::site::{Pad, Site};
use crate::survey::{survey_grid, survey_of, surveys_of};
use course::Surveyor;
use limits::Limits;
pub use route::{Footing, Route, Station};
use terrain::Terrain;
use works::Works;

component! {
    /// A road that finds its own way through its points, with cuttings, embankments, bridges and tunnels.
    Road as "road" in Level, BuiltLast(2), Icon("route") {
        /// Each point that it passes through: `(x, z)`, or `(x, y, z)` to fix its height there.
        points as "points": Waypoints = Waypoints::default();
        /// The most that it rises in 100 m.
        max_grade_percent as "max_grade": f32 = 10.0, 0.1..=100, "%";
        /// The radius of its tightest bend.
        min_radius_meters as "min_radius": f32 = 15.0, 0.01..=100_000, "m";
        /// From one edge to the other.
        width_meters as "width": f32 = 8.0, 0.01..=1000, "m";
        /// The length of its longest bridge. At 0 it has none, but for those over streams.
        max_bridge_meters as "max_bridge": f32 = 400.0, 0..=1_000_000, "m";
        /// The length of its longest tunnel. At 0 it has none.
        max_tunnel_meters as "max_tunnel": f32 = 600.0, 0..=1_000_000, "m";
        /// Keeps its effect within its `reach`. If not, all the land is built again from it.
        is_local as "local": bool = true;
        /// How far past its outline the land may change. 0 means three times its radius, or a 32nd of the terrain if that is more.
        reach_meters as "reach": f32 = 0.0, 0..=10_000_000, "m";
        /// A mask: where it acts. It is 1 if none is named.
        mask as "mask": MaskName = MaskName::default();
    }
}

hook!(Road: Advises(advise));
hook!(Road: Covers(|scene, entity| {
 let road = scene.get::<Road>(entity)?;
 Some(Outline::line(road.points.places().0, 3.0 * road.width_meters))
}));
operator!(Road => plan);

fn advise(scene: &Scene, entity: Entity) -> Option<Advice> {
    (scene.get::<Road>(entity)?.points.0.len() == 1).then(|| Advice::new("points", "a road needs two `points`"))
}

/// The field that holds the `Route` of each enabled road.
pub fn routes(planner: &Planner) -> Vec<FieldId> {
    surveys_of::<Road>(planner)
}

fn plan(planner: &mut Planner, entity: Entity, settings: Road) -> Result<(), Diagnostic> {
    let scene = planner.scene();
    let id = survey_of(planner, entity);
    // The route is not known yet, but the reach follows from the outline's width alone.
    let outline = Outline::line(Vec::new(), Route::OUTLINE_WIDTHS * settings.width_meters);
    let survey = SurveyRoad {
        id: id.clone(),
        limit_meters: Bits(planner.reach_meters(entity, &outline) / 2.0),
        dims: survey_grid(planner),
        lakes: surveys_of::<Lake>(planner),
        sites: surveys_of::<Site>(planner),
        earlier: routes(planner).into_iter().take_while(|other| *other != id).collect(),
        place: Place(planner.loader.inputs.error(entity, &scene.slot_of(entity, Road::KIND, "points"), "")),
        settings,
    };
    planner.add_survey(entity, survey);
    planner.add_placed(
        entity,
        Placing { outline, has_banks: true, has_culverts: true, survey: Some(id.clone()), ..Placing::default() },
        BuildRoad(id),
    );
    Ok(())
}

/// Where in the scene's file a failure is reported. It is no part of a key, or each new line would reroute every road.
struct Place(Diagnostic);

impl Hash for Place {
    fn hash<H: Hasher>(&self, _: &mut H) {}
}

#[derive(Hash)]
struct SurveyRoad {
    id: FieldId,
    settings: Road,
    limit_meters: Bits<f32>,
    dims: Dims,
    lakes: Vec<FieldId>,
    sites: Vec<FieldId>,
    /// The roads that are built before this one, which it joins.
    earlier: Vec<FieldId>,
    place: Place,
}

impl SurveyRoad {
    fn survey(&self, domain: &Domain, fields: &mut Fields, job: &Job) -> Result<Route> {
        let works = Works {
            lakes: self.lakes.iter().filter_map(|id| fields.payload::<Basin>(id)).collect(),
            sites: self.sites.iter().filter_map(|id| fields.payload::<Pad>(id)).collect(),
            roads: self.earlier.iter().filter_map(|id| fields.payload::<Route>(id)).collect(),
        };
        let mut route = Route::new(self.settings.width_meters, self.limit_meters.0);
        if self.settings.points.0.len() < 2 {
            return Ok(route);
        }
        let limits = Limits::of(&self.settings, domain);
        let [heights, water, flow] = [fields.read(&HEIGHT)?, fields.read(&WATER)?, fields.read(&FLOW)?];
        // Any change to the land may send the search another way, so it knows only of the works that the road comes to.
        let mut places = self.settings.points.places().0;
        let mut known = works.near(&places, limits.width_meters);
        loop {
            let known_count = known.count();
            let terrain = Terrain::new(domain, Grid::clone(&heights), &water, &flow, known, &limits);
            let surveyor = Surveyor { terrain: &terrain, limits, check_cancel: &|| Ok(job.check_cancel_if_slow()?) };
            let course = match surveyor.find(&self.settings.points.0)? {
                Ok(course) => course,
                Err(cause) => return Ok(route.failed(cause)),
            };
            places.extend(course.iter().map(|peg| peg.position.xz()));
            known = works.near(&places, limits.width_meters);
            if known.count() == known_count {
                route.set_stations(profile::finished(course, &terrain, &limits));
                break;
            }
        }
        for (name, footing) in [("bridges", Footing::Bridge), ("tunnels", Footing::Tunnel)] {
            job.count(name, route.stretches().filter(|stretch| stretch[0].footing == footing).count() as f64);
        }
        job.count("length", route.length_meters().round().into());
        Ok(route)
    }
}

impl Operator for SurveyRoad {
    fn access(&self) -> Access {
        let surveys = self.lakes.iter().chain(&self.sites).chain(&self.earlier).cloned();
        Access::reading([HEIGHT, WATER, FLOW].into_iter().chain(surveys), Reach::OwnGrid(self.dims))
            .writing(self.id.clone())
    }

    fn run(&self, domain: &Domain, fields: &mut Fields, job: &Job) -> Result<()> {
        let own_domain = domain.on_grid(self.dims);
        let route =
            fields.checkpoint((), |fields| fields.on(&own_domain, |fields| self.survey(&own_domain, fields, job)))?;
        if let Some(cause) = &route.failure {
            fields.report_defect(self.place.0.with_message(cause));
        }
        fields.write_payload(self.id.clone(), route);
        Ok(())
    }
}

#[derive(Hash)]
struct BuildRoad(FieldId);

impl Operator for BuildRoad {
    fn access(&self) -> Access {
        let access = Access::reading([HEIGHT, ROAD, SITE, self.0.clone()], Reach::Point);
        Access { writes: vec![HEIGHT, ROAD], cover_rule: CoverRule::Buries, ..access }
    }

    fn run(&self, domain: &Domain, fields: &mut Fields, _: &Job) -> Result<()> {
        let mut heights = Grid::clone(&*fields.read(&HEIGHT)?);
        let mut roads = Grid::clone(&*fields.read(&ROAD)?);
        if let Some(route) = fields.payload::<Route>(&self.0) {
            let sites = fields.read(&SITE)?;
            earthworks::build(&route, &mut heights, &mut roads, &sites, domain);
        }
        fields.write(HEIGHT, heights);
        fields.write(ROAD, roads);
        Ok(())
    }
}
