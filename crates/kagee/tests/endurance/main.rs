//! Long-running programs and invalid API use. These tests count allocations, which replaces the global
//! allocator, so they are a separate test target.

mod churn;
mod handles;
mod invalid_numbers;

use kagee::glam::UVec2;
use kagee::map::{Cells, Content, Grid, Layer, Tile, TileMap, TileRef, Tileset};
use kagee::{Camera, Color, Environment, Frame, Image, Model, Msaa, Renderer, Sway};
use kagee_offscreen::{Canvas, Gpu};

/// A renderer with an 8 × 8 target on its own device, so that resource counts and device errors are isolated.
struct IsolatedRenderer {
    gpu: Gpu,
    renderer: Renderer,
    canvas: Canvas,
}

impl IsolatedRenderer {
    fn new() -> Self {
        let gpu = Gpu::open().unwrap();
        let mut renderer = Renderer::new(&gpu.device, &gpu.queue).unwrap();
        renderer.set_environment(create_environment()).unwrap();
        Self { canvas: Canvas::new(&gpu, &renderer, [8; 2], Msaa::Off).unwrap(), gpu, renderer }
    }

    fn render_image(&mut self) -> Image {
        self.canvas.draw(&mut self.renderer, &create_camera()).unwrap();
        self.canvas.read().unwrap()
    }
}

fn create_camera() -> Camera {
    Camera::new([0.0, 2.0, 9.0], [0.0; 3])
}

/// Creates an environment with small shadow maps and a sway named `wind`.
fn create_environment() -> Environment {
    let mut environment = Environment::default();
    (environment.shadows.resolution, environment.world.background) = (Some(128), Color::BLACK.into());
    environment.sway.insert("wind".to_owned(), Sway::default());
    environment
}

fn create_image(side: u32) -> Image {
    Image::from_fn(side, side, |x, y| [x as u8 * 9, y as u8 * 9, 200, 255])
}

fn create_map(side: i32) -> Model {
    let mut map = TileMap::new(Grid::rectangular([8.0; 2]), Some(UVec2::splat(side as u32))).unwrap();
    map.add_tileset(Tileset::default(), vec![Tile::new(0, Frame::whole(create_image(8).into()))]).unwrap();
    let mut cells = Cells::default();
    cells.fill([0; 2].into(), [side - 1; 2].into(), |_| Some(TileRef::new(0)));
    map.add_layer(Layer::new("", Content::Tiles(cells))).unwrap();
    map.into_model()
}
