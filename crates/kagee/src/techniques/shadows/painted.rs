//! Painted shadows: an image on the ground under an object, which replaces its projected shadow.
//!
//! Each is a sprite quad that only casts, so all painted shadows on one atlas page share a draw.

use super::cascades::get_top_down_axes;
use super::defs::ShadowDefs;
use crate::Error;
use crate::atlas::{AtlasAllocation, Recolor, SpriteFlags};
use crate::cache::ArcByAddress;
use crate::pipeline::ShaderDefs;
use crate::scene::{
    ObjectWriter, Placement, PrefabBuilder, RenderPrimitive, SceneOrientation, create_sprite_key,
    get_quad_bounds,
};
use glam::{Affine3A, Mat2, Vec2, Vec3A, Vec3Swizzles, Vec4};
use kagee_data::{Bounds, Color, Frame, Image, Material, PaintedShadow};
use std::sync::{Arc, LazyLock};

/// The maximum factor by which a low sun stretches the image.
const MAX_STRETCH: f32 = 6.0;
/// The quad's left, top, width and height.
const QUAD_RECT: Vec4 = Vec4::new(-0.5, 0.5, 1.0, 1.0);

static DEFAULT_BLOB: LazyLock<Arc<Image>> = LazyLock::new(|| {
    Arc::new(Image::from_fn(64, 64, |x, y| {
        let radius = ((Vec2::new(x as f32, y as f32) - 31.5) / 31.5).length();
        let falloff = ((1.0 - radius) / 0.6).clamp(0.0, 1.0);
        [0, 0, 0, (falloff * falloff * (3.0 - 2.0 * falloff) * 255.0 + 0.5) as u8]
    }))
});

/// The primitive tag of a painted shadow.
type PaintedQuadTag = ArcByAddress<PaintedQuad>;

struct PaintedQuad {
    settings: PaintedShadow,
    /// The width and depth of the parts that it belongs to, from which the default size is derived.
    footprint: Vec2,
    allocation: Arc<AtlasAllocation>,
}

/// Appends one primitive for each distinct painted shadow among the prefab's parts.
pub(super) fn append_primitives(builder: &mut PrefabBuilder, defs: &ShadowDefs) -> Result<(), Error> {
    let mut distinct_settings = Vec::new();
    for settings in builder.parts.iter().filter_map(|part| part.keys.painted_shadow.as_ref()) {
        if !distinct_settings.contains(&settings) {
            distinct_settings.push(settings);
        }
    }
    for settings in distinct_settings {
        let footprint = get_footprint(builder, settings);
        let resources = &mut *builder.resources;
        let image = settings.image.as_ref().map_or(Ok(&*DEFAULT_BLOB), |image| image.loaded())?;
        let frames = Frame::grid(image, settings.frames);
        let allocation = resources.atlas.get_allocation(&resources.gpu, &frames, Recolor::Coverage)?;
        let mut key = create_sprite_key(resources, &Material::default().double_sided(true), &allocation)?;
        key.defs = ShaderDefs::SPRITE | ShaderDefs::SOFT_ALPHA | ShaderDefs::TWO_SIDED | defs.painted_caster;
        let mut primitive =
            RenderPrimitive::new(key, Placement::Custom, Color::WHITE.with_alpha(settings.intensity));
        primitive.has_instance_hooks = true;
        primitive.follows_clip_time = allocation.frame_rects.len() > 1;
        let quad = PaintedQuad { settings: settings.clone(), footprint, allocation };
        primitive.tags.insert::<PaintedQuadTag>(ArcByAddress(Arc::new(quad)));
        builder.primitives.push(primitive);
    }
    Ok(())
}

fn get_footprint(builder: &PrefabBuilder, settings: &PaintedShadow) -> Vec2 {
    if settings.size.is_some() {
        return Vec2::ZERO;
    }
    if let Placement::Sprite(quad) = &builder.primitives[0].placement {
        return Vec2::splat(quad.get_width() * 0.6);
    }
    let source = builder.source;
    let parts = builder.parts.iter().filter(|part| part.keys.painted_shadow.as_ref() == Some(settings));
    Bounds::of(parts.flat_map(|part| source.rest_pose.vertices(&source.model, part).0)).half().xz() * 2.0
}

/// Sets the transform and the frame of each painted shadow of an object.
#[inline]
pub(super) fn write_instances(writer: &mut ObjectWriter) {
    let object = writer.object;
    for (primitive, instance) in object.prefab.primitives.iter().zip(&mut *writer.instances) {
        let Some(quad) = primitive.tags.get::<PaintedQuadTag>() else { continue };
        instance.transform = quad.get_transform(&object.world_from_model, writer.bounds, writer.orientation);
        instance.bounds = get_quad_bounds(QUAD_RECT).transformed(&instance.transform);
        let [position, size] =
            quad.get_frame_rect(object.player.as_ref().map_or(0.0, |player| player.progress()));
        // It is drawn as a tile, whose word 2 is its parallax.
        instance.links = [position, size, 0, (SpriteFlags::LINEAR | SpriteFlags::TILE).bits()];
        instance.rect = QUAD_RECT;
    }
}

impl PaintedQuad {
    /// In 3D the quad is at the top of `object_bounds`, so that nothing higher receives it. In 2D it is in the
    /// plane of the sprites.
    fn get_transform(
        &self,
        world_from_model: &Affine3A,
        object_bounds: Bounds,
        orientation: &SceneOrientation,
    ) -> Affine3A {
        let is_2d = orientation.mode.is_2d();
        let size = self.settings.size.unwrap_or_else(|| {
            // The mean of width and depth suits a character in a T-pose.
            let scale = Vec2::new(world_from_model.x_axis.length(), world_from_model.z_axis.length());
            Vec2::new(1.0, if is_2d { 0.45 } else { 1.0 }) * (self.footprint * scale).element_sum() * 0.75
        });
        let mut ground_from_image = Mat2::IDENTITY;
        if self.settings.follow_sun {
            let sun = orientation.sun_direction;
            let shadow_direction = sun.xz().normalize_or(Vec2::NEG_Y);
            // Under a high sun, its length does not fall below its width.
            let min_stretch = (size.x / size.y).min(1.0);
            let stretch = (sun.xz().length() / (-sun.y).max(1e-3)).min(MAX_STRETCH).max(min_stretch);
            ground_from_image = Mat2::from_cols(shadow_direction.perp(), -shadow_direction * stretch);
        }
        let [x_axis, y_axis, height_axis] = get_top_down_axes(is_2d).map(Vec3A::from);
        let world_from_ground = |point: Vec2| x_axis * point.x + y_axis * point.y;
        let origin = world_from_model.translation;
        let height = if is_2d { 0.0 } else { (object_bounds.max.y - origin.y).max(0.0) + 0.05 };
        Affine3A::from_cols(
            world_from_ground(ground_from_image.x_axis * size.x),
            -world_from_ground(ground_from_image.y_axis * size.y),
            height_axis,
            origin + world_from_ground(ground_from_image * self.settings.offset) + height_axis * height,
        )
    }

    /// The atlas rectangle of the frame at `progress`, from 0 to 1, through the object's clip.
    fn get_frame_rect(&self, progress: f32) -> [u32; 2] {
        let frame_rects = &self.allocation.frame_rects;
        frame_rects[((progress * frame_rects.len() as f32) as usize).min(frame_rects.len() - 1)]
    }
}
