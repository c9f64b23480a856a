//! Memory use is stable while resources of every kind are created and removed.

use crate::{IsolatedRenderer, create_camera, create_environment, create_image, create_map};
use kagee::glam::{Affine3A, Vec3};
use kagee::*;
use kagee_offscreen::Canvas;
use std::collections::VecDeque;

/// The number of frames between spawning one `SpawnedSet` and the next.
const SPAWN_INTERVAL: u32 = 5;
/// Rendering dominates the cost. 7 is coprime with the 6 kinds of set, so each kind is the newest in some frame.
const RENDER_INTERVAL: u32 = 7 * SPAWN_INTERVAL;

/// The resources that are created together, and removed six spawn intervals later.
struct SpawnedSet {
    model: ModelId,
    instance: ObjectId,
    lamp: LampId,
    effect: EffectId,
}

struct ChurnFixture {
    fixture: IsolatedRenderer,
    /// A persistent model whose instances are spawned and despawned.
    cube: ModelId,
    spawned_sets: VecDeque<SpawnedSet>,
    random: fastrand::Rng,
    frame: u32,
}

impl ChurnFixture {
    fn new() -> Self {
        let mut fixture = IsolatedRenderer::new();
        let [cube, plane] =
            [Shape::Box, Shape::Plane].map(|shape| fixture.renderer.add_model(Model::from(shape)).unwrap());
        let snow = Dents { recover: 0.5, ..Dents::default() };
        fixture
            .renderer
            .spawn(plane, &Object::ground().position([0.0, -0.5, 0.0]).scale(9.0).dents(snow))
            .unwrap();
        Self { fixture, cube, spawned_sets: VecDeque::new(), random: fastrand::Rng::with_seed(1), frame: 0 }
    }

    /// Every set has unique settings, so that no cache stays small merely by reusing its entries.
    fn spawn_set(&mut self) -> Result<SpawnedSet, Error> {
        let (renderer, random) = (&mut self.fixture.renderer, &mut self.random);
        let (position, side) =
            (Vec3::new(random.f32() * 4.0 - 2.0, 0.0, random.f32() * 4.0 - 2.0), random.u32(4..20));
        let material = Material::default().ramp_bias(random.f32());
        let (model, settings) = match self.frame / SPAWN_INTERVAL % 6 {
            0 => (Shape::Box.into(), Object::prop().material(material.clone().texture(create_image(side)))),
            1 => (
                Sprite::from(create_image(side)).into_model()?,
                Object::actor().silhouette(Silhouette::default()),
            ),
            2 => (create_map(side as i32), Object::default()),
            3 => (
                Shape::Quad.into(),
                Object::prop().mirror(Mirror { strength: random.f32(), ..Mirror::default() }),
            ),
            4 => (
                Shape::Box.into(),
                Object::actor().painted_shadow(PaintedShadow::image(create_image(side), [1.0; 2])),
            ),
            _ => (Shape::Box.into(), Object::prop().sway("wind").lamp(Lamp::default())),
        };
        let model = renderer.add_model(model)?;
        let object = renderer.spawn(model, &settings.position(position))?;
        let instance = renderer.spawn(self.cube, &Object::actor().position(position).material(material))?;
        let now = f64::from(self.frame) / 60.0;
        renderer.player(instance)?;
        if self.frame.is_multiple_of(4) {
            renderer.attach(object, instance, "")?;
            renderer.set_trail_route(instance, &[(now, position), (now + 1.0, position + Vec3::X)])?;
        }
        renderer.stamp(&Stamp::image(create_image(side), position, [0.5; 2]))?;
        renderer.start_effect(&Emitter::new("footstep").position(position))?;
        let effect = renderer.start_effect(&Emitter::new("footstep"))?;
        renderer.attach_effect(effect, instance, "")?;
        Ok(SpawnedSet { model, instance, lamp: renderer.add_lamp(Lamp::at(position + Vec3::Y))?, effect })
    }

    fn advance_frame(&mut self) -> Result<(), kagee_offscreen::Error> {
        self.frame += 1;
        if self.frame.is_multiple_of(SPAWN_INTERVAL) || self.spawned_sets.is_empty() {
            let set = self.spawn_set()?;
            self.spawned_sets.push_back(set);
        }
        let IsolatedRenderer { gpu, renderer, canvas } = &mut self.fixture;
        if self.spawned_sets.len() > 6
            && let Some(set) = self.spawned_sets.pop_front()
        {
            renderer.remove_model(set.model)?;
            renderer.despawn(set.instance)?;
            renderer.remove_lamp(set.lamp)?;
            renderer.remove_effect(set.effect);
        }
        renderer.set_transform(
            self.spawned_sets[0].instance,
            Affine3A::from_translation(Vec3::X * self.random.f32()),
        )?;
        if self.frame.is_multiple_of(24 * SPAWN_INTERVAL) {
            let mut environment = create_environment();
            let event = SwayEvent::new(0.0, "puff");
            let wind = Sway { offset: Vec3::X * self.random.f32(), events: vec![event], ..Sway::default() };
            environment.sway.insert("wind".to_owned(), wind);
            environment
                .effects
                .insert("puff".to_owned(), Effect::default().sprite(create_image(self.random.u32(4..20))));
            environment
                .materials
                .insert("default".to_owned(), Material::default().ramp_bias(self.random.f32()));
            environment.world.background = Background::Image(create_image(9).into());
            renderer.set_environment(environment)?;
            *canvas = Canvas::new(gpu, renderer, [8; 2], Msaa::Off)?;
        }
        renderer.update(f64::from(self.frame) / 60.0);
        if self.frame.is_multiple_of(RENDER_INTERVAL) {
            canvas.draw(renderer, &create_camera())?;
            gpu.wait()?;
        }
        Ok(())
    }

    /// Returns the number of live GPU resources, and their size in bytes if the back end reports it.
    fn measure_gpu_usage(&self) -> [u64; 2] {
        let hub = self.fixture.gpu.instance.generate_report().expect("a native device keeps count").hub;
        let kinds = [hub.buffers, hub.texture_views, hub.bind_groups, hub.samplers];
        let bytes = self
            .fixture
            .gpu
            .device
            .generate_allocator_report()
            .map_or(0, |report| report.total_allocated_bytes);
        [kinds.iter().map(|kind| kind.num_kept_from_user as u64).sum(), bytes]
    }
}

/// The memory use during a range of frames.
#[derive(Debug)]
struct MemoryUsage {
    /// Caches drop their dead entries in batches, so the heap is a sum of sawtooth waves about 300 KiB high. Its
    /// maximum depends on how their phases align, which varies with hash seeds. Its minimum is what stays allocated.
    min_heap_bytes: i64,
    max_gpu_resource_count: u64,
    max_gpu_bytes: u64,
}

/// `KAGEE_FRAMES` sets the number of frames.
#[test]
fn memory_does_not_grow_while_resources_are_created_and_removed() {
    let frame_count = std::env::var("KAGEE_FRAMES").map_or(15_000, |text| text.parse().unwrap());
    let (mut churn, mut heap_bytes) = (ChurnFixture::new(), 0);
    let measure_frames = |frame_count: u32| {
        let mut usage = MemoryUsage { min_heap_bytes: i64::MAX, max_gpu_resource_count: 0, max_gpu_bytes: 0 };
        for _ in 0..frame_count {
            heap_bytes += allocation_counter::measure(|| churn.advance_frame().unwrap()).bytes_current;
            usage.min_heap_bytes = usage.min_heap_bytes.min(heap_bytes);
            if churn.frame.is_multiple_of(RENDER_INTERVAL) {
                let [resource_count, bytes] = churn.measure_gpu_usage();
                usage.max_gpu_resource_count = usage.max_gpu_resource_count.max(resource_count);
                usage.max_gpu_bytes = usage.max_gpu_bytes.max(bytes);
            }
        }
        println!("up to frame {}: {usage:?}", churn.frame);
        usage
    };
    let [_, _, baseline, _, last] = [frame_count / 5; 5].map(measure_frames);
    let message = format!("memory grew from {baseline:?} to {last:?}");
    assert!(last.min_heap_bytes <= baseline.min_heap_bytes + (32 << 10), "heap {message}");
    assert!(last.max_gpu_resource_count <= baseline.max_gpu_resource_count + 16, "GPU {message}");
    assert!(last.max_gpu_bytes <= baseline.max_gpu_bytes + (256 << 10), "GPU {message}");
}
