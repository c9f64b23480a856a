//! The unit that each copy of a prefab inserts into a batch, and how a part's settings become one.

use super::{BatchKey, Resources, SpriteQuad, Tags};
use crate::Error;
use crate::atlas::AtlasAllocation;
use crate::cache::ArcByAddress;
use crate::gpu::Texel;
use crate::material::MaterialOverride;
use crate::mesh::instance_data;
use crate::pipeline::{InstanceField, ShaderDefs};
use glam::Affine3A;
use kagee_data::{
    Billboard, Blend, Color, Filter, Material, Mesh, Model, Part, Role, Shading, Shape, Sprite, Topology,
};
use std::sync::{Arc, LazyLock};

/// An outline wider than this many pixels or texels needs a second ring of atlas samples.
const WIDE_OUTLINE_THRESHOLD: f32 = 4.0;

/// How a primitive's transform follows its object.
pub(crate) enum Placement {
    /// It moves with its node. The value is `node_from_mesh`.
    Node(Affine3A),
    /// It is skinned by the joint palette, and then transformed by this.
    Skinned(Affine3A),
    /// A sprite, or a map's tiles.
    Sprite(SpriteQuad),
    /// A technique places it in `write_instances`. It takes no tint and is outside the object's bounds.
    Custom,
}

/// A mesh, a material and a placement.
pub(crate) struct RenderPrimitive {
    /// The batch key of an opaque copy with a positive determinant.
    pub key: BatchKey,
    /// The index of its first part in `PrefabBuilder::parts`.
    pub part_index: usize,
    /// The model's node, and the index among that node's primitives.
    pub node: usize,
    pub node_primitive: usize,
    pub placement: Placement,
    pub color: Color,
    pub flash: Option<Color>,
    /// Replaces a colour that is plain white.
    pub default_color: Option<Color>,
    /// Techniques' values that may differ within a batch.
    pub tags: Tags,
    /// Whether `write_instances` runs for objects that have this primitive.
    pub has_instance_hooks: bool,
    /// Whether it is written again whenever its object's clip advances, even if the pose is unchanged.
    pub follows_clip_time: bool,
    /// The palette joints that bound a skinned primitive. If empty, all of them do.
    pub bounding_joints: Vec<u16>,
    /// How expressions change its material, and the offset of the instance field that holds the result.
    pub(super) material_override: Option<(MaterialOverride, usize)>,
    /// Whether it is sorted by its object's depth, and then by its order in the prefab.
    pub(super) sorts_with_object: bool,
    /// In a 2D scene a sprite casts a shadow only if `casts` is set explicitly.
    pub(super) casts_in_2d: bool,
    /// The initial instance data after the first `instance_data::BASE_LENGTH` texels.
    pub(super) extra_texels: Vec<Texel>,
    /// The offsets of its instance data and of its list of morph weights, in an object's block.
    pub(super) data_offset: u32,
    pub(super) morph_list_offset: u32,
}

impl RenderPrimitive {
    pub fn new(key: BatchKey, placement: Placement, color: Color) -> Self {
        Self {
            key,
            part_index: 0,
            node: 0,
            node_primitive: 0,
            placement,
            color,
            flash: None,
            default_color: None,
            tags: Tags::default(),
            has_instance_hooks: false,
            follows_clip_time: false,
            bounding_joints: Vec::new(),
            material_override: None,
            sorts_with_object: false,
            casts_in_2d: false,
            extra_texels: Vec::new(),
            data_offset: 0,
            morph_list_offset: 0,
        }
    }

    /// Completes `key`, which has only a mesh and a material, from the settings of `part`.
    pub(super) fn from_part(
        resources: &Resources,
        mut key: BatchKey,
        part: &Part,
        placement: Placement,
        color: Color,
    ) -> Result<Self, Error> {
        let has_triangles = key.mesh.source.topology == Topology::Triangles;
        let has_normals = key.defs.contains(ShaderDefs::NORMALS);
        key.is_drawn = part.keys.shadow_only != Some(true);
        key.is_ground = part.keys.role == Some(Role::Ground);
        key.is_occluder = part.occluder;
        key.is_reflected = part.reflected;
        key.is_outlined =
            has_triangles && key.atlas_page.is_none() && key.is_drawn && key.material.outline.is_some();
        // MToon, and a material that sets `depth_write` or `order`, specify their own blending.
        key.has_opaque_texels = part.material.blend == Some(Blend::Alpha)
            && part.material.depth_write.is_none()
            && part.material.order.is_none()
            && !key.defs.intersects(ShaderDefs::MTOON_MATERIAL | ShaderDefs::SPRITE)
            && !key.mesh.is_planar();
        if has_triangles && !key.is_tile_map {
            key.casts = part.casts;
        }
        if has_triangles && key.is_drawn {
            key.receives = part.receives;
        }
        if !has_triangles && !has_normals {
            key.defs -= ShaderDefs::TOON | ShaderDefs::RIM | ShaderDefs::HIGHLIGHT;
        }
        if !has_normals {
            key.defs -= ShaderDefs::OUTLINE_BY_NORMALS;
        }
        let mut primitive = Self {
            node: part.node,
            node_primitive: part.primitive,
            flash: part.flash,
            casts_in_2d: part.keys.casts.is_some(),
            ..Self::new(key, placement, color)
        };
        if primitive.key.is_outlined {
            primitive.key.mesh.create_outline_normals(&resources.gpu)?;
            primitive.reserve_texels(instance_data::FOOT + 1);
        }
        Ok(primitive)
    }

    /// Returns the primitive of a model that is a sprite or a tile map, or `None` for any other model.
    pub(super) fn from_sprite(
        resources: &mut Resources,
        model: &Model,
        part: &Part,
    ) -> Result<Option<Self>, Error> {
        let (frames, texels_per_metre, has_soft_alpha) = match (&model.sprite, &model.map) {
            (Some(sprite), _) => {
                (&sprite.frames[..], Sprite::PIXELS_PER_UNIT, SpriteQuad::has_soft_alpha(sprite))
            }
            (_, Some(map)) => (map.frames(), map.tile_width(), true),
            _ => return Ok(None),
        };
        let is_tile_map = model.map.is_some();
        Error::check_value(is_tile_map || !frames.is_empty(), "sprite", "at least one frame", frames.len())?;
        let quad =
            SpriteQuad::new(&resources.gpu, &mut resources.atlas, frames, &part.keys, texels_per_metre)?;
        let billboard = part.keys.billboard.filter(|_| !is_tile_map).unwrap_or_default();
        let default_shading = if billboard == Billboard::None { Shading::Unlit } else { Shading::Toon };
        let material = Material {
            texture: None,
            emission_texture: None,
            shading: part.material.shading.or(Some(default_shading)),
            blend: part.material.blend.filter(|blend| matches!(blend, Blend::Add | Blend::Multiply)),
            ..(*part.material).clone()
        };
        let mut key = create_sprite_key(resources, &material, &quad.allocation)?;
        key.is_tile_map = is_tile_map;

        // Pixel art is fully opaque or fully transparent, so in 3D it needs no sorting and can write depth.
        let is_blended = has_soft_alpha
            || part.keys.filter == Some(Filter::Linear)
            || part.material.blend == Some(Blend::Alpha)
            || key.defs.contains(ShaderDefs::SOFT_ALPHA);
        key.defs -= ShaderDefs::CUTOUT;
        key.defs |=
            if is_blended { ShaderDefs::SOFT_ALPHA | ShaderDefs::TRANSLUCENT } else { ShaderDefs::CUTOUT };

        let (outline_metres, outline_pixels) = key.material.get_outline_margin();
        let is_wide_outline = outline_pixels > WIDE_OUTLINE_THRESHOLD
            || outline_metres > WIDE_OUTLINE_THRESHOLD * quad.metres_per_texel;
        key.defs |= ShaderDefs::BILLBOARD.when(billboard != Billboard::None)
            | ShaderDefs::BILLBOARD_TILT.when(billboard == Billboard::Camera)
            | ShaderDefs::SPRITE_OUTLINE.when(!is_tile_map && key.material.outline.is_some())
            | ShaderDefs::WIDE_OUTLINE.when(is_wide_outline);
        Self::from_part(resources, key, part, Placement::Sprite(quad), part.color).map(Some)
    }

    /// Reserves a technique's instance field, and sets its initial value.
    pub fn set_instance_field(&mut self, field: InstanceField, texels: &[Texel]) {
        self.reserve_texels(field.offset + field.texel_count);
        self.extra_texels[field.offset - instance_data::BASE_LENGTH..][..texels.len()]
            .copy_from_slice(texels);
    }

    /// Grows the instance data to at least `length` texels. It is only as long as its last field needs.
    pub(super) fn reserve_texels(&mut self, length: usize) {
        let extra_count = self.extra_texels.len().max(length - instance_data::BASE_LENGTH);
        self.extra_texels.resize(extra_count, [0; 4]);
    }

    /// Selects the LOD chain that preserves the attributes which the final shader defs read.
    pub(super) fn select_lod_chain(&mut self, resources: &Resources) -> Result<(), Error> {
        if self.key.is_drawn {
            // Baked light may be added later, and uses the second UV set.
            let baked_light_defs = ShaderDefs::UVS.when(!self.key.mesh.source.uvs[1].is_empty());
            let lod_chain = self.key.mesh.get_lod_chain(&resources.gpu, self.key.defs | baked_light_defs)?;
            self.key.lod_chain = Some(ArcByAddress(lod_chain));
        }
        Ok(())
    }
}

/// Returns the batch key of a quad that shows the frames of `allocation`.
pub(crate) fn create_sprite_key(
    resources: &mut Resources,
    material: &Material,
    allocation: &AtlasAllocation,
) -> Result<BatchKey, Error> {
    static QUAD: LazyLock<Arc<Mesh>> = LazyLock::new(|| Arc::new(Shape::Quad.mesh()));
    let material = resources.get_material(material)?;
    let mesh = resources.get_subdivided_mesh(&QUAD, material.subdivisions)?;
    let mut key = BatchKey::new(ArcByAddress(mesh), ArcByAddress(material));
    key.defs |= ShaderDefs::SPRITE;
    key.atlas_page = Some(ArcByAddress(allocation.page.clone()));
    Ok(key)
}
