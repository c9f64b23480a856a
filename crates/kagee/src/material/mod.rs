//! Materials, and the forward program that draws them.
//!
//! A material's colour is stored in the instance data, so materials that differ only in colour share a
//! [`GpuMaterial`], and their objects can share a draw.

mod custom;
mod mtoon;
mod opaque_parts;
mod toon;
mod uniform;

#[cfg(test)]
pub(crate) use custom::check_glsl_translation;
pub use custom::{Shaders, check_shader};
pub(crate) use mtoon::{MaterialOverride, adapt_parts};
pub(crate) use opaque_parts::promote_opaque_parts;

use crate::Error;
use crate::cache::{WeakByAddress, WeakCache};
use crate::gpu::{
    BindingSet, DataBlock, DataTexture, GpuContext, GpuTexture, Texel, TextureCache, TextureEncoding,
    name_binding,
};
use crate::mesh::{MAX_OUTLINE_NORMAL_LENGTH, get_vertex_layouts};
use crate::pipeline::{
    CustomShaderCode, InstanceField, ProgramDescriptor, Registry, ShaderDefs, shader_files,
};
use glam::Vec3;
use kagee_data::{Blend, Material, Outline, Sampler, Shading, Texture};
use mtoon::{MToonBindings, MToonUniform, OVERRIDE_TEXEL_COUNT};
use std::sync::Arc;
use toon::ramp;
use uniform::{MaterialUniform, get_outline_widths};

/// Draws a mesh as the camera sees it.
pub(crate) static FORWARD_PROGRAM: ProgramDescriptor =
    ProgramDescriptor { path: "material/forward.wgsl", get_vertex_layouts };

/// In pixels. An outline whose width is a fraction of the viewport is culled as if the viewport were this high.
const MAX_VIEWPORT_HEIGHT: f32 = 4320.0;

pub(crate) struct GpuMaterial {
    pub defs: ShaderDefs,
    pub outline: Option<Outline>,
    pub has_bloom: bool,
    pub custom_shader: Option<Arc<CustomShaderCode>>,
    /// The limit of the vertex hook's displacement, in metres.
    pub max_displacement: f32,
    /// The number of segments for each mesh edge; 0 or 1 leaves the mesh unchanged.
    pub subdivisions: u32,
    /// Whether the custom shader changes positions or discarded fragments with time.
    pub has_vertex_animation: bool,
    pub bindings: BindingSet,
    _ramp_table: Option<Arc<DataBlock>>,
}

impl GpuMaterial {
    /// How far its outline can extend beyond the mesh, in metres and in pixels.
    #[inline]
    pub fn get_outline_margin(&self) -> (f32, f32) {
        let widths = get_outline_widths(self.outline) * MAX_OUTLINE_NORMAL_LENGTH;
        (widths.x, widths.y + widths.z * MAX_VIEWPORT_HEIGHT)
    }
}

#[derive(PartialEq, Eq, Hash)]
struct MaterialKey {
    uniform_bytes: Vec<u8>,
    /// They also determine the binding name of each texture.
    defs: ShaderDefs,
    custom_shader_id: Option<u64>,
    textures: Vec<(WeakByAddress<GpuTexture>, Sampler)>,
}

/// The binding `{name}{texture_suffix}`, and its sampler `{name}_sampler`.
struct TextureBinding<'a> {
    name: &'a str,
    texture_suffix: &'static str,
    texture: Arc<GpuTexture>,
    sampler: Sampler,
}

pub(crate) struct MaterialCache {
    pub shaders: Shaders,
    /// Where [`MaterialOverride::write_texels`] writes.
    pub override_field: InstanceField,
    materials: WeakCache<MaterialKey, GpuMaterial>,
    ramp_tables: WeakCache<Vec<Texel>, DataBlock>,
}

impl MaterialCache {
    /// Registers the WGSL of meshes, the atlas and materials.
    pub fn register(registry: &mut Registry) -> Self {
        registry.add_shader_files(shader_files![
            "atlas/sample.wgsl",
            "material/alpha_test.wgsl",
            "material/custom/api.wgsl",
            "material/custom/hooks.wgsl",
            "material/environment.wgsl",
            "material/forward.wgsl",
            "material/forward_vertex.wgsl",
            "material/mtoon/lighting.wgsl",
            "material/mtoon/material.wgsl",
            "material/outline.wgsl",
            "material/sparkle.wgsl",
            "material/surface.wgsl",
            "material/toon/lighting.wgsl",
            "material/varyings.wgsl",
            "mesh/deform.wgsl",
            "mesh/sprite.wgsl",
        ]);
        registry.add_program(&FORWARD_PROGRAM);
        registry.add_uniform_type::<MaterialUniform>();
        registry.add_uniform_type::<MToonUniform>();
        Self {
            shaders: Shaders::default(),
            override_field: registry.add_instance_field("OVERRIDE", OVERRIDE_TEXEL_COUNT),
            materials: WeakCache::default(),
            ramp_tables: WeakCache::default(),
        }
    }

    pub fn get_material(
        &mut self,
        gpu: &GpuContext,
        textures: &mut TextureCache,
        data: &mut DataTexture,
        material: &Material,
    ) -> Result<Arc<GpuMaterial>, Error> {
        material.check()?;
        let (custom, custom_shader) = self.shaders.bind_material(material)?.unzip();
        let custom = custom.unwrap_or_default();
        let outline = material.outline.filter(|outline| outline.width.amount() > 0.0);
        let mtoon = MToonBindings::new(material, outline.is_some());
        let mut uniform = MaterialUniform {
            params: custom.params,
            max_displacement: custom.max_displacement,
            ..MaterialUniform::new(material, outline)
        };
        let ramp_table = self.write_ramp(data, material, &mut uniform)?;
        let base_defs = get_base_defs(material);
        let defs = base_defs
            | custom.defs
            | mtoon.as_ref().map_or(ShaderDefs::empty(), |mtoon| mtoon.defs)
            | ShaderDefs::RAMP_TABLE.when(ramp_table.is_some());

        let mut load_texture = |name, texture_suffix, source: Option<&Texture>, encoding| {
            let (texture, sampler) = match source {
                Some(source) => {
                    (textures.get_texture(gpu, source.image.loaded()?, encoding)?, source.sampler)
                }
                None => (textures.white_texture.clone(), Sampler::default()),
            };
            Ok::<_, Error>(TextureBinding { name, texture_suffix, texture, sampler })
        };
        let albedo_encoding =
            if base_defs.contains(ShaderDefs::CUTOUT) && !defs.contains(ShaderDefs::SURFACE_HOOK) {
                TextureEncoding::SrgbCutout { min_alpha: (uniform.alpha_cutoff * 255.0).ceil() as u16 }
            } else if base_defs.intersects(ShaderDefs::ALPHA) {
                TextureEncoding::SrgbWithAlpha
            } else {
                TextureEncoding::Srgb
            };
        let mut texture_bindings = vec![
            load_texture("albedo", "_texture", material.texture.as_ref(), albedo_encoding)?,
            load_texture("emission", "_texture", material.emission_texture.as_ref(), TextureEncoding::Srgb)?,
        ];
        for (name, texture, encoding) in mtoon.iter().flat_map(|mtoon| &mtoon.textures) {
            texture_bindings.push(load_texture(name, "_texture", Some(texture), *encoding)?);
        }
        let custom_names = custom_shader.iter().flat_map(|shader| &shader.texture_names);
        for (name, (texture, encoding)) in custom_names.zip(&custom.textures) {
            texture_bindings.push(load_texture(name, "", texture.as_ref(), *encoding)?);
        }

        let mtoon_bytes = mtoon.as_ref().map_or(&[][..], |mtoon| bytemuck::bytes_of(&mtoon.uniform));
        let key = MaterialKey {
            uniform_bytes: [bytemuck::bytes_of(&uniform), mtoon_bytes].concat(),
            defs,
            custom_shader_id: custom_shader.as_ref().map(|shader| shader.id),
            textures: (texture_bindings.iter())
                .map(|binding| (WeakByAddress::new(&binding.texture), binding.sampler))
                .collect(),
        };
        self.materials.get_or_try_insert(key, || {
            let mut bindings = vec![name_binding("material", &gpu.create_uniform_buffer(&uniform))];
            if let Some(mtoon) = &mtoon {
                bindings.push(name_binding("mtoon", &gpu.create_uniform_buffer(&mtoon.uniform)));
            }
            for TextureBinding { name, texture_suffix, texture, sampler } in &texture_bindings {
                bindings.push((format!("{name}{texture_suffix}").into(), texture.into()));
                bindings
                    .push((format!("{name}_sampler").into(), (&textures.get_sampler(gpu, *sampler)).into()));
            }
            let may_emit = custom.may_emit || material.emitted() != Vec3::ZERO;
            Ok(GpuMaterial {
                defs,
                outline,
                has_bloom: material.glow.map_or(may_emit, |glow| glow > 0.0),
                custom_shader: custom_shader.clone(),
                max_displacement: custom.max_displacement,
                subdivisions: custom.subdivisions,
                has_vertex_animation: custom.has_vertex_animation,
                bindings: BindingSet::new(bindings),
                _ramp_table: ramp_table,
            })
        })
    }

    /// Writes the ramp of `material` to `uniform`, and returns its table if it needs one.
    fn write_ramp(
        &mut self,
        data: &mut DataTexture,
        material: &Material,
        uniform: &mut MaterialUniform,
    ) -> Result<Option<Arc<DataBlock>>, Error> {
        let stops = material.ramp.clone().unwrap_or_default().stops()?;
        uniform.ramp_range = ramp::get_range(&stops);
        if let Some([tones, positions]) = ramp::pack_steps(&stops) {
            uniform.ramp_tones = tones;
            uniform.ramp_stops = positions;
            return Ok(None);
        }
        let table = ramp::create_table(&stops);
        let block = self.ramp_tables.get_or_try_insert(table.clone(), || data.store(&table))?;
        uniform.ramp_table_address = block.start;
        Ok(Some(block))
    }
}

/// The defs of `material`, except those of its ramp, MToon and its custom shader.
fn get_base_defs(material: &Material) -> ShaderDefs {
    let blend = match material.blend.unwrap_or_default() {
        Blend::Opaque => ShaderDefs::empty(),
        Blend::Cutout => ShaderDefs::CUTOUT,
        Blend::Alpha => ShaderDefs::SOFT_ALPHA,
        Blend::Add => ShaderDefs::SOFT_ALPHA | ShaderDefs::ADD,
        Blend::Multiply => ShaderDefs::SOFT_ALPHA | ShaderDefs::MULTIPLY,
    };
    let toon = ShaderDefs::TOON
        | ShaderDefs::SKIN_TINT.when(material.skin == Some(true))
        | ShaderDefs::RIM.when(material.rim.is_some_and(|rim| rim.width > 0.0))
        | ShaderDefs::HIGHLIGHT.when(material.highlight.is_some_and(|highlight| highlight.size > 0.0));
    blend
        | toon.when(material.shading != Some(Shading::Unlit))
        | ShaderDefs::DEPTH_WRITE
            .when(material.depth_write == Some(true) && blend.contains(ShaderDefs::SOFT_ALPHA))
        | ShaderDefs::SPARKLE.when(material.sparkle.is_some_and(|sparkle| sparkle.size > 0.0))
        | ShaderDefs::TEXTURE.when(material.texture.is_some())
        | ShaderDefs::NO_ALBEDO_MIPMAPS.when(
            blend == ShaderDefs::CUTOUT
                && material.texture.as_ref().is_some_and(|texture| texture.sampler.base_level_only),
        )
        | ShaderDefs::NO_EMISSION.when(material.emitted() == Vec3::ZERO)
        | ShaderDefs::EMISSION_TEXTURE.when(material.emission_texture.is_some())
        | ShaderDefs::TWO_SIDED.when(material.double_sided == Some(true))
}
