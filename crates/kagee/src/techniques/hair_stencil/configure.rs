//! Turns the `show_through` and `face` keys into shader defs, batch tags and instance fields.

use super::{HairStencil, HeadRole};
use crate::Error;
use crate::gpu::{TextureEncoding, name_binding};
use crate::mesh::instance_data;
use crate::pipeline::ShaderDefs;
use crate::scene::{BatchKey, Placement, PrefabBuilder, RenderPrimitive, Resources};
use glam::{Affine3A, Vec3};
use kagee_data::{Bounds, Color, Face, HeadPart, ImageRef, Mesh, Part, ShowMethod, ShowThrough};
use std::collections::BTreeSet;

/// Packs the direction of `vector` into three signed bytes.
fn pack_direction(vector: Vec3) -> u32 {
    let components = (vector.normalize_or_zero() * 127.0).round().extend(0.0);
    u32::from_le_bytes(components.to_array().map(|value| (value as i8).cast_unsigned()))
}

/// Returns the palette joints that influence `mesh`, which bound it more tightly than the whole palette does.
fn find_used_joints(mesh: &Mesh) -> Vec<u16> {
    let influences = mesh.joints.iter().flatten().zip(mesh.weights.iter().flatten());
    let joints: BTreeSet<u16> =
        influences.filter(|(_, weight)| **weight != 0.0).map(|(&joint, _)| joint).collect();
    joints.into_iter().collect()
}

/// Binds `image` as `names[0]`, and a clamping sampler as `names[1]`.
fn bind_image(
    resources: &mut Resources,
    key: &mut BatchKey,
    names: [&'static str; 2],
    image: &ImageRef,
) -> Result<(), Error> {
    let texture = resources.textures.get_texture(&resources.gpu, image.loaded()?, TextureEncoding::Linear)?;
    key.bindings.push(name_binding(names[0], &texture));
    key.bindings.push(name_binding(names[1], &resources.textures.clamped_sampler));
    key.enable_uvs();
    Ok(())
}

fn get_show_method(settings: Option<&ShowThrough>) -> ShowMethod {
    match settings {
        // Fading needs blending, which `order` does not have.
        Some(settings) if settings.method == ShowMethod::Order && settings.fade => ShowMethod::Stencil,
        Some(settings) => settings.method,
        None => ShowMethod::None,
    }
}

fn get_head_role(
    head: HeadPart,
    method: ShowMethod,
    face: Option<&Face>,
    key: &BatchKey,
) -> Option<HeadRole> {
    let uses_stencil = !matches!(method, ShowMethod::None | ShowMethod::Offset);
    let has_fringe = face.is_some_and(|face| face.fringe > 0.0) && (head.hair || !key.is_translucent());
    let role = HeadRole {
        is_shown: head.shown && uses_stencil,
        is_hair: head.hair && (uses_stencil || has_fringe),
        has_fringe_shadow: has_fringe && !head.shown,
        method,
    };
    (role.is_shown || role.is_hair || role.has_fringe_shadow).then_some(role)
}

impl HairStencil {
    pub(super) fn configure_head(&self, builder: &mut PrefabBuilder) -> Result<(), Error> {
        let source = builder.source;
        let face_parts = builder.parts.iter().filter(|part| part.head.face);
        let face_bounds =
            Bounds::of(face_parts.flat_map(|part| source.rest_pose.vertices(&source.model, part).0));
        for primitive in builder.primitives.iter_mut() {
            let part = &builder.parts[primitive.part_index];
            let model_from_mesh = match primitive.placement {
                Placement::Node(node_from_mesh) => {
                    source.rest_pose.model_from_node()[part.node] * node_from_mesh
                }
                Placement::Skinned(_) => Affine3A::IDENTITY,
                Placement::Sprite(_) | Placement::Custom => continue,
            };
            if part.head == HeadPart::default() {
                continue;
            }
            let show_through =
                part.keys.show_through.as_ref().filter(|settings| settings.method != ShowMethod::None);
            let face =
                part.keys.face.as_ref().filter(|face| face.enabled && (part.head.face || part.head.hair));
            primitive.key.defs |= ShaderDefs::SKIN_TINT.when(part.head.face && part.material.skin.is_none());
            if let Some(role) = get_head_role(part.head, get_show_method(show_through), face, &primitive.key)
            {
                primitive.key.tags.insert(role);
                if primitive.key.defs.contains(ShaderDefs::SKIN) {
                    primitive.bounding_joints = find_used_joints(&primitive.key.mesh.source);
                }
            }
            if let Some(settings) = show_through {
                self.configure_show_through(builder.resources, primitive, part, settings)?;
            }
            if let Some(face) = face {
                self.write_face_field(primitive, face, face_bounds, model_from_mesh);
                if part.head.face && primitive.key.defs.contains(ShaderDefs::NORMALS) {
                    self.enable_face_shading(builder.resources, &mut primitive.key, face)?;
                }
            }
        }
        Ok(())
    }

    fn configure_show_through(
        &self,
        resources: &mut Resources,
        primitive: &mut RenderPrimitive,
        part: &Part,
        settings: &ShowThrough,
    ) -> Result<(), Error> {
        if part.head.shown {
            let is_unblended = settings.method == ShowMethod::Order;
            let uses_offset = settings.method == ShowMethod::Offset;
            let color = settings.color.filter(|_| !is_unblended);
            let [red_green, blue_alpha] =
                instance_data::pack_color(color.map_or(Color::CLEAR, |color| color.with_alpha(1.0)));
            let opacity = if is_unblended { 1.0 } else { settings.opacity * color.map_or(1.0, Color::alpha) };
            let offset_or_fade = if uses_offset { settings.distance } else { f32::from(settings.fade) };
            let texel = [red_green, blue_alpha, opacity.to_bits(), offset_or_fade.to_bits()];
            primitive.set_instance_field(self.show_through_field, &[texel]);
            primitive.key.defs |= self.defs.depth_offset.when(uses_offset);
        }
        if let Some(mask) = settings.mask.as_ref().filter(|_| part.head.masked) {
            bind_image(resources, &mut primitive.key, ["head_mask", "head_mask_sampler"], mask)?;
            primitive.key.defs |= self.defs.mask
                | self.defs.mask_part.when(part.head.shown)
                | self.defs.mask_hair.when(part.head.hair);
        }
        Ok(())
    }

    /// `face_bounds` is in model space, in the rest pose.
    fn write_face_field(
        &self,
        primitive: &mut RenderPrimitive,
        face: &Face,
        face_bounds: Bounds,
        model_from_mesh: Affine3A,
    ) {
        let mesh_from_model = Some(model_from_mesh.inverse()).filter(Affine3A::is_finite).unwrap_or_default();
        // A face is the front of a head that is about as deep as it is wide.
        let head_radius = face_bounds.half().x.max(face_bounds.half().z);
        let centre = Vec3::from(face_bounds.centre()).with_z(face_bounds.max.z - head_radius);
        let [forward, up] =
            [Vec3::Z, Vec3::Y].map(|axis| pack_direction(mesh_from_model.transform_vector3(axis)));
        let texels = [
            bytemuck::cast(mesh_from_model.transform_point3(centre).extend(face.fringe)),
            [forward, up, pack_direction(face.light.unwrap_or_default()), 0],
        ];
        primitive.set_instance_field(self.face_field, &texels);
    }

    fn enable_face_shading(
        &self,
        resources: &mut Resources,
        key: &mut BatchKey,
        face: &Face,
    ) -> Result<(), Error> {
        key.defs -= ShaderDefs::FACETED;
        key.defs |= self.defs.face | ShaderDefs::NORMAL_OVERRIDE;
        if let Some(shadow_map) = &face.shadow_map {
            bind_image(resources, key, ["face_map", "face_map_sampler"], shadow_map)?;
            key.defs |= self.defs.face_map;
        }
        Ok(())
    }
}
