//! Puts walkers and their clips where the plan has them at the frame's time.

use bevy::prelude::*;
use contest::plan::Walk;

/// The scene's time.
#[derive(Default, Resource)]
pub struct Seconds(pub f32);

/// Something that goes to and fro.
#[derive(Component)]
pub struct Walker {
    /// Its near end.
    pub from: Vec3,
    /// Its way.
    pub walk: Walk,
}

/// A walker that faces the way it goes.
#[derive(Component)]
pub struct Facing;

/// A walker that is in front of those above it in the picture.
#[derive(Component)]
pub struct Sorted;

/// The clip of an [`AnimationPlayer`], in seconds.
#[derive(Component)]
pub struct Stride {
    pub start: f32,
    pub length: f32,
}

pub fn plugin(app: &mut App) {
    app.init_resource::<Seconds>().add_systems(Update, (walk, stride));
}

fn walk(seconds: Res<Seconds>, mut walkers: Query<(&Walker, &mut Transform, Has<Facing>, Has<Sorted>)>) {
    walkers.par_iter_mut().for_each(|(walker, mut transform, facing, sorted)| {
        let (shift, way) = walker.walk.at(seconds.0);
        transform.translation = walker.from + shift;
        if facing {
            transform.look_to(-way, Vec3::Y);
        }
        if sorted {
            transform.translation.z = -transform.translation.y;
        }
    });
}

fn stride(seconds: Res<Seconds>, mut players: Query<(&Stride, &mut AnimationPlayer)>) {
    for (stride, mut player) in &mut players {
        for (_, clip) in player.playing_animations_mut() {
            clip.set_seek_time((stride.start + seconds.0) % stride.length);
        }
    }
}
