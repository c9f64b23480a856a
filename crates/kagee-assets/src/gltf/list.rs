//! glTF's top-level lists, and the whole numbers that point into them.

use super::fault::{Fault, Named, Result, within};
use serde::de::{self, Deserialize, DeserializeOwned, Deserializer, SeqAccess, Visitor};
use serde_json::Value;
use std::{collections::BTreeMap, fmt, marker::PhantomData, ops::Deref};

/// An index, a size or a code. The specification lets `3` be written `3.0`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Deserialize)]
#[serde(try_from = "f64")]
pub(super) struct Whole(pub usize);

impl TryFrom<f64> for Whole {
    type Error = String;

    fn try_from(number: f64) -> std::result::Result<Self, String> {
        let whole = number as u32;
        if f64::from(whole) == number {
            Ok(Self(whole as usize))
        } else {
            Err(format!("{number:?} should be a whole number from 0 to {}", u32::MAX))
        }
    }
}

/// What a list holds.
pub(super) trait Item {
    /// What messages call one.
    const KIND: &str;

    fn name(&self) -> &str {
        ""
    }
}

/// A list whose errors, in reading it and in using it, say which item they are about.
pub(super) struct List<T> {
    items: Vec<T>,
    /// Why each item that could not be parsed is invalid, by index. Its entry in `items` is a default.
    defects: BTreeMap<usize, String>,
}

impl<T: Item + Default + DeserializeOwned> List<T> {
    /// Parses each item of `json` by itself, so that an invalid one is an error only where it is used.
    pub fn parse_each(json: Value) -> serde_json::Result<Self> {
        let mut list = Self::default();
        for (index, item) in Option::<Vec<Value>>::deserialize(json)?.into_iter().flatten().enumerate() {
            list.items.push(T::deserialize(&item).unwrap_or_else(|error| {
                let label = Named(T::KIND, index, item["name"].as_str().unwrap_or_default());
                list.defects.insert(index, format!("{label}: {error}"));
                T::default()
            }));
        }
        Ok(list)
    }
}

impl<T: Item> List<T> {
    pub fn get(&self, index: Whole) -> Result<&T> {
        self.check_index(index)?;
        self.defects.get(&index.0).map_or(Ok(&self.items[index.0]), |defect| Err(Fault::damaged(defect)))
    }

    /// Passes if the list has an item at `index`, valid or not.
    pub fn check_index(&self, Whole(index): Whole) -> Result<()> {
        if index < self.items.len() {
            return Ok(());
        }
        Err(Fault::damaged(format!(
            "there is no {} {index}, as the file has only {}",
            T::KIND,
            self.items.len()
        )))
    }

    pub fn list_defects(&self) -> impl Iterator<Item = &String> {
        self.defects.values()
    }

    pub fn iter_mut(&mut self) -> impl Iterator<Item = &mut T> {
        self.items.iter_mut()
    }

    /// Does `work` on an item.
    pub fn with<'a, U>(&'a self, index: Whole, work: impl FnOnce(&'a T) -> Result<U>) -> Result<U> {
        let item = self.get(index)?;
        within(Named(T::KIND, index.0, item.name()), || work(item))
    }
}

impl<T> Default for List<T> {
    fn default() -> Self {
        Self { items: Vec::new(), defects: BTreeMap::new() }
    }
}

impl<T> Deref for List<T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        &self.items
    }
}

impl<'de, T: Item + Deserialize<'de>> Deserialize<'de> for List<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> std::result::Result<Self, D::Error> {
        deserializer.deserialize_seq(Items(PhantomData))
    }
}

struct Items<T>(PhantomData<T>);

impl<'de, T: Item + Deserialize<'de>> Visitor<'de> for Items<T> {
    type Value = List<T>;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "a list with each {}", T::KIND)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> std::result::Result<List<T>, A::Error> {
        let mut list = Vec::new();
        loop {
            match items.next_element() {
                Ok(Some(item)) => list.push(item),
                Ok(None) => return Ok(List { items: list, defects: BTreeMap::new() }),
                Err(error) => return Err(de::Error::custom(format!("{} {}: {error}", T::KIND, list.len()))),
            }
        }
    }
}
