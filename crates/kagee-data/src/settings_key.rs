//! Settings as cache keys. Settings contain floats and shared images, so they cannot derive `Eq` or `Hash`.

use crate::animation::{Animation, Expressions, Gaze, Visemes, Weight};
use crate::*;
use glam::{Affine2, IVec2, UVec2, Vec2, Vec3, Vec4};
use std::collections::BTreeMap;
use std::hash::{Hash, Hasher};
use std::mem::discriminant;
use std::sync::Arc;

/// Wraps settings so that they can be the key of a `HashMap`.
///
/// Floats are compared by their bits, and loaded images and shaders by their address. The key holds a
/// reference to each image and shader, so an address cannot be reused while the key exists.
///
/// ```
/// use kagee_data::{Mirror, SettingsKey};
///
/// let cache = std::collections::HashMap::from([(SettingsKey(Mirror::water()), "water")]);
/// assert_eq!(cache.get(&SettingsKey(Mirror::water())), Some(&"water"));
/// assert_eq!(cache.get(&SettingsKey(Mirror::ice())), None);
/// ```
#[derive(Clone, Copy, Debug, Default)]
pub struct SettingsKey<T>(pub T);

impl<T: BitwiseKey> PartialEq for SettingsKey<T> {
    fn eq(&self, other: &Self) -> bool {
        self.0.eq_bits(&other.0)
    }
}

impl<T: BitwiseKey> Eq for SettingsKey<T> {}

impl<T: BitwiseKey> Hash for SettingsKey<T> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.0.hash_bits(state);
    }
}

/// The equality and the hash that [`SettingsKey`] uses.
///
/// Every implementation destructures its type exhaustively, so a field that it omits is a compile error.
pub trait BitwiseKey {
    /// Compares floats by their bits, and loaded images and shaders by their address.
    fn eq_bits(&self, other: &Self) -> bool;

    /// Hashes exactly what [`Self::eq_bits`] compares.
    fn hash_bits<H: Hasher>(&self, state: &mut H);
}

/// Implements [`BitwiseKey`] through an expression whose type implements `Eq` and `Hash`.
macro_rules! bitwise_key_via {
    (|$value:ident| $projection:expr => $($type:ty),*) => {$(
        impl $crate::BitwiseKey for $type {
            fn eq_bits(&self, other: &Self) -> bool {
                let [left, right] = [self, other].map(|$value| $projection);
                left == right
            }

            fn hash_bits<H: std::hash::Hasher>(&self, state: &mut H) {
                let $value = self;
                std::hash::Hash::hash(&$projection, state);
            }
        }
    )*};
}

/// Implements [`BitwiseKey`] for structs, from a list of all their fields. With a list of types after a colon, the
/// implementation exists only if the listed types have one; `for<'any>` makes such a bound legal.
#[doc(hidden)]
#[macro_export]
macro_rules! bitwise_key_struct {
    ($($type:ident { $($field:tt),* } $(: [$($bounded:ty),*])?)*) => {$(
        impl $crate::BitwiseKey for $type $(where $(for<'any> $bounded: $crate::BitwiseKey),*)? {
            fn eq_bits(&self, other: &Self) -> bool {
                // Fails to compile if the list omits a field.
                let Self { $($field: _),* } = self;
                $($crate::BitwiseKey::eq_bits(&self.$field, &other.$field))&&*
            }

            fn hash_bits<H: std::hash::Hasher>(&self, state: &mut H) {
                $($crate::BitwiseKey::hash_bits(&self.$field, state);)*
            }
        }
    )*};
}

/// Implements [`BitwiseKey`] for enums, from a list of all their variants: first those with one field, then
/// the unit variants.
macro_rules! bitwise_key_enum {
    ($($type:ident { $($variant:ident),* $(; $($unit:ident),*)? })*) => {$(
        impl BitwiseKey for $type {
            fn eq_bits(&self, other: &Self) -> bool {
                match self {
                    $(Self::$variant(left) => matches!(other, Self::$variant(right) if left.eq_bits(right)),)*
                    $($(Self::$unit => matches!(other, Self::$unit),)*)?
                }
            }

            fn hash_bits<H: Hasher>(&self, state: &mut H) {
                discriminant(self).hash(state);
                match self {
                    $(Self::$variant(value) => value.hash_bits(state),)*
                    $($(Self::$unit => {})*)?
                }
            }
        }
    )*};
}

bitwise_key_via!(|value| value => bool, u8, i16, u32, i32, u64, i64, usize, String, UVec2, IVec2, Sampler);
bitwise_key_via!(|number| number.to_bits() => f32, f64);
bitwise_key_via!(|vector| vector.to_array().map(f32::to_bits) => Vec2, Vec3, Vec4);
bitwise_key_via!(|matrix| matrix.to_cols_array().map(f32::to_bits) => Affine2);
bitwise_key_via!(|shared| Arc::as_ptr(shared) => Arc<Image>, Arc<Shader>);

bitwise_key_struct! {
    Color { 0 }
    Expressions { 0 }
    Gradient { 0 }
    Lamps { 0 }
    Pair { 0 }
    Params { 0 }
    Parts { 0 }
    Scale { 0 }
    Visemes { 0 }
    Weight { 0 }
    Animation { clip, speed, start, repeat, fade, layer, mask, weight }
    Outline { width, color }
    Sheet { size, area, spacing, fps, tags }
    Texture { image, sampler, uv_set, image_from_uv }
}

bitwise_key_enum! {
    Background { Color, Image, Gradient, Sky }
    Gaze { At; Ahead, Camera }
    ImageRef { Path, Loaded }
    MaterialRef { Named, Inline }
    OutlineWidth { Metres, Pixels, Screen }
    Param { Number, Switch, Vec2, Vec3, Vec4, Color, Texture }
    Ramp { Stops, Image }
    ShaderRef { Path, Loaded }
}

// The two variants are equal when they give the same frames at the same rate.
bitwise_key_via!(|tag| match tag {
    SheetTag::Frames(frames) => (Some(frames), None, None),
    SheetTag::Timed { frames, fps } => (Some(frames), None, fps.map(f32::to_bits)),
    SheetTag::Names(frames) => (None, Some(frames), None),
    SheetTag::TimedNames { frames, fps } => (None, Some(frames), fps.map(f32::to_bits)),
} => SheetTag);

/// Implements [`BitwiseKey`] for generic containers, through an iterator over their items.
macro_rules! bitwise_key_items {
    ($([$($generics:tt)*] $type:ty;)*) => {$(
        impl<$($generics)*> BitwiseKey for $type {
            fn eq_bits(&self, other: &Self) -> bool {
                self.iter().len() == other.iter().len()
                    && self.iter().zip(other).all(|(left, right)| left.eq_bits(&right))
            }

            fn hash_bits<H: Hasher>(&self, state: &mut H) {
                self.iter().len().hash(state);
                self.iter().for_each(|item| item.hash_bits(state));
            }
        }
    )*};
}

bitwise_key_items! {
    [T: BitwiseKey] Option<T>;
    [T: BitwiseKey] Vec<T>;
    [T: BitwiseKey, const N: usize] [T; N];
    [T: BitwiseKey] BTreeMap<String, T>;
}

/// Implements [`BitwiseKey`] for pointers to a `T`, by the value that they point to.
macro_rules! bitwise_key_pointer {
    ($($type:ty),*) => {$(
        impl<T: BitwiseKey> BitwiseKey for $type {
            fn eq_bits(&self, other: &Self) -> bool {
                T::eq_bits(self, other)
            }

            fn hash_bits<H: Hasher>(&self, state: &mut H) {
                T::hash_bits(self, state);
            }
        }
    )*};
}

bitwise_key_pointer!(&T, Box<T>);

impl<A: BitwiseKey, B: BitwiseKey> BitwiseKey for (A, B) {
    fn eq_bits(&self, other: &Self) -> bool {
        self.0.eq_bits(&other.0) && self.1.eq_bits(&other.1)
    }

    fn hash_bits<H: Hasher>(&self, state: &mut H) {
        self.0.hash_bits(state);
        self.1.hash_bits(state);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::collections::HashSet;

    fn create_image() -> Arc<Image> {
        Arc::new(Image::from_fn(1, 1, |_, _| [255; 4]))
    }

    #[test]
    fn objects_that_differ_in_one_nested_value_are_distinct_keys() {
        let with_material = |material: Material| Object::default().material(material);
        let objects = [
            Object::default(),
            Object::default().opacity(f32::NAN),
            Object::default().opacity(0.5_f32),
            Object::default().lift(0.5_f32),
            Object::default().gaze(Gaze::Ahead),
            Object::default().gaze(Gaze::Camera),
            Object::default().mirror(Mirror::water()),
            Object::default().mirror(Mirror { foam: 0.33, ..Mirror::water() }),
            Object::default().part("a", Object::default()),
            Object::default().part("a", Object::default().visible(false)),
            with_material(Material::default().outline(Outline::metres(2.0))),
            with_material(Material::default().outline(Outline::pixels(2.0))),
            with_material(Material::default().param("a", 1.0)),
            with_material(Material::default().param("b", 1.0)),
        ];
        for (left_index, left) in objects.iter().enumerate() {
            for (right_index, right) in objects.iter().enumerate() {
                assert_eq!(SettingsKey(left) == SettingsKey(right), left_index == right_index);
            }
        }
        let keys: HashSet<_> = objects.iter().chain(&objects).cloned().map(SettingsKey).collect();
        assert_eq!(keys.len(), objects.len());
    }

    #[test]
    fn loaded_images_and_shaders_are_compared_by_address() {
        let image = create_image();
        let texture_key = |image| SettingsKey(Material::default().texture(image));
        assert_eq!(texture_key(image.clone()), texture_key(image.clone()));
        assert_ne!(texture_key(image), texture_key(create_image()));

        let shader = Arc::new(Shader::new("a.wgsl", ""));
        let shader_key = |shader: Arc<Shader>| SettingsKey(Material::default().shader(shader));
        assert_eq!(shader_key(shader.clone()), shader_key(shader.clone()));
        assert_ne!(shader_key(Arc::new(Shader::clone(&shader))), shader_key(shader));
    }
}
