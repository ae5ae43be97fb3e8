//! Agents that meet, against the known answers of population models.

use glam::DVec2;

use super::{exported_agents, project, series};
use crate::support::assert_near;

const CHANCE: &str = "import talweg::hash::{hash2, unit_vec2};
    fn chance(n: Now, salt: u32) -> vec2f { return unit_vec2(hash2(vec2i(vec2u(n.index, n.step)), 8u * n.seed + salt)); }\n";

#[test]
fn births_and_crowding_follow_the_logistic_curve() {
    let shader = "struct Agent { pos: vec2f }
        fn spawn(n: Now) -> Agent { return Agent(); }
        fn behave(a: Agent, n: Now) -> Agent {
            if chance(n, 0u).x < n.dt { birth(a); }
            if chance(n, 0u).y < n.dt * f32(n.count) / 40000.0 { die(); }
            return a;
        }";
    let project =
        project("agents: (count: 4000, capacity: 50000, steps: 0, dt: 0.02, live: true)", &[CHANCE, shader].concat());
    let columns = series(&project, "--seconds 7");
    for (time, count) in columns["time"].iter().zip(&columns["it.count"]) {
        assert_near(&[count / (40_000.0 / (1.0 + 9.0 * (-time).exp()))], &[1.0], 0.04);
    }
}

/// Kermack and McKendrick (1927): the share z that an epidemic reaches solves z = 1 - exp(-R z).
#[test]
fn an_epidemic_among_mixing_agents_reaches_its_final_size() {
    // Each agent is somewhere new in each step, where it meets the 8 that are nearest. One in four recovers in a step.
    let shader = "struct Agent { pos: vec2f, stage: u32 }
        struct Other { seen: bool, stage: u32 }
        /// @near(self, 50)
        var<private> met: array<Other, 8>;
        /// @range(0, 9)
        var<private> reproduction: f32 = 2.0;
        fn spawn(n: Now) -> Agent { return Agent(100.0 * chance(n, 2u), u32(n.index < 40u)); }
        fn behave(a: Agent, n: Now) -> Agent {
            var sick = 0.0;
            for (var k = 0; k < 8; k++) { sick += f32(met[k].stage == 1u); }
            let risk = select(1.0 - pow(1.0 - reproduction / 32.0, sick), 0.25, a.stage == 1u);
            return Agent(100.0 * chance(n, 0u), min(a.stage + u32(chance(n, 1u).x < risk), 2u));
        }";
    let project = project("agents: (count: 15000, steps: 130)", &[CHANCE, shader].concat());
    for reproduction in [2.0, 3.0] {
        let agents = exported_agents(&project, "it", &format!("--set it.reproduction={reproduction}"));
        let reached = agents.iter().filter(|agent| agent["stage"] != 0).count() as f64 / agents.len() as f64;
        let expected = (0..100).fold(1.0_f64, |share, _| 1.0 - (-reproduction * share).exp());
        assert_near(&[reached], &[expected], 0.025);
    }
}

/// Vicsek and others (1995), figure 2: 400 particles in a periodic square of side 10, at a speed of 0.03 and a radius of 1.
#[test]
fn the_order_of_vicseks_particles_falls_with_noise() {
    let shader = "struct Agent { pos: vec2f, angle: f32 }
        struct Other { seen: bool, angle: f32 }
        /// @near(self, 10)
        var<private> met: array<Other, 48>;
        /// @range(0, 7)
        var<private> noise: f32 = 0.0;
        fn way(angle: f32) -> vec2f { return vec2f(cos(angle), sin(angle)); }
        fn spawn(n: Now) -> Agent { return Agent(100.0 * chance(n, 1u) - 50.0, 6.2832 * chance(n, 2u).x); }
        fn behave(a: Agent, n: Now) -> Agent {
            var sum = way(a.angle);
            for (var k = 0; k < 48 && met[k].seen; k++) { sum += way(met[k].angle); }
            return Agent(a.pos + 0.3 * way(a.angle), atan2(sum.y, sum.x) + noise * (chance(n, 0u).x - 0.5));
        }";
    let project = project("agents: (count: 400, steps: 1200)", &[CHANCE, shader].concat());
    let [calm, middling, noisy, wild] = [0.5, 2.0, 3.0, 5.0].map(|noise| {
        let agents = exported_agents(&project, "it", &format!("--set it.noise={noise} --set terrain.wrap=true"));
        let ways = agents.iter().map(|agent| DVec2::from_angle(agent["angle"].as_f64().unwrap()));
        ways.sum::<DVec2>().length() / 400.0
    });
    assert!(
        calm > 0.95 && (0.6..0.85).contains(&middling) && noisy < middling && wild < 0.15,
        "{calm} {middling} {noisy} {wild}"
    );
}
