//! kagee's half of the frame: a figure that bobs through the host's hoop, and a bubble that circles both.

use crate::{Result, host::Host};
use glam::{Affine3A, Vec3};
use kagee::{
    Camera, Color, HostDepth, Material, Model, Object, ObjectId, Outline, Renderer, Shape, Target, View,
};

const FOV: f32 = 30.0;

pub struct Game {
    renderer: Renderer,
    view: View,
    figure: ObjectId,
    bubble: ObjectId,
}

impl Game {
    pub fn new(host: &Host) -> Result<Self> {
        let mut renderer = Renderer::new(&host.device, &host.queue)?;
        let view = renderer.view(host.format(), host.size())?;
        let mut spawn = |shape: Shape, object: Object| {
            let model = renderer.add_model(Model::from(shape))?;
            renderer.spawn(model, &object)
        };
        let inked = Material::default().outline(Outline::pixels(3.0));
        spawn(Shape::Plane, Object::ground().scale(3.0).color(Color::hex("#a8d088")?))?;
        let figure = spawn(Shape::Capsule, Object::actor().material(inked).color(Color::hex("#f4ece0")?))?;
        let bubble = spawn(Shape::Sphere, Object::actor().color(Color::hex("#3070f080")?))?;
        Ok(Self { renderer, view, figure, bubble })
    }

    pub fn draw(&mut self, host: &Host, window: &wgpu::TextureView, seconds: f64) -> Result {
        let Self { renderer, view, figure, bubble } = self;
        let (sin, cos) = (seconds.sin() as f32, seconds.cos() as f32);
        renderer.set_transform(*figure, Affine3A::from_translation(Vec3::Y * (0.6 + 0.1 * sin)))?;
        let orbit = Affine3A::from_translation(Vec3::new(sin * 1.1, 0.7, cos * 1.1));
        renderer.set_transform(*bubble, orbit * Affine3A::from_scale(Vec3::splat(0.6)))?;
        renderer.update(seconds);

        // One camera, in kagee's terms and in the host's: reverse-Z, with no far plane.
        let camera = Camera::new([0.0, 2.0, 4.5], [0.0, 0.5, 0.0]).fov(FOV);
        let [width, height] = host.size().map(|side| side as f32);
        let clip_from_view = glam::camera::rh::proj::directx::perspective_infinite_reverse(
            FOV.to_radians(),
            width / height,
            0.1,
        );
        let view_from_world =
            glam::camera::rh::view::look_at_mat4(camera.position, camera.look_at, camera.up);

        let (target, depth) =
            (Target::new(&host.color).resolve(window), HostDepth::new(&host.depth, clip_from_view));
        let mut encoder = host.device.create_command_encoder(&Default::default());
        view.resize(host.size())?;
        host.clear_depth(&mut encoder);
        renderer.prepare(view, &camera, &mut encoder)?;
        renderer.draw_opaque(view, &mut encoder, Target::new(&host.color))?;
        renderer.draw_depth(view, &mut encoder, &depth)?;
        host.draw_hoop(&mut encoder, window, clip_from_view * view_from_world);
        renderer.draw_translucent(view, &mut encoder, target, Some(&depth))?;
        host.queue.submit([encoder.finish()]);
        Ok(())
    }
}
