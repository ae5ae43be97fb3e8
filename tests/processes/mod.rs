//! Solvers, agents and systems.

mod agents;
mod errors;
mod live;
mod meeting;
mod on_device;
pub mod playing;
mod populations;
mod series;
mod shipped;
mod solvers;
mod systems;
mod timeline;
mod with_water;

use std::collections::BTreeMap;

use talweg_fields::Grid;

use crate::support::{Project, elevation};

/// Land of 100 m and 9 samples a side that slopes up to the east, with an entity `it` whose shader is `it.wgsl`.
fn project(components: &str, shader: &str) -> Project {
    let project = Project::small(&elevation("p.pos.x / 10.0"), &entity("it", components));
    project.write("it.wgsl", shader);
    project
}

fn entity(name: &str, components: &str) -> String {
    format!(r#"(name: "{name}", {components}, shader: "{name}.wgsl"),"#)
}

fn add(project: &Project, name: &str, components: &str, shader: &str) {
    project.replace("scene.ron", "\n    ],", &format!("\n{}\n    ],", entity(name, components)));
    project.write(&format!("{name}.wgsl"), shader);
}

/// A solver of one number, `value`. The expression `update` reads that number as `own`, and is on line 5.
fn solver(start: &str, update: &str) -> String {
    format!(
        "struct State {{ value: f32 }}\nfn start(c: Cell) -> State {{ return State({start}); }}\n\
         fn update(c: Cell) -> State {{\n    let own = state_at(0, 0).value;\n    return State({update});\n}}\n"
    )
}

/// Agents that leave a `mark`. `behave` starts on line 5, and may change `next`.
fn agents(spawn: &str, behave: &str) -> String {
    format!(
        "struct Agent {{ pos: vec2f, seen: f32 }}\nstruct Trace {{ mark: f32 }}\nfn spawn(n: Now) -> Agent {{ return Agent({spawn}, 0.0); }}\n\
         fn behave(a: Agent, n: Now) -> Agent {{ var next = a;\n{behave}\nreturn next;\n}}\n"
    )
}

/// Runs `simulate` for a series, and returns its columns by name.
fn series(project: &Project, flags: &str) -> BTreeMap<String, Vec<f64>> {
    project.run(&format!("simulate . --series series.csv {flags}")).succeeds();
    let text = project.read("series.csv");
    let rows: Vec<Vec<_>> = text.lines().map(|line| line.split(',').collect()).collect();
    let column =
        |index: usize| rows[1..].iter().map(|row| row[index].parse().expect("a cell holds a number")).collect();
    rows[0].iter().enumerate().map(|(index, name)| ((*name).to_owned(), column(index))).collect()
}

/// The agents of an entity, as `export` writes them.
fn exported_agents(project: &Project, entity: &str, flags: &str) -> Vec<serde_json::Value> {
    project.run(&format!("export . --map {entity} -o agents.json {flags}")).succeeds();
    project.json("agents.json")["agents"].as_array().expect("the agents are a list").clone()
}

#[track_caller]
fn assert_all(grid: &Grid, value: f32) {
    assert_eq!(grid.range(), (value, value));
}
