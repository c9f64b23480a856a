//! Validates a custom shader inside the source of a real pipeline, so that wgpu never receives an invalid one.

use super::diagnostic::simplify_message;
use super::params::{MAX_PARAM_COUNT, ParamDeclaration};
use super::source::{API_PREFIX, RewrittenSource, USER_PREFIX};
use crate::error::ShaderError;
use crate::material::{FORWARD_PROGRAM, MaterialCache};
use crate::pipeline::{CustomShaderCode, Registry, ShaderDefs, compose_shader};
use kagee_data::Shader;
use naga::back::glsl;
use naga::valid::{Capabilities, FunctionInfo, ModuleInfo, ShaderStages, ValidationFlags, Validator};
use naga::{Module, ShaderStage, Span, Statement};
use std::error::Error;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::ops::Range;
use std::sync::LazyLock;

/// A driver takes minutes to compile a much larger variable.
const MAX_TYPE_SIZE: u32 = 16 << 10;

/// The name, def and signature of each hook.
const HOOKS: [(&str, ShaderDefs, &str); 3] = [
    ("vertex", ShaderDefs::VERTEX_HOOK, "fn vertex(v: Vertex) -> Vertex"),
    ("surface", ShaderDefs::SURFACE_HOOK, "fn surface(s: Surface) -> Surface"),
    ("lighting", ShaderDefs::LIGHTING_HOOK, "fn lighting(s: Surface, light: Light) -> vec3f"),
];

/// Validation needs no renderer and no technique.
static REGISTRY: LazyLock<Registry> = LazyLock::new(|| {
    let mut registry = Registry::new();
    MaterialCache::register(&mut registry);
    registry
});

/// A span in the user's file, and the error message.
type Diagnostic = (Range<usize>, String);

/// The source of the API followed by `shader`, with no entry points.
pub(super) fn compose_api(shader: Option<&CustomShaderCode>) -> String {
    compose_shader(&REGISTRY, "material/custom/api.wgsl", ShaderDefs::TOON, shader).source
}

pub(super) struct CompiledShader {
    pub source: RewrittenSource,
    pub params: Vec<ParamDeclaration>,
    /// The hooks that it defines, and those of them that read `time`.
    pub hooks: ShaderDefs,
    pub time_dependent_hooks: ShaderDefs,
    pub has_discard: bool,
}

impl CompiledShader {
    pub fn new(shader: &Shader) -> Result<Self, ShaderError> {
        let mut compiled = Self {
            source: RewrittenSource::new(shader)?,
            params: Vec::new(),
            hooks: ShaderDefs::empty(),
            time_dependent_hooks: ShaderDefs::empty(),
            has_discard: false,
        };
        match compiled.analyze(shader) {
            Ok(()) => Ok(compiled),
            Err((span, message)) => Err(ShaderError::new(shader, span, simplify_message(&message))),
        }
    }

    /// Everything that `shader`, from which this was compiled, adds to a pipeline's source.
    pub fn generate_code(&self, shader: &Shader) -> CustomShaderCode {
        let loads: String =
            (0..).zip(&self.params).map(|(index, param)| param.to_load_statement(index)).collect();
        let code = format!("fn load_params() {{\n{loads}}}\n{}", self.source.code);
        let textures = self.source.textures.iter();
        let texture_names: Vec<_> =
            textures.map(|texture| format!("{USER_PREFIX}{}", texture.name)).collect();
        let id = BuildHasherDefault::<DefaultHasher>::default().hash_one((&code, &texture_names));
        CustomShaderCode { id, name: shader.name().to_owned(), code, texture_names }
    }

    fn analyze(&mut self, shader: &Shader) -> Result<(), Diagnostic> {
        // Nothing calls the shader in this module, so every error is in the user's own lines.
        let (module, info) = self.validate_module(&compose_api(Some(&self.generate_code(shader))))?;
        self.find_hooks(&module, &info)?;
        if module.types.iter().any(|(_, ty)| ty.inner.size(module.to_ctx()) > MAX_TYPE_SIZE) {
            return Err((
                0..0,
                format!("an array can be at most {} KiB; use a texture", MAX_TYPE_SIZE >> 10),
            ));
        }
        self.find_params(&module)?;

        // WebGL2 is the most limited backend: a shader that translates for it runs everywhere.
        let defs = self.hooks | ShaderDefs::TOON | ShaderDefs::HOOK_INPUTS;
        let forward =
            compose_shader(&REGISTRY, FORWARD_PROGRAM.path, defs, Some(&self.generate_code(shader)));
        let (module, info) = self.validate_module(&forward.source)?;
        check_glsl_translation(&module, &info)
            .map_err(|error| (0..0, format!("this uses something that WebGL2 lacks: {error}")))
    }

    /// Parses and validates `source`, which ends with this shader's code.
    fn validate_module(&self, source: &str) -> Result<(Module, ModuleInfo), Diagnostic> {
        let start = source.len() - self.source.code.len();
        let map_span = |span: Span| {
            let bytes = span.to_range()?;
            Some(self.source.map_to_file(bytes.start.checked_sub(start)?..bytes.end - start))
        };
        let module = naga::front::wgsl::parse_str(source).map_err(|error| {
            let user_label = error.labels().find_map(|(span, label)| Some((map_span(span)?, label)));
            let (span, label) = user_label.unwrap_or_default();
            let message = error.message();
            let is_redundant = label.is_empty() || message.contains(label);
            (span, if is_redundant { message.to_owned() } else { format!("{message} ({label})") })
        })?;
        let mut validator = Validator::new(ValidationFlags::all(), Capabilities::empty());
        let info = validator.validate(&module).map_err(|error| {
            // The earlier spans are the enclosing function and the definitions of the operands.
            let last_span =
                error.spans().filter_map(|(span, _)| map_span(*span)).max_by_key(|span| span.start);
            // The outer causes only name the function and the expression, which the span already identifies.
            let causes = std::iter::successors(Some(error.as_inner() as &dyn Error), |&cause| cause.source());
            (last_span.unwrap_or_default(), causes.last().map(ToString::to_string).unwrap_or_default())
        })?;
        Ok((module, info))
    }

    fn create_diagnostic(&self, name: &str, message: impl Into<String>) -> Diagnostic {
        (self.source.get_declaration_span(name), message.into())
    }

    fn find_hooks(&mut self, module: &Module, info: &ModuleInfo) -> Result<(), Diagnostic> {
        // naga orders each function after those that it calls.
        let mut function_discards = Vec::new();
        for (_, function) in module.functions.iter() {
            function_discards.push(contains_discard(&function.body, &function_discards));
        }
        let time_name = Some(format!("{API_PREFIX}time"));
        let time = module.global_variables.iter().find(|(_, variable)| variable.name == time_name);
        for (name, def, signature) in HOOKS {
            let prefixed_name = Some(format!("{USER_PREFIX}{name}"));
            let hook = module.functions.iter().find(|(_, function)| function.name == prefixed_name);
            let Some((handle, function)) = hook else { continue };
            if !signature.ends_with(&format_signature(module, function)) {
                return Err(
                    self.create_diagnostic(name, format!("write this as `{signature}`, with kagee's types"))
                );
            }
            let usage = &info[handle];
            let has_discard = function_discards[handle.index()];
            let is_fragment_only = has_discard || !usage.available_stages.contains(ShaderStages::VERTEX);
            if def == ShaderDefs::VERTEX_HOOK && is_fragment_only {
                let message = "`vertex` uses something that only a pixel has, such as `textureSample`, `above`, \
                    `ramp`, `dpdx` or `discard`; it can read a texture with `textureSampleLevel`";
                return Err(self.create_diagnostic(name, message));
            }
            if def == ShaderDefs::LIGHTING_HOOK && has_discard {
                let message = "move `discard` to `surface`, so that shadows get the same holes";
                return Err(self.create_diagnostic(name, message));
            }
            if let Some(texture) = find_mismatched_sampler(module, usage) {
                let message = format!("`{name}` must read `{texture}` with `{texture}_sampler`");
                return Err(self.create_diagnostic(name, message));
            }
            self.time_dependent_hooks |= def.when(time.is_some_and(|(time, _)| !usage[time].is_empty()));
            self.hooks |= def;
            self.has_discard |= has_discard;
        }
        if self.hooks.is_empty() {
            let signatures = HOOKS.map(|(_, _, signature)| format!("`{signature}`")).join(", ");
            return Err((0..0, format!("this shader does nothing; give it one or more of {signatures}")));
        }
        Ok(())
    }

    fn find_params(&mut self, module: &Module) -> Result<(), Diagnostic> {
        if let Some(name) = self.source.params.get(MAX_PARAM_COUNT) {
            let message = format!("a shader can have {MAX_PARAM_COUNT} parameters; join some into vectors");
            return Err(self.create_diagnostic(name, message));
        }
        for name in &self.source.params {
            let Some(param) = ParamDeclaration::find(module, name) else {
                let message = "a parameter is an `f32`, `i32`, `u32`, `bool`, `vec2f`, `vec3f` or `vec4f`";
                return Err(self.create_diagnostic(name, message));
            };
            self.params.push(param);
        }
        let has_reach = self.params.iter().any(|param| param.name == "reach" && param.is_number());
        if self.hooks.contains(ShaderDefs::VERTEX_HOOK) && !has_reach {
            let message = "declare the maximum vertex displacement in metres, so that a visible object is never \
                culled: `var<uniform> reach = 0.5;`";
            return Err(self.create_diagnostic("vertex", message));
        }
        Ok(())
    }
}

/// Formats the parameters and return type of `function` as [`HOOKS`] does.
fn format_signature(module: &Module, function: &naga::Function) -> String {
    let format_type = |ty| match &module.types[ty] {
        naga::Type { inner: naga::TypeInner::Vector { size, scalar: naga::Scalar::F32 }, .. } => {
            format!("vec{}f", *size as u8)
        }
        naga::Type { name, .. } => name.as_deref().unwrap_or("?").replace(API_PREFIX, ""),
    };
    let first = if function.name.as_deref().is_some_and(|name| name.ends_with("vertex")) { "v" } else { "s" };
    let arguments = function
        .arguments
        .iter()
        .zip([first, "light", "?"])
        .map(|(argument, name)| format!("{name}: {}", format_type(argument.ty)));
    let result = function.result.as_ref().map(|result| format_type(result.ty));
    format!("({}) -> {}", Vec::from_iter(arguments).join(", "), result.unwrap_or_default())
}

/// Whether `block` can discard. `functions` has the same result for each function that it can call.
fn contains_discard(block: &naga::Block, functions: &[bool]) -> bool {
    let search = |block| contains_discard(block, functions);
    block.iter().any(|statement| match statement {
        Statement::Kill => true,
        Statement::Call { function, .. } => functions[function.index()],
        Statement::Block(block) => search(block),
        Statement::If { accept: a, reject: b, .. } | Statement::Loop { body: a, continuing: b, .. } => {
            search(a) || search(b)
        }
        Statement::Switch { cases, .. } => cases.iter().any(|case| search(&case.body)),
        _ => false,
    })
}

/// The name of a user texture that is sampled with another texture's sampler. GL pairs each texture with one sampler.
fn find_mismatched_sampler<'a>(module: &'a Module, usage: &FunctionInfo) -> Option<&'a str> {
    usage.sampling_set.iter().find_map(|pair| {
        let [image, sampler] =
            [pair.image, pair.sampler].map(|handle| module.global_variables[handle].name.as_deref());
        image.filter(|image| image.starts_with(USER_PREFIX) && sampler != Some(&format!("{image}_sampler")))
    })
}

/// Fails if either entry point cannot be translated to GLSL ES 3.00.
pub(crate) fn check_glsl_translation(module: &Module, info: &ModuleInfo) -> Result<(), glsl::Error> {
    let options = glsl::Options {
        version: glsl::Version::Embedded { version: 300, is_webgl: true },
        ..Default::default()
    };
    for (shader_stage, name) in
        [(ShaderStage::Vertex, "vertex_main"), (ShaderStage::Fragment, "fragment_main")]
    {
        let stage = glsl::PipelineOptions { shader_stage, entry_point: name.to_owned(), multiview: None };
        glsl::Writer::new(String::new(), module, info, &options, &stage, Default::default())?.write()?;
    }
    Ok(())
}
