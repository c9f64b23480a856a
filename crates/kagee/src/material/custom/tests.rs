use super::*;
use kagee_data::{Color, Image, MToon, Mirror, Object, Shape, Texture};

const SURFACE: &str = "fn surface(s: Surface) -> Surface { return s; }\n";

fn check_source(text: &str) -> Result<(), ShaderError> {
    check_shader(&Shader::new("own.wgsl", text))
}

fn create_material(text: &str) -> Material {
    Material::default().shader(Shader::new("own.wgsl", text))
}

#[test]
fn each_error_is_reported_at_its_line_and_token() {
    let in_surface_hook = |line: &str| format!("fn surface(s: Surface) -> Surface {{\n{line}\nreturn s; }}");
    let at_module_scope = |line: &str| format!("{SURFACE}{line}");
    let in_vertex_hook = |line: &str| {
        format!(
            "var<uniform> reach = 1.0; var a: DataTexture;\nfn vertex(v: Vertex) -> Vertex {{ {line} return v; }}"
        )
    };
    let cases = [
        (in_surface_hook("let a = sinn(1.0);"), "sinn", "`sinn`"),
        (in_surface_hook("let a = s.albdo;"), "albdo", "`albdo`"),
        (in_surface_hook("let a = 1.0 + ;"), ";", "expected"),
        (in_surface_hook("let a = s.albedo + s.uv;"), "s.albedo + s.uv", "a value (of type vec3<f32>)"),
        (in_surface_hook("var a = s; a.albedo = s.alpha;"), "s.alpha", "what it is assigned to"),
        (in_surface_hook("let a = frame.time;"), "frame", "`frame`"),
        (in_surface_hook("let a = kagee_api_time;"), "kagee_api_time", "`time`"),
        (in_surface_hook("let a\u{3000}= 1;"), "\u{3000}", "expected"),
        (at_module_scope("/* open"), "/*", "never ends"),
        (at_module_scope("fn open() {"), "{", "expected"),
        (at_module_scope("#import pipeline/frame.wgsl"), "#", "expected"),
        (at_module_scope("@group(0) @binding(0) var<uniform> a: f32;"), "group", "assigns the bindings"),
        (at_module_scope("@fragment fn main() {}"), "fragment", "entry points"),
        (at_module_scope("override a = 1.0;"), "override", "var<uniform>"),
        (at_module_scope("var<storage> a: f32;"), "var", "var<uniform>"),
        (at_module_scope("var<uniform> a: mat2x2f;"), "a", "a parameter is"),
        (at_module_scope("const surface = 1;"), "surface", "twice"),
        (
            at_module_scope("fn lighting(s: Surface) -> vec3f { return s.albedo; }"),
            "lighting",
            "light: Light) -> vec3f",
        ),
        (
            at_module_scope("fn lighting(s: Surface, l: Light) -> vec3f { discard; return s.albedo; }"),
            "lighting",
            "move `discard`",
        ),
        (at_module_scope("fn vertex(v: Vertex) -> Vertex { return v; }"), "vertex", "var<uniform> reach"),
        (in_vertex_hook("let b = textureSample(a, a_sampler, v.uv);"), "vertex", "textureSampleLevel"),
        (in_vertex_hook("let b = above(0.5, v.uv.x);"), "vertex", "only a pixel"),
        (
            in_vertex_hook("let c = textureSampleLevel(a, b_sampler, v.uv, 0.0);") + "var b: DataTexture;",
            "vertex",
            "with `a_sampler`",
        ),
        (in_surface_hook(&format!("let a = s.alpha{};", " + s.alpha".repeat(5000))), "let", "too long"),
    ];
    for (text, word, message) in cases {
        for text in [text.clone(), format!("\u{feff}{}", text.replace('\n', " // 影 /*\r\n"))] {
            let error = check_source(&text).expect_err(&text);
            assert_eq!((error.line, &error.text[error.span.clone()]), (2, word), "{error}");
            assert!(error.message.contains(message) && !error.message.contains("kagee_"), "{error}");
            assert!(error.to_string().starts_with("own.wgsl:2:"), "{error}");
        }
    }
}

#[test]
fn a_shader_with_no_hook_or_beyond_webgl2_limits_is_rejected() {
    let gather = "var a: DataTexture; fn surface(s: Surface) -> Surface {
        var out = s; out.alpha = textureGather(0, a, a_sampler, s.uv).x; return out; }";
    let excess_params: String = (0..17).map(|index| format!("var<uniform> p{index} = 1.0;")).collect();
    for (text, message) in [
        (String::new(), "does nothing"),
        (gather.to_owned(), "WebGL2"),
        (excess_params + SURFACE, "16 parameters"),
        (format!("var<private> a: array<vec4f, 1000000>; {SURFACE}"), "at most 16 KiB"),
        (" ".repeat(1 << 20), "at most 256 KiB"),
    ] {
        let error = check_source(&text).unwrap_err();
        assert!(error.message.contains(message), "{error}");
    }
}

#[test]
fn a_shader_can_declare_names_that_kagee_declares() {
    let text = "struct MaterialUniform { frame: f32, time: f32, } /* a /* nested */ fn comment */
        var<uniform> material = 1.0; var<uniform> 高さ = 2.0; var noise: texture_2d<f32>; var noise_sampler: sampler;
        fn load_texel(ramp: MaterialUniform) -> f32 { let tone = ramp.frame + ramp.time; return tone * time; }
        fn fragment_main() {} fn load_params() {} fn kagee_own_surface() {}
        fn surface(surface: Surface) -> Surface {
            var output = surface;
            output.albedo = textureSample(noise, noise_sampler, surface.uv).rgb * load_texel(MaterialUniform(material, 高さ));
            return output;
        }";
    assert_eq!(check_source(text), Ok(()));
}

#[test]
fn truncating_a_shader_or_deleting_a_range_never_panics() {
    let text = include_str!("../../../../../docs/shaders/flag.wgsl");
    let offsets: Vec<_> = text.char_indices().map(|(offset, _)| offset).step_by(17).collect();
    let mutated_sources = offsets
        .windows(2)
        .flat_map(|range| [text[..range[0]].to_owned(), text[..range[0]].to_owned() + &text[range[1]..]]);
    let error_lines =
        mutated_sources.filter_map(|text| Some((check_source(&text).err()?.line, text.lines().count())));
    assert!(error_lines.inspect(|(line, lines)| assert!(*line <= *lines.max(&1))).count() > offsets.len());
}

#[test]
fn param_values_must_match_their_declarations() {
    let material = create_material(&format!(
        "var<uniform> size = 1.0;\nvar<uniform> count = 2u;\nvar art: DataTexture;\n{SURFACE}"
    ));
    let get_error = |material: Material| Shaders::default().check(&material).unwrap_err().to_string();
    assert_eq!(
        get_error(material.clone().param("size", Color::WHITE)),
        "own.wgsl:1:14: `size` in `params` must be a number"
    );
    assert!(
        get_error(material.clone().param("count", 1.5))
            .starts_with("own.wgsl:2:14: `count` in `params` must be a whole")
    );
    assert!(get_error(material.clone().param("art", 1.0)).ends_with("must be an image"));
    assert!(get_error(material.param("sise", 1.0)).contains("size, count, art"));
    assert!(get_error(Material::default().param("size", 1.0)).contains("has a `shader`"));
}

#[test]
fn textures_beyond_the_free_slots_are_rejected() {
    let get_error = |count: usize, create_object: fn(Material) -> Object| {
        let textures: String = (0..count).map(|index| format!("var t{index}: DataTexture;\n")).collect();
        let (model, object) =
            (Model::from(Shape::Plane), create_object(create_material(&(textures + SURFACE))));
        let part = &Part::list(&model, &object, &Default::default()).unwrap()[0];
        Shaders::default().check_part(&model, part).err().map(|error| error.to_string())
    };
    let plain = |material| Object::prop().material(material);
    let mirror = |material| Object::prop().material(material).mirror(Mirror::water());
    let avatar = |material: Material| {
        let mtoon = MToon::default().normal_texture(Texture::from(Image::from_fn(1, 1, |_, _| [255; 4])));
        Object::prop().material(material.mtoon(mtoon))
    };
    for (max_count, create_object) in [(7, plain as fn(_) -> _), (7, mirror), (6, avatar)] {
        assert_eq!(get_error(max_count, create_object), None);
        let error = get_error(max_count + 1, create_object).unwrap();
        assert!(
            error.starts_with(&format!("own.wgsl:{}:", max_count + 1))
                && error.contains(&format!("room for {max_count}")),
            "{error}"
        );
    }
}

#[test]
fn a_value_of_the_wrong_type_is_reported_where_it_is_used() {
    for statement in ["out.albedo = a;", "out.albedo = mix(s.albedo, s.uv, a);", "take(a);"] {
        let text = format!(
            "fn take(b: vec2f) {{}}\nfn surface(s: Surface) -> Surface {{\nlet a = max(s.alpha, 0.5);\nvar out = s;\n{statement}\nreturn out; }}"
        );
        let error = check_source(&text).unwrap_err();
        assert_eq!(error.line, 5, "{error}");
    }
}
