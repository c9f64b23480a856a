//! Point lights (`lamp` in a scene file), shaded in the same pass as the sun.
//!
//! A fragment finds the few lights that may reach it in a world-space grid, so one grid serves every view and
//! reflection. It sums them and samples its ramp once: overlapping lights merge and add no bands.
//!
//! An actor's shadow is an analytic capsule that attenuates one light's term of that sum. It needs no draw and no
//! shadow map, falls on walls, and is filled in by other lights.
//!
//! | Texel of a light | Contents |
//! |---|---|
//! | 0 | position, and 1 / radius² |
//! | 1 | colour and softness, 16 bits each; intensity; occluder address × 8 + occluder count |
//! | 2 | halo radius |

mod flicker;
mod grid;
mod occluders;
mod texel_table;

use super::{Technique, ViewContext, ViewOutput};
use crate::Error;
use crate::gpu::{DataTexture, Texel, uniform_struct};
use crate::mesh::instance_data;
use crate::pipeline::{
    BlendMode, DepthState, FrameUniformBlock, PipelineKey, ProgramDescriptor, Registry, RenderPass,
    ShaderDefs, shader_defs, shader_files,
};
use crate::scene::{BatchKey, ObjectKey, Scene};
use glam::{UVec2, Vec2, Vec3, Vec4};
use grid::{Disc, LightGrid};
use kagee_data::{Color, Environment, Lamp, Model, Object, Receives};
use occluders::OccluderLists;
use slotmap::{Key, SlotMap};
use std::collections::BTreeMap;
use texel_table::TexelTable;

slotmap::new_key_type! {
    pub(crate) struct LightKey;
}

/// Must match `POINT_LIGHT_TEXELS` in `grid.wgsl`.
const TEXELS_PER_LIGHT: usize = 3;
/// Tables are kept for this many distinct layer masks.
const MAX_LAYER_MASKS: usize = 64;

static HALO_PROGRAM: ProgramDescriptor =
    ProgramDescriptor::without_vertices("techniques/point_lights/halo.wgsl");

shader_defs! {
    struct PointLightDefs {
        lights: "POINT_LIGHTS" [NEEDS_POSITION],
        shadows: "POINT_LIGHT_SHADOWS" [],
        night: "NIGHT" [],
        halo_bloom: "HALO_BLOOM" [],
    }
}

uniform_struct! {
    /// `frame.point_lights`.
    struct PointLightUniform {
        /// The light on the unlit sprites of a 2D scene.
        pub night_color: Vec4,
        /// The eye's position in the grid, in cells.
        pub eye_cell: Vec2,
        pub cells_per_metre: f32,
        /// The number of cells along each side of the grid.
        pub grid_size: u32,
        pub grid_address: u32,
        pub lights_address: u32,
        pub padding: UVec2,
    }
}

/// A light that was added through the API.
pub(crate) struct StandaloneLight {
    pub settings: Lamp,
    /// The actor that casts no shadow from it.
    pub owner: Option<ObjectKey>,
}

/// A light that follows an object, or one of its nodes.
struct AttachedLight {
    settings: Lamp,
    node: Option<usize>,
}

/// A light in the current frame.
struct ResolvedLight {
    position: Vec3,
    radius: f32,
    shadow_strength: f32,
    /// The actor that casts no shadow from it: for an attached light, the root of its object's hierarchy.
    owner: Option<ObjectKey>,
}

/// The tables that depend on which actors a view shows. Views that are submitted together read one upload of the
/// data texture, so each layer mask needs its own.
#[derive(Default)]
struct LayerTables {
    lights: TexelTable,
    occluders: OccluderLists,
}

/// What halos are drawn into.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum HaloOutput {
    Color,
    /// The emission channel of the post-process prepass.
    Bloom,
}

pub(crate) struct PointLights {
    defs: PointLightDefs,
    uniform_block: FrameUniformBlock<PointLightUniform>,
    pub standalone_lights: SlotMap<LightKey, StandaloneLight>,
    attached_lights: BTreeMap<ObjectKey, Vec<AttachedLight>>,
    /// The remaining fields are the result of the last `update_lights`.
    resolved_lights: Vec<ResolvedLight>,
    light_texels: Vec<[Texel; TEXELS_PER_LIGHT]>,
    grid: LightGrid,
    tables_by_layers: BTreeMap<u64, LayerTables>,
    uniform: PointLightUniform,
    active_defs: ShaderDefs,
    has_halos: bool,
}

impl PointLights {
    /// Writes this frame's lights to the data texture, for a view with the layer mask `layers`.
    pub fn update_lights(
        &mut self,
        scene: &Scene,
        data: &mut DataTexture,
        environment: &Environment,
        layers: u64,
    ) -> Result<(), Error> {
        let mode = scene.mode();
        let night_color = environment.atmosphere.night.filter(|_| mode.is_2d());
        self.uniform =
            PointLightUniform { night_color: night_color.unwrap_or(Color::WHITE).0, ..Default::default() };
        self.active_defs = (self.defs.night | ShaderDefs::SCENE_2D).when(night_color.is_some());
        self.resolve_lights(scene, &environment.lamps);
        if self.resolved_lights.is_empty() {
            return Ok(());
        }
        if self.resolved_lights.len() > Lamp::MOST {
            self.has_halos = false;
            return Err(Error::Limit(format!("more than {} lamps", Lamp::MOST)));
        }

        let to_disc = |light: &ResolvedLight| Disc {
            centre: mode.project_to_ground(light.position),
            radius: light.radius,
        };
        self.uniform.grid_address = self.grid.update(data, self.resolved_lights.iter().map(to_disc))?;
        if self.tables_by_layers.len() > MAX_LAYER_MASKS {
            self.tables_by_layers.clear();
        }
        let tables = self.tables_by_layers.entry(layers).or_default();
        let has_shadows = tables.occluders.update(data, scene, layers, &self.grid, &self.resolved_lights)?;
        for (texels, link) in self.light_texels.iter_mut().zip(tables.occluders.iter_links()) {
            texels[1][3] = link;
        }
        self.uniform.lights_address = tables.lights.upload(data, self.light_texels.as_flattened())?;
        self.active_defs |=
            self.defs.lights | ShaderDefs::SCENE_2D.when(mode.is_2d()) | self.defs.shadows.when(has_shadows);
        Ok(())
    }

    /// Evaluates the position and the flicker of every light.
    fn resolve_lights(&mut self, scene: &Scene, environment_lights: &[Lamp]) {
        self.resolved_lights.clear();
        self.light_texels.clear();
        self.has_halos = false;
        self.attached_lights.retain(|&key, _| scene.objects.contains_key(key));
        let mut add_light = |settings: &Lamp, position: Vec3, seed: u64, owner| {
            let brightness = flicker::get_brightness(settings.flicker, seed, scene.time);
            let color = settings.color.rgb() * settings.color.alpha() * brightness.sqrt();
            let [red_green, blue_softness] =
                instance_data::pack_color(Color(color.extend(settings.softness)));
            self.light_texels.push([
                bytemuck::cast(position.extend(settings.radius.powi(-2))),
                [red_green, blue_softness, (settings.intensity * brightness).to_bits(), 0],
                [settings.halo.to_bits(), 0, 0, 0],
            ]);
            let shadow_strength = settings.shadows;
            self.resolved_lights.push(ResolvedLight {
                position,
                radius: settings.radius,
                shadow_strength,
                owner,
            });
            self.has_halos |= settings.halo > 0.0;
        };
        for (index, settings) in (0..).zip(environment_lights) {
            add_light(settings, settings.position, index, None);
        }
        for (key, light) in &self.standalone_lights {
            add_light(&light.settings, light.settings.position, key.data().as_ffi(), light.owner);
        }
        for (&key, lights) in &self.attached_lights {
            let object = &scene.objects[key];
            if !object.is_shown {
                continue;
            }
            let owner = scene.iter_ancestors(key).last();
            for (number, AttachedLight { settings, node }) in (1_u64..).zip(lights) {
                let model_position = match *node {
                    Some(node) => object.pose().model_from_node()[node].transform_point3(settings.position),
                    None => settings.position,
                };
                let seed = key.data().as_ffi() ^ number << 48;
                add_light(settings, object.world_from_model.transform_point3(model_position), seed, owner);
            }
        }
    }

    /// Returns the defs that enable the `point_light` and `ambient_tint` stages of the `environment` extension point.
    pub fn get_environment_defs(&self) -> ShaderDefs {
        self.active_defs - self.defs.shadows
    }

    pub fn has_halos(&self) -> bool {
        self.has_halos
    }

    /// Draws all halos in one call.
    pub fn draw_halos(&self, pass: &mut RenderPass, fog_defs: ShaderDefs, output: HaloOutput) {
        if !self.has_halos {
            return;
        }
        let defs = fog_defs | self.defs.halo_bloom.when(output == HaloOutput::Bloom);
        let is_2d = self.active_defs.contains(ShaderDefs::SCENE_2D);
        pass.set_pipeline(PipelineKey {
            blend: BlendMode::Over,
            depth: if is_2d { DepthState::IGNORE } else { DepthState::IN_FRONT },
            ..PipelineKey::for_rectangles(&HALO_PROGRAM, defs)
        });
        pass.draw_rectangles(0..self.resolved_lights.len() as u32);
    }
}

/// Finds the node of each light in `settings`.
fn resolve_attached_lights(model: &Model, settings: &Object) -> Result<Vec<AttachedLight>, Error> {
    let mut lights = Vec::new();
    for lamp in settings.lamp.iter().flat_map(|lamps| &lamps.0) {
        let node = lamp.joint.as_ref().map(|name| model.node(name)).transpose()?;
        lights.push(AttachedLight { settings: lamp.clone(), node });
    }
    Ok(lights)
}

impl Technique for PointLights {
    /// The active defs of the prepared frame.
    type ViewState = ShaderDefs;

    fn register(registry: &mut Registry) -> Self {
        registry.add_shader_files(shader_files![
            "techniques/point_lights/environment.wgsl",
            "techniques/point_lights/forward.wgsl",
            "techniques/point_lights/grid.wgsl",
            "techniques/point_lights/halo.wgsl",
            "techniques/point_lights/lighting.wgsl"
        ]);
        registry.add_extension("forward", "techniques/point_lights/forward.wgsl");
        registry.add_extension("environment", "techniques/point_lights/environment.wgsl");
        registry.add_program(&HALO_PROGRAM);
        Self {
            defs: PointLightDefs::register(registry),
            uniform_block: registry.add_frame_uniform("point_lights"),
            standalone_lights: SlotMap::default(),
            attached_lights: BTreeMap::new(),
            resolved_lights: Vec::new(),
            light_texels: Vec::new(),
            grid: LightGrid::default(),
            tables_by_layers: BTreeMap::new(),
            uniform: PointLightUniform::default(),
            active_defs: ShaderDefs::empty(),
            has_halos: false,
        }
    }

    fn check_object(&self, model: &Model, settings: &Object) -> Result<(), Error> {
        resolve_attached_lights(model, settings).map(drop)
    }

    fn configure_object(&mut self, scene: &mut Scene, key: ObjectKey, settings: &Object) {
        match resolve_attached_lights(&scene.objects[key].prefab.source.model, settings) {
            Ok(lights) if !lights.is_empty() => self.attached_lights.insert(key, lights),
            _ => self.attached_lights.remove(&key),
        };
    }

    fn prepare_view(&self, state: &mut ShaderDefs, view: &ViewContext, output: &mut ViewOutput) {
        *state = self.active_defs;
        let mut uniform = self.uniform;
        if state.contains(self.defs.lights) {
            uniform.eye_cell =
                self.grid.get_wrapped_position(view.scene.mode().project_to_ground(view.camera.eye));
            uniform.cells_per_metre = self.grid.cell_size().recip();
            uniform.grid_size = self.grid.size();
        }
        output.uniforms.write(self.uniform_block, &uniform);
    }

    fn get_shader_defs(&self, active_defs: &ShaderDefs, key: &BatchKey) -> ShaderDefs {
        let is_darkened =
            key.is_2d && !key.defs.intersects(ShaderDefs::TOON | ShaderDefs::ADD | ShaderDefs::MULTIPLY);
        let night_def = *active_defs & self.defs.night.when(is_darkened);
        // Sparkle also needs to know which plane is the ground.
        let sparkle_def = ShaderDefs::SCENE_2D.when(key.is_2d && key.defs.contains(ShaderDefs::SPARKLE));
        // Point lights only replace missing light, and an unlit surface misses none.
        if night_def.is_empty() && !key.defs.intersects(ShaderDefs::TOON | ShaderDefs::BAKED_LIGHTING) {
            return sparkle_def;
        }
        let receives_shadows = key.is_2d || key.receives == Receives::Both;
        let light_defs = self.defs.lights | ShaderDefs::SCENE_2D | self.defs.shadows.when(receives_shadows);
        night_def | sparkle_def | (*active_defs & light_defs)
    }
}
