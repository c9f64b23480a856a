//! Converts an actor's path to stamps: a few long ones for a trail, or one for each footprint.

use super::DeformationStamp;
use super::ground_index::{GroundContact, GroundIndex};
use glam::{Vec2, Vec3, Vec3Swizzles};
use kagee_data::{Dents, Footprints};

/// The metres between ground queries along a path, at any speed.
const SAMPLE_SPACING: f32 = 0.25;
/// The longest stamp of a trail, in metres.
pub(super) const MAX_SEGMENT_LENGTH: f32 = 2.0;
/// A stamp is extended while the actor is within this many metres of the position that its initial velocity predicts.
const MAX_DEVIATION: f32 = 0.01;
/// A move that exceeds both this many metres and this many metres per second is a teleport.
const TELEPORT_DISTANCE: f32 = 10.0;
const TELEPORT_SPEED: f64 = 100.0;
/// The seconds after which a stopped actor leaves a pair of footprints side by side.
const STANDING_DELAY: f64 = 0.25;
/// The most ground queries or footprints in one straight move.
const MAX_STEPS: usize = 4096;
/// The angle in radians by which toes point outward.
const TOE_ANGLE: f32 = 0.12;

/// Receives finished stamps.
pub(super) type StampSink<'a> = &'a mut dyn FnMut(DeformationStamp);

#[derive(Clone, Copy)]
pub(super) struct TimedPosition {
    pub position: Vec3,
    pub time: f64,
}

impl TimedPosition {
    /// Returns exactly `other` at a `fraction` of 1.
    pub fn lerp(self, other: Self, fraction: f32) -> Self {
        if fraction == 1.0 {
            return other;
        }
        Self {
            position: self.position + (other.position - self.position) * fraction,
            time: self.time + (other.time - self.time) * f64::from(fraction),
        }
    }
}

/// Iterates over the fractions, from 0 to 1, at which a move of `length` metres queries the ground.
pub(super) fn iter_sample_fractions(length: f32) -> impl Iterator<Item = f32> {
    let step_count = ((length / SAMPLE_SPACING).ceil() as usize).clamp(1, MAX_STEPS);
    (0..=step_count).map(move |step| step as f32 / step_count as f32)
}

/// The shape with which an actor deforms the ground.
pub(super) struct ContactShape<'a> {
    pub grounds: &'a GroundIndex,
    /// The actor's lowest and highest points, relative to its origin.
    pub y_range: [f32; 2],
    pub radius: f32,
    pub footprints: Option<Footprints>,
}

impl ContactShape<'_> {
    /// Returns the ground that an actor at `point` stands on or in. A surface at head height is a ceiling.
    pub fn find_contact(&self, point: TimedPosition) -> Option<GroundContact> {
        let [bottom, top] = self.y_range.map(|offset| point.position.y + offset);
        let max_penetration = ((top - bottom) * 0.75).max(Dents::CONTACT);
        self.grounds.find_contact(point, [bottom - Dents::CONTACT - 1e-4, bottom + max_penetration], bottom)
    }

    fn create_footprint(
        &self,
        footprints: Footprints,
        point: TimedPosition,
        facing: Vec2,
        is_left: bool,
    ) -> Option<DeformationStamp> {
        let mut contact = self.find_contact(point)?;
        let side = if is_left { -1.0 } else { 1.0 };
        let offset = facing.perp() * side * footprints.gap / 2.0;
        contact.point.position += Vec3::new(offset.x, offset.dot(contact.slope), offset.y);
        let direction = Vec2::from_angle(side * TOE_ANGLE).rotate(facing);
        let half_vector = direction * (footprints.size.y - footprints.size.x).max(0.0) / 2.0;
        Some(DeformationStamp::from_centre(contact, half_vector, footprints.size.x / 2.0))
    }

    /// Emits the footprints of a straight move. `strides` is the number of strides along the whole path at its ends.
    pub fn emit_footprints(
        &self,
        footprints: Footprints,
        [start, end]: [TimedPosition; 2],
        strides: [f64; 2],
        sink: StampSink,
    ) {
        let facing = (end.position - start.position).xz().normalize_or(Vec2::Y);
        for step in (strides[0].floor() as i64..strides[1].floor() as i64).take(MAX_STEPS) {
            let fraction = ((step + 1) as f64 - strides[0]) / (strides[1] - strides[0]);
            if let Some(stamp) =
                self.create_footprint(footprints, start.lerp(end, fraction as f32), facing, step % 2 == 0)
            {
                sink(stamp);
            }
        }
    }
}

/// Merges consecutive contacts into as few stamps as possible.
#[derive(Default)]
pub(super) struct TrailBuilder {
    open_stamp: Option<DeformationStamp>,
    /// `None` until the open stamp has a second point.
    velocity: Option<Vec3>,
    last_stack_index: u32,
}

impl TrailBuilder {
    /// Extends the trail to `contact`, or interrupts it if there is none.
    pub fn add_contact(&mut self, contact: Option<GroundContact>, radius: f32, sink: StampSink) {
        let Some(contact) = contact else { return self.close_stamp(sink) };
        let TimedPosition { position, time } = contact.point;
        let point_stamp = DeformationStamp::from_centre(contact, Vec2::ZERO, radius);
        let previous_stack_index = self.last_stack_index;
        self.last_stack_index = contact.stack_index;
        let Some(open) = &mut self.open_stamp else {
            self.open_stamp = Some(point_stamp);
            return;
        };
        if open.endpoints[1] == position && open.times[1] == time {
            return;
        }
        let can_extend = |velocity: Vec3| {
            (open.endpoints[0] + velocity * (time - open.times[0]) as f32).distance(position) <= MAX_DEVIATION
                && open.endpoints[0].distance(position) <= MAX_SEGMENT_LENGTH * 1.01
                && open.slope.distance(contact.slope) * radius < 0.05
                && open.recovery_time == contact.recovery_time
                && open.roughness == contact.roughness
                && open.stack_index == contact.stack_index
        };
        if self.velocity.is_some_and(can_extend) {
            open.endpoints[1] = position;
            open.times[1] = time;
            return;
        }
        let next = DeformationStamp {
            endpoints: [open.endpoints[1], position],
            times: [open.times[1], time],
            // Where a lower surface starts or ends, this keeps the stamp out of that surface's layer.
            stack_index: contact.stack_index.max(previous_stack_index),
            ..point_stamp
        };
        // With equal times this is not finite, so the new stamp is never extended.
        let velocity = (position - open.endpoints[1]) / (time - open.times[1]) as f32;
        let previous = std::mem::replace(open, next);
        // A stamp of one point is contained in the next one.
        if self.velocity.is_some() {
            sink(previous);
        }
        self.velocity = Some(velocity);
    }

    pub fn close_stamp(&mut self, sink: StampSink) {
        self.velocity = None;
        if let Some(stamp) = self.open_stamp.take() {
            sink(stamp);
        }
    }
}

/// The trail of an actor whose position is known only at each update.
#[derive(Default)]
pub(super) struct TrailTracker {
    previous: Option<TimedPosition>,
    trail: TrailBuilder,
    stride_count: f64,
    last_move_time: Option<f64>,
    standing_footprints: [Option<DeformationStamp>; 2],
}

impl TrailTracker {
    /// Assumes that the actor moved in a straight line from its previous position to `current`.
    pub fn move_to(&mut self, shape: &ContactShape, current: TimedPosition, facing: Vec2, sink: StampSink) {
        let is_continuous = |previous: TimedPosition| {
            let distance = previous.position.distance(current.position);
            distance <= TELEPORT_DISTANCE
                || f64::from(distance) <= TELEPORT_SPEED * (current.time - previous.time)
        };
        let start = match self.previous {
            Some(previous) if is_continuous(previous) => previous,
            _ => {
                self.close_stamps(sink);
                current
            }
        };
        self.previous = Some(current);
        let distance = start.position.distance(current.position);
        let Some(footprints) = shape.footprints else {
            for fraction in iter_sample_fractions(distance).skip(1) {
                self.trail.add_contact(shape.find_contact(start.lerp(current, fraction)), shape.radius, sink);
            }
            return;
        };
        if distance > 0.0 {
            self.close_stamps(sink);
            let start_strides = self.stride_count;
            self.stride_count +=
                f64::from(start.position.xz().distance(current.position.xz()) / footprints.stride);
            shape.emit_footprints(footprints, [start, current], [start_strides, self.stride_count], sink);
            self.last_move_time = Some(current.time);
        } else if self.last_move_time.is_none_or(|move_time| current.time - move_time >= STANDING_DELAY) {
            self.standing_footprints =
                [true, false].map(|is_left| shape.create_footprint(footprints, current, facing, is_left));
        }
    }

    /// Moves its open stamps to `sink`.
    pub fn close_stamps(&mut self, sink: StampSink) {
        self.trail.close_stamp(sink);
        self.standing_footprints.iter_mut().filter_map(Option::take).for_each(sink);
    }

    pub fn iter_open_stamps(&self) -> impl Iterator<Item = DeformationStamp> {
        self.trail.open_stamp.iter().chain(self.standing_footprints.iter().flatten()).cloned()
    }
}
