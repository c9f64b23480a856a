//! Weather: particles that fill the view but are fixed in the world.
//!
//! Space is divided into cubic cells that drift with the wind. Each has one chunk of particles, seeded by its
//! coordinates, and only visible cells are listed. So a pan moves no particle, nothing repeats, and the cost is the
//! same anywhere on any map.
//!
//! To keep `count` particles on screen at any zoom, cells come in levels whose volumes double. Zooming out reduces
//! each cell's particles to half, and then cross-fades them to those of the next level.

use super::EmitterInstance;
use super::budget::MAX_CHUNKS;
use super::system::{EmissionMode, WEATHER_FADE_DURATION};
use super::view::{CHUNK_SIZE, ParticleChunk, VisibleLayer};
use crate::culling::Frustum;
use crate::visibility::ViewCamera;
use glam::{I64Vec3, Vec2, Vec3, Vec3A, Vec4};
use kagee_data::{Bounds, scramble};

/// The aspect ratio for which `count` is specified.
const REFERENCE_ASPECT: f32 = 16.0 / 9.0;
/// The depth of an orthographic camera's weather, in view heights.
const ORTHOGRAPHIC_DEPTH: f32 = 1.35;
/// The last fraction of a level's range, over which it cross-fades to the next.
const CROSS_FADE_FRACTION: f32 = 0.2;
/// Particle size follows the view height to this power, so in a close-up particles look larger but hide no face.
const ZOOM_EXPONENT: f32 = 0.8;
/// Flutter repeats after this many seconds, which keeps the time precise. Must match `simulation.wgsl`.
const FLUTTER_PERIOD: f64 = 128.0;
/// Weather is listed for a viewport that is this much larger, so that particles enter it smoothly.
const VIEWPORT_MARGIN_SCALE: f32 = 1.1;

/// The part of a camera's frustum that one weather layer fills.
struct WeatherVolume {
    near: f32,
    far: f32,
    /// In cubic metres.
    volume: f32,
    /// The volume for a view that is 1 m high, through the default lens.
    reference_volume: f32,
}

impl WeatherVolume {
    fn new(camera: &ViewCamera, depth_ratio: f32) -> Self {
        let height = 2.0 * camera.half_extent.y;
        if camera.is_perspective {
            let far = camera.focus_distance * depth_ratio;
            // With a narrow field of view it fills only the last part of that range.
            let near = far * (1.0 - 8.0 * height).max(0.08);
            let volume = REFERENCE_ASPECT * height * height * (far.powi(3) - near.powi(3)) / 3.0;
            let reference_volume = REFERENCE_ASPECT * depth_ratio.powi(3) / (6.0 * 15_f32.to_radians().tan());
            Self { near, far, volume, reference_volume }
        } else {
            let far = camera.focus_distance + height * (depth_ratio - 1.0);
            let reference_volume = REFERENCE_ASPECT * ORTHOGRAPHIC_DEPTH;
            Self {
                near: far - ORTHOGRAPHIC_DEPTH * height,
                far,
                volume: reference_volume * height.powi(3),
                reference_volume,
            }
        }
    }

    /// Returns its bounds relative to the eye, with a margin of a tenth of the viewport.
    fn get_bounds(&self, camera: &ViewCamera) -> Bounds {
        let corners = [[-1.0, -1.0], [1.0, -1.0], [-1.0, 1.0], [1.0, 1.0]]
            .map(|ndc| Vec2::from(ndc) * VIEWPORT_MARGIN_SCALE);
        Bounds::of(
            [self.near, self.far]
                .into_iter()
                .flat_map(|depth| corners.map(|ndc| camera.unproject(ndc, depth))),
        )
    }
}

/// Returns the centre and the radius of a sphere that contains the visible weather that roofs stop, if there is any.
/// The radius does not depend on the camera's position or rotation.
pub(super) fn find_roofed_sphere<'a>(
    emitters: impl Iterator<Item = &'a EmitterInstance>,
    camera: &ViewCamera,
    time: f64,
) -> Option<(Vec3, f32)> {
    let mut near = f32::MAX;
    let mut far = f32::MIN;
    for emitter in emitters {
        for (_, layer) in emitter.iter_active_layers(time) {
            if let EmissionMode::Weather { depth_ratio, .. } = layer.mode
                && emitter.is_stopped_by_roofs(layer)
            {
                let volume = WeatherVolume::new(camera, depth_ratio);
                near = near.min(volume.near);
                far = far.max(volume.far);
            }
        }
    }
    if near >= far {
        return None;
    }
    let lateral_radius = camera.half_extent.length() * camera.get_depth_scale(far) * VIEWPORT_MARGIN_SCALE;
    Some((camera.eye + camera.forward() * near.midpoint(far), lateral_radius.hypot((far - near) / 2.0)))
}

/// Appends a chunk for each cell of a weather layer that `camera` can see, with positions relative to `eye`.
/// `count_scale` multiplies the layer's particle count.
pub(super) fn append_chunks(
    chunks: &mut Vec<ParticleChunk>,
    visible: &VisibleLayer,
    count_scale: f32,
    camera: &ViewCamera,
    eye: Vec3,
    time: f64,
) {
    let VisibleLayer { emitter, layer, .. } = *visible;
    let seed = visible.get_seed();
    let is_stopped_by_roofs = emitter.is_stopped_by_roofs(layer);
    let EmissionMode::Weather { depth_ratio, velocity } = layer.mode else { return };
    let get_fade = |seconds: f64| (seconds / WEATHER_FADE_DURATION).clamp(0.0, 1.0) as f32;
    let density =
        get_fade(time - emitter.start_time - layer.delay) * (1.0 - get_fade(time - emitter.stop_time));
    let volume = WeatherVolume::new(camera, depth_ratio);
    let WeatherVolume { near, far, .. } = volume;
    let cell_count = layer.particle_count as f32 * count_scale / CHUNK_SIZE as f32;
    let exact_level = (volume.volume / cell_count).log2();
    if !exact_level.is_finite() {
        return;
    }
    let base_level = exact_level.floor();
    let next_weight = ((exact_level - base_level - 1.0) / CROSS_FADE_FRACTION + 1.0).max(0.0);
    let side_planes = camera.get_side_planes(0.05 * camera.size.y as f32);
    let frustum = Frustum::new(camera.eye, side_planes, camera.forward().extend(-near));
    let volume_bounds = volume.get_bounds(camera);

    for (level, weight) in [(base_level, 1.0 - next_weight), (base_level + 1.0, next_weight)] {
        let particles_per_cell =
            (CHUNK_SIZE as f32 * (level - exact_level).exp2() * weight).min(CHUNK_SIZE as f32) * density;
        if particles_per_cell <= 0.0 {
            continue;
        }
        // The scale, and with it the speed, depends only on the level. Otherwise a zoom would move the particles.
        let cell_size = (level / 3.0).exp2();
        let view_height = cell_size * (cell_count / volume.reference_volume).cbrt();
        let zoom_scale =
            emitter.system.reference_height.map_or(1.0, |height| (view_height / height).powf(ZOOM_EXPONENT));
        // Without perspective to enlarge near particles, a near layer is enlarged as a whole.
        let relative_depth = if camera.is_perspective { 1.0 } else { (depth_ratio * 0.8).min(1.0) };
        let scale = emitter.transform.scale * zoom_scale / relative_depth;
        let grid_origin =
            (emitter.transform.rotation * velocity * scale).as_dvec3() * time - camera.eye.as_dvec3();
        let bounds = volume_bounds.grown(layer.margin * scale);
        let [min, max] = [bounds.min, bounds.max]
            .map(|corner| ((corner.as_dvec3() - grid_origin) / f64::from(cell_size)).floor().as_i64vec3());
        if (max.as_dvec3() - min.as_dvec3() + 1.0).element_product() > 64.0 * MAX_CHUNKS as f64 {
            continue;
        }
        let focus = if camera.is_perspective { camera.focus_distance } else { relative_depth };
        let half_size = Vec3A::splat(cell_size / 2.0);
        let rows = (min.z..=max.z).flat_map(|z| (min.y..=max.y).map(move |y| (y, z)));
        for cell in rows.flat_map(|(y, z)| (min.x..=max.x).map(move |x| I64Vec3::new(x, y, z))) {
            let corner = (cell.as_dvec3() * f64::from(cell_size) + grid_origin).as_vec3();
            let cell_bounds = Bounds::around(
                Vec3A::from(corner + camera.eye) + half_size,
                half_size + layer.margin * scale / 2.0,
            );
            if frustum
                .get_visible_depth_range(cell_bounds)
                .is_some_and(|(min_depth, _)| min_depth < far - near)
            {
                let [x, y, z] = cell.as_uvec3().to_array();
                chunks.push(ParticleChunk {
                    origin: (corner + (camera.eye - eye)).extend(scale),
                    space: Vec4::new(cell_size, focus, near, far),
                    clock: Vec4::new(time.rem_euclid(FLUTTER_PERIOD) as f32, 0.0, 0.0, particles_per_cell),
                    words: [
                        layer.block.start,
                        0,
                        scramble([seed, level.to_bits(), x, y, z]),
                        is_stopped_by_roofs.into(),
                    ],
                });
            }
        }
    }
}
