//! Resizing and blurring panoramas.

use std::f32::consts::PI;

use glam::{DVec3, Vec3};
use talweg_core::{Image, Panorama};
use talweg_exact::ExactMath;

/// Resizes by averaging over each new pixel, so that a small bright sun keeps its energy.
pub fn resized(source: &Panorama, width: usize, height: usize) -> Panorama {
    let covered = |at: usize, len: usize, source_len: usize| {
        let first = at * source_len / len;
        first..((at + 1) * source_len / len).max(first + 1)
    };
    Image::from_fn(width, height, |x, y| {
        let columns = covered(x, width, source.width);
        let rows = covered(y, height, source.height);
        let count = (columns.len() * rows.len()) as f32;
        rows.flat_map(|y| columns.clone().map(move |x| source.at(x, y))).sum::<Vec3>() / count
    })
}

/// Approximates a Gaussian blur on the sphere, with a deviation of `radians`, by three box filters each way.
pub fn blurred(source: &Panorama, radians: f32) -> Panorama {
    let Panorama { width, height, .. } = *source;
    let mut pixels = source.pixels.clone();
    let reach_pixels = radians * height as f32 / PI;
    // A meridian carries on over the pole into the one opposite, so the two make a ring.
    for x in 0..width / 2 {
        let ring: Vec<usize> =
            (0..height).map(|y| y * width + x).chain((0..height).rev().map(|y| y * width + x + width / 2)).collect();
        let mut values: Vec<Vec3> = ring.iter().map(|&at| pixels[at]).collect();
        blur_ring(&mut values, reach_pixels);
        for (&at, value) in ring.iter().zip(values) {
            pixels[at] = value;
        }
    }
    for (y, row) in pixels.chunks_mut(width).enumerate() {
        blur_ring(row, reach_pixels / ((y as f32 + 0.5) / height as f32 * PI).exact_sin());
    }
    Panorama { width, height, pixels }
}

fn blur_ring(values: &mut [Vec3], reach: f32) {
    let len = values.len();
    let reach = (reach.round() as usize).min((len - 1) / 2);
    for _ in 0..3 * reach.min(1) {
        let ring: Vec<DVec3> = values[len - reach..]
            .iter()
            .chain(&*values)
            .chain(&values[..=reach])
            .map(|value| value.as_dvec3())
            .collect();
        let mut sum: DVec3 = ring[..=2 * reach].iter().sum();
        for (at, value) in values.iter_mut().enumerate() {
            *value = (sum / (2 * reach + 1) as f64).as_vec3();
            sum += ring[at + 2 * reach + 1] - ring[at];
        }
    }
}
