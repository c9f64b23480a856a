//! The valid range of a key's numbers.

use std::ops::Bound::{self, Excluded, Included, Unbounded};
use std::ops::RangeBounds;

/// The finite numbers between two bounds.
///
/// Numbers are compared as `f32`, so that a bound such as 0.05 admits the same literal in any number type.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Range {
    /// The lower bound.
    pub min: Bound<f32>,
    /// The upper bound.
    pub max: Bound<f32>,
}

impl Range {
    /// Every finite number.
    pub const FINITE: Self = Self { min: Unbounded, max: Unbounded };

    /// Whether `number` is finite and within the bounds.
    #[inline]
    pub fn contains(&self, number: f64) -> bool {
        number.is_finite() && (self.min, self.max).contains(&(number as f32))
    }

    /// Describes the range after `noun`, as in "a number from 0 to 1".
    pub fn describe(&self, noun: &str) -> String {
        match (self.min, self.max) {
            (Unbounded, Unbounded) => "finite".to_owned(),
            (Included(min), Included(max)) => format!("{noun} from {min} to {max}"),
            (Included(min), Unbounded) => format!("{noun}, {min} or more"),
            (Included(min), Excluded(max)) => format!("{noun}, {min} or more and below {max}"),
            (Excluded(min), Unbounded) => format!("{noun} above {min}"),
            (Excluded(min), Included(max)) => format!("{noun} above {min} and at most {max}"),
            (Excluded(min), Excluded(max)) => format!("{noun} above {min} and below {max}"),
            (Unbounded, Included(max)) => format!("{noun}, at most {max}"),
            (Unbounded, Excluded(max)) => format!("{noun} below {max}"),
        }
    }
}
