//! Parses a crate's modules, and resolves each path in them to the modules that it refers to.

use super::Import;
use proc_macro2::{Ident, Spacing, TokenStream, TokenTree};
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use syn::visit::{self, Visit};
use syn::{Item, UseTree};

/// Every module of a crate, by its path without the `crate::` prefix.
#[derive(Default)]
pub struct ModuleTree {
    modules: BTreeMap<String, Module>,
}

#[derive(Default)]
struct Module {
    file: PathBuf,
    /// The names of the items that it defines.
    item_names: BTreeSet<String>,
    /// Each name that a `use` item binds, and the path that it stands for.
    aliases: BTreeMap<String, Vec<String>>,
    /// The path of each `use path::*`.
    glob_paths: Vec<Vec<String>>,
    /// The line number and segments of every path in it.
    references: Vec<(usize, Vec<String>)>,
}

/// Returns whether `module` is `ancestor` or one of its descendants. The root contains only itself.
pub fn is_within(module: &str, ancestor: &str) -> bool {
    module.strip_prefix(ancestor).is_some_and(|suffix| suffix.is_empty() || suffix.starts_with("::"))
}

fn join_module_path(parent: &str, child: &str) -> String {
    if parent.is_empty() { child.to_owned() } else { format!("{parent}::{child}") }
}

impl ModuleTree {
    /// Parses the crate whose `lib.rs` or `main.rs` is in `source_directory`.
    pub fn parse_crate(source_directory: &Path) -> Self {
        let mut tree = Self::default();
        tree.parse_file(source_directory, "", ["lib.rs".into(), "main.rs".into()]);
        tree
    }

    fn parse_file(&mut self, source_directory: &Path, module_path: &str, candidates: [PathBuf; 2]) {
        let Some(file) = candidates.iter().find(|file| source_directory.join(file).is_file()) else {
            panic!("none of {candidates:?} is in {}", source_directory.display());
        };
        let text = std::fs::read_to_string(source_directory.join(file)).unwrap();
        let syntax = syn::parse_file(&text).unwrap_or_else(|error| panic!("{}: {error}", file.display()));
        self.add_module(source_directory, module_path, file, &syntax.items);
    }

    fn add_module(&mut self, source_directory: &Path, module_path: &str, file: &Path, items: &[Item]) {
        let mut module = Module { file: file.to_owned(), ..Module::default() };
        for item in items {
            let Item::Mod(child) = item else {
                module.item_names.extend(get_item_name(item).map(Ident::to_string));
                module.visit_item(item);
                continue;
            };
            if child.attrs.iter().any(is_cfg_test) {
                continue;
            }
            let child_path = join_module_path(module_path, &child.ident.to_string());
            if let Some((_, child_items)) = &child.content {
                self.add_module(source_directory, &child_path, file, child_items);
            } else {
                let stem = PathBuf::from(child_path.replace("::", "/"));
                self.parse_file(
                    source_directory,
                    &child_path,
                    [stem.with_extension("rs"), stem.join("mod.rs")],
                );
            }
        }
        self.modules.insert(module_path.to_owned(), module);
    }

    pub fn contains_module(&self, module_path: &str) -> bool {
        self.modules.contains_key(module_path)
    }

    pub fn iterate_modules(&self) -> impl Iterator<Item = &str> {
        self.modules.keys().map(String::as_str)
    }

    /// Lists the first reference from each module to each other module.
    pub fn list_imports(&self) -> Vec<Import> {
        let mut imports = Vec::new();
        for (source, module) in &self.modules {
            let mut known_targets = BTreeSet::from([source.clone()]);
            for (line, segments) in &module.references {
                for target in self.resolve_path(source, segments, &mut BTreeSet::new()).unwrap_or_default() {
                    if known_targets.insert(target.clone()) {
                        let file = module.file.clone();
                        imports.push(Import { source: source.clone(), target, file, line: *line });
                    }
                }
            }
        }
        imports
    }

    /// Resolves `segments` in the module `scope`. Returns each module other than the root that re-exports the item,
    /// and the module that defines it; or `None` if the first segment is not a name of this crate. `visited` holds
    /// the lookups so far, since glob imports may be cyclic.
    fn resolve_path(
        &self,
        scope: &str,
        segments: &[String],
        visited: &mut BTreeSet<(String, String)>,
    ) -> Option<Vec<String>> {
        let Some((name, remainder)) = segments.split_first() else {
            return Some(Vec::from_iter((!scope.is_empty()).then(|| scope.to_owned())));
        };
        let child = join_module_path(scope, name);
        let next_scope = match name.as_str() {
            "crate" => Some(""),
            "self" => Some(scope),
            "super" => Some(scope.rsplit_once("::").map_or("", |(parent, _)| parent)),
            _ => self.contains_module(&child).then_some(child.as_str()),
        };
        if let Some(next_scope) = next_scope {
            // An item that is not found there comes from a macro or from another crate.
            return self.resolve_path(next_scope, remainder, visited).or(self.resolve_path(
                next_scope,
                &[],
                visited,
            ));
        }

        let module = &self.modules[scope];
        if module.item_names.contains(name) {
            return Some(vec![scope.to_owned()]);
        }
        if !visited.insert((scope.to_owned(), name.clone())) {
            return None;
        }
        let mut targets = match module.aliases.get(name) {
            Some(path) => self.resolve_path(scope, &[path, remainder].concat(), visited)?,
            None => module.glob_paths.iter().find_map(|path| {
                let glob_module = self.resolve_glob_module(scope, path, visited)?;
                self.resolve_path(&glob_module, segments, visited)
            })?,
        };
        targets.extend((!scope.is_empty()).then(|| scope.to_owned()));
        Some(targets)
    }

    /// Returns the module whose names `use path::*` imports into `scope`.
    fn resolve_glob_module(
        &self,
        scope: &str,
        path: &[String],
        visited: &mut BTreeSet<(String, String)>,
    ) -> Option<String> {
        let targets = self.resolve_path(scope, path, visited)?;
        Some(targets.into_iter().next().unwrap_or_default())
    }
}

fn is_cfg_test(attribute: &syn::Attribute) -> bool {
    attribute.path().is_ident("cfg")
        && attribute.parse_args::<Ident>().is_ok_and(|argument| argument == "test")
}

fn get_item_name(item: &Item) -> Option<&Ident> {
    match item {
        Item::Const(item) => Some(&item.ident),
        Item::Enum(item) => Some(&item.ident),
        Item::Fn(item) => Some(&item.sig.ident),
        Item::Macro(item) => item.ident.as_ref(),
        Item::Static(item) => Some(&item.ident),
        Item::Struct(item) => Some(&item.ident),
        Item::Trait(item) => Some(&item.ident),
        Item::Type(item) => Some(&item.ident),
        Item::Union(item) => Some(&item.ident),
        _ => None,
    }
}

impl Module {
    fn add_use_tree(&mut self, prefix: &[String], tree: &UseTree) {
        let append_segment = |ident: &Ident| [prefix, &[ident.to_string()]].concat();
        let (ident, alias) = match tree {
            UseTree::Path(path) => return self.add_use_tree(&append_segment(&path.ident), &path.tree),
            UseTree::Group(group) => {
                return group.items.iter().for_each(|tree| self.add_use_tree(prefix, tree));
            }
            UseTree::Glob(glob) => {
                self.references.push((glob.star_token.span.start().line, prefix.to_vec()));
                return self.glob_paths.push(prefix.to_vec());
            }
            UseTree::Name(name) => (&name.ident, None),
            UseTree::Rename(rename) => (&rename.ident, Some(rename.rename.to_string())),
        };
        let path = if ident == "self" { prefix.to_vec() } else { append_segment(ident) };
        self.aliases.extend(alias.or(path.last().cloned()).map(|name| (name, path.clone())));
        self.references.push((ident.span().start().line, path));
    }

    fn add_reference(&mut self, segments: &[&Ident]) {
        let Some(first) = segments.first() else { return };
        // A single lowercase identifier is usually a variable, which may have the name of a module.
        if segments.len() > 1 || first.to_string().starts_with(char::is_uppercase) {
            let names = segments.iter().map(ToString::to_string).collect();
            self.references.push((first.span().start().line, names));
        }
    }

    /// Finds each sequence `a::b::c` in the tokens of a macro, which `syn` does not parse.
    fn add_token_references(&mut self, stream: TokenStream) {
        let tokens = Vec::from_iter(stream);
        let mut remainder = tokens.as_slice();
        while let [token, rest @ ..] = remainder {
            remainder = rest;
            match token {
                TokenTree::Group(group) => self.add_token_references(group.stream()),
                TokenTree::Ident(first) => {
                    let mut segments = vec![first];
                    while let [TokenTree::Punct(a), TokenTree::Punct(b), TokenTree::Ident(next), rest @ ..] =
                        remainder
                        && (a.as_char(), a.spacing(), b.as_char()) == (':', Spacing::Joint, ':')
                    {
                        segments.push(next);
                        remainder = rest;
                    }
                    self.add_reference(&segments);
                }
                _ => {}
            }
        }
    }
}

impl Visit<'_> for Module {
    fn visit_item_use(&mut self, item: &syn::ItemUse) {
        self.add_use_tree(&[], &item.tree);
    }

    fn visit_path(&mut self, path: &syn::Path) {
        self.add_reference(&Vec::from_iter(path.segments.iter().map(|segment| &segment.ident)));
        visit::visit_path(self, path);
    }

    fn visit_macro(&mut self, invocation: &syn::Macro) {
        self.visit_path(&invocation.path);
        self.add_token_references(invocation.tokens.clone());
    }

    /// The path in `pub(in path)` is not an import.
    fn visit_visibility(&mut self, _: &syn::Visibility) {}
}
