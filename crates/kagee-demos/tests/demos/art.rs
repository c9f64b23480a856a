use crate::files;
use kagee_assets::{Error, read_image, read_model};
use kagee_demos::paths;

#[test]
fn every_model_loads_and_has_unit_normals() {
    for path in paths().filter(|path| path.ends_with(".glb")) {
        let model = read_model(&*files(), path).unwrap_or_else(|error| panic!("{error}"));
        let meshes: Vec<_> = model.nodes.iter().flat_map(|node| &node.primitives).map(|p| &p.mesh).collect();
        assert!(!meshes.is_empty(), "{path} is empty");
        for mesh in meshes {
            assert_eq!(mesh.normals.len(), mesh.positions.len(), "{path}");
            assert!(mesh.normals.iter().all(|normal| normal.is_normalized()), "{path}");
        }
    }
}

#[test]
fn every_picture_loads_and_shows_something() {
    for path in paths().filter(|path| path.ends_with(".png")) {
        let image = read_image(&*files(), path).unwrap_or_else(|error| panic!("{error}"));
        assert!(image.rgba().chunks(4).any(|pixel| pixel != image.pixel(0, 0)), "{path} is one colour");
    }
}

#[test]
fn a_file_is_the_same_each_time_that_it_is_made() {
    for path in paths() {
        assert!(files().read(path).unwrap() == files().read(path).unwrap(), "{path} changed");
    }
}

#[test]
fn the_sea_is_one_plane() {
    let sea = read_model(&*files(), "sea.glb").unwrap();
    assert!(sea.nodes[0].primitives.iter().flat_map(|p| &p.mesh.positions).all(|position| position.y == 0.0));
}

#[test]
fn unknown_names_are_refused() {
    assert!(kagee_demos::open("town").is_none());
    assert_eq!(files().read("castle.glb"), Err(Error::missing("castle.glb")));
}

#[test]
fn the_forest_keeps_to_one_small_palette() {
    let sheets = ["heroine.png", "slime.png", "toadstool.png", "butterfly.png"];
    let mut colors = std::collections::BTreeSet::new();
    for path in paths().filter(|path| path.starts_with("forest-")).chain(sheets) {
        let image = read_image(&*files(), path).unwrap();
        assert!(
            image.rgba().chunks(4).all(|pixel| pixel[3] == 0 || pixel[3] == 255),
            "{path} has soft edges"
        );
        colors.extend(image.rgba().chunks(4).map(<[u8]>::to_vec));
    }
    assert!((32..=48).contains(&colors.len()), "{} colours", colors.len());
}
