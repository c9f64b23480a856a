//! What the declaration macros need from the type of a key.

use super::KeyDeclaration;
use crate::animation::{Animation, Expressions, Gaze, Visemes};
use crate::*;
use glam::{UVec2, Vec2, Vec3};

/// A type that a declared key can have. The defaults suit a type with no numbers, images or keys.
pub trait SettingValue {
    /// Returns the declarations of its keys if it is a table.
    fn get_keys() -> &'static [KeyDeclaration] {
        &[]
    }

    /// Returns an error if it is not a valid value of `key`.
    fn validate(&self, _key: &KeyDeclaration) -> Result<(), Error> {
        Ok(())
    }

    /// Appends every image that it refers to.
    fn collect_images<'a>(&'a mut self, _images: &mut Vec<&'a mut ImageRef>) {}

    /// Returns every image that it refers to.
    fn list_images(&mut self) -> Vec<&mut ImageRef> {
        let mut images = Vec::new();
        self.collect_images(&mut images);
        images
    }
}

impl SettingValue for bool {}
impl SettingValue for String {}
impl SettingValue for Color {}
impl SettingValue for (Color, Color) {}
impl SettingValue for Gradient {}
impl SettingValue for ShaderRef {}
// A sheet is validated against its image, when that is cut.
impl SettingValue for Sheet {}

/// Implements [`SettingValue`] for a type that is validated by one expression, has images, or both.
macro_rules! setting_values {
    ($(
        $($type:ty),+ {
            $(validate($value:pat_param, $key:pat_param) => $validate:expr;)?
            $(images($owner:pat_param, $images:ident) => $collect:expr;)?
        }
    )*) => {$(
        setting_values!(@each [$($type),+] {
            $(#[inline]
            fn validate(&self, $key: &KeyDeclaration) -> Result<(), Error> {
                let $value = self;
                $validate
            })?

            $(fn collect_images<'a>(&'a mut self, $images: &mut Vec<&'a mut ImageRef>) {
                let $owner = self;
                $collect
            })?
        });
    )*};
    (@each [$($type:ty),+] $methods:tt) => {
        $(impl SettingValue for $type $methods)+
    };
}

setting_values! {
    f32 {
        validate(&number, key) => validate_numbers(key, "a number", number, [number.into()]);
    }
    f64 {
        validate(&number, key) => validate_numbers(key, "a number", number, [number]);
    }
    u8, i16, u32, i32, i64, usize {
        validate(&number, key) => validate_numbers(key, "a whole number", number, [number as f64]);
    }
    Vec2, Vec3 {
        validate(vector, key) => validate_numbers(key, "numbers", vector.to_array(), vector.to_array().map(f64::from));
    }
    UVec2 {
        validate(vector, key) => validate_numbers(key, "whole numbers", vector.to_array(), vector.as_dvec2().into());
    }
    [f64; 2] {
        validate(&numbers, key) => validate_numbers(key, "numbers", numbers, numbers);
    }
    Scale, Pair {
        validate(wrapper, key) => wrapper.0.validate(key);
    }
    Lamps {
        validate(lamps, key) => lamps.0.validate(key);
    }
    Outline {
        validate(outline, key) => outline.width.amount().validate(key);
    }
    Animation, Gaze, Visemes {
        validate(value, _) => value.check();
    }
    Expressions {
        validate(expressions, _) => expressions.0.iter().try_for_each(|(_, weight)| weight.check());
    }
    ImageRef {
        images(image, images) => images.push(image);
    }
    Texture {
        images(texture, images) => images.push(&mut texture.image);
    }
    Params {
        validate(params, _) => params.check();
        images(params, images) => images.extend(params.images_mut());
    }
    Ramp {
        validate(ramp, _) => ramp.check();
        images(ramp, images) => if let Ramp::Image(image) = ramp {
            images.push(image);
        };
    }
    Background {
        validate(background, key) => match background {
            Background::Gradient(colors) if colors.is_empty() => {
                Err(Error::invalid_value(key.path, "one or more colours", colors))
            }
            _ => Ok(()),
        };
        images(background, images) => if let Background::Image(image) = background {
            images.push(image);
        };
    }
    Parts {
        validate(parts, _) => parts.0.iter().try_for_each(|(_, part)| part.validate_as_part());
        images(parts, images) => parts.0.iter_mut().for_each(|(_, part)| part.collect_images(images));
    }
}

/// Validates the `numbers` of `value`, which `noun` describes in the error.
#[inline]
fn validate_numbers<const N: usize>(
    key: &KeyDeclaration,
    noun: &str,
    value: impl std::fmt::Debug,
    numbers: [f64; N],
) -> Result<(), Error> {
    if numbers.into_iter().all(|number| key.range.contains(number)) {
        Ok(())
    } else {
        Err(Error::invalid_value(key.path, key.range.describe(noun), value))
    }
}

impl SettingValue for MaterialRef {
    fn get_keys() -> &'static [KeyDeclaration] {
        Material::DECLARATIONS
    }

    fn validate(&self, _key: &KeyDeclaration) -> Result<(), Error> {
        match self {
            Self::Inline(material) => material.check(),
            Self::Named(_) => Ok(()),
        }
    }

    fn collect_images<'a>(&'a mut self, images: &mut Vec<&'a mut ImageRef>) {
        if let Self::Inline(material) = self {
            material.collect_images(images);
        }
    }
}

/// Implements [`SettingValue`] for a container of `T`, from iterators over its items.
macro_rules! container_values {
    ($($type:ty: |$container:ident| $items:expr, $items_mut:expr;)*) => {$(
        impl<T: SettingValue> SettingValue for $type {
            fn get_keys() -> &'static [KeyDeclaration] {
                T::get_keys()
            }

            #[inline]
            fn validate(&self, key: &KeyDeclaration) -> Result<(), Error> {
                let $container = self;
                $items.try_for_each(|item| item.validate(key))
            }

            fn collect_images<'a>(&'a mut self, images: &mut Vec<&'a mut ImageRef>) {
                let $container = self;
                $items_mut.for_each(|item| item.collect_images(images));
            }
        }
    )*};
}

container_values! {
    Option<T>: |option| option.iter(), option.iter_mut();
    Vec<T>: |list| list.iter(), list.iter_mut();
    Box<T>: |boxed| std::iter::once(&**boxed), std::iter::once(&mut **boxed);
}
