//! Planar reflections, with no cameras to set up.
//!
//! Planes are found in the meshes, and each visible plane gets a view: the camera mirrored in that plane, cropped
//! to the plane's screen rectangle, and clipped at the plane by an oblique projection. A view therefore draws only
//! the objects that can appear in it, and only its own pixels.
//!
//! All views are tiles of one texture, drawn in one pass. One shared image with a stencil mask would be smaller,
//! but a distorted lookup near the edge of a plane would then sample another plane's reflection.

mod basin;
mod faces;
mod ground;
mod pattern;
mod planes;
mod shore;
mod surface;
mod tiles;

pub(crate) use ground::is_ground_hidden;

use super::{Technique, ViewContext, ViewOutput};
use crate::cache::{ArcByAddress, Cached, WeakByAddress, WeakCache};
use crate::gpu::{BindingSet, name_binding, uniform_struct};
use crate::mesh::GpuMesh;
use crate::pipeline::{
    FrameUniformBlock, FrameUniforms, PassRecorder, Registry, RenderPass, ShaderDefs, shader_files,
};
use crate::scene::{BatchKey, Placement, PrefabBuilder, RenderPrimitive, Resources};
use crate::visibility::ViewCamera;
use crate::{Error, ExceededLimits};
use basin::BasinSearch;
use glam::{UVec2, Vec2, Vec3, Vec4};
use kagee_data::{Color, Mirror, Part, SettingsKey, Topology};
use planes::VisiblePlanes;
use shore::{SHORE_PROGRAM, ShoreDistanceField};
use surface::{ReflectionDefs, ReflectorFacesUniform, ReflectorMesh, ReflectorSurface, ReflectorUniform};
use tiles::{ReflectionTarget, ReflectionTile, allocate_tiles};

const MAX_VIEWS: usize = Mirror::MOST_VIEWS as usize;

uniform_struct! {
    /// One plane's reflection.
    struct ReflectionViewUniform {
        pub plane: Vec4,
        pub uv_from_ndc: Vec4,
        pub uv_bounds: Vec4,
        pub weight: f32,
        /// The plane's channel of the shore distance field.
        pub shore_channel: u32,
        pub padding: Vec2,
    }

    /// `reflection_views`. It is separate from `frame`, of which each reflection has a copy.
    struct ReflectionViewsUniform {
        pub views: [ReflectionViewUniform; MAX_VIEWS],
    }
}

uniform_struct! {
    /// `frame.reflection`.
    struct ReflectionUniform {
        /// In a reflection view: the plane whose distance, from 0 to 1, is how far a point has faded.
        pub fade_plane: Vec4,
        /// Offset (xy) and scale (z) from XZ to the shore distance field, and its range in metres (w).
        pub shore_transform: Vec4,
        pub view_count: u32,
        pub padding_a: f32,
        pub padding_b: Vec2,
    }
}

/// The batch tag of a primitive that reflects.
#[derive(PartialEq, Eq, Hash)]
struct Reflector {
    surface: ArcByAddress<ReflectorSurface>,
    mesh: ArcByAddress<ReflectorMesh>,
}

/// The bits of a [`BasinSearch`].
type BasinSearchKey = ([u32; 3], bool);

pub(crate) struct PlanarReflection {
    defs: ReflectionDefs,
    uniform: FrameUniformBlock<ReflectionUniform>,
    surfaces: WeakCache<SettingsKey<Mirror>, ReflectorSurface>,
    meshes: WeakCache<(WeakByAddress<GpuMesh>, Option<BasinSearchKey>), ReflectorMesh>,
}

#[derive(Default)]
pub(crate) struct ReflectionViewState {
    planes: VisiblePlanes,
    /// One for each selected plane, as is `cameras`.
    tiles: Vec<ReflectionTile>,
    cameras: Vec<ViewCamera>,
    texture_size: UVec2,
    /// By size and sample count.
    target: Cached<(UVec2, u32), ReflectionTarget>,
    shore: ShoreDistanceField,
    view_uniforms: Vec<ReflectionViewUniform>,
    view_buffer: Option<wgpu::Buffer>,
}

impl ReflectionViewState {
    /// Iterates over the mirrored camera of each plane.
    pub fn iter_cameras(&self) -> impl Iterator<Item = &ViewCamera> {
        self.cameras.iter()
    }

    pub fn reflects_sky(&self, view_index: usize) -> bool {
        self.planes.selected[view_index].reflects_sky
    }

    /// Returns the texture that holds all reflections, if this frame has any.
    pub fn get_texture(&self) -> Option<&wgpu::TextureView> {
        self.target.get().filter(|_| !self.cameras.is_empty()).map(|target| &target.color)
    }

    fn update_views(&mut self, view: &ViewContext) {
        let gpu = &view.resources.gpu;
        let max_size = gpu.capabilities.max_texture_size;
        self.planes.update(view, view.environment.world.mirror_views as usize);
        let required_size = allocate_tiles(&mut self.tiles, &self.planes.selected, view.camera, max_size);
        // The texture only grows, and in steps, so that a moving camera rarely reallocates it.
        self.texture_size =
            self.texture_size.max(required_size.map(|side| side.next_multiple_of(64).min(max_size)));
        self.cameras.clear();
        for (plane, tile) in self.planes.selected.iter().zip(&self.tiles) {
            self.cameras.push(view.camera.reflect(plane.equation, tile.viewport_size, tile.get_ndc_bounds()));
        }
        if !self.cameras.is_empty() {
            self.target.get_or_update((self.texture_size, view.sample_count), |&(size, sample_count)| {
                ReflectionTarget::new(gpu, size, sample_count)
            });
        }
    }

    /// Writes the uniform of each view, and returns their buffer.
    fn upload_view_uniforms(&mut self, view: &ViewContext) -> &wgpu::Buffer {
        let gpu = &view.resources.gpu;
        let texture_size = self.texture_size.as_vec2();
        self.view_uniforms.clear();
        for (plane, tile) in self.planes.selected.iter().zip(&self.tiles) {
            self.view_uniforms.push(ReflectionViewUniform {
                plane: plane.equation,
                uv_from_ndc: tile.get_uv_from_ndc(texture_size),
                uv_bounds: tile.get_uv_bounds(texture_size),
                weight: plane.weight,
                shore_channel: self.shore.get_channel(view.camera, plane),
                padding: Vec2::ZERO,
            });
        }
        let buffer = self
            .view_buffer
            .get_or_insert_with(|| gpu.create_uniform_buffer(&ReflectionViewsUniform::default()));
        if !self.view_uniforms.is_empty() {
            gpu.queue.write_buffer(buffer, 0, bytemuck::cast_slice(&self.view_uniforms));
        }
        buffer
    }
}

impl PlanarReflection {
    /// Makes `primitive` reflect with `settings`. `up` is the model's up vector in the space of its mesh.
    fn configure_reflector(
        &mut self,
        resources: &mut Resources,
        primitive: &mut RenderPrimitive,
        part: &Part,
        settings: &Mirror,
        up: Vec3,
    ) -> Result<(), Error> {
        let key = &mut primitive.key;
        let has_varying_color = key.defs.intersects(ShaderDefs::TEXTURE | ShaderDefs::COLORS);
        let create_surface = || ReflectorSurface::new(resources, &self.defs, settings);
        let surface = self.surfaces.get_or_try_insert(SettingsKey(settings.clone()), create_surface)?;
        let basin_search = settings.basin.then_some(BasinSearch { up, has_varying_color });
        let search_key = settings.basin.then(|| (up.to_array().map(f32::to_bits), has_varying_color));
        let create_mesh = || Ok(ReflectorMesh::new(&resources.gpu, &key.mesh, basin_search));
        let mesh =
            self.meshes.get_or_try_insert((WeakByAddress::new(&key.mesh.0), search_key), create_mesh)?;
        let is_partial = mesh.partial_binding.is_some();
        key.defs |= surface.defs | self.defs.partial.when(is_partial);
        key.bindings.extend(surface.bindings.iter().chain(&mesh.partial_binding).cloned());
        key.tags.insert(Reflector { surface: ArcByAddress(surface), mesh: ArcByAddress(mesh) });
        if settings.mask.is_some() {
            key.enable_uvs();
        }
        // MToon stores the material's colour in its uniform, so the instance's colour is white regardless.
        let has_mtoon_color = key.defs.contains(ShaderDefs::MTOON_MATERIAL)
            && part.material.color.is_some_and(|color| color.rgb() != Vec3::ONE);
        match settings.color {
            Some(_) if has_mtoon_color || has_varying_color => {}
            Some(color) if is_partial => {
                key.defs |= self.defs.face_color;
                primitive.default_color = Some(Color::WHITE.with_alpha(color.alpha()));
            }
            color => primitive.default_color = color,
        }
        Ok(())
    }

    /// Returns the defs that a reflection view adds to the draws of a batch.
    pub fn get_reflected_defs(&self, key: &BatchKey) -> ShaderDefs {
        ShaderDefs::REFLECTED | self.defs.reflected_ground.when(ground::is_planar_ground(key))
    }

    /// Writes the uniforms of the reflection view `view_index`, over a copy of the main camera's.
    pub fn write_view_uniforms(
        &self,
        state: &ReflectionViewState,
        view_index: usize,
        uniforms: &mut FrameUniforms,
    ) {
        let plane = &state.planes.selected[view_index];
        let fade_plane =
            if plane.fade_height > 0.0 { plane.equation / plane.fade_height } else { Vec4::ZERO };
        uniforms.write(self.uniform, &ReflectionUniform { fade_plane, ..Default::default() });
    }

    /// Records the pass of all reflections. `draw_view` is called with the index of each view.
    pub fn record_reflections(
        &self,
        state: &ReflectionViewState,
        recorder: &mut PassRecorder,
        mut draw_view: impl FnMut(&mut RenderPass, usize),
    ) {
        recorder.stats.reflection_views = state.cameras.len() as u32;
        // A budget of 0 turns reflections off.
        if state.planes.has_dropped_planes && !state.cameras.is_empty() {
            recorder.stats.exceeded_limits |= ExceededLimits::MIRROR_PLANES;
        }
        let Some(target) = state.target.get().filter(|_| !state.cameras.is_empty()) else { return };
        let mut pass = recorder.begin_pass("kagee reflections", target.get_attachments());
        pass.flips_winding = true;
        for (view_index, tile) in state.tiles.iter().enumerate() {
            pass.set_viewport(tile.texture_offset, tile.size);
            draw_view(&mut pass, view_index);
        }
        // On WebGL2 the last scissor rectangle clips the resolve.
        pass.set_viewport(UVec2::ZERO, state.texture_size);
    }
}

impl Technique for PlanarReflection {
    type ViewState = ReflectionViewState;

    fn register(registry: &mut Registry) -> Self {
        registry.add_shader_files(shader_files![
            "techniques/planar_reflection/fade.wgsl",
            "techniques/planar_reflection/forward.wgsl",
            "techniques/planar_reflection/shore.wgsl",
            "techniques/planar_reflection/surface.wgsl"
        ]);
        registry.add_extension("forward", "techniques/planar_reflection/forward.wgsl");
        registry.add_extension("environment", "techniques/planar_reflection/fade.wgsl");
        registry.add_program(&SHORE_PROGRAM);
        registry.add_uniform_type::<ReflectorUniform>();
        registry.add_uniform_type::<ReflectorFacesUniform>();
        registry.add_uniform_type::<ReflectionViewsUniform>();
        Self {
            defs: ReflectionDefs::register(registry),
            uniform: registry.add_frame_uniform("reflection"),
            surfaces: WeakCache::default(),
            meshes: WeakCache::default(),
        }
    }

    fn configure_prefab(&mut self, builder: &mut PrefabBuilder) -> Result<(), Error> {
        for primitive in builder.primitives.iter_mut() {
            ground::tag_planar_ground(primitive);
            // Planes are found in the rest pose, so a mesh that deforms cannot reflect.
            let Placement::Node(node_from_mesh) = primitive.placement else { continue };
            let key = &primitive.key;
            let part = &builder.parts[primitive.part_index];
            if let Some(settings) = &part.keys.mirror
                && !key.defs.intersects(ShaderDefs::SKIN | ShaderDefs::MORPH)
                && key.mesh.source.topology == Topology::Triangles
            {
                let model_from_mesh =
                    builder.source.rest_pose.model_from_node()[primitive.node] * node_from_mesh;
                let up = Vec3::from(model_from_mesh.matrix3.row(1)).normalize_or(Vec3::Y);
                self.configure_reflector(builder.resources, primitive, part, settings, up)?;
                // Waves that a shader raises above the mirror's own plane would cover its reflection.
                let key = &mut primitive.key;
                if key.defs.contains(ShaderDefs::VERTEX_HOOK) && key.mesh.is_planar() {
                    key.is_reflected = part.keys.reflected == Some(true);
                }
            }
        }
        Ok(())
    }

    /// Runs before culling, because it produces the cameras to cull against.
    fn prepare_view(&self, state: &mut ReflectionViewState, view: &ViewContext, output: &mut ViewOutput) {
        state.update_views(view);
        let uniform = ReflectionUniform {
            shore_transform: state.shore.update(view, &state.planes.selected),
            view_count: state.cameras.len() as u32,
            ..Default::default()
        };
        output.uniforms.write(self.uniform, &uniform);

        output.bindings.push(name_binding("reflection_views", state.upload_view_uniforms(view)));
        let textures = &view.resources.textures;
        let white = &textures.white_texture.view;
        output.bindings.extend([
            name_binding("reflection_atlas", state.target.get().map_or(white, |target| &target.color)),
            name_binding("shore_distance_field", state.shore.texture.as_ref().unwrap_or(white)),
            name_binding("reflection_sampler", &textures.clamped_sampler),
        ]);
    }

    fn get_shader_defs(&self, state: &ReflectionViewState, key: &BatchKey) -> ShaderDefs {
        self.defs.multiple_views.when(state.cameras.len() > 1 && key.defs.contains(self.defs.reflector))
    }

    fn record_passes(
        &self,
        state: &mut ReflectionViewState,
        _: &ViewContext,
        recorder: &mut PassRecorder,
        frame_bindings: &BindingSet,
    ) {
        state.shore.record(recorder, frame_bindings);
    }
}
