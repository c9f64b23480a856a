//! One sway in the data texture.
//!
//! | Texel | Contents |
//! |---|---|
//! | 0 | the displacement of a top in the strongest gust; the number of gusts that have passed |
//! | 1 | gusts per metre along the two ground axes; 1 in a 2D scene; the bend radius |
//! | 2 | the bend distance; the header of the `BendColliderGrid` |
//! | 3 and up | for each phase, the current displacement of a top |

use crate::Error;
use crate::gpu::{DataBlock, DataTexture, Texel};
use crate::scene::SceneMode;
use glam::{Vec2, Vec3A};
use kagee_data::{Bend, Bounds, Curve, Gusts, Sway};

const HEADER_LENGTH: u32 = 3;
/// Gusts repeat after this many, which keeps their count exact in a float. Must match `deform.wgsl`.
const GUST_PERIOD: f64 = 256.0;

pub(super) struct SwayTable {
    /// Without gusts or a bend that have no effect.
    pub settings: Sway,
    pub curve: Curve,
    /// Contains every possible displacement.
    displacement_bounds: Bounds,
    block: DataBlock,
}

impl SwayTable {
    pub fn new(data: &mut DataTexture, sway: &Sway) -> Result<Self, Error> {
        let settings = Sway {
            gusts: sway.gusts.filter(|gusts| gusts.strength > 0.0),
            bend: sway.bend.filter(|bend| bend.distance > 0.0),
            ..sway.clone()
        };
        let curve = settings.smoothed();
        let [min, max] = curve.range();
        let extreme_values = [min, 0.0, max + settings.gusts.map_or(0.0, |gusts| gusts.strength)];
        let wind_bounds = Bounds::of(extreme_values.map(|value| settings.offset * value));
        let bend_margin = Vec3A::new(1.0, 0.0, 1.0) * settings.bend.map_or(0.0, |bend| bend.distance);
        Ok(Self {
            displacement_bounds: Bounds {
                min: wind_bounds.min - bend_margin,
                max: wind_bounds.max + bend_margin,
            },
            block: data.allocate((HEADER_LENGTH + settings.phases) as usize)?,
            settings,
            curve,
        })
    }

    /// Identifies the table while it is alive.
    pub fn address(&self) -> u32 {
        self.block.start
    }

    pub fn get_phase(&self, sway_id: i32) -> u32 {
        sway_id.rem_euclid(self.settings.phases.cast_signed()).cast_unsigned()
    }

    /// Returns `bounds` grown by every possible displacement.
    pub fn grow_bounds(&self, bounds: Bounds) -> Bounds {
        Bounds {
            min: bounds.min + self.displacement_bounds.min,
            max: bounds.max + self.displacement_bounds.max,
        }
    }

    /// Returns the `SWAY` field of an instance. The object's lowest point is `base_offset` above the instance's origin.
    pub fn pack_instance_texel(&self, sway_id: i32, base_offset: f32, height: f32) -> Texel {
        let inverse_height = if height > 1e-6 { height.recip() } else { 0.0 };
        let phase_address = self.address() + HEADER_LENGTH + self.get_phase(sway_id);
        [phase_address, self.address(), base_offset.to_bits(), inverse_height.to_bits()]
    }

    pub fn write_texels(
        &self,
        data: &mut DataTexture,
        time: f64,
        mode: SceneMode,
        collider_header: [u32; 3],
    ) {
        let Sway { offset, phases, gusts, bend, .. } = self.settings;
        let gusts = gusts.unwrap_or(Gusts { strength: 0.0, ..Gusts::default() });
        let bend = bend.unwrap_or(Bend { radius: 0.0, distance: 0.0 });
        let gust_phase = (time * f64::from(gusts.speed / gusts.spacing)).rem_euclid(GUST_PERIOD);
        let gusts_per_metre = mode.project_to_ground(offset).normalize_or(Vec2::X) / gusts.spacing;
        let texels = data.edit(self.address(), (HEADER_LENGTH + phases) as usize);
        let (header, displacements) = texels.split_at_mut(HEADER_LENGTH as usize);
        header[0] = bytemuck::cast((offset * gusts.strength).extend(gust_phase as f32));
        header[1] =
            bytemuck::cast([gusts_per_metre.x, gusts_per_metre.y, f32::from(mode.is_2d()), bend.radius]);
        header[2] = [bend.distance.to_bits(), collider_header[0], collider_header[1], collider_header[2]];
        let phase_interval = self.curve.period() / f64::from(phases);
        for (phase, texel) in (0..phases).zip(displacements) {
            let value = self.curve.value(time + f64::from(phase) * phase_interval);
            *texel = bytemuck::cast((offset * value).extend(0.0));
        }
    }
}
