//! Finds blended parts that have no transparency at all.
//!
//! Exporters often mark a material as blended because its texture has an alpha channel. Drawn as such, a solid mesh
//! would write no depth, and would cast the shadow of a translucent one.

use super::MaterialOverride;
use kagee_data::{Blend, Bounds, Image, Model, Part};
use std::collections::HashMap;
use std::sync::Arc;

/// Changes `blend` to `Opaque` for each of `parts` whose alpha is 1 everywhere and at all times.
pub(crate) fn promote_opaque_parts(model: &Model, parts: &mut [Part]) {
    let mut opaque_images: HashMap<*const Image, bool> = HashMap::new();
    for part in parts {
        let material = &*part.material;
        let has_own_blend_rules = material.shader.is_some()
            || material.mtoon.is_some()
            || material.order.is_some()
            || material.depth_write.is_some();
        if material.blend != Some(Blend::Alpha)
            || has_own_blend_rules
            || MaterialOverride::find(model, part).is_some()
        {
            continue;
        }
        let mesh = &part.of(model).mesh;
        // A flat part may be a decal, which relies on being drawn after the surface under it.
        let half_size = Bounds::of(mesh.positions.iter().copied()).half();
        let is_solid = half_size.min_element() > half_size.max_element() * 1e-5;
        let is_image_opaque = |image: &Arc<Image>| {
            let scan_alpha = || image.rgba().as_chunks::<4>().0.iter().all(|pixel| pixel[3] == u8::MAX);
            *opaque_images.entry(Arc::as_ptr(image)).or_insert_with(scan_alpha)
        };
        if is_solid
            && material.color.is_none_or(|color| color.alpha() >= 1.0)
            && mesh.colors.iter().all(|color| color.w >= 1.0)
            && material
                .texture
                .as_ref()
                .is_none_or(|texture| texture.image.loaded().is_ok_and(is_image_opaque))
        {
            Arc::make_mut(&mut part.material).blend = Some(Blend::Opaque);
        }
    }
}
