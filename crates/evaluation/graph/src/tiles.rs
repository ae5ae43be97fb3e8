//! Tiles that are built apart and still meet.
//!
//! With a halo, a tile is the whole map's land nearly everywhere. But water can be turned by something that lies beyond any
//! halo, so neighbours may differ here and there. So each border is also built as a strip of its own, which both neighbours
//! make alike, and each tile fades into that strip. Strips fade into the squares where they cross in the same way.

use std::collections::HashMap;
use std::ops::Range;

use talweg_core::{MemoryCap, limits};
use talweg_fields::{Dims, Domain, Grid, OVERVIEW_SIDES, SharedGrid, Window, ease, overview_of};

use crate::{BuildRequest, Evaluator, FieldSet, Reach, Result};

/// To each side of a border, tiles have the same bits for this many samples, and then fade apart over the next.
const SHARED_SAMPLES: usize = 18;
const FADING_SAMPLES: usize = 22;
/// What the cache holds for each sample of the overview: the levels of erosion, and the fields that tiles read.
const CACHED_BYTES_A_SAMPLE: usize = 96;

/// The borders along one axis.
#[derive(Clone, Copy)]
struct Borders {
    spacing: usize,
    /// The remainder that each border leaves, when it is divided by the spacing.
    phase: usize,
    len: usize,
}

impl Borders {
    fn shared(self) -> usize {
        SHARED_SAMPLES.min(self.spacing / 4).max(1)
    }

    fn half_width(self) -> usize {
        self.shared() + FADING_SAMPLES.min(self.spacing / 4)
    }

    fn around(self, span: Range<usize>, samples: usize) -> Range<usize> {
        span.start.saturating_sub(samples)..(span.end + samples).min(self.len)
    }

    /// Each border whose strip overlaps `span`, with the samples of that strip.
    fn near(self, span: Range<usize>) -> impl Iterator<Item = (usize, Range<usize>)> {
        let reached = self.around(span, self.half_width());
        let borders =
            reached.filter(move |&sample| sample % self.spacing == self.phase && (1..self.len - 1).contains(&sample));
        borders.map(move |border| (border, self.around(border..border + 1, self.half_width())))
    }

    fn weight(self, border: usize, sample: usize) -> f32 {
        let faded = border.abs_diff(sample).saturating_sub(self.shared());
        1.0 - ease(faded as f32 / (self.half_width() - self.shared() + 1) as f32)
    }
}

pub struct Tiles<'a> {
    build: &'a BuildRequest,
    borders: [Borders; 2],
    /// Strips and crossings that tiles further east or south will ask for again.
    kept: HashMap<Window, FieldSet>,
}

impl<'a> Tiles<'a> {
    /// A tile starts every `spacing` columns and rows of the map, counted from the corner of `build`'s domain.
    pub fn new(build: &'a BuildRequest, spacing: [usize; 2]) -> Self {
        let borders = [0, 1].map(|axis| Borders {
            spacing: spacing[axis],
            phase: build.domain.window.along(axis).start % spacing[axis],
            len: build.domain.map.dims.along(axis),
        });
        Self { build, borders, kept: HashMap::new() }
    }

    /// The tiles of which the window of `build` is one.
    pub fn of_window(build: &'a BuildRequest) -> Self {
        Self::new(build, [0, 1].map(|axis| build.domain.dims().along(axis) - 1))
    }

    /// The grid that is built whole.
    pub fn overview(&self) -> Domain {
        self.build.domain.on_grid(overview_of(self.build.domain.map, self.build.domain.region()))
    }

    pub fn cache_bytes(&self) -> usize {
        let of_own_grids: usize = self.build.graph.own_grids().map(|(_, dims)| dims.samples()).sum();
        CACHED_BYTES_A_SAMPLE * (self.overview().dims().samples().max(OVERVIEW_SIDES[0].pow(2)) + of_own_grids)
    }

    /// Refuses operators that cannot work on tiles, and tiles that would not fit in memory.
    pub fn check(&self, bytes_a_sample: usize, memory: MemoryCap) -> Result<(), String> {
        let BuildRequest { graph, domain, targets, .. } = self.build;
        let count = self.build.graph.steps.len();
        for node in graph.operators_for(count, targets) {
            if let Reach::WholeMap(reason) = &node.access.reach {
                return Err(format!("`{}` cannot be built in tiles: {reason}", node.name));
            }
        }
        // The worst case is a tile in the middle of the map, which has a halo all round.
        let [columns, rows] = self.borders.map(|Borders { spacing, len, .. }| {
            let first = len.saturating_sub(spacing) / 2;
            first..len.min(first + spacing + 1)
        });
        let tile = Window::spanning(columns, rows);
        let padded = graph.padded(count, &Domain { window: self.with_margin(tile), ..*domain }, targets).dims();
        let widest = graph.operators_for(count, targets).max_by_key(|node| node.access.reach.halo_samples(domain.map));
        let what = match widest.filter(|_| padded.samples() > 2 * tile.dims.samples()) {
            Some(node) => format!(
                "a tile of {}, which is {padded} with the land around it that `{}` needs,",
                tile.dims, node.name
            ),
            None => format!("a tile of {}", tile.dims),
        };
        if padded.longer_side() > limits::SAMPLES_A_SIDE as usize * 9 / 8 {
            return Err(format!("{what} is past the limit of {} samples a side", limits::SAMPLES_A_SIDE));
        }
        graph.check_own_grids(self.cache_bytes(), memory)?;
        let overview = self.overview().dims();
        let bytes_for = |dims: Dims| self.cache_bytes() + dims.samples() * bytes_a_sample;
        memory.check_bytes(format_args!("the whole land at {overview}"), bytes_for(overview))?;
        memory.check_bytes(what, bytes_for(padded))
    }

    fn with_margin(&self, tile: Window) -> Window {
        let [columns, rows] = [0, 1].map(|axis| {
            let borders = self.borders[axis];
            let first = tile.along(axis).start;
            borders.around(first..first + borders.spacing + 1, borders.shared())
        });
        Window::spanning(columns, rows)
    }

    /// The targets on a tile and a margin around it, in which they have the bits that they have in its neighbours.
    pub fn build(&mut self, tile: Window, evaluator: &mut Evaluator) -> Result<FieldSet> {
        let whole = self.build.domain.on_grid(self.build.domain.map.dims);
        let window = self.with_margin(tile);
        if whole == self.overview() {
            return Ok(evaluator.targets(&whole, &self.build.targets)?.cropped(&Domain { window, ..whole }));
        }
        self.kept.retain(|kept, _| kept.rows().end > tile.first_row + 1);
        let mut fields = self.band(window.columns(), window.rows(), evaluator)?;
        for (border, rows) in self.borders[1].near(window.rows()) {
            let band = self.band(window.columns(), rows, evaluator)?;
            fade(&mut fields, &band, |_, row| self.borders[1].weight(border, row));
        }
        Ok(fields)
    }

    /// `build`, for the one tile of `of_window`. Its strips are too small to keep several threads busy, so they are built side by side.
    pub fn build_alone(&mut self, evaluator: &mut Evaluator) -> Result<FieldSet> {
        let tile = self.build.domain.window;
        if self.build.domain.map.dims != self.overview().dims() {
            let window = self.with_margin(tile);
            let fields = self.part(window, evaluator)?;
            self.kept.insert(window, fields);
            let [columns, rows] = [0, 1].map(|axis| {
                let strips = self.borders[axis].near(window.along(axis)).map(|(_, strip)| strip);
                Vec::from_iter([window.along(axis)].into_iter().chain(strips))
            });
            let windows = rows
                .iter()
                .flat_map(|rows| columns.iter().map(|columns| Window::spanning(columns.clone(), rows.clone())));
            let mut domains: Vec<_> = windows.skip(1).map(|window| Domain { window, ..self.build.domain }).collect();
            domains.sort_by_key(|domain| std::cmp::Reverse(domain.dims().samples()));
            let strips = evaluator.targets_on_each(&domains, &self.build.targets)?;
            self.kept.extend(
                strips.into_iter().filter(|strip| strip.defect().is_none()).map(|strip| (strip.domain.window, strip)),
            );
        }
        self.build(tile, evaluator)
    }

    /// Builds a window, and fades it into the strips of the borders that run from north to south.
    fn band(&mut self, columns: Range<usize>, rows: Range<usize>, evaluator: &mut Evaluator) -> Result<FieldSet> {
        let mut fields = self.part(Window::spanning(columns.clone(), rows.clone()), evaluator)?;
        for (border, columns) in self.borders[0].near(columns) {
            let strip = self.part(Window::spanning(columns, rows.clone()), evaluator)?;
            fade(&mut fields, &strip, |column, _| self.borders[0].weight(border, column));
        }
        Ok(fields)
    }

    fn part(&mut self, window: Window, evaluator: &mut Evaluator) -> Result<FieldSet> {
        if let Some(fields) = self.kept.get(&window) {
            return Ok(fields.clone());
        }
        let fields = evaluator.targets(&Domain { window, ..self.build.domain }, &self.build.targets)?;
        if let Some(defect) = fields.defect() {
            return Err(talweg_core::Diagnostic::clone(defect).into());
        }
        if [0, 1].iter().any(|&axis| window.dims.along(axis) <= 2 * self.borders[axis].half_width() + 1) {
            self.kept.insert(window, fields.clone());
        }
        Ok(fields)
    }
}

/// Blends `fields` towards `strip` where they overlap. `weight` gives the strip's share at a column and row of the map.
fn fade(fields: &mut FieldSet, strip: &FieldSet, weight: impl Fn(usize, usize) -> f32) {
    let window = fields.domain.region().window;
    let strip_window = strip.domain.region().window;
    let [columns, rows] = [0, 1].map(|axis| {
        let span = window.along(axis);
        let strip_span = strip_window.along(axis);
        span.start.max(strip_span.start)..span.end.min(strip_span.end)
    });
    let shared = Window::spanning(columns, rows);
    for (id, field) in fields.fields.iter_mut().filter(|(id, field)| field.grid.is_some() || strip.get(id).is_some()) {
        let mut grid = field.grid.take().map_or_else(|| Grid::zeros(window.dims), SharedGrid::into_grid);
        let goals = strip.get_or_zeros(id);
        let values = grid.values_mut();
        for (column, row) in shared.samples() {
            let value = &mut values[window.index_of(column, row)];
            let goal = goals.values()[strip_window.index_of(column, row)];
            *value = match weight(column, row) {
                1.0 => goal,
                share => *value + (goal - *value) * share,
            };
        }
        field.grid = Some(grid.into());
    }
}
