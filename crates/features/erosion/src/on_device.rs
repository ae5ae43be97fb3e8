//! What the passes that keep their grids on the device share.

use talweg_compute::{DeviceGrid, Kernels, Launcher, Recorder};
use talweg_core::hash_u32;
use talweg_fields::{Domain, Interpolation, Region};

use crate::GpuKernels;
use crate::noise::lattice_of;

talweg_core::gpu_struct! {
    #[wgsl("erosion/hillslopes", Octave)]
    struct Octave {
        amplitude: f32,
        seed: u32,
    }
}

/// A recorder, with the kernels and the samples of one level.
#[derive(Clone, Copy)]
pub struct OnDevice<'a> {
    pub recorder: &'a Recorder<'a>,
    pub kernels: &'a GpuKernels,
    pub domain: Domain,
}

impl<'a> std::ops::Deref for OnDevice<'a> {
    type Target = Recorder<'a>;

    fn deref(&self) -> &Recorder<'a> {
        self.recorder
    }
}

impl<'a> OnDevice<'a> {
    pub(crate) fn launch(&self, kernels: &'a Kernels) -> Launcher<'a> {
        self.recorder.on(kernels, &self.domain)
    }

    pub(crate) fn region(&self) -> Region {
        self.domain.region()
    }

    pub(crate) fn or_ones(&self, factors: Option<&DeviceGrid>) -> DeviceGrid {
        factors.cloned().unwrap_or_else(|| self.filled(self.domain.dims(), 1.0))
    }

    /// The GPU version of `noise::noise`.
    pub(crate) fn noise(&self, widths_cells: [f32; 2], amplitudes: [f32; 2], seed: u32) -> DeviceGrid {
        let [fine, broad] = [0, 1].map(|index| {
            let lattice =
                self.region().covered_on(lattice_of(self.domain.map.dims.cells() / widths_cells[index])).with_halo(2);
            let octave = Octave { amplitude: amplitudes[index], seed: hash_u32(seed) ^ index as u32 };
            let random = self
                .on(&self.kernels.hillslopes, &self.domain.on_region(lattice))
                .with("octave", &octave)
                .make("random_lattice", &[]);
            self.resampled(&random, lattice, self.region(), Interpolation::Cubic)
        });
        self.sum(&fine, &broad)
    }
}
