//! The `reveal` key: occluders in front of an object fade, or get a soft cutout around it.
//!
//! Only the occluders that overlap a revealed object on screen leave their batch's ordinary draw. The amount of
//! fading depends on current positions and not on time, so a frame needs no history.
//!
//! An item's payload is:
//!
//! ```text
//!  31        24 23            13 12                  0
//! [ fade x 255 | cutout count   | first list element  ]
//! ```

use super::{Technique, ViewContext, ViewOutput};
use crate::culling::{ScreenGrid, SortOrder};
use crate::gpu::{BindingSet, name_binding, uniform_struct};
use crate::pipeline::{PassRecorder, Registry, shader_defs, shader_files};
use crate::queue::{FadeDefs, RenderQueue};
use crate::scene::{BatchKey, PrefabBuilder};
use crate::visibility::{PhaseItem, ViewCamera, VisibleSet};
use crate::{Error, ExceededLimits};
use glam::{UVec4, Vec2, Vec3, Vec3A, Vec4};
use kagee_data::{Bounds, Reveal, RevealMethod};
use std::collections::HashMap;

/// The most objects that one view reveals. Those nearest the centre of the viewport are preferred.
const MAX_CUTOUTS: usize = 256;
/// The total length of all occluders' distinct lists of cutouts.
const MAX_LIST_ELEMENTS: usize = 1 << COUNT_SHIFT;
const COUNT_SHIFT: u32 = 13;
const FADE_SHIFT: u32 = 24;

uniform_struct! {
    struct CutoutUniform {
        /// For each cutout: its centre and radius, and then the occluder's remaining opacity there.
        pub cutouts: [Vec4; MAX_CUTOUTS * 2],
        /// Lists of cutout indices, one byte each.
        pub lists: [UVec4; MAX_LIST_ELEMENTS / 16],
    }
}

shader_defs! {
    struct OccluderFadeDefs {
        fade: "OCCLUDER_FADE" [FADE, NEEDS_POSITION],
        opaque_part: "OCCLUDER_OPAQUE_PART" [],
        faded_part: "OCCLUDER_FADED_PART" [],
    }
}

/// The batch tag of the first primitive of each revealed object.
#[derive(PartialEq, Eq, Hash)]
struct RevealedTag;

/// The sphere around one revealed object.
struct Cutout {
    /// Relative to the eye.
    centre: Vec3,
    radius: f32,
    settings: Reveal,
    ndc: Vec2,
    depth: f32,
    /// The object's order in a 2D scene.
    order: SortOrder,
}

pub(crate) struct OccluderFade {
    defs: OccluderFadeDefs,
}

#[derive(Default)]
pub(crate) struct OccluderCutouts {
    cutouts: Vec<Cutout>,
    /// The lists of cutout indices, one after another, and the start of each distinct one.
    list_elements: Vec<u8>,
    list_starts: HashMap<Vec<u8>, u32>,
    buffer: Option<wgpu::Buffer>,
    is_over_limit: bool,
}

impl OccluderCutouts {
    pub fn needs_items(&self, key: &BatchKey) -> bool {
        key.is_occluder && !self.cutouts.is_empty()
    }

    fn find_cutouts(&mut self, view: &ViewContext) {
        self.cutouts.clear();
        let camera = view.camera;
        let frustum = camera.get_frustum(0.0);
        let batches =
            view.query_batches().iter().filter(|(_, batch)| batch.key.tags.contains::<RevealedTag>());
        for instance in batches.flat_map(|(_, batch)| &batch.instances) {
            let object = &view.scene.objects[instance.owner];
            let Some(settings) = object.prefab.settings.reveal else { continue };
            let radius = settings.radius.unwrap_or(object.bounds.half().max_element() * 2.2);
            if radius > 0.0 && frustum.intersects(object.bounds.grown(radius)) {
                let centre = object.bounds.centre();
                self.cutouts.push(Cutout {
                    centre: Vec3::from(centre) - camera.eye,
                    radius,
                    settings,
                    ndc: camera.project_bounds(Bounds::around(centre, Vec3A::ZERO))[0],
                    depth: camera.get_depth(centre.into()),
                    order: instance.order,
                });
            }
        }
        self.is_over_limit = self.cutouts.len() > MAX_CUTOUTS;
        if self.is_over_limit {
            self.cutouts.sort_by(|a, b| a.ndc.length_squared().total_cmp(&b.ndc.length_squared()));
            self.cutouts.truncate(MAX_CUTOUTS);
        }
    }

    /// Returns a grid in which bit `index % 32` covers the cutout at `index`.
    fn create_grid(&self, camera: &ViewCamera) -> ScreenGrid {
        let mut grid = ScreenGrid::default();
        for (index, cutout) in self.cutouts.iter().enumerate() {
            let ndc_radius =
                cutout.radius / (camera.half_extent * camera.get_depth_scale(cutout.depth).max(1e-6));
            grid.insert([cutout.ndc - ndc_radius, cutout.ndc + ndc_radius], 1 << (index % 32));
        }
        grid
    }

    /// Returns the payload of an occluder, which is 0 if it stays opaque. `list` is scratch space.
    fn get_payload(
        &mut self,
        camera: &ViewCamera,
        grid: &ScreenGrid,
        item: &PhaseItem,
        is_2d: bool,
        list: &mut Vec<u8>,
    ) -> u32 {
        let [min, max] = camera.project_bounds(item.bounds);
        let candidate_bits = grid.get_bits([min, max]);
        if candidate_bits == 0 {
            return 0;
        }
        let depth = camera.get_depth(item.bounds.centre().into());
        let mut fade = 0.0_f32;
        list.clear();
        let candidates =
            self.cutouts.iter().enumerate().filter(|(index, _)| candidate_bits >> (index % 32) & 1 != 0);
        for (index, cutout) in candidates {
            let ndc_gap = cutout.ndc.max(min).min(max) - cutout.ndc;
            let gap = (ndc_gap * camera.half_extent).length() * camera.get_depth_scale(cutout.depth);
            let proximity = 1.0 - gap / cutout.radius;
            // Positive if the occluder is in front of the object.
            let lead = match cutout.settings.method {
                _ if is_2d => f32::from(item.order > cutout.order),
                RevealMethod::Hole => {
                    cutout.depth - depth + item.bounds.half().dot(camera.forward().abs().into())
                }
                RevealMethod::Fade => (cutout.depth - depth) / cutout.radius * 2.0,
            };
            match cutout.settings.method {
                _ if proximity <= 0.0 || lead <= 0.0 => {}
                RevealMethod::Hole => list.push(index as u8),
                RevealMethod::Fade => {
                    let weight = (proximity * 2.0 - 0.8).clamp(0.0, 1.0) * lead.min(1.0);
                    fade = fade.max(weight * (1.0 - cutout.settings.opacity));
                }
            }
        }
        ((fade * 255.0 + 0.5) as u32) << FADE_SHIFT | self.store_list(list)
    }

    /// Stores `list` unless an equal one is stored, and returns its count and start as payload bits.
    fn store_list(&mut self, list: &[u8]) -> u32 {
        if list.is_empty() {
            return 0;
        }
        let start = match self.list_starts.get(list) {
            Some(&start) => start,
            None if self.list_elements.len() + list.len() > MAX_LIST_ELEMENTS => {
                self.is_over_limit = true;
                return 0;
            }
            None => {
                let start = self.list_elements.len() as u32;
                self.list_elements.extend_from_slice(list);
                self.list_starts.insert(list.to_vec(), start);
                start
            }
        };
        (list.len() as u32) << COUNT_SHIFT | start
    }

    fn upload(&mut self, queue: &wgpu::Queue) {
        let Some(buffer) = self.buffer.as_ref().filter(|_| !self.list_elements.is_empty()) else { return };
        let pack_cutout =
            |cutout: &Cutout| [cutout.centre.extend(cutout.radius), Vec4::splat(cutout.settings.opacity)];
        let cutouts: Vec<_> = self.cutouts.iter().map(pack_cutout).collect();
        queue.write_buffer(buffer, 0, bytemuck::cast_slice(&cutouts));
        self.list_elements.resize(self.list_elements.len().next_multiple_of(4), 0);
        queue.write_buffer(buffer, std::mem::offset_of!(CutoutUniform, lists) as u64, &self.list_elements);
    }
}

impl Technique for OccluderFade {
    type ViewState = OccluderCutouts;

    fn register(registry: &mut Registry) -> Self {
        registry.add_shader_files(shader_files![
            "techniques/occluder_fade/cutouts.wgsl",
            "techniques/occluder_fade/environment.wgsl",
            "techniques/occluder_fade/forward.wgsl",
        ]);
        registry.add_extension("environment", "techniques/occluder_fade/environment.wgsl");
        registry.add_extension("forward", "techniques/occluder_fade/forward.wgsl");
        registry.add_uniform_type::<CutoutUniform>();
        Self { defs: OccluderFadeDefs::register(registry) }
    }

    fn configure_prefab(&mut self, builder: &mut PrefabBuilder) -> Result<(), Error> {
        if builder.settings.reveal.is_some()
            && let Some(first) = builder.primitives.first_mut()
        {
            first.key.tags.insert(RevealedTag);
        }
        Ok(())
    }

    fn prepare_view(&self, state: &mut Self::ViewState, view: &ViewContext, output: &mut ViewOutput) {
        state.find_cutouts(view);
        if !state.cutouts.is_empty() && state.buffer.is_none() {
            state.buffer = Some(view.resources.gpu.create_uniform_buffer(&CutoutUniform::default()));
        }
        output.bindings.extend(state.buffer.iter().map(|buffer| name_binding("occluder_cutouts", buffer)));
    }

    fn queue_draws(
        &self,
        state: &mut Self::ViewState,
        view: &ViewContext,
        visible: &mut VisibleSet,
        queue: &mut RenderQueue,
    ) {
        if state.cutouts.is_empty() {
            return;
        }
        let OccluderFadeDefs { fade, opaque_part, faded_part } = self.defs;
        queue.fade_defs = Some(FadeDefs { common: fade, opaque_part, faded_part });
        state.list_elements.clear();
        state.list_starts.clear();
        let grid = state.create_grid(view.camera);
        let mut list = Vec::new();
        for item in visible.items.iter_mut().filter(|item| item.is_occluder) {
            let batch = &view.scene.batches[item.batch];
            let object = &view.scene.objects[batch.instances[item.instance_index as usize].owner];
            if object.prefab.settings.reveal.is_none() {
                item.payload = state.get_payload(view.camera, &grid, item, batch.key.is_2d, &mut list);
            }
        }
        state.upload(&view.resources.gpu.queue);
    }

    fn record_passes(
        &self,
        state: &mut Self::ViewState,
        _: &ViewContext,
        recorder: &mut PassRecorder,
        _: &BindingSet,
    ) {
        if state.is_over_limit {
            recorder.stats.exceeded_limits |= ExceededLimits::REVEALED_OBJECTS;
        }
    }
}
