//! Turns an object's state into instance data in the data texture, and instances in batches.

use super::batch::InstanceLocation;
use super::object::DirtyFlags;
use super::tile_map::TileMapPlacement;
use super::{
    BatchInstance, BatchKey, Batches, InstanceContext, ObjectKey, ObjectWriter, PlacedInstance, Placement,
    RenderPrimitive, SceneHooks, SceneObject, SceneOrientation,
};
use crate::culling::{SortClass, SortOrder};
use crate::gpu::DataTexture;
use crate::mesh::instance_data;
use crate::pipeline::ShaderDefs;
use glam::{Affine3A, Mat3A, Vec2, Vec3, Vec3A, Vec4};
use kagee_data::{Bounds, Casts, Color};

/// What, besides its prefab, selects an instance's batch.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct InstanceVariant {
    flips_winding: bool,
    is_faded: bool,
    /// Whether the object's own tint is translucent, as opposed to this primitive's colour.
    is_object_faded: bool,
    technique_bits: u32,
}

/// The parts of the scene that writing an object changes.
pub(super) struct InstanceWriter<'a, H> {
    pub data: &'a mut DataTexture,
    pub hooks: &'a mut H,
    pub batches: &'a mut Batches,
    pub orientation: &'a SceneOrientation,
    /// Locations that the object no longer uses, for the scene to remove.
    pub released: &'a mut Vec<InstanceLocation>,
    pub placed: &'a mut Vec<PlacedInstance>,
}

impl<H: SceneHooks> InstanceWriter<'_, H> {
    /// Updates the instance data and the batches of `object` for the changes in `flags`.
    pub fn write_object(&mut self, key: ObjectKey, object: &mut SceneObject, flags: DirtyFlags) {
        if !object.is_shown {
            return object.release_instances(self.released);
        }
        if flags.intersects(DirtyFlags::POSE | DirtyFlags::ALL_DATA) {
            self.write_joint_palette(object);
        }
        let has_material_overrides = !object.prefab.source.model.avatar.materials.is_empty();
        if flags.intersects(DirtyFlags::COLOR | DirtyFlags::ALL_DATA)
            || has_material_overrides && flags.contains(DirtyFlags::POSE)
        {
            self.write_colors(object, flags.contains(DirtyFlags::ALL_DATA));
        }
        if flags == DirtyFlags::COLOR && object.tile_chunks.is_none() {
            return;
        }
        let mut bounds = self.place_instances(object);
        if object.has_instance_hooks || object.prefab.has_instance_hooks {
            let orientation = self.orientation;
            let mut writer =
                ObjectWriter { key, object, orientation, bounds, instances: self.placed, data: self.data };
            self.hooks.write_instances(&mut writer);
            bounds = writer.bounds;
        }
        object.bounds = bounds;
        self.store_instances(key, object);
    }

    fn write_joint_palette(&mut self, object: &mut SceneObject) {
        let Some(palette_offset) = object.prefab.palette_offset else { return };
        let joints = &object.prefab.source.skeleton.palette;
        let model_from_node = object.pose().model_from_node();
        let texels = self.data.edit(object.block.start + palette_offset, joints.len() * 3);
        let mut bounds = Bounds::EMPTY;
        for (joint, rows) in joints.iter().zip(texels.as_chunks_mut().0) {
            let skin_matrix = model_from_node[joint.node] * joint.joint_from_model;
            *rows = instance_data::pack_transform(&skin_matrix);
            bounds = bounds.union(joint.bounds.transformed(&skin_matrix));
        }
        object.skinned_bounds = bounds;
    }

    fn write_colors(&mut self, object: &SceneObject, initializes_fields: bool) {
        for primitive in &object.prefab.primitives {
            let length = instance_data::BASE_LENGTH + primitive.extra_texels.len();
            let texels = self.data.edit(object.get_instance_address(primitive), length);
            let flash = primitive.flash.unwrap_or(object.flash);
            texels[instance_data::TINT] = instance_data::pack_tints(get_tint(object, primitive), flash);
            if initializes_fields {
                texels[instance_data::BASE_LENGTH..].copy_from_slice(&primitive.extra_texels);
            }
            if let Some((material_override, offset)) = primitive.material_override {
                material_override.write_texels(object.pose(), &mut texels[offset..]);
            }
        }
    }

    /// Fills `self.placed` for each primitive of `object`, and returns the bounds of the whole.
    fn place_instances(&mut self, object: &SceneObject) -> Bounds {
        let mut object_bounds = Bounds::EMPTY;
        self.placed.clear();
        for primitive in &object.prefab.primitives {
            let mut instance = match &primitive.placement {
                Placement::Node(node_from_mesh) => {
                    let model_from_node = object.pose().model_from_node()[primitive.node];
                    let transform = object.world_from_model * model_from_node * *node_from_mesh;
                    self.place_mesh(object, primitive, transform, primitive.key.mesh.bounds)
                }
                Placement::Skinned(transform) => {
                    let local_bounds = get_skinned_bounds(object, primitive);
                    self.place_mesh(object, primitive, object.world_from_model * *transform, local_bounds)
                }
                Placement::Sprite(quad) => {
                    let transform = quad.get_transform(&object.world_from_model, object.sprite);
                    if let Some(chunks) = &object.tile_chunks {
                        create_instance(transform, chunks.get_bounds().transformed(&transform))
                    } else {
                        let weights =
                            object.player.as_ref().map_or(&[][..], |player| player.pose().weights(0));
                        let frame_index = quad.get_frame_index(object.sprite, weights);
                        let [corner, size] = quad.allocation.frame_rects[frame_index];
                        PlacedInstance {
                            links: [corner, size, 0, quad.flags.bits()],
                            rect: quad.get_rect(frame_index),
                            ..create_instance(transform, quad.get_bounds(&transform, frame_index))
                        }
                    }
                }
                Placement::Custom => {
                    self.placed.push(create_instance(object.world_from_model, Bounds::EMPTY));
                    continue;
                }
            };
            instance.bounds = instance.bounds.grown(primitive.key.material.max_displacement);
            object_bounds = object_bounds.union(instance.bounds);
            self.placed.push(instance);
        }
        object_bounds
    }

    /// Writes the list of active morph targets, and returns the instance with bounds that include them.
    #[inline]
    fn place_mesh(
        &mut self,
        object: &SceneObject,
        primitive: &RenderPrimitive,
        transform: Affine3A,
        local_bounds: Bounds,
    ) -> PlacedInstance {
        let morph_list_address = object.block.start + primitive.morph_list_offset;
        let morph_displacement = primitive.key.mesh.morphs.as_ref().map_or(0.0, |morphs| {
            let list = self.data.edit(morph_list_address, morphs.get_list_length());
            morphs.write_active_list(object.pose().weights(primitive.node), list)
        });
        let palette_address = object.block.start + object.prefab.palette_offset.unwrap_or(0);
        PlacedInstance {
            links: [palette_address, morph_list_address, 0, 0],
            ..create_instance(transform, local_bounds.grown(morph_displacement).transformed(&transform))
        }
    }

    /// Writes `self.placed` to the data texture, and moves each instance to the batch that it now belongs to.
    fn store_instances(&mut self, key: ObjectKey, object: &mut SceneObject) {
        let sort_axis = self.orientation.mode.sort_axis().unwrap_or_default();
        let order = get_2d_order(object, sort_axis);
        let is_moving = object.last_moved_update.is_some();
        for (index, (primitive, placed)) in object.prefab.primitives.iter().zip(&*self.placed).enumerate() {
            let address = object.get_instance_address(primitive);
            write_placement(self.data, object, primitive, placed, self.orientation.height_axis.into());

            let tint = get_tint(object, primitive);
            let is_sprite = primitive.key.atlas_page.is_some();
            let variant = InstanceVariant {
                flips_winding: !is_sprite && placed.transform.matrix3.determinant() < 0.0,
                is_faded: tint.alpha() < 1.0 && !matches!(primitive.placement, Placement::Custom),
                is_object_faded: primitive.sorts_with_object && object.tint.alpha() < 1.0,
                technique_bits: placed.variant_bits,
            };
            let location = match object.instances[index] {
                Some((location, current_variant)) if current_variant == variant => location,
                previous => {
                    self.released.extend(previous.map(|(location, _)| location));
                    let is_2d = is_sprite && self.orientation.mode.is_2d();
                    let mut batch_key = derive_batch_key(primitive, variant, object.layers, is_2d);
                    let (variant_bits, is_faded) = (variant.technique_bits, variant.is_faded);
                    let context = InstanceContext { key, primitive, variant_bits, is_faded };
                    self.hooks.specialize_batch(&context, &mut batch_key);
                    let instance = BatchInstance {
                        owner: key,
                        primitive_index: index as u32,
                        sort_point: Vec3::ZERO,
                        order,
                    };
                    let location = self.batches.insert_instance(batch_key, address, instance, is_moving);
                    object.instances[index] = Some((location, variant));
                    location
                }
            };

            let batch = self.batches.mark_changed(location, is_moving);
            let batch_index = location.index as usize;
            let sorts_with_object =
                primitive.sorts_with_object || variant.is_faded && primitive.key.has_depth_prepass;
            let sort_bounds = if sorts_with_object { object.bounds } else { placed.bounds };
            batch.instances[batch_index].order = order;
            batch.instances[batch_index].sort_point = sort_bounds.centre().into();
            batch.scales[batch_index] = get_max_scale(&placed.transform.matrix3);
            batch.bounds[batch_index] = placed.bounds.grown(primitive.key.material.get_outline_margin().0);

            if primitive.key.is_tile_map
                && let Some(chunks) = &mut object.tile_chunks
            {
                chunks.set_placement(TileMapPlacement {
                    transform: placed.transform,
                    tint,
                    flash: object.flash,
                    layer: object.sprite.layer,
                    object_sequence: object.sequence,
                    sort_axis,
                });
            }
        }
    }
}

/// Returns an instance with no links, and an identity UV scale and offset.
#[inline]
fn create_instance(transform: Affine3A, bounds: Bounds) -> PlacedInstance {
    PlacedInstance { transform, bounds, links: [0; 4], rect: Vec4::new(1.0, 1.0, 0.0, 0.0), variant_bits: 0 }
}

#[inline]
fn write_placement(
    data: &mut DataTexture,
    object: &SceneObject,
    primitive: &RenderPrimitive,
    placed: &PlacedInstance,
    height_axis: Vec3A,
) {
    let length = if primitive.key.is_outlined { instance_data::FOOT + 1 } else { instance_data::BASE_LENGTH };
    let texels = data.edit(object.get_instance_address(primitive), length);
    let origin = placed.transform.translation;
    texels[..3].copy_from_slice(&instance_data::pack_transform(&placed.transform));
    texels[instance_data::LINKS] = placed.links;
    texels[instance_data::RECT] = bytemuck::cast(placed.rect);
    if !matches!(primitive.placement, Placement::Custom) {
        // The top of the whole object above this instance's origin: along `height_axis`, and along Y.
        let centre = object.bounds.centre() - origin;
        let half_size = object.bounds.half();
        let heights =
            Vec2::new(centre.dot(height_axis) + half_size.dot(height_axis.abs()), centre.y + half_size.y);
        texels[instance_data::LINKS][2] = instance_data::pack_heights(heights);
    }
    if primitive.key.is_outlined {
        texels[instance_data::FOOT] = [(get_foot_height(object, primitive) - origin.y).to_bits(), 0, 0, 0];
    }
}

/// Returns the height of the ground that `object` would stand on, above which its outline is kept.
fn get_foot_height(object: &SceneObject, primitive: &RenderPrimitive) -> f32 {
    let lowest = object.bounds.min.y + primitive.key.material.max_displacement;
    match primitive.placement {
        _ if primitive.key.mesh.is_planar() => f32::MIN,
        // Skinned bounds are loose, and a character stands at its origin.
        Placement::Skinned(_) => lowest.max(object.world_from_model.translation.y),
        _ => lowest,
    }
}

#[inline]
fn get_tint(object: &SceneObject, primitive: &RenderPrimitive) -> Color {
    let color = match primitive.material_override {
        Some((material_override, _)) => material_override.apply_alpha(object.pose(), primitive.color),
        None => primitive.color,
    };
    if matches!(primitive.placement, Placement::Custom) {
        return color;
    }
    let tint = color * object.tint;
    match primitive.default_color {
        Some(default_color) if tint.rgb() == Vec3::ONE => default_color * tint,
        _ => tint,
    }
}

fn get_skinned_bounds(object: &SceneObject, primitive: &RenderPrimitive) -> Bounds {
    let model_from_node = object.pose().model_from_node();
    let get_joint_bounds = |&index: &u16| {
        let joint = &object.prefab.source.skeleton.palette[usize::from(index)];
        joint.bounds.transformed(&(model_from_node[joint.node] * joint.joint_from_model))
    };
    primitive
        .bounding_joints
        .iter()
        .map(get_joint_bounds)
        .reduce(Bounds::union)
        .unwrap_or(object.skinned_bounds)
}

#[inline]
fn get_2d_order(object: &SceneObject, sort_axis: Vec3) -> SortOrder {
    let root = object.get_sort_root();
    let layer_in_group = if object.sort_root.is_some() { object.sprite.layer } else { 0 };
    SortOrder {
        key: SortOrder::pack_2d_key(root.layer, SortClass::Standing, root.position.dot(sort_axis)),
        object: root.sequence,
        within: SortOrder::pack_group_order(
            layer_in_group,
            i64::from(object.sequence) - i64::from(root.sequence),
        ),
    }
}

#[inline]
fn get_max_scale(matrix: &Mat3A) -> f32 {
    let [x, y, z] = [matrix.x_axis, matrix.y_axis, matrix.z_axis].map(Vec3A::length_squared);
    x.max(y).max(z).sqrt()
}

/// Returns the batch key of one variant of `primitive`. `is_2d` is set for a sprite in a 2D scene.
fn derive_batch_key(
    primitive: &RenderPrimitive,
    variant: InstanceVariant,
    layers: u64,
    is_2d: bool,
) -> BatchKey {
    let mut key = primitive.key.clone();
    key.flips_winding = variant.flips_winding;
    key.layers = layers;
    key.is_2d = is_2d;
    key.defs |= ShaderDefs::TRANSLUCENT.when(variant.is_faded);

    let has_soft_alpha = key.defs.contains(ShaderDefs::SOFT_ALPHA);
    let is_faded_solid = primitive.key.has_depth_prepass && variant.is_faded && !has_soft_alpha;
    // Without depth, the back faces of an outline would show through the surface.
    let is_mtoon_blended = has_soft_alpha && key.defs.contains(ShaderDefs::OUTLINE_BY_NORMALS);
    let hides_outline = key.is_outlined && (variant.is_faded || has_soft_alpha) && !is_mtoon_blended;
    key.has_depth_prepass = (is_faded_solid || hides_outline) && !key.mesh.is_planar();
    if variant.is_object_faded && primitive.key.has_depth_prepass && !key.has_depth_prepass {
        // Irises and brows that are blended onto a face hide it where they are opaque, like the other parts.
        let overrides_colors = key.defs.contains(ShaderDefs::OVERRIDE_COLORS);
        let writes_depth = primitive.color.alpha() == 1.0
            && !overrides_colors
            && !key.defs.intersects(ShaderDefs::ADD | ShaderDefs::MULTIPLY);
        let prepass_defs =
            if writes_depth { ShaderDefs::DEPTH_ALPHA_TEST } else { ShaderDefs::NO_DEPTH_PREPASS };
        key.has_depth_prepass = true;
        key.defs |= prepass_defs.when(has_soft_alpha);
    }

    key.has_opaque_texels &= !variant.is_faded && !key.has_depth_prepass;

    if is_2d && !matches!(primitive.placement, Placement::Custom) {
        key.defs -= ShaderDefs::CUTOUT | ShaderDefs::BILLBOARD | ShaderDefs::BILLBOARD_TILT;
        key.defs |= ShaderDefs::SOFT_ALPHA | ShaderDefs::TRANSLUCENT;
        if !primitive.casts_in_2d {
            key.casts = Casts::None;
        }
    }
    key
}
