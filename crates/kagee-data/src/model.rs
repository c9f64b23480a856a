use crate::avatar::Avatar;
use crate::{Error, Lens, Material, Mesh, Object, Sprite, animation::Clip, map::TileMap};
use glam::{Affine3A, Quat, Vec3};
use std::sync::Arc;

/// A tree of nodes with the meshes, skins and clips that go with it: one glTF scene, or one shape.
///
/// Cloning is cheap, as meshes, images and clips are shared.
#[derive(Clone, Debug, Default)]
pub struct Model {
    /// Every node, each after its parent.
    pub nodes: Vec<Node>,
    /// The skeletons that nodes refer to.
    pub skins: Vec<Skin>,
    /// Its animations.
    pub clips: Vec<Arc<Clip>>,
    /// The cameras that it was saved with.
    pub cameras: Vec<ModelCamera>,
    /// What makes it a character, if it is one.
    pub avatar: Arc<Avatar>,
    /// Set by [`Sprite::into_model`]: the model is these frames on a card.
    pub sprite: Option<Arc<Sprite>>,
    /// Set by [`TileMap::into_model`]: the model is this map's tiles.
    pub map: Option<Arc<TileMap>>,
    /// What its file has that was skipped, each with the file's name and the cause. A map keeps its own.
    pub notices: Vec<String>,
}

/// A place in a model: a joint, or something to draw, or both.
#[derive(Clone, Debug)]
pub struct Node {
    /// Its name, or nothing.
    pub name: String,
    /// Its parent's index, which is below its own.
    pub parent: Option<usize>,
    /// At rest, relative to its parent.
    pub translation: Vec3,
    /// At rest, relative to its parent.
    pub rotation: Quat,
    /// At rest, relative to its parent.
    pub scale: Vec3,
    /// What is drawn here.
    pub primitives: Vec<Primitive>,
    /// The skin that moves those primitives, in place of this node's own transform.
    pub skin: Option<usize>,
    /// At rest, the weight of each of the primitives' morph targets. Missing ones are 0.
    pub weights: Vec<f32>,
    /// Keys that the artist set for this node and everything under it.
    pub extras: Option<Box<Object>>,
}

impl Default for Node {
    fn default() -> Self {
        Self {
            name: String::new(),
            parent: None,
            translation: Vec3::ZERO,
            rotation: Quat::IDENTITY,
            scale: Vec3::ONE,
            primitives: Vec::new(),
            skin: None,
            weights: Vec::new(),
            extras: None,
        }
    }
}

/// A mesh with its material. Primitives that share both allocations are drawn together.
#[derive(Clone, Debug, Default)]
pub struct Primitive {
    /// Its geometry.
    pub mesh: Arc<Mesh>,
    /// How it looks.
    pub material: Arc<Material>,
    /// The name that `parts` knows the mesh by.
    pub mesh_name: String,
    /// The name that `parts` knows the material by.
    pub material_name: String,
    /// Keys that the artist set on the mesh or its material.
    pub extras: Option<Arc<Object>>,
}

/// The joints that bend a mesh.
#[derive(Clone, Debug, Default)]
pub struct Skin {
    /// Each joint's node, and its inverse bind matrix: `joint_from_mesh`.
    pub joints: Vec<(usize, Affine3A)>,
}

/// A camera saved in a model. It looks down its node's −Z.
#[derive(Clone, Copy, Debug)]
pub struct ModelCamera {
    /// The node that carries it.
    pub node: usize,
    /// Its projection.
    pub lens: Lens,
}

impl From<Mesh> for Model {
    fn from(mesh: Mesh) -> Self {
        Self::of_mesh(mesh, Material::default())
    }
}

impl Model {
    /// A model of one mesh.
    pub fn of_mesh(mesh: Mesh, material: Material) -> Self {
        let primitive = Primitive { mesh: mesh.into(), material: material.into(), ..Primitive::default() };
        Self { nodes: vec![Node { primitives: vec![primitive], ..Node::default() }], ..Self::default() }
    }

    /// The index of the node called `name`, or else of that humanoid bone, such as `leftHand`.
    pub fn node(&self, name: &str) -> Result<usize, Error> {
        let names = self.nodes.iter().map(|node| node.name.as_str());
        let bone = self.avatar.humanoid.bone(name).filter(|_| !names.clone().any(|other| other == name));
        bone.map_or_else(|| find("joint", name, names), Ok)
    }

    /// The index of the clip called `name`.
    pub fn clip(&self, name: &str) -> Result<usize, Error> {
        find("clip", name, self.clips.iter().map(|clip| clip.name.as_str()))
    }

    /// Finds an index out of range, or lists that do not fit together. Whatever takes a model from
    /// outside calls this once; everything else may then index freely.
    pub fn check(&self) -> Result<(), Error> {
        let nodes = self.nodes.len();
        let joints = self.skins.iter().flat_map(|skin| &skin.joints).map(|joint| joint.0);
        if let Some(node) =
            joints.chain(self.cameras.iter().map(|camera| camera.node)).find(|&node| node >= nodes)
        {
            return Err(Error::Model(format!(
                "a skin or camera uses node {node}, but there are only {nodes}"
            )));
        }
        // An instanced mesh stands on thousands of nodes, and is read once.
        let mut checked = std::collections::HashSet::new();
        for (index, node) in self.nodes.iter().enumerate() {
            let at = |problem: String| Error::Model(format!("node {index} {:?}: {problem}", node.name));
            if node.parent.is_some_and(|parent| parent >= index) {
                return Err(at("its parent must come before it".to_owned()));
            }
            if !(node.translation.is_finite() && node.rotation.is_finite() && node.scale.is_finite()) {
                return Err(at("its transform is not a number".to_owned()));
            }
            let skin = node
                .skin
                .map(|skin| self.skins.get(skin).ok_or_else(|| at(format!("there is no skin {skin}"))));
            let joints = skin.transpose()?.map(|skin| skin.joints.len());
            for primitive in &node.primitives {
                if checked.insert((Arc::as_ptr(&primitive.mesh), joints)) {
                    primitive.mesh.check(joints).map_err(at)?;
                }
            }
        }
        self.avatar.check(self)?;
        self.clips.iter().try_for_each(|clip| clip.check(self))
    }
}

/// An exact match wins; failing that, one in another case.
pub(crate) fn find<'a>(
    kind: &'static str,
    name: &str,
    names: impl Iterator<Item = &'a str> + Clone,
) -> Result<usize, Error> {
    let exact = names.clone().position(|other| other == name);
    exact.or_else(|| names.clone().position(|other| other.eq_ignore_ascii_case(name))).ok_or_else(|| {
        let known = names.filter(|name| !name.is_empty()).map(str::to_owned).collect();
        Error::Unknown { kind, name: name.to_owned(), known }
    })
}
