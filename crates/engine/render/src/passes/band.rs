//! One of the pieces that a pass is cut into, so that no submission is long.

use std::ops::Range;

#[derive(Clone, Copy)]
pub struct Band {
    index: u32,
    count: u32,
}

impl Band {
    pub const WHOLE: Self = Self { index: 0, count: 1 };

    pub fn all(count: u32) -> impl Iterator<Item = Self> {
        (0..count).map(move |index| Self { index, count })
    }

    pub fn is_whole(self) -> bool {
        self.count == 1
    }

    pub fn is_first(self) -> bool {
        self.index == 0
    }

    /// The band's share of a range of rows or instances.
    pub fn of(self, all: Range<u32>) -> Range<u32> {
        let end_of = |bands: u32| all.start + (all.len() as u64 * u64::from(bands) / u64::from(self.count)) as u32;
        end_of(self.index)..end_of(self.index + 1)
    }

    /// The operations for an attachment. Only the first band uses `first`, since a later clear would erase earlier
    /// bands.
    pub fn load<T>(self, first: wgpu::LoadOp<T>) -> wgpu::Operations<T> {
        wgpu::Operations { load: if self.is_first() { first } else { wgpu::LoadOp::Load }, store: wgpu::StoreOp::Store }
    }
}
