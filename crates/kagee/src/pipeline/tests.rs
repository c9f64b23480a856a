use super::preprocessor::find_tested_defs;
use super::*;
use crate::gpu::{BindingKind, Capabilities, uniform_struct};
use glam::{Vec3, Vec4};
use naga::valid::{ValidationFlags, Validator};

shader_defs! {
    struct TestDefs { first: "FIRST" [GEOMETRY], second: "SECOND" [GEOMETRY, NEEDS_UVS], third: "THIRD" [] }
}

uniform_struct! {
    struct InnerUniform { color: Vec3, scale: f32 }
    struct OuterUniform { inner: [InnerUniform; 2], offset: Vec4 }
}

/// Composes the first of `files`.
fn compose_files(
    registry: &mut Registry,
    files: &[(&'static str, &'static str)],
    defs: ShaderDefs,
) -> ComposedShader {
    registry.add_shader_files(files);
    compose_shader(registry, files[0].0, defs, None)
}

fn compose_source(source: &'static str) -> ComposedShader {
    compose_files(&mut Registry::new(), &[("main.wgsl", source)], ShaderDefs::empty())
}

/// The lines of `shader` without their source locations.
fn list_code_lines(shader: &ComposedShader) -> Vec<&str> {
    shader.source.lines().map(|line| line.split(" // ").next().unwrap()).collect()
}

fn validate_shader(shader: &ComposedShader) -> naga::Module {
    let source = &shader.source;
    let module = naga::front::wgsl::parse_str(source)
        .unwrap_or_else(|error| panic!("{}", error.emit_to_string(source)));
    let mut validator = Validator::new(ValidationFlags::all(), naga::valid::Capabilities::empty());
    validator.validate(&module).unwrap_or_else(|error| panic!("{}", error.emit_to_string(source)));
    module
}

#[test]
fn conditions_test_defs_unions_and_traits() {
    let source = "#if FIRST && !SECOND || THIRD\na\n#else\nb\n#if SECOND\nc\n#endif\n#endif\n\
        #if GEOMETRY\nd\n#endif\n#if ALPHA\ne\n#endif";
    let mut registry = Registry::new();
    let TestDefs { first, second, third } = TestDefs::register(&mut registry);
    for (defs, expected) in [
        (ShaderDefs::empty(), "b"),
        (first, "ad"),
        (first | second, "bcd"),
        (second | third, "ad"),
        (ShaderDefs::CUTOUT, "be"),
    ] {
        let shader = compose_files(&mut registry, &[("main.wgsl", source)], defs);
        assert_eq!(list_code_lines(&shader).concat(), expected, "{defs:?}");
    }
}

#[test]
#[should_panic(expected = "main.wgsl tests `MISSING`, which is not a shader def")]
fn an_unknown_def_panics() {
    compose_source("#if MISSING\n#endif");
}

#[test]
fn files_are_imported_once_and_lines_name_their_source() {
    let files = [
        ("main.wgsl", "#import a.wgsl\r\n#import a.wgsl\r\n  main\r\n"),
        ("a.wgsl", "// comment\n\n#import main.wgsl\na"),
    ];
    let shader = compose_files(&mut Registry::new(), &files, ShaderDefs::empty());
    assert_eq!(shader.source, "a // a.wgsl:4\nmain // main.wgsl:3\n");
}

#[test]
fn a_stage_calls_its_functions_in_registration_order() {
    let mut registry = Registry::new();
    registry.add_extension("point", "b.wgsl");
    registry.add_extension("point", "a.wgsl");
    registry.add_extension("other_point", "missing.wgsl");
    let files = [
        ("main.wgsl", "#stage shade(&color, 1)\n#stage unused()\n#extensions point"),
        ("a.wgsl", "#implements shade\n// comment\nfn shade_a() {}\nfn helper() {}"),
        (
            "b.wgsl",
            "#implements shade\nfn shade_b() {}\n#if SKIN\n#implements shade\nfn shade_skin() {}\n#endif",
        ),
    ];
    let shader = compose_files(&mut registry, &files, ShaderDefs::empty());
    assert_eq!(
        list_code_lines(&shader)[..3],
        ["shade_b(&color, 1);", "shade_a(&color, 1);", "fn shade_b() {}"]
    );
}

#[test]
fn tested_defs_include_conditional_imports_and_extensions() {
    let mut registry = Registry::new();
    let TestDefs { first, second, .. } = TestDefs::register(&mut registry);
    registry.add_extension("point", "b.wgsl");
    registry.add_shader_files(&[
        ("main.wgsl", "#if !SKIN\n#import a.wgsl\n#endif"),
        ("a.wgsl", "#extensions point"),
        ("b.wgsl", "#if GEOMETRY\n#endif"),
        ("unused.wgsl", "#if THIRD\n#endif"),
    ]);
    assert_eq!(find_tested_defs(&registry, "main.wgsl"), ShaderDefs::SKIN | first | second);
}

#[test]
fn only_named_bindings_are_declared_and_groups_have_no_gaps() {
    let shader = compose_source(
        "#binding primitive source_sampler: non_filtering_sampler\n\
         #binding primitive source: unfilterable_texture_2d\n\
         #binding view member: texture_2d<f32>\n\
         #binding material unused: texture_2d<f32>\n\
         #import pipeline/frame.wgsl\n\
         struct Input { member: vec2f }\n\
         fn read(in: Input) -> vec4f { return textureSample(source, source_sampler, in.member); } // unused",
    );
    validate_shader(&shader);
    let slots = Vec::from_iter(shader.bind_groups.iter().map(|(slot, _)| *slot));
    assert_eq!(slots, [BindGroupSlot::Frame, BindGroupSlot::Primitive]);
    let unfilterable = wgpu::TextureSampleType::Float { filterable: false };
    let expected = [
        ("source".into(), BindingKind::Texture(unfilterable, wgpu::TextureViewDimension::D2)),
        ("source_sampler".into(), BindingKind::Sampler(wgpu::SamplerBindingType::NonFiltering)),
    ];
    assert_eq!(shader.bind_groups[1].1, expected);
    assert!(
        shader.source.contains("@group(1) @binding(1) var source_sampler: sampler;"),
        "{}",
        shader.source
    );
}

#[test]
fn a_shader_over_a_device_limit_is_reported() {
    let shader =
        compose_source("#binding view a: texture_2d<f32>\n#binding material b: texture_depth_2d\na b");
    let mut capabilities = Capabilities::new(&wgpu::Limits::downlevel_webgl2_defaults());
    capabilities.max_texture_slots = 2;
    assert_eq!(shader.check_limits(&capabilities), Ok(()));
    capabilities.max_texture_slots = 1;
    assert_eq!(shader.check_limits(&capabilities).unwrap_err(), "2 textures in one draw (the limit is 1)");
}

#[test]
fn uniform_structs_and_instance_constants_are_declared_where_named() {
    let mut registry = Registry::new();
    registry.add_uniform_type::<OuterUniform>();
    registry.add_instance_field("UNUSED", 2);
    registry.add_instance_field("USED", 1);
    let source = "#binding view outer: OuterUniform\nfn read() -> f32 { return outer.inner[INSTANCE_USED - 9].scale; }";
    let shader = compose_files(&mut registry, &[("main.wgsl", source)], ShaderDefs::empty());
    validate_shader(&shader);
    assert!(shader.source.contains("const INSTANCE_USED = 9u;"), "{}", shader.source);
    assert!(!shader.source.contains("INSTANCE_UNUSED") && !shader.source.contains("struct Frame"));
}

#[test]
fn frame_uniform_blocks_follow_the_core_fields() {
    let mut registry = Registry::new();
    registry.add_frame_uniform::<OuterUniform>("outer");
    let block = registry.add_frame_uniform::<InnerUniform>("inner");
    let mut uniforms = FrameUniforms::new(&registry);
    let value = InnerUniform { color: Vec3::ONE, scale: 2.0 };
    uniforms.write(block, &value);
    uniforms.set_core(&CoreUniform { time: 3.0, ..Default::default() });
    assert_eq!(uniforms.core().time, 3.0);
    let offset = size_of::<CoreUniform>() + size_of::<OuterUniform>();
    assert_eq!(&uniforms.as_bytes()[offset..], bytemuck::bytes_of(&value));
}

#[test]
fn varyings_with_the_same_interpolation_share_locations() {
    let shader = compose_source(
        "#varying a: vec3f\n#varying flat b: u32\n#varying c: vec3f\n#varying flat d: vec2f\n\
         #varying centroid e: f32\n#varying f: vec2f\n#varying a: vec3f\n\
         @vertex fn vertex_main() -> PackedVaryings { return pack_varyings(Varyings()); }",
    );
    validate_shader(&shader);
    assert_eq!(shader.varying_location_count, 4);
    for expected in [
        // `c` spans two locations.
        "vec4<f32>(in.a.x, in.a.y, in.a.z, in.c.x), vec4<f32>(in.c.y, in.c.z, in.f.x, in.f.y)",
        "vec3f(in.location_0.w,in.location_1.x,in.location_1.y,)",
        "@location(2) @interpolate(perspective, centroid)",
        "@location(3) @interpolate(flat, either)",
        "vec3<u32>(in.b, bitcast<u32>(in.d.x), bitcast<u32>(in.d.y))",
        "vec2f(bitcast<f32>(in.location_3.y),bitcast<f32>(in.location_3.z),)",
    ] {
        assert!(shader.source.contains(expected), "{expected} is not in\n{}", shader.source);
    }
}

#[test]
fn geometry_defs_exclude_shading_and_unused_uvs() {
    let mut registry = Registry::new();
    let TestDefs { first, second, third } = TestDefs::register(&mut registry);
    let mesh = ShaderDefs::SKIN | ShaderDefs::UVS | ShaderDefs::TEXTURE | ShaderDefs::TOON | third;
    assert_eq!(registry.get_geometry_defs(mesh | first), ShaderDefs::SKIN | first);
    assert_eq!(registry.get_geometry_defs(mesh | second), ShaderDefs::SKIN | ShaderDefs::UVS | second);
    let cutout = mesh | ShaderDefs::CUTOUT;
    assert_eq!(registry.get_geometry_defs(cutout), cutout - ShaderDefs::TOON - third);
}

#[test]
fn stencil_bits_are_reserved_from_the_highest() {
    let mut registry = Registry::new();
    assert_eq!([registry.add_stencil_bit(), registry.add_stencil_bit()], [0x80, 0x40]);
    assert_eq!(registry.get_stencil_id_mask(), 0x3f);
}
