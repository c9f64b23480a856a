//! The shapes that everything is made from. Each is a grid of points, bent one way or another.

use super::{Mesh, Vertex, cos, heading, noise, sin};
use glam::{Mat3, Vec2, Vec3, vec2, vec3};

/// A smooth grid of quads. Its front is the side from which columns run right and rows run up.
pub fn lattice(columns: usize, rows: usize, mut point: impl FnMut(usize, usize) -> Vec3) -> Mesh {
    let mut mesh = Mesh::default();
    for row in 0..=rows {
        mesh.vertices.extend((0..=columns).map(|column| Vertex {
            position: point(column, row),
            uv: vec2(column as f32 / columns as f32, row as f32 / rows as f32),
            color: Vec3::ONE,
            ..Vertex::default()
        }));
    }
    let stride = columns as u32 + 1;
    for low in (0..rows as u32).flat_map(|row| (0..stride - 1).map(move |column| row * stride + column)) {
        mesh.triangles.extend([[low, low + 1, low + stride + 1], [low, low + stride + 1, low + stride]]);
    }
    mesh.smooth()
}

/// A [`lattice`] whose columns and rows are each counted from 0 to 1.
pub fn sheet(columns: usize, rows: usize, point: impl Fn(f32, f32) -> Vec3) -> Mesh {
    lattice(columns, rows, |column, row| point(column as f32 / columns as f32, row as f32 / rows as f32))
}

/// A profile of radii and heights, from the bottom up, spun about Y.
pub fn lathe(sides: usize, profile: &[(f32, f32)]) -> Mesh {
    lattice(sides, profile.len() - 1, |side, row| {
        heading((side % sides) as f32 * 360.0 / sides as f32) * profile[row].0 + Vec3::Y * profile[row].1
    })
}

/// A level circle that faces up. Its `uv.y` runs from 0 at the rim to 1 in the middle.
pub fn disc(sides: usize, radius: f32) -> Mesh {
    lathe(sides, &[(radius, 0.0), (0.0, 0.0)])
}

/// A centred sphere.
pub fn ball(sides: usize, radius: f32) -> Mesh {
    sheet(sides, sides * 2 / 3, |u, v| {
        (heading(u * 360.0) * sin(v * 180.0) - Vec3::Y * cos(v * 180.0)) * radius
    })
}

/// A ball of radius 1 with lumps up to `roughness` high.
pub fn blob(sides: usize, roughness: f32, seed: u32) -> Mesh {
    ball(sides, 1.0)
        .warped(|p| p * (1.0 + roughness * noise(p.x * 1.5 + p.y * 0.9, p.z * 1.5 - p.y * 0.7, seed)))
}

/// A sharp box that stands on the origin.
pub fn block(width: f32, height: f32, depth: f32) -> Mesh {
    let corners = [(-0.5, 0.5), (0.5, 0.5), (0.5, -0.5), (-0.5, -0.5)];
    let ring = corners.map(|(x, z)| vec2(x * width, z * depth));
    let mut mesh = lattice(4, 1, |side, row| vec3(ring[side % 4].x, height * row as f32, ring[side % 4].y));
    mesh.triangles.extend([[5, 6, 7], [5, 7, 8], [0, 2, 1], [0, 3, 2]]);
    mesh.flat()
}

/// A box that stands on the origin, with its upright and top edges cut off by `bevel`.
pub fn bevelled(width: f32, height: f32, depth: f32, bevel: f32) -> Mesh {
    let mut mesh = lattice(8, 2, |side, row| {
        let (x, z) = [(-1.0, 1.0), (1.0, 1.0), (1.0, -1.0), (-1.0, -1.0)][side.div_ceil(2) % 4];
        let out = if row == 2 { 0.3 } else { 1.0 } * bevel;
        let (out_x, out_z) = if (side / 2) % 2 == 0 { (0.0, out) } else { (out, 0.0) };
        let y = [0.0, height - bevel, height][row];
        vec3(x * (width / 2.0 - bevel + out_x), y, z * (depth / 2.0 - bevel + out_z))
    });
    mesh.triangles.extend((19..25).map(|corner| [18, corner, corner + 1]));
    mesh.flat()
}

/// A squared timber between two points.
pub fn beam(from: Vec3, to: Vec3, thickness: f32) -> Mesh {
    let along = (to - from).normalize();
    let across = along.cross(Vec3::Z).try_normalize().unwrap_or(Vec3::X);
    let axes = Mat3::from_cols(across, along, across.cross(along));
    block(thickness, from.distance(to), thickness).transformed(axes).moved(from)
}

/// A round tube through points, each with its radius. A radius of 0 closes an end.
pub fn tube(sides: usize, spine: &[(Vec3, f32)]) -> Mesh {
    let last = spine.len() - 1;
    let mut out = vec3(0.31, 0.17, 0.93);
    lattice(sides, last, |side, row| {
        let along = (spine[(row + 1).min(last)].0 - spine[row.saturating_sub(1)].0).normalize();
        if side == 0 {
            // Carrying the last ring's direction along keeps the tube from twisting.
            out = out.reject_from_normalized(along).normalize();
        }
        let turn = (side % sides) as f32 * 360.0 / sides as f32;
        spine[row].0 + (out * cos(turn) + along.cross(out) * sin(turn)) * spine[row].1
    })
}

/// A soft slab that lies on the origin, with an uneven edge that rolls under, as settled snow does.
pub fn cushion(width: f32, height: f32, depth: f32, seed: u32) -> Mesh {
    let roll = (height * 0.7).min(width.min(depth) * 0.4);
    let rolled = if height > 0.2 { 3 } else { 2 };
    let cells = |length: f32| 2 * (length / 0.75).ceil() as usize;
    // A line's place on the flat top, and how far past that it has rolled, from −1 to 1.
    let line = |index: usize, length: f32| {
        let place = index as f32 - rolled as f32;
        let inside = place.clamp(0.0, cells(length) as f32);
        ((inside / cells(length) as f32 - 0.5) * (length - 2.0 * roll), (place - inside) / rolled as f32)
    };
    lattice(cells(width) + 2 * rolled, cells(depth) + 2 * rolled, |column, row| {
        let ((x, past_x), (z, past_z)) = (line(column, width), line(row, depth));
        let past = vec2(past_x, past_z);
        let turn = past.abs().max_element() * 130.0;
        let reach = roll * (sin(turn) + 0.6 * noise(x * 1.7, z * 1.7, seed) * sin(turn * 0.7));
        let place: Vec2 = vec2(x, z) + past.normalize_or_zero() * reach;
        let thickness = height * (1.0 + 0.25 * noise(x * 0.9 + 0.5, z * 0.9 + 0.5, seed ^ 1));
        vec3(place.x, thickness * (cos(turn) + 0.643) / 1.643, -place.y)
    })
}
