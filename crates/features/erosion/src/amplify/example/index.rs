//! Describing a place by the coarse heights around it, and finding a place that is described alike.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::f32::consts::PI;
use std::sync::LazyLock;

use talweg_exact::ExactMath;

/// A place is described by this many coarse samples each way.
pub const SIDE: usize = 5;
const FEATURES: usize = 16;
/// The shares of a place's plane that are left out of its description, or slopes would outweigh all its shape.
const PLANE_SHARE: f32 = 0.8;
/// How much the size of a place's relief counts, beside its shape.
const RELIEF_WEIGHT: f32 = 0.3;
const LEAF_SIZE: usize = 16;
const SEARCHED_LEAVES: usize = 12;

pub type Features = [f32; FEATURES];

/// For each feature but the last, the weight of each height: one of the lowest frequencies of a cosine transform, of
/// the heights less their mean and most of their plane, under a Gaussian.
static BASIS: LazyLock<Vec<[f32; SIDE * SIDE]>> = LazyLock::new(|| {
    let offset = |at: usize| [at % SIDE, at / SIDE].map(|index| index as f32 - (SIDE / 2) as f32);
    let gauss: [f32; SIDE * SIDE] =
        std::array::from_fn(|at| (-offset(at).map(|x| x * x).iter().sum::<f32>() / 4.5).exact_exp());
    let wave = |frequency: usize, index: usize| {
        let norm = if frequency == 0 { 1.0 } else { 2_f32.sqrt() };
        norm * (PI * frequency as f32 * (index as f32 + 0.5) / SIDE as f32).exact_cos()
    };
    let frequencies = (0..SIDE).flat_map(|u| (0..SIDE - u).map(move |v| (u, v)));
    let of_frequency = |(u, v)| {
        let mut weights: [f32; SIDE * SIDE] =
            std::array::from_fn(|at| gauss[at] * wave(u, at % SIDE) * wave(v, at / SIDE));
        let shapes: [(f32, &dyn Fn(usize) -> f32); 3] =
            [(1.0, &|_| 1.0), (PLANE_SHARE, &|at| offset(at)[0]), (PLANE_SHARE, &|at| offset(at)[1])];
        for (share, shape) in shapes {
            let response: f32 = (0..SIDE * SIDE).map(|at| weights[at] * shape(at)).sum();
            let fit = |at: usize| gauss[at] * gauss[at] * shape(at);
            let total: f32 = (0..SIDE * SIDE).map(|at| fit(at) * shape(at)).sum();
            for (at, weight) in weights.iter_mut().enumerate() {
                *weight -= share * response * fit(at) / total;
            }
        }
        weights
    };
    frequencies.map(of_frequency).collect()
});

/// The features of a place, and the size of its relief. `heights` are measured from the middle one.
pub fn describe(heights: &[f32; SIDE * SIDE], cell_meters: f32) -> (Features, f32) {
    let mut features = [0.0; FEATURES];
    for (feature, weights) in features.iter_mut().zip(BASIS.iter()) {
        *feature = weights.iter().zip(heights).map(|(weight, height)| weight * height).sum();
    }
    let relief_meters = features.iter().map(|feature| feature * feature).sum::<f32>().sqrt();
    let least_meters = 1e-9 * cell_meters;
    features = features.map(|feature| feature / (relief_meters + least_meters));
    features[FEATURES - 1] = RELIEF_WEIGHT * ((relief_meters + least_meters) / cell_meters).exact_ln();
    (features, relief_meters)
}

/// A k-d tree. Ties are broken by the items' numbers, so no answer depends on how a sort orders equals.
pub struct Index {
    /// Each half of any node's range is one of its children.
    items: Vec<(Features, u32)>,
    /// The axis and place of each node's split. Node `n` has the children `2n` and `2n + 1`.
    splits: Vec<(u8, f32)>,
}

impl Index {
    pub fn new(features: impl Iterator<Item = Features>) -> Self {
        let mut items: Vec<_> = features.zip(0..).collect();
        let mut splits = vec![(0, 0.0); 2 * items.len().div_ceil(LEAF_SIZE).next_power_of_two()];
        let mut pending = vec![(1, &mut items[..])];
        while let Some((node, items)) = pending.pop() {
            if items.len() <= LEAF_SIZE {
                continue;
            }
            let axis = widest_axis(items);
            let middle = items.len() / 2;
            items.select_nth_unstable_by(middle, |a, b| a.0[axis].total_cmp(&b.0[axis]).then(a.1.cmp(&b.1)));
            splits[node] = (axis as u8, items[middle].0[axis]);
            let (lower, upper) = items.split_at_mut(middle);
            pending.extend([(2 * node, lower), (2 * node + 1, upper)]);
        }
        Self { items, splits }
    }

    /// The number of about the nearest item that `is_allowed`, from the few leaves that lie nearest.
    pub fn nearest(&self, wanted: &Features, is_allowed: impl Fn(u32) -> bool) -> Option<u32> {
        let mut best = None;
        let mut pending = BinaryHeap::from([Reverse((0, 1, 0, self.items.len()))]);
        let mut leaves = 0;
        while let Some(Reverse((bits, mut node, mut first, mut end))) = pending.pop() {
            while end - first > LEAF_SIZE {
                let (axis, split) = self.splits[node];
                let beyond = wanted[usize::from(axis)] - split;
                let further = (f32::from_bits(bits) + beyond * beyond).to_bits();
                let middle = first + (end - first) / 2;
                let halves = [(2 * node, first, middle), (2 * node + 1, middle, end)];
                let [near, far] = if beyond < 0.0 { halves } else { [halves[1], halves[0]] };
                pending.push(Reverse((further, far.0, far.1, far.2)));
                (node, first, end) = near;
            }
            for (features, number) in self.items[first..end].iter().filter(|item| is_allowed(item.1)) {
                let distance: f32 = features.iter().zip(wanted).map(|(a, b)| (a - b) * (a - b)).sum();
                let found = (distance.to_bits(), *number);
                best = Some(best.map_or(found, |best: (u32, u32)| best.min(found)));
            }
            leaves += 1;
            if leaves >= SEARCHED_LEAVES && best.is_some() {
                break;
            }
        }
        best.map(|(_, number)| number)
    }
}

/// The axis of most variance. The sums are of whole numbers, and so the same in any order.
fn widest_axis(items: &[(Features, u32)]) -> usize {
    let mut sums = [(0_i64, 0_i64); FEATURES];
    for (features, _) in items {
        for (sum, feature) in sums.iter_mut().zip(features) {
            let level = i64::from((feature * 256.0) as i16);
            *sum = (sum.0 + level, sum.1 + level * level);
        }
    }
    let spread = |(sum, squares): (i64, i64)| i128::from(squares) * items.len() as i128 - i128::from(sum).pow(2);
    (0..FEATURES).max_by_key(|&axis| spread(sums[axis])).unwrap_or(0)
}
