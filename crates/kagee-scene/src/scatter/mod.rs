//! `scatter`: copies thrown over a rectangle, standing on some objects and keeping off others.
//!
//! A throw that misses the ground or lands on something is thrown again, so `count` is exact. Every throw
//! takes the same random numbers whatever the other keys say, so changing `turn` or `scale` moves nothing.

mod geometry;
mod index;

pub(crate) use index::ScatterIndex;

use crate::Problem;
use crate::cast::{Cast, Entry, Instance};
use crate::file::{Table, require};
use crate::limits::MAX_GROUND_TRIANGLES;
use geometry::swap_axes_if_2d;
use glam::{Affine3A, Mat3A, Vec2, Vec3, Vec3Swizzles};
use kagee_data::Error;
use kagee_data::animation::Repeat;
use kagee_data::declaration::{SettingValue, conditions::CLIPS};
use serde::de::{self, Deserialize, Deserializer};

/// A scatter is given up when fewer than about one throw in this many has found room.
const THROWS_PER_COPY: usize = 200;

kagee_data::declare_table! {
    /// Places copies of an object at random points of a rectangle.
    pub(crate) struct Scatter(prefix = "scatter.", validate = validate_scatter,) {
        /// The number of copies. It is an error if fewer than about 1 in 200 random points is valid.
        count: usize => mandatory(),
        /// The size of the rectangle along x and z, or x and y in a 2D scene, in metres. It is centred on `position`.
        area: Vec2 => min(0.0).mandatory(),
        /// The random seed. Defaults to the number of scatters before this one.
        seed: Option<i64>,
        /// Patterns for the names of objects. Each copy stands on their highest surface, raised by the y of `position`.
        on: Names,
        /// The lowest and highest surface of `on` that a copy may stand on, in metres.
        heights: Option<Vec2>,
        /// Patterns for the names of objects. No copy's origin lies within their footprint from above. The footprint of
        /// an object with a `path` is that path, and that of a scatter is a rectangle around each copy.
        avoid: Names,
        /// The minimum distance from the avoided footprints, in metres.
        margin: f32 = 0.0 => min(0.0).with_key("avoid"),
        /// The range of a random rotation about Y, or Z in a 2D scene, in degrees. It is added to `rotation`.
        turn: Vec2 = Vec2::ZERO,
        /// The range of a random factor that multiplies the object's `scale`.
        scale: Vec2 = Vec2::ONE,
        /// Whether each copy starts at a random time of its clip. Defaults to true for a looping clip with no `start`.
        stagger: Option<bool> => requires(&[CLIPS]),
    }
}

fn validate_scatter(scatter: &Scatter) -> Result<(), Error> {
    let ranges = [
        ("scatter.heights", scatter.heights.unwrap_or_default()),
        ("scatter.turn", scatter.turn),
        ("scatter.scale", scatter.scale),
    ];
    if let Some((key, range)) = ranges.into_iter().find(|(_, range)| range.x > range.y) {
        return Err(Error::invalid_value(key, "[minimum, maximum]", range.to_array()));
    }
    require(scatter.heights.is_none() || !scatter.on.is_empty(), "scatter.heights", "given with `on`")
}

impl Scatter {
    /// Whether other objects have to be placed first.
    pub fn depends_on_others(&self) -> bool {
        !(self.on.is_empty() && self.avoid.is_empty())
    }

    /// The copies of `entry`. `ordinal` counts the scatters before this one, so that two with no seed do not
    /// fall on the same spots.
    pub fn spread(
        &self,
        entry: &Entry,
        ordinal: usize,
        cast: &Cast,
        index: &mut ScatterIndex,
        table: Table,
    ) -> Result<Vec<Instance>, Problem> {
        let base = entry.instances[0].transform;
        let animation = entry.object.animation.as_ref();
        let loops = animation
            .map_or(entry.gait.is_some(), |clip| clip.repeat == Repeat::Loop && clip.start.is_none());
        let centre = swap_axes_if_2d(base.translation.into(), cast.is_2d);
        let min_corner = centre.xz() - self.area / 2.0;
        let ScatterIndex { surfaces, footprints } = index;
        let ground = surfaces.select(&self.on.0, cast, table)?;
        let obstacles = footprints.select(&self.avoid.0, cast, table)?;
        if surfaces.count_triangles(&ground) > MAX_GROUND_TRIANGLES as f64 {
            let problem =
                Problem::new(format!("a scatter stands on at most {MAX_GROUND_TRIANGLES} triangles"));
            return Err(problem
                .at(table.find(&self.on.0[0]))
                .help("name less in `on`, or a simpler, hidden copy"));
        }

        let mut random = fastrand::Rng::with_seed(self.seed.map_or(ordinal as u64, i64::cast_unsigned));
        let within = |range: Vec2, share: f32| range.x + (range.y - range.x) * share;
        let (mut copies, mut throws) = (Vec::with_capacity(self.count), 0);
        while copies.len() < self.count {
            throws += 1;
            if throws > THROWS_PER_COPY * (copies.len() + 100) {
                let message = format!("there is room for only {} of {} copies", copies.len(), self.count);
                let help =
                    "move or shrink `area` so that it lies over `on`, within `heights` and clear of `avoid`";
                return Err(Problem::new(message).at(table.span("scatter")).help(help));
            }
            // From the raw bits, as only those are sure to be the same in every version of the generator.
            let [x, z, turn, scale, clip] = [(); 5].map(|()| (random.u32(..) >> 8) as f32 / (1 << 24) as f32);
            let spot = min_corner + self.area * Vec2::new(x, z);
            let allowed =
                |height: &f32| self.heights.is_none_or(|range| (range.x..=range.y).contains(height));
            let height = if self.on.is_empty() {
                Some(0.0)
            } else {
                surfaces.find_height(&ground, cast, spot).filter(allowed)
            };
            let Some(height) = height.filter(|_| !footprints.is_within(&obstacles, cast, spot, self.margin))
            else {
                continue;
            };
            let turn = if cast.is_2d { Mat3A::from_rotation_z } else { Mat3A::from_rotation_y }(
                within(self.turn, turn).to_radians(),
            );
            copies.push(Instance {
                transform: Affine3A {
                    matrix3: turn * base.matrix3 * within(self.scale, scale),
                    translation: swap_axes_if_2d(Vec3::new(spot.x, centre.y + height, spot.y), cast.is_2d)
                        .into(),
                },
                clip_start: if self.stagger.unwrap_or(loops) { clip } else { 0.0 },
            });
        }
        Ok(copies)
    }
}

/// One pattern for objects' names, or a list of them.
#[derive(Default)]
pub(crate) struct Names(Vec<String>);

impl SettingValue for Names {}

#[cfg(feature = "schema")]
kagee_data::schema::written_as!(Names: Vec<String>, String);

impl Names {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

impl<'de> Deserialize<'de> for Names {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Forms;
        impl<'de> de::Visitor<'de> for Forms {
            type Value = Vec<String>;

            fn expecting(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
                f.write_str("an object's name, or a list of names")
            }

            fn visit_str<E>(self, name: &str) -> Result<Self::Value, E> {
                Ok(vec![name.to_owned()])
            }

            fn visit_seq<A: de::SeqAccess<'de>>(self, names: A) -> Result<Self::Value, A::Error> {
                Vec::deserialize(de::value::SeqAccessDeserializer::new(names))
            }
        }
        deserializer.deserialize_any(Forms).map(Self)
    }
}
