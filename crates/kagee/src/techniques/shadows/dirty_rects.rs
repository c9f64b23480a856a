//! The regions of a shadow map that a pass must update.

use crate::Stats;
use crate::gpu::{GpuContext, InstanceBuffer};
use crate::pipeline::RenderPass;
use glam::{Vec2, Vec4};

/// The setup cost of one rectangle, in shaded texels.
const RECTANGLE_OVERHEAD: f32 = 60.0;

/// Rectangles as (left, top, right, bottom), in UV units.
#[derive(Default)]
pub(super) struct DirtyRects {
    /// The first item is the bounding rectangle of the others.
    instances: InstanceBuffer<Vec4>,
    total_area: f32,
    /// The sum of the widths, and the sum of the heights.
    total_size: Vec2,
}

fn get_size(rectangle: Vec4) -> Vec2 {
    Vec2::new(rectangle.z - rectangle.x, rectangle.w - rectangle.y)
}

impl DirtyRects {
    /// Replaces the rectangles.
    pub fn upload<'a>(
        &mut self,
        gpu: &GpuContext,
        stats: &mut Stats,
        rectangles: impl IntoIterator<Item = &'a Vec4>,
    ) {
        self.instances.items.clear();
        self.instances.items.push(Vec4::ZERO);
        self.total_area = 0.0;
        self.total_size = Vec2::ZERO;
        let mut min = Vec4::MAX;
        let mut max = Vec4::MIN;
        for &rectangle in rectangles {
            self.instances.items.push(rectangle);
            min = min.min(rectangle);
            max = max.max(rectangle);
            self.total_area += get_size(rectangle).element_product();
            self.total_size += get_size(rectangle);
        }
        self.instances.items[0] = Vec4::new(min.x, min.y, max.z, max.w);
        if !self.is_empty() {
            self.instances.upload(gpu, stats);
        }
    }

    pub fn is_empty(&self) -> bool {
        self.instances.items.len() <= 1
    }

    /// Draws each rectangle, or their bounding rectangle if that shades fewer texels. The shader expands each
    /// rectangle by `margin` texels of a target of `target_size`.
    pub fn draw(&self, pass: &mut RenderPass, target_size: Vec2, margin: f32) {
        if self.is_empty() {
            return;
        }
        let count = self.instances.items.len() as u32;
        let separate_cost = self.total_area * target_size.element_product()
            + 2.0 * margin * self.total_size.dot(target_size)
            + count as f32 * (4.0 * margin * margin + RECTANGLE_OVERHEAD);
        let merged_cost = (get_size(self.instances.items[0]) * target_size + 2.0 * margin).element_product();
        self.instances.bind(&mut pass.raw);
        pass.draw_rectangles(if separate_cost < merged_cost { 1..count } else { 0..1 });
    }
}
