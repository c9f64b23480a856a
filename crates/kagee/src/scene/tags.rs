//! Values that techniques attach to batches and primitives, looked up by type.

use smallvec::SmallVec;
use std::any::{Any, TypeId};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash, Hasher};
use std::sync::Arc;

/// At most one value of each type. Two sets are equal if they hold equal values.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub(crate) struct Tags(SmallVec<[Tag; 2]>);

#[derive(Clone)]
struct Tag {
    type_id: TypeId,
    hash: u64,
    value: Arc<dyn TagValue>,
}

trait TagValue: Any + wgpu::WasmNotSendSync {
    fn equals(&self, other: &dyn Any) -> bool;
}

impl<T: Any + Eq + wgpu::WasmNotSendSync> TagValue for T {
    fn equals(&self, other: &dyn Any) -> bool {
        other.downcast_ref() == Some(self)
    }
}

impl PartialEq for Tag {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.value, &other.value) || TagValue::equals(&*self.value, &*other.value as &dyn Any)
    }
}

impl Eq for Tag {}

impl Hash for Tag {
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_u64(self.hash);
    }
}

impl Tags {
    /// Stores `value`, replacing any other value of its type.
    pub fn insert<T: Any + Eq + Hash + wgpu::WasmNotSendSync>(&mut self, value: T) {
        self.remove::<T>();
        let type_id = TypeId::of::<T>();
        let hash = BuildHasherDefault::<DefaultHasher>::default().hash_one(&value);
        // Sorted by type, so that equality does not depend on the order of insertion.
        let index = self.0.partition_point(|tag| tag.type_id < type_id);
        self.0.insert(index, Tag { type_id, hash, value: Arc::new(value) });
    }

    pub fn remove<T: Any>(&mut self) {
        self.0.retain(|tag| tag.type_id != TypeId::of::<T>());
    }

    #[inline]
    pub fn get<T: Any>(&self) -> Option<&T> {
        let tag = self.0.iter().find(|tag| tag.type_id == TypeId::of::<T>())?;
        (&*tag.value as &dyn Any).downcast_ref()
    }

    #[inline]
    pub fn contains<T: Any>(&self) -> bool {
        self.0.iter().any(|tag| tag.type_id == TypeId::of::<T>())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn equality_depends_on_values_and_not_on_insertion_order() {
        let (mut first, mut second) = (Tags::default(), Tags::default());
        first.insert(1_u8);
        first.insert("name");
        second.insert("name");
        second.insert(2_u8);
        assert!(first != second);
        second.insert(1_u8);
        assert!(first == second);
        assert_eq!(second.get::<u8>(), Some(&1));
        assert_eq!(second.get::<u16>(), None);
    }
}
