//! Where a model was in the world between frames, which is what springs feel.

use glam::{Affine3A, Mat3A, Quat};
use std::{fmt, sync::Arc};

#[derive(Clone)]
pub(super) struct Route(pub Arc<dyn Fn(f64) -> Affine3A + Send + Sync>);

impl fmt::Debug for Route {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("Route")
    }
}

#[derive(Clone, Debug, Default)]
pub(super) struct Travel {
    /// The latest `world_from_model`.
    pub here: Affine3A,
    /// The time of the last frame, and where it was then.
    pub before: Option<(f64, Affine3A)>,
    pub route: Option<Route>,
}

impl Travel {
    /// Where it was at `time`, given that it is `here` at `now`. With no route, it came straight.
    pub fn at(&self, time: f64, now: f64) -> Affine3A {
        match (&self.route, self.before) {
            (Some(route), _) => route.0(time),
            (None, Some((then, there))) if there != self.here && then < now && time < now => {
                let t = ((time - then) / (now - then)).max(0.0) as f32;
                let (from, to) = (there.matrix3, self.here.matrix3);
                // Turning, as a blend of the matrices would shrink. A change of scale is too small to feel.
                let turn = Quat::from_mat3a(&orthonormal(from * to.inverse())).slerp(Quat::IDENTITY, t);
                Affine3A {
                    matrix3: if from == to || !turn.is_finite() { to } else { Mat3A::from_quat(turn) * to },
                    translation: there.translation.lerp(self.here.translation, t),
                }
            }
            _ => self.here,
        }
    }
}

fn orthonormal(matrix: Mat3A) -> Mat3A {
    let x = matrix.x_axis.normalize();
    let z = x.cross(matrix.y_axis).normalize();
    Mat3A::from_cols(x, z.cross(x), z)
}
