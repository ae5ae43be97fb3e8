//! The time and peak memory of one command.
//!
//! A process is told only the peak of all its children so far, so each command gets a parent of its own: this program,
//! run again as `meter`.

use std::ffi::OsString;
use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};
use std::time::Instant;

use anyhow::{Context, ensure};

pub struct Cost {
    pub secs: f64,
    /// NaN on a system that does not report peak memory.
    pub peak_bytes: f64,
}

pub fn cost_of(command: &Command) -> anyhow::Result<Cost> {
    let mut meter = Command::new(std::env::current_exe()?);
    meter.arg("meter").arg(command.get_program()).args(command.get_args());
    let output = meter.envs(command.get_envs().filter_map(|(name, value)| Some((name, value?)))).output()?;
    ensure!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let printed = String::from_utf8(output.stdout)?;
    let (secs, peak_bytes) = printed.trim().split_once(' ').context("the meter printed no cost")?;
    Ok(Cost { secs: secs.parse()?, peak_bytes: peak_bytes.parse()? })
}

pub fn run(words: &[OsString]) -> anyhow::Result<()> {
    let start = Instant::now();
    let (program, arguments) = words.split_first().context("there is no command")?;
    let mut child = Command::new(program).args(arguments).stdout(Stdio::piped()).spawn()?;
    let mut lines = BufReader::new(child.stdout.take().context("the command has no output")?).lines();
    // A watch never ends, so it is measured up to its first line of JSON.
    let is_watch = arguments.iter().any(|word| word == "--watch");
    let is_built = is_watch && lines.next().transpose()?.is_some_and(|line| line.contains("\"ok\":true"));
    if is_watch {
        child.kill()?;
    } else {
        for line in &mut lines {
            line?;
        }
    }
    ensure!(child.wait()?.success() || is_built, "the command failed");
    println!("{} {}", start.elapsed().as_secs_f64(), peak_bytes().unwrap_or(f64::NAN));
    Ok(())
}

#[cfg(unix)]
fn peak_bytes() -> Option<f64> {
    use nix::sys::resource::{UsageWho, getrusage};
    let unit_bytes = if cfg!(target_os = "macos") { 1.0 } else { 1024.0 };
    Some(getrusage(UsageWho::RUSAGE_CHILDREN).ok()?.max_rss() as f64 * unit_bytes)
}

#[cfg(not(unix))]
fn peak_bytes() -> Option<f64> {
    None
}
