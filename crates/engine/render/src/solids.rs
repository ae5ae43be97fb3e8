//! Solids, as the GPU holds them.

use std::sync::{Arc, OnceLock};

use glam::Vec3;
use half::f16;
use talweg_fields::Grid;
use talweg_gpu::Gpu;
use talweg_scene::Bounds;
use talweg_scene::solid_mesh::{Enclosure, PieceMesh};
use wgpu::BufferUsages;

use crate::passes::SolidMesh;

/// The words of a lattice's header. Must match `LATTICE_WORDS` in `render/enclosures.wgsl`.
const LATTICE_WORDS: usize = 6;
/// A column's first word has its number of probes in this many bits, and where they start in the rest.
const COUNT_BITS: u32 = 9;

pub struct GpuSolids {
    pub(crate) pieces: Vec<GpuPiece>,
    pub(crate) holes: wgpu::TextureView,
    pub(crate) enclosures: wgpu::Buffer,
}

pub(crate) struct GpuPiece {
    pub piece: Arc<PieceMesh>,
    /// Each level is uploaded when it is first drawn.
    levels: Vec<OnceLock<SolidMesh>>,
}

impl GpuSolids {
    pub fn new(gpu: &Gpu, pieces: &[&Arc<PieceMesh>], hole: &Arc<Grid>, enclosures: &[&Enclosure]) -> Self {
        let uploading = |piece: &Arc<PieceMesh>| GpuPiece {
            piece: Arc::clone(piece),
            levels: vec![OnceLock::new(); piece.levels.len()],
        };
        let hole = hole.fitted_to(hole.dims().at_most(gpu.device.limits().max_texture_dimension_2d as usize));
        let levels: Vec<_> = hole.values().iter().map(|share| (255.0 * share) as u8).collect();
        Self {
            pieces: pieces.iter().map(|piece| uploading(piece)).collect(),
            holes: gpu.texture_of("holes", hole.dims().into(), wgpu::TextureFormat::R8Unorm, &[&levels]),
            enclosures: gpu.buffer_of("enclosures", BufferUsages::STORAGE, &packed(enclosures)),
        }
    }

    /// The box around all the pieces, and `land`.
    pub(crate) fn bounds_with(&self, land: Bounds) -> Bounds {
        let widened = |all: Bounds, piece: &GpuPiece| Bounds {
            low: all.low.min(piece.piece.bounds.low),
            high: all.high.max(piece.piece.bounds.high),
        };
        self.pieces.iter().fold(land, widened)
    }
}

impl GpuPiece {
    /// The coarsest level whose cells span no more than `cell_radians` from the eye.
    pub fn level_from(&self, eye: Vec3, cell_radians: f32) -> usize {
        let widest_meters = cell_radians * self.piece.bounds.distance_to(eye);
        self.piece.levels.iter().rposition(|level| level.cell_meters <= widest_meters).unwrap_or(0)
    }

    pub fn mesh(&self, gpu: &Gpu, number: usize) -> &SolidMesh {
        let level = &self.piece.levels[number];
        self.levels[number].get_or_init(|| SolidMesh {
            vertices: gpu.buffer_of("solid vertices", BufferUsages::VERTEX, &level.vertices),
            indices: gpu.buffer_of("solid indices", BufferUsages::INDEX, level.visible_indices()),
        })
    }
}

/// The words that `render/enclosures.wgsl` reads. Lattices that its offsets cannot reach are left out.
fn packed(enclosures: &[&Enclosure]) -> Vec<u32> {
    let mut words = vec![0; (1 + LATTICE_WORDS * enclosures.len()).next_multiple_of(2)];
    let halves =
        |low: f32, high: f32| u32::from(f16::from_f32(low).to_bits()) | u32::from(f16::from_f32(high).to_bits()) << 16;
    for Enclosure { corner_meters, spacing_meters, columns_across, columns } in enclosures {
        let probe_count: usize = columns.iter().map(|column| column.probes.len()).sum();
        if words.len() / 2 + columns.len() + probe_count >= 1 << (u32::BITS - COUNT_BITS) {
            continue;
        }
        let first_column = words.len();
        let place = [corner_meters.x, corner_meters.y, *spacing_meters].map(f32::to_bits);
        let counts = [*columns_across, columns.len() / columns_across, first_column].map(|count| count as u32);
        let header = 1 + LATTICE_WORDS * words[0] as usize;
        words[header..header + LATTICE_WORDS].copy_from_slice([place, counts].as_flattened());
        words[0] += 1;
        words.resize(first_column + 2 * columns.len(), 0);
        for (index, column) in columns.iter().enumerate().filter(|(_, column)| !column.probes.is_empty()) {
            words[first_column + 2 * index] = ((words.len() / 2) << COUNT_BITS | column.probes.len()) as u32;
            words[first_column + 2 * index + 1] = column.first_level.cast_unsigned();
            words.extend(column.probes.iter().flat_map(|probe| [halves(probe.x, probe.y), halves(probe.z, probe.w)]));
        }
    }
    words
}
