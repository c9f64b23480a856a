//! The distance from each point of horizontal water to the geometry that crosses its surface, for foam.
//!
//! The usual method reads the depth buffer, which WebGL2 cannot do with MSAA, and which makes foam depend on the
//! view direction. Here each mesh is intersected with the water plane on the CPU, and the segments are drawn from
//! above into a distance field. A batch is intersected again only when it changes, and the field is redrawn only
//! then or when the camera leaves it.
//!
//! Consecutive water levels use different channels, so that the shore of one does not appear on another above it.
//! Levels that share a channel are each limited to their own area.

use super::planes::ReflectorPlane;
use crate::gpu::{BindingSet, DataTexture, InstanceBuffer, describe_render_texture};
use crate::mesh::instance_data;
use crate::pipeline::{
    Attachments, BindGroupSlot, BlendMode, PassRecorder, PipelineKey, ProgramDescriptor, ShaderDefs,
};
use crate::scene::{Batch, BatchId};
use crate::techniques::ViewContext;
use crate::visibility::ViewCamera;
use glam::{Vec2, Vec3Swizzles, Vec4, Vec4Swizzles};
use kagee_data::Topology;
use std::collections::HashMap;

const FIELD_SIZE: u32 = 1024;
/// The largest distance that the field stores, in foam widths.
const RANGE_IN_FOAM_WIDTHS: f32 = 4.0;

/// Geometry is intersected this many metres above the water, which excludes the sides of the water's own tiles.
const INTERSECTION_HEIGHT: f32 = 0.003;
const CHANNEL_COUNT: usize = 4;
/// The channel index of a plane that has no shore. Must match `surface.wgsl`.
const NO_CHANNEL: u32 = 4;

/// A segment's two UV points, and the mask of its channel.
type SegmentInstance = [Vec4; 2];

const SEGMENT_LAYOUT: wgpu::VertexBufferLayout<'static> = wgpu::VertexBufferLayout {
    array_stride: size_of::<SegmentInstance>() as u64,
    step_mode: wgpu::VertexStepMode::Instance,
    attributes: &wgpu::vertex_attr_array![0 => Float32x4, 1 => Float32x4],
};

pub(super) static SHORE_PROGRAM: ProgramDescriptor = ProgramDescriptor {
    path: "techniques/planar_reflection/shore.wgsl",
    get_vertex_layouts: |_| vec![SEGMENT_LAYOUT],
};

/// The square of the XZ plane that the field covers, in metres.
#[derive(Clone, Copy, Default, PartialEq)]
struct FieldRegion {
    corner: Vec2,
    size: f32,
    /// The largest distance that is stored.
    range: f32,
}

#[derive(Clone, Copy, PartialEq)]
struct WaterLevel {
    millimetres: i32,
    /// The minimum and maximum XZ coordinates of the shore that it keeps.
    area: [Vec2; 2],
}

/// Returns the distinct levels of the planes that have foam, in ascending order.
fn collect_levels(camera: &ViewCamera, planes: &[ReflectorPlane]) -> Vec<WaterLevel> {
    let to_level = |plane: &ReflectorPlane| {
        let bounds = plane.instance_bounds.grown(plane.foam_width);
        Some(WaterLevel {
            millimetres: get_foam_level(camera, plane)?,
            area: [bounds.min.xz(), bounds.max.xz()],
        })
    };
    let mut levels: Vec<_> = planes.iter().filter_map(to_level).collect();
    levels.sort_unstable_by_key(|level| level.millimetres);
    levels.dedup_by(|duplicate, kept| {
        let is_same = duplicate.millimetres == kept.millimetres;
        if is_same {
            kept.area = [kept.area[0].min(duplicate.area[0]), kept.area[1].max(duplicate.area[1])];
        }
        is_same
    });
    // An area changes as tiles become visible, which would redraw the field for no benefit.
    if levels.len() <= CHANNEL_COUNT {
        levels.iter_mut().for_each(|level| level.area = [Vec2::MIN, Vec2::MAX]);
    }
    levels
}

/// The intersection of a batch with one water level.
struct Shoreline {
    revision: u64,
    /// Two XZ points each.
    segments: Vec<Vec4>,
    /// Whether the current frame uses it.
    is_used: bool,
}

#[derive(Default)]
pub(super) struct ShoreDistanceField {
    /// By batch, and by water level in millimetres.
    shorelines: HashMap<(BatchId, i32), Shoreline>,
    region: FieldRegion,
    /// In ascending order.
    levels: Vec<WaterLevel>,
    segments: InstanceBuffer<SegmentInstance>,
    pub texture: Option<wgpu::TextureView>,
    is_stale: bool,
}

/// Whether `batch` is rigid, opaque geometry that crosses the height `level`.
fn crosses_level(batch: &Batch, level: f32) -> bool {
    !batch.key.defs.intersects(ShaderDefs::SKIN | ShaderDefs::SPRITE | ShaderDefs::TRANSLUCENT)
        && batch.key.mesh.source.topology == Topology::Triangles
        && batch.total_bounds.min.y < level
        && batch.total_bounds.max.y > level
}

/// Returns the height of `plane` in millimetres, if it is horizontal and has foam.
fn get_foam_level(camera: &ViewCamera, plane: &ReflectorPlane) -> Option<i32> {
    let has_foam = plane.foam_width > 0.0 && plane.equation.y > 0.9999;
    has_foam.then(|| ((camera.eye.y - plane.equation.w) * 1000.0).round() as i32)
}

/// Returns the segments in which the instances of `batch` intersect the height `level`.
fn intersect_batch(batch: &Batch, data: &DataTexture, level: f32) -> Vec<Vec4> {
    let mesh = &batch.key.mesh.source;
    let mut segments = Vec::new();
    for (bounds, &address) in batch.bounds.iter().zip(&batch.addresses) {
        if bounds.min.y >= level || bounds.max.y <= level {
            continue;
        }
        let transform = instance_data::read_transform(data, address);
        let height_axis = transform.matrix3.row(1);
        let height_offset = transform.translation.y - level;
        let heights: Vec<f32> =
            mesh.positions.iter().map(|&position| height_axis.dot(position.into()) + height_offset).collect();
        let intersect_edge = |[a, b]: [usize; 2]| {
            let is_crossing = (heights[a] > 0.0) != (heights[b] > 0.0);
            is_crossing.then(|| {
                let point = mesh.positions[a].lerp(mesh.positions[b], heights[a] / (heights[a] - heights[b]));
                transform.transform_point3(point).xz()
            })
        };
        for triangle in mesh.indices.as_chunks::<3>().0 {
            let [a, b, c] = triangle.map(|index| index as usize);
            let mut points = [[a, b], [b, c], [c, a]].into_iter().filter_map(intersect_edge);
            if let (Some(start), Some(end)) = (points.next(), points.next()) {
                segments.push(Vec4::from((start, end)));
            }
        }
    }
    segments
}

impl FieldRegion {
    /// Returns the region that covers the visible parts of `planes`, or `None` if there are none.
    fn fit<'a>(
        camera: &ViewCamera,
        planes: impl Iterator<Item = &'a ReflectorPlane>,
        foam_width: f32,
    ) -> Option<Self> {
        let mut min = Vec2::MAX;
        let mut max = Vec2::MIN;
        // The field is limited to a few texels for each foam width. More distant foam is too thin to be visible.
        let max_depth_range = foam_width * FIELD_SIZE as f32 / 4.0;
        for plane in planes {
            let [min_ndc, max_ndc] = plane.ndc_bounds;
            for ndc in [min_ndc, max_ndc, min_ndc.with_x(max_ndc.x), min_ndc.with_y(max_ndc.y)] {
                let [start, end] = [0.0, 1.0].map(|depth| camera.unproject(ndc, depth));
                let depth = plane.equation.dot(start.extend(1.0)) / (start.y - end.y);
                let depth = if camera.is_perspective && depth < 0.0 { f32::MAX } else { depth };
                let point = (camera.eye + start.lerp(end, depth.min(plane.min_depth + max_depth_range))).xz();
                min = min.min(point);
                max = max.max(point);
            }
        }
        if min.x > max.x {
            return None;
        }
        // Snapped to a coarse grid, so that the region rarely changes and the foam does not move when it does.
        let size = ((max - min).max_element() * 1.15).max(foam_width * 64.0).log2().ceil().exp2();
        let corner = ((min + max - size) / 2.0 / (size / 8.0)).round() * (size / 8.0);
        let range = (foam_width * RANGE_IN_FOAM_WIDTHS).max(size / FIELD_SIZE as f32 * 3.0);
        Some(Self { corner, size, range })
    }
}

impl ShoreDistanceField {
    /// Updates the shorelines of the horizontal `planes`, and returns `ReflectionUniform::shore_transform`.
    pub fn update(&mut self, view: &ViewContext, planes: &[ReflectorPlane]) -> Vec4 {
        let camera = view.camera;
        let foam_planes = planes.iter().filter(|plane| get_foam_level(camera, plane).is_some());
        let foam_width = foam_planes.clone().map(|plane| plane.foam_width).fold(0.0, f32::max);
        let Some(region) = FieldRegion::fit(camera, foam_planes, foam_width) else { return Vec4::ZERO };
        let levels = collect_levels(camera, planes);
        for level in &levels {
            self.update_shorelines(view, level.millimetres);
        }
        self.is_stale |= self.region != region || self.levels != levels;
        self.region = region;
        self.levels = levels;
        let shoreline_count = self.shorelines.len();
        self.shorelines.retain(|_, shoreline| std::mem::take(&mut shoreline.is_used));
        self.is_stale |= self.shorelines.len() != shoreline_count;
        // The texture keeps its channels when fewer levels are visible, so that it is not reallocated again.
        let format = if self.levels.len() > 1 {
            wgpu::TextureFormat::Rgba8Unorm
        } else {
            wgpu::TextureFormat::R8Unorm
        };
        if self.texture.as_ref().is_none_or(|view| view.texture().format().components() < format.components())
        {
            let descriptor = describe_render_texture("kagee shore", format, [FIELD_SIZE; 2]);
            self.texture = Some(view.resources.gpu.create_texture(&descriptor));
        }
        let uv_offset = (camera.eye.xz() - region.corner) / region.size;
        Vec4::new(uv_offset.x, uv_offset.y, region.size.recip(), region.range)
    }

    /// Returns the index of the channel that holds the shore of `plane`.
    pub fn get_channel(&self, camera: &ViewCamera, plane: &ReflectorPlane) -> u32 {
        get_foam_level(camera, plane)
            .map_or(NO_CHANNEL, |level| (self.get_level_index(level) % CHANNEL_COUNT) as u32)
    }

    fn get_level_index(&self, level_millimetres: i32) -> usize {
        self.levels.partition_point(|level| level.millimetres < level_millimetres)
    }

    fn update_shorelines(&mut self, view: &ViewContext, level_millimetres: i32) {
        let level = level_millimetres as f32 / 1000.0 + INTERSECTION_HEIGHT;
        for (id, batch) in view.query_batches().iter_drawn().filter(|(_, batch)| crosses_level(batch, level))
        {
            match self.shorelines.get_mut(&(id, level_millimetres)) {
                Some(shoreline) if shoreline.revision == batch.revision => shoreline.is_used = true,
                _ => {
                    let segments = intersect_batch(batch, &view.resources.data, level);
                    let shoreline = Shoreline { revision: batch.revision, segments, is_used: true };
                    self.shorelines.insert((id, level_millimetres), shoreline);
                    self.is_stale = true;
                }
            }
        }
    }

    /// Redraws the field if it is out of date.
    pub fn record(&mut self, recorder: &mut PassRecorder, frame_bindings: &BindingSet) {
        let Some(texture) = self.texture.as_ref().filter(|_| self.is_stale) else { return };
        self.is_stale = false;
        let corner = Vec4::from((self.region.corner, self.region.corner));
        self.segments.items.clear();
        for (&(_, level_millimetres), shoreline) in &self.shorelines {
            let level_index = self.get_level_index(level_millimetres);
            let channel_mask = Vec4::AXES[level_index % CHANNEL_COUNT];
            let [min, max] = self.levels[level_index].area;
            let min = min.max(self.region.corner - self.region.range);
            let max = max.min(self.region.corner + self.region.size + self.region.range);
            for segment in &shoreline.segments {
                if segment.xy().max(segment.zw()).cmpge(min).all()
                    && segment.xy().min(segment.zw()).cmple(max).all()
                {
                    self.segments.items.push([(segment - corner) / self.region.size, channel_mask]);
                }
            }
        }
        self.segments.upload(recorder.gpu, recorder.stats);
        let mut pass = recorder.begin_pass("kagee shore", Attachments::color(texture, true));
        if !self.segments.items.is_empty() {
            pass.set_pipeline(PipelineKey {
                blend: BlendMode::Max,
                ..PipelineKey::for_rectangles(&SHORE_PROGRAM, ShaderDefs::empty())
            });
            pass.set_bindings(BindGroupSlot::Frame, frame_bindings);
            self.segments.bind(&mut pass.raw);
            pass.draw_rectangles(0..self.segments.items.len() as u32);
        }
    }
}
