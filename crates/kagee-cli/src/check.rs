//! `kagee check`. Loading a scene finds its problems; for a model, this also lists the names that scene
//! files can use.

use crate::{Error, Input, arguments::Check, terminal};
use kagee::{Model, Topology};
use std::collections::BTreeSet;

pub fn run(options: &Check) -> Result<(), Error> {
    let scene = Input::new(&options.input)?.load()?;
    let name = options.input.display();
    let Some(model) = scene.bare_model() else {
        let baked = if scene.is_baked() { ", with baked light" } else { "" };
        let count = scene.object_count();
        let objects = if count == 1 { "object" } else { "objects" };
        return terminal::print(&format!("{name}: no problems; {count} {objects}{baked}"));
    };
    if let Some([width, height]) = scene.own_size() {
        let of_sprite = model.sprite.iter().map(|sprite| format!(", frames: {}", sprite.frames.len()));
        let of_map =
            model.map.iter().map(|map| format!(", tiles of {} × {}", map.grid().cell.x, map.grid().cell.y));
        let more: String = of_sprite.chain(of_map).collect();
        return terminal::print(&format!(
            "{name}: no problems; {width} × {height} pixels{more}{}",
            contents(model)
        ));
    }
    let meshes = model.nodes.iter().flat_map(|node| &node.primitives).map(|primitive| &primitive.mesh);
    let triangles: usize =
        meshes.filter(|mesh| mesh.topology == Topology::Triangles).map(|mesh| mesh.indices.len() / 3).sum();
    let bounds = scene.bounds();
    let size = if bounds.is_empty() { Default::default() } else { bounds.half() * 2.0 };
    let summary = format!(
        "{name}: no problems; {triangles} triangles, {:.2} × {:.2} × {:.2} m",
        size.x, size.y, size.z
    );
    terminal::print(&(summary + &contents(model)))
}

fn contents(model: &Model) -> String {
    let drawn = || model.nodes.iter().filter(|node| !node.primitives.is_empty());
    let primitives = || drawn().flat_map(|node| &node.primitives);
    let joints = model.skins.iter().flat_map(|skin| &skin.joints).map(|joint| &model.nodes[joint.0].name);
    let morphs = primitives().flat_map(|primitive| &primitive.mesh.morph_targets).map(|target| &target.name);
    let clips = model.clips.iter().map(|clip| format!("{:?} ({:.2} s)", clip.name, clip.duration));
    let expressions = model.avatar.expressions.iter().filter(|expression| !expression.is_empty());
    let lists = [
        ("materials", quoted(primitives().map(|primitive| &primitive.material_name))),
        ("meshes", quoted(primitives().map(|primitive| &primitive.mesh_name))),
        ("nodes", quoted(drawn().map(|node| &node.name))),
        ("joints", quoted(joints)),
        ("humanoid bones", quoted(model.avatar.humanoid.bones.keys())),
        ("expressions", quoted(expressions.map(|expression| &expression.name))),
        ("morph targets", quoted(morphs)),
        (if model.sprite.is_some() { "tags" } else { "clips" }, clips.collect()),
        ("frames", quoted(model.sprite.iter().flat_map(|sprite| &sprite.frame_names))),
        ("slices", quoted(model.sprite.iter().flat_map(|sprite| &sprite.slices).map(|slice| &slice.name))),
        ("layers", quoted(model.map.iter().flat_map(|map| map.layers()).map(|layer| &layer.name))),
        ("objects", quoted(model.map.iter().flat_map(|map| map.objects()).map(|object| &object.name))),
    ];
    let filled = lists.iter().filter(|(_, names)| !names.is_empty());
    filled.map(|(title, names)| format!("\n{title}:\n  {}", names.join("\n  "))).collect()
}

/// Each name once, in quotes that show its spaces and keep control characters from the terminal.
fn quoted<'a>(names: impl Iterator<Item = &'a String>) -> Vec<String> {
    let names: BTreeSet<_> = names.filter(|name| !name.is_empty()).collect();
    names.into_iter().map(|name| format!("{name:?}")).collect()
}
