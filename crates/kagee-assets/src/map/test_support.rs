//! Inspects a loaded map without a renderer.

use glam::{UVec2, Vec2};
use image::{Pixel, Rgba, RgbaImage};
use kagee_data::map::{PlacedTile, TileMap};

/// Every tile near the origin, in drawing order.
pub(crate) fn list_placed_tiles(map: &TileMap) -> Vec<PlacedTile> {
    let mut tiles = Vec::new();
    map.visit_chunks([Vec2::splat(-4000.0), Vec2::splat(4000.0)], |chunk| tiles.extend(map.chunk(chunk)));
    tiles.sort_by(|a, b| {
        a.order.cmp(&b.order).then(a.corner.to_array().partial_cmp(&b.corner.to_array()).unwrap())
    });
    tiles
}

/// Everything that a program or the renderer can observe of `map`, one item in each string.
fn describe_map(map: &TileMap) -> Vec<String> {
    let summary = (map.grid(), map.size(), map.bounds(), map.background_color, &map.properties, &map.keys);
    let tilesets = map.tilesets().iter().map(|tileset| format!("{tileset:?}"));
    let tiles = map.tiles().iter().map(|tile| {
        let frame = &tile.frame;
        let centre = frame.corner + frame.size / 2;
        let image = (frame.image.width(), frame.corner, frame.size, frame.image.pixel(centre.x, centre.y));
        format!("{:?}", (tile.id, image, &tile.class, &tile.animation, &tile.shapes, &tile.properties))
    });
    let layers = map.layers().iter().map(|layer| format!("{layer:?}"));
    [format!("{summary:?}")].into_iter().chain(tilesets).chain(tiles).chain(layers).collect()
}

#[track_caller]
pub(crate) fn assert_maps_equal(actual: &TileMap, expected: &TileMap, label: &str) {
    let [actual_items, expected_items] = [actual, expected].map(describe_map);
    for (actual_item, expected_item) in actual_items.iter().zip(&expected_items) {
        assert_eq!(actual_item, expected_item, "{label}");
    }
    assert_eq!(actual_items.len(), expected_items.len(), "{label}");
    assert!(list_placed_tiles(actual) == list_placed_tiles(expected), "{label}: the placed tiles differ");
}

/// Blends `color`, with its alpha multiplied by `opacity`, over a pixel of `canvas` if there is one at `position`.
pub(crate) fn blend_pixel(canvas: &mut RgbaImage, position: [i64; 2], mut color: [u8; 4], opacity: f32) {
    color[3] = (f32::from(color[3]) * opacity).round() as u8;
    if let Some(pixel) = canvas.get_pixel_mut_checked(position[0] as u32, position[1] as u32) {
        pixel.blend(&Rgba(color));
    }
}

/// The image within the map's bounds, with nearest sampling and no colour tints.
pub(crate) fn compose_image(map: &TileMap) -> RgbaImage {
    let [min, max] = map.bounds();
    let mut canvas = RgbaImage::new((max - min).x as u32, (max - min).y as u32);
    for tile in list_placed_tiles(&map.clone().plain()) {
        let (frame, uv_from_map) = (&map.frames()[tile.frame as usize], tile.map_from_picture().inverse());
        let [start, end] = tile.bounds().map(|corner| (corner - min).round().as_i64vec2());
        for (x, y) in (start.y..end.y).flat_map(|y| (start.x..end.x).map(move |x| (x, y))) {
            let uv = uv_from_map.transform_point2(min + Vec2::new(x as f32, y as f32) + 0.5);
            let texel = frame.corner + (uv * frame.size.as_vec2()).as_uvec2().min(frame.size - UVec2::ONE);
            blend_pixel(&mut canvas, [x, y], frame.image.pixel(texel.x, texel.y), tile.tint.alpha());
        }
    }
    canvas
}
