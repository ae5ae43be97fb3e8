//! Files that are nothing but samples, and telling from their values whether they have been read as they were meant.

use glam::UVec2;
use talweg_core::MemoryCap;
use talweg_exact::ExactMath;
use talweg_fields::{Dims, Grid};
use talweg_scene::components::{Heightmap, RawType};

use super::dem::{Dem, Unit};
use super::samples::Layout;
use crate::reading::dims_of;

/// The sample types to try, in the order in which they are preferred when they fit a file equally well.
const CANDIDATES: [RawType; 8] =
    [RawType::U16, RawType::I16, RawType::F32, RawType::U8, RawType::I8, RawType::I32, RawType::U32, RawType::F64];
/// About how many samples `roughness` looks at, in rows that are spread over the grid.
const TRIAL_SAMPLES: usize = 1 << 18;
/// A `roughness` below this is a sure sign of land.
const ROUGHNESS_OF_LAND: f64 = 0.25;
/// How many times rougher than in another layout a file must be to have been misread.
const MISREAD_RATIO: f64 = 4.0;
/// Replaces `MISREAD_RATIO` for refusing a file whose type was given. It is higher, since no flag then overrules the
/// refusal.
const MISREAD_RATIO_OF_GIVEN_TYPE: f64 = 20.0;
/// Land is never this rough, on a grid of at least `LEAST_SAMPLES_OF_NOISE` samples.
const ROUGHNESS_OF_NOISE: f64 = 1.2;
const LEAST_SAMPLES_OF_NOISE: usize = 1024;
/// Values that mark voids by custom, and so say nothing of how rough the land is.
const VOIDS: [f64; 3] = [-32_768.0, -32_767.0, -9999.0];

pub fn read(extension: &str, bytes: &[u8], settings: &Heightmap, memory: MemoryCap) -> Result<Dem, String> {
    let &Heightmap { raw_size, raw_type, big_endian, south_first, .. } = settings;
    let bytes_a_sample = bytes.len().checked_div(raw_size.as_u64vec2().element_product() as usize);
    let number = match (raw_type, extension, bytes_a_sample) {
        (RawType::Auto, "r32", _) | (RawType::Auto, "raw", Some(4)) => RawType::F32,
        (RawType::Auto, "raw", Some(1)) => RawType::U8,
        (RawType::Auto, ..) => RawType::U16,
        _ => raw_type,
    };
    let layout = Layout { number, is_big_endian: big_endian };
    let advice = |other: Layout| advice(layout, other);
    let likeliest = likeliest(bytes, settings);
    let Some([columns, rows]) = sides(bytes, raw_size, layout) else {
        let misfit = match raw_size {
            UVec2::ZERO => format!("its {} bytes are not a square of {} samples", bytes.len(), layout.describe()),
            size => format!("its {} bytes are not {}x{} {} samples", bytes.len(), size.x, size.y, layout.describe()),
        };
        return Err(match likeliest {
            Some((other, _)) => format!("{misfit}; {}", advice(other)),
            None => format!(
                "{misfit}, so it is cut short or of another size; pass --raw-size WxH, or set `raw_size` in the scene"
            ),
        });
    };
    let dims = dims_of(columns, rows, memory)?;
    let values = Grid::from_fn(dims, |column, row| {
        let row = if south_first { dims.rows - 1 - row } else { row };
        layout.read(&bytes[(row * dims.columns + column) * layout.sample_bytes()..])
    });
    let (format, unit) = match number {
        RawType::U8 => ("8-bit raw", Unit::Levels(u8::MAX.into())),
        RawType::U16 => ("16-bit raw", Unit::Levels(u16::MAX.into())),
        RawType::F32 => ("32-bit float raw", Unit::Unknown),
        _ => ("raw", Unit::Unknown),
    };
    let mut dem = Dem::new(format, values, unit);
    let mut guesses = Vec::new();
    if raw_size == UVec2::ZERO {
        guesses.push("square");
        if !big_endian && layout.sample_bytes() > 1 {
            guesses.push("little-endian");
        }
    }
    if raw_type == RawType::Auto && extension == "raw" {
        guesses.push(layout.describe());
    }
    if !guesses.is_empty() {
        dem.assumptions.push(format!("it has no header, so it is taken to be {}", guesses.join(", ")));
    }
    let used_roughness = roughness(bytes, dims, layout);
    let Some((other, least)) = likeliest.filter(|&(_, least)| used_roughness > MISREAD_RATIO * least) else {
        if raw_type == RawType::Auto && used_roughness > ROUGHNESS_OF_NOISE && dims.samples() >= LEAST_SAMPLES_OF_NOISE
        {
            return Err(format!(
                "it is noise when it is read as {dims} {} values; give its --raw-type and --raw-size, or `raw_type` and \
                 `raw_size` in the scene",
                layout.describe()
            ));
        }
        return Ok(dem);
    };
    // The bits of valid floats, read as integers, are about their logarithms: smoother, and never what was meant.
    if number == RawType::F32 && used_roughness.is_finite() && matches!(other.number, RawType::I32 | RawType::U32) {
        return Ok(dem);
    }
    let doubt = format!("it has cliffs or spikes when it is read as {} values; {}", layout.describe(), advice(other));
    if least < ROUGHNESS_OF_LAND && raw_type == RawType::Auto {
        return Err(format!("{doubt}. If it really has them, give its type as `{}`", number.name()));
    } else if least < ROUGHNESS_OF_LAND && used_roughness > MISREAD_RATIO_OF_GIVEN_TYPE * least {
        return Err(doubt);
    }
    dem.warnings.push(doubt);
    Ok(dem)
}

/// The columns and rows, if samples of this layout fill the file exactly.
fn sides(bytes: &[u8], raw_size: UVec2, layout: Layout) -> Option<[u64; 2]> {
    let samples = (bytes.len() / layout.sample_bytes()) as u64;
    let sides = if raw_size == UVec2::ZERO { [samples.isqrt(); 2] } else { raw_size.as_u64vec2().to_array() };
    (sides[0] * sides[1] == samples && bytes.len().is_multiple_of(layout.sample_bytes())).then_some(sides)
}

/// The layout in which the file looks most like land, and its roughness then.
fn likeliest(bytes: &[u8], settings: &Heightmap) -> Option<(Layout, f64)> {
    let numbers = if settings.raw_type == RawType::Auto { &CANDIDATES[..] } else { &[settings.raw_type] };
    let mut best: Option<(Layout, f64)> = None;
    for is_big_endian in [settings.big_endian, !settings.big_endian] {
        for &number in numbers {
            let layout = Layout { number, is_big_endian };
            let Some([columns, rows]) = sides(bytes, settings.raw_size, layout) else { continue };
            let Ok(dims) = dims_of(columns, rows, MemoryCap::NONE) else { continue };
            let score = roughness(bytes, dims, layout);
            // A later layout has to be twice as smooth to win.
            if score.is_finite() && best.is_none_or(|(_, least)| 2.0 * score < least) {
                best = Some((layout, score));
            }
        }
    }
    best
}

/// The power of the steps between neighbours over that of the heights: near 0 for land, and about 2 for noise. A cliff of
/// the whole range, as where a signed value wraps, outweighs any number of gentle steps. It is infinite if these are no
/// heights, and NaN if they are all the same.
fn roughness(bytes: &[u8], dims: Dims, layout: Layout) -> f64 {
    let row_bytes = dims.columns * layout.sample_bytes();
    let read_row =
        |row: &[u8]| row.chunks(layout.sample_bytes()).map(|sample| f64::from(layout.read(sample))).collect();
    let rows: Vec<Vec<f64>> =
        bytes.chunks(row_bytes).step_by(dims.samples().div_ceil(TRIAL_SAMPLES)).map(read_row).collect();
    let is_float = matches!(layout.number, RawType::F32 | RawType::F64);
    let is_void =
        |value: &f64| value.is_nan() || VOIDS.contains(value) || (1e30..=f64::from(f32::MAX)).contains(&value.abs());
    let is_height = |value: &f64| !is_void(value) && (!is_float || value.abs() < 1e9);
    let stray_count = rows.iter().flatten().filter(|value| !is_height(value) && !is_void(value)).count();
    let heights: Vec<f64> = rows.iter().flatten().copied().filter(is_height).collect();
    let mean = heights.iter().sum::<f64>() / heights.len() as f64;
    let power: f64 = heights.iter().map(|height| (height - mean).exact_powi(2)).sum();
    let pairs = rows.iter().flat_map(|row| row.windows(2)).filter(|pair| pair.iter().all(is_height));
    let steps: f64 = pairs.map(|pair| (pair[1] - pair[0]).exact_powi(2)).sum();
    // Small integers that are read as floats are all tiny. Land may have some such values too, where a hill fades out.
    let largest = heights.iter().fold(0.0, |largest, height| height.abs().max(largest));
    if 20 * stray_count > heights.len() || (largest > 0.0 && largest < 1e-12) { f64::INFINITY } else { steps / power }
}

/// What to pass so that a file is read as `likely` and not as `used`.
fn advice(used: Layout, likely: Layout) -> String {
    let mut looks = Vec::new();
    let mut flags = Vec::new();
    let mut fields = Vec::new();
    if likely.number != used.number {
        looks.push(format!("{} values", likely.describe()));
        flags.push(format!("pass --raw-type {}", likely.number.name()));
        fields.push("`raw_type`");
    }
    if likely.is_big_endian != used.is_big_endian {
        looks.push("the other byte order".to_owned());
        flags.push(format!("{} --big-endian", if likely.is_big_endian { "pass" } else { "leave out" }));
        fields.push("`big_endian`");
    }
    format!(
        "it looks like {}: {}, or change {} in the scene",
        looks.join(" in "),
        flags.join(" and "),
        fields.join(" and ")
    )
}
