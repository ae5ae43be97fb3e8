//! The map's edge, which has no land beyond it to say how it should wear.

use talweg_exact::ExactMath;
use talweg_fields::{Dims, Grid};

/// A stream that drains this many samples holds its mouth half still.
const HOLDING_SAMPLES: f32 = 4.0;

/// The share of the relief by which the edge may sink under the lowest designed point. On a slope that falls off the map, the
/// edge and the land inside it would otherwise follow each other down for ever.
const DEEPEST_CUT: f32 = 0.1;

struct EdgeSample {
    index: usize,
    /// The nearest sample that is not on the edge.
    inner: usize,
    /// How far the edge sample stood above `inner` at first.
    offset_meters: f32,
    /// How freely the sample follows `inner`: 1 on a hillside, and near 0 where a river leaves.
    freedom: f32,
    mouth_meters: f32,
}

pub struct Edge {
    samples: Vec<EdgeSample>,
    floor_meters: f32,
}

impl Edge {
    /// `lowest` and `highest` are the heights, in metres, that the designed land spans.
    pub fn new(heights: &Grid, lowest: f32, highest: f32) -> Self {
        let Dims { columns, rows, wraps } = heights.dims();
        let north_and_south = (0..columns).flat_map(|x| [(x, 0), (x, rows - 1)]);
        let west_and_east = (1..rows - 1).flat_map(|y| [(0, y), (columns - 1, y)]);
        let sample = |(x, y): (usize, usize)| {
            let index = y * columns + x;
            let inner = y.clamp(1, rows - 2) * columns + x.clamp(1, columns - 2);
            let offset_meters = heights.values()[index] - heights.values()[inner];
            EdgeSample { index, inner, offset_meters, freedom: 0.0, mouth_meters: 0.0 }
        };
        let samples = north_and_south.chain(west_and_east).filter(|_| !wraps).map(sample).collect();
        Self { samples, floor_meters: lowest - DEEPEST_CUT * (highest - lowest) }
    }

    pub fn find_mouths(&mut self, heights: &Grid, discharge: &Grid) {
        for sample in &mut self.samples {
            sample.freedom = 1.0 / (1.0 + (discharge.values()[sample.inner] / HOLDING_SAMPLES).exact_powi(2));
            sample.mouth_meters = heights.values()[sample.index];
        }
    }

    /// The edge goes along with the land inside it, or it would stand as a rim. Where a river leaves it holds instead,
    /// or the river would sink without end.
    pub fn follow(&self, heights: &mut Grid, mobility: Option<&Grid>, share: f32) {
        let heights = heights.values_mut();
        for &EdgeSample { index, inner, offset_meters, freedom, mouth_meters } in &self.samples {
            let holding = mouth_meters.min(heights[inner] + offset_meters.max(0.0) * freedom);
            let wanted = holding + (heights[inner] + offset_meters - holding) * freedom;
            let wanted = wanted.max(self.floor_meters.min(heights[index]));
            heights[index] +=
                (wanted - heights[index]) * share * mobility.map_or(1.0, |mobility| mobility.values()[index]);
        }
    }
}
