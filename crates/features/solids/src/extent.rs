//! Where a solid is, and the spaces that follow from that on a land.

use glam::{Vec2, Vec3, Vec3Swizzles};
use talweg_core::Bits;
use talweg_fields::{Domain, FieldId, Grid, HEIGHT, Land};
use talweg_graph::{Access, Fields, Global, Job, Reach, Result};
use talweg_level::road::{Footing, Route};
use talweg_scene::{Bounds, Outline, Undercut};

use crate::components::{CAVE_OVERRUN_RADII, CAVE_REACH_RADII, Cave, PlacedBox};
use crate::path::Path;
use crate::placed_grid::{Layout, PlacedGrid};
use crate::space::{Frame, Space};

/// How far from a cliff an undercut works, in its depths. Must match `REACH_DEPTHS` in `solids/undercut.wgsl`.
const UNDERCUT_REACH_DEPTHS: f32 = 2.0;
/// Land that rises more steeply than this is a cliff. Waves find one in gentler land than a bed does.
const WALL_SLOPE: f32 = 1.1;
const SEA_CLIFF_SLOPE: f32 = 0.8;
/// A solid that is not a box gets larger cells, if it would have more than this many as seen from above.
const MAX_COLUMNS: f32 = 600_000.0;
const MAX_CELLS_HIGH: f32 = 1024.0;
/// A cave's mesh takes in several of the land's cells to each side, so its own cannot be finer than this share of those.
const LEAST_CELL_SHARE: f32 = 1.0 / 32.0;
/// A tunnel that is narrower than this share of the land's cell is left out. The grid does not show its cuttings either.
const LEAST_TUNNEL_SHARE: f32 = 0.25;
const FAR_METERS: f32 = 1e9;

#[derive(Clone, Hash)]
pub enum Extent {
    Box(Bits<PlacedBox>),
    Cave(Cave),
    /// The tunnels of the `Route` in this field.
    Tunnels(FieldId),
    Cliffs {
        part: Undercut,
        depth_meters: Bits<f32>,
        mask: Option<FieldId>,
    },
}

pub fn layout_of(land: &Land) -> Layout {
    Layout { dims: land.window.dims, corner_meters: land.corners_meters()[0], cell_meters: land.lattice.cell_meters() }
}

impl Extent {
    /// What `spaces` reads, for all of `extents`.
    pub fn access<'a>(extents: impl Iterator<Item = &'a Self>) -> Access {
        let mut access = Access::reading([HEIGHT], Reach::Point).with_global(Global::SeaLevel);
        let mut reach_meters = 0.0_f32;
        for extent in extents {
            match extent {
                Self::Box(_) | Self::Cave(_) => {}
                Self::Tunnels(route) => access.reads.push(route.clone()),
                Self::Cliffs { depth_meters, mask, .. } => {
                    access.reads.extend(mask.clone());
                    reach_meters = reach_meters.max(2.0 * UNDERCUT_REACH_DEPTHS * depth_meters.0);
                    access.reach = Reach::Meters(reach_meters);
                }
            }
        }
        access
    }

    /// The solid's spaces that touch `domain`. Only a road has more than one.
    pub fn spaces(&self, domain: &Domain, fields: &mut Fields, job: &Job) -> Result<Vec<Space>> {
        let land = Land::new(domain, fields.read(&HEIGHT)?);
        let space = match self {
            Self::Box(Bits(placed)) => box_space(placed, &land, fields)?,
            Self::Cave(cave) => cave_space(cave, &land, fields)?,
            Self::Tunnels(id) => {
                return Ok(fields.payload::<Route>(id).map(|route| tunnel_spaces(&route, &land)).unwrap_or_default());
            }
            Self::Cliffs { part, depth_meters: Bits(depth_meters), mask } => {
                let mask = mask.as_ref().map(|id| fields.read(id)).transpose()?;
                let heights_meters = match (part, job.globals.sea_level_meters) {
                    (Undercut::SoftBeds, _) => [-FAR_METERS, FAR_METERS],
                    (Undercut::WaveLine, Some(level)) => [level - 0.5 * depth_meters, level + 1.5 * depth_meters],
                    (Undercut::WaveLine, None) => return Ok(Vec::new()),
                };
                let slope = if *part == Undercut::SoftBeds { WALL_SLOPE } else { SEA_CLIFF_SLOPE };
                cliff_space(
                    &cliffs(&land, slope, heights_meters, mask.as_deref()),
                    *depth_meters,
                    heights_meters,
                    &land,
                )
            }
        };
        Ok(Vec::from_iter(space))
    }
}

fn corners_of(outline: &Outline) -> [Vec2; 2] {
    let points = || outline.points_meters.iter().copied();
    [
        points().fold(Vec2::MAX, Vec2::min) - outline.radius_meters,
        points().fold(Vec2::MIN, Vec2::max) + outline.radius_meters,
    ]
}

/// The land that a solid takes its height from. One that lies across a tile's border must have the same in both tiles.
fn land_under(outline: &Outline, land: &Land, fields: &mut Fields) -> Result<Land> {
    let [low, high] = corners_of(outline);
    let [first, last] = land.corners_meters();
    if low.cmpge(first).all() && high.cmple(last).all() {
        return Ok(land.clone());
    }
    Ok(Land::new(&fields.overview_domain(), fields.overview(&HEIGHT)?))
}

/// The samples within a cell of an outline, which is measured from the terrain's middle. `None` if there are none.
fn hole_under(outline: &Outline, layout: Layout) -> Option<(talweg_fields::Window, Grid)> {
    let margin_meters = layout.cell_meters.max_element();
    let window = layout.window_around(corners_of(outline), margin_meters)?;
    let layout = layout.cropped(window);
    let mut hole = Grid::zeros(layout.dims);
    // A line is marked a segment at a time, since most of its window is far from any one of them.
    let parts = if outline.is_closed {
        vec![outline.clone()]
    } else {
        outline.segments().map(|ends| Outline::line(ends.into(), outline.radius_meters)).collect()
    };
    for part in parts {
        for (column, row) in
            layout.window_around(corners_of(&part), margin_meters).into_iter().flat_map(|near| near.samples())
        {
            if part.distance_meters(layout.place_of(column, row)) <= margin_meters {
                hole.values_mut()[row * layout.dims.columns + column] = 1.0;
            }
        }
    }
    hole.values().contains(&1.0).then_some((window, hole))
}

/// The finest cell whose corners floats can tell well apart, anywhere on this land.
fn least_cell_meters(land: &Land, height_meters: f32) -> f32 {
    (land.lattice.size_meters.max_element() + land.offset_meters.abs().max_element() + height_meters.abs()) * 2e-6
}

fn box_space(placed: &PlacedBox, land: &Land, fields: &mut Fields) -> Result<Option<Space>> {
    let outline = placed.outline().shifted(-land.offset_meters);
    let Some((window, hole)) = hole_under(&outline, layout_of(land)) else { return Ok(None) };
    let ground = land_under(&outline, land, fields)?.ground_at(placed.position_meters - land.offset_meters);
    let origin = ground + Vec3::Y * placed.lift_meters;
    let size = placed.size_meters;
    let cell_meters = (size.max_element() / placed.cells as f32).max(least_cell_meters(land, origin.y));
    Ok(Some(Space {
        frame: Frame::Turned { origin, ahead: talweg_exact::direction(placed.rotation_degrees.to_radians()) },
        own_box: Bounds::over(-size.xz() / 2.0, size.xz() / 2.0, (-placed.depth_meters, size.y - placed.depth_meters)),
        cell_meters,
        probe_meters: (size.max_element() / 24.0).max(2.0 * cell_meters),
        window,
        hole,
    }))
}

fn cave_space(cave: &Cave, land: &Land, fields: &mut Fields) -> Result<Option<Space>> {
    const PIECES: usize = 12;
    let radius = cave.radius_meters;
    let points = &cave.points.0;
    let curve: Vec<_> = cave.points.places().curve(PIECES).iter().map(|&point| point - land.offset_meters).collect();
    if points.len() < 2 {
        return Ok(None);
    }
    let under =
        land_under(&Outline::line(curve.clone(), (CAVE_REACH_RADII + CAVE_OVERRUN_RADII) * radius), land, fields)?;
    let mut along_meters = vec![0.0];
    for ends in curve.windows(2) {
        along_meters.push(along_meters[along_meters.len() - 1] + ends[0].distance(ends[1]));
    }
    let is_end = |index: usize| index == 0 || index == points.len() - 1;
    let anchors: Vec<_> =
        (0..points.len()).filter(|&index| is_end(index) || points[index].height_meters.is_some()).collect();
    let height_of =
        |index: usize| points[index].height_meters.unwrap_or_else(|| under.ground_at(curve[index * PIECES]).y);
    let dip_meters = if points.iter().any(|point| point.height_meters.is_some()) { 0.0 } else { cave.dip_meters };
    let mut floor = Vec::new();
    for pair in anchors.windows(2) {
        let [first, last] = [pair[0] * PIECES, pair[1] * PIECES];
        for at in first..=last {
            let share = (along_meters[at] - along_meters[first]) / (along_meters[last] - along_meters[first]).max(1e-9);
            let straight = height_of(pair[0]) + (height_of(pair[1]) - height_of(pair[0])) * share;
            floor.push(Vec3::new(curve[at].x, straight - 4.0 * dip_meters * share * (1.0 - share), curve[at].y));
        }
    }
    let section = Section {
        half_width_meters: CAVE_REACH_RADII * radius,
        heights_meters: (-0.4 * radius, 2.5 * radius),
        overrun_meters: CAVE_OVERRUN_RADII * radius,
        cell_meters: 2.0 * radius / cave.cells as f32,
        probe_meters: 0.5 * radius,
    };
    Ok(section.along(floor, land))
}

fn tunnel_spaces(route: &Route, land: &Land) -> Vec<Space> {
    let width = route.width_meters;
    if width < LEAST_TUNNEL_SHARE * land.lattice.cell_meters().max_element() {
        return Vec::new();
    }
    let section = Section {
        half_width_meters: 0.8 * width,
        heights_meters: (-0.2 * width, 1.1 * width),
        overrun_meters: 1.5 * width,
        cell_meters: width / 8.0,
        probe_meters: 0.4 * width,
    };
    let offset = Vec3::new(land.offset_meters.x, 0.0, land.offset_meters.y);
    let mut spaces = Vec::new();
    let mut first = 0_usize;
    for stretch in route.stretches() {
        // The portals stand at the stations before and after.
        let with_portals = first.saturating_sub(1)..route.stations.len().min(first + stretch.len() + 1);
        first += stretch.len();
        if stretch[0].footing == Footing::Tunnel {
            let floor = route.stations[with_portals].iter().map(|station| station.position - offset);
            spaces.extend(section.along(floor.collect(), land));
        }
    }
    spaces
}

/// The space around a line.
struct Section {
    half_width_meters: f32,
    /// The least and the most height above the line.
    heights_meters: (f32, f32),
    overrun_meters: f32,
    cell_meters: f32,
    probe_meters: f32,
}

impl Section {
    fn along(&self, points: Vec<Vec3>, land: &Land) -> Option<Space> {
        let layout = layout_of(land);
        let path = Path::new(points, self.overrun_meters, 1.5 * self.half_width_meters)?;
        let outline = Outline::line(path.points.iter().map(|point| point.xz()).collect(), self.half_width_meters);
        let (window, hole) = hole_under(&outline, layout)?;
        let heights = || path.points.iter().map(|point| point.y);
        let [lowest, highest] = [heights().fold(f32::MAX, f32::min), heights().fold(f32::MIN, f32::max)];
        let least_meters = (LEAST_CELL_SHARE * layout.cell_meters.max_element())
            .max((highest - lowest) / MAX_CELLS_HIGH)
            .max(least_cell_meters(land, lowest.abs().max(highest)));
        let cell_meters = affordable_cell(self.cell_meters.max(least_meters), &hole, layout);
        let half_size = Vec2::new(path.length_meters() / 2.0, self.half_width_meters);
        Some(Space {
            own_box: Bounds::over(-half_size, half_size, self.heights_meters),
            frame: Frame::Path(path),
            cell_meters,
            probe_meters: self.probe_meters.max(2.0 * cell_meters),
            window,
            hole,
        })
    }
}

/// Enlarges a cell in steps, so that a small change to the hole seldom changes every piece.
fn affordable_cell(mut cell_meters: f32, hole: &Grid, layout: Layout) -> f32 {
    // Pieces reach about as far again past a narrow hole.
    let square_meters = 2.0 * hole.sum() as f32 * layout.cell_meters.element_product();
    while square_meters > MAX_COLUMNS * cell_meters * cell_meters {
        cell_meters *= 1.25;
    }
    cell_meters
}

/// 1 at each sample that is steeper than `slope`, has some of its cliff between the two heights, and is not masked.
fn cliffs(land: &Land, slope: f32, [least, most]: [f32; 2], mask: Option<&Grid>) -> Grid {
    let heights: &Grid = land.heights.read_back();
    let cell = land.lattice.cell_meters();
    let cliffs = Grid::from_fn(heights.dims(), |column, row| {
        let gradient = heights.gradient_and_curvature(column, row, cell).0;
        let rise_meters = (gradient * cell).abs().max_element();
        let is_in_range = (least - rise_meters..=most + rise_meters).contains(&heights.at(column, row));
        f32::from(gradient.length() > slope && is_in_range && mask.is_none_or(|mask| mask.at(column, row) > 0.5))
    });
    cliffs.wrapping(false)
}

fn cliff_space(cliffs: &Grid, depth_meters: f32, heights_meters: [f32; 2], land: &Land) -> Option<Space> {
    if !cliffs.values().contains(&1.0) {
        return None;
    }
    let layout = layout_of(land);
    let land_cell_meters = layout.cell_meters.max_element();
    let reach_meters = UNDERCUT_REACH_DEPTHS * depth_meters;
    // A cliff's face runs on to the samples beside its own.
    let distances = cliffs.distances_to(|value| value > 0.0, layout.cell_meters);
    let distances = distances
        .mapped(|meters| (meters - 0.5 * land_cell_meters).clamp(0.0, 2.0 * (reach_meters + land_cell_meters)));
    let hole = distances.map(|meters| f32::from(meters <= reach_meters + land_cell_meters));
    let (lowest, highest) = land.heights.read_back().range();
    let relief_meters = highest.min(heights_meters[1]) - lowest.max(heights_meters[0]);
    let least_meters = (land_cell_meters / 8.0).max(relief_meters / MAX_CELLS_HIGH);
    let cell_meters = affordable_cell((depth_meters / 8.0).max(least_meters), &hole, layout);
    Some(Space {
        own_box: Bounds::over(Vec2::splat(-FAR_METERS), Vec2::new(reach_meters, FAR_METERS), heights_meters.into()),
        frame: Frame::Cliffs(PlacedGrid { grid: distances, layout }),
        cell_meters,
        probe_meters: (0.5 * depth_meters).max(2.0 * cell_meters),
        window: talweg_fields::Window::whole(layout.dims),
        hole,
    })
}
