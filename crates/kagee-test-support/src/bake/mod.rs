//! Scenes to bake, and functions that sample the baked light on the CPU.

#[cfg(feature = "gpu")]
mod rendering;

use kagee_bake::{Bake, Input, Still, bake};
use kagee_data::glam::{Vec2, Vec3, Vec3Swizzles};
use kagee_data::{BakedPart, Environment, Image, Material, Mesh, Model, Object, Shape};
use std::sync::Arc;

/// The input of a bake.
#[derive(Clone, Default)]
pub struct BakeScene {
    /// The sun, shadow and bake settings.
    pub environment: Environment,
    /// Each static object's model and settings.
    pub objects: Vec<(Arc<Model>, Object)>,
}

impl BakeScene {
    /// Creates a ground plane `size` metres square, under a sun at 45° elevation that shines towards +X.
    pub fn from_ground_size(size: f32) -> Self {
        let mut scene = Self::default().with_object(Shape::Plane, Object::ground().scale(size));
        scene.environment.sun.direction = Vec3::new(1.0, -1.0, 0.0);
        scene
    }

    /// Appends an object.
    pub fn with_object(mut self, model: impl Into<Model>, object: Object) -> Self {
        self.objects.push((Arc::new(model.into()), object));
        self
    }

    /// Returns the scene as the baker's input.
    pub fn to_input(&self) -> Input<'_> {
        let objects = self.objects.iter().map(|(model, object)| Some(Still::new(model, object))).collect();
        Input { environment: &self.environment, objects }
    }

    /// Bakes the scene.
    pub fn bake_light(&self) -> Bake {
        bake(&self.to_input(), &|_| {}).unwrap()
    }

    /// Bakes the scene, and returns the light of each object's last part.
    pub fn bake_parts(&self) -> Vec<Option<BakedPart>> {
        let lights = self.bake_light().lights(&self.to_input()).unwrap();
        lights.into_iter().map(|light| light?.parts.pop().map(|part| part.2)).collect()
    }

    /// Bakes the scene, and returns a function that samples the first object's light at a world x and z.
    pub fn bake_ground_light(&self) -> impl Fn(f32, f32) -> Vec3 + use<> {
        let part = self.bake_parts().remove(0).unwrap();
        let origin = self.objects[0].1.position.unwrap_or_default();
        move |x, z| sample_lightmap(&part, Vec2::new(x, z) - origin.xz())
    }

    /// Returns the linear colour of full shadow.
    pub fn get_shadow_color(&self) -> Vec3 {
        self.environment.shadows.color.rgb()
    }
}

/// Creates the settings of a 2 m cube that stands on the ground at the origin.
pub fn create_house() -> Object {
    Object::prop().scale(2.0).position([0.0, 1.0, 0.0])
}

/// Creates a cube with one chart for each face in its second UV set, three to a row: +X, −X, +Z, −Z, +Y, −Y.
pub fn create_unwrapped_box() -> Mesh {
    let mut mesh = Shape::Box.mesh();
    mesh.uvs[1] = mesh.uvs[0].iter().enumerate().map(|(vertex, &uv)| get_face_uv(vertex / 4, uv)).collect();
    mesh
}

/// Maps `uv` on one `face` of [`create_unwrapped_box`] to the second UV set. `uv.y` is 1 at a wall's base.
pub fn get_face_uv(face: usize, uv: Vec2) -> Vec2 {
    (Vec2::new((face % 3) as f32, (face / 3) as f32) + 0.05 + uv * 0.9) / 3.0
}

/// Creates a white material whose texture is transparent in its left half and opaque in its right.
pub fn create_half_cutout_material() -> Material {
    Material::default().texture(Image::from_fn(16, 16, |x, _| [255, 255, 255, if x < 8 { 0 } else { 255 }]))
}

/// Decodes a baked colour, stored with gamma 2, to linear light.
pub fn decode_light(bytes: [u8; 3]) -> Vec3 {
    Vec3::from_array(bytes.map(|byte| (f32::from(byte) / 255.0).powi(2)))
}

/// Samples the lightmap of `part` bilinearly at `coordinates`, clamped to the edge of its atlas page.
pub fn sample_lightmap(part: &BakedPart, coordinates: Vec2) -> Vec3 {
    let BakedPart::Image { atlas, scale, offset, .. } = part else {
        panic!("part must be BakedPart::Image, got {part:?}")
    };
    let atlas_size = Vec2::new(atlas.width() as f32, atlas.height() as f32);
    let position = (coordinates * scale + offset) * atlas_size - 0.5;
    let fetch_texel = |x: f32, y: f32| {
        let [r, g, b, _] = atlas.pixel((position.x.floor() + x) as u32, (position.y.floor() + y) as u32);
        Vec3::from_array([r, g, b].map(f32::from)) / 255.0
    };
    let fraction = position - position.floor();
    let sample_row = |y| fetch_texel(0.0, y) + (fetch_texel(1.0, y) - fetch_texel(0.0, y)) * fraction.x;
    (sample_row(0.0) + (sample_row(1.0) - sample_row(0.0)) * fraction.y).powf(2.0)
}

/// Iterates from `start` to `end` metres in steps of 1 cm.
pub fn iterate_centimetres(start: f32, end: f32) -> impl Iterator<Item = f32> {
    (0..=((end - start) * 100.0) as u32).map(move |step| start + step as f32 / 100.0)
}

/// Measures the length within `start..end` over which `coverage` is between 10% and 90%.
pub fn measure_penumbra_width(start: f32, end: f32, coverage: impl Fn(f32) -> f32) -> f32 {
    const STEP_COUNT: usize = 400;
    let step = (end - start) / STEP_COUNT as f32;
    let is_in_penumbra = |&index: &usize| (0.1..0.9).contains(&coverage(start + index as f32 * step));
    (0..STEP_COUNT).filter(is_in_penumbra).count() as f32 * step
}
