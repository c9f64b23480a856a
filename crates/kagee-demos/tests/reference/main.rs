//! Compares each demo's image and counts with those in `tests/reference` at the repository's root.
//! `scripts/update-references.sh` renews them.

mod comparison;

use comparison::Comparison;
use kagee::{Msaa, Stats, Techniques};
use kagee_test_support::{TestScene, get_repository_root};
use serde_json::{Map, Value, json};
use std::path::{Path, PathBuf};

const IMAGE_SIZE: [u32; 2] = [480, 270];

/// Declares `DEMOS` and one test for each demo, from its name and the time in seconds to render.
macro_rules! declare_demos {
    ($($name:ident: $seconds:literal),*) => {
        const DEMOS: &[(&str, f64)] = &[$((stringify!($name), $seconds)),*];

        mod matches_reference {
            $(#[test]
            fn $name() {
                super::assert_matches_reference(stringify!($name), $seconds);
            })*
        }
    };
}

// In increasing order of rendering time.
declare_demos!(forest: 2.0, portrait: 5.3, shadows: 0.0, cave: 2.0, village: 21.6, dusk: 21.6);

fn load_demo(name: &str, seconds: f64) -> TestScene {
    let (source, path) = kagee_demos::open(name).unwrap();
    TestScene::from_source(&*source, &path).with_size(IMAGE_SIZE).with_msaa(Msaa::X4).with_time(seconds)
}

fn get_reference_path(file_name: &str) -> PathBuf {
    get_repository_root().join("tests/reference").join(file_name)
}

fn read_reference_image(name: &str) -> kagee::Image {
    kagee_assets::load_image(get_reference_path(&format!("{name}.png"))).unwrap()
}

fn serialize_counts(stats: &Stats) -> Value {
    json!({ "draw_calls": stats.draw_calls, "passes": stats.passes, "reflection_views": stats.reflection_views })
}

fn assert_matches_reference(name: &str, seconds: f64) {
    let rendered = load_demo(name, seconds).render_image();
    let mut failures = Vec::new();

    let comparison = Comparison::new(&rendered.image, &read_reference_image(name));
    println!("{name}: {comparison}");
    if !comparison.is_within_tolerance() {
        let output_directory = Path::new(env!("CARGO_TARGET_TMPDIR")).join("reference");
        std::fs::create_dir_all(&output_directory).unwrap();
        rendered.save_png(&output_directory.join(format!("{name}-actual.png")));
        comparison.save_difference_image(&output_directory.join(format!("{name}-difference.png")));
        failures.push(format!("{comparison}; see {}/{name}-*.png", output_directory.display()));
    }

    let counts: Value =
        serde_json::from_slice(&std::fs::read(get_reference_path("counts.json")).unwrap()).unwrap();
    let actual_counts = serialize_counts(&rendered.stats);
    if actual_counts != counts[name] {
        failures.push(format!("expected the counts {}, got {actual_counts}", counts[name]));
    }
    assert!(
        failures.is_empty(),
        "demo `{name}` differs from its reference:\n{}\nIf that is intended, run scripts/update-references.sh.",
        failures.join("\n")
    );
}

#[test]
fn every_demo_has_a_reference_test() {
    let has_test = |name: &&str| DEMOS.iter().any(|demo| demo.0 == *name);
    assert!(kagee_demos::NAMES.iter().all(has_test), "DEMOS must list each of {:?}", kagee_demos::NAMES);
}

/// Checks the tolerance itself. Counts are not compared, so the images alone must detect each technique.
#[test]
fn disabling_any_technique_of_the_demos_exceeds_the_tolerance() {
    let (mut used, mut detected) = (Techniques::empty(), Techniques::empty());
    for &(name, seconds) in DEMOS {
        let demo = load_demo(name, seconds);
        let mut fixture = demo.spawn_scene().0;
        let baseline = fixture.render_image();
        let demo_techniques = fixture.renderer.techniques();
        used |= demo_techniques;
        for technique in demo_techniques - detected {
            fixture.renderer.restart(technique).unwrap();
            fixture = demo.spawn_into(fixture).0;
            let comparison = Comparison::new(&fixture.render_image().image, &baseline.image);
            println!("{name} without {technique:?}: {comparison}");
            detected.set(technique, !comparison.is_within_tolerance());
        }
    }
    assert!(!used.is_empty() && detected == used, "no reference image detects {:?}", used - detected);
}

#[test]
#[ignore = "overwrites the references; scripts/update-references.sh runs it"]
fn update_references() {
    let mut counts = Map::new();
    for &(name, seconds) in DEMOS {
        let rendered = load_demo(name, seconds).render_image();
        let png = kagee_offscreen::png(&rendered.image).unwrap();
        std::fs::write(get_reference_path(&format!("{name}.png")), png).unwrap();
        counts.insert(name.to_owned(), serialize_counts(&rendered.stats));
    }
    counts.sort_keys();
    std::fs::write(get_reference_path("counts.json"), format!("{:#}\n", Value::Object(counts))).unwrap();
}
