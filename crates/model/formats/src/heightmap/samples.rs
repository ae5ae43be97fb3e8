//! Plain arrays of numbers, as files with no header or a separate one hold them.

use talweg_scene::components::RawType;

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Layout {
    pub number: RawType,
    pub is_big_endian: bool,
}

impl Layout {
    pub fn sample_bytes(self) -> usize {
        match self.number {
            RawType::U8 | RawType::I8 => 1,
            RawType::Auto | RawType::U16 | RawType::I16 => 2,
            RawType::U32 | RawType::I32 | RawType::F32 => 4,
            RawType::F64 => 8,
        }
    }

    /// The sample that `bytes` starts with.
    pub fn read(self, bytes: &[u8]) -> f32 {
        let bytes = bytes[..self.sample_bytes()].iter();
        let append = |word: u64, &byte: &u8| word << 8 | u64::from(byte);
        let word = if self.is_big_endian { bytes.fold(0, append) } else { bytes.rev().fold(0, append) };
        match self.number {
            RawType::Auto | RawType::U8 | RawType::U16 | RawType::U32 => word as f32,
            RawType::I8 => (word as i8).into(),
            RawType::I16 => (word as i16).into(),
            RawType::I32 => word as i32 as f32,
            RawType::F32 => f32::from_bits(word as u32),
            RawType::F64 => f64::from_bits(word) as f32,
        }
    }

    pub fn describe(self) -> &'static str {
        match self.number {
            RawType::U8 => "8-bit",
            RawType::I8 => "signed 8-bit",
            RawType::Auto | RawType::U16 => "16-bit",
            RawType::I16 => "signed 16-bit",
            RawType::U32 => "32-bit integer",
            RawType::I32 => "signed 32-bit integer",
            RawType::F32 => "32-bit float",
            RawType::F64 => "64-bit float",
        }
    }
}
