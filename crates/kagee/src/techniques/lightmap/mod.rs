//! Precomputed lighting: a part's own lightmap, and the output of `kagee bake` as lightmaps or vertex colours.

mod baked;

use super::Technique;
use crate::Error;
use crate::gpu::{GpuTexture, TextureEncoding, name_binding};
use crate::pipeline::{Registry, ShaderDefs, shader_defs, shader_files};
use crate::scene::{
    BatchKey, InstanceContext, ObjectKey, ObjectWriter, Placement, PrimitiveBuilder, RenderPrimitive,
    Resources, Scene, SceneChanges,
};
use baked::{BakedObject, BakedPrimitive};
use glam::Vec4;
use kagee_data::{BakedLight, BakedMapping, Casts, LightmapEncoding, Part};
use slotmap::SecondaryMap;
use std::sync::Arc;

shader_defs! {
    struct LightmapDefs {
        lightmap: "LIGHTMAP" [],
        sqrt_encoding: "LIGHTMAP_SQRT" [],
        rgbm_encoding: "LIGHTMAP_RGBM" [],
        top_down: "LIGHTMAP_TOP_DOWN" [],
        // Light that is stored in vertices needs all of them, even in the middle of a flat wall.
        baked_vertices: "BAKED_VERTICES" [NEEDS_VERTEX_INDEX, VERTEX_COLOR, EXACT_VERTICES]
    }
}

pub(crate) struct Lightmap {
    defs: LightmapDefs,
    /// Set while an object has not moved since its light was applied, so its baked shadow is still correct.
    unmoved_bit: u32,
    baked_objects: SecondaryMap<ObjectKey, BakedObject>,
}

impl Lightmap {
    /// Replaces or removes the baked light of an object.
    pub fn set_baked_light(
        &mut self,
        scene: &mut Scene,
        resources: &mut Resources,
        key: ObjectKey,
        light: Option<&BakedLight>,
    ) -> Result<(), Error> {
        let object = &mut scene.objects[key];
        if let Some(light) = light {
            self.baked_objects.insert(key, BakedObject::new(resources, &object.prefab.source.model, light)?);
            object.has_instance_hooks = true;
            object.has_moved = false;
        } else {
            self.baked_objects.remove(key);
        }
        scene.reinsert_object(key);
        Ok(())
    }

    /// Skinned and subdivided primitives have vertices of their own, and a part's own lightmap takes precedence.
    fn get_baked_primitive<'a>(
        &self,
        object: &'a BakedObject,
        primitive: &RenderPrimitive,
    ) -> Option<&'a BakedPrimitive> {
        if !matches!(primitive.placement, Placement::Node(_))
            || primitive.key.defs.contains(self.defs.lightmap)
        {
            return None;
        }
        let baked = object.get_primitive(primitive.node, primitive.node_primitive)?;
        let is_subdivided = primitive.key.material.subdivisions > 1;
        (!is_subdivided || matches!(baked, BakedPrimitive::Texture { .. })).then_some(baked)
    }

    fn bind_lightmap(&self, key: &mut BatchKey, texture: &Arc<GpuTexture>, sampler: &wgpu::Sampler) {
        key.defs |= self.defs.lightmap | ShaderDefs::BAKED_LIGHTING;
        key.bindings
            .extend([name_binding("lightmap_texture", texture), name_binding("lightmap_sampler", sampler)]);
    }
}

impl Technique for Lightmap {
    type ViewState = ();

    fn register(registry: &mut Registry) -> Self {
        registry.add_shader_files(shader_files!["techniques/lightmap/forward.wgsl"]);
        registry.add_extension("forward", "techniques/lightmap/forward.wgsl");
        Self {
            defs: LightmapDefs::register(registry),
            unmoved_bit: registry.add_variant_bit(),
            baked_objects: SecondaryMap::new(),
        }
    }

    fn configure_primitive(&mut self, part: &Part, builder: &mut PrimitiveBuilder) -> Result<(), Error> {
        let key = &mut builder.primitive.key;
        let Some(image) = part.keys.lightmap.as_ref().filter(|_| key.atlas_page.is_none()) else {
            return Ok(());
        };
        let (encoding, encoding_defs) = match part.keys.lightmap_encoding.unwrap_or_default() {
            LightmapEncoding::Srgb => (TextureEncoding::Srgb, ShaderDefs::empty()),
            LightmapEncoding::Sqrt => (TextureEncoding::Linear, self.defs.sqrt_encoding),
            LightmapEncoding::Rgbm => (TextureEncoding::Linear, self.defs.rgbm_encoding),
        };
        let resources = &mut *builder.resources;
        let texture = resources.textures.get_texture(&resources.gpu, image.loaded()?, encoding)?;
        self.bind_lightmap(key, &texture, &resources.textures.clamped_sampler);
        key.enable_uvs();
        key.defs |= encoding_defs;
        key.defs -= ShaderDefs::TOON | ShaderDefs::RIM | ShaderDefs::HIGHLIGHT;
        Ok(())
    }

    #[inline]
    fn write_instances(&mut self, writer: &mut ObjectWriter) {
        let Some(baked_object) = self.baked_objects.get(writer.key) else { return };
        let object = writer.object;
        for (primitive, instance) in object.prefab.primitives.iter().zip(&mut *writer.instances) {
            if !object.has_moved {
                instance.variant_bits |= self.unmoved_bit;
            }
            match self.get_baked_primitive(baked_object, primitive) {
                Some(BakedPrimitive::Vertices(block)) => instance.links[3] = block.start,
                Some(BakedPrimitive::Texture { mapping: BakedMapping::SecondUvs, uv_transform, .. }) => {
                    instance.rect = *uv_transform;
                }
                Some(BakedPrimitive::Texture { mapping: BakedMapping::TopDown, uv_transform, .. }) => {
                    // The mapping is relative to the object's origin, but the shader has only the primitive's.
                    let offset = instance.transform.translation - object.world_from_model.translation;
                    instance.rect = uv_transform
                        + Vec4::new(0.0, 0.0, offset.x * uv_transform.x, offset.z * uv_transform.y);
                }
                None => {}
            }
        }
    }

    #[inline]
    fn specialize_batch(&self, instance: &InstanceContext, key: &mut BatchKey) {
        let Some(baked_object) = self.baked_objects.get(instance.key) else { return };
        key.is_shadow_baked = instance.variant_bits & self.unmoved_bit != 0
            && instance.primitive.key.casts == Casts::Scenery
            && !key.has_vertex_animation
            && key.material.custom_shader.is_none();
        match self.get_baked_primitive(baked_object, instance.primitive) {
            Some(BakedPrimitive::Texture { atlas, sampler, mapping, has_shadows, .. }) => {
                self.bind_lightmap(key, atlas, sampler);
                key.has_baked_shadows = *has_shadows;
                key.defs |= self.defs.sqrt_encoding;
                match mapping {
                    BakedMapping::SecondUvs => key.enable_uvs(),
                    BakedMapping::TopDown => key.defs |= self.defs.top_down,
                }
            }
            Some(BakedPrimitive::Vertices(_)) => key.defs |= self.defs.baked_vertices,
            None => {}
        }
    }

    fn update_scene(&mut self, _: &mut Scene, _: &mut Resources, changes: &SceneChanges) {
        for &key in &changes.despawned_objects {
            self.baked_objects.remove(key);
        }
    }
}
