//! A crowd as Bevy's own sprites. They share one image, so they are one draw.

use crate::motion::{Sorted, Walker};
use crate::{color, plain_camera, wait_for};
use bevy::{camera::ScalingMode, prelude::*, sprite::Anchor};
use contest::{Error, plan::Crowd};

/// Returns the camera.
pub fn spawn(app: &mut App, plan: &Crowd, target: &Handle<Image>) -> Result<Entity, Error> {
    let atlas: Handle<Image> = app.world().resource::<AssetServer>().load(plan.atlas.clone());
    wait_for(app, atlas.id().untyped())?;
    let scale = Transform::from_scale(Vec3::splat(plan.texels_per_metre.recip()));
    for kind in &plan.groups {
        let [left, top, width, height] = kind.area;
        let rect = Some(Rect::new(left, top, left + width, top + height));
        let sprite = Sprite { image: atlas.clone(), rect, ..default() };
        let walkers =
            kind.copies.iter().filter_map(|copy| Some(Walker { from: copy.position, walk: copy.walk? }));
        app.world_mut().spawn_batch(
            walkers.map(|walker| (sprite.clone(), Anchor::BOTTOM_CENTER, scale, walker, Sorted)),
        );
    }
    let scaling_mode = ScalingMode::FixedVertical { viewport_height: plan.height };
    let lens = Projection::Orthographic(OrthographicProjection {
        scaling_mode,
        ..OrthographicProjection::default_2d()
    });
    Ok(app.world_mut().spawn((Camera2d, plain_camera(target, color(&plan.background)?, 0), lens)).id())
}
