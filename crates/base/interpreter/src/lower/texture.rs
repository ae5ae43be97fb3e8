//! Loading texels. Users' shaders have no samplers, so that is all that a texture is for.

use super::packing::Sign;
use super::{Lowering, Result, Scalars, Value, unsupported};
use crate::code::{Id, Memory, Node};
use crate::operations::Binary::*;
use crate::resource::Slot;
use crate::{Resource, Texels, TextureShape};

impl Lowering<'_> {
    fn shape_of(&self, texture: &Value) -> Result<(Slot, TextureShape)> {
        match texture {
            &Value::Texture(slot) if let Some(Resource::Texture(shape, _)) = slot.of(self.groups) => Ok((slot, *shape)),
            _ => unsupported(&"a texture that is not bound"),
        }
    }

    pub(super) fn mip_levels(&mut self, texture: &Value) -> Result<Id> {
        let (_, shape) = self.shape_of(texture)?;
        Ok(self.code.constant(shape.mip_levels))
    }

    pub(super) fn texture_size(&mut self, texture: &Value, level: Id) -> Result<[Id; 2]> {
        let (_, shape) = self.shape_of(texture)?;
        let level = self.level_within(shape, level);
        Ok(shape.size.map(|side| {
            let side = self.code.constant(side);
            let halved = self.code.binary(ShiftRightU, side, level);
            self.code.with(MaxU, halved, 1)
        }))
    }

    fn level_within(&mut self, shape: TextureShape, level: Id) -> Id {
        if shape.mip_levels == 1 { Id::ZERO } else { self.code.with(MinU, level, shape.mip_levels - 1) }
    }

    /// A place or a level past the end means the last, as wgpu has it.
    pub(super) fn load_texel(&mut self, texture: &Value, place: &[Id], level: Id) -> Result<Scalars> {
        let (slot, shape) = self.shape_of(texture)?;
        let size = self.texture_size(texture, level)?;
        let within = self.componentwise([place, &size], |code, [at, side]| {
            let last = code.with(SubtractI, side, 1);
            code.binary(MinU, at, last)
        });
        let level = self.level_within(shape, level);
        let first_of_level = self.code.look_up(first_texels(shape), level);
        let before_row = self.code.binary(MultiplyI, within[1], size[0]);
        let texel = self.reduce(AddI, &[before_row, within[0], first_of_level]);

        let memory = Memory::Buffer { slot, plane: 0, planes: 1 };
        if shape.texels == Texels::Rgba32Float {
            let first = self.code.with(MultiplyI, texel, 4);
            let channel = |channel: u32| {
                let index = self.code.with(AddI, first, channel);
                self.code.shared(Node::Load { memory, index })
            };
            return Ok((0..4).map(channel).collect());
        }
        let word = self.code.shared(Node::Load { memory, index: texel });
        if shape.texels == Texels::R32Float {
            return Ok([word, Id::ZERO, Id::ZERO, self.code.constant(1.0)].into());
        }
        let mut channels = self.unpack_normalised(word, 4, Sign::Unsigned).to_vec();
        if shape.texels == Texels::Rgba8UnormSrgb {
            let bytes = self.unpack(word, 4, Sign::Unsigned);
            for (channel, &byte) in channels[..3].iter_mut().zip(bytes.iter()) {
                *channel = self.code.look_up(linear_of_srgb(), byte);
            }
        }
        Ok(channels.into())
    }
}

/// The index of each mip level's first texel.
fn first_texels(shape: TextureShape) -> Vec<u32> {
    let texels = |level: u32| shape.size.iter().map(|side| (side >> level).max(1)).product::<u32>();
    (0..shape.mip_levels).map(|level| (0..level).map(texels).sum()).collect()
}

fn linear_of_srgb() -> Vec<u32> {
    let linear = |level: u8| match f64::from(level) / 255.0 {
        dark @ ..=0.04045 => dark / 12.92,
        light => libm::pow((light + 0.055) / 1.055, 2.4),
    };
    (0..=u8::MAX).map(|level| (linear(level) as f32).to_bits()).collect()
}
