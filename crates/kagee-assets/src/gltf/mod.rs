//! glTF 2.0: `.gltf` and `.glb`, and `.vrm` and `.vrma`, which extend it.
//!
//! Reading starts from the default scene and follows what that uses, so an unused buffer is never
//! opened and a texture that nothing reads is never decoded. Everything is first weighed
//! against the limits; then images, meshes and clips are decoded in parallel.
//!
//! Only a defect in what is drawn is an error. Any other that the reader meets is skipped with a notice.

mod accessor;
mod clip;
mod container;
mod cost;
mod document;
mod draco;
mod extras;
mod fault;
mod images;
mod json;
mod list;
mod material;
mod material_animation;
mod mesh;
mod meshopt;
mod node;
mod pointer;
mod primitive;
#[cfg(test)]
mod tests;
mod transmission;
mod tree;
mod vrm;

pub use cost::{MAX_MODEL_BYTES, MAX_MODEL_PARTS, MAX_MODEL_TRIANGLES};
pub use extras::{check_extras, read_extras};
pub use tree::{MAX_NODE_DEPTH, MAX_NODES};

use crate::{Error, Source};
use document::Document;
use fault::Fault;
use kagee_data::Model;

/// Reads the default scene of a glTF 2.0 file, with its buffers, its textures and the images that
/// its extras name. The file's contents decide whether it is `.gltf` or `.glb`, not its name.
pub fn read_model(source: &dyn Source, path: &str) -> Result<Model, Error> {
    let bytes = source.read(path)?;
    read(source, path, &bytes).map_err(|fault| fault.into_error(source.describe(path)))
}

fn read(source: &dyn Source, path: &str, bytes: &[u8]) -> Result<Model, Fault> {
    let (mut root, binary) = container::open(bytes)?;
    vrm::materials::migrate(&mut root);
    material::mark_animated_emissions(&mut root);
    let document = Document::new(&root, binary, source, path);
    let tree = tree::Tree::new(&document)?;
    cost::charge(&document, &tree)?;
    let extras = extras::Extras::new(&document, &tree)?;
    let primitives = primitive::Plan::new(&document, tree.meshes())?;
    let driver_nodes =
        material_animation::DriverNodes::new(&root, &tree, |index| primitives.uses_material(index));
    let (meshes, clips) =
        rayon::join(|| primitives.read(&extras), || clip::read_all(&document, &tree, &driver_nodes));
    let (meshes, materials) = meshes?;
    let mut model = Model { clips: clips?, ..node::read_all(&document, &tree, &meshes, &extras)? };
    let mut avatar = vrm::read(&document, &tree, &model, &materials)?;
    vrm::clear_bound_weights(&avatar, &mut model);
    driver_nodes.append_to(&document, &materials, &mut model, &mut avatar);
    model.avatar = avatar.into();
    model.check()?;
    root.list_defects().for_each(|defect| {
        document.notices.add(format_args!("{defect}; nothing drawn needs it, so it is ignored"))
    });
    drop((extras, primitives));
    model.notices = document.notices.into_messages(&source.describe(path));
    Ok(model)
}
