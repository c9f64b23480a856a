//! What a bake is made from, and which parts of it count.
//!
//! The key and the baker both read the list made here, so nothing can reach one and not the other.

use crate::Error;
use crate::paint::{Paint, Thumbnails};
use glam::{Affine3A, Vec3};
use kagee_data::animation::Pose;
use kagee_data::{Blend, Casts, Color, Environment, Mesh, Model, Object, Part, Receives, Role, Topology};
use std::collections::{HashMap, hash_map::Entry};
use std::sync::Arc;

/// A scene as the baker sees it.
#[derive(Clone, Debug)]
pub struct Input<'a> {
    /// The sun, the shadows and the named materials.
    pub environment: &'a Environment,
    /// One entry for each spawned copy, in order: none if it moves or is hidden.
    pub objects: Vec<Option<Still<'a>>>,
}

/// An object that stays where it is, in its model's rest pose.
#[derive(Clone, Copy, Debug)]
pub struct Still<'a> {
    /// Its model.
    pub model: &'a Arc<Model>,
    /// Its keys. Their `position`, `rotation` and `scale` are not read.
    pub object: &'a Object,
    /// Where it stands: `world_from_model`.
    pub transform: Affine3A,
}

impl<'a> Still<'a> {
    /// An object that stands where its keys say.
    pub fn new(model: &'a Arc<Model>, object: &'a Object) -> Self {
        Self { model, object, transform: object.transform() }
    }
}

/// A part that takes part in the bake, in its model's space. Copies of an object share these.
pub(crate) struct Piece {
    pub node: usize,
    pub primitive: usize,
    pub mesh: Arc<Mesh>,
    pub positions: Vec<Vec3>,
    /// Empty where the mesh has none, or nothing is baked for it.
    pub normals: Vec<Vec3>,
    pub duties: Duties,
    pub paint: Paint,
}

/// What a piece does in the bake.
#[derive(Clone, Copy)]
pub(crate) struct Duties {
    /// It stops the sun.
    pub casts: bool,
    /// It hides the sky and bounces light.
    pub occludes: bool,
    /// Light is baked for it.
    pub receives: bool,
    pub ground: bool,
    pub double_sided: bool,
}

impl Duties {
    fn of(part: &Part, mesh: &Mesh, layers: &[Casts], changes: bool) -> Self {
        let role = part.keys.role.unwrap_or_default();
        let casts = part.casts != Casts::None && layers.contains(&part.casts);
        let surface = mesh.topology == Topology::Triangles
            && part.keys.shadow_only != Some(true)
            && !matches!(part.material.blend, Some(Blend::Add | Blend::Multiply));
        // A character that happens to stand still is no more scenery than one that walks.
        let settled = role != Role::Actor || casts;
        Self {
            // The shadow of what sways, or may be reshaped by a shader, stays live. The sky that it hides hardly changes.
            casts: casts && !changes,
            occludes: surface && (casts || role == Role::Ground),
            receives: surface && settled && part.receives != Receives::None && part.keys.lightmap.is_none(),
            ground: role == Role::Ground,
            double_sided: part.material.double_sided == Some(true),
        }
    }

    /// Whether rays can hit it.
    pub fn blocks(self) -> bool {
        self.casts || self.occludes
    }
}

impl Piece {
    pub fn triangles(&self) -> &[[u32; 3]] {
        if self.mesh.topology == Topology::Triangles { self.mesh.indices.as_chunks().0 } else { &[] }
    }
}

/// An object with at least one piece.
pub(crate) struct Member {
    /// Its index in the input, which objects that take no part can shift.
    pub index: usize,
    pub world_from_model: Affine3A,
    pub tint: Color,
    pub pieces: Arc<[Piece]>,
}

impl Input<'_> {
    /// The objects that take part, with the parts in `layers` as the casters.
    pub(crate) fn members(&self, layers: &[Casts]) -> Result<Vec<Member>, Error> {
        let mut kinds: HashMap<_, Arc<[Piece]>> = HashMap::new();
        let mut thumbnails = Thumbnails::default();
        let mut members = Vec::new();
        // Printing settings is slow, and the copies of a scatter, which come in a row, share theirs.
        let mut last: Option<(_, Arc<[Piece]>)> = None;
        for (index, still) in self.objects.iter().enumerate() {
            let Some(still) = still.filter(|still| still.object.visible != Some(false)) else { continue };
            // A sprite or a map is a card whose shape only the renderer knows, so it keeps its live shadow.
            if still.model.sprite.is_some() || still.model.map.is_some() {
                continue;
            }
            let source = (Arc::as_ptr(still.model), std::ptr::from_ref(still.object));
            let pieces = match last.take().filter(|last| last.0 == source) {
                Some((_, pieces)) => pieces,
                None => match kinds
                    .entry((source.0, format!("{:?}", (still.object.shared(), &still.object.parts))))
                {
                    Entry::Occupied(kind) => kind.get().clone(),
                    Entry::Vacant(kind) => kind.insert(self.pieces(still, layers, &mut thumbnails)?).clone(),
                },
            };
            last = Some((source, pieces.clone()));
            if !pieces.is_empty() {
                let tint = still.object.tint();
                members.push(Member { index, world_from_model: still.transform, tint, pieces });
            }
        }
        check_size(&members)?;
        Ok(members)
    }

    fn pieces(
        &self,
        still: Still,
        layers: &[Casts],
        thumbnails: &mut Thumbnails,
    ) -> Result<Arc<[Piece]>, Error> {
        still.model.check()?;
        let pose = Pose::rest(still.model);
        let mut pieces = Vec::new();
        for part in Part::list(still.model, still.object, &self.environment.materials)? {
            let mesh = part.of(still.model).mesh.clone();
            let changes = part.sways(self.environment) || part.material.shader.is_some();
            let duties = Duties::of(&part, &mesh, layers, changes);
            if duties.blocks() || duties.receives {
                let (positions, normals) = pose.vertices(still.model, &part);
                pieces.push(Piece {
                    node: part.node,
                    primitive: part.primitive,
                    positions,
                    normals: if duties.receives { normals } else { Vec::new() },
                    paint: Paint::new(&part, &mesh, duties, thumbnails)?,
                    mesh,
                    duties,
                });
            }
        }
        Ok(pieces.into())
    }
}

/// The limits keep a bake within a few gigabytes of memory, and its file within what can be read back.
fn check_size(members: &[Member]) -> Result<(), Error> {
    let check = |what, limit, size: fn(&Piece) -> usize| {
        let sizes = members.iter().flat_map(|member| member.pieces.iter()).map(size);
        let count = sizes.fold(0, usize::saturating_add);
        if count > limit { Err(Error::TooLarge { what, count, limit }) } else { Ok(()) }
    };
    check("parts", 1_000_000, |_| 1)?;
    check("triangles", 20_000_000, |piece| piece.triangles().len())?;
    check("vertices", 40_000_000, |piece| piece.positions.len())
}
