//! Custom shaders.
//!
//! A file defines up to three hooks, which `hooks.wgsl` calls at the same points in every pass, so a custom shader
//! works with every technique without referring to it.
//!
//! | Module | Step | Once for each |
//! |---|---|---|
//! | `source` | finds the declarations, and prefixes names so that none collides with kagee's | file |
//! | `compile` | validates the file inside a real pipeline's source, and finds its hooks and parameters | file |
//! | `bindings` | binds parameter values and textures | material |
//!
//! Values are stored in the material's uniform, never in the source, so changing one compiles no pipeline.

mod bindings;
mod compile;
mod diagnostic;
mod params;
mod source;
#[cfg(test)]
mod tests;
mod tokens;

pub(super) use bindings::CustomShaderBindings;
#[cfg(test)]
pub(crate) use compile::check_glsl_translation;
pub(super) use params::MAX_PARAM_COUNT;

use crate::cache::{WeakByAddress, WeakCache};
use crate::error::{Error, ShaderError};
use crate::pipeline::{CustomShaderCode, ShaderDefs};
use compile::CompiledShader;
use kagee_data::{Material, Model, Part, Shader};
use std::collections::HashMap;
use std::sync::Arc;

/// Validates a shader without a GPU.
pub fn check_shader(shader: &Shader) -> Result<(), ShaderError> {
    CompiledShader::new(shader).map(drop)
}

/// Validates materials against their shaders without a GPU, compiling each shader once.
#[derive(Default)]
pub struct Shaders {
    compiled: HashMap<WeakByAddress<Shader>, Result<CompiledShader, ShaderError>>,
    /// By [`CustomShaderCode::id`].
    code: WeakCache<u64, CustomShaderCode>,
}

impl Shaders {
    /// Fails if the shader of `material` is invalid, or does not accept a value in `params`.
    pub fn check(&mut self, material: &Material) -> Result<(), Error> {
        self.bind_material(material).map(drop)
    }

    /// Like [`Self::check`] for a part of `model`; also fails if the shader does not support that kind of model.
    pub fn check_part(&mut self, model: &Model, part: &Part) -> Result<(), Error> {
        self.check(&part.material)?;
        let Some(shader) = &part.material.shader else { return Ok(()) };
        let shader = shader.loaded()?;
        let compiled = self.get_compiled(shader)?;
        if model.map.is_some() && compiled.hooks.contains(ShaderDefs::VERTEX_HOOK) {
            let message = "a map's tiles cannot be moved; give the map a shader with no `vertex` function";
            return Err(
                ShaderError::new(shader, compiled.source.get_declaration_span("vertex"), message).into()
            );
        }
        Ok(())
    }

    /// Returns `None` if `material` has no shader.
    pub(crate) fn bind_material(
        &mut self,
        material: &Material,
    ) -> Result<Option<(CustomShaderBindings, Arc<CustomShaderCode>)>, Error> {
        let Some(shader) = &material.shader else {
            let names = Vec::from_iter(material.params.iter().flat_map(|params| params.0.keys()));
            Error::check_value(names.is_empty(), "params", "on a material that has a `shader`", &names)?;
            return Ok(None);
        };
        let shader = shader.loaded()?;
        let compiled = self.get_compiled(shader)?;
        let bindings = CustomShaderBindings::new(shader, compiled, material)?;
        let code = compiled.generate_code(shader);
        Ok(Some((bindings, self.code.get_or_try_insert(code.id, || Ok(code))?)))
    }

    fn get_compiled(&mut self, shader: &Arc<Shader>) -> Result<&CompiledShader, ShaderError> {
        let key = WeakByAddress::new(shader);
        if !self.compiled.contains_key(&key) {
            self.compiled.retain(|shader, _| shader.is_alive());
        }
        self.compiled.entry(key).or_insert_with(|| CompiledShader::new(shader)).as_ref().map_err(Clone::clone)
    }
}
