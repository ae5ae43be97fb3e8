//! The samples that a call asks for.

use talweg_core::limits;
use talweg_export::ExportRequest;
use talweg_fields::{Dims, WindowExtent};

/// What `--resolution` and `--window` give.
#[derive(Clone, Copy, Default)]
pub struct Area {
    /// Columns and rows.
    pub resolution: Option<[i64; 2]>,
    /// The x and z of the middle, and the side.
    pub window_meters: Option<[f64; 3]>,
}

impl Area {
    /// An export of this area, with nothing else asked.
    pub fn request(self) -> Result<ExportRequest, String> {
        let most = i64::from(limits::WORLD_SAMPLES_A_SIDE);
        if let Some(side) = self.resolution.into_iter().flatten().find(|side| !(2..=most).contains(side)) {
            let most_whole = limits::SAMPLES_A_SIDE;
            return Err(format!(
                "a resolution of {side}: the limit is 2 to {most_whole} samples a side, or {most} in tiles"
            ));
        }
        if self.window_meters.is_some_and(|[x, z, side]| !(x + z + side).is_finite() || side <= 0.0) {
            return Err("a window is the x and z of its middle and a side above 0, all finite".to_owned());
        }
        let extent = |[x, z, side_meters]: [f64; 3]| WindowExtent { middle_meters: [x, z].into(), side_meters };
        Ok(ExportRequest {
            resolution: self.resolution.map(|[columns, rows]| Dims::new(columns as usize, rows as usize)),
            window: self.window_meters.map(extent),
            ..ExportRequest::default()
        })
    }
}
