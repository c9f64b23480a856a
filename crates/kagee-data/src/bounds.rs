use glam::{Affine3A, BVec3A, Vec3, Vec3A};

/// An axis-aligned box.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bounds {
    /// The lowest corner.
    pub min: Vec3A,
    /// The highest corner.
    pub max: Vec3A,
}

impl Default for Bounds {
    fn default() -> Self {
        Self::EMPTY
    }
}

impl Bounds {
    /// Holds nothing; the identity of [`Bounds::union`].
    pub const EMPTY: Self = Self { min: Vec3A::splat(f32::MAX), max: Vec3A::splat(f32::MIN) };

    /// The smallest box around `points`.
    pub fn of(points: impl IntoIterator<Item = Vec3>) -> Self {
        points.into_iter().fold(Self::EMPTY, |all, point| all.union(Self::around(point.into(), Vec3A::ZERO)))
    }

    /// The box that reaches `half` each way from `centre`.
    #[inline]
    pub fn around(centre: Vec3A, half: Vec3A) -> Self {
        Self { min: centre - half, max: centre + half }
    }

    /// Whether it holds no point.
    #[inline]
    pub fn is_empty(self) -> bool {
        self.min.cmpgt(self.max).any()
    }

    /// Its middle.
    #[inline]
    pub fn centre(self) -> Vec3A {
        (self.min + self.max) * 0.5
    }

    /// Half its size along each axis.
    #[inline]
    pub fn half(self) -> Vec3A {
        (self.max - self.min) * 0.5
    }

    /// The smallest box around both.
    #[must_use]
    #[inline]
    pub fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    /// What lies in both.
    #[must_use]
    #[inline]
    pub fn intersection(self, other: Self) -> Self {
        Self { min: self.min.max(other.min), max: self.max.min(other.max) }
    }

    /// Larger by `margin` on every side.
    #[must_use]
    #[inline]
    pub fn grown(self, margin: f32) -> Self {
        Self { min: self.min - margin, max: self.max + margin }
    }

    /// The box around this one once `transform` has moved it.
    #[must_use]
    #[inline]
    pub fn transformed(self, transform: &Affine3A) -> Self {
        if self.is_empty() {
            return self;
        }
        Self::around(transform.transform_point3a(self.centre()), transform.matrix3.abs() * self.half())
    }

    /// Its corners. Bits 0, 1 and 2 of an index pick the high side in x, y and z.
    pub fn corners(self) -> [Vec3A; 8] {
        std::array::from_fn(|i| {
            Vec3A::select(BVec3A::new(i & 1 != 0, i & 2 != 0, i & 4 != 0), self.max, self.min)
        })
    }
}
