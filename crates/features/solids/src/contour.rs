//! Finding the cells that a surface passes through, without visiting the rest.
//!
//! A coarse lattice finds some, and the surface is followed from those through the cells' faces. So it is closed
//! whether the function is a true distance or not. What is missed is only a loose speck that is smaller than a coarse cell.

use glam::{IVec3, Vec3};
use talweg_graph::Result;

use crate::sampler::Distance;

/// Cells along a side of a coarse cell, and of a block of memory.
const BLOCK: i32 = 4;
const NONE: u32 = u32::MAX;
pub const MAX_CELLS: usize = 4_000_000;

/// The coordinates of the planes that bound the cells, along each axis.
pub struct Lattice(pub [Vec<f32>; 3]);

impl Lattice {
    /// Planes that are `cell` apart within `fine`, and then ever further, up to `widest`, until they are past `whole`.
    pub fn planes(fine: [f32; 2], whole: [f32; 2], cell: f32, widest: f32) -> Vec<f32> {
        // The offset keeps the planes off round numbers, where users put their faces.
        const OFFSET: f32 = 0.37;
        let first = (fine[0] / cell).floor() - 2.0;
        let count = ((fine[1] / cell).ceil() + 2.0 - first) as usize;
        let even: Vec<_> = (0..count).map(|index| (first + OFFSET + index as f32) * cell).collect();
        let outward = |from: f32, to: f32, way: f32| {
            let mut planes = Vec::new();
            let mut at = from;
            let mut step = cell;
            while (to - at) * way > 0.0 {
                step = (1.5 * step).min(widest);
                at += way * step;
                planes.push(at);
            }
            planes
        };
        let mut planes = outward(even[0], whole[0], -1.0);
        planes.reverse();
        planes.extend_from_slice(&even);
        planes.extend(outward(even[count - 1], whole[1], 1.0));
        while planes.len() % BLOCK as usize != 1 {
            planes.push(2.0 * planes[planes.len() - 1] - planes[planes.len() - 2]);
        }
        planes
    }

    /// The number of cells along each axis.
    fn cells(&self) -> IVec3 {
        IVec3::from(self.0.each_ref().map(|planes| planes.len() as i32 - 1))
    }

    #[inline]
    pub fn point(&self, at: IVec3) -> Vec3 {
        Vec3::new(self.0[0][at.x as usize], self.0[1][at.y as usize], self.0[2][at.z as usize])
    }
}

/// The points of one block, and the cells that have those for their lowest corner.
struct Block {
    /// NaN until the point has been asked for.
    distances: [f32; 64],
    cell_numbers: [u32; 64],
}

pub struct Contour<'a> {
    pub lattice: &'a Lattice,
    /// The lowest corner of each cell that the surface passes through.
    pub cells: Vec<IVec3>,
    blocks: Vec<Block>,
    block_numbers: Vec<u32>,
    block_counts: IVec3,
    /// The points that have been asked for, and not yet sampled.
    pending: Vec<IVec3>,
}

pub fn corner_offset(corner: usize) -> IVec3 {
    IVec3::new(corner as i32 & 1, corner as i32 >> 1 & 1, corner as i32 >> 2)
}

impl<'a> Contour<'a> {
    /// Returns `None` if the surface passes through more than `MAX_CELLS`. The lattice's top and sides count as air.
    pub fn find(lattice: &'a Lattice, function: &dyn Distance) -> Result<Option<Self>> {
        let block_counts = lattice.cells() / BLOCK + 1;
        let block_numbers = vec![NONE; block_counts.element_product() as usize];
        let mut contour =
            Self { lattice, cells: Vec::new(), blocks: Vec::new(), block_numbers, block_counts, pending: Vec::new() };
        contour.seed(function)?;
        let mut done = 0;
        while done < contour.cells.len() {
            if contour.cells.len() > MAX_CELLS {
                return Ok(None);
            }
            let wave = done..contour.cells.len();
            done = wave.end;
            for number in wave.clone() {
                for corner in 0..8 {
                    contour.ask(contour.cells[number] + corner_offset(corner));
                }
            }
            contour.sample_pending(function)?;
            for number in wave {
                contour.follow(contour.cells[number]);
            }
        }
        Ok(Some(contour))
    }

    /// Adds a cell at each crossing of a coarse edge.
    fn seed(&mut self, function: &dyn Distance) -> Result<()> {
        let counts = self.block_counts;
        let coarse_point =
            |index: i32| IVec3::new(index % counts.x, index / counts.x % counts.y, index / (counts.x * counts.y));
        let points: Vec<_> =
            (0..counts.element_product()).map(|index| self.lattice.point(BLOCK * coarse_point(index))).collect();
        let samples = function.at(&points)?;
        let mut edges = Vec::new();
        for (index, sample) in samples.iter().enumerate() {
            let at = coarse_point(index as i32);
            for (axis, stride) in [1, counts.x, counts.x * counts.y].into_iter().enumerate() {
                if at[axis] + 1 == counts[axis] {
                    continue;
                }
                let next = index + stride as usize;
                let [near, far] = [sample.distance, samples[next].distance];
                // Between two points on one side, a true distance leaves room for a thin sheet only if both are near it.
                if (near < 0.0) != (far < 0.0) || near.abs() + far.abs() < points[next][axis] - points[index][axis] {
                    edges.push((BLOCK * at, IVec3::AXES[axis]));
                }
            }
        }
        for &(start, way) in &edges {
            for step in 0..=BLOCK {
                self.ask(start + step * way);
            }
        }
        self.sample_pending(function)?;
        for (start, way) in edges {
            for from in (0..BLOCK).map(|step| start + step * way) {
                if self.is_rock(from) != self.is_rock(from + way) {
                    self.add(from.min(self.lattice.cells() - 1));
                }
            }
        }
        Ok(())
    }

    /// Adds the neighbours that share a face of `cell` which the surface crosses.
    fn follow(&mut self, cell: IVec3) {
        const LOWER_FACES: [u8; 3] = [0b0101_0101, 0b0011_0011, 0b0000_1111];
        let rock =
            (0..8).fold(0_u8, |bits, corner| bits | u8::from(self.is_rock(cell + corner_offset(corner))) << corner);
        for (lower, way) in LOWER_FACES.into_iter().zip(IVec3::AXES) {
            for (face, neighbour) in [(lower, cell - way), (!lower, cell + way)] {
                let is_in_lattice = neighbour.cmpge(IVec3::ZERO).all() && neighbour.cmplt(self.lattice.cells()).all();
                if rock & face != 0 && rock & face != face && is_in_lattice {
                    self.add(neighbour);
                }
            }
        }
    }

    /// The index of a point's block in `block_numbers`, and the point's index in that block.
    #[inline]
    fn address(&self, at: IVec3) -> (usize, usize) {
        let block = at >> 2_i32;
        let within = at & (BLOCK - 1);
        let index = (block.z * self.block_counts.y + block.y) * self.block_counts.x + block.x;
        (index as usize, ((within.z * BLOCK + within.y) * BLOCK + within.x) as usize)
    }

    #[inline]
    fn block_mut(&mut self, at: IVec3) -> (&mut Block, usize) {
        let (index, within) = self.address(at);
        if self.block_numbers[index] == NONE {
            self.block_numbers[index] = self.blocks.len() as u32;
            self.blocks.push(Block { distances: [f32::NAN; 64], cell_numbers: [NONE; 64] });
        }
        (&mut self.blocks[self.block_numbers[index] as usize], within)
    }

    #[inline]
    fn ask(&mut self, at: IVec3) {
        let (block, within) = self.block_mut(at);
        if block.distances[within].is_nan() {
            block.distances[within] = 0.0;
            self.pending.push(at);
        }
    }

    fn sample_pending(&mut self, function: &dyn Distance) -> Result<()> {
        let pending = std::mem::take(&mut self.pending);
        let points: Vec<_> = pending.iter().map(|&at| self.lattice.point(at)).collect();
        let last = self.lattice.cells();
        for (at, sample) in pending.into_iter().zip(function.at(&points)?) {
            let is_on_top_or_side = at.x == 0 || at.z == 0 || at.cmpeq(last).any();
            let (block, within) = self.block_mut(at);
            block.distances[within] = if is_on_top_or_side { sample.distance.max(0.0) } else { sample.distance };
        }
        Ok(())
    }

    fn add(&mut self, cell: IVec3) {
        let number = self.cells.len() as u32;
        let (block, within) = self.block_mut(cell);
        if block.cell_numbers[within] == NONE {
            block.cell_numbers[within] = number;
            self.cells.push(cell);
        }
    }

    /// The distance at a corner of one of `cells`.
    #[inline]
    pub fn distance(&self, at: IVec3) -> f32 {
        let (index, within) = self.address(at);
        self.blocks[self.block_numbers[index] as usize].distances[within]
    }

    #[inline]
    pub fn is_rock(&self, at: IVec3) -> bool {
        self.distance(at) < 0.0
    }

    /// The index in `cells` of a cell that the surface passes through.
    #[inline]
    pub fn number_of(&self, cell: IVec3) -> usize {
        let (index, within) = self.address(cell);
        self.blocks[self.block_numbers[index] as usize].cell_numbers[within] as usize
    }
}
