//! Finds the texels in and around a triangle.

use glam::{UVec2, Vec2, Vec3};

/// Calls `visit` for each texel of an image of `size` whose centre is within `margin` of the triangle,
/// with its index, the corners' weights there, and its distance outside (negative inside).
/// Everything is measured in texels.
pub(crate) fn cover(corners: [Vec2; 3], size: UVec2, margin: f32, mut visit: impl FnMut(usize, Vec3, f32)) {
    let [a, b, c] = corners;
    let twice_area = (b - a).perp_dot(c - a);
    if !twice_area.is_normal() {
        return;
    }
    let edges = [(b, c - b), (c, a - c), (a, b - a)];
    let heights = Vec3::from_array(edges.map(|(_, along)| twice_area.abs() / along.length()));
    let first = (a.min(b).min(c) - margin - 0.5).ceil().as_uvec2();
    let end = (a.max(b).max(c) + margin + 0.5).floor().as_uvec2().min(size);
    for y in first.y..end.y {
        for x in first.x..end.x {
            let centre = UVec2::new(x, y).as_vec2() + 0.5;
            let weights =
                Vec3::from_array(edges.map(|(from, along)| along.perp_dot(centre - from))) / twice_area;
            let mut outside = -(weights * heights).min_element();
            if outside > 0.0 && outside <= margin {
                let to_edge = |(from, along): (Vec2, Vec2)| {
                    let share = ((centre - from).dot(along) / along.length_squared()).clamp(0.0, 1.0);
                    centre.distance(from + along * share)
                };
                outside = Vec3::from_array(edges.map(to_edge)).min_element();
            }
            if outside <= margin {
                visit((y * size.x + x) as usize, weights, outside);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_margin_takes_in_the_texels_around_a_triangle_of_either_winding() {
        let [a, b, c] = [Vec2::new(2.0, 2.0), Vec2::new(6.2, 2.0), Vec2::new(2.0, 6.2)];
        for corners in [[a, b, c], [a, c, b]] {
            let (mut inside, mut around) = (0, Vec::new());
            cover(corners, UVec2::splat(8), 0.6, |index, weights, outside| {
                let at = corners[0] * weights.x + corners[1] * weights.y + corners[2] * weights.z;
                assert!(at.abs_diff_eq(Vec2::new((index % 8) as f32, (index / 8) as f32) + 0.5, 1e-4));
                if outside < 0.0 { inside += 1 } else { around.push(index) }
            });
            assert_eq!(inside, 10);
            assert!(around.contains(&(8 + 3)) && !around.contains(&(8 + 1)), "{around:?}");
        }
    }
}
