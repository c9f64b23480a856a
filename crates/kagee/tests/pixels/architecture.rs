//! The module layers of ARCHITECTURE.md.

use kagee_test_support::imports::ImportRules;

const LAYERS: &[(&str, u32)] = &[
    ("cache", 0),
    ("culling", 0),
    ("error", 0),
    ("stats", 0),
    ("task", 0),
    ("gpu", 1),
    ("pipeline", 2),
    ("atlas", 3),
    ("mesh", 3),
    ("material", 4),
    ("scene", 5),
    ("visibility", 6),
    ("queue", 7),
    ("techniques::events", 7),
    ("techniques", 8),
    ("frame", 9),
    ("view", 9),
    ("debug", 10),
    ("renderer", 10),
];

#[test]
fn modules_import_only_lower_layers_and_no_technique_imports_another() {
    ImportRules::new(LAYERS)
        .with_isolated_children("techniques")
        .assert_satisfied(concat!(env!("CARGO_MANIFEST_DIR"), "/src"));
}

#[test]
fn no_shader_outside_a_technique_imports_its_files() {
    let source_directory = std::path::Path::new(concat!(env!("CARGO_MANIFEST_DIR"), "/src"));
    let mut directories = vec![source_directory.to_owned()];
    let mut import_count = 0;
    while let Some(directory) = directories.pop() {
        for path in std::fs::read_dir(&directory).unwrap().map(|entry| entry.unwrap().path()) {
            if path.is_dir() {
                directories.push(path);
            } else if path.extension().is_some_and(|extension| extension == "wgsl") {
                let source = std::fs::read_to_string(&path).unwrap();
                for import in source.lines().filter_map(|line| line.strip_prefix("#import techniques/")) {
                    let technique = import.split('/').next().unwrap();
                    let technique_directory = source_directory.join("techniques").join(technique);
                    assert!(path.starts_with(technique_directory), "{} imports {import}", path.display());
                    import_count += 1;
                }
            }
        }
    }
    assert!(import_count > 0, "no technique's import was found");
}
