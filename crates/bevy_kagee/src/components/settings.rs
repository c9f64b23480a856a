//! A component for each key of an `[[object]]`, and for the material keys that are most often set alone.
//!
//! Each entry declares how its component changes a [`SettingStack`]. Inheritance, change detection and reflection
//! are the same for all of them.

use super::color::convert_color;
use super::setting_stack::{MaterialMode, SettingStack};
use bevy::light::{NotShadowCaster, NotShadowReceiver};
use bevy::prelude::{App, Color, Component, Deref, DerefMut, Reflect, ReflectComponent, ReflectDefault};
use kagee::animation;
use kagee_data::declaration::Sharing;

/// A component that sets keys for its entity and that entity's descendants.
pub(crate) trait SettingComponent: Component {
    /// The name of the object key that it sets, if it sets exactly one.
    const OBJECT_KEY: Option<&'static str> = None;

    fn apply_to(&self, stack: &mut SettingStack);

    /// Whether it changes only instance data, so that a change needs no new model.
    fn is_per_instance() -> bool {
        let mut declarations = kagee::Object::DECLARATIONS.iter();
        declarations.any(|key| Some(key.name) == Self::OBJECT_KEY && key.sharing == Sharing::Instance)
    }
}

/// An operation that is generic over the type of a setting component.
pub(crate) trait SettingVisitor {
    fn visit_setting<T: SettingComponent>(&mut self);
}

impl SettingComponent for NotShadowCaster {
    fn apply_to(&self, stack: &mut SettingStack) {
        stack.object.casts = Some(kagee::Casts::None);
    }
}

impl SettingComponent for NotShadowReceiver {
    fn apply_to(&self, stack: &mut SettingStack) {
        stack.object.receives = Some(kagee::Receives::None);
    }
}

/// Declares a newtype component, and the body of its [`SettingComponent`] implementation.
macro_rules! newtype_setting {
    ($(#[$attribute:meta])* $name:ident($type:ty) { $($implementation:tt)* }) => {
        #[derive(Component, Reflect, Deref, DerefMut, Clone, Debug, PartialEq)]
        #[reflect(Component, Clone)]
        #[type_path = "bevy_kagee::features"]
        $(#[$attribute])*
        pub struct $name(pub $type);

        impl $name {
            /// Converts any value that the key's builder method accepts.
            pub fn new(value: impl Into<$type>) -> Self {
                Self(value.into())
            }
        }

        impl SettingComponent for $name {
            $($implementation)*
        }
    };
}

/// Declares every setting component, and the functions that list them.
macro_rules! settings {
    (
        custom { $(
            $(#[$custom_attribute:meta])* $custom:ident($custom_type:ty) $(for $custom_key:ident)?
                => |$custom_stack:ident, $custom_value:ident| $custom_body:expr;
        )* }
        material_keys { $($(#[$material_attribute:meta])* $material:ident($material_type:ty) => $material_key:ident;)* }
        object_keys { $($(#[$object_attribute:meta])* $object:ident($object_type:ty) => $object_key:ident;)* }
        keywords { $(
            $(#[$keyword_attribute:meta])* $keyword:ident => $keyword_key:ident {
                $($(#[$variant_attribute:meta])* $variant:ident,)*
            }
        )* }
        markers { $($(#[$marker_attribute:meta])* $marker:ident => |$marker_stack:ident| $marker_body:expr;)* }
    ) => {
        $(newtype_setting! {
            $(#[$custom_attribute])* $custom($custom_type) {
                $(const OBJECT_KEY: Option<&'static str> = Some(stringify!($custom_key));)?

                fn apply_to(&self, $custom_stack: &mut SettingStack) {
                    let $custom_value = self.0.clone();
                    $custom_body;
                }
            }
        })*
        $(newtype_setting! {
            $(#[$material_attribute])* $material($material_type) {
                fn apply_to(&self, stack: &mut SettingStack) {
                    stack.override_material(kagee::Material::default().$material_key(self.0.clone()));
                }
            }
        })*
        $(newtype_setting! {
            $(#[$object_attribute])* $object($object_type) {
                const OBJECT_KEY: Option<&'static str> = Some(stringify!($object_key));

                fn apply_to(&self, stack: &mut SettingStack) {
                    stack.object.$object_key = Some(self.0.clone());
                }
            }
        })*
        $(
            $(#[$keyword_attribute])*
            #[derive(Component, Reflect, Clone, Copy, Debug, Default, PartialEq, Eq)]
            #[reflect(Component, Default, Clone)]
            #[type_path = "bevy_kagee::features"]
            pub enum $keyword { $($(#[$variant_attribute])* $variant,)* }

            impl SettingComponent for $keyword {
                const OBJECT_KEY: Option<&'static str> = Some(stringify!($keyword_key));

                fn apply_to(&self, stack: &mut SettingStack) {
                    stack.object.$keyword_key = Some(match self { $(Self::$variant => kagee::$keyword::$variant,)* });
                }
            }
        )*
        $(
            $(#[$marker_attribute])*
            #[derive(Component, Reflect, Clone, Copy, Debug, Default, PartialEq, Eq)]
            #[reflect(Component, Default, Clone)]
            #[type_path = "bevy_kagee::features"]
            pub struct $marker;

            impl SettingComponent for $marker {
                fn apply_to(&self, $marker_stack: &mut SettingStack) {
                    $marker_body;
                }
            }
        )*
        settings!(@list $($custom)* $($material)* $($object)* $($keyword)* $($marker)*);
    };
    (@list $($name:ident)*) => {
        /// Visits every setting component. On one entity, a later one overrides an earlier one.
        pub(crate) fn visit_settings(visitor: &mut impl SettingVisitor) {
            visitor.visit_setting::<NotShadowCaster>();
            visitor.visit_setting::<NotShadowReceiver>();
            $(visitor.visit_setting::<$name>();)*
        }

        pub(super) fn register_settings(app: &mut App) {
            $(app.register_type::<$name>();)*
        }
    };
}

settings! {
    custom {
        /// Any number of an object's keys. The other components on the same entity override it.
        #[derive(Default)] #[reflect(Default)] #[doc(alias = "ObjectSettings")]
        Keys(kagee::Object) => |stack, settings| stack.push_object(settings);
        /// Overrides keys of the model's materials, with a named material of the environment or an inline one.
        Material(kagee::MaterialRef) => |stack, material| stack.push_material(material, MaterialMode::ReplaceDefault);
        /// Multiplies the material's colour and the tints of ancestors. It is cheap to change in every frame.
        #[derive(Default)] #[reflect(Default)]
        Tint(Color) for color => |stack, tint| stack.multiply_tint(convert_color(tint));
        /// Multiplies the material's alpha and the opacities of ancestors. It is cheap to change in every frame.
        Opacity(f32) for opacity => |stack, opacity| {
            stack.multiply_tint(kagee::Color::WHITE.with_alpha(opacity.clamp(0.0, 1.0)))
        };
        /// A colour that is blended over the shaded surface by its alpha. It is cheap to change in every frame.
        #[derive(Default)] #[reflect(Default)]
        Flash(Color) for flash => |stack, flash| stack.object.flash = Some(convert_color(flash));
    }
    material_keys {
        /// A line around the object.
        #[derive(Default)] #[reflect(Default)]
        Outline(kagee::Outline) => outline;
        /// A band of light along the edges that face the sun.
        #[derive(Default)] #[reflect(Default)]
        Rim(kagee::Rim) => rim;
        /// A hard-edged specular highlight.
        #[derive(Default)] #[reflect(Default)]
        Highlight(kagee::Highlight) => highlight;
        /// Small specular points, as on snow.
        #[derive(Default)] #[reflect(Default)]
        Sparkle(kagee::Sparkle) => sparkle;
        /// The tones of a toon surface.
        #[derive(Default)] #[reflect(Default)]
        Ramp(kagee::Ramp) => ramp;
        /// The surface's contribution to bloom, from 0 to 4.
        Glow(f32) => glow;
        /// A WGSL file with any of the functions `vertex`, `surface` and `lighting`. A shader that is named by path
        /// is reloaded when its file changes.
        Shader(kagee::ShaderRef) => shader;
        /// The values of the shader's parameters and textures.
        #[derive(Default)] #[reflect(Default)]
        Params(kagee::Params) => params;
    }
    object_keys {
        /// An image that replaces the object's cast shadow.
        #[derive(Default)] #[reflect(Default)] #[doc(alias = "BlobShadow")]
        PaintedShadow(kagee::PaintedShadow) => painted_shadow;
        /// An externally baked lightmap. It uses the second UV set, or the first if there is only one.
        Lightmap(kagee::ImageRef) => lightmap;
        /// Whether objects behind this one show their silhouettes.
        Occluder(bool) => occluder;
        /// Draws the object in a flat colour where occluders hide it.
        #[derive(Default)] #[reflect(Default)]
        Silhouette(kagee::Silhouette) => silhouette;
        /// Makes the occluders in front of the object translucent.
        #[derive(Default)] #[reflect(Default)] #[doc(alias = "OccluderFade")]
        Reveal(kagee::Reveal) => reveal;
        /// Draws a character's brows and eyes through its own hair.
        #[derive(Default)] #[reflect(Default)] #[doc(alias = "HairStencil")]
        ShowThrough(kagee::ShowThrough) => show_through;
        /// Gives a character's face a smooth terminator, its own light direction and the shadow of its fringe.
        #[derive(Default)] #[reflect(Default)]
        Face(kagee::Face) => face;
        /// Makes the object's planar faces reflect the scene.
        #[derive(Default)] #[reflect(Default)] #[doc(alias = "PlanarReflection")]
        Mirror(kagee::Mirror) => mirror;
        /// Whether the object is drawn in mirrors.
        Reflected(bool) => reflected;
        /// The name of the environment's sway that bends the object.
        #[doc(alias = "Wind")]
        Sway(String) => sway;
        /// Selects the object's phase in its sway.
        #[derive(Default)] #[reflect(Default)]
        SwayId(i32) => sway_id;
        /// Makes the surface deform under actors, as snow or sand does.
        #[derive(Default)] #[reflect(Default)] #[doc(alias = "GroundDeformation")]
        Dents(kagee::Dents) => dents;
        /// The half-width of an actor's trail, in metres. 0 disables the trail and the footprints.
        DentRadius(f32) => dent_radius;
        /// Makes an actor leave footprints instead of a continuous trail.
        #[derive(Default)] #[reflect(Default)]
        Footprints(kagee::Footprints) => footprints;
        /// Keys for the parts whose material, mesh or node names match a pattern.
        #[derive(Default)] #[reflect(Default)]
        Parts(kagee::Parts) => parts;
        /// The clip that kagee plays on a model that kagee loaded. It starts when this component changes.
        Animation(animation::Animation) => animation;
        /// The weights of an avatar's expressions.
        #[derive(Default)] #[reflect(Default)]
        Expressions(animation::Expressions) => expressions;
        /// The mouth shapes of an avatar's speech.
        #[derive(Default)] #[reflect(Default)]
        Visemes(animation::Visemes) => visemes;
        /// The look-at target of an avatar's eyes.
        #[derive(Default)] #[reflect(Default)]
        Gaze(animation::Gaze) => gaze;
        /// The sort layer in a 2D scene. A higher layer is in front.
        #[derive(Default)] #[reflect(Default)]
        Layer(i16) => layer;
        /// The distance by which a sprite is drawn above its position, as in a jump. Its sort order and its shadow
        /// are not affected.
        #[derive(Default)] #[reflect(Default)]
        Lift(f32) => lift;
    }
    keywords {
        /// The object's role in the game. It sets the defaults of [`Casts`], [`Receives`], [`Occluder`] and
        /// [`Reflected`].
        Role => role {
            /// Terrain or a floor. It casts no shadow.
            Ground,
            /// A house or a tree. It casts as scenery.
            #[default]
            Prop,
            /// A character. It casts a low shadow, receives only high shadows, and leaves a trail in snow.
            Actor,
        }
        /// The shadow layer that the object is drawn into.
        Casts => casts {
            /// It casts no shadow.
            None,
            /// Its shadow falls on `Receives::Both`.
            Low,
            /// Its shadow falls on `Receives::Both` and `Receives::High`.
            High,
            /// As `High`, but the shadow is cached while the object is static, and also falls on the object itself.
            #[default]
            Scenery,
        }
        /// The shadow layers that the object receives.
        Receives => receives {
            /// No shadows.
            None,
            /// High, scenery and cloud shadows.
            High,
            /// Those of `High`, and also low and painted shadows.
            #[default]
            Both,
        }
        /// How a sprite rotates to face a 3D camera.
        Billboard => billboard {
            /// It stays in its local XY plane.
            #[default]
            None,
            /// It rotates about the vertical axis only.
            Upright,
            /// It faces the camera fully, but has the depth of an upright sprite.
            Camera,
        }
    }
    markers {
        /// The object casts a shadow but is not drawn.
        ShadowOnly => |stack| stack.object.shadow_only = Some(true);
        /// Merges the meshes in this entity's subtree into one object, which fades as a whole. `Role::Actor` implies it.
        #[doc(alias = "MergeMeshes")]
        Whole => |stack| stack.merge_meshes = true;
        /// Bevy draws this entity and its descendants.
        NotKagee => |stack| stack.rendered_by_bevy = true;
        /// Compiles the object's pipelines as soon as it has loaded, even while it is hidden or culled, so that its
        /// first visible frame does not stall.
        #[doc(alias = "PrecompilePipelines")]
        Warm => |stack| stack.precompile_pipelines = true;
    }
}
