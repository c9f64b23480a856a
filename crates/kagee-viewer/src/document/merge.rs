//! Carries unsaved edits over to a file that has changed meanwhile.
//!
//! Keys are merged, not lines, so edits to one line of inline tables do not clash. Objects have no identity
//! in a file, so those of each version are matched with the base's: first by all their keys, then by what
//! they draw, and last by their place.

use super::{Edit, Place};
use serde_json::{Map, Value};
use std::collections::{HashMap, VecDeque};

const IDENTITY: [&str; 6] = ["name", "shape", "model", "sprite", "map", "effect"];

/// Which version is kept where both have changed the same value.
#[derive(Clone, Copy, PartialEq)]
pub enum Resolution {
    Mine,
    Theirs,
}

/// Returns the edits that apply the difference between `base` and `mine` to `theirs`.
pub fn merge_trees(base: &Value, mine: &Value, theirs: &Value, resolution: Resolution) -> Vec<Edit> {
    let mut merge = Merge { edits: Vec::new(), prefers_mine: resolution == Resolution::Mine };
    merge.merge_value(Place::default(), [base, mine, theirs].map(Some));
    merge.edits
}

struct Merge {
    edits: Vec<Edit>,
    prefers_mine: bool,
}

impl Merge {
    fn merge_value(&mut self, path: Place, versions @ [base, mine, theirs]: [Option<&Value>; 3]) {
        if mine == base || mine == theirs {
            return;
        }
        let has_only_tables = |list: &[Value]| list.iter().all(Value::is_object);
        match (mine, theirs) {
            (Some(Value::Object(mine)), Some(Value::Object(_))) => {
                let base_keys = base.and_then(Value::as_object).into_iter().flat_map(Map::keys);
                for key in mine.keys().chain(base_keys.filter(|key| !mine.contains_key(*key))) {
                    self.merge_value(path.key(key), versions.map(|version| version?.get(key)));
                }
            }
            (Some(Value::Array(mine)), Some(Value::Array(theirs)))
                if has_only_tables(mine) && has_only_tables(theirs) =>
            {
                let base = base.and_then(Value::as_array).map_or(&[][..], Vec::as_slice);
                self.merge_tables(&path, base, mine, theirs);
            }
            _ if theirs == base || self.prefers_mine => self.edits.push(Edit(path, mine.cloned())),
            _ => {}
        }
    }

    fn merge_tables(&mut self, path: &Place, base: &[Value], mine: &[Value], theirs: &[Value]) {
        let (my_indices, their_indices) = (matches(base, mine), matches(base, theirs));
        let mut added = find_added_tables(mine, &my_indices);
        // A table that both versions added is added once.
        for their_table in find_added_tables(theirs, &their_indices) {
            if let Some(index) = added.iter().position(|table| *table == their_table) {
                added.remove(index);
            }
        }
        let mut removed_indices = Vec::new();
        for (base_index, base_table) in base.iter().enumerate() {
            match (my_indices[base_index].map(|index| &mine[index]), their_indices[base_index]) {
                (Some(my_table), Some(index)) => {
                    self.merge_value(path.index(index), [base_table, my_table, &theirs[index]].map(Some))
                }
                (None, Some(index)) if theirs[index] == *base_table || self.prefers_mine => {
                    removed_indices.push(index)
                }
                (Some(my_table), None) if my_table != base_table && self.prefers_mine => added.push(my_table),
                _ => {}
            }
        }
        let added = added.into_iter().zip(theirs.len()..);
        self.edits.extend(added.map(|(table, index)| Edit(path.index(index), Some(table.clone()))));
        removed_indices.sort_unstable();
        self.edits.extend(removed_indices.into_iter().rev().map(|index| Edit(path.index(index), None)));
    }
}

/// Returns the tables of `version` whose index is not in `matched_indices`.
fn find_added_tables<'a>(version: &'a [Value], matched_indices: &[Option<usize>]) -> Vec<&'a Value> {
    let mut tables: Vec<_> = version.iter().map(Some).collect();
    matched_indices.iter().flatten().for_each(|&index| tables[index] = None);
    tables.into_iter().flatten().collect()
}

/// For each table of `base`, the index of what it became in `version`.
fn matches(base: &[Value], version: &[Value]) -> Vec<Option<usize>> {
    let likenesses: [fn(usize, &Value) -> String; 3] = [
        |_, table| table.to_string(),
        |_, table| IDENTITY.map(|key| table[key].to_string()).concat(),
        |index, _| index.to_string(),
    ];
    let (mut found, mut taken) = (vec![None; base.len()], vec![false; version.len()]);
    for likeness in likenesses {
        let mut free = HashMap::<_, VecDeque<_>>::new();
        for (index, table) in version.iter().enumerate().filter(|(index, _)| !taken[*index]) {
            free.entry(likeness(index, table)).or_default().push_back(index);
        }
        for (index, found) in found.iter_mut().enumerate().filter(|(_, found)| found.is_none()) {
            *found = free.get_mut(&likeness(index, &base[index])).and_then(VecDeque::pop_front);
            found.iter().for_each(|&index| taken[index] = true);
        }
    }
    found
}
