//! The trail of an actor that follows a known loop.
//!
//! The loop is divided into segments at fixed positions, and each generates its stamps independently. So a trail is
//! the same whether the clock reached a time in small steps or in one jump, and any jump costs at most one lap.

use super::stamps::{DeformationStamp, StampGrid};
use super::trail::{
    ContactShape, MAX_SEGMENT_LENGTH, StampSink, TimedPosition, TrailBuilder, iter_sample_fractions,
};
use crate::Error;
use glam::{Vec3, Vec3Swizzles};

/// The most metres of trail that one update generates.
const MAX_DISTANCE_PER_UPDATE: f64 = 10_000.0;

#[derive(Clone, Copy)]
struct Waypoint {
    point: TimedPosition,
    /// The horizontal distance from the start of the lap.
    distance: f64,
}

pub(super) struct Route {
    /// Those of the first lap.
    waypoints: Vec<Waypoint>,
    /// No stamp is generated before this time.
    start_time: f64,
    /// The segments that end by this time have been generated.
    generated_until: f64,
}

/// A straight part of one lap.
type Segment = [Waypoint; 2];

impl Route {
    /// `timed_positions` must not be empty.
    pub fn new(timed_positions: &[(f64, Vec3)], start_time: f64) -> Result<Self, Error> {
        let mut waypoints: Vec<Waypoint> = Vec::with_capacity(timed_positions.len());
        for &(time, position) in timed_positions {
            Error::check_value(position.is_finite(), "route", "a list of finite positions", position)?;
            let mut distance = 0.0;
            if let Some(previous) = waypoints.last() {
                let times = [previous.point.time, time];
                Error::check_value(
                    times.is_sorted(),
                    "route",
                    "two or more positions at rising times",
                    times,
                )?;
                distance = previous.distance
                    + previous.point.position.xz().as_dvec2().distance(position.xz().as_dvec2());
            }
            waypoints.push(Waypoint { point: TimedPosition { position, time }, distance });
        }
        let route = Self { waypoints, start_time, generated_until: start_time };
        let time_range = [timed_positions[0].0, timed_positions[timed_positions.len() - 1].0];
        Error::check_value(
            route.get_lap_duration().is_normal(),
            "route",
            "two or more positions at rising times",
            time_range,
        )?;
        Ok(route)
    }

    fn get_lap_duration(&self) -> f64 {
        self.waypoints[self.waypoints.len() - 1].point.time - self.waypoints[0].point.time
    }

    fn get_lap_length(&self) -> f64 {
        self.waypoints[self.waypoints.len() - 1].distance
    }

    pub fn rewind(&mut self) {
        self.generated_until = self.start_time;
    }

    /// Generates no stamps for the path up to `time`.
    pub fn skip_to(&mut self, time: f64) {
        self.start_time = time;
        self.generated_until = time;
    }

    /// Iterates over at most two laps of segments, starting with the one that contains `time`.
    fn iter_segments_from(&self, time: f64) -> impl Iterator<Item = Segment> {
        let leg_count = self.waypoints.len() - 1;
        let lap_duration = self.get_lap_duration();
        let first_lap = ((time - self.waypoints[0].point.time) / lap_duration).floor();
        let first_leg = self
            .waypoints
            .partition_point(|waypoint| waypoint.point.time + first_lap * lap_duration <= time)
            .saturating_sub(1);
        (first_leg..first_leg + 2 * leg_count + 1).flat_map(move |leg| {
            let start = self.waypoints[leg % leg_count];
            let end = self.waypoints[leg % leg_count + 1];
            let lap_offset = (first_lap + (leg / leg_count) as f64) * lap_duration;
            let leg_duration = end.point.time - start.point.time;
            let segment_count =
                (f64::from(start.point.position.distance(end.point.position) / MAX_SEGMENT_LENGTH).ceil()
                    as u32)
                    .max(1);
            let elapsed_segments =
                (time - lap_offset - start.point.time) / leg_duration * f64::from(segment_count);
            let first_segment =
                if leg == first_leg { (elapsed_segments as u32).min(segment_count - 1) } else { 0 };
            let interpolate = move |boundary: u32| {
                let fraction = f64::from(boundary) / f64::from(segment_count);
                let position =
                    start.point.position.as_dvec3().lerp(end.point.position.as_dvec3(), fraction).as_vec3();
                Waypoint {
                    point: TimedPosition {
                        position,
                        time: lap_offset + start.point.time + leg_duration * fraction,
                    },
                    distance: start.distance * (1.0 - fraction) + end.distance * fraction,
                }
            };
            (first_segment..segment_count).map(move |index| [index, index + 1].map(interpolate))
        })
    }

    /// Generates the completed segments that are still visible at `time` into `stamps`, and the current one into
    /// `open_stamps`.
    pub fn advance_to(
        &mut self,
        time: f64,
        shape: &ContactShape,
        stamps: &mut StampGrid,
        open_stamps: &mut Vec<DeformationStamp>,
    ) {
        let max_lap_fraction = (MAX_DISTANCE_PER_UPDATE / self.get_lap_length()).min(1.0);
        let history_duration =
            shape.grounds.max_recovery_time.min(self.get_lap_duration() * max_lap_fraction);
        let first_time = self.generated_until.max(time - history_duration).min(time);
        let max_segment_count = self.waypoints.len() * 2 + MAX_DISTANCE_PER_UPDATE as usize;
        let mut generated_until = time;
        for segment in self.iter_segments_from(first_time).take(max_segment_count) {
            if segment[1].point.time > time {
                generated_until = segment[0].point.time;
                self.emit_segment(segment, shape, time, &mut |stamp| open_stamps.push(stamp));
                break;
            }
            self.emit_segment(segment, shape, time, &mut |stamp| {
                stamps.insert(DeformationStamp { is_from_route: true, ..stamp })
            });
        }
        self.generated_until = generated_until;
    }

    /// Emits the stamps of the part of `segment` between the route's start time and `time`.
    fn emit_segment(&self, segment: Segment, shape: &ContactShape, time: f64, sink: StampSink) {
        let [start, end] = segment.map(|waypoint| waypoint.point);
        let time_range = self.start_time.min(time)..=time;
        if let Some(footprints) = shape.footprints {
            // A lap has an even number of strides, so that every lap has the same footprints.
            let strides_per_lap =
                (self.get_lap_length() / f64::from(footprints.stride) / 2.0).round().max(1.0) * 2.0;
            let strides = segment.map(|waypoint| waypoint.distance / self.get_lap_length() * strides_per_lap);
            return shape.emit_footprints(footprints, [start, end], strides, &mut |stamp| {
                if time_range.contains(&stamp.times[1]) {
                    sink(stamp);
                }
            });
        }
        let get_fraction = |time: f64| ((time - start.time) / (end.time - start.time)) as f32;
        let first = get_fraction(*time_range.start()).max(0.0);
        let last = get_fraction(time).min(1.0);
        if first > last {
            return;
        }
        let interior = iter_sample_fractions(start.position.distance(end.position))
            .filter(|&fraction| first < fraction && fraction < last);
        let mut trail = TrailBuilder::default();
        for fraction in [first].into_iter().chain(interior).chain([last]) {
            trail.add_contact(shape.find_contact(start.lerp(end, fraction)), shape.radius, sink);
        }
        trail.close_stamp(sink);
    }
}
