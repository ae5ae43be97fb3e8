//! How the time and memory of tiles and windows grow with the world.

use super::{Target, print_ratio, print_time};
use crate::{meter, root, talweg};

const CAP_BYTES: usize = 1 << 30;
const TILE_CELLS: usize = 2048;

pub fn run() -> anyhow::Result<()> {
    windows()?;
    tiles()
}

fn windows() -> anyhow::Result<()> {
    println!("\nA window of 1025 and 1 km once the overview is cached, over a whole build of 1025");
    for template in ["alpine", "continent"] {
        let folder = tempfile::tempdir()?;
        let export = |flag: &str| {
            let mut command = talweg()?;
            command
                .arg("export")
                .arg(root().join("scenes").join(template))
                .arg("-o")
                .arg(folder.path().join("out.r32"));
            meter::cost_of(command.args(["--resolution=1025", flag]).env("XDG_CACHE_HOME", folder.path()))
        };
        export("--window=0,2000,1000")?;
        let mut pairs = Vec::new();
        for x_meters in [-2000, -1000, 0, 1000, 2000] {
            pairs.push([export(&format!("--window={x_meters},0,1000"))?, export("--no-cache")?]);
        }
        pairs.sort_by(|a, b| (a[0].secs / a[1].secs).total_cmp(&(b[0].secs / b[1].secs)));
        let [window, whole] = &pairs[pairs.len() / 2];
        print_time(template, window.secs);
        print_ratio("time", window.secs / whole.secs, Target::AtMost(1.5));
        print_ratio("peak memory", window.peak_bytes / whole.peak_bytes, Target::AtMost(1.5));
    }
    Ok(())
}

fn tiles() -> anyhow::Result<()> {
    println!("\nThe whole of `talweg export` on alpine, in tiles of {} under --memory 1G", TILE_CELLS + 1);
    let mut smaller_secs = None;
    for tiles in [2, 4, 8] {
        let folder = tempfile::tempdir()?;
        let mut command = talweg()?;
        let side = tiles * TILE_CELLS + 1;
        command.arg("export").arg(root().join("scenes/alpine")).arg("-o").arg(folder.path().join("world"));
        command.args([format!("--resolution={side}"), format!("--tiles={tiles}"), format!("--memory={CAP_BYTES}")]);
        let cost = meter::cost_of(&command)?;
        print_time(&side.to_string(), cost.secs);
        print_ratio("peak memory over the cap", cost.peak_bytes / CAP_BYTES as f64, Target::AtMost(1.0));
        if let Some(smaller_secs) = smaller_secs.replace(cost.secs) {
            print_ratio("growth of time over that of the samples", cost.secs / smaller_secs / 4.0, Target::AtMost(1.2));
        }
    }
    Ok(())
}
