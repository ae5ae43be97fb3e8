//! How the time and memory of an export grow at ten times the usual amount of something.

use std::path::Path;
use std::process::Command;

use talweg_fields::Dims;
use talweg_graph::Cache;

use super::{Target, median, print_ratio, print_time};
use crate::meter::Cost;
use crate::{meter, talweg};

/// Linear growth, with a fifth to spare for the machine's noise.
const MAX_GROWTH: f64 = 12.0;
const RUNS: usize = 3;

struct Load {
    what: &'static str,
    /// The amount in a large scene, so that the program's fixed costs do not hide it.
    usual: usize,
    /// Makes a scene with a given amount.
    files: fn(usize) -> SceneFiles,
}

struct SceneFiles {
    entities: String,
    /// The text of `ground.wgsl`.
    shader: String,
}

const RIPPLES: &str = "fn elevation(p: Point) -> f32 { return p.below + sin(p.pos.x + f32(p.seed)); }";

fn lines_of(count: usize, line: impl Fn(usize) -> String) -> String {
    (0..count).map(|number| line(number) + "\n").collect()
}

fn layer(number: usize) -> String {
    format!("(name: \"{number}\", layer: (seed: {number}), shader: \"ground.wgsl\"),")
}

fn layers(count: usize) -> SceneFiles {
    SceneFiles { entities: lines_of(count, layer), shader: RIPPLES.to_owned() }
}

const LOADS: [Load; 4] = [
    Load {
        what: "entities",
        usual: 9_000,
        files: |count| SceneFiles {
            entities: lines_of(count, |number| format!("(name: \"{number}\", floater: (position: {number})),")),
            shader: String::new(),
        },
    },
    Load { what: "layers", usual: 30, files: layers },
    Load {
        what: "strokes",
        usual: 2_000,
        files: |count| {
            let stroke = |number| format!("(\"raise\", 30, 0.1, ({0}, 0, 9, {0})),", number % 400);
            let entities = format!("(name: \"hand\", sculpt: (strokes: [{}])),", lines_of(count, stroke));
            SceneFiles { entities, shader: String::new() }
        },
    },
    Load {
        what: "functions in a shader",
        usual: 100,
        files: |count| {
            let function = |n| format!("fn wave_{n}(p: vec2f) -> f32 {{ return abs(p.x * 0.{n}1 - p.y); }}");
            let calls = lines_of(count, |n| format!("sum += wave_{n}(p.pos);"));
            let elevation = format!("fn elevation(p: Point) -> f32 {{ var sum = 0.0; {calls} return sum; }}");
            SceneFiles { entities: layer(0), shader: lines_of(count, function) + &elevation }
        },
    },
];

pub fn run() -> anyhow::Result<()> {
    println!("\nThe whole of `talweg export` at 513 a side; the median of {RUNS}");
    let folder = tempfile::tempdir()?;
    for Load { what, usual, files } in LOADS {
        let [few, many] = [usual, 10 * usual].map(|count| {
            let cost = export(folder.path(), files(count))?;
            print_time(&format!("{count} {what}, in {:.0} MiB", cost.peak_bytes / 1_048_576.0), cost.secs);
            anyhow::Ok(cost)
        });
        let few = few?;
        let many = many?;
        print_ratio("growth of time", many.secs / few.secs, Target::AtMost(MAX_GROWTH));
        print_ratio("growth of memory", many.peak_bytes / few.peak_bytes, Target::AtMost(MAX_GROWTH));
    }
    within_budget(folder.path())
}

/// Checks that the cache keeps to its budget. Keeping every layer's heights would take two and a half times as much.
fn within_budget(folder: &Path) -> anyhow::Result<()> {
    println!("\n`talweg export --watch` of 30 layers at 8193 a side");
    let mut command = export_command(folder, layers(30))?;
    let cost = meter::cost_of(command.args(["--watch", "--json", "--resolution", "8193"]))?;
    print_time(&format!("the first build, in {:.0} MiB", cost.peak_bytes / 1_048_576.0), cost.secs);
    let budget_bytes = Cache::budget_bytes_for(Dims::square(8193), talweg_core::MemoryCap::NONE) as f64;
    print_ratio("peak memory over the cache's budget", cost.peak_bytes / budget_bytes, Target::AtMost(1.25));
    Ok(())
}

fn export(folder: &Path, files: SceneFiles) -> anyhow::Result<Cost> {
    let command = export_command(folder, files)?;
    let costs = (0..RUNS).map(|_| meter::cost_of(&command)).collect::<anyhow::Result<Vec<_>>>()?;
    Ok(Cost { secs: median(costs.iter().map(|cost| cost.secs).collect()), peak_bytes: costs[0].peak_bytes })
}

fn export_command(folder: &Path, SceneFiles { entities, shader }: SceneFiles) -> anyhow::Result<Command> {
    std::fs::write(folder.join("scene.ron"), format!("(version: 3, entities: [\n{entities}])"))?;
    std::fs::write(folder.join("ground.wgsl"), shader)?;
    let mut command = talweg()?;
    command
        .args(["export", "--no-cache"])
        .arg(folder)
        .arg("-o")
        .arg(folder.join("out.r32"))
        .env("MESA_SHADER_CACHE_DISABLE", "true");
    Ok(command)
}
