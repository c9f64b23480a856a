//! Composes one WGSL module from registered files.
//!
//! | Directive | Effect |
//! |---|---|
//! | `#import path` | includes a file, once |
//! | `#if`, `#else`, `#endif` | tests shader defs and def traits, with `!`, `&&` and `\|\|` |
//! | `#binding GROUP name: type` | declares a resource, if another emitted line names it |
//! | `#varying [flat\|centroid] name: type` | adds a member to `Varyings`, if the program names `PackedVaryings` |
//! | `#extensions POINT` | imports every file that is registered for that extension point |
//! | `#implements STAGE` | adds the next function to a stage |
//! | `#stage STAGE(arguments)` | calls each function of that stage, in import order |
//!
//! Uniform structs and `INSTANCE_*` constants are generated where they are named. The preprocessor works on
//! lines, not on a syntax tree, so each emitted line ends with its file and line number for compiler errors.
//! An invalid directive is a programming error, and panics.

use super::binding_directive::{BindingDeclaration, LayoutEntries, declare_bindings};
use super::varyings::{VaryingDeclaration, declare_varyings};
use super::{BindGroupSlot, CustomShaderCode, Registry, ShaderDefs};
use crate::gpu::{BindingKind, Capabilities};
use foldhash::fast::FixedState;
use std::collections::HashSet;
use std::fmt::Write;

pub(crate) struct ComposedShader {
    /// Ends with the custom shader's code, if there is one.
    pub source: String,
    /// In group order.
    pub bind_groups: Vec<(BindGroupSlot, LayoutEntries)>,
    /// Zero if the program declares its own varyings.
    pub varying_location_count: u32,
}

impl ComposedShader {
    /// Describes the first device limit that the shader exceeds.
    pub fn check_limits(&self, capabilities: &Capabilities) -> Result<(), String> {
        let count_bindings = |predicate: fn(&BindingKind) -> bool| {
            let entries = self.bind_groups.iter().flat_map(|(_, entries)| entries);
            entries.filter(|(_, kind)| predicate(kind)).count() as u32
        };
        let texture_count = count_bindings(|kind| matches!(kind, BindingKind::Texture(..)));
        let sampler_count = count_bindings(|kind| matches!(kind, BindingKind::Sampler(_)));
        for (resource, count, limit) in [
            ("textures", texture_count, capabilities.max_texture_slots),
            ("samplers", sampler_count, capabilities.max_sampler_slots),
            // WebGPU counts `front_facing` as one more.
            ("inter-stage variables", self.varying_location_count + 1, capabilities.max_varying_locations),
        ] {
            if count > limit {
                return Err(format!("{count} {resource} in one draw (the limit is {limit})"));
            }
        }
        Ok(())
    }
}

/// Composes the file at `path` and its imports under `defs`, followed by `custom_shader`.
pub(crate) fn compose_shader(
    registry: &Registry,
    path: &'static str,
    defs: ShaderDefs,
    custom_shader: Option<&CustomShaderCode>,
) -> ComposedShader {
    let mut expansion = Expansion::default();
    expansion.import_file(registry, path, defs);
    let Expansion { lines, mut bindings, varyings, stage_functions, .. } = expansion;

    let mut source = String::new();
    if custom_shader.is_some() {
        // Browsers reject a texture sample in non-uniform control flow, which every other backend allows.
        source.push_str("diagnostic(off, derivative_uniformity);\n");
    }
    let mut identifiers = HashSet::with_capacity_and_hasher(1024, FixedState::default());
    for Line { text, path, number } in lines {
        let Some(call) = text.strip_prefix("#stage ") else {
            identifiers.extend(iter_identifiers(text));
            _ = writeln!(source, "{text} // {path}:{number}");
            continue;
        };
        let (stage, arguments) = call.split_at(call.find('(').unwrap_or_else(|| reject_line(path, number)));
        for (_, function) in stage_functions.iter().filter(|(candidate, _)| *candidate == stage) {
            identifiers.extend(iter_identifiers(arguments));
            _ = writeln!(source, "{function}{arguments}; // {path}:{number}");
        }
    }

    bindings.retain(|binding| identifiers.contains(&*binding.name));
    identifiers.extend(bindings.iter().flat_map(|binding| iter_identifiers(binding.type_name)));
    for name in custom_shader.iter().flat_map(|shader| &shader.texture_names) {
        for (name, type_name) in [(name.clone(), "texture_2d<f32>"), (format!("{name}_sampler"), "sampler")] {
            bindings.push(BindingDeclaration { slot: BindGroupSlot::Material, name: name.into(), type_name });
        }
    }
    let bind_groups = declare_bindings(bindings, &mut source);

    // In reverse, so that each struct marks the structs that it contains before they are visited.
    for uniform in registry.iter_uniform_structs().rev() {
        if identifiers.contains(uniform.name) {
            identifiers.extend(uniform.fields.iter().flat_map(|field| iter_identifiers(&field.type_name)));
            source.push_str(&uniform.to_declaration());
        }
    }
    for (name, field) in registry.instance_fields.iter().filter(|(name, _)| identifiers.contains(&**name)) {
        _ = writeln!(source, "const {name} = {}u;", field.offset);
    }
    let varying_location_count =
        if identifiers.contains("PackedVaryings") { declare_varyings(&varyings, &mut source) } else { 0 };
    source.extend(custom_shader.map(|shader| &*shader.code));
    ComposedShader { source, bind_groups, varying_location_count }
}

/// The defs that any condition tests in the file at `path` or in a file that it can import.
pub(super) fn find_tested_defs(registry: &Registry, path: &'static str) -> ShaderDefs {
    let mut defs = ShaderDefs::empty();
    let mut pending = vec![path];
    let mut visited = HashSet::new();
    while let Some(path) = pending.pop() {
        if !visited.insert(path) {
            continue;
        }
        for line in registry.get_shader_source(path).lines().filter_map(parse_directive) {
            match line {
                ("if", condition) => {
                    defs.extend(iter_identifiers(condition).map(|name| resolve_defs(registry, name, path)));
                }
                ("import", imported_path) => pending.push(imported_path),
                ("extensions", point) => pending.extend(registry.iter_extensions(point)),
                _ => {}
            }
        }
    }
    defs
}

/// A line of code, or a `#stage` directive.
struct Line {
    text: &'static str,
    path: &'static str,
    number: usize,
}

/// What remains of the imported files after their conditions are evaluated.
#[derive(Default)]
struct Expansion {
    imported_paths: Vec<&'static str>,
    lines: Vec<Line>,
    bindings: Vec<BindingDeclaration>,
    varyings: Vec<VaryingDeclaration>,
    /// Stage names and function names.
    stage_functions: Vec<(&'static str, &'static str)>,
}

impl Expansion {
    fn import_file(&mut self, registry: &Registry, path: &'static str, defs: ShaderDefs) {
        if self.imported_paths.contains(&path) {
            return;
        }
        self.imported_paths.push(path);
        let mut conditions: Vec<bool> = Vec::new();
        let mut pending_stages = Vec::new();
        for (number, text) in (1..).zip(registry.get_shader_source(path).lines().map(str::trim)) {
            match parse_directive(text) {
                Some(("if", condition)) => {
                    conditions.push(evaluate_condition(registry, condition, defs, path))
                }
                Some(("else", "")) => {
                    *conditions.last_mut().unwrap_or_else(|| reject_line(path, number)) ^= true
                }
                Some(("endif", "")) => _ = conditions.pop().unwrap_or_else(|| reject_line(path, number)),
                _ if conditions.contains(&false) || text.is_empty() || text.starts_with("//") => {}
                Some(("import", imported_path)) => self.import_file(registry, imported_path, defs),
                Some(("extensions", point)) => {
                    for extension_path in registry.iter_extensions(point) {
                        self.import_file(registry, extension_path, defs);
                    }
                }
                Some(("binding", arguments)) => {
                    let binding = BindingDeclaration::parse(arguments);
                    self.bindings.push(binding.unwrap_or_else(|| reject_line(path, number)));
                }
                Some(("varying", arguments)) => {
                    let varying =
                        VaryingDeclaration::parse(arguments).unwrap_or_else(|| reject_line(path, number));
                    if !self.varyings.contains(&varying) {
                        self.varyings.push(varying);
                    }
                }
                Some(("implements", stage)) => pending_stages.push(stage),
                Some(("stage", _)) | None => {
                    for stage in pending_stages.drain(..) {
                        let signature = text.strip_prefix("fn ").and_then(|rest| rest.split_once('('));
                        let (function, _) = signature.unwrap_or_else(|| reject_line(path, number));
                        self.stage_functions.push((stage, function));
                    }
                    self.lines.push(Line { text, path, number });
                }
                Some(_) => reject_line(path, number),
            }
        }
        assert!(conditions.is_empty(), "{path} has an #if with no #endif");
    }
}

/// Splits `#name arguments`.
fn parse_directive(line: &str) -> Option<(&str, &str)> {
    let directive = line.trim().strip_prefix('#')?;
    Some(directive.split_once(' ').unwrap_or((directive, "")))
}

fn reject_line(path: &str, number: usize) -> ! {
    panic!("{path}:{number}: invalid use of a preprocessor directive");
}

fn resolve_defs(registry: &Registry, name: &str, path: &str) -> ShaderDefs {
    registry.find_defs(name).unwrap_or_else(|| panic!("{path} tests `{name}`, which is not a shader def"))
}

fn evaluate_condition(registry: &Registry, condition: &str, defs: ShaderDefs, path: &str) -> bool {
    let evaluate_term = |term: &str| match term.trim().strip_prefix('!') {
        Some(name) => !defs.intersects(resolve_defs(registry, name, path)),
        None => defs.intersects(resolve_defs(registry, term.trim(), path)),
    };
    condition.split("||").any(|conjunction| conjunction.split("&&").all(evaluate_term))
}

/// The identifiers in `line` that can refer to a module-scope declaration: not those in a comment, after a `.`
/// or before a `:`.
fn iter_identifiers(line: &str) -> impl Iterator<Item = &str> {
    let code = line.split_once("//").map_or(line, |(code, _)| code);
    let is_separator = |character: char| !character.is_ascii_alphanumeric() && !"_.:".contains(character);
    let paths = code.split(is_separator).filter_map(|word| word.rsplit(':').next()?.split('.').next());
    paths.filter(|identifier| !identifier.is_empty())
}
