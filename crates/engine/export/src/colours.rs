//! Running the colour shader once for each sample.

use talweg_core::Picture;
use talweg_fields::{Dims, Domain};
use talweg_graph::{Fields, Job, Result};
use talweg_land::{Kernel, bake, find_defect};

pub struct Colours {
    /// The colour in sRGB, with roughness in alpha.
    pub albedo: Picture,
    /// The weights of layers 1 to 4, and of 5 to 8. A sample's eight weights add up to 255.
    pub splats: [Picture; 2],
}

impl Colours {
    pub fn bake(kernel: &Kernel, domain: &Domain, fields: &mut Fields, job: &Job) -> Result<Self> {
        let samples = if domain.map.dims.wraps {
            cross_faded(kernel, domain, fields, job)?
        } else {
            sound_samples(kernel, domain, fields, job)?
        };
        let Dims { columns, rows, .. } = domain.dims();
        let part = |part: usize| Picture::from_fn(columns, rows, |column, row| samples[row * columns + column][part]);
        Ok(Self { albedo: part(0), splats: [part(1), part(2)] })
    }
}

/// What `stack/paint.wgsl` gives for a sample: its albedo, two sets of weights, and whether it is unsound.
type Sample = [[u8; 4]; 4];

fn sound_samples(kernel: &Kernel, domain: &Domain, fields: &mut Fields, job: &Job) -> Result<Vec<Sample>> {
    let samples: Vec<Sample> = bake(kernel, false, domain, fields, job)?;
    match find_defect(kernel, domain, &samples, |sample| sample[3] == [0; 4], "is not finite") {
        Some(defect) => Err(defect.into()),
        None => Ok(samples),
    }
}

/// The samples of a map that wraps, whose colours do so too.
fn cross_faded(kernel: &Kernel, domain: &Domain, fields: &mut Fields, job: &Job) -> Result<Vec<Sample>> {
    let Dims { columns, rows, wraps } = domain.dims();
    let mut mixed = vec![Sample::default(); columns * rows];
    let mut totals = vec![0.0; columns * rows];
    for (panned, weight_at) in domain.cross_fades() {
        let samples = sound_samples(kernel, &panned, fields, job)?;
        for (index, (mixed, total)) in mixed.iter_mut().zip(&mut totals).enumerate() {
            let weight = weight_at(index % columns, index / columns);
            *total += weight;
            if weight > 0.0 {
                mix(mixed, &samples[index], weight / *total);
            }
        }
    }
    if wraps {
        for row in mixed.chunks_mut(columns) {
            row[columns - 1] = row[0];
        }
        mixed.copy_within(..columns, (rows - 1) * columns);
    }
    Ok(mixed)
}

fn mix(sample: &mut Sample, other: &Sample, share: f32) {
    let mixed = |from: u8, to: u8| f32::from(from) + (f32::from(to) - f32::from(from)) * share;
    sample[0] = std::array::from_fn(|channel| mixed(sample[0][channel], other[0][channel]).round() as u8);
    // Rounding the running sum keeps the weights' total at 255.
    let mut sum = 0.0_f32;
    for (weight, &other) in sample[1..3].as_flattened_mut().iter_mut().zip(other[1..3].as_flattened()) {
        let before = sum.round();
        sum += mixed(*weight, other);
        *weight = (sum.round() - before) as u8;
    }
}
