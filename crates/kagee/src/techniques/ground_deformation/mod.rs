//! Ground deformation (`dents` in a scene file): trails and footprints in snow or sand.
//!
//! The usual method paints into a texture that covers the map and fades it each frame. Its cost is proportional to
//! the map's area, and it makes a frame depend on every earlier one. Here the state is a list of time-stamped
//! [`DeformationStamp`]s in world space, and each view draws the visible ones into a small top-down map. The ground
//! samples that map once in each fragment for its tint and normal, and once in each vertex for its displacement.

mod ground;
mod ground_index;
mod map;
mod patches;
mod rest_shape;
mod route;
mod stamps;
mod state;
mod trail;
mod window;

pub(crate) use map::DeformationMap;

use super::{Technique, ViewContext, ViewOutput};
use crate::Error;
use crate::cache::{ArcByAddress, WeakByAddress, WeakCache};
use crate::gpu::{BindingSet, name_binding};
use crate::mesh::GpuMesh;
use crate::pipeline::{
    FrameUniformBlock, InstanceField, PassRecorder, Registry, ShaderDefs, shader_defs, shader_files,
};
use crate::queue::RenderQueue;
use crate::scene::{
    BatchKey, InstanceContext, ObjectWriter, PrimitiveBuilder, Resources, Scene, SceneChanges,
};
use crate::visibility::VisibleSet;
use ground::{DeformableGround, DisplacementMode};
use kagee_data::{Dents, HeadPart, Part, Receives, SettingsKey, Topology};
use map::DeformationUniform;
use stamps::DeformationStamp;
use state::DeformationState;

shader_defs! {
    struct DeformationDefs {
        /// The surface takes its tint and its normal from the map.
        surface: "DENTS" [NEEDS_POSITION],
        /// Slopes that face away from the sun take the shadow colour.
        relief: "DENT_RELIEF" [],
        /// The mesh's own vertices are displaced.
        vertices: "DENT_VERTICES" [CAMERA_GEOMETRY, EXACT_VERTICES],
        /// The mesh is a plane that patches replace where it is deformed.
        plane: "DENT_PLANE" [CAMERA_GEOMETRY, NEEDS_POSITION],
        /// The draw is of those patches.
        patch: "DENT_PATCH" [],
    }
}

pub(crate) struct GroundDeformation {
    defs: DeformationDefs,
    uniform: FrameUniformBlock<DeformationUniform>,
    instance_field: InstanceField,
    /// The variant bits of the two values of [`DisplacementMode`].
    vertices_bit: u32,
    patches_bit: u32,
    ground_cache: WeakCache<(WeakByAddress<GpuMesh>, SettingsKey<Dents>), DeformableGround>,
    /// Whether any primitive has been deformable. Until then the technique does no work.
    is_used: bool,
    state: DeformationState,
}

impl Technique for GroundDeformation {
    type ViewState = DeformationMap;

    fn register(registry: &mut Registry) -> Self {
        registry.add_shader_files(shader_files![
            "techniques/ground_deformation/deform.wgsl",
            "techniques/ground_deformation/forward.wgsl",
            "techniques/ground_deformation/stamp.wgsl"
        ]);
        registry.add_extension("deform", "techniques/ground_deformation/deform.wgsl");
        registry.add_extension("forward", "techniques/ground_deformation/forward.wgsl");
        registry.add_program(&map::STAMP_PROGRAM);
        Self {
            defs: DeformationDefs::register(registry),
            uniform: registry.add_frame_uniform("deformation"),
            instance_field: registry.add_instance_field("DENTS", 1),
            vertices_bit: registry.add_variant_bit(),
            patches_bit: registry.add_variant_bit(),
            ground_cache: WeakCache::default(),
            is_used: false,
            state: DeformationState::default(),
        }
    }

    /// Makes a primitive deformable if its part has `dents` and it is a rigid triangle mesh.
    fn configure_primitive(&mut self, part: &Part, builder: &mut PrimitiveBuilder) -> Result<(), Error> {
        let key = &mut builder.primitive.key;
        let is_rigid = !key.defs.intersects(ShaderDefs::SPRITE | ShaderDefs::SKIN)
            && key.mesh.source.topology == Topology::Triangles
            && part.head == HeadPart::default();
        let Some(settings) = part.keys.dents.filter(|dents| dents.show() && is_rigid && key.is_drawn) else {
            return Ok(());
        };
        let cache_key = (WeakByAddress::new(&key.mesh.0), SettingsKey(settings));
        let create_ground = || DeformableGround::new(builder.resources, &key.mesh.source, settings);
        let ground = self.ground_cache.get_or_try_insert(cache_key, create_ground)?;
        key.tags.insert(ArcByAddress(ground));
        key.defs -= ShaderDefs::FACETED;
        key.defs |= self.defs.surface | self.defs.relief.when(part.receives != Receives::None);
        let color_and_depth = bytemuck::cast(settings.color.rgb().extend(settings.depth));
        builder.primitive.set_instance_field(self.instance_field, &[color_and_depth]);
        builder.primitive.has_instance_hooks = true;
        self.is_used = true;
        Ok(())
    }

    fn write_instances(&mut self, writer: &mut ObjectWriter) {
        if !self.is_used {
            return;
        }
        for (primitive, instance) in writer.object.prefab.primitives.iter().zip(&mut *writer.instances) {
            let Some(ground) = DeformableGround::from_key(&primitive.key) else { continue };
            instance.bounds.min.y -= ground.settings.depth;
            instance.variant_bits |= match ground.get_displacement_mode(&instance.transform) {
                Some(DisplacementMode::Vertices) => self.vertices_bit,
                Some(DisplacementMode::Patches) => self.patches_bit,
                None => 0,
            };
        }
    }

    fn specialize_batch(&self, instance: &InstanceContext, key: &mut BatchKey) {
        // Patches overlap their plane, which would be visible if it were translucent.
        let has_patches = instance.variant_bits & self.patches_bit != 0 && !key.is_translucent();
        key.defs |= self.defs.plane.when(has_patches)
            | self.defs.vertices.when(instance.variant_bits & self.vertices_bit != 0);
    }

    fn update_scene(&mut self, scene: &mut Scene, resources: &mut Resources, changes: &SceneChanges) {
        if changes.is_clock_update && self.is_used {
            self.state.grounds.update(&scene.batches, &resources.data);
            self.state.update_trails(scene);
        }
    }

    fn prepare_view(&self, map: &mut DeformationMap, view: &ViewContext, output: &mut ViewOutput) {
        let uniform = map.prepare(&view.resources.gpu, &self.state, view.camera);
        if self.is_used {
            let textures = &view.resources.textures;
            output.uniforms.write(self.uniform, &uniform);
            output
                .bindings
                .push(name_binding("deformation_map", map.get_map().unwrap_or(&textures.white_texture.view)));
            output.bindings.push(name_binding("deformation_sampler", &textures.clamped_sampler));
        }
    }

    /// Must run after `prepare_view`, and before the queue sorts its items.
    fn queue_draws(
        &self,
        map: &mut DeformationMap,
        view: &ViewContext,
        visible: &mut VisibleSet,
        queue: &mut RenderQueue,
    ) {
        if !map.patches.is_enabled() || view.camera.is_reflection() {
            return;
        }
        for visible_batch in visible.iter_batches_in_frustum() {
            let batch = &view.scene.batches[visible_batch.id];
            if batch.key.defs.contains(self.defs.plane)
                && let Some(patch_mesh) =
                    DeformableGround::from_key(&batch.key).and_then(|ground| ground.patch_mesh.as_ref())
            {
                queue.add_substitute_draws(
                    batch,
                    visible_batch,
                    patch_mesh,
                    self.defs.patch,
                    map.patches.iter_entries(batch),
                );
            }
        }
    }

    fn record_passes(
        &self,
        map: &mut DeformationMap,
        _: &ViewContext,
        recorder: &mut PassRecorder,
        _: &BindingSet,
    ) {
        map.record_pass(recorder);
    }
}
