//! The land as a road's survey sees it.

use glam::{Vec2, Vec3Swizzles};
use talweg_fields::{Domain, Grid, Window};
use talweg_scene::nearest_on_segment;

use super::limits::Limits;
use super::works::Works;
use super::{Footing, earthworks};
use crate::site::Pad;
use crate::survey::Map;

/// A stream that drains this share of the map is given a way under the road.
const STREAM_SHARE: f32 = 0.001;
/// Water that is shallower than this is built over.
const FILM_METERS: f32 = 0.02;

pub struct Terrain {
    pub domain: Domain,
    pub ground: Map,
    /// The height of the water's surface on and beside water, and `f32::MIN` elsewhere.
    water: Map,
    /// The height that a road would best have: the ground's, and more toward water.
    pub preferred: Map,
    /// 1 along the streams, and 0 elsewhere.
    streams: Map,
    /// The height of a site or an earlier road on and beside it, and NaN elsewhere.
    built: Map,
    pub works: Works,
}

impl Terrain {
    pub fn new(domain: &Domain, mut heights: Grid, water: &Grid, flow: &Grid, works: Works, limits: &Limits) -> Self {
        let streams = streams_of(&heights, flow, domain, limits);
        let mut surfaces = water.clone();
        surfaces.merge(&heights, |depth, height| if depth > FILM_METERS { height + depth } else { f32::MIN });
        let mut lake_water = [(); 3].map(|()| Grid::zeros(domain.dims()));
        for lake in &works.lakes {
            lake.build(&mut heights, &mut lake_water, domain);
        }
        lake_water[0].merge(&heights, |depth, height| if depth > FILM_METERS { height + depth } else { f32::MIN });
        surfaces.merge(&lake_water[0], f32::max);
        for site in &works.sites {
            site.build(&mut heights, domain);
        }
        let none = Grid::zeros(domain.dims());
        for road in &works.roads {
            earthworks::build(road, &mut heights, &mut none.clone(), &none, domain);
        }
        surfaces.merge(&heights, |surface, height| if surface > height { surface } else { f32::MIN });

        let cell = domain.cell_meters();
        let is_wet = surfaces.map(|surface| f32::from(surface > f32::MIN));
        let mut preferred = is_wet.distances_to(|is_wet| is_wet > 0.0, cell);
        let clearance_meters = limits.clearance_meters();
        let has_water = is_wet.range().1 > 0.0;
        preferred.merge(&heights, |distance, height| {
            height + if has_water { (clearance_meters - 0.5 * limits.grade * distance).max(0.0) } else { 0.0 }
        });
        preferred.merge(&surfaces, |height, surface| height.max(surface + clearance_meters));
        let built = built_heights(&works, domain, limits);
        preferred.merge(&built, |height, built| if built.is_nan() { height } else { built });
        Self {
            domain: *domain,
            ground: Map::new(heights, domain),
            water: Map::new(surfaces.grown(cell.max_element(), cell), domain),
            preferred: Map::new(preferred, domain),
            streams: Map::new(streams, domain),
            built: Map::new(built, domain),
            works,
        }
    }

    /// The height of any water that stands above the ground at a place.
    #[inline]
    pub fn water_at(&self, place: Vec2) -> Option<f32> {
        Some(self.water.nearest(place)).filter(|&surface| surface > f32::MIN && surface > self.ground.at(place))
    }

    /// The height of the site or road that a road must meet at a place, if any.
    #[inline]
    pub fn built_at(&self, place: Vec2) -> Option<f32> {
        Some(self.built.nearest(place)).filter(|height| !height.is_nan())
    }

    #[inline]
    pub fn has_stream(&self, place: Vec2) -> bool {
        self.streams.nearest(place) > 0.0
    }

    pub fn pad_at(&self, place: Vec2) -> Option<&Pad> {
        self.works.sites.iter().rev().map(|pad| &**pad).find(|pad| pad.outline.distance_meters(place) <= 0.0)
    }

    /// The height of an earlier road whose surface has this place.
    pub fn road_at(&self, place: Vec2) -> Option<f32> {
        self.built_at(place)?;
        let pieces = self.works.roads.iter().flat_map(|road| road.stations.windows(2).map(move |ends| (road, ends)));
        let on_pieces = pieces.filter(|(_, ends)| ends[0].footing == Footing::Ground).filter_map(|(road, ends)| {
            let [from, to] = [ends[0].position, ends[1].position];
            let (distance_meters, share) = nearest_on_segment(place - from.xz(), (to - from).xz());
            (distance_meters <= road.width_meters / 2.0).then_some((distance_meters, from.lerp(to, share).y))
        });
        on_pieces.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, height)| height)
    }
}

/// Water is routed over level land too, but only a stream with a bed needs a bridge.
fn streams_of(heights: &Grid, flow: &Grid, domain: &Domain, limits: &Limits) -> Grid {
    let least_square_meters = STREAM_SHARE * domain.map.size_meters.element_product();
    let cell = domain.cell_meters();
    let around = heights.gaussian_blurred(limits.width_meters.max(2.0 * cell.max_element()), cell);
    let has_bed = |x, y| around.at(x, y) - heights.at(x, y) > 0.05 * limits.clearance_meters();
    Grid::from_fn(domain.dims(), |x, y| f32::from(flow.at(x, y) >= least_square_meters && has_bed(x, y)))
}

fn built_heights(works: &Works, domain: &Domain, limits: &Limits) -> Grid {
    let mut built = Grid::from_fn(domain.dims(), |_, _| f32::NAN);
    let cell_meters = domain.cell_meters().length();
    let mut distances = vec![f32::MAX; domain.dims().samples()];
    for road in &works.roads {
        let margin_meters = (road.width_meters + cell_meters) / 2.0;
        for ends in road.stations.windows(2).filter(|ends| ends[0].footing == Footing::Ground) {
            let [from, to] = [ends[0].position, ends[1].position];
            for (column, row) in
                domain.window_around(&[from.xz(), to.xz()], margin_meters).into_iter().flat_map(Window::samples)
            {
                let (distance_meters, share) =
                    nearest_on_segment(domain.position_meters(column, row) - from.xz(), (to - from).xz());
                let sample = domain.window.index_of(column, row);
                if distance_meters <= margin_meters.min(distances[sample]) {
                    distances[sample] = distance_meters;
                    built.values_mut()[sample] = from.lerp(to, share).y;
                }
            }
        }
    }
    // A road must have a site's level a whole step before its edge, to be level from the edge on.
    let margin_meters = limits.step_meters + cell_meters / 2.0;
    for pad in &works.sites {
        for (column, row) in
            domain.window_around(&pad.outline.points_meters, margin_meters).into_iter().flat_map(Window::samples)
        {
            if pad.outline.distance_meters(domain.position_meters(column, row)) <= margin_meters {
                built.values_mut()[domain.window.index_of(column, row)] = pad.level_meters;
            }
        }
    }
    built
}
