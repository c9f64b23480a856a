use crate::pages::Page;
use kagee::{Msaa, Renderer};
use kagee_assets::{Error, Source};
use kagee_offscreen::{Canvas, Gpu};
use kagee_scene::{Scene, Stage};
use kagee_test_macros::requires;
use kagee_test_support::get_data_path;
use std::sync::Arc;

const SIZE: [u32; 2] = [320, 180];

/// File names in the examples, and the demo file that is substituted for each.
const DEMO_SUBSTITUTES: &[(&str, &str)] = &[
    ("hero.glb", "heroine.glb"),
    ("heroine.vrm", "heroine.glb"),
    ("hero.png", "heroine.png"),
    ("wood.tmx", "forest.tmx"),
];

/// Substitutes under `../shared/data`, for formats that the demos do not use.
const DATA_SUBSTITUTES: &[(&str, &str)] = &[
    ("hero.vrm", "vrm/humanoid/Farmgurl.vrm"),
    ("idle.vrma", "vrma/idle_loop.vrma"),
    ("hero.aseprite", "aseprite/asefile/layers_and_tags.aseprite"),
    ("tree.aseprite", "aseprite/asefile/layers_and_tags.aseprite"),
];

struct Example<'a> {
    page: &'a Page,
    scene: &'a str,
}

impl Source for Example<'_> {
    fn read(&self, path: &str) -> Result<Arc<[u8]>, Error> {
        let name = path.trim_start_matches("art/");
        let find_substitute =
            |table: &[(&str, &'static str)]| table.iter().find(|row| row.0 == name).map(|row| row.1);
        let mut inline_files = self.page.iterate_files().chain([("scene.toml", self.scene)]);
        if let Some((_, text)) = inline_files.find(|file| file.0 == name) {
            return Ok(text.as_bytes().into());
        }
        if name == "game.ldtk" {
            return Ok(include_bytes!("game.ldtk").as_slice().into());
        }
        if let Some(file) = find_substitute(DATA_SUBSTITUTES) {
            return Ok(std::fs::read(get_data_path(file)).unwrap().into());
        }
        kagee_demos::open(kagee_demos::NAMES[0])
            .unwrap()
            .0
            .read(find_substitute(DEMO_SUBSTITUTES).unwrap_or(name))
    }
}

fn render_example(gpu: &Gpu, example: &Example) -> Result<(), Box<dyn std::error::Error>> {
    let table: toml::Table = example.scene.parse()?;
    // A Cargo.toml.
    if table.contains_key("dependencies") {
        return Ok(());
    }
    let scene = Scene::read(example, "scene.toml")?;
    let mut renderer = Renderer::new(&gpu.device, &gpu.queue)?;
    let stage = Stage::new(&scene, &mut renderer)?;
    if scene.object_count() == 0 {
        return Ok(());
    }
    let mut canvas = Canvas::new(gpu, &renderer, SIZE, Msaa::Off)?;
    stage.seek(&mut renderer, 1.0)?;
    canvas.draw(&mut renderer, &stage.camera(SIZE[0] as f32 / SIZE[1] as f32))?;
    let image = canvas.read()?;
    let is_blank = image.rgba().chunks(4).all(|pixel| image.rgba().starts_with(pixel));
    if is_blank { Err("the image is a single colour".into()) } else { Ok(()) }
}

#[test]
fn every_self_contained_toml_example_renders() {
    assert_examples_render(false);
}

#[requires(shared_data)]
#[test]
fn every_toml_example_that_uses_shared_data_renders() {
    assert_examples_render(true);
}

/// Renders either the examples that refer to a file of `DATA_SUBSTITUTES`, or all the others.
fn assert_examples_render(uses_shared_data: bool) {
    let gpu = Gpu::open().unwrap();
    let (mut count, mut failures) = (0, Vec::new());
    for page in Page::read_all() {
        let mut scene = String::new();
        for block in page.iterate_blocks("toml") {
            if block.directive != "continued" {
                scene.clear();
            }
            scene += &block.text;
            let location = format!("{}:{}", page.get_relative_path(), block.line);
            if DATA_SUBSTITUTES.iter().any(|row| scene.contains(row.0)) != uses_shared_data {
                continue;
            }
            count += 1;
            let failure = render_example(&gpu, &Example { page: &page, scene: &scene }).err();
            failures.extend(failure.map(|error| format!("{location}: {error}")));
        }
    }
    assert!(count > 0 && failures.is_empty(), "of {count} examples, these fail:\n{}", failures.join("\n"));
}
