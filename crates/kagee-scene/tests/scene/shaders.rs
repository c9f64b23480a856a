//! Shaders in scene files. No test here opens a GPU.

use kagee_scene::{Problems, Scene};

const TINT: &str = "var<uniform> tint = vec3(1.0);
fn surface(s: Surface) -> Surface {
    var out = s;
    out.albedo *= tint;
    return out;
}";

fn read(material: &str, shader: impl AsRef<[u8]>) -> Result<Scene, Problems> {
    let scene = format!(
        "[materials.own]\n{material}\n[[object]]\nshape = 'box'\nmaterial = 'own'\n[[object]]\nshape = 'cone'\nmaterial = 'own'"
    );
    let mut files = crate::files(&scene);
    files.insert("art/色 tint.wgsl", shader.as_ref());
    Scene::read(&files, "scene.toml")
}

const NAMED: &str = r"shader = 'art\色 tint.wgsl'";

#[test]
fn a_shader_is_read_as_people_save_it_and_is_among_the_files_to_watch() {
    let saved = format!("\u{feff}{}", TINT.replace('\n', "\r\n"));
    let scene = read(&format!("{NAMED}\nparams = {{ tint = [1, 0.5, 0] }}"), saved).unwrap();
    assert!(scene.files().contains(&"art/色 tint.wgsl".to_owned()));
}

#[test]
fn a_fault_in_a_shader_is_shown_once_with_its_own_line() {
    let problems = read(NAMED, TINT.replace("*= tint", "*= tnit")).err().unwrap();
    let report = problems.to_string();
    assert_eq!(problems.list().len(), 1, "{report}");
    assert!(report.contains("art/色 tint.wgsl:4:19") && report.contains("out.albedo *= tnit;"), "{report}");
    assert!(problems.files().contains(&"art/色 tint.wgsl".to_owned()));
}

#[test]
fn a_fault_in_a_value_is_shown_at_its_line_of_the_scene() {
    for (keys, message) in [
        (format!("{NAMED}\nparams = {{ tnit = '#fff' }}"), "did you mean `tint`?"),
        (format!("{NAMED}\nparams = {{ tint = 2 }}"), "a colour or a list of 3 numbers"),
        (format!("{NAMED}\nparams = {{ tint = [1, 2, 3, 4, 5] }}"), "2 to 4 numbers"),
        (format!("{NAMED}\nparams = {{ tint = [1, nan, 3] }}"), "found nan"),
        (format!("{NAMED}\nparams = {{ 'a; discard' = 1 }}"), "no parameter matches"),
        ("\nshader = 'absent.wgsl'".to_owned(), "cannot find absent.wgsl"),
    ] {
        let problems = read(&keys, TINT).err().unwrap();
        let lines: Vec<_> = problems.list().iter().map(|problem| problems.line(problem)).collect();
        assert!(lines == [Some(3)] && problems.to_string().contains(message), "{problems}");
    }
    assert!(read(NAMED, b"\n// \x89\x65").err().unwrap().to_string().contains("line 2 is not UTF-8"));
}

#[test]
fn the_manuals_shaders_are_sound() {
    let docs = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("../../docs");
    Scene::open(docs.join("shaders/gallery.toml")).unwrap();
    let page = std::fs::read_to_string(docs.join("shaders.md")).unwrap();
    let examples: Vec<_> =
        page.split("```wgsl").skip(1).filter_map(|rest| rest.split("```").next()).collect();
    assert!(examples.len() >= 3);
    examples.iter().for_each(|text| kagee::check_shader(&kagee::Shader::new("shaders.md", text)).unwrap());
}
