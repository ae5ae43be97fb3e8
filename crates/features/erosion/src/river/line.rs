//! Rivers as lines, with the sizes that follow from what they carry.

use glam::Vec2;
use talweg_exact::ExactMath;

/// A river's width at one cubic metre a second. By downstream hydraulic geometry (Leopold and Maddock, 1953), width
/// goes with the root of discharge.
const WIDTH_METERS: f32 = 4.0;
/// A river's depth at one cubic metre a second. Depth goes with the power 0.4 of discharge (Leopold and Maddock, 1953).
const DEPTH_METERS: f32 = 0.45;

#[derive(Clone, Copy, Debug, Default)]
pub struct Station {
    /// The position, measured from the terrain's middle.
    pub xz_meters: Vec2,
    /// The height of the water's surface.
    pub level_meters: f32,
    /// The height of the land before the river is cut into it.
    pub ground_meters: f32,
    pub cubic_meters_per_sec: f32,
}

impl Station {
    pub fn width_meters(&self) -> f32 {
        WIDTH_METERS * self.cubic_meters_per_sec.sqrt()
    }

    /// The water's depth in the middle of the channel.
    pub fn depth_meters(&self) -> f32 {
        DEPTH_METERS * self.cubic_meters_per_sec.exact_powf(0.4)
    }

    pub(super) fn toward(&self, other: &Self, share: f32) -> Self {
        let blend = |from: f32, to: f32| from + (to - from) * share;
        Self {
            xz_meters: self.xz_meters.lerp(other.xz_meters, share),
            level_meters: blend(self.level_meters, other.level_meters),
            ground_meters: blend(self.ground_meters, other.ground_meters),
            cubic_meters_per_sec: blend(self.cubic_meters_per_sec, other.cubic_meters_per_sec),
        }
    }
}

pub struct RiverLine {
    /// At least two stations, from upstream down.
    pub stations: Vec<Station>,
    /// The index of the line that this one runs into, which comes earlier in the network.
    pub joins: Option<usize>,
    /// Whether the line is a bend that has been cut off, whose water stands still.
    pub is_oxbow: bool,
}

/// All the rivers of one entity.
pub struct RiverNetwork(pub Vec<RiverLine>);

impl talweg_graph::Checkpoint for RiverNetwork {
    fn size_bytes(&self) -> usize {
        self.0.iter().map(|line| size_of_val(&*line.stations)).sum()
    }
}

/// Resamples a line, with each station as far along from the last as `spacing_meters` says. The ends stay.
pub(super) fn respaced(stations: &[Station], spacing_meters: impl Fn(&Station) -> f32) -> Vec<Station> {
    let mut even = vec![stations[0]];
    let mut due_meters = spacing_meters(&stations[0]);
    for pair in stations.windows(2) {
        let length_meters = pair[0].xz_meters.distance(pair[1].xz_meters);
        while due_meters < length_meters {
            even.push(pair[0].toward(&pair[1], due_meters / length_meters));
            due_meters += spacing_meters(&pair[0]);
        }
        due_meters -= length_meters;
    }
    let last = stations[stations.len() - 1];
    if even.len() > 1 && due_meters > spacing_meters(&last) / 2.0 {
        even.pop();
    }
    even.push(last);
    even
}

/// One pass of 1-2-1 along the line. The ends stay.
pub(super) fn smooth(stations: &mut [Station]) {
    let before = stations.to_vec();
    for (station, three) in stations[1..].iter_mut().zip(before.windows(3)) {
        *station = three[1].toward(&three[0].toward(&three[2], 0.5), 0.5);
    }
}
