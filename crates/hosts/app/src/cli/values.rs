//! Reading the values of flags.

use std::ffi::OsStr;

use clap::builder::{PossibleValue, PossibleValuesParser, StringValueParser, TypedValueParser};
use glam::Vec2;
use talweg_render::View;

#[derive(Clone, Copy)]
pub struct Times {
    pub from_secs: f32,
    pub to_secs: Option<f32>,
}

pub fn seconds(text: &str) -> Result<f32, String> {
    match text.trim().parse::<f32>() {
        Ok(secs) if secs.is_finite() => Ok(secs),
        _ => Err("expected a number of seconds".to_owned()),
    }
}

pub fn duration(text: &str) -> Result<f32, String> {
    match seconds(text) {
        Ok(secs) if secs >= 0.0 => Ok(secs),
        _ => Err("expected a number of seconds, from 0 up".to_owned()),
    }
}

pub fn times(text: &str) -> Result<Times, String> {
    match text.split_once("..") {
        Some((from, to)) => Ok(Times { from_secs: seconds(from)?, to_secs: Some(seconds(to)?) }),
        None => Ok(Times { from_secs: seconds(text)?, to_secs: None }),
    }
}

/// Parses `N` or `WxH`. A size past a limit is well-formed, so it is left for the command to refuse.
pub fn sides(text: &str) -> Result<[u64; 2], String> {
    let (width, height) = text.split_once(['x', 'X', '×']).unwrap_or((text, text));
    match [width, height].map(|side| side.trim().parse()) {
        [Ok(width @ 1..), Ok(height @ 1..)] => Ok([width, height]),
        _ => Err("expected a number or two, such as 1025 or 1920x1080".to_owned()),
    }
}

pub fn tile_count(text: &str) -> Result<u32, String> {
    let count = text.parse().ok().filter(|count| (1..=talweg_core::limits::TILES_A_SIDE).contains(count));
    count.ok_or_else(|| "expected one number from 1 to 64, such as 2 for 2 by 2 tiles".to_owned())
}

pub fn tile(text: &str) -> Result<[usize; 2], String> {
    let place = text.split_once(',').and_then(|(x, y)| Some([x.trim().parse().ok()?, y.trim().parse().ok()?]));
    place.ok_or_else(|| "expected two numbers from 0 up, such as 3,0".to_owned())
}

/// Parses a size such as `4G`. Units are binary, as in Slurm and Docker: 1G is 1024M.
pub fn bytes(text: &str) -> Result<usize, String> {
    let parsed =
        parse_size::Config::new().with_binary().parse_size(text.trim()).ok().and_then(|bytes| bytes.try_into().ok());
    parsed
        .filter(|&bytes| bytes >= 1 << 20)
        .ok_or_else(|| "expected a size with its unit, such as 512M or 4G".to_owned())
}

fn number(text: &str) -> Option<f32> {
    text.trim().parse().ok().filter(|number: &f32| number.abs() <= 1e9)
}

pub fn length(text: &str) -> Result<f32, String> {
    number(text).filter(|&meters| meters > 0.0).ok_or_else(|| "expected a number of metres, above 0".to_owned())
}

pub fn lengths(text: &str) -> Result<Vec2, String> {
    let (across, down) = text.split_once(['x', 'X', '×']).unwrap_or((text, text));
    Ok(Vec2::new(length(across)?, length(down)?))
}

pub fn height_range(text: &str) -> Result<(f32, f32), String> {
    let (low, high) = text.split_once("..").or(text.split_once(',')).unwrap_or(("0", text));
    number(low).zip(number(high)).ok_or_else(|| "expected two heights in metres, such as -50..1200".to_owned())
}

/// A parser for one of `all`. The help lists each `name`; `other_names` are accepted but not listed.
pub fn choices<T: Copy + Send + Sync>(
    all: &'static [T],
    name: fn(T) -> &'static str,
    other_names: fn(T) -> &'static [&'static str],
) -> impl TypedValueParser<Value = T> {
    let possible = move |&choice: &T| PossibleValue::new(name(choice)).aliases(other_names(choice));
    PossibleValuesParser::new(all.iter().map(possible)).try_map(move |typed| {
        all.iter().find(|choice| possible(choice).matches(&typed, true)).copied().ok_or("no such choice")
    })
}

/// The parser of `--view`. It lists the built-in views and fields but accepts any name, since the scene's masks are not
/// known yet.
#[derive(Clone)]
pub struct ViewName;

impl TypedValueParser for ViewName {
    type Value = String;

    fn parse_ref(
        &self,
        command: &clap::Command,
        argument: Option<&clap::Arg>,
        value: &OsStr,
    ) -> Result<String, clap::Error> {
        StringValueParser::new().parse_ref(command, argument, value)
    }

    fn possible_values(&self) -> Option<Box<dyn Iterator<Item = PossibleValue> + '_>> {
        Some(Box::new(View::built_in_names().map(PossibleValue::new)))
    }
}

pub fn window(text: &str) -> Result<talweg_fields::WindowExtent, String> {
    let numbers: Result<Vec<f64>, _> = text.split(',').map(|number| number.trim().parse()).collect();
    match numbers.as_deref() {
        Ok(&[x, z, side_meters]) if (x + z + side_meters).is_finite() && side_meters > 0.0 => {
            Ok(talweg_fields::WindowExtent { middle_meters: glam::DVec2::new(x, z), side_meters })
        }
        _ => Err("expected the x and z of its middle and a side above 0, such as -1200,300,500".to_owned()),
    }
}

pub fn interval(text: &str) -> Result<f64, String> {
    let secs = text.trim().parse().ok().filter(|secs: &f64| secs.is_finite() && *secs > 0.0);
    secs.ok_or_else(|| "expected a number of seconds, above 0".to_owned())
}

/// Only a CSV file is taken, so that a slip cannot put a table in place of a scene or a shader.
pub fn table_path(text: &str) -> Result<std::path::PathBuf, String> {
    let path = std::path::PathBuf::from(text);
    if talweg_core::paths::has_extension(&path, "csv") {
        Ok(path)
    } else {
        Err("expected a name that ends in .csv".to_owned())
    }
}
