//! Fits the shadow map to the visible receivers.
//!
//! Casters are projected along the sun onto the horizontal plane, so a texel covers the same square of ground at
//! any sun elevation, and a blur in texels is a blur in metres. A camera with a large depth range gets up to four
//! nested cascades, side by side in one texture so that they share every pass and draw.
//!
//! A cascade's texel size and origin change only in coarse steps on a fixed grid. That keeps edges stable while the
//! camera pans, keeps static scenery cached between steps, and needs no state from previous frames.

use super::blur::{MAX_MIP_LEVELS, PENUMBRA_TEXELS};
use super::clipping::VisibleRegion;
use super::uniforms::ShadowProjectionUniform;
use super::widths::PenumbraWidths;
use crate::Shortcuts;
use crate::culling::Frustum;
use crate::visibility::ViewCamera;
use glam::{DVec2, DVec3, UVec2, Vec2, Vec3, Vec3A, Vec4};
use kagee_data::Bounds;

pub(super) const MAX_CASCADES: usize = 4;
/// The border of a cascade that no receiver samples, as a fraction of its size.
pub(super) const CASCADE_MARGIN: f32 = 0.012;
/// The ratio between the far depths of consecutive cascades.
const CASCADE_RATIO: f32 = 4.0;
/// The number of permitted texel sizes in each doubling.
const TEXEL_SIZES_PER_OCTAVE: f32 = 4.0;
/// The texels of mip level 0 along one texel of the coarsest level.
const COARSEST_TEXEL: u32 = 1 << (MAX_MIP_LEVELS - 1);

/// The axis along which shadow heights are measured. The rays of a sun at or below the horizon do not reach the
/// horizontal plane, so the projection plane then faces the sun.
pub(crate) fn get_height_axis(sun_direction: Vec3) -> Vec3 {
    if sun_direction.y < -0.04 { Vec3::Y } else { -sun_direction }
}

/// The x, y and height axes of the sun's projection.
fn get_sun_axes(sun_direction: Vec3) -> [Vec3; 3] {
    let Vec3 { x, y, z } = sun_direction;
    if get_height_axis(sun_direction) == Vec3::Y {
        return [Vec3::new(1.0, -x / y, 0.0), Vec3::new(0.0, -z / y, 1.0), Vec3::Y];
    }
    let x_axis = sun_direction.cross(Vec3::Y).normalize_or(Vec3::X);
    [x_axis, sun_direction.cross(x_axis), -sun_direction]
}

/// The x, y and height axes of the projection of painted shadows.
pub(super) fn get_top_down_axes(is_2d: bool) -> [Vec3; 3] {
    if is_2d { [Vec3::X, Vec3::NEG_Y, Vec3::Z] } else { [Vec3::X, Vec3::Z, Vec3::Y] }
}

#[derive(Clone, Copy, Default, PartialEq)]
struct Cascade {
    /// In texels from the anchor.
    corner: DVec2,
    /// In metres.
    texel_size: f32,
}

/// One projection's cascades. A cached layer is valid while this value is unchanged.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct ShadowProjection {
    /// The dot products of a point with these are its shadow coordinate.
    axes: [Vec3; 3],
    /// The height above the anchor of the lowest receiver, rounded down.
    base_height: f32,
    cascades: [Cascade; MAX_CASCADES],
    pub cascade_count: usize,
    /// Texels along the side of a cascade.
    resolution: u32,
    anchor: Vec3,
    /// The view's optimizations and layer mask, which select the casters.
    pub optimizations: Shortcuts,
    pub view_layers: u64,
}

#[derive(Clone, Copy, Default)]
pub(super) struct CascadeLayout {
    pub sun: ShadowProjection,
    pub top_down: ShadowProjection,
}

pub(super) struct CascadeInputs<'a> {
    pub camera: &'a ViewCamera,
    pub widths: PenumbraWidths,
    /// `shadows.resolution`.
    pub resolution: Option<u32>,
    pub sun_direction: Vec3,
    /// The point that texels are aligned to.
    pub anchor: Vec3,
    pub all_receivers: Bounds,
    pub visible_receivers: Bounds,
    /// The camera of each reflection, with the bounds of the receivers that it sees.
    pub secondary_views: &'a mut dyn Iterator<Item = (&'a ViewCamera, Bounds)>,
    pub is_2d: bool,
    pub max_texture_size: u32,
}

/// The limits of a projection's texel size and blur, in metres.
#[derive(Clone, Copy)]
struct FilterLimits {
    min_texel_size: f32,
    max_penumbra: f32,
}

/// What the two projections of a layout have in common.
struct CascadeFitter<'a> {
    region: VisibleRegion<'a>,
    /// The vertices of the regions of secondary views, which the last cascade covers too.
    secondary_vertices: Vec<Vec3>,
    near: f32,
    far: f32,
    first_split: f32,
    template: ShadowProjection,
}

impl CascadeLayout {
    pub fn fit(inputs: CascadeInputs) -> Self {
        let CascadeInputs { camera, widths, anchor, all_receivers, .. } = inputs;
        // Rounded outward, so that a receiver that moves slightly or becomes visible rarely changes the layout.
        let scale = widths.scene_scale;
        let round_outward = |bounds: Bounds, step: f32| Bounds {
            min: ((bounds.min - Vec3A::from(anchor) - 0.01 * scale) / step).floor() * step,
            max: ((bounds.max - Vec3A::from(anchor) + 0.01 * scale) / step).ceil() * step,
        };
        let get_bounds = |visible| {
            round_outward(all_receivers, 0.5 * scale).intersection(round_outward(visible, 16.0 * scale))
        };
        let mut secondary_vertices = Vec::new();
        for (camera, visible) in inputs.secondary_views.filter(|(_, visible)| !visible.is_empty()) {
            let region = VisibleRegion { camera, eye: camera.eye - anchor, bounds: get_bounds(visible) };
            region.visit_vertices(|vertex| secondary_vertices.push(vertex));
        }
        let region =
            VisibleRegion { camera, eye: camera.eye - anchor, bounds: get_bounds(inputs.visible_receivers) };
        let mut near = f32::MAX;
        let mut far = f32::MIN;
        region.visit_vertices(|vertex| {
            let depth = (vertex - region.eye).dot(camera.forward());
            near = near.min(depth);
            far = far.max(depth);
        });

        let max_penumbra = widths.get_max_penumbra();
        // Smaller texels would not sharpen an edge, or would leave the coarsest mip level too narrow.
        let min_texel_size = (widths.blur / (2.0 * PENUMBRA_TEXELS))
            .max(max_penumbra / (PENUMBRA_TEXELS * COARSEST_TEXEL as f32));
        let default_resolution = camera.size.max_element().clamp(1024, 2048);
        let single_resolution = inputs.resolution.unwrap_or(default_resolution);
        let first_split = (near * 3.2)
            .max(single_resolution as f32 * min_texel_size * 0.6)
            .max((far / 64.0).min(6.0 * scale));
        let cascade_count = if camera.is_perspective && !inputs.is_2d && far > first_split * 1.3 {
            (1.0 + (far / (first_split * 1.3)).log(CASCADE_RATIO).ceil()).min(MAX_CASCADES as f32) as usize
        } else {
            1
        };
        let requested_resolution = match cascade_count {
            1 => single_resolution,
            _ => inputs.resolution.unwrap_or((default_resolution / 2).max(1024)),
        };
        let max_resolution = inputs.max_texture_size / cascade_count.min(2) as u32;
        let template = ShadowProjection {
            cascade_count,
            resolution: requested_resolution.next_multiple_of(64).max(128).min(max_resolution),
            anchor,
            optimizations: camera.shortcuts,
            view_layers: camera.layers,
            ..Default::default()
        };
        let fitter = CascadeFitter { region, secondary_vertices, near, far, first_split, template };
        Self {
            sun: fitter.fit_projection(
                get_sun_axes(inputs.sun_direction),
                FilterLimits { min_texel_size, max_penumbra },
            ),
            top_down: fitter.fit_projection(
                get_top_down_axes(inputs.is_2d),
                FilterLimits { min_texel_size: 0.002 * scale, max_penumbra: 0.0 },
            ),
        }
    }
}

impl CascadeFitter<'_> {
    fn fit_projection(&self, axes: [Vec3; 3], limits: FilterLimits) -> ShadowProjection {
        let get_min_height =
            |points: &[Vec3]| points.iter().map(|&point| axes[2].dot(point)).fold(f32::MAX, f32::min);
        let secondary_height = (get_min_height(&self.secondary_vertices) * 2.0 + 0.01).floor() / 2.0;
        let base_height = get_min_height(&self.region.bounds.corners().map(Vec3::from)).min(secondary_height);
        let mut projection = ShadowProjection { axes, base_height, ..self.template };
        let mut start_depth = self.near - 0.01;
        for index in 0..projection.cascade_count {
            let is_last = index + 1 == projection.cascade_count;
            let split = self.first_split * CASCADE_RATIO.powi(index as i32);
            let end_depth = if !is_last {
                split
            } else if self.region.camera.is_perspective {
                self.far.min(split * 2.0)
            } else {
                self.far
            };
            let mut min = Vec2::MAX;
            let mut max = Vec2::MIN;
            let mut include_point = |point: Vec3| {
                let projected = Vec2::new(axes[0].dot(point), axes[1].dot(point));
                min = min.min(projected);
                max = max.max(projected);
            };
            self.region.visit_slice_vertices([start_depth, end_depth + 0.01], &mut include_point);
            if is_last {
                self.secondary_vertices.iter().copied().for_each(include_point);
            }
            projection.cascades[index] = if min.x <= max.x {
                Cascade::fit(min, max, projection.resolution, limits)
            } else {
                Cascade { texel_size: 1.0, ..Cascade::default() }
            };
            start_depth = end_depth;
        }
        projection
    }
}

impl Cascade {
    fn fit(min: Vec2, max: Vec2, resolution: u32, limits: FilterLimits) -> Self {
        // The step is a whole texel of the coarsest mip level, so that every level stays aligned to its grid.
        let step = (resolution / 8).next_multiple_of(COARSEST_TEXEL);
        let extent = (max - min).max_element();
        let required_size = (extent + 2.0 * (1.2 * limits.max_penumbra).min(extent / 6.0))
            / ((resolution - step) as f32 - 2.0 * CASCADE_MARGIN * resolution as f32);
        let size_index = (required_size.max(1e-6).log2() * TEXEL_SIZES_PER_OCTAVE).ceil();
        let texel_size = (size_index / TEXEL_SIZES_PER_OCTAVE).exp2().max(limits.min_texel_size);
        let centred_corner =
            ((min + max) / 2.0).as_dvec2() / f64::from(texel_size) - f64::from(resolution) / 2.0;
        Self { corner: (centred_corner / f64::from(step)).round() * f64::from(step), texel_size }
    }

    /// In metres from the anchor.
    fn get_origin(&self) -> DVec2 {
        self.corner * f64::from(self.texel_size)
    }
}

impl ShadowProjection {
    /// The number of cascades across and down the texture.
    pub fn get_grid_size(&self) -> UVec2 {
        UVec2::new(self.cascade_count.min(2) as u32, self.cascade_count.div_ceil(2) as u32)
    }

    pub fn get_texture_size(&self) -> UVec2 {
        self.get_grid_size() * self.resolution
    }

    pub fn get_min_texel_size(&self) -> f32 {
        self.cascades[..self.cascade_count].iter().map(|cascade| cascade.texel_size).fold(f32::MAX, f32::min)
    }

    /// The origin of the shaders' shadow coordinates, in projected world coordinates.
    pub fn get_world_origin(&self) -> DVec2 {
        let [x, y, _] = self.axes.map(|axis| axis.as_dvec3().dot(self.anchor.as_dvec3()));
        self.cascades[0].get_origin() + DVec2::new(x, y)
    }

    /// The uniform for positions relative to `eye`.
    pub fn to_uniform(self, eye: Vec3) -> ShadowProjectionUniform {
        // Coordinates are relative to the first cascade, so they are small where precision matters most.
        let origin = self.cascades[0].get_origin().extend(f64::from(self.base_height));
        let eye_from_anchor: DVec3 = eye.as_dvec3() - self.anchor.as_dvec3();
        let get_plane = |index: usize| {
            let axis = self.axes[index];
            axis.extend((axis.as_dvec3().dot(eye_from_anchor) - origin[index]) as f32)
        };
        let pack_cascade = |cascade: Cascade| {
            let scale = 1.0 / (f64::from(cascade.texel_size.max(1e-9)) * f64::from(self.resolution));
            ((origin.truncate() - cascade.get_origin()) * scale)
                .extend(scale)
                .as_vec3()
                .extend(cascade.texel_size)
        };
        ShadowProjectionUniform {
            x_plane: get_plane(0),
            y_plane: get_plane(1),
            height_plane: get_plane(2),
            cascades: self.cascades.map(pack_cascade),
        }
    }

    /// The volume of one cascade, for culling casters. It depends only on `self`, so that cached layers do not
    /// depend on the camera's position.
    pub fn get_cascade_volume(&self, index: usize) -> CascadeVolume {
        let uniform = self.to_uniform(self.anchor);
        let cascade = uniform.cascades[index];
        let u_plane = uniform.x_plane * cascade.z + Vec4::W * cascade.x;
        let v_plane = uniform.y_plane * cascade.z + Vec4::W * cascade.y;
        let side_planes = [u_plane, Vec4::W - u_plane, v_plane, Vec4::W - v_plane];
        CascadeVolume {
            frustum: Frustum::new(self.anchor, side_planes, uniform.height_plane),
            texel_size: cascade.w,
            uv_planes: [u_plane, v_plane],
            anchor: self.anchor,
            uv_padding: 1.5 / self.resolution as f32,
            grid_position: Vec2::new((index & 1) as f32, (index >> 1) as f32),
            grid_size: self.get_grid_size().as_vec2(),
        }
    }
}

pub(super) struct CascadeVolume {
    pub frustum: Frustum,
    /// In metres.
    pub texel_size: f32,
    uv_planes: [Vec4; 2],
    anchor: Vec3,
    uv_padding: f32,
    grid_position: Vec2,
    grid_size: Vec2,
}

impl CascadeVolume {
    /// The UV rectangle of the texture that `bounds` can cover: (left, top, right, bottom).
    #[inline]
    pub fn get_uv_rectangle(&self, bounds: Bounds) -> Vec4 {
        let centre = (Vec3::from(bounds.centre()) - self.anchor).extend(1.0);
        let uv_centre = Vec2::from(self.uv_planes.map(|plane| plane.dot(centre)));
        let uv_half_size = Vec2::from(self.uv_planes.map(|plane| plane.abs().dot(bounds.half().extend(0.0))))
            + self.uv_padding;
        let [min, max] = [uv_centre - uv_half_size, uv_centre + uv_half_size]
            .map(|uv| (uv.clamp(Vec2::ZERO, Vec2::ONE) + self.grid_position) / self.grid_size);
        Vec4::from((min, max))
    }
}
