//! After any change, an export over the last one's tiles leaves what an export into an empty folder would.

use super::{Dice, rounds};
use crate::erosion::land;

/// Pairs of flags that each set one input of an export. Both flags of a pair give files of the same names.
const CHANGES: [[&str; 2]; 14] = [
    ["--map normal", "--map normal-dx"],
    ["--set wet.base=0.2", "--set wet.base=0.9"],
    ["--set trees.seed=1", "--set trees.seed=2"],
    ["--set trees.mesh=oak", "--set trees.mesh=pine"],
    ["--set trees.anywhere=false", "--set trees.anywhere=true"],
    ["--set plants.seed=1", "--set plants.seed=2"],
    ["--set hut.position=0,0", "--set hut.position=300,200"],
    ["--set hut.rotation=0", "--set hut.rotation=40"],
    ["--set sea.level=0", "--set sea.level=20"],
    ["--set water.start_filled=true", "--set water.start_filled=false"],
    ["--set spring.position=0,0", "--set spring.position=-300,100"],
    ["--set creek.discharge=5", "--set creek.discharge=50"],
    ["--set terrain.height_range=0,0", "--set terrain.height_range=-300,300"],
    ["--set paint.enabled=false", "--set paint.enabled=true"],
];
const ENTITIES: &str = r#"(name: "creek", river: ()), (name: "plants", vegetation: (cells: 16, years: 30)),
    (name: "sea", sea: ()), (name: "wet", mask: ()), (name: "trees", scatter: (spacing: 60)), (name: "hut", model: ()),
    (name: "spring", spring: ()), (name: "water", simulation: ()), (name: "paint", material: (mask: "wet")),"#;

#[test]
fn tiles_that_are_kept_are_never_stale() {
    let project = land(1000, 33, "60.0 + 100.0 * noise::fbm2(p.pos / 400.0, noise::fractal(4))", ENTITIES);
    let mut dice = Dice(0);
    for engine in ["unity", "blender", "unreal", "godot"].into_iter().take(rounds(1, 4)) {
        let mut states = [0; CHANGES.len()];
        let mut waiting = Vec::from_iter(0..CHANGES.len());
        let export = |folder: &str, states: &[usize]| {
            let flags: Vec<_> = CHANGES.iter().zip(states).map(|(change, &state)| change[state]).collect();
            let usual = format!("--for {engine} --resolution 65 --tiles 2 --memory 2G --map wet");
            project.run(&format!("export . -o {folder} {usual} {}", flags.join(" "))).succeeds();
            project.listing(folder)
        };
        export("kept", &states);
        while !waiting.is_empty() {
            let index = waiting.swap_remove(dice.below(waiting.len()));
            states[index] = 1;
            let fresh = export(&format!("{engine}{index}"), &states);
            assert!(export("kept", &states) == fresh, "{engine} after {}", CHANGES[index][1]);
        }
    }
}
