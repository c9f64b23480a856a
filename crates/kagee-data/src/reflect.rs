//! Lets reflection see through the boxes that keep settings small. `bevy_reflect` has nothing for `Box`.

use crate::{MToon, Material};
use bevy_reflect::{
    ApplyError, FromReflect, GetTypeRegistration, PartialReflect, Reflect, ReflectCloneError, ReflectMut,
    ReflectOwned, ReflectRef, TypeInfo, TypePath, TypeRegistration, TypeRegistry, Typed,
};
use std::any::Any;

/// Implements methods that return `self` as a trait object.
macro_rules! casts {
    ($($method:ident($self:ident: $from:ty) -> $to:ty;)*) => {$(
        fn $method($self: $from) -> $to {
            $self
        }
    )*};
}

/// Makes `Box<T>` reflect as the `T` in it.
macro_rules! unboxed {
    ($($type:ty),*) => {$(
        impl TypePath for Box<$type> {
            fn type_path() -> &'static str {
                <$type>::type_path()
            }

            fn short_type_path() -> &'static str {
                <$type>::short_type_path()
            }
        }

        impl Typed for Box<$type> {
            fn type_info() -> &'static TypeInfo {
                <$type>::type_info()
            }
        }

        impl GetTypeRegistration for Box<$type> {
            fn get_type_registration() -> TypeRegistration {
                <$type>::get_type_registration()
            }

            fn register_type_dependencies(registry: &mut TypeRegistry) {
                registry.register::<$type>();
            }
        }

        impl FromReflect for Box<$type> {
            fn from_reflect(value: &dyn PartialReflect) -> Option<Self> {
                <$type>::from_reflect(value).map(Box::new)
            }
        }

        impl PartialReflect for Box<$type> {
            casts! {
                into_partial_reflect(self: Box<Self>) -> Box<dyn PartialReflect>;
                as_partial_reflect(self: &Self) -> &dyn PartialReflect;
                as_partial_reflect_mut(self: &mut Self) -> &mut dyn PartialReflect;
            }

            fn get_represented_type_info(&self) -> Option<&'static TypeInfo> {
                Some(<$type>::type_info())
            }

            fn try_into_reflect(self: Box<Self>) -> Result<Box<dyn Reflect>, Box<dyn PartialReflect>> {
                <$type>::try_into_reflect(*self)
            }

            fn try_as_reflect(&self) -> Option<&dyn Reflect> {
                <$type>::try_as_reflect(self)
            }

            fn try_as_reflect_mut(&mut self) -> Option<&mut dyn Reflect> {
                <$type>::try_as_reflect_mut(self)
            }

            fn try_apply(&mut self, value: &dyn PartialReflect) -> Result<(), ApplyError> {
                <$type>::try_apply(self, value)
            }

            fn reflect_ref(&self) -> ReflectRef<'_> {
                <$type>::reflect_ref(self)
            }

            fn reflect_mut(&mut self) -> ReflectMut<'_> {
                <$type>::reflect_mut(self)
            }

            fn reflect_owned(self: Box<Self>) -> ReflectOwned {
                <$type>::reflect_owned(*self)
            }

            fn reflect_clone(&self) -> Result<Box<dyn Reflect>, ReflectCloneError> {
                Ok(Box::<Self>::new(self.clone()))
            }

            fn reflect_partial_eq(&self, value: &dyn PartialReflect) -> Option<bool> {
                <$type>::reflect_partial_eq(self, value)
            }
        }

        impl Reflect for Box<$type> {
            casts! {
                into_any(self: Box<Self>) -> Box<dyn Any>;
                as_any(self: &Self) -> &dyn Any;
                as_any_mut(self: &mut Self) -> &mut dyn Any;
                into_reflect(self: Box<Self>) -> Box<dyn Reflect>;
                as_reflect(self: &Self) -> &dyn Reflect;
                as_reflect_mut(self: &mut Self) -> &mut dyn Reflect;
            }

            fn set(&mut self, value: Box<dyn Reflect>) -> Result<(), Box<dyn Reflect>> {
                *self = value.take::<Self>().or_else(|value| value.downcast::<$type>())?;
                Ok(())
            }
        }
    )*};
}

unboxed!(Material, MToon);

#[cfg(test)]
mod tests {
    use crate::*;
    use bevy_reflect::{FromReflect, GetPath, PartialReflect, TypeRegistry, std_traits::ReflectDefault};
    use std::any::TypeId;

    fn hero() -> Object {
        let image = Image::from_fn(1, 1, |_, _| [255; 4]);
        let material = Material::default().texture(image).mtoon(MToon::default().toony(0.25_f32));
        Object::actor().material(material).part("Sword*", Object::default().visible(false))
    }

    #[test]
    fn an_inspector_reaches_keys_inside_boxes() {
        let mut object = hero();
        *object.path_mut::<f32>("material.0.0.mtoon.0.toony.0").unwrap() = 0.75;
        let Some(MaterialRef::Inline(material)) = object.material else { panic!("it had a material") };
        assert_eq!(material.mtoon.unwrap().toony, Some(0.75));
    }

    #[test]
    fn a_reflected_copy_loses_nothing() {
        let object = hero();
        assert_eq!(Object::from_reflect(&*object.to_dynamic().unwrap()).as_ref(), Some(&object));
        assert_eq!(object.material.reflect_clone_and_take().ok(), Some(object.material));
    }

    #[test]
    fn registering_an_object_registers_the_defaults_of_its_keys() {
        let mut registry = TypeRegistry::new();
        registry.register::<Object>();
        for key in [TypeId::of::<MToon>(), TypeId::of::<Mirror>(), TypeId::of::<Role>()] {
            assert!(registry.get_type_data::<ReflectDefault>(key).is_some());
        }
    }
}
