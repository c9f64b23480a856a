//! Overrides the settings of a [`KageeCamera`] that would alter kagee's colours, or that kagee does not support.

use crate::components::camera::KageeCamera;
use bevy::core_pipeline::tonemapping::check_tonemapping_none;
use bevy::prelude::*;
use bevy::render::view::{ColorGrading, DebandDither, Tonemapping};

/// The values that a camera had before [`KageeCamera`] was added.
#[derive(Component)]
struct OriginalCameraSettings {
    /// `None` if the game has chosen a tone curve, which is then not overridden.
    tonemapping: Option<Tonemapping>,
    dither: DebandDither,
}

pub(super) fn plugin(app: &mut App) {
    app.add_systems(
        PostUpdate,
        (override_new_cameras, select_tonemapping).chain().before(check_tonemapping_none),
    )
    .add_systems(Last, clamp_sample_count)
    .add_observer(restore_camera_settings);
}

fn override_new_cameras(
    mut commands: Commands,
    mut cameras: Query<
        (Entity, &mut Tonemapping, &mut DebandDither, Has<Camera2d>),
        (With<KageeCamera>, Without<OriginalCameraSettings>),
    >,
) {
    for (entity, mut tonemapping, mut dither, is_2d) in &mut cameras {
        let is_default =
            *tonemapping == Tonemapping::default() || is_2d && *tonemapping == Tonemapping::Linear;
        let original =
            OriginalCameraSettings { tonemapping: is_default.then_some(*tonemapping), dither: *dither };
        commands.entity(entity).insert(original);
        if is_default {
            *tonemapping = Tonemapping::None;
        }
        *dither = DebandDither::Disabled;
    }
}

/// `Tonemapping::None` skips Bevy's tone mapping pass, and with it the `ColorGrading`. `Linear` grades without a
/// tone curve, so it is used while a camera has a grading.
fn select_tonemapping(
    mut cameras: Query<
        (&mut Tonemapping, &ColorGrading, &OriginalCameraSettings),
        Or<(Changed<ColorGrading>, Added<OriginalCameraSettings>)>,
    >,
) {
    for (mut tonemapping, grading, original) in &mut cameras {
        if original.tonemapping.is_some() && matches!(*tonemapping, Tonemapping::None | Tonemapping::Linear) {
            let is_graded = *grading != ColorGrading::default();
            tonemapping.set_if_neq(if is_graded { Tonemapping::Linear } else { Tonemapping::None });
        }
    }
}

fn restore_camera_settings(event: On<Remove<KageeCamera>>, mut commands: Commands) {
    commands.entity(event.entity).queue_silenced(|mut camera: EntityWorldMut| {
        if let Some(OriginalCameraSettings { tonemapping, dither }) = camera.take() {
            camera.insert(dither);
            if let Some(tonemapping) = tonemapping {
                camera.insert(tonemapping);
            }
        }
    });
}

/// kagee supports the sample counts that WebGPU guarantees: 1 and 4.
fn clamp_sample_count(mut cameras: Query<&mut Msaa, With<KageeCamera>>) {
    for mut msaa in cameras.iter_mut().filter(|msaa| **msaa != Msaa::Off) {
        msaa.set_if_neq(Msaa::Sample4);
    }
}
