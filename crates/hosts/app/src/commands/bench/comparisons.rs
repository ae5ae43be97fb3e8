//! Checking GPU kernels against their CPU references, by building the same land on both back ends.

use std::sync::Arc;

use anyhow::Context;
use talweg_engine::Goal;
use talweg_export::ExportRequest;
use talweg_fields::{FieldInfo, Grid};
use talweg_graph::Backend;

use super::Bench;

/// A group of kernels, and a scene with a map that depends on them.
pub struct KernelCheck {
    pub name: &'static str,
    entities: &'static str,
    map: &'static str,
    /// The limit on the mean difference, divided by the map's mean magnitude. It is not 0 for anything that routes
    /// water, since one rounding can send a rill down another way.
    pub tolerance: f64,
}

pub const ALL: [KernelCheck; 8] = [
    KernelCheck { name: "routing and accumulation", entities: "", map: "flow", tolerance: 0.01 },
    KernelCheck {
        name: "lakes",
        entities: r#"(name: "rivers", fluvial: (strength: 0, lakes: true))"#,
        map: "lake",
        tolerance: 0.01,
    },
    KernelCheck {
        name: "strata",
        entities: r#"(name: "beds", strata: (dip: 22, fold_height: 260))"#,
        map: "hardness",
        tolerance: 0.001,
    },
    KernelCheck {
        name: "fluvial",
        entities: r#"(name: "beds", strata: ()), (name: "rivers", fluvial: ())"#,
        map: "wear",
        tolerance: 0.03,
    },
    KernelCheck {
        name: "fluvial sediment",
        entities: r#"(name: "rivers", fluvial: (rain: "rain"))"#,
        map: "deposit",
        tolerance: 0.1,
    },
    KernelCheck { name: "amplify", entities: r#"(name: "finer", amplify: ())"#, map: "wear", tolerance: 0.1 },
    KernelCheck {
        name: "thermal",
        entities: r#"(name: "frost", thermal: (talus_angle: 25, reach: 100))"#,
        map: "wear",
        tolerance: 0.001,
    },
    // The droplets are few enough that they seldom meet, since the back ends run them in different orders.
    KernelCheck {
        name: "droplets",
        entities: r#"(name: "rills", droplets: (droplets: 300, life: 16))"#,
        map: "wear",
        tolerance: 0.1,
    },
];

pub struct Comparison {
    pub difference: f64,
    is_repeatable: bool,
}

impl Comparison {
    pub fn fault(&self, check: &KernelCheck) -> Option<String> {
        if !(0.0..=check.tolerance).contains(&self.difference) {
            return Some(format!(
                "its `{}` is off the CPU's by {:.6}, and the limit is {}",
                check.map, self.difference, check.tolerance
            ));
        }
        (!self.is_repeatable).then(|| format!("its `{}` differs from one run to the next", check.map))
    }
}

impl KernelCheck {
    pub(super) fn compare(&self, bench: &Bench) -> anyhow::Result<Comparison> {
        let land = r#"(name: "terrain", terrain: (size: 8000, resolution: 513)), (name: "sea", sea: ()),
            (name: "ground", layer: (seed: 5), shader: "elevation.wgsl")"#;
        std::fs::write(
            bench.folder.join("comparison.ron"),
            format!("(version: 3, entities: [{land}, {}])", self.entities),
        )?;
        let expected = self.map_on(bench, Backend::Cpu)?;
        let found = self.map_on(bench, Backend::Gpu)?;
        let mut differences = Grid::clone(&found);
        differences.merge(&expected, |found, expected| (found - expected).abs());
        Ok(Comparison {
            difference: differences.sum() / expected.map(f32::abs).sum(),
            is_repeatable: found == self.map_on(bench, Backend::Gpu)?,
        })
    }

    fn map_on(&self, bench: &Bench, backend: Backend) -> anyhow::Result<Arc<Grid>> {
        let request = ExportRequest {
            output: Some(bench.folder.join("unwritten.r32")),
            maps: vec![self.map.to_owned()],
            ..ExportRequest::default()
        };
        let session = bench.open("comparison.ron", &[], backend, Goal::Export(request))?;
        let export = session.status().export().context("the scene did not build")?;
        let field = FieldInfo::named(self.map).context("the scene did not build")?;
        Ok(export.maps.get_or_zeros(&field.id()))
    }
}
