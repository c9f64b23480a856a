//! Validates the registered programs of the core and of every technique, without a GPU.

use super::TechniqueSet;
use crate::gpu::Capabilities;
use crate::material::{FORWARD_PROGRAM, MaterialCache, Shaders, check_glsl_translation};
use crate::mesh::get_vertex_layouts;
use crate::pipeline::{ComposedShader, CustomShaderCode, Program, Registry, ShaderDefs, compose_shader};
use kagee_data::{Material, Shader};
use naga::back::{hlsl, msl};
use naga::valid::{ModuleInfo, ValidationFlags, Validator};
use std::collections::{BTreeMap, HashSet};
use std::sync::{Arc, LazyLock};

static REGISTRY: LazyLock<Registry> = LazyLock::new(|| {
    let mut registry = Registry::new();
    TechniqueSet::register(&mut registry);
    MaterialCache::register(&mut registry);
    registry
});

/// A custom shader that has every hook and calls the whole API.
static CUSTOM_SHADER: LazyLock<Arc<CustomShaderCode>> = LazyLock::new(|| {
    let text = "var<uniform> reach = 1.0; var<uniform> count = 2; var<uniform> on = true; var mask: DataTexture;
        fn vertex(v: Vertex) -> Vertex { var out = v; out.position.y += noise(v.local + time); return out; }
        fn surface(s: Surface) -> Surface {
            var out = s;
            out.alpha = above(f32(count), s.pixel.x) * textureSample(mask, mask_sampler, s.uv).r;
            return out;
        }
        fn lighting(s: Surface, light: Light) -> vec3f { return select(srgb(ramp(s.uv.x)), toon(s, light), on); }";
    let material = Material::default().shader(Shader::new("all_hooks.wgsl", text));
    Shaders::default().bind_material(&material).unwrap().unwrap().1
});

/// The union of the defs, unions and traits in the space-separated `names`.
fn parse_defs(names: &str) -> ShaderDefs {
    let find_defs = |name| REGISTRY.find_defs(name).unwrap_or_else(|| panic!("{name} is not a shader def"));
    names.split_whitespace().map(find_defs).collect()
}

fn compose_program(program: Program, defs: ShaderDefs) -> ComposedShader {
    let is_mesh_program = (program.get_vertex_layouts)(defs) == get_vertex_layouts(defs);
    let has_hooks = is_mesh_program && defs.intersects(ShaderDefs::HOOKS);
    compose_shader(&REGISTRY, program.path, defs, has_hooks.then(|| &**CUSTOM_SHADER))
}

fn describe_variant(program: Program, defs: ShaderDefs) -> String {
    let names = REGISTRY.list_defs().into_iter().filter(|(_, def)| defs.contains(*def)).map(|(name, _)| name);
    format!("{} with {}", program.path, Vec::from_iter(names).join(" "))
}

fn validate_source(source: &str) -> Result<(naga::Module, ModuleInfo), String> {
    let module = naga::front::wgsl::parse_str(source).map_err(|error| error.emit_to_string(source))?;
    let mut validator = Validator::new(ValidationFlags::all(), naga::valid::Capabilities::empty());
    let info = validator.validate(&module).map_err(|error| error.emit_to_string(source))?;
    Ok((module, info))
}

/// Removes the defs that the renderer never combines with the others, or never sets for `program`.
fn remove_impossible_defs(program: Program, mut defs: ShaderDefs) -> ShaderDefs {
    if defs.contains(ShaderDefs::SPRITE) {
        defs -= parse_defs("LIGHTMAP FACE_MAP HEAD_MASK REFLECTOR");
    } else {
        defs -= parse_defs("BILLBOARD BILLBOARD_TILT PAINTED_CASTER SPRITE_OUTLINE PIXEL_GRID");
    }
    if program.path == "techniques/shadows/caster.wgsl" {
        defs | ShaderDefs::SHADOW_PASS
    } else {
        defs - ShaderDefs::SHADOW_PASS
    }
}

/// Runs `check` on every program under `round_count` random sets of defs, from nearly none to all.
fn check_random_variants(round_count: u32, check: impl Fn(&naga::Module, &ModuleInfo) -> Result<(), String>) {
    assert!(REGISTRY.get_programs().len() > 1, "no technique registered a program");
    let all_defs = REGISTRY.list_defs();
    let mut random = fastrand::Rng::with_seed(1);
    // The first variant that fails, for each distinct message.
    let mut failures = BTreeMap::new();
    let mut checked_sources = HashSet::new();
    for round in 0..round_count {
        let defs = all_defs.iter().filter(|_| random.u32(0..10) <= round % 10).map(|(_, def)| *def).collect();
        for &program in REGISTRY.get_programs() {
            let defs = remove_impossible_defs(program, defs);
            let source = compose_program(program, defs).source;
            if !checked_sources.insert(source.clone()) {
                continue;
            }
            let validated = validate_source(&source);
            if let Err(message) = validated.and_then(|(module, info)| check(&module, &info)) {
                let summary = message.lines().next().unwrap_or_default().to_owned();
                failures
                    .entry(summary)
                    .or_insert_with(|| format!("{}\n{message}", describe_variant(program, defs)));
            }
        }
    }
    assert!(failures.is_empty(), "{}", Vec::from_iter(failures.into_values()).join("\n"));
}

#[test]
fn every_program_is_valid_under_random_defs() {
    check_random_variants(300, |_, _| Ok(()));
}

#[test]
fn every_program_translates_to_glsl_msl_and_hlsl() {
    check_random_variants(40, |module, info| {
        check_glsl_translation(module, info).map_err(|error| format!("GLSL: {error}"))?;

        let options = msl::Options { lang_version: (2, 1), ..Default::default() };
        let (_, reflection) = msl::write_string(module, info, &options, &Default::default())
            .map_err(|error| format!("MSL: {error}"))?;
        let names = reflection.entry_point_names;
        assert!(names.len() == 2 && names.iter().all(Result::is_ok), "MSL entry points: {names:?}");

        let reflection = hlsl::Writer::new(String::new(), &Default::default(), &Default::default())
            .write(module, info, None)
            .map_err(|error| format!("HLSL: {error}"))?;
        let names = reflection.entry_point_names;
        assert!(names.len() == 2 && names.iter().all(Result::is_ok), "HLSL entry points: {names:?}");
        Ok(())
    });
}

#[test]
fn every_uniform_field_has_the_same_offset_in_rust_and_wgsl() {
    let source: String = REGISTRY.iter_uniform_structs().map(|uniform| uniform.to_declaration()).collect();
    let (module, _) = validate_source(&source).unwrap();
    for uniform in REGISTRY.iter_uniform_structs() {
        let (_, wgsl_type) =
            module.types.iter().find(|(_, ty)| ty.name.as_deref() == Some(uniform.name)).unwrap();
        let naga::TypeInner::Struct { members, span } = &wgsl_type.inner else { panic!("{wgsl_type:?}") };
        let actual = members.iter().map(|member| (member.name.as_deref().unwrap(), member.offset as usize));
        let expected = uniform.fields.iter().map(|field| (field.name, field.offset));
        assert_eq!(Vec::from_iter(actual), Vec::from_iter(expected), "{}", uniform.name);
        assert_eq!(*span as usize, uniform.size, "{}", uniform.name);
        let max_size = wgpu::Limits::downlevel_webgl2_defaults().max_uniform_buffer_binding_size;
        assert!(uniform.size as u64 <= max_size, "{} has {} bytes", uniform.name, uniform.size);
    }
}

#[test]
fn the_largest_realistic_pipelines_fit_webgl2_with_spare_varyings() {
    const SPARE_VARYING_COUNT: u32 = 1;
    let limits = wgpu::Limits::downlevel_webgl2_defaults();
    let mut capabilities = Capabilities::new(&limits);
    capabilities.max_varying_locations -= SPARE_VARYING_COUNT;
    let environment = parse_defs(
        "NORMALS UVS COLORS SKIN MORPH TOON TEXTURE EMISSION_TEXTURE CUTOUT HOOKS SHADOWS CASTS_SCENERY \
         DISTANCE_FOG HEIGHT_FOG FADE POINT_LIGHTS POINT_LIGHT_SHADOWS SWAY",
    );
    let mtoon = "MTOON_MATERIAL MTOON OVERRIDE_COLORS SHADE_TEXTURE NORMAL_TEXTURE MATCAP";
    for names in [
        format!("{mtoon} SHIFT_TEXTURE RIM_TEXTURE FACE FACE_MAP OVER_HAIR"),
        format!("{mtoon} REFLECTOR REFLECTOR_NORMAL_MAP REFLECTOR_BLUR"),
        "LIGHTMAP REFLECTOR REFLECTOR_PATTERN REFLECTOR_NORMAL_MAP REFLECTOR_MASK REFLECTOR_FOAM".into(),
        "LIGHTMAP DENTS DENT_RELIEF DENT_PLANE SPARKLE REFLECTOR REFLECTOR_PATTERN".into(),
        "SPRITE BILLBOARD BILLBOARD_TILT SPRITE_OUTLINE PIXEL_GRID".into(),
    ] {
        let defs = environment | parse_defs(&names);
        let shader = compose_program(&FORWARD_PROGRAM, defs);
        validate_source(&shader.source).unwrap_or_else(|message| panic!("{names}: {message}"));
        assert_eq!(shader.check_limits(&capabilities), Ok(()), "{names}");
        assert!(shader.bind_groups.len() <= limits.max_bind_groups as usize);
        assert!(get_vertex_layouts(defs | ShaderDefs::OUTLINE).len() <= limits.max_vertex_buffers as usize);
    }
}
