//! The colour and the alpha that a ray finds where it hits a part.
//!
//! Alpha is read from the full texture, as it shapes shadows. Colour only tints the bounce, so it is
//! read from a thumbnail, which is small enough for the key to hold.

use crate::Error;
use crate::input::Duties;
use glam::{Affine2, IVec2, UVec2, Vec2, Vec3, Vec4};
use kagee_data::{Blend, Color, Filter, Image, Material, Mesh, Part, Sampler, Wrap};
use std::collections::HashMap;
use std::ops::{Add, Mul};
use std::sync::Arc;

/// As much of a material as can change a bake. The rest is left at its neutral value.
pub(crate) struct Paint {
    pub albedo: Vec3,
    /// Multiplies the alpha after any cut.
    pub opacity: f32,
    /// None where the surface's own alpha is ignored.
    pub mask: Option<Mask>,
    pub texture: Option<Map>,
}

/// How a surface's own alpha is used.
#[derive(Clone, Copy)]
pub(crate) struct Mask {
    pub alpha: f32,
    pub cutoff: Option<f32>,
}

/// A texture whose image has been loaded.
pub(crate) struct Map {
    pub image: Arc<Image>,
    /// None where the part bounces no light.
    pub thumbnail: Option<Arc<Thumbnail>>,
    pub sampler: Sampler,
    pub uv_set: usize,
    pub image_from_uv: Affine2,
}

/// A place on a triangle of a mesh.
#[derive(Clone, Copy)]
pub(crate) struct Spot {
    pub corners: [u32; 3],
    pub weights: Vec3,
}

impl Spot {
    /// A vertex attribute there, unless the mesh lacks it.
    pub fn blend<T: Copy + Add<Output = T> + Mul<f32, Output = T>>(self, values: &[T]) -> Option<T> {
        let corner = |i: usize| values[self.corners[i] as usize] * self.weights[i];
        (!values.is_empty()).then(|| corner(0) + corner(1) + corner(2))
    }
}

impl Paint {
    pub fn new(part: &Part, mesh: &Mesh, duties: Duties, thumbnails: &mut Thumbnails) -> Result<Self, Error> {
        let material = &part.material;
        let alpha = material.color.map_or(1.0, Color::alpha);
        let mask = match material.blend {
            _ if !duties.blocks() => None,
            None | Some(Blend::Opaque) => None,
            Some(Blend::Cutout) => {
                Some(Mask { alpha, cutoff: Some(material.alpha_cutoff.unwrap_or(Material::ALPHA_CUTOFF)) })
            }
            Some(_) => Some(Mask { alpha, cutoff: None }),
        };
        let texture = material.texture.as_ref().filter(|_| duties.occludes || mask.is_some());
        let texture = texture.map(|texture| {
            let image = texture.image.loaded()?;
            Ok::<_, Error>(Map {
                thumbnail: duties.occludes.then(|| thumbnails.of(image)),
                image: image.clone(),
                sampler: texture.sampler,
                uv_set: usize::from(texture.uv_set > 0 && !mesh.uvs[1].is_empty()),
                image_from_uv: texture.image_from_uv,
            })
        });
        Ok(Self {
            albedo: if duties.occludes { part.color.rgb() } else { Vec3::ONE },
            opacity: if duties.blocks() { part.keys.tint().alpha() } else { 1.0 },
            mask,
            texture: texture.transpose()?,
        })
    }

    /// The alpha that the renderer draws there.
    pub fn alpha(&self, mesh: &Mesh, spot: Spot) -> f32 {
        let Some(mask) = self.mask else { return self.opacity };
        let texel = self.texture.as_ref().map_or(1.0, |map| map.alpha(map.uv(mesh, spot)));
        let alpha = mask.alpha * texel * spot.blend(&mesh.colors).map_or(1.0, |color| color.w);
        self.opacity * mask.cutoff.map_or(alpha, |cutoff| f32::from(alpha >= cutoff))
    }

    /// Roughly the colour there.
    pub fn albedo(&self, mesh: &Mesh, spot: Spot) -> Vec3 {
        let texel = self.texture.as_ref().and_then(|map| map.color(map.uv(mesh, spot)));
        self.albedo * texel.unwrap_or(Vec3::ONE) * spot.blend(&mesh.colors).map_or(Vec3::ONE, Vec4::truncate)
    }
}

impl Map {
    fn uv(&self, mesh: &Mesh, spot: Spot) -> Vec2 {
        self.image_from_uv.transform_point2(spot.blend(&mesh.uvs[self.uv_set]).unwrap_or_default())
    }

    fn wrapped(&self, texel: IVec2, size: UVec2) -> UVec2 {
        UVec2::from_array(std::array::from_fn(|axis| {
            let (at, size) = (i64::from(texel[axis]), i64::from(size[axis]));
            (match self.sampler.wrap[axis] {
                Wrap::Repeat => at.rem_euclid(size),
                Wrap::Mirror => at.rem_euclid(2 * size).min((-1 - at).rem_euclid(2 * size)),
                Wrap::Clamp => at.clamp(0, size - 1),
            }) as u32
        }))
    }

    fn alpha(&self, uv: Vec2) -> f32 {
        let size = UVec2::new(self.image.width(), self.image.height());
        let read = |texel: Vec2| {
            let texel = self.wrapped(texel.as_ivec2(), size);
            f32::from(self.image.pixel(texel.x, texel.y)[3]) / 255.0
        };
        let at = uv * size.as_vec2();
        if self.sampler.magnify == Filter::Nearest {
            return read(at.floor());
        }
        let corner = (at - 0.5).floor();
        let along = at - 0.5 - corner;
        let mix = |a: f32, b: f32, t: f32| a + (b - a) * t;
        let row = |start: Vec2| mix(read(start), read(start + Vec2::X), along.x);
        mix(row(corner), row(corner + Vec2::Y), along.y)
    }

    fn color(&self, uv: Vec2) -> Option<Vec3> {
        let thumbnail = self.thumbnail.as_ref()?;
        let cell = self.wrapped((uv * thumbnail.size.as_vec2()).floor().as_ivec2(), thumbnail.size);
        Some(thumbnail.linear[(cell.y * thumbnail.size.x + cell.x) as usize])
    }
}

/// An image's colours at no more than 32 × 32.
pub(crate) struct Thumbnail {
    pub size: UVec2,
    pub srgb: Vec<[u8; 3]>,
    linear: Vec<Vec3>,
}

impl Thumbnail {
    /// Reads 4 × 4 pixels of each cell, so the cost is the same for an image of any size.
    fn new(image: &Image) -> Self {
        let full = UVec2::new(image.width(), image.height());
        let size = full.min(UVec2::splat(32));
        let cell = |index: u32| {
            let mut sum = [0; 3];
            for tap in 0..16 {
                let at = UVec2::new(index % size.x * 4 + tap % 4, index / size.x * 4 + tap / 4);
                let at = ((at * 2 + 1).as_u64vec2() * full.as_u64vec2() / (size * 8).as_u64vec2()).as_uvec2();
                sum.iter_mut().zip(image.pixel(at.x, at.y)).for_each(|(sum, byte)| *sum += u32::from(byte));
            }
            sum.map(|sum| (sum / 16) as u8)
        };
        let srgb: Vec<_> = (0..size.x * size.y).map(cell).collect();
        Self { size, linear: srgb.iter().map(|&[r, g, b]| Color::srgb(r, g, b).rgb()).collect(), srgb }
    }
}

/// Makes each image's thumbnail once.
#[derive(Default)]
pub(crate) struct Thumbnails(HashMap<*const Image, Arc<Thumbnail>>);

impl Thumbnails {
    fn of(&mut self, image: &Arc<Image>) -> Arc<Thumbnail> {
        self.0.entry(Arc::as_ptr(image)).or_insert_with(|| Thumbnail::new(image).into()).clone()
    }
}
