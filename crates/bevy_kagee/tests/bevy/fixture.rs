//! A Bevy app with no window, and reference images of scene files as `kagee render` draws them.

use crate::images::{assert_images_match, encode_png};
use bevy::asset::io::memory::{Dir, MemoryAssetReader};
use bevy::asset::io::{AssetSourceBuilder, AssetSourceEvent, AssetSourceId, AssetWatcher};
use bevy::asset::{AssetMetaCheck, RenderAssetUsages};
use bevy::camera::{RenderTarget, ScalingMode};
use bevy::log::LogPlugin;
use bevy::mesh::{Indices, PrimitiveTopology};
use bevy::prelude::*;
use bevy::render::pipelined_rendering::PipelinedRenderingPlugin;
use bevy::render::render_asset::RenderAssets;
use bevy::render::renderer::{RenderAdapter, RenderDevice, RenderInstance, RenderQueue};
use bevy::render::texture::GpuImage;
use bevy::render::view::ViewDepthStencilTexture;
use bevy::render::{RenderApp, RenderPlugin};
use bevy::time::TimeUpdateStrategy;
use bevy::window::ExitCondition;
use bevy::winit::WinitPlugin;
use bevy_kagee::{Environment, Kagee, KageeCamera, KageePlugin, NoShortcuts, Refused};
use kagee_assets::Source;
use kagee_offscreen::Gpu;
use kagee_test_support::{TestScene, parse_color};
use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant};

/// The app's `ClearColor`, which is also kagee's default background.
pub const BACKGROUND: &str = "#9fb8d4";
const LOAD_TIMEOUT: Duration = Duration::from_secs(300);

/// An in-memory asset directory, which is also a source for kagee's decoders.
#[derive(Clone, Default)]
pub struct AssetDirectory(Dir);

impl AssetDirectory {
    pub fn write_file(&self, path: &str, bytes: impl Into<Vec<u8>>) {
        self.0.insert_asset(Path::new(path), bytes.into());
    }

    pub fn write_png(&self, path: &str, image: &kagee::Image) {
        self.write_file(path, encode_png(image));
    }

    pub fn copy_demo_file(&self, path: &str) {
        let (source, _) = kagee_demos::open("village").unwrap();
        self.write_file(path, &*source.read(path).unwrap());
    }
}

impl Source for AssetDirectory {
    fn read(&self, path: &str) -> Result<Arc<[u8]>, kagee_assets::Error> {
        let file = self.0.get_asset(Path::new(path)).ok_or_else(|| kagee_assets::Error::missing(path))?;
        Ok(file.value().into())
    }
}

/// Replaces the file watcher. [`BevyFixture::notify_file_changed`] sends its events.
struct MockWatcher;

impl AssetWatcher for MockWatcher {}

/// Every [`Refused`] message so far.
#[derive(Resource, Default)]
struct SettingErrors(Vec<Refused>);

pub struct BevyFixture {
    pub app: App,
    pub files: AssetDirectory,
    /// The default render target of its cameras.
    pub target: Handle<Image>,
    gpu: Gpu,
    file_events: async_channel::Sender<AssetSourceEvent>,
}

impl BevyFixture {
    pub fn new(size: [u32; 2]) -> Self {
        Self::with_setup(size, |_| {})
    }

    /// `configure_app` runs before `App::finish`, so it may add plugins.
    pub fn with_setup(size: [u32; 2], configure_app: impl FnOnce(&mut App)) -> Self {
        let files = AssetDirectory::default();
        let root = files.0.clone();
        let (watcher_sender, watcher_receiver) = std::sync::mpsc::channel();
        let source = AssetSourceBuilder::new(move || Box::new(MemoryAssetReader { root: root.clone() }))
            .with_watcher(move |file_events| {
                watcher_sender.send(file_events).unwrap();
                Some(Box::new(MockWatcher))
            });
        let plugins = DefaultPlugins
            .set(WindowPlugin { primary_window: None, exit_condition: ExitCondition::DontExit, ..default() })
            .set(RenderPlugin { synchronous_pipeline_compilation: true, ..default() })
            .set(AssetPlugin {
                meta_check: AssetMetaCheck::Never,
                watch_for_changes_override: Some(true),
                ..default()
            })
            .disable::<WinitPlugin>()
            .disable::<PipelinedRenderingPlugin>();
        // A process can have only one logger.
        let plugins =
            if std::env::var_os("RUST_LOG").is_some() { plugins } else { plugins.disable::<LogPlugin>() };
        let mut app = App::new();
        app.register_asset_source(AssetSourceId::Default, source)
            .add_plugins((plugins, KageePlugin))
            .insert_resource(TimeUpdateStrategy::ManualDuration(Duration::ZERO))
            .insert_resource(ClearColor(parse_bevy_color(BACKGROUND)))
            .init_resource::<SettingErrors>()
            .add_systems(
                Update,
                |mut messages: MessageReader<Refused>, mut errors: ResMut<SettingErrors>| {
                    errors.0.extend(messages.read().cloned());
                },
            );
        register_gltf_types(&mut app);
        configure_app(&mut app);
        app.finish();
        app.world_mut().resource_mut::<Time<Virtual>>().set_max_delta(Duration::MAX);
        let render_world = app.sub_app(RenderApp).world();
        let gpu = Gpu {
            instance: render_world.resource::<RenderInstance>().clone().into_inner(),
            adapter: render_world.resource::<RenderAdapter>().clone().into_inner(),
            device: render_world.resource::<RenderDevice>().wgpu_device().clone(),
            queue: render_world.resource::<RenderQueue>().clone().into_inner(),
        };
        app.cleanup();
        let target = app.world_mut().add_asset(create_target_image(size));
        app.update();
        Self { app, files, target, gpu, file_events: watcher_receiver.recv().unwrap() }
    }

    pub fn notify_file_changed(&self, path: &str) {
        self.file_events.try_send(AssetSourceEvent::ModifiedAsset(path.into())).unwrap();
    }

    pub fn overwrite_file(&self, path: &str, bytes: impl Into<Vec<u8>>) {
        self.files.write_file(path, bytes);
        self.notify_file_changed(path);
    }

    pub fn world_mut(&mut self) -> &mut World {
        self.app.world_mut()
    }

    pub fn entity_mut(&mut self, entity: Entity) -> EntityWorldMut<'_> {
        self.world_mut().entity_mut(entity)
    }

    pub fn spawn_entity(&mut self, bundle: impl Bundle) -> Entity {
        self.world_mut().spawn(bundle).id()
    }

    pub fn count_entities_with<C: Component>(&self) -> usize {
        self.app.world().try_query::<&C>().map_or(0, |mut query| query.iter(self.app.world()).count())
    }

    /// Spawns a camera that draws into [`Self::target`].
    pub fn spawn_camera(&mut self, bundle: impl Bundle) -> Entity {
        let target = RenderTarget::from(self.target.clone());
        self.spawn_entity((bundle, target))
    }

    /// Spawns a 3D [`KageeCamera`] with the same view as `camera`.
    pub fn spawn_matching_camera(&mut self, camera: &kagee::Camera) -> Entity {
        let projection = match camera.lens {
            kagee::Lens::Fov(degrees) => {
                PerspectiveProjection { fov: degrees.to_radians(), ..default() }.into()
            }
            kagee::Lens::Height(viewport_height) => Projection::from(OrthographicProjection {
                scaling_mode: ScalingMode::FixedVertical { viewport_height },
                ..OrthographicProjection::default_3d()
            }),
        };
        let rotation = Quat::from_mat3(&camera.world_from_view());
        let transform = Transform::from_translation(camera.position).with_rotation(rotation);
        let settings =
            KageeCamera { pixels: camera.pixels, focus: Some(camera.position.distance(camera.look_at)) };
        self.spawn_camera((Camera3d::default(), projection, transform, settings))
    }

    /// Spawns the camera of the scene file `toml` and inserts its environment. Its objects are ignored.
    pub fn spawn_scene_camera(&mut self, toml: &str) -> Entity {
        let scene = self.load_reference_scene(toml).scene;
        self.world_mut().insert_resource(Environment::from(scene.environment().clone()));
        let [width, height] = self.get_target_size();
        self.spawn_matching_camera(&scene.camera(width as f32 / height as f32))
    }

    /// Creates the mesh and the material of `shape`, in the hexadecimal `color`.
    pub fn create_shape(
        &mut self,
        shape: kagee::Shape,
        color: &str,
    ) -> (Mesh3d, MeshMaterial3d<StandardMaterial>) {
        let material = StandardMaterial::from(parse_bevy_color(color));
        (
            Mesh3d(self.world_mut().add_asset(create_mesh(shape))),
            MeshMaterial3d(self.world_mut().add_asset(material)),
        )
    }

    /// Loads an asset and its dependencies.
    pub fn load_asset<A: Asset>(&mut self, path: &str) -> Handle<A> {
        let server = self.world_mut().resource::<AssetServer>().clone();
        let handle = server.load(path.to_owned());
        self.wait_until(|_| {
            let state = server.recursive_dependency_load_state(&handle);
            assert!(!state.is_failed() && !server.load_state(&handle).is_failed(), "{path}: {state:?}");
            state.is_loaded()
        });
        handle
    }

    /// Runs frames until `condition` holds, since files load on other threads.
    #[track_caller]
    pub fn wait_until(&mut self, mut condition: impl FnMut(&mut Self) -> bool) {
        let deadline = Instant::now() + LOAD_TIMEOUT;
        while !condition(self) {
            assert!(Instant::now() < deadline, "the condition is still false after {LOAD_TIMEOUT:?}");
            std::thread::sleep(Duration::from_millis(20));
            self.run_frame();
        }
    }

    /// Runs one frame, without advancing the clock.
    pub fn run_frame(&mut self) {
        self.app.update();
        assert_eq!(self.app.should_exit(), None, "Bevy exited; set RUST_LOG to see the error");
    }

    /// Runs one frame at the time `seconds`, which must not be in the past.
    pub fn run_frame_at(&mut self, seconds: f64) {
        let delta = Duration::from_secs_f64(seconds) - self.world_mut().resource::<Time<Virtual>>().elapsed();
        self.world_mut().insert_resource(TimeUpdateStrategy::ManualDuration(delta));
        self.run_frame();
        self.world_mut().insert_resource(TimeUpdateStrategy::ManualDuration(Duration::ZERO));
    }

    /// Runs the frames that Bevy needs to spawn a scene and initialise a camera, and reads the last one.
    pub fn render_image(&mut self) -> kagee::Image {
        (0..3).for_each(|_| self.run_frame());
        self.read_last_frame()
    }

    pub fn read_last_frame(&self) -> kagee::Image {
        self.read_target(&self.target)
    }

    pub fn read_target(&self, target: &Handle<Image>) -> kagee::Image {
        let images = self.app.sub_app(RenderApp).world().resource::<RenderAssets<GpuImage>>();
        let texture = &images.get(target).expect("`target` has been rendered to").texture;
        kagee::Image::new(texture.width(), texture.height(), self.gpu.read(texture).unwrap()).unwrap()
    }

    pub fn get_target_size(&self) -> [u32; 2] {
        self.app.world().resource::<Assets<Image>>().get(&self.target).unwrap().size().into()
    }

    pub fn get_stats(&self, camera: Entity) -> kagee::Stats {
        self.app.world().resource::<Kagee>().stats(camera).unwrap()
    }

    pub fn get_setting_errors(&self) -> &[Refused] {
        &self.app.world().resource::<SettingErrors>().0
    }

    /// Whether Bevy's main passes ran for any camera in the last frame.
    pub fn has_bevy_passes(&mut self) -> bool {
        let render_world = self.app.sub_app_mut(RenderApp).world_mut();
        render_world.query::<&ViewDepthStencilTexture>().iter(render_world).count() > 0
    }

    /// Loads the scene file `toml`, which may name [`Self::files`], at the app's size and time and with 4× MSAA.
    pub fn load_reference_scene(&self, toml: &str) -> TestScene {
        self.files.write_file("reference.toml", toml);
        TestScene::from_source(&self.files, "reference.toml")
            .with_size(self.get_target_size())
            .with_time(self.app.world().resource::<Time<Virtual>>().elapsed_secs_f64())
            .with_msaa(kagee::Msaa::X4)
    }

    /// Renders [`Self::load_reference_scene`] without Bevy.
    pub fn render_reference(&self, toml: &str) -> kagee::Image {
        let (mut renderer, _) = self.load_reference_scene(toml).spawn_scene();
        if self.count_entities_with::<NoShortcuts>() > 0 {
            renderer.canvas.view.set_shortcuts(kagee::Shortcuts::NONE);
        }
        renderer.render_image().image
    }

    /// Asserts that the app's image matches that of the scene file `toml`, with no setting errors. Returns the image.
    #[track_caller]
    pub fn assert_matches_scene(&mut self, toml: &str) -> kagee::Image {
        let image = self.render_image();
        assert_eq!(self.get_setting_errors(), []);
        assert_images_match(&image, &self.render_reference(toml));
        image
    }
}

/// Registers the components of a glTF scene, as Bevy's default feature `reflect_auto_register` would.
fn register_gltf_types(app: &mut App) {
    use bevy::animation::{AnimatedBy, AnimationTargetId};
    use bevy::camera::primitives::Aabb;
    use bevy::camera::visibility::{DynamicSkinnedMeshBounds, NoFrustumCulling, VisibilityClass};
    use bevy::gltf::*;
    use bevy::mesh::{morph::MeshMorphWeights, skinning::SkinnedMesh};
    app.register_type::<(Transform, GlobalTransform, TransformTreeChanged, Children, ChildOf, Name)>()
        .register_type::<(Visibility, InheritedVisibility, ViewVisibility, VisibilityClass, NoFrustumCulling)>()
        .register_type::<(Mesh3d, MeshMaterial3d<StandardMaterial>, Aabb, SkinnedMesh, DynamicSkinnedMeshBounds)>()
        .register_type::<(MorphWeights, MeshMorphWeights, AnimationPlayer, AnimatedBy, AnimationTargetId)>()
        .register_type::<(GltfExtras, GltfMeshExtras, GltfMaterialExtras, GltfSceneExtras)>()
        .register_type::<(GltfMeshName, GltfMaterialName, GltfSceneName)>();
}

pub fn create_target_image([width, height]: [u32; 2]) -> Image {
    let mut image = Image::new_target_texture(width, height, wgpu::TextureFormat::Rgba8UnormSrgb, None);
    image.texture_descriptor.usage |= wgpu::TextureUsages::COPY_SRC;
    image
}

/// Converts `source` to a Bevy image with a nearest sampler.
pub fn create_bevy_image(source: &kagee::Image, usage: RenderAssetUsages) -> Image {
    let size = wgpu::Extent3d { width: source.width(), height: source.height(), depth_or_array_layers: 1 };
    let format = wgpu::TextureFormat::Rgba8UnormSrgb;
    let image = Image::new(size, wgpu::TextureDimension::D2, source.rgba().to_vec(), format, usage);
    Image { sampler: bevy::image::ImageSampler::nearest(), ..image }
}

pub fn parse_bevy_color(hex: &str) -> Color {
    LinearRgba::from_vec4(parse_color(hex).0).into()
}

pub fn create_mesh(shape: kagee::Shape) -> Mesh {
    let kagee::Mesh { positions, normals, uvs: [uvs, _], indices, .. } = shape.mesh();
    Mesh::new(PrimitiveTopology::TriangleList, RenderAssetUsages::default())
        .with_inserted_attribute(Mesh::ATTRIBUTE_POSITION, positions)
        .with_inserted_attribute(Mesh::ATTRIBUTE_NORMAL, normals)
        .with_inserted_attribute(Mesh::ATTRIBUTE_UV_0, uvs)
        .with_inserted_indices(Indices::U32(indices))
}
