use kagee::glam::Mat4;
use kagee::wgpu::{TextureFormat, TextureUsages};
use kagee::*;
use kagee_test_support::*;

pub const SRGB: TextureFormat = TextureFormat::Rgba8UnormSrgb;

pub fn create_texture(
    format: TextureFormat,
    [width, height]: [u32; 2],
    sample_count: u32,
) -> wgpu::TextureView {
    let copy_usage = if sample_count == 1 && !format.has_depth_aspect() {
        TextureUsages::COPY_SRC
    } else {
        TextureUsages::empty()
    };
    let texture = GPU.device.create_texture(&wgpu::TextureDescriptor {
        label: None,
        size: wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
        mip_level_count: 1,
        sample_count,
        dimension: wgpu::TextureDimension::D2,
        format,
        usage: TextureUsages::RENDER_ATTACHMENT | copy_usage,
        view_formats: &[],
    });
    texture.create_view(&Default::default())
}

pub fn submit_and_read(encoder: wgpu::CommandEncoder, target: &wgpu::TextureView) -> Image {
    GPU.queue.submit([encoder.finish()]);
    let texture = target.texture();
    Image::new(texture.width(), texture.height(), GPU.read(texture).unwrap()).unwrap()
}

fn spawn_quad(fixture: &mut TestRenderer, color: &str, position: [f32; 3], scale: f32) {
    fixture.spawn_shape(
        Shape::Quad,
        Object::actor().position(position).scale(scale).material(create_unlit_material(color)),
    );
}

#[test]
fn host_and_embedded_objects_occlude_each_other_through_the_host_depth_buffer() {
    let camera = Camera::new([0.0, 0.0, 10.0], [0.0; 3]);
    // A second renderer acts as the host. It draws a blue wall at z = 0 against the shared depth buffer.
    let (mut embedded, mut host) = (TestRenderer::new(camera), TestRenderer::new(camera));
    spawn_quad(&mut embedded, "#f00", [-1.0, 1.0, 1.0], 1.0);
    spawn_quad(&mut embedded, "#f00", [1.0, 1.0, -1.0], 1.0);
    spawn_quad(&mut embedded, "#00ff0080", [-1.0, -1.0, 1.0], 1.0);
    spawn_quad(&mut embedded, "#00ff0080", [1.0, -1.0, -1.0], 1.0);
    host.spawn_shape(
        Shape::Quad,
        Object::actor().scale(4.0).material(create_unlit_material("#00f").blend(Blend::Alpha)),
    );
    spawn_quad(&mut host, "#00f", [0.0, 0.0, -0.01], 4.0);

    let (color, resolve_target, depth) = (
        create_texture(SRGB, [64; 2], 4),
        create_texture(SRGB, [64; 2], 1),
        create_texture(TextureFormat::Depth32Float, [64; 2], 4),
    );
    let target = Target::new(&color).resolve(&resolve_target);
    let depth = HostDepth::new(
        &depth,
        glam::camera::rh::proj::directx::perspective_infinite_reverse(30f32.to_radians(), 1.0, 0.1),
    );
    let mut encoder = GPU.device.create_command_encoder(&Default::default());
    let [mut view, mut host_view] =
        [&embedded, &host].map(|fixture| fixture.renderer.view(SRGB, [64; 2]).unwrap());
    embedded.renderer.prepare(&mut view, &camera, &mut encoder).unwrap();
    embedded.renderer.draw_opaque(&mut view, &mut encoder, target).unwrap();
    embedded.renderer.draw_depth(&mut view, &mut encoder, &depth).unwrap();
    host.renderer.prepare(&mut host_view, &camera, &mut encoder).unwrap();
    host.renderer.draw_depth(&mut host_view, &mut encoder, &depth).unwrap();
    host.renderer.draw_translucent(&mut host_view, &mut encoder, target, Some(&depth)).unwrap();
    embedded.renderer.draw_translucent(&mut view, &mut encoder, target, Some(&depth)).unwrap();
    let image = submit_and_read(encoder, &resolve_target);
    for (x, y, color) in
        [(19, 19, "#f00"), (43, 21, "#00f"), (19, 45, "#00bcbb"), (43, 43, "#00f"), (1, 1, "#000040")]
    {
        assert!(
            max_channel_difference(image.pixel(x, y), parse_color(color).to_srgba()) <= 2,
            "{:?} at {x}, {y}",
            image.pixel(x, y)
        );
    }
}

#[test]
fn two_views_share_a_target_and_a_submission() {
    let mut fixture = TestRenderer::new(create_front_camera(1.0));
    spawn_quad(&mut fixture, "#336699", [0.0; 3], 1.0);
    spawn_quad(&mut fixture, "#f00", [5.0, 0.0, 0.0], 1.0);
    for format in [SRGB, TextureFormat::Rgba8Unorm] {
        let target = create_texture(format, [64, 32], 1);
        let mut encoder = GPU.device.create_command_encoder(&Default::default());
        for (left, x) in [(0, 0.0), (32, 5.0)] {
            let mut view = fixture.renderer.view(format, [32; 2]).unwrap();
            view.set_msaa(Msaa::Off);
            let camera = Camera::new([x, 0.0, 5.0], [x, 0.0, 0.0]).height(2.0);
            fixture
                .renderer
                .render(&mut view, &camera, &mut encoder, Target::new(&target).viewport([left, 0]))
                .unwrap();
        }
        let image = submit_and_read(encoder, &target);
        assert_eq!(
            [16, 48, 1, 62].map(|x| image.pixel(x, 16)),
            ["#336699", "#f00", "#000040", "#000040"].map(|color| parse_color(color).to_srgba())
        );
    }
}

#[test]
fn unsuitable_targets_are_errors_and_not_panics() {
    let (mut fixture, other) =
        (TestRenderer::new(create_front_camera(1.0)), TestRenderer::new(create_front_camera(1.0)));
    let renderer = &mut fixture.renderer;
    assert!(
        renderer.view(SRGB, [0, 8]).is_err()
            && renderer.view(SRGB, [1 << 20, 8]).is_err()
            && renderer.view(TextureFormat::R32Uint, [8; 2]).is_err()
    );
    let (mut view, mut foreign) =
        (renderer.view(SRGB, [8; 2]).unwrap(), other.renderer.view(SRGB, [8; 2]).unwrap());
    let mut encoder = GPU.device.create_command_encoder(&Default::default());
    let (valid_target, small_target, float_target) = (
        create_texture(SRGB, [8; 2], 1),
        create_texture(SRGB, [4; 2], 1),
        create_texture(TextureFormat::Rgba16Float, [8; 2], 1),
    );
    assert!(matches!(renderer.draw_opaque(&mut view, &mut encoder, &valid_target), Err(Error::Usage(_))));
    for target in [
        Target::new(&small_target),
        Target::new(&float_target),
        Target::new(&valid_target).backdrop(Backdrop::Keep),
        Target::new(&valid_target).resolve(&valid_target),
    ] {
        assert!(matches!(
            renderer.render(&mut view, &create_front_camera(1.0), &mut encoder, target),
            Err(Error::Target(_))
        ));
    }
    assert_eq!(
        renderer.render(&mut foreign, &create_front_camera(1.0), &mut encoder, &valid_target),
        Err(Error::Stale("view"))
    );
    assert!(
        renderer.render(&mut view, &Camera::new([0.0; 3], [0.0; 3]), &mut encoder, &valid_target).is_err()
    );
    assert!(
        renderer.draw_depth(&mut view, &mut encoder, &HostDepth::new(&valid_target, Mat4::IDENTITY)).is_err()
    );
    renderer.render(&mut view, &create_front_camera(1.0), &mut encoder, &valid_target).unwrap();
    assert_eq!(submit_and_read(encoder, &valid_target).pixel(0, 0), [0, 0, 0x40, 255]);
}

#[test]
fn a_view_shows_the_objects_and_shadows_of_its_own_layers() {
    let render_layers = |layers: u64, hidden: bool| {
        let mut fixture = TestRenderer::new(create_top_camera(6.0));
        let ground = fixture.spawn_shape(Shape::Plane, Object::ground().scale(6.0));
        let block =
            fixture.spawn_shape(Shape::Box, Object::prop().position([0.0, 1.0, 0.0]).visible(!hidden));
        fixture.renderer.set_layers(ground, u64::MAX).unwrap();
        fixture.renderer.set_layers(block, 1 << 40).unwrap();
        let (mut view, target) =
            (fixture.renderer.view(SRGB, [32; 2]).unwrap(), create_texture(SRGB, [32; 2], 1));
        view.set_layers(layers);
        let mut encoder = GPU.device.create_command_encoder(&Default::default());
        fixture.renderer.render(&mut view, &create_top_camera(6.0), &mut encoder, &target).unwrap();
        submit_and_read(encoder, &target)
    };
    let empty = render_layers(1, true);
    assert!(render_layers(1, false) == empty && render_layers(1 << 40, false) != empty);
}
