use crate::{problems::refused, read};
use glam::{Affine3A, Vec3};
use kagee_data::Bounds;

/// The copies of the last object, which scatters 500 with these keys.
fn copies(before: &str, keys: &str) -> Vec<Affine3A> {
    let text = format!(
        "{before}\n[[object]]\nshape = 'cone'\nposition = [2, 0.5, 0]\nscatter = {{ count = 500, {keys} }}"
    );
    let scene = read(&text).unwrap();
    let objects = scene.bake_input().objects;
    objects[objects.len() - 500..].iter().map(|still| still.as_ref().unwrap().transform).collect()
}

fn spots(before: &str, keys: &str) -> Vec<Vec3> {
    copies(before, keys).iter().map(|copy| copy.translation.into()).collect()
}

#[test]
fn copies_fill_the_rectangle_around_the_position() {
    let bounds = Bounds::of(spots("", "area = [10, 4]"));
    assert!(bounds.min.abs_diff_eq([-2.9, 0.5, -1.9].into(), 0.1), "{bounds:?}");
    assert!(bounds.max.abs_diff_eq([6.9, 0.5, 1.9].into(), 0.1), "{bounds:?}");
}

#[test]
fn the_seed_alone_decides_the_spots() {
    let first = spots("", "area = [9, 9], seed = 7");
    assert_eq!(first, spots("", "area = [9, 9], seed = 7, turn = [0, 360], scale = [1, 2]"));
    assert_ne!(first, spots("", "area = [9, 9], seed = 8"));
    let earlier = "[[object]]\nshape = 'box'\nscatter = { count = 1, area = [9, 9] }";
    assert_ne!(spots("", "area = [9, 9]"), spots(earlier, "area = [9, 9]"));
}

#[test]
fn turns_and_scales_span_their_ranges() {
    let fronts = copies("", "area = [9, 9], turn = [10, 80], scale = [2, 3]")
        .into_iter()
        .map(|copy| copy.matrix3.z_axis);
    let seen = Bounds::of(
        fronts.map(|front| Vec3::new(front.x.atan2(front.z).to_degrees() / 70.0, front.length(), 0.0)),
    );
    assert!(seen.min.abs_diff_eq([10.0 / 70.0, 2.0, 0.0].into(), 0.02), "{seen:?}");
    assert!(seen.max.abs_diff_eq([80.0 / 70.0, 3.0, 0.0].into(), 0.02), "{seen:?}");
}

#[test]
fn copies_stand_on_the_top_of_named_ground() {
    let hill = "[[object]]\nname = 'Hill 1'\nshape = 'sphere'\nscale = 8";
    for spot in spots(hill, "area = [20, 20], on = 'hill*', heights = [1, 3]") {
        let foot = spot - Vec3::Y * 0.5;
        assert!((foot.length() - 4.0).abs() < 0.03 && (0.999..3.001).contains(&foot.y), "{spot}");
    }
}

#[test]
fn copies_keep_off_footprints_and_routes_by_the_margin() {
    let before = "[[object]]\nname = 'house'\nshape = 'box'\nscale = 4
        [[object]]\nname = 'walker'\nshape = 'box'\npath.points = [[-9, 0, 4], [9, 0, 4]]";
    let spots = spots(before, "area = [10, 10], avoid = ['house', 'walker'], margin = 0.5");
    let gaps = Bounds::of(spots.iter().map(|spot| {
        Vec3::new((spot.with_y(0.0).abs() - 2.0).max(Vec3::ZERO).length(), (spot.z - 4.0).abs(), 0.0)
    }));
    assert!((0.499..0.6).contains(&gaps.min.x) && (0.499..0.6).contains(&gaps.min.y), "{gaps:?}");
}

#[test]
fn a_scatter_that_cannot_be_made_says_why() {
    let text = |keys: &str| {
        format!(
            "[[object]]\nname = 'lawn'\nshape = 'plane'\n[[object]]\nname = 'me'\nshape = 'box'\nscatter = {{ area = [1, 1], {keys} }}"
        )
    };
    refused(&text("count = 9, avoid = 'lawn'"), &[(7, "room for only 0 of 9")]);
    refused(&text("count = 9, on = 'lwan'"), &[(7, "did you mean `lawn`?")]);
    refused(&text("count = 9, on = 'me'"), &[(7, "cannot name itself")]);
    refused(&text("count = -1"), &[(7, "whole number")]);
    refused(&text("count = 9000000000000"), &[(7, "at most 2000000")]);
}

/// Returns the positions of a scene's objects, in order.
fn list_positions(text: &str) -> Vec<Vec3> {
    let scene = read(text).unwrap();
    scene
        .bake_input()
        .objects
        .iter()
        .map(|still| still.as_ref().unwrap().transform.translation.into())
        .collect()
}

/// The houses are 1 m boxes on a 3 m grid, so the expected points follow from the points of an unconstrained scatter.
#[test]
fn many_scatters_reject_exactly_the_points_near_the_houses_that_they_name() {
    const SIDE: usize = 20;
    const MARGIN: f32 = 0.4;
    let houses: String = (0..SIDE * SIDE)
        .map(|index| {
            let (x, z) = (index % SIDE * 3, index / SIDE * 3);
            let name = if index % 2 == 0 { "House" } else { "shed" };
            format!("[[object]]\nname = '{name}{index}'\nshape = 'box'\nposition = [{x}, 0, {z}]\n")
        })
        .collect();
    let create_scatter = |seed: usize, keys: &str| {
        format!(
            "[[object]]\nshape = 'cone'\nposition = [28, 0, 28]\nscatter = {{ area = [50, 50], seed = {seed}, {keys} }}\n"
        )
    };
    let avoiding: String = (0..200)
        .map(|seed| create_scatter(seed, &format!("count = 5, avoid = 'house*', margin = {MARGIN}")))
        .collect();
    let unconstrained: String = (0..200).map(|seed| create_scatter(seed, "count = 30")).collect();

    let is_clear = |point: &Vec3| {
        let cell = (*point / 3.0).round();
        cell.x % 2.0 == 1.0 || ((*point - cell * 3.0).abs() - 0.5).max(Vec3::ZERO).length() >= MARGIN
    };
    let candidates = list_positions(&unconstrained);
    let expected: Vec<_> =
        candidates.chunks(30).flat_map(|points| points.iter().copied().filter(is_clear).take(5)).collect();
    assert!(candidates.chunks(30).filter(|points| !points[..5].iter().all(is_clear)).count() > 50);
    assert_eq!(list_positions(&(houses + &avoiding))[SIDE * SIDE..], expected);
}

#[test]
fn a_pattern_that_was_used_before_also_matches_the_scatters_placed_since() {
    let rock = "[[object]]\nname = 'rock'\nshape = 'box'\n";
    let scatter = format!("{rock}scatter = {{ count = 1, area = [14, 14], avoid = 'rock', margin = 0.5 }}\n");
    let positions = list_positions(&format!("{rock}{}", scatter.repeat(60)));
    for (index, position) in positions.iter().enumerate() {
        let distances = positions[..index]
            .iter()
            .map(|earlier| ((*position - *earlier).abs() - 0.5).max(Vec3::ZERO).length());
        assert!(distances.fold(f32::MAX, f32::min) >= 0.4999, "rock {index} is too close to an earlier one");
    }
}
