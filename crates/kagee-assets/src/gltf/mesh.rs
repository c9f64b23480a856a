//! One primitive's geometry.

use super::accessor::Elements;
use super::document::Document;
use super::draco::Draco;
use super::fault::{Fault, Result, within};
use super::json::{Attributes, Primitive};
use glam::{Vec2, Vec3, Vec4};
use kagee_data::{Mesh, MorphTarget, Topology};

/// The mesh, or nothing if it has nothing to draw. `uv_sets` are the two to keep, and `handle_uv_error`
/// decides what becomes of the first or second if it is invalid.
pub(super) fn read(
    document: &Document,
    primitive: &Primitive,
    uv_sets: [usize; 2],
    handle_uv_error: &dyn Fn(usize, Fault) -> Result<Vec<Vec2>>,
    colored: bool,
    target_names: &[&str],
) -> Result<Option<Mesh>> {
    let draco = primitive
        .extensions
        .draco
        .as_ref()
        .map(|packed| Draco::decode(document, primitive, packed))
        .transpose()?;
    let mut vertices = Vertices { document, draco: draco.as_ref(), count: None, used: None };
    let own = &primitive.attributes;
    let Some(count) = vertices.with(own, "POSITION", |elements| Ok(elements.count))? else { return Ok(None) };
    let (topology, mut indices) = within("indices", || match (&draco, primitive.indices) {
        (Some(draco), _) => Ok((Topology::Triangles, draco.indices())),
        (None, Some(indices)) => as_list(primitive, Elements::of(document, indices)?.indices()?),
        (None, None) => as_list(primitive, (0..count as u32).collect()),
    })?;
    if indices.is_empty() {
        return Ok(None);
    }
    (vertices.count, vertices.used) = (Some(count), drop_unused(&mut indices, count)?);
    let read_uvs = |slot: usize| {
        let uvs =
            vertices.read(own, &format!("TEXCOORD_{}", uv_sets[slot]), |uv| Vec2::from(uv).map(or_zero));
        uvs.or_else(|fault| handle_uv_error(slot, fault))
    };
    let mut mesh = Mesh {
        topology,
        indices,
        positions: vertices.positions(own)?,
        normals: unless_zero(vertices.read(own, "NORMAL", Vec3::from)?),
        uvs: [read_uvs(0)?, read_uvs(1)?],
        colors: match vertices.with(own, "COLOR_0", |elements| Ok(elements.format.width))? {
            _ if !colored => Vec::new(),
            Some(3) => vertices.read(own, "COLOR_0", |rgb| Vec3::from(rgb).map(fraction).extend(1.0))?,
            _ => vertices.read(own, "COLOR_0", |rgba| Vec4::from(rgba).map(fraction))?,
        },
        sway: read_sway(&vertices, own)?,
        ..Mesh::default()
    };
    mesh.normals.iter_mut().for_each(|normal| *normal = normal.normalize_or(Vec3::Y));
    read_influences(&vertices, own, &mut mesh)?;
    vertices.draco = None;
    for (index, target) in primitive.targets.iter().enumerate() {
        let (positions, normals) = within(format_args!("morph target {index}"), || {
            let normals = match mesh.normals.is_empty() {
                true => Vec::new(),
                false => vertices.read(target, "NORMAL", |shift| Vec3::from(shift).map(or_zero))?,
            };
            Ok((vertices.positions(target)?, normals))
        })?;
        let name = target_names.get(index).filter(|name| !name.is_empty());
        mesh.morph_targets.push(MorphTarget {
            name: name.map_or_else(|| index.to_string(), |&name| name.to_owned()),
            positions: unless_zero(positions),
            normals: unless_zero(normals),
        });
    }
    Ok(Some(mesh))
}

/// Exporters write NaN for the UVs and normals of a face with no area. That face is never seen.
fn or_zero(number: f32) -> f32 {
    if number.is_finite() { number } else { 0.0 }
}

fn fraction(number: f32) -> f32 {
    if number > 0.0 { number.min(1.0) } else { 0.0 }
}

/// Painted sway weights: `_SWAY`, in any case, as a number or as the red of a colour.
fn read_sway(vertices: &Vertices, from: &Attributes) -> Result<Vec<f32>> {
    let Some(name) = from.0.keys().filter(|name| name.eq_ignore_ascii_case("_SWAY")).min() else {
        return Ok(Vec::new());
    };
    fn first<const N: usize>(numbers: [f32; N]) -> f32 {
        fraction(numbers[0])
    }
    match vertices.with(from, name, |elements| Ok(elements.format.width))? {
        Some(3) => vertices.read(from, name, first::<3>),
        Some(4) => vertices.read(from, name, first::<4>),
        _ => vertices.read(from, name, first::<1>),
    }
}

/// Reads attributes for the vertices that a primitive uses.
struct Vertices<'a> {
    document: &'a Document<'a>,
    draco: Option<&'a Draco<'a>>,
    /// How many elements every attribute must have.
    count: Option<usize>,
    used: Option<Vec<u32>>,
}

impl Vertices<'_> {
    fn with<T>(
        &self,
        from: &Attributes,
        semantic: &str,
        work: impl Fn(Elements) -> Result<T>,
    ) -> Result<Option<T>> {
        let Some(&accessor) = from.0.get(semantic) else { return Ok(None) };
        within(semantic, || {
            let packed = self.draco.and_then(|draco| draco.elements(semantic, accessor));
            let elements = packed.unwrap_or_else(|| Elements::of(self.document, accessor))?;
            match self.count.filter(|&count| count != elements.count) {
                Some(count) => {
                    Err(Fault::damaged(format!("it has {} values for {count} vertices", elements.count)))
                }
                None => work(elements).map(Some),
            }
        })
    }

    fn positions(&self, from: &Attributes) -> Result<Vec<Vec3>> {
        let positions = self.read(from, "POSITION", Vec3::from)?;
        let Some(at) = positions.iter().position(|position| !position.is_finite()) else {
            return Ok(positions);
        };
        let vertex = self.used.as_ref().map_or(at, |used| used[at] as usize);
        Err(Fault::damaged(format!("the position of vertex {vertex} is not a number")))
    }

    /// Empty if there is no such attribute.
    fn read<const N: usize, T>(
        &self,
        from: &Attributes,
        semantic: &str,
        make: impl Fn([f32; N]) -> T,
    ) -> Result<Vec<T>> {
        Ok(self
            .with(from, semantic, |elements| elements.floats(self.used.as_deref(), &make))?
            .unwrap_or_default())
    }
}

/// Most of an avatar's morph targets leave most of its primitives alone.
fn unless_zero(values: Vec<Vec3>) -> Vec<Vec3> {
    if values.iter().all(|&value| value == Vec3::ZERO) { Vec::new() } else { values }
}

/// Turns strips, fans and loops into lists, and drops a last shape that is incomplete.
fn as_list(primitive: &Primitive, mut indices: Vec<u32>) -> Result<(Topology, Vec<u32>)> {
    let mode = primitive.mode.map_or(4, |mode| mode.0);
    let topology = match mode {
        0 => Topology::Points,
        1..=3 => Topology::Lines,
        4..=6 => Topology::Triangles,
        _ => return Err(Fault::damaged(format!("{mode} is not a primitive mode"))),
    };
    if matches!(mode, 0 | 1 | 4) {
        indices.truncate(indices.len() - indices.len() % topology.corners());
        return Ok((topology, indices));
    }
    if mode == 2 && indices.len() > 2 {
        indices.push(indices[0]);
    }
    let runs = indices.windows(topology.corners());
    let list = match mode {
        2 | 3 => runs.flatten().copied().collect(),
        // Every other triangle of a strip is turned, so that all face the same way.
        5 => runs.enumerate().flat_map(|(i, run)| [run[0], run[1 + i % 2], run[2 - i % 2]]).collect(),
        _ => runs.flat_map(|run| [run[1], run[2], indices[0]]).collect(),
    };
    Ok((topology, list))
}

/// Some exporters give all of a model's primitives one set of vertices, of which each uses a few.
/// Renumbers `indices` and returns the vertices that they use, unless that is all of them.
fn drop_unused(indices: &mut [u32], count: usize) -> Result<Option<Vec<u32>>> {
    if let Some(index) = indices.iter().find(|&&index| index as usize >= count) {
        return Err(Fault::damaged(format!("it uses vertex {index} but has only {count}")));
    }
    if indices.len() >= count {
        let mut seen = vec![false; count];
        indices.iter().for_each(|&index| seen[index as usize] = true);
        if !seen.contains(&false) {
            return Ok(None);
        }
    }
    let mut used = indices.to_vec();
    used.sort_unstable();
    used.dedup();
    indices.iter_mut().for_each(|index| *index = used.partition_point(|other| other < index) as u32);
    Ok(Some(used))
}

/// Keeps each vertex's four heaviest joints, of however many it has, and makes them sum to 1.
fn read_influences(vertices: &Vertices, own: &Attributes, mesh: &mut Mesh) -> Result<()> {
    for set in 0.. {
        let joints =
            vertices.read(own, &format!("JOINTS_{set}"), |four: [f32; 4]| four.map(|joint| joint as u16))?;
        // `max` also makes 0 of what is not a number.
        let weights =
            vertices.read(own, &format!("WEIGHTS_{set}"), |four: [f32; 4]| four.map(|w| w.max(0.0)))?;
        if joints.is_empty() || weights.is_empty() {
            break;
        }
        if set == 0 {
            (mesh.joints, mesh.weights) = (joints, weights);
            continue;
        }
        for (index, (&joint, &weight)) in joints.as_flattened().iter().zip(weights.as_flattened()).enumerate()
        {
            let kept = &mut mesh.weights[index / 4];
            let lightest = (1..4).fold(0, |lightest, i| if kept[i] < kept[lightest] { i } else { lightest });
            if weight > kept[lightest] {
                (kept[lightest], mesh.joints[index / 4][lightest]) = (weight, joint);
            }
        }
    }
    for (joints, weights) in mesh.joints.iter_mut().zip(&mut mesh.weights) {
        let sum: f32 = weights.iter().sum();
        *weights = if sum.is_normal() { weights.map(|weight| weight / sum) } else { [1.0, 0.0, 0.0, 0.0] };
        // Exporters leave any number at all beside a weight of 0.
        *joints = std::array::from_fn(|i| if weights[i] > 0.0 { joints[i] } else { 0 });
    }
    Ok(())
}
