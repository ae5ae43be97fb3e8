//! Building the same land on both back ends.

use std::sync::Arc;

use anyhow::Context;
use talweg_export::ExportRequest;
use talweg_fields::{FieldInfo, Grid};
use talweg_graph::Backend;
use talweg_session::Goal;

use super::Bench;

/// Some kernels, and a scene whose map depends on them.
pub struct Twin {
    pub name: &'static str,
    entities: &'static str,
    map: &'static str,
    /// Of the mean difference, over the mean size of the map. One rounding can send a rill down another way, so it is
    /// not 0 for anything that routes water.
    pub tolerance: f64,
}

pub const ALL: [Twin; 8] = [
    Twin { name: "routing and accumulation", entities: "", map: "flow", tolerance: 0.01 },
    Twin {
        name: "lakes",
        entities: r#"(name: "rivers", fluvial: (strength: 0, lakes: true))"#,
        map: "lake",
        tolerance: 0.01,
    },
    Twin {
        name: "strata",
        entities: r#"(name: "beds", strata: (dip: 22, fold_height: 260))"#,
        map: "hardness",
        tolerance: 0.001,
    },
    Twin {
        name: "fluvial",
        entities: r#"(name: "beds", strata: ()), (name: "rivers", fluvial: ())"#,
        map: "wear",
        tolerance: 0.03,
    },
    Twin {
        name: "fluvial sediment",
        entities: r#"(name: "rivers", fluvial: (rain: "rain"))"#,
        map: "deposit",
        tolerance: 0.1,
    },
    Twin { name: "amplify", entities: r#"(name: "finer", amplify: ())"#, map: "wear", tolerance: 0.1 },
    Twin {
        name: "thermal",
        entities: r#"(name: "frost", thermal: (talus_angle: 25, reach: 100))"#,
        map: "wear",
        tolerance: 0.001,
    },
    // Few enough that they seldom meet, since each back end runs them in an order of its own.
    Twin {
        name: "droplets",
        entities: r#"(name: "rills", droplets: (droplets: 300, life: 16))"#,
        map: "wear",
        tolerance: 0.1,
    },
];

pub struct Comparison {
    pub difference: f64,
    repeats: bool,
}

impl Comparison {
    pub fn fault(&self, twin: &Twin) -> Option<String> {
        if !(0.0..=twin.tolerance).contains(&self.difference) {
            return Some(format!(
                "its `{}` is off the CPU's by {:.6}, and the limit is {}",
                twin.map, self.difference, twin.tolerance
            ));
        }
        (!self.repeats).then(|| format!("its `{}` differs from one run to the next", twin.map))
    }
}

impl Twin {
    pub(super) fn compare(&self, bench: &Bench) -> anyhow::Result<Comparison> {
        let land = r#"(name: "terrain", terrain: (size: 8000, resolution: 513)), (name: "sea", sea: ()),
            (name: "ground", layer: (seed: 5), shader: "elevation.wgsl")"#;
        std::fs::write(bench.folder.join("twin.ron"), format!("(version: 2, entities: [{land}, {}])", self.entities))?;
        let expected = self.map_on(bench, Backend::Cpu)?;
        let found = self.map_on(bench, Backend::Gpu)?;
        let mut differences = Grid::clone(&found);
        differences.merge(&expected, |found, expected| (found - expected).abs());
        Ok(Comparison {
            difference: differences.sum() / expected.map(f32::abs).sum(),
            repeats: found == self.map_on(bench, Backend::Gpu)?,
        })
    }

    fn map_on(&self, bench: &Bench, backend: Backend) -> anyhow::Result<Arc<Grid>> {
        let request = ExportRequest {
            output: Some(bench.folder.join("unwritten.r32")),
            maps: vec![self.map.to_owned()],
            ..ExportRequest::default()
        };
        let session = bench.open("twin.ron", &[], backend, Goal::Export(request))?;
        let (export, field) =
            session.status().export().zip(FieldInfo::named(self.map)).context("the scene did not build")?;
        Ok(export.maps.get_or_zeros(&field.id()))
    }
}
