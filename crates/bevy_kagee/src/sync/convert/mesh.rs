//! Converts vertices, indices and morph targets, and decodes the attributes that `Mesh::compress_mesh` produces.

use bevy::mesh::morph::MorphAttributes;
use bevy::mesh::{
    MeshVertexAttribute, PrimitiveTopology, VertexAttributeValues as Values, octahedral_decode_signed,
};
use bevy::prelude::*;
use kagee::{MorphTarget, Topology};

/// Returns `None` if the data of `mesh` has left the main world, if it has no positions, or if an attribute that kagee
/// needs has an unknown format.
pub(super) fn convert_mesh(mesh: &Mesh) -> Option<kagee::Mesh> {
    let positions = read_attribute(mesh, Mesh::ATTRIBUTE_POSITION, |values| decode_positions(mesh, values))?;
    if positions.is_empty() {
        return None;
    }
    let indices = match mesh.try_indices_option().ok()? {
        Some(indices) => indices.iter().map(|index| index as u32).collect(),
        None => (0..positions.len() as u32).collect(),
    };
    let (topology, indices) = convert_to_list(mesh.primitive_topology(), indices, positions.len());
    let decode_vec4s = |values: &Values| Some(decode_floats4(values)?.into_iter().map(Vec4::from).collect());
    let weights = read_attribute(mesh, Mesh::ATTRIBUTE_JOINT_WEIGHT, decode_floats4)?;
    Some(kagee::Mesh {
        topology,
        indices,
        normals: read_attribute(mesh, Mesh::ATTRIBUTE_NORMAL, decode_normals)?,
        uvs: [
            read_attribute(mesh, Mesh::ATTRIBUTE_UV_0, |values| decode_uvs(mesh, 0, values))?,
            read_attribute(mesh, Mesh::ATTRIBUTE_UV_1, |values| decode_uvs(mesh, 1, values))?,
        ],
        colors: read_attribute(mesh, Mesh::ATTRIBUTE_COLOR, decode_vec4s)?,
        joints: read_attribute(mesh, Mesh::ATTRIBUTE_JOINT_INDEX, decode_joints)?,
        weights: weights.into_iter().map(normalize_weights).collect(),
        morph_targets: convert_morph_targets(mesh, positions.len()),
        positions,
        ..default()
    })
}

/// Returns an empty vector if `mesh` lacks `attribute`, and `None` if `decode` does not know its format.
fn read_attribute<T>(
    mesh: &Mesh,
    attribute: MeshVertexAttribute,
    decode: impl FnOnce(&Values) -> Option<Vec<T>>,
) -> Option<Vec<T>> {
    let Some(values) = mesh.try_attribute_option(attribute).ok()? else { return Some(Vec::new()) };
    let decoded = decode(values);
    if decoded.is_none() {
        let format = wgpu::VertexFormat::from(values);
        warn!(
            "mesh attribute {} has the unsupported format {format:?}, so Bevy draws the mesh",
            attribute.name
        );
    }
    decoded
}

/// Compressed positions are relative to the mesh's bounding box.
fn decode_positions(mesh: &Mesh, values: &Values) -> Option<Vec<Vec3>> {
    if let Values::Snorm16x4(_) = values {
        let bounds = mesh.final_aabb?;
        let (center, half_size) = (Vec3::from(bounds.center()), Vec3::from(bounds.half_size()));
        let decode_position = |[x, y, z, _]: [f32; 4]| center + half_size * Vec3::new(x, y, z);
        return Some(decode_floats4(values)?.into_iter().map(decode_position).collect());
    }
    Some(values.as_float3()?.iter().copied().map(Vec3::from).collect())
}

/// Compressed normals are octahedral.
fn decode_normals(values: &Values) -> Option<Vec<Vec3>> {
    if let Values::Snorm16x2(_) = values {
        return Some(
            decode_floats2(values)?
                .into_iter()
                .map(|normal| octahedral_decode_signed(normal.into()))
                .collect(),
        );
    }
    Some(values.as_float3()?.iter().copied().map(Vec3::from).collect())
}

/// Compressed UVs are relative to the range of their `channel`. Those that are only quantised have no range.
fn decode_uvs(mesh: &Mesh, channel: usize, values: &Values) -> Option<Vec<Vec2>> {
    let uvs = decode_floats2(values)?.into_iter().map(Vec2::from);
    Some(match (values, mesh.final_uv_ranges[channel]) {
        (Values::Unorm16x2(_), Some(range)) => {
            uvs.map(|uv| range.min + (range.max - range.min) * uv).collect()
        }
        _ => uvs.collect(),
    })
}

fn decode_joints(values: &Values) -> Option<Vec<[u16; 4]>> {
    if let Values::Uint16x4(joints) = values { Some(joints.clone()) } else { None }
}

fn decode_floats2(values: &Values) -> Option<Vec<[f32; 2]>> {
    Some(match values {
        Values::Float32x2(values) => values.clone(),
        Values::Float16x2(values) => values.iter().map(|value| value.map(f32::from)).collect(),
        Values::Unorm8x2(values) => decode_normalized(values, u8::MAX),
        Values::Snorm8x2(values) => decode_normalized(values, i8::MAX),
        Values::Unorm16x2(values) => decode_normalized(values, u16::MAX),
        Values::Snorm16x2(values) => decode_normalized(values, i16::MAX),
        _ => return None,
    })
}

fn decode_floats4(values: &Values) -> Option<Vec<[f32; 4]>> {
    Some(match values {
        Values::Float32x4(values) => values.clone(),
        Values::Float16x4(values) => values.iter().map(|value| value.map(f32::from)).collect(),
        Values::Unorm8x4(values) => decode_normalized(values, u8::MAX),
        Values::Snorm8x4(values) => decode_normalized(values, i8::MAX),
        Values::Unorm16x4(values) => decode_normalized(values, u16::MAX),
        Values::Snorm16x4(values) => decode_normalized(values, i16::MAX),
        _ => return None,
    })
}

/// Decodes unorm or snorm integers, of which `max` is 1. The lowest two snorm values are both -1.
fn decode_normalized<T: Copy + Into<f32>, const N: usize>(values: &[[T; N]], max: T) -> Vec<[f32; N]> {
    values.iter().map(|value| value.map(|component| (component.into() / max.into()).max(-1.0))).collect()
}

fn normalize_weights(weights: [f32; 4]) -> [f32; 4] {
    let sum: f32 = weights.iter().sum();
    if sum > 0.0 { weights.map(|weight| weight / sum) } else { [1.0, 0.0, 0.0, 0.0] }
}

/// Converts strips to lists. An index of `vertex_count` or more restarts the strip.
fn convert_to_list(
    topology: PrimitiveTopology,
    mut indices: Vec<u32>,
    vertex_count: usize,
) -> (Topology, Vec<u32>) {
    let strips = indices.split(|&index| index as usize >= vertex_count);
    let topology = match topology {
        PrimitiveTopology::PointList => Topology::Points,
        PrimitiveTopology::LineList => Topology::Lines,
        PrimitiveTopology::TriangleList => Topology::Triangles,
        PrimitiveTopology::LineStrip => {
            return (Topology::Lines, strips.flat_map(|strip| strip.windows(2)).flatten().copied().collect());
        }
        PrimitiveTopology::TriangleStrip => {
            let triangles = strips.flat_map(|strip| strip.array_windows().enumerate());
            // Every second triangle of a strip has the opposite winding.
            let list =
                triangles.flat_map(|(index, &[a, b, c])| if index % 2 == 0 { [a, b, c] } else { [b, a, c] });
            return (Topology::Triangles, list.collect());
        }
    };
    // A GPU ignores an incomplete last primitive.
    indices.truncate(indices.len() - indices.len() % topology.corners());
    (topology, indices)
}

fn convert_morph_targets(mesh: &Mesh, vertex_count: usize) -> Vec<MorphTarget> {
    let names = mesh.try_morph_target_names().ok().flatten().unwrap_or_default();
    let convert_target = |(index, deltas): (usize, &[MorphAttributes])| {
        let has_normals = deltas.iter().any(|delta| delta.normal != Vec3::ZERO);
        MorphTarget {
            name: names.get(index).cloned().unwrap_or_default(),
            positions: deltas.iter().map(|delta| delta.position).collect(),
            normals: if has_normals { deltas.iter().map(|delta| delta.normal).collect() } else { Vec::new() },
        }
    };
    let deltas = mesh.try_morph_targets().map_or(&[][..], Vec::as_slice);
    deltas.chunks_exact(vertex_count).enumerate().map(convert_target).collect()
}
