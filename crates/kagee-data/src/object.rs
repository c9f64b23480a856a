//! The keys of an `[[object]]`, which also serve for a part of one.

#[cfg(feature = "reflect")]
use bevy_reflect::prelude::*;

use crate::animation::{Expressions, Gaze, Visemes};
use crate::avatar::Stance;
use crate::declaration::conditions::*;
use crate::declaration::{Scope, SettingValue, Sharing};
use crate::{Color, Error, Filter, ImageRef, Material, Reveal, Silhouette, animation::Animation};
use crate::{Dents, Face, Footprints, Mirror, PaintedShadow, ShowThrough};
use glam::{Affine3A, EulerRot, Quat, Vec2, Vec3};

settings! {
    /// The transform of one instance of a model, and how it is drawn.
    pub struct Object {
        /// The position of the origin. On a part, an offset in the part's own space.
        position: Vec3 => per_instance().without_key("path"),
        /// Euler angles in degrees about x, y and z, applied as the matrix Ry·Rx·Rz.
        rotation: Vec3 => per_instance(),
        /// A uniform scale, or one factor for each axis. A negative factor mirrors.
        scale: Scale = Scale(Vec3::ONE) => per_instance(),
        /// Whether it is drawn and casts shadows.
        visible: bool = true => per_instance(),
        /// Sets the defaults of `casts`, `receives` and `occluder`.
        role: Role = Role::Prop,
        /// A material's name, or a table of material keys. The keys that it sets replace the model's. Shapes and
        /// models default to the material named `default`.
        material: MaterialRef,
        /// Multiplies the material's colour. Objects that differ only in colour share a draw call.
        color: Color = Color::WHITE => per_instance().inherited(true),
        /// Multiplies the material's alpha.
        opacity: f32 = 1.0 => range(0.0, 1.0).per_instance(),
        /// A colour that is blended over the shaded surface by its alpha, for a hit flash.
        flash: Color => per_instance().inherited(true).requires(&[DRAWN]),
        /// The clip or sprite tag that it starts with.
        animation: Animation => per_player().rejected_without(&[CLIPS]),
        /// The pose of the joints that no clip animates.
        stance: Stance = Stance::Relaxed => per_player().requires(&[HUMANOID]),
        /// Weights by name, for an avatar's expressions or a model's morph targets.
        expressions: Expressions => per_player().rejected_without(&[EXPRESSIONS]),
        /// Lip-sync cues: pairs of a time in seconds and a mouth shape.
        visemes: Visemes => per_player().rejected_without(&[EXPRESSIONS]),
        /// The target that the eyes follow.
        gaze: Gaze => per_player().rejected_without(&[LOOK_AT]),
        /// Whether it blinks automatically. Defaults to true for an avatar.
        blink: bool => per_player().rejected_without(&[EXPRESSIONS]),
        /// Whether spring bones, such as hair and clothes, are simulated.
        springs: bool = true => per_player().requires(&[SPRING_BONES]),
        /// The shadow layer that it casts into. Defaults to the role's.
        casts: Casts => requires(&[NOT_MAP, TRIANGLES, NO_PAINTED_SHADOW]),
        /// The shadow layers that it receives. Defaults to the role's.
        receives: Receives => requires(&[TRIANGLES, DRAWN]),
        /// Whether it casts a shadow without being drawn. It casts as `high` unless `casts` is set.
        shadow_only: bool = false => requires(&[NOT_MAP]),
        /// An image or a blob that replaces its cast shadow.
        painted_shadow: PaintedShadow => inherited(false).whole_model(),
        /// An image of light that another tool baked. It is mapped by the second UV set, or by the only one.
        lightmap: ImageRef => requires(&[MESH, DRAWN]),
        /// How `lightmap` encodes light.
        lightmap_encoding: LightmapEncoding = LightmapEncoding::Srgb => requires(&[MESH, LIGHTMAP]),
        /// Whether objects behind it show their `silhouette`, and `reveal` fades it. Defaults to the role's.
        occluder: bool => requires(&[DRAWN]),
        /// Draws its silhouette where an occluder hides it.
        silhouette: Silhouette => whole_model().requires(&[NOT_MAP, DRAWN]),
        /// Makes the occluders in front of it translucent.
        reveal: Reveal => inherited(false).whole_model().requires(&[WHOLE_OBJECT]),
        /// Draws its eyebrows and eyes through its own hair.
        show_through: ShowThrough => top_level().inherited(false).whole_model().rejected_without(&[NAMED_PARTS_OR_MASK]),
        /// Shades its face with one clean shadow edge, an optional key light, and a shadow from its fringe.
        face: Face => top_level().inherited(false).whole_model().rejected_without(&[NAMED_PARTS]),
        /// Makes its flat faces reflect.
        mirror: Mirror => requires(&[MESH, TRIANGLES, DRAWN, UNDEFORMED, FLAT_FACE]),
        /// Whether mirrors reflect it.
        reflected: bool = true => requires(&[DRAWN]),
        /// The name of the `[sway.NAME]` table that bends it, or `"none"`.
        sway: String => whole_model().requires(&[NOT_MAP]),
        /// Selects its phase of that sway. Defaults to a hash of its first position.
        sway_id: i32 => per_spawn().requires(&[NOT_MAP, SWAY]),
        /// Lets actors deform it, as snow or sand.
        dents: Dents => requires(&[MESH, TRIANGLES, DRAWN, NO_SKELETON]),
        /// Half the width of its trail, in metres. At 0 it leaves no trail or footprints.
        dent_radius: f32 = Dents::RADIUS
            => range(0.0, Dents::MAX_LENGTH).top_level().requires(&[ACTOR]).without_key("attach"),
        /// Leaves separate footprints instead of a trail.
        footprints: Footprints
            => top_level().inherited(false).whole_model().requires(&[ACTOR, DENT_RADIUS]).without_key("attach"),
        /// Texels per metre. A map defaults to its tile width, and a sprite to that of the scene's map if it has one.
        pixels_per_unit: f32 = crate::Sprite::PIXELS_PER_UNIT => above(0.0).requires(&[SPRITE_OR_MAP]),
        /// The point of the frame that is at `position`, as a fraction of its size from the bottom left corner. A frame's own pivot replaces the default.
        pivot: Vec2 = Vec2::new(0.5, 0.0) => requires(&[SPRITE]),
        /// The texture filter. `nearest` is anti-aliased, so it does not shimmer when scaled.
        filter: Filter = Filter::Nearest => requires(&[SPRITE_OR_MAP]),
        /// How it rotates to face the camera.
        billboard: Billboard = Billboard::None => requires(&[SPRITE, SCENE_3D]),
        /// The index of the frame that it shows while no tag plays. A scene file may give the name of an atlas's frame.
        frame: u32 = 0 => per_instance().requires(&[SPRITE, NO_LOOPING_CLIP]),
        /// Mirrors it horizontally about its pivot.
        flip_x: bool = false => per_instance().requires(&[SPRITE_OR_MAP]),
        /// Mirrors it vertically about its pivot.
        flip_y: bool = false => per_instance().requires(&[SPRITE_OR_MAP]),
        /// Pairs of colours. Texels of the first colour are drawn in the second.
        palette: Vec<(Color, Color)> => requires(&[SPRITE_OR_MAP]),
        /// The sort layer. A higher layer is in front.
        layer: i16 = 0 => per_instance().inherited(true).requires(&[SPRITE_OR_MAP, SCENE_2D]),
        /// Draws it this many metres above its position, as in a jump. Its sort order and painted shadow do not move.
        lift: f32 = 0.0 => per_instance().inherited(true).requires(&[SPRITE_OR_MAP]),
        /// One or more lamps that move with it. A lamp follows a part through its `joint`.
        lamp: crate::Lamps => per_spawn().whole_model(),
        /// Keys for the parts whose material, mesh or node name matches a pattern.
        parts: Parts => top_level().inherited(false).whole_model().rejected_without(&[NAMED_PARTS]),
    }
}

impl Object {
    /// A character: it casts a low shadow and receives only high ones.
    pub fn actor() -> Self {
        Self::default().role(Role::Actor)
    }

    /// A house or a tree: it casts as scenery and receives everything.
    pub fn prop() -> Self {
        Self::default().role(Role::Prop)
    }

    /// What everything stands on: it casts nothing and receives everything.
    pub fn ground() -> Self {
        Self::default().role(Role::Ground)
    }

    /// Adds keys for the parts that match `pattern`, where `*` is any text and `?` any character.
    #[must_use]
    pub fn part(mut self, pattern: impl Into<String>, keys: Object) -> Self {
        self.parts.get_or_insert_default().0.push((pattern.into(), keys));
        self
    }

    /// Returns only the keys that [`Player::perform`](crate::animation::Player::perform) reads.
    pub fn performance(&self) -> Self {
        self.select_keys(|key| key.sharing == Sharing::Player)
    }

    /// Whether it sets any key that [`Self::performance`] returns.
    pub fn performs(&self) -> bool {
        self.find_key(|key| key.sharing == Sharing::Player).is_some()
    }

    /// Returns the keys that objects must have in common to share their parts, except `parts` itself.
    pub fn shared(&self) -> Self {
        self.select_keys(|key| key.sharing == Sharing::Shared && key.name != "parts")
    }

    /// `position`, `rotation` and `scale` as one matrix.
    pub fn transform(&self) -> Affine3A {
        let degrees = self.rotation.unwrap_or_default();
        let [x, y, z] = degrees.to_array().map(f32::to_radians);
        Affine3A::from_scale_rotation_translation(
            self.scale.map_or(Vec3::ONE, |scale| scale.0),
            Quat::from_euler(EulerRot::YXZ, y, x, z),
            self.position.unwrap_or_default(),
        )
    }

    /// `color` and `opacity` as one colour.
    pub fn tint(&self) -> Color {
        let color = self.color.unwrap_or(Color::WHITE);
        color.with_alpha(color.alpha() * self.opacity.unwrap_or(1.0))
    }

    /// Returns every image that it and its parts refer to, for loading.
    pub fn images_mut(&mut self) -> Vec<&mut ImageRef> {
        self.list_images()
    }

    /// Every shader that it or its parts name, for loading.
    pub fn shaders_mut(&mut self) -> Vec<&mut crate::ShaderRef> {
        let own = match &mut self.material {
            Some(MaterialRef::Inline(material)) => material.shader.as_mut(),
            _ => None,
        };
        let parts = self.parts.iter_mut().flat_map(|parts| &mut parts.0);
        own.into_iter().chain(parts.flat_map(|part| part.1.shaders_mut())).collect()
    }

    /// Validates an entry of `parts`.
    pub(crate) fn validate_as_part(&self) -> Result<(), Error> {
        match self.find_key(|key| key.scope == Scope::TopLevel) {
            Some(key) => Err(Error::invalid_key(key.path, "on the object, not on a part")),
            None => self.check(),
        }
    }
}

/// Patterns with their keys. Where several match a part, later ones win.
#[derive(Clone, Debug, Default, PartialEq)]
#[cfg_attr(feature = "reflect", derive(Reflect), reflect(Clone, Default))]
pub struct Parts(pub Vec<(String, Object)>);

/// A scale along x, y and z.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "reflect", derive(Reflect), reflect(Clone))]
pub struct Scale(pub Vec3);

/// Writes a uniform scale as one number.
#[cfg(feature = "serde")]
impl serde::Serialize for Scale {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if self.0 == Vec3::splat(self.0.x) {
            self.0.x.serialize(serializer)
        } else {
            self.0.serialize(serializer)
        }
    }
}

impl From<f32> for Scale {
    fn from(all: f32) -> Self {
        Self(Vec3::splat(all))
    }
}

impl From<Vec3> for Scale {
    fn from(each: Vec3) -> Self {
        Self(each)
    }
}

impl From<[f32; 3]> for Scale {
    fn from(each: [f32; 3]) -> Self {
        Self(each.into())
    }
}

/// An object's material.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "reflect", derive(Reflect), reflect(Clone))]
pub enum MaterialRef {
    /// One of the environment's `materials`.
    Named(String),
    /// One of its own.
    Inline(Box<Material>),
}

impl From<&str> for MaterialRef {
    fn from(name: &str) -> Self {
        Self::Named(name.to_owned())
    }
}

impl From<Material> for MaterialRef {
    fn from(material: Material) -> Self {
        Self::Inline(Box::new(material))
    }
}

keyword! {
    /// What an object is in the game.
    pub enum Role {
        /// Casts no shadow and receives both shadow layers.
        Ground,
        /// Casts as scenery and receives both shadow layers.
        #[default]
        Prop,
        /// Casts a low shadow and receives only high shadows.
        Actor,
    }
}

keyword! {
    /// The shadow layer that an object casts into.
    pub enum Casts {
        /// No shadow.
        None,
        /// Shadows the objects that receive `both`.
        Low,
        /// Shadows the objects that receive `both` or `high`.
        High,
        /// As `high`, but cached while static, baked by `kagee bake`, and self-shadowing.
        #[default]
        Scenery,
    }
}

keyword! {
    /// The shadow layers that an object receives.
    pub enum Receives {
        /// No shadows.
        None,
        /// High, scenery and cloud shadows.
        High,
        /// As `high`, and also low and painted shadows.
        #[default]
        Both,
    }
}

keyword! {
    /// How a sprite rotates to face the camera.
    pub enum Billboard {
        /// It stays in its own XY plane.
        #[default]
        None,
        /// It rotates about the vertical axis only.
        Upright,
        /// It faces the camera fully, but is depth-tested as if it were upright.
        Camera,
    }
}

keyword! {
    /// How a lightmap's texels encode light.
    pub enum LightmapEncoding {
        /// As an sRGB colour.
        #[default]
        Srgb,
        /// `light = rgb²`.
        Sqrt,
        /// `light = rgb × a × 5`, in linear light.
        Rgbm,
    }
}
