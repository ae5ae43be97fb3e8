//! How the time and memory of a build in tiles grow with the world.

use super::{Target, print_ratio, print_time};
use crate::{meter, root, talweg};

const CAP_BYTES: usize = 1 << 30;
const TILE_CELLS: usize = 2048;

pub fn run() -> anyhow::Result<()> {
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
