//! The choice of adapter. Mesa's environment variables make its OpenGL driver report other devices.

use crate::{CliFixture, assert_exit_status};
use serde_json::Value;
use std::process::Output;

const SCENE: &str = "[[object]]\nshape = 'plane'\nrole = 'ground'\nscale = 4
[[object]]\nshape = 'capsule'\nrole = 'actor'\nposition = [0, 0.5, 0]";

const HARDWARE_GL: (&str, &str) = ("force_gl_renderer", "Intel HD Graphics 3000");
const ONLY_GL: (&str, &str) = ("WGPU_BACKEND", "gl");
const NO_HALF_FLOAT_TARGETS: [(&str, &str); 3] = [
    ("MESA_GL_VERSION_OVERRIDE", "2.1"),
    ("MESA_GLES_VERSION_OVERRIDE", "3.0"),
    ("MESA_EXTENSION_OVERRIDE", "-GL_EXT_color_buffer_float -GL_EXT_color_buffer_half_float"),
];

/// Runs `kagee render` with Mesa's software drivers alone, whatever GPU the machine has.
#[track_caller]
fn run_render(
    directory: &CliFixture,
    arguments: &str,
    variables: &[(&str, &str)],
    expected_status: i32,
) -> Output {
    let mut command =
        directory.create_command(&format!("render {arguments} --size 32x32 --stats stats.json"));
    command.env_remove("WGPU_BACKEND").envs([
        ("LIBGL_ALWAYS_SOFTWARE", "1"),
        ("__EGL_VENDOR_LIBRARY_FILENAMES", "/usr/share/glvnd/egl_vendor.d/50_mesa.json"),
        ("VK_LOADER_DRIVERS_SELECT", "*lvp*"),
    ]);
    assert_exit_status(command.envs(variables.iter().copied()), expected_status, &[])
}

/// Renders two frames, and returns the adapter's name and the number of notices about a software adapter.
#[track_caller]
fn get_selected_adapter(variables: &[(&str, &str)]) -> (String, usize) {
    let directory = CliFixture::with_scene(SCENE);
    let output = run_render(&directory, "scene.toml -o %d.png --duration 1 --fps 2", variables, 0);
    let stats: Value = serde_json::from_slice(&directory.read_file("stats.json")).unwrap();
    let notice_count = String::from_utf8_lossy(&output.stderr).matches("software adapter").count();
    (stats["adapter"].as_str().unwrap().to_owned(), notice_count)
}

#[test]
fn hardware_on_gl_is_preferred_to_software_on_vulkan() {
    assert_eq!(get_selected_adapter(&[HARDWARE_GL]), ("Intel HD Graphics 3000 (gl)".to_owned(), 0));
}

#[test]
fn a_software_adapter_is_reported_once() {
    let incomplete_hardware = [&[HARDWARE_GL][..], &NO_HALF_FLOAT_TARGETS].concat();
    for variables in [&[][..], &[HARDWARE_GL, ("WGPU_BACKEND", "vulkan")], &incomplete_hardware] {
        let (name, notice_count) = get_selected_adapter(variables);
        assert!(name.ends_with("(vulkan)") && notice_count == 1, "{variables:?}: {name}, {notice_count}");
    }
}

#[test]
fn shadows_before_opengl_4_2_equal_those_of_later_versions() {
    let scenery = "[[object]]\nshape = 'box'\nposition = [1.2, 0.5, -0.6]\nscale = 0.8";
    let directory = CliFixture::with_scene(&format!("{SCENE}\n{scenery}"));
    let render = |variables: &[(&str, &str)]| {
        run_render(&directory, "scene.toml -o out.png", &[&[ONLY_GL], variables].concat(), 0);
        let stats: Value = serde_json::from_slice(&directory.read_file("stats.json")).unwrap();
        (directory.read_image("out.png"), stats["passes"].as_u64().unwrap())
    };
    let (expected, expected_pass_count) = render(&[]);
    for (version, glsl_version) in [("3.3", "330"), ("4.1", "410"), ("4.2", "420")] {
        let (actual, pass_count) = render(&[
            ("MESA_GL_VERSION_OVERRIDE", version),
            ("MESA_GLSL_VERSION_OVERRIDE", glsl_version),
            ("MESA_EXTENSION_OVERRIDE", "-GL_ARB_compute_shader"),
        ]);
        assert!(actual == expected, "OpenGL {version}");
        assert_eq!(pass_count > expected_pass_count, version != "4.2", "OpenGL {version}");
    }
}

#[test]
fn missing_half_float_targets_are_named_only_when_the_scene_needs_them() {
    let directory = CliFixture::with_scene(SCENE);
    let variables = [&[ONLY_GL][..], &NO_HALF_FLOAT_TARGETS].concat();
    let output = run_render(&directory, "scene.toml -o out.png", &variables, 1);
    let stderr = String::from_utf8_lossy(&output.stderr);
    assert!(stderr.contains("half-float render targets") && !stderr.contains("Validation"), "{stderr}");
    assert_eq!(directory.list_files("."), ["scene.toml"]);

    let red = image::Rgba([255, 0, 0, 255]);
    image::RgbaImage::from_pixel(4, 4, red).save(directory.get_path("sprite.png")).unwrap();
    run_render(&directory, "sprite.png -o out.png", &variables, 0);
    assert_eq!(directory.read_image("out.png")[(16, 16)], red);
}
