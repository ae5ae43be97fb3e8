//! Buffer views that `gltfpack -c` has compressed.

use bytemuck::Pod;
use optimesh::indexcodec::{IndexWrite, decode_index_buffer, decode_index_sequence};
use optimesh::vertexcodec::decode_vertex_buffer;
use optimesh::vertexfilter;

use super::schema::Meshopt;

const MAX_VERTEX_BYTES: usize = 256;

/// Decompresses a buffer view. The decoders assume the extension's rules for strides and counts, so this checks them.
pub fn unpack(view: &Meshopt, packed: &[u8]) -> Result<Vec<u8>, String> {
    let Meshopt { count, byte_stride, .. } = *view;
    match (view.mode.as_str(), byte_stride) {
        ("ATTRIBUTES", 4..=MAX_VERTEX_BYTES) if byte_stride.is_multiple_of(4) => {
            let mut bytes = vec![0; count * byte_stride];
            decode_vertex_buffer(&mut bytes, count, byte_stride, packed).map_err(|_| undecodable())?;
            undo_filter(view, bytes)
        }
        ("TRIANGLES", _) if !count.is_multiple_of(3) => Err(format!("{count} indices do not make whole triangles")),
        ("TRIANGLES" | "INDICES", 2) => indices::<u16>(view, packed),
        ("TRIANGLES" | "INDICES", 4) => indices::<u32>(view, packed),
        (mode, _) => Err(format!("there is no mode {mode} with a stride of {byte_stride}")),
    }
}

fn undecodable() -> String {
    "it does not decode".to_owned()
}

fn indices<Index: IndexWrite + Pod>(view: &Meshopt, packed: &[u8]) -> Result<Vec<u8>, String> {
    let mut indices = vec![Index::zeroed(); view.count];
    let decode = if view.mode == "TRIANGLES" { decode_index_buffer } else { decode_index_sequence };
    decode(&mut indices, packed).map_err(|_| undecodable())?;
    Ok(bytemuck::cast_slice(&indices).to_vec())
}

fn undo_filter(view: &Meshopt, bytes: Vec<u8>) -> Result<Vec<u8>, String> {
    match (view.filter.as_deref().unwrap_or("NONE"), view.byte_stride) {
        ("NONE", _) => Ok(bytes),
        ("OCTAHEDRAL", 4) => Ok(run_filter(vertexfilter::decode_filter_oct8, &bytes)),
        ("OCTAHEDRAL", 8) => Ok(run_filter(vertexfilter::decode_filter_oct16, &bytes)),
        ("QUATERNION", 8) => Ok(run_filter(vertexfilter::decode_filter_quat, &bytes)),
        ("EXPONENTIAL", _) => Ok(run_filter(vertexfilter::decode_filter_exp, &bytes)),
        ("COLOR", 4) => Ok(run_filter(vertexfilter::decode_filter_color8, &bytes)),
        ("COLOR", 8) => Ok(run_filter(vertexfilter::decode_filter_color16, &bytes)),
        (filter, stride) => Err(format!("there is no filter {filter} with a stride of {stride}")),
    }
}

fn run_filter<Number: Pod>(filter: fn(&mut [Number]), bytes: &[u8]) -> Vec<u8> {
    let mut numbers = bytemuck::pod_collect_to_vec(bytes);
    filter(&mut numbers);
    bytemuck::cast_slice(&numbers).to_vec()
}
