//! The scenes that are timed.

use crate::{Play, Result};
use kagee::animation::Animation;
use kagee::glam::{Affine3A, Vec2, Vec3};
use kagee::*;

pub type Build = Box<dyn Fn(&mut Renderer) -> Result<Play>>;

pub fn all() -> Vec<(String, Build)> {
    let mut cases: Vec<(String, Build)> = Vec::new();
    for count in [30, 300, 3000] {
        for (shadow, object) in [
            ("no", Object::actor().casts(Casts::None)),
            ("mesh", Object::actor()),
            ("painted", Object::actor().painted_shadow(PaintedShadow::blob())),
        ] {
            cases.push((
                format!("{count} walking characters, {shadow} shadows"),
                Box::new(move |renderer| crowd(renderer, count, &object)),
            ));
        }
    }
    for (effect, object) in [
        ("outlines", Object::actor().material(Material::default().outline(Outline::pixels(1.0)))),
        ("silhouettes", Object::actor().silhouette(Silhouette::default())),
        ("brows through hair", Object::actor().show_through(ShowMethod::Stencil)),
    ] {
        cases.push((
            format!("30 walking characters, {effect}"),
            Box::new(move |renderer| crowd(renderer, 30, &object)),
        ));
    }
    for count in [1000, 20_000, 100_000] {
        cases.push((
            format!("{count} moving sorted sprites"),
            Box::new(move |renderer| sprites(renderer, count)),
        ));
    }
    for side in [100, 1000] {
        cases.push((format!("{side} × {side} map"), Box::new(move |renderer| map(renderer, side))));
    }
    for planes in [0, 1, 3, 8] {
        cases.push((format!("{planes} mirror planes"), Box::new(move |renderer| mirrors(renderer, planes))));
    }
    cases.extend(crate::atmosphere::all());
    cases.extend(crate::wind::all());
    cases.extend(crate::dents::all());
    cases
}

pub fn demo_model(renderer: &mut Renderer, file: &str) -> Result<ModelId> {
    let (source, _) = kagee_demos::open("village").ok_or("there is no village")?;
    Ok(renderer.add_model(kagee_assets::read_model(&*source, file)?)?)
}

/// Seeded points within `half` of the origin.
pub fn spots(count: usize, half: Vec2) -> impl Iterator<Item = Vec2> {
    let mut random = fastrand::Rng::with_seed(1);
    (0..count).map(move |_| (Vec2::new(random.f32(), random.f32()) * 2.0 - 1.0) * half)
}

/// Walks each object round a small circle about its spot. `lay` puts a point of the ground in the world.
fn circling(objects: Vec<(ObjectId, Vec2)>, lay: fn(Vec2) -> Vec3, camera: Camera) -> Play {
    Box::new(move |renderer, seconds| {
        let turn = Vec2::from_angle(seconds);
        for &(object, spot) in &objects {
            renderer.set_transform(
                object,
                Affine3A::from_translation(lay(spot + turn.rotate((spot * 7.0).fract()))),
            )?;
        }
        Ok(camera)
    })
}

fn on_ground(spot: Vec2) -> Vec3 {
    Vec3::new(spot.x, 0.0, spot.y)
}

/// The same density at any count, with the camera far enough off to see them all.
pub fn crowd(renderer: &mut Renderer, count: usize, object: &Object) -> Result<Play> {
    let half = Vec2::new(1.3, 0.9) * (count as f32).sqrt();
    let (plane, heroine) =
        (renderer.add_model(Model::from(Shape::Plane))?, demo_model(renderer, "heroine.glb")?);
    renderer.spawn(plane, &Object::ground().scale(half.x * 6.0))?;
    let mut spawn = |spot: Vec2| {
        Ok((
            renderer.spawn(heroine, &object.clone().animation(Animation::new("walk").start(spot.x.abs())))?,
            spot,
        ))
    };
    let objects = spots(count, half).map(&mut spawn).collect::<Result<_>>()?;
    Ok(circling(objects, on_ground, Camera::new(Vec3::new(0.0, 2.6, 2.2) * half.x, Vec3::ZERO)))
}

fn make_flat(renderer: &mut Renderer) -> Result {
    let mut environment = Environment::default();
    environment.world.sort_axis = Some(Vec3::new(0.0, 1.0, -1.0));
    Ok(renderer.set_environment(environment)?)
}

/// Eight pixels across on screen, from 50 images.
fn sprites(renderer: &mut Renderer, count: usize) -> Result<Play> {
    make_flat(renderer)?;
    let disc = |shade: u8| {
        Image::from_fn(16, 16, |x, y| {
            [
                shade * 5,
                160,
                255 - shade * 5,
                if (x as f32 - 7.5).hypot(y as f32 - 7.5) < 8.0 { 255 } else { 0 },
            ]
        })
    };
    let models = (0..50)
        .map(|shade| Ok(renderer.add_model(Sprite::from(disc(shade)).into_model()?)?))
        .collect::<Result<Vec<_>>>()?;
    let spawn = |(spot, &model)| Ok((renderer.spawn(model, &Object::actor())?, spot));
    let objects =
        spots(count, Vec2::new(78.0, 43.0)).zip(models.iter().cycle()).map(spawn).collect::<Result<_>>()?;
    Ok(circling(objects, |spot| spot.extend(0.0), Camera::new(Vec3::Z, Vec3::ZERO).height(90.0)))
}

/// Read from TMX text, and seen by a camera that pans.
fn map(renderer: &mut Renderer, side: usize) -> Result<Play> {
    make_flat(renderer)?;
    let (source, _) = kagee_demos::open("forest").ok_or("there is no forest")?;
    let tiles: Vec<String> = (0..side * side).map(|index| (index * 7 % 13 + 1).to_string()).collect();
    let text = format!(
        r#"<map version="1.10" orientation="orthogonal" width="{side}" height="{side}" tilewidth="16" tileheight="16">
        <tileset firstgid="1" name="tiles" tilewidth="16" tileheight="16" tilecount="16" columns="4"><image source="tiles.png" width="64" height="64"/></tileset>
        <layer id="1" name="ground" width="{side}" height="{side}"><data encoding="csv">{}</data></layer></map>"#,
        tiles.join(",")
    );
    let files = [
        ("map.tmx".to_owned(), text.into_bytes()),
        ("tiles.png".to_owned(), source.read("forest-floor.png")?.to_vec()),
    ];
    let model = renderer.add_model(
        kagee_assets::read_map(&kagee_assets::Memory::from_iter(files), "map.tmx")?.into_model(),
    )?;
    renderer.spawn(model, &Object::default())?;
    Ok(Box::new(|_, seconds| {
        let middle = Vec3::new(30.0 + seconds * 20.0, -30.0, 0.0);
        Ok(Camera::new(middle + Vec3::Z, middle).height(22.5))
    }))
}

/// Strips at different heights that split one floor between them, under 400 cones and 30 characters.
fn mirrors(renderer: &mut Renderer, planes: usize) -> Result<Play> {
    let half = Vec2::new(18.0, 12.0);
    let (plane, cone) =
        (renderer.add_model(Model::from(Shape::Plane))?, renderer.add_model(Model::from(Shape::Cone))?);
    let width = half.x * 2.0 / planes.max(1) as f32;
    for index in 0..planes.max(1) {
        let strip = Object::ground()
            .position([(index as f32 + 0.5) * width - half.x, index as f32 * -0.02, 0.0])
            .scale([width, 1.0, half.y * 2.0]);
        renderer.spawn(plane, &Object { mirror: (planes > 0).then(Mirror::default), ..strip })?;
    }
    for spot in spots(400, half) {
        renderer.spawn(
            cone,
            &Object::prop()
                .position(on_ground(spot) + Vec3::Y * 0.75)
                .scale([0.7, 1.5, 0.7])
                .casts(Casts::None)
                .receives(Receives::None),
        )?;
    }
    let heroine = demo_model(renderer, "heroine.glb")?;
    let spawn = |spot: Vec2| Ok((renderer.spawn(heroine, &Object::actor().animation("walk"))?, -spot));
    let objects = spots(30, half).map(spawn).collect::<Result<_>>()?;
    Ok(circling(objects, on_ground, Camera::new([0.0, 30.0, 25.0], Vec3::ZERO)))
}
