//! `site`: a level pad, with slopes of cut and fill around it.

use glam::Vec2;
use talweg_core::{Bits, Diagnostic};
use talweg_exact::ExactMath;
use talweg_fields::{Dims, Domain, FieldId, Grid, HEIGHT, SITE, Window};
use talweg_graph::{Access, Checkpoint, CoverRule, Fields, Job, Operator, Placing, Planner, Reach, Result, operator};
use talweg_scene::schema::MaskName;
use talweg_scene::{Entity, Outline, Points, component, hook};

use crate::survey::{Map, rounded_max, rounded_min, survey_grid, survey_of, within_limit};

component! {
    /// A level pad to build on, with slopes of cut and fill. No other step moves it, and plants keep off it.
    Site as "site" in Level, BuiltLast(1), Icon("land-plot") {
        /// The x and z of its middle. It travels with the terrain's pan.
        position_meters as "position": Vec2 = Vec2::ZERO, -1e9..=1e9, "m";
        /// From west to east and from north to south, before it is turned.
        size_meters as "size": Vec2 = Vec2::new(80.0, 50.0), 0.001..=10_000_000, "m";
        /// Turns it clockwise.
        rotation_degrees as "rotation": f32 = 0.0, -360..=360, "°";
        /// The x and z of each corner of another outline. Three or more take the place of its position, size and rotation.
        points as "points": Points = Points::default();
        /// Its level. `auto` is the mean of the land under it, so that about as much is cut as is filled.
        height_meters as "height": Option<f32> = None, -100_000..=100_000, "m";
        /// The angle of its slopes.
        bank_angle_degrees as "bank_angle": f32 = 33.0, 1..=89, "°";
        /// Keeps its effect within its `reach`. If not, all the land is built again from it.
        is_local as "local": bool = true;
        /// How far past its outline the land may change. 0 means three times its radius, or a 32nd of the terrain if that is more.
        reach_meters as "reach": f32 = 0.0, 0..=10_000_000, "m";
        /// A mask: where it acts. It is 1 if none is named.
        mask as "mask": MaskName = MaskName::default();
    }
}

/// The earth that is moved is summed over this many points each way.
const SURVEY_POINTS: usize = 256;
/// A slope meets the land in a curve, whose height is this share of the slope's own rise.
const ROUNDING_SHARE: f32 = 0.25;

hook!(Site: Covers(|scene, entity| Some(scene.get::<Site>(entity)?.outline())));
operator!(Site => plan);

impl Site {
    /// The middle, size and rotation of its outline, or of the upright rectangle around its points.
    pub fn rectangle(&self) -> (Vec2, Vec2, f32) {
        let corners @ [_, _, _, ..] = &self.points.0[..] else {
            return (self.position_meters, self.size_meters, self.rotation_degrees);
        };
        let low = corners.iter().copied().fold(Vec2::MAX, Vec2::min);
        let high = corners.iter().copied().fold(Vec2::MIN, Vec2::max);
        (low.midpoint(high), high - low, 0.0)
    }

    fn outline(&self) -> Outline {
        match &self.points.0[..] {
            corners @ [_, _, _, ..] => Outline::polygon(corners.to_vec()),
            _ => Outline::rectangle(self.position_meters, self.size_meters, self.rotation_degrees),
        }
    }
}

fn plan(planner: &mut Planner, entity: Entity, site: Site) -> Result<(), Diagnostic> {
    let id = survey_of(planner, entity);
    let outline = site.outline();
    let survey = SurveySite {
        id: id.clone(),
        outline: outline.clone(),
        height_meters: site.height_meters.map(Bits),
        slope: Bits(site.bank_angle_degrees.to_radians().exact_tan()),
        limit_meters: Bits(planner.reach_meters(entity, &outline) / 2.0),
        dims: survey_grid(planner),
    };
    planner.add_survey(entity, survey);
    planner.add_placed(
        entity,
        Placing { outline, has_banks: true, survey: Some(id.clone()), ..Placing::default() },
        LevelSite(id),
    );
    Ok(())
}

/// A site as it is built.
pub struct Pad {
    pub outline: Outline,
    pub level_meters: f32,
    slope: f32,
    /// How far from the outline its slopes may go.
    limit_meters: f32,
    cut_cubic_meters: f64,
    fill_cubic_meters: f64,
    are_slopes_cut_short: bool,
}

impl Checkpoint for Pad {
    fn misfit(&self) -> Option<&'static str> {
        self.are_slopes_cut_short.then_some("the slope around a site")
    }
}

impl Pad {
    /// The height that land would have at a distance from the outline, if the slopes had no limit.
    fn sloped(&self, height: f32, distance_meters: f32) -> f32 {
        if distance_meters <= 0.0 {
            return self.level_meters;
        }
        let rise = self.slope * distance_meters;
        let rounding = ROUNDING_SHARE * rise;
        rounded_max(rounded_min(height, self.level_meters + rise, rounding), self.level_meters - rise, rounding)
    }

    fn shaped(&self, height: f32, distance_meters: f32) -> f32 {
        within_limit(height, self.sloped(height, distance_meters), distance_meters, self.limit_meters)
    }

    /// The distance to the land that the site may shape, which is below 0 on that.
    pub fn distance_to_works_meters(&self, place: Vec2) -> f32 {
        self.outline.distance_meters(place) - self.limit_meters
    }

    /// Calls `visit` with the index and the distance from the outline of each sample that the site may shape.
    fn visit(&self, domain: &Domain, mut visit: impl FnMut(usize, f32)) {
        for (column, row) in
            domain.window_around(&self.outline.points_meters, self.limit_meters).into_iter().flat_map(Window::samples)
        {
            visit(
                domain.window.index_of(column, row),
                self.outline.distance_meters(domain.position_meters(column, row)),
            );
        }
    }

    /// The pad is a cell wider on any grid, so that it is level out to its outline between samples too.
    pub fn build(&self, heights: &mut Grid, domain: &Domain) {
        let apron_meters = domain.cell_meters().length().min(self.limit_meters / 4.0);
        self.visit(domain, |sample, distance_meters| {
            let height = &mut heights.values_mut()[sample];
            *height = within_limit(
                *height,
                self.sloped(*height, distance_meters - apron_meters),
                distance_meters,
                self.limit_meters,
            );
        });
    }
}

#[derive(Hash)]
struct SurveySite {
    id: FieldId,
    outline: Outline,
    height_meters: Option<Bits<f32>>,
    slope: Bits<f32>,
    limit_meters: Bits<f32>,
    dims: Dims,
}

impl SurveySite {
    /// Evenly spread points within `margin_meters` of the box around the site, and the area that each stands for.
    fn points(&self, margin_meters: f32) -> (impl Iterator<Item = Vec2>, f64) {
        let corners = self.outline.points_meters.iter().copied();
        let low = corners.clone().fold(Vec2::MAX, Vec2::min) - margin_meters;
        let spacing = (corners.fold(Vec2::MIN, Vec2::max) + margin_meters - low) / SURVEY_POINTS as f32;
        let samples = Window::whole(Dims::square(SURVEY_POINTS)).samples();
        (
            samples.map(move |(x, y)| low + (Vec2::new(x as f32, y as f32) + 0.5) * spacing),
            f64::from(spacing.element_product()),
        )
    }

    fn survey(&self, ground: &Map) -> Pad {
        let (points, pad_area) = self.points(0.0);
        let on_pad: Vec<_> =
            points.filter(|&point| self.outline.encloses(point)).map(|point| ground.at(point)).collect();
        let mean_meters = match on_pad.len() {
            0 => ground.at(self.outline.points_meters[0]),
            count => (on_pad.iter().map(|&height| f64::from(height)).sum::<f64>() / count as f64) as f32,
        };
        let mut pad = Pad {
            outline: self.outline.clone(),
            level_meters: self.height_meters.map_or(mean_meters, |height| height.0),
            slope: self.slope.0,
            limit_meters: self.limit_meters.0,
            cut_cubic_meters: 0.0,
            fill_cubic_meters: 0.0,
            are_slopes_cut_short: false,
        };
        let mut moved: Vec<_> = on_pad.iter().map(|height| f64::from(pad.level_meters - height) * pad_area).collect();
        let (points, area) = self.points(pad.limit_meters);
        for point in points.filter(|&point| ground.contains(point)) {
            let distance_meters = self.outline.distance_meters(point);
            if distance_meters > 0.0 && distance_meters < pad.limit_meters {
                let height = ground.at(point);
                moved.push(f64::from(pad.shaped(height, distance_meters) - height) * area);
                let missing_meters = (pad.sloped(height, distance_meters) - pad.shaped(height, distance_meters)).abs();
                pad.are_slopes_cut_short |= missing_meters > 0.25 * pad.slope * pad.limit_meters;
            }
        }
        pad.cut_cubic_meters = moved.iter().map(|volume| (-volume).max(0.0)).sum();
        pad.fill_cubic_meters = moved.iter().map(|volume| volume.max(0.0)).sum();
        pad
    }
}

impl Operator for SurveySite {
    fn access(&self) -> Access {
        Access::reading([HEIGHT], Reach::OwnGrid(self.dims)).writing(self.id.clone())
    }

    fn run(&self, domain: &Domain, fields: &mut Fields, job: &Job) -> Result<()> {
        let own_domain = domain.on_grid(self.dims);
        let pad = fields.checkpoint((), |fields| {
            let pad = self.survey(&Map::new(fields.on(&own_domain, |fields| fields.read(&HEIGHT))?, &own_domain));
            job.count("height", pad.level_meters.into());
            job.count("cut", pad.cut_cubic_meters.round());
            job.count("fill", pad.fill_cubic_meters.round());
            Ok(pad)
        })?;
        fields.write_payload(self.id.clone(), pad);
        Ok(())
    }
}

#[derive(Hash)]
struct LevelSite(FieldId);

impl Operator for LevelSite {
    fn access(&self) -> Access {
        let access = Access::reading([HEIGHT, SITE, self.0.clone()], Reach::Point);
        Access { writes: vec![HEIGHT, SITE], cover_rule: CoverRule::Buries, ..access }
    }

    fn run(&self, domain: &Domain, fields: &mut Fields, _: &Job) -> Result<()> {
        let before = fields.read(&HEIGHT)?;
        let earlier = fields.read(&SITE)?;
        let mut heights = Grid::clone(&before);
        let mut sites = Grid::clone(&earlier);
        if let Some(pad) = fields.payload::<Pad>(&self.0) {
            pad.build(&mut heights, domain);
            let cell_meters = domain.cell_meters().max_element();
            pad.visit(domain, |sample, distance_meters| {
                // The slopes of one site leave the pad of another alone.
                if earlier.values()[sample] == 1.0 && distance_meters > 0.0 {
                    heights.values_mut()[sample] = before.values()[sample];
                }
                let site = &mut sites.values_mut()[sample];
                *site = site.max((1.0 - distance_meters / cell_meters).min(1.0));
            });
        }
        fields.write(HEIGHT, heights);
        fields.write(SITE, sites);
        Ok(())
    }
}
