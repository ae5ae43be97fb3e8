//! Running the colour shader once for each sample.

use talweg_core::Picture;
use talweg_fields::{Dims, Domain};
use talweg_graph::{Fields, Job, Result};
use talweg_land::{Kernel, bake, find_defect};

pub struct Colours {
    /// The colour in sRGB, with roughness in alpha.
    pub albedo: Picture,
    /// The weights of layers 1 to 4, and of 5 to 8. A sample's eight weights add up to 255.
    pub splats: [Picture; 2],
}

impl Colours {
    pub fn bake(kernel: &Kernel, domain: &Domain, fields: &mut Fields, job: &Job) -> Result<Self> {
        let samples: Vec<[[u8; 4]; 4]> = bake(kernel, false, domain, fields, job)?;
        if let Some(defect) = find_defect(kernel, domain, &samples, |sample| sample[3] == [0; 4], "is not finite") {
            return Err(defect.into());
        }
        let Dims { columns, rows } = domain.dims();
        let part = |part: usize| Picture::from_fn(columns, rows, |column, row| samples[row * columns + column][part]);
        Ok(Self { albedo: part(0), splats: [part(1), part(2)] })
    }
}
