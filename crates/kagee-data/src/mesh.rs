use glam::{Vec2, Vec3, Vec4};

/// Vertices and the triangles, lines or points between them.
///
/// Every list of vertex data is either empty or as long as `positions`.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Mesh {
    /// What `indices` describes.
    pub topology: Topology,
    /// Triangles are counter-clockwise from the front.
    pub indices: Vec<u32>,
    /// Where each vertex is.
    pub positions: Vec<Vec3>,
    /// Unit normals. Without them triangles are flat-shaded, and lines and points are unlit.
    pub normals: Vec<Vec3>,
    /// The first and second UV sets; (0, 0) is an image's top left corner.
    pub uvs: [Vec<Vec2>; 2],
    /// Linear RGBA, which multiplies the albedo.
    pub colors: Vec<Vec4>,
    /// Indices into the joints of the node's skin.
    pub joints: Vec<[u16; 4]>,
    /// How much each of those joints moves the vertex; they sum to 1.
    pub weights: Vec<[f32; 4]>,
    /// How far each vertex sways, from 0 to 1. Where this is missing or negative, its height decides.
    pub sway: Vec<f32>,
    /// Shapes that the node's weights blend in.
    pub morph_targets: Vec<MorphTarget>,
}

/// What a mesh's indices describe.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Topology {
    /// Three to a triangle.
    #[default]
    Triangles,
    /// Two to a line, one pixel wide.
    Lines,
    /// One to a point, one pixel across.
    Points,
}

impl Topology {
    /// Indices in one triangle, line or point.
    pub fn corners(self) -> usize {
        match self {
            Self::Triangles => 3,
            Self::Lines => 2,
            Self::Points => 1,
        }
    }
}

/// What is added to a mesh's vertices at a weight of 1. Either list may be empty.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct MorphTarget {
    /// Its name, or nothing.
    pub name: String,
    /// Added to the positions.
    pub positions: Vec<Vec3>,
    /// Added to the normals.
    pub normals: Vec<Vec3>,
}

impl Mesh {
    /// Finds lists that do not fit together. `skin_joints` is the size of the skin that moves it.
    pub(crate) fn check(&self, skin_joints: Option<usize>) -> Result<(), String> {
        let count = self.positions.len();
        let morphs =
            self.morph_targets.iter().flat_map(|target| [target.positions.len(), target.normals.len()]);
        let lists =
            [self.normals.len(), self.uvs[0].len(), self.uvs[1].len(), self.colors.len(), self.joints.len()];
        if let Some(length) = lists
            .into_iter()
            .chain([self.sway.len()])
            .chain(morphs)
            .find(|&length| length != 0 && length != count)
        {
            return Err(format!("it has {count} positions but {length} of another attribute"));
        }
        if self.joints.len() != self.weights.len() {
            return Err("it needs both joints and weights, or neither".to_owned());
        }
        if !self.indices.len().is_multiple_of(self.topology.corners()) {
            return Err(format!("{} indices do not make whole {:?}", self.indices.len(), self.topology));
        }
        if let Some(index) = self.indices.iter().find(|&&index| index as usize >= count) {
            return Err(format!("it uses vertex {index} but has only {count}"));
        }
        let morphed = self.morph_targets.iter().flat_map(|target| &target.positions);
        if !self.positions.iter().chain(morphed).all(|position| position.is_finite()) {
            return Err("a position is not a number".to_owned());
        }
        match skin_joints.zip(self.joints.iter().flatten().max()) {
            Some((joints, &joint)) if usize::from(joint) >= joints => {
                Err(format!("it uses joint {joint} but its skin has only {joints}"))
            }
            _ => Ok(()),
        }
    }
}
