//! Binds a material's parameter values and textures to a compiled custom shader.

use super::compile::CompiledShader;
use super::params::MAX_PARAM_COUNT;
use crate::error::{Error, ShaderError};
use crate::gpu::TextureEncoding;
use crate::material::mtoon::MToonBindings;
use crate::pipeline::ShaderDefs;
use glam::Vec4;
use kagee_data::{Blend, Material, Param, Shader, Texture};

/// The texture slots that a custom shader and MToon share. Of WebGL2's 16, the rest are for the material's own
/// textures, the data texture and techniques.
const MAX_TEXTURE_COUNT: usize = 7;
const MAX_SUBDIVISIONS: f32 = 1024.0;

/// What a custom shader adds to a material.
#[derive(Default)]
pub(crate) struct CustomShaderBindings {
    pub defs: ShaderDefs,
    pub params: [Vec4; MAX_PARAM_COUNT],
    /// In the order of `CustomShaderCode::texture_names`.
    pub textures: Vec<(Option<Texture>, TextureEncoding)>,
    /// In metres.
    pub max_displacement: f32,
    /// The number of segments for each mesh edge; 0 or 1 leaves the mesh unchanged.
    pub subdivisions: u32,
    /// Whether positions or discarded fragments change with time.
    pub has_vertex_animation: bool,
    pub may_emit: bool,
}

impl CustomShaderBindings {
    pub(super) fn new(
        shader: &Shader,
        compiled: &CompiledShader,
        material: &Material,
    ) -> Result<Self, Error> {
        let source = &compiled.source;
        let create_param_error = |name: &str, expected: &str| {
            let message = format!("`{name}` in `params` must be {expected}");
            let error = ShaderError::new(shader, source.get_declaration_span(name), message);
            let is_set = material.params.as_ref().is_some_and(|params| params.0.contains_key(name));
            Error::from(ShaderError { param: is_set.then(|| name.to_owned()), ..error })
        };
        let mut bindings = Self::default();
        for (value, declaration) in bindings.params.iter_mut().zip(&compiled.params) {
            *value = declaration.default;
        }
        for texture in &source.textures {
            let encoding = if texture.is_srgb { TextureEncoding::Srgb } else { TextureEncoding::Linear };
            bindings.textures.push((None, encoding));
        }
        let find_param = |name: &str| source.params.iter().position(|declared| declared == name);
        for (name, value) in material.params.iter().flat_map(|params| &params.0) {
            if let Some(index) = find_param(name) {
                let encoded = compiled.params[index].encode_value(value);
                bindings.params[index] = encoded.map_err(|expected| create_param_error(name, expected))?;
            } else if let Some(index) = source.textures.iter().position(|texture| texture.name == *name) {
                let Param::Texture(texture) = value else { return Err(create_param_error(name, "an image")) };
                bindings.textures[index].0 = Some(texture.clone());
            } else {
                let texture_names = source.textures.iter().map(|texture| &texture.name);
                let known = source.params.iter().chain(texture_names).cloned().collect();
                return Err(
                    kagee_data::Error::Unknown { kind: "parameter", name: name.clone(), known }.into()
                );
            }
        }

        if compiled.hooks.contains(ShaderDefs::VERTEX_HOOK) {
            let get_scalar = |name| find_param(name).map(|index| bindings.params[index].x);
            let reach = get_scalar("reach").unwrap_or(0.0);
            let subdivisions = get_scalar("subdivisions").unwrap_or(1.0);
            if !(0.0..=1e5).contains(&reach) {
                return Err(create_param_error("reach", &format!("from 0 to 100000 metres, got {reach}")));
            }
            if !(1.0..=MAX_SUBDIVISIONS).contains(&subdivisions) {
                let expected = format!("from 1 to {MAX_SUBDIVISIONS}, got {subdivisions}");
                return Err(create_param_error("subdivisions", &expected));
            }
            bindings.max_displacement = reach;
            bindings.subdivisions = subdivisions as u32;
        }
        check_texture_count(shader, compiled, material)?;

        // Depth and shadow passes call the surface hook only if it can discard fragments.
        let is_opaque = material.blend.unwrap_or_default() == Blend::Opaque;
        let geometry_hooks =
            ShaderDefs::VERTEX_HOOK | ShaderDefs::SURFACE_HOOK.when(!is_opaque || compiled.has_discard);
        bindings.defs = compiled.hooks | ShaderDefs::CUTOUT.when(is_opaque && compiled.has_discard);
        bindings.has_vertex_animation = compiled.time_dependent_hooks.intersects(geometry_hooks);
        bindings.may_emit = source.uses_emission && compiled.hooks.contains(ShaderDefs::SURFACE_HOOK);
        Ok(bindings)
    }
}

fn check_texture_count(
    shader: &Shader,
    compiled: &CompiledShader,
    material: &Material,
) -> Result<(), ShaderError> {
    let mtoon = MToonBindings::new(material, material.outline.is_some());
    let owner = if mtoon.is_some() { "this MToon material" } else { "a material" };
    let max_count = MAX_TEXTURE_COUNT - mtoon.map_or(0, |mtoon| mtoon.textures.len());
    let Some(texture) = compiled.source.textures.get(max_count) else { return Ok(()) };
    let message =
        format!("{owner} leaves a shader room for {max_count} textures; pack some into the channels of one");
    Err(ShaderError::new(shader, compiled.source.get_declaration_span(&texture.name), message))
}
