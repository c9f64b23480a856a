//! Short constructors for the colours, materials, cameras and meshes of pixel tests.

use kagee::{Camera, Color, Material, Mesh, Object, Shading, Shape};

/// Parses a hexadecimal sRGB colour such as `#f80` or `#ff880080`.
#[track_caller]
pub fn parse_color(text: &str) -> Color {
    Color::hex(text).unwrap()
}

/// Creates an unlit material of the hexadecimal `color`.
#[track_caller]
pub fn create_unlit_material(color: &str) -> Material {
    Material::default().shading(Shading::Unlit).color(parse_color(color))
}

/// Creates an orthographic camera that looks along −Z at the origin, with a view `height` metres high.
pub fn create_front_camera(height: f32) -> Camera {
    Camera::new([0.0, 0.0, 20.0], [0.0; 3]).height(height)
}

/// Creates an orthographic camera that looks down at the origin with −Z up, with a view `height` metres high.
pub fn create_top_camera(height: f32) -> Camera {
    Camera::new([0.0, 50.0, 0.0], [0.0; 3]).height(height)
}

/// Merges shapes into one mesh, each with its object's transform applied.
pub fn merge_shapes(shapes: &[(Shape, Object)]) -> Mesh {
    let mut merged = Mesh::default();
    for (shape, object) in shapes {
        let (mesh, transform) = (shape.mesh(), object.transform());
        let normal_matrix = transform.matrix3.inverse().transpose();
        let base_vertex = merged.positions.len() as u32;
        merged.indices.extend(mesh.indices.iter().map(|index| base_vertex + index));
        merged.positions.extend(mesh.positions.iter().map(|&position| transform.transform_point3(position)));
        merged.normals.extend(mesh.normals.iter().map(|&normal| (normal_matrix * normal).normalize()));
    }
    merged
}
