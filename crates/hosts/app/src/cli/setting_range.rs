//! `--vary ENTITY.NAME=VALUES`.

use std::str::FromStr;

use talweg_scene::Setting;

pub const MAX_RUNS: usize = 100_000;

#[derive(Clone)]
pub struct SettingRange {
    pub path: String,
    pub values: Vec<String>,
}

impl SettingRange {
    pub fn setting(&self, value: &str) -> Setting {
        format!("{}={value}", self.path).parse().expect("the path has been checked")
    }
}

impl FromStr for SettingRange {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let parts = text.split_once('=').filter(|(path, _)| path.contains('.'));
        let (path, values) =
            parts.ok_or("expected ENTITY.NAME=VALUES, such as deer.speed=2..6:5 or deer.count=10,100")?;
        let values = match values.split_once("..") {
            Some((from, rest)) if from.trim().parse::<f64>().is_ok() => {
                even_steps(from, rest).ok_or(format!("expected FROM..TO:N, with N from 2 to {MAX_RUNS}"))?
            }
            _ => listed(values),
        };
        if values.iter().any(String::is_empty) {
            return Err("a value is missing".to_owned());
        }
        Ok(Self { path: path.trim().to_owned(), values })
    }
}

fn even_steps(from: &str, rest: &str) -> Option<Vec<String>> {
    let number = |text: &str| text.trim().parse().ok().filter(|number: &f64| number.is_finite());
    let (to, count) = rest.split_once(':')?;
    let from = number(from)?;
    let to = number(to)?;
    let count = count.trim().parse().ok().filter(|count| (2..=MAX_RUNS).contains(count))?;
    // Twelve digits turn 0.30000000000000004 into 0.3.
    let step = |index: usize| number(&format!("{:.11e}", from + (to - from) * index as f64 / (count - 1) as f64));
    (0..count).map(|index| Some(step(index)?.to_string())).collect()
}

/// Splits at each comma that is not within brackets.
fn listed(text: &str) -> Vec<String> {
    let mut depth = 0;
    let is_separator = |letter: char| {
        depth += i32::from(matches!(letter, '(' | '[')) - i32::from(matches!(letter, ')' | ']'));
        letter == ',' && depth == 0
    };
    text.split(is_separator).map(|value| value.trim().to_owned()).collect()
}
