//! Checks a crate's imports against its layered architecture.
//!
//! ```ignore
//! ImportRules::new(&[("error", 0), ("gpu", 1), ("techniques", 2), ("frame", 3)])
//!     .with_isolated_children("techniques")
//!     .assert_satisfied(concat!(env!("CARGO_MANIFEST_DIR"), "/src"));
//! ```
//!
//! An import is any path in a `use` item, in code or in a macro's arguments. Re-exports are followed, so
//! `crate::Renderer` counts as an import from the module that defines it. `#[cfg(test)]` modules are exempt.

mod module_tree;
#[cfg(test)]
mod tests;

use module_tree::{ModuleTree, is_within};
use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::path::{Path, PathBuf};

/// The layers of a crate, and the modules whose children must not import each other.
pub struct ImportRules<'a> {
    layers: &'a [(&'a str, u32)],
    isolated_parents: Vec<&'a str>,
}

/// One module's first reference to another. Module paths have no `crate::` prefix, and the root's is empty.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Import {
    /// The importing module.
    pub source: String,
    /// The imported module.
    pub target: String,
    /// The file of `source`, relative to the source directory.
    pub file: PathBuf,
    /// The line number of the reference, from 1.
    pub line: usize,
}

/// A breach of [`ImportRules`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Violation {
    /// The target is in a higher layer than the source.
    HigherLayer(Import),
    /// The import is part of a cycle between table entries of one layer.
    Cycle(Import),
    /// The source and target are different children of an isolated module.
    IsolatedSibling(Import),
    /// No table entry covers this module.
    UnassignedModule(String),
    /// The rules name this module, and it does not exist.
    UnknownModule(String),
}

impl<'a> ImportRules<'a> {
    /// Creates rules from pairs of a module path, such as `scene` or `scene::batch`, and its layer number.
    ///
    /// A module belongs to the longest entry that contains it, and imports within one entry are unrestricted.
    /// The crate root is above every layer, unless it has an entry with the empty path.
    pub fn new(layers: &'a [(&'a str, u32)]) -> Self {
        Self { layers, isolated_parents: Vec::new() }
    }

    /// Forbids imports between the children of `parent`. They may still import items that `parent` defines, and
    /// a child that has its own entry in a lower layer.
    pub fn with_isolated_children(mut self, parent: &'a str) -> Self {
        self.isolated_parents.push(parent);
        self
    }

    /// Panics with every violation in the crate whose `lib.rs` or `main.rs` is in `source_directory`.
    #[track_caller]
    pub fn assert_satisfied(&self, source_directory: impl AsRef<Path>) {
        let messages = Vec::from_iter(self.find_violations(source_directory).iter().map(ToString::to_string));
        assert!(messages.is_empty(), "{} import violations:\n{}", messages.len(), messages.join("\n"));
    }

    /// Lists every violation in the crate whose `lib.rs` or `main.rs` is in `source_directory`.
    pub fn find_violations(&self, source_directory: impl AsRef<Path>) -> Vec<Violation> {
        let tree = ModuleTree::parse_crate(source_directory.as_ref());
        let named_modules = self.layers.iter().map(|entry| &entry.0).chain(&self.isolated_parents);
        let unknown_modules = named_modules.filter(|module| !tree.contains_module(module));
        let mut violations =
            Vec::from_iter(unknown_modules.map(|&module| Violation::UnknownModule(module.to_owned())));
        let unassigned_modules = tree.iterate_modules().filter(|module| self.find_entry(module).is_none());
        violations.extend(unassigned_modules.map(|module| Violation::UnassignedModule(module.to_owned())));

        let mut same_layer_imports = Vec::new();
        for import in tree.list_imports() {
            let Some((source_entry, source_layer)) = self.find_entry(&import.source) else { continue };
            let Some((target_entry, target_layer)) = self.find_entry(&import.target) else { continue };
            if target_layer > source_layer {
                violations.push(Violation::HigherLayer(import));
            } else if target_layer == source_layer && self.is_between_isolated_siblings(&import) {
                violations.push(Violation::IsolatedSibling(import));
            } else if target_layer == source_layer && source_entry != target_entry {
                same_layer_imports.push((source_entry, target_entry, import));
            }
        }

        let mut graph = BTreeMap::<_, BTreeSet<_>>::new();
        for &(source_entry, target_entry, _) in &same_layer_imports {
            graph.entry(source_entry).or_default().insert(target_entry);
        }
        let cyclic_imports = same_layer_imports
            .into_iter()
            .filter(|&(source, target, _)| is_reachable(&graph, target, source));
        violations.extend(cyclic_imports.map(|(.., import)| Violation::Cycle(import)));
        violations
    }

    fn find_entry(&self, module: &str) -> Option<(&'a str, u32)> {
        let entries = self.layers.iter().copied().filter(|(entry, _)| is_within(module, entry));
        entries.max_by_key(|(entry, _)| entry.len()).or(module.is_empty().then_some(("", u32::MAX)))
    }

    fn is_between_isolated_siblings(&self, import: &Import) -> bool {
        self.isolated_parents.iter().any(|parent| {
            let children = [&import.source, &import.target]
                .map(|module| module.strip_prefix(parent)?.strip_prefix("::")?.split("::").next());
            matches!(children, [Some(source), Some(target)] if source != target)
        })
    }
}

fn is_reachable(graph: &BTreeMap<&str, BTreeSet<&str>>, start: &str, goal: &str) -> bool {
    let mut visited = BTreeSet::from([start]);
    let mut stack = vec![start];
    while let Some(node) = stack.pop() {
        stack.extend(graph.get(node).into_iter().flatten().filter(|&&next| visited.insert(next)));
    }
    visited.contains(goal)
}

impl fmt::Display for Import {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let [source, target] =
            [&self.source, &self.target].map(|module| if module.is_empty() { "crate" } else { module });
        write!(formatter, "{}:{}: `{source}` imports `{target}`", self.file.display(), self.line)
    }
}

impl fmt::Display for Violation {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::HigherLayer(import) => write!(formatter, "{import}, which is in a higher layer"),
            Self::Cycle(import) => write!(formatter, "{import}, which forms a cycle within their layer"),
            Self::IsolatedSibling(import) => write!(formatter, "{import}, which is an isolated sibling"),
            Self::UnassignedModule(module) => write!(formatter, "module `{module}` has no layer"),
            Self::UnknownModule(module) => {
                write!(formatter, "module `{module}` is listed but does not exist")
            }
        }
    }
}
