//! The numbers of an accessor, however they are stored.

use glam::Vec4;
use talweg_scene::components::RawType;

use super::MAX_TRIANGLES;
use super::container::Container;
use super::schema::{Accessor, item};
use crate::heightmap::SampleLayout;

/// The most numbers that a model may read. Every read counts, since many meshes can name one large accessor.
const MAX_NUMBERS: usize = 1 << 28;

/// Elements of `width` numbers each. A float holds every index that is within the limits exactly.
pub struct Elements {
    pub width: usize,
    pub numbers: Vec<f32>,
}

impl Elements {
    pub fn count(&self) -> usize {
        self.numbers.len() / self.width
    }

    /// Each element as a vector, with `default` in the components that the element lacks.
    pub fn vectors(&self, default: Vec4) -> Vec<Vec4> {
        let width = self.width.min(4);
        let widened = |element: &[f32]| {
            let mut vector = default;
            vector.as_mut()[..width].copy_from_slice(&element[..width]);
            vector
        };
        self.numbers.chunks_exact(self.width).map(widened).collect()
    }

    /// Divides integers by their type's largest value, if the accessor is `normalized`.
    pub fn normalise_as(&mut self, accessor: &Accessor) {
        let largest: f32 = match number_type(accessor.component_type) {
            _ if !accessor.normalized => return,
            Some(RawType::I8) => i8::MAX.into(),
            Some(RawType::U8) => u8::MAX.into(),
            Some(RawType::I16) => i16::MAX.into(),
            Some(RawType::U16) => u16::MAX.into(),
            _ => return,
        };
        for number in &mut self.numbers {
            *number = (*number / largest).max(-1.0);
        }
    }
}

/// The type that an OpenGL component type stands for.
fn number_type(component_type: u32) -> Option<RawType> {
    Some(match component_type {
        5120 => RawType::I8,
        5121 => RawType::U8,
        5122 => RawType::I16,
        5123 => RawType::U16,
        5125 => RawType::U32,
        5126 => RawType::F32,
        _ => return None,
    })
}

pub struct AccessorReader<'a> {
    pub container: Container<'a>,
    numbers_read: usize,
}

/// Where some elements lie in a buffer view.
struct ElementSpan {
    view: usize,
    offset_bytes: usize,
    count: usize,
    width: usize,
    component_type: u32,
}

impl<'a> AccessorReader<'a> {
    pub fn new(container: Container<'a>) -> Self {
        Self { container, numbers_read: 0 }
    }

    /// Counts `numbers` towards `MAX_NUMBERS`, and fails once that is passed.
    pub fn spend(&mut self, numbers: usize) -> Result<(), String> {
        self.numbers_read = self.numbers_read.saturating_add(numbers);
        if self.numbers_read > MAX_NUMBERS {
            return Err(format!("its meshes read more than the limit of {MAX_NUMBERS} numbers"));
        }
        Ok(())
    }

    pub fn read(&mut self, index: usize) -> Result<Elements, String> {
        let accessor = item(&self.container.document.accessors, index, "accessor")?;
        self.read_elements(accessor).map_err(|cause| format!("of accessor {index}, {cause}"))
    }

    fn read_elements(&mut self, accessor: &Accessor) -> Result<Elements, String> {
        let &Accessor { count, component_type, .. } = accessor;
        let width = match accessor.shape.as_str() {
            "SCALAR" => 1,
            "VEC2" => 2,
            "VEC3" => 3,
            "VEC4" => 4,
            "MAT4" => 16,
            other => return Err(format!("the type {other} is not one that a mesh has")),
        };
        if count > 3 * MAX_TRIANGLES {
            return Err(format!("the {count} elements are more than the limit of {MAX_TRIANGLES} triangles has"));
        }
        self.spend(count * width)?;
        let mut numbers = match accessor.buffer_view {
            Some(view) => {
                self.read_span(&ElementSpan { view, offset_bytes: accessor.byte_offset, count, width, component_type })?
            }
            None => vec![0.0; count * width],
        };
        if let Some(sparse) = &accessor.sparse {
            let count = sparse.count.min(count);
            let places = self.read_span(&ElementSpan {
                view: sparse.indices.buffer_view,
                offset_bytes: sparse.indices.byte_offset,
                count,
                width: 1,
                component_type: sparse.indices.component_type,
            })?;
            let values = ElementSpan {
                view: sparse.values.buffer_view,
                offset_bytes: sparse.values.byte_offset,
                count,
                width,
                component_type,
            };
            for (place, element) in places.into_iter().zip(self.read_span(&values)?.chunks(width)) {
                let target = numbers.chunks_mut(width).nth(place as usize);
                target.ok_or("a sparse value lies past the end")?.copy_from_slice(element);
            }
        }
        let mut elements = Elements { width, numbers };
        elements.normalise_as(accessor);
        Ok(elements)
    }

    fn read_span(&mut self, span: &ElementSpan) -> Result<Vec<f32>, String> {
        let number = number_type(span.component_type);
        let number = number.ok_or_else(|| format!("the component type {} is unknown", span.component_type))?;
        let layout = SampleLayout { number, is_big_endian: false };
        let element_bytes = span.width * layout.sample_bytes();
        let bytes = self.container.view(span.view)?;
        let stride = self.container.document.buffer_views[span.view].byte_stride.unwrap_or(0).max(element_bytes);
        let mut elements = bytes.get(span.offset_bytes..).unwrap_or_default().chunks(stride);
        let mut numbers = Vec::new();
        for _ in 0..span.count {
            let element = elements.next().and_then(|padded| padded.get(..element_bytes));
            let element = element.ok_or_else(|| format!("buffer view {} is cut short", span.view))?;
            numbers.extend(element.chunks(layout.sample_bytes()).map(|number| layout.read(number)));
        }
        Ok(numbers)
    }
}
