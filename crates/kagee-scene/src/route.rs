//! `path`: a closed loop, walked at a steady speed.
//!
//! The place at any time comes from the distance walked, with no stepping, so a frame drawn alone is the
//! same as that frame of a sequence. A mesh stays upright and turns about Y only. It finishes each turn
//! as it reaches the corner, so it faces exactly along a leg from the leg's start, and at time 0. A sprite
//! or a map does not turn.

use crate::{file::require, gait::Directions};
use glam::{Affine3A, Mat3A, Vec3};
use kagee_data::Error;
use kagee_data::declaration::conditions::SPRITE;
use std::f32::consts::{PI, TAU};
use std::sync::Arc;

/// A turn takes this long, or this much of the leg before it if that is less.
const TURN_SECONDS: f64 = 0.2;
const TURN_SHARE: f64 = 0.25;

kagee_data::declare_table! {
    /// A closed loop that an object moves along at a constant speed.
    pub(crate) struct RouteKeys(prefix = "path.", validate = validate_points,) {
        /// One or more points in world space. The loop starts at the first.
        points: Vec<Vec3> => mandatory(),
        /// The speed in metres per second.
        speed: f64 = 1.0 => range(0.0, 1e9),
        /// The distance along the loop at time 0, in metres.
        start: f64 = 0.0,
        /// Mirrors a sprite that is drawn facing right while it moves left.
        flip: bool = false => requires(&[SPRITE]),
        /// The tag to play for each direction of movement.
        tags: Option<Box<Directions>> => requires(&[SPRITE]),
        /// The name of the effect that each step plays, or `true` for the built-in `footstep`.
        footsteps: Option<crate::effects::Footsteps>,
        /// The distance between steps, in metres. Defaults to two steps in each loop of the object's clip.
        stride: Option<f64> => range(1e-3, 1e6).with_key("footsteps"),
    }
}

fn validate_points(keys: &RouteKeys) -> Result<(), Error> {
    require(!keys.points.is_empty(), "path.points", "one or more points, each [x, y, z]")
}

impl RouteKeys {
    pub fn has_gait(&self) -> bool {
        self.flip || self.tags.is_some()
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Route {
    /// Never empty. Only a route that goes nowhere has a leg of no length.
    legs: Arc<[Leg]>,
    length: f64,
    speed: f64,
    start: f64,
    pub turns: bool,
}

#[derive(Clone, Copy, Debug)]
struct Leg {
    from: Vec3,
    to: Vec3,
    /// Metres from the route's first point to `from`.
    begins: f64,
    length: f64,
    /// Radians about Y from +Z.
    heading: f32,
}

impl Route {
    pub fn new(keys: &RouteKeys) -> Self {
        let ends = keys.points.iter().zip(keys.points.iter().cycle().skip(1)).map(|(&from, &to)| (from, to));
        let heading_of = |(from, to): (Vec3, Vec3)| {
            let step = to - from;
            (step.x != 0.0 || step.z != 0.0).then(|| step.x.atan2(step.z))
        };
        // A leg that goes straight up or down keeps the heading of the one before it.
        let mut heading = ends.clone().filter_map(heading_of).last().unwrap_or(0.0);
        let (mut legs, mut begins) = (Vec::new(), 0.0);
        for (from, to) in ends.filter(|(from, to)| from != to) {
            heading = heading_of((from, to)).unwrap_or(heading);
            let length = from.as_dvec3().distance(to.as_dvec3());
            legs.push(Leg { from, to, begins, length, heading });
            begins += length;
        }
        if legs.is_empty() {
            legs.push(Leg { from: keys.points[0], to: keys.points[0], begins, length: 0.0, heading });
        }
        Self { legs: legs.into(), length: begins, speed: keys.speed, start: keys.start, turns: true }
    }

    pub fn moves(&self) -> bool {
        self.length > 0.0 && self.speed > 0.0
    }

    pub fn speed(&self) -> f64 {
        self.speed
    }

    /// The two ends of each leg.
    pub fn legs(&self) -> impl Iterator<Item = [Vec3; 2]> {
        self.legs.iter().map(|leg| [leg.from, leg.to])
    }

    /// Where a copy is at `seconds`. Its own rotation and scale turn with it; its own translation shifts
    /// the whole route.
    pub fn carry(&self, copy: &Affine3A, seconds: f64) -> Affine3A {
        let (position, heading) = self.at(seconds);
        Affine3A {
            matrix3: if self.turns { Mat3A::from_rotation_y(heading) * copy.matrix3 } else { copy.matrix3 },
            translation: copy.translation + position.to_vec3a(),
        }
    }

    /// When a copy is at each corner of one lap, and where. Empty if a lap takes no time that can be counted.
    pub fn timetable(&self, copy: &Affine3A) -> Vec<(f64, Vec3)> {
        let corners =
            self.legs.iter().map(|leg| (leg.begins, leg.from)).chain([(self.length, self.legs[0].from)]);
        let time = |metres: f64| (metres - self.start.rem_euclid(self.length)) / self.speed;
        let countable = (time(self.length) - time(0.0)).is_normal();
        corners
            .filter(|_| countable)
            .map(|(metres, at)| (time(metres), at + Vec3::from(copy.translation)))
            .collect()
    }

    /// The index of the leg that is walked at `seconds`, and the metres from the route's first point.
    pub fn leg_at(&self, seconds: f64) -> (usize, f64) {
        let walked = (self.start + self.speed * seconds).rem_euclid(self.length);
        (self.legs.partition_point(|leg| leg.begins <= walked).saturating_sub(1), walked)
    }

    fn at(&self, seconds: f64) -> (Vec3, f32) {
        if self.length == 0.0 {
            return (self.legs[0].from, 0.0);
        }
        let (index, walked) = self.leg_at(seconds);
        let (leg, next) = (&self.legs[index], &self.legs[(index + 1) % self.legs.len()]);
        let along = walked - leg.begins;
        let position = leg.from.as_dvec3().lerp(leg.to.as_dvec3(), along / leg.length).as_vec3();

        let (left, turning) = (leg.length - along, (self.speed * TURN_SECONDS).min(leg.length * TURN_SHARE));
        if left >= turning {
            return (position, leg.heading);
        }
        let t = (1.0 - left / turning) as f32;
        let shorter_way = (next.heading - leg.heading + PI).rem_euclid(TAU) - PI;
        (position, leg.heading + shorter_way * t * t * (3.0 - 2.0 * t))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn route(points: &[[f32; 3]], speed: f64) -> Route {
        let points = points.iter().map(|&point| point.into()).collect();
        Route::new(&RouteKeys { points, speed, ..RouteKeys::default() })
    }

    fn place_and_front(route: &Route, seconds: f64) -> (Vec3, Vec3) {
        let transform = route.carry(&Affine3A::IDENTITY, seconds);
        (transform.translation.into(), transform.transform_vector3(Vec3::Z))
    }

    const TRIANGLE: &[[f32; 3]] = &[[0.0, 0.0, 0.0], [4.0, 0.0, 0.0], [4.0, 0.0, 3.0]];

    #[test]
    fn a_loop_is_walked_from_its_first_point_and_closed() {
        let route = route(TRIANGLE, 2.0);
        for (seconds, place, front) in [
            (0.0, [0.0, 0.0, 0.0], [1.0, 0.0, 0.0]),
            (1.0, [2.0, 0.0, 0.0], [1.0, 0.0, 0.0]),
            (2.0, [4.0, 0.0, 0.0], [0.0, 0.0, 1.0]),
            (4.75, [2.0, 0.0, 1.5], [-0.8, 0.0, -0.6]),
            (6e6 + 1.0, [2.0, 0.0, 0.0], [1.0, 0.0, 0.0]),
        ] {
            let found = place_and_front(&route, seconds);
            assert!(found.0.abs_diff_eq(place.into(), 1e-5), "{seconds}: {found:?}");
            assert!(found.1.abs_diff_eq(front.into(), 1e-5), "{seconds}: {found:?}");
        }
    }

    #[test]
    fn corners_are_turned_without_a_jump() {
        let route = route(TRIANGLE, 2.0);
        for step in 0..7000 {
            let [now, next] =
                [step, step + 1].map(|step| place_and_front(&route, f64::from(step) / 1000.0).1);
            assert!(now.distance(next) < 0.03, "at {step} ms");
        }
    }

    #[test]
    fn a_route_that_goes_nowhere_stands_at_its_point() {
        for points in [&[[1.0, 2.0, 3.0]][..], &[[1.0, 2.0, 3.0]; 3]] {
            assert_eq!(place_and_front(&route(points, 1.0), 7.0), (Vec3::new(1.0, 2.0, 3.0), Vec3::Z));
        }
    }

    #[test]
    fn a_climb_keeps_the_heading() {
        let route = route(&[[0.0, 0.0, 0.0], [2.0, 0.0, 0.0], [2.0, 2.0, 0.0]], 1.0);
        assert!(place_and_front(&route, 3.0).1.abs_diff_eq(Vec3::X, 1e-6));
    }
}
