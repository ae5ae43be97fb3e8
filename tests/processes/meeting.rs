//! Neighbours, births, deaths and claims.

use glam::DVec2;
use serde_json::Value;

use super::{add, exported_agents, project, series};
use crate::support::{Outcome, numbers};

/// Agents that note their four nearest of `others`. `spot` gives a place from `chance`.
fn lookers(others: &str, radius: f32, spot: &str) -> String {
    format!(
        "import talweg::hash::{{hash2, unit_vec2}};
        struct Agent {{ pos: vec2f, found: vec4i, first: vec2f }}
        struct Other {{ seen: bool, id: u32, pos: vec2f }}
        /// @near({others}, {radius})
        var<private> near: array<Other, 4>;
        fn spawn(n: Now) -> Agent {{ let chance = unit_vec2(hash2(vec2i(i32(n.index)), n.seed)); return Agent({spot}, vec4i(), vec2f()); }}
        fn behave(a: Agent, n: Now) -> Agent {{
            var found = vec4i(-1);
            for (var k = 0; k < 4; k++) {{ if near[k].seen {{ found[k] = i32(near[k].id); }} }}
            return Agent(a.pos, found, near[0].pos);
        }}"
    )
}

fn place(agent: &Value) -> DVec2 {
    DVec2::from_slice(&numbers(&agent["pos"]))
}

fn assert_as_brute_force(lookers: &[Value], others: &[Value], radius: f64, is_own_kind: bool) {
    for (own_id, looker) in lookers.iter().enumerate() {
        let distances = others.iter().map(|other| place(other).distance(place(looker))).zip(0..);
        let mut near: Vec<_> =
            distances.filter(|&(distance, id)| distance <= radius && !(is_own_kind && id == own_id)).collect();
        near.sort_by(|a, b| a.0.total_cmp(&b.0));
        let ids: Vec<_> = near.iter().map(|&(_, id)| id as f64).chain([-1.0; 4]).take(4).collect();
        assert_eq!(numbers(&looker["found"]), ids, "agent {own_id}");
        assert!(near.is_empty() || looker["first"] == others[near[0].1]["pos"]);
    }
}

#[test]
fn neighbours_are_those_of_brute_force_with_ties_by_id() {
    // Even, in a dense clump, on a lattice with many ties, and far off the terrain.
    let spots = ["100.0 * chance - 50.0", "60.0 * pow(chance, vec2f(3.0))", "floor(20.0 * chance)", "400.0 * chance"];
    for (seed, spot) in spots.into_iter().enumerate() {
        let project = project(&format!("agents: (count: 700, steps: 1, seed: {seed})"), &lookers("self", 4.0, spot));
        add(&project, "second", "agents: (count: 300, steps: 1, seed: 9)", &lookers("it", 11.0, spot));
        let first = exported_agents(&project, "it", "");
        assert_as_brute_force(&first, &first, 4.0, true);
        assert_as_brute_force(&exported_agents(&project, "second", ""), &first, 11.0, false);
    }
}

#[test]
fn a_crowd_on_one_spot_finishes_and_sees_the_lowest_ids() {
    let project = project("agents: (count: 200000, steps: 2)", &lookers("self", 5.0, "vec2f(1.0)"));
    let crowd = exported_agents(&project, "it", "");
    assert_eq!(numbers(&crowd[2]["found"]), [0.0, 1.0, 3.0, 4.0]);
    assert_eq!(numbers(&crowd[199_999]["found"]), [0.0, 1.0, 2.0, 3.0]);
}

const DOUBLING: &str = "struct Agent { pos: vec2f, id: u32, age: u32 }
    fn spawn(n: Now) -> Agent { return Agent(vec2f(), n.index, 0u); }
    fn behave(a: Agent, n: Now) -> Agent {
        birth(Agent(a.pos, 0u, 0u));
        if a.age == 1u { die(); }
        return Agent(a.pos, n.index, a.age + 1u);
    }";

#[test]
fn agents_that_breed_twice_and_die_number_as_fibonacci_said_and_no_id_is_used_again() {
    let project = project("agents: (count: 1, capacity: 1000, steps: 0, live: true)", DOUBLING);
    assert_eq!(series(&project, "--seconds 7")["it.count"], [1.0, 2.0, 3.0, 5.0, 8.0, 13.0, 21.0, 34.0]);
    let ids: Vec<_> =
        exported_agents(&project, "it", "--set it.steps=4").iter().map(|agent| agent["id"].clone()).collect();
    assert_eq!(ids[..3], [4, 5, 6]);

    let full = project.run("simulate . --seconds 9 --set it.capacity=20 --series full.csv").succeeds();
    assert!(full.stderr.contains("`capacity` of 20 in step 5"), "{}", full.stderr);
    assert!(project.read("full.csv").ends_with("9,20\n"));
}

#[test]
fn a_claim_has_one_winner_who_is_the_nearest_and_both_learn_of_it() {
    let hunters = "struct Agent { pos: vec2f, meals: u32, last: u32 }
        struct Prey { seen: bool, key: u32 }
        /// @near(prey, 500)
        var<private> near: array<Prey, 1>;
        fn spawn(n: Now) -> Agent { return Agent(vec2f(abs(f32(n.index) - 77.0) / 10.0, 0.0), 0u, 99u); }
        fn behave(a: Agent, n: Now) -> Agent {
            if near[0].seen && n.step == 0u { claim(near[0].key); }
            if claimed().happened { return Agent(a.pos, a.meals + 1u, claimed().id); }
            return a;
        }";
    let prey = "struct Agent { pos: vec2f, taker: i32 }
        fn spawn(n: Now) -> Agent { return Agent(vec2f(0.0, 30.0 - 10.0 * f32(n.index)), -1); }
        fn behave(a: Agent, n: Now) -> Agent { return Agent(a.pos, select(a.taker, i32(claimed_by().id), claimed_by().happened)); }";
    let project = project("agents: (count: 300, steps: 0, live: true)", hunters);
    add(&project, "prey", "agents: (count: 3, steps: 0, live: true)", prey);
    let hunters = exported_agents(&project, "it", "--time 4");
    let fed: Vec<_> = (0..300).filter(|&id| hunters[id]["meals"] != 0).collect();
    assert_eq!(fed, [77]);
    assert_eq!([&hunters[77]["meals"], &hunters[77]["last"]], [1, 2]);
    let takers: Vec<_> =
        exported_agents(&project, "prey", "--time 4").iter().map(|agent| agent["taker"].clone()).collect();
    assert_eq!(takers, [-1, -1, 77]);
}

#[test]
fn the_same_seed_gives_the_same_bytes_on_any_number_of_threads() {
    let project = crate::support::Project::of_template("wolves");
    let run = |threads: &str, seed: u32| {
        let mut command = project.command(&format!(
            "simulate . --seconds 25 --set deer.count=3000 --set deer.seed={seed} --map deer -o deer.json"
        ));
        Outcome::of(command.env("RAYON_NUM_THREADS", threads)).succeeds();
        project.bytes("deer.json")
    };
    let alone = run("1", 1);
    assert!(alone == run("7", 1) && alone != run("7", 2));
}

#[test]
fn mistakes_in_near_are_located() {
    let project = project("agents: (count: 5, steps: 1)", "");
    let good = lookers("self", 4.0, "chance");
    for (shader, parts) in [
        (good.replace("self", "ti"), ["it.wgsl:", "`ti`"]),
        (good.replace("self", "ground"), ["it.wgsl:", "has no `agents`"]),
        (good.replace("id: u32,", "id: u32, frist: vec2f,"), ["it.wgsl:", "`first`"]),
        (good.replace("Other, 4>", "Other, 400>"), ["it.wgsl:", "at most 64"]),
    ] {
        project.write("it.wgsl", shader);
        project.run("check .").fails_saying(&parts);
    }
}
