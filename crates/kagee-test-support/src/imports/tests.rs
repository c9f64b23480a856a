use super::ImportRules;

const LAYERS: &[(&str, u32)] = &[("low", 0), ("high", 1)];

/// Writes `files` to a temporary directory, and returns the message of each violation.
fn check_files(rules: &ImportRules, files: &[(&str, &str)]) -> Vec<String> {
    let directory = tempfile::tempdir().unwrap();
    for (path, text) in files {
        let path = directory.path().join(path);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, text).unwrap();
    }
    rules.find_violations(directory.path()).iter().map(ToString::to_string).collect()
}

fn check_low_module(text: &str) -> Vec<String> {
    let root =
        "mod low; mod high; pub use high::Renderer as Exported; pub use high::*; pub use other_crate::*;";
    let high = "use crate::low; pub struct Renderer; pub fn draw() {} bitflags! { pub struct Flags: u8 {} }";
    check_files(&ImportRules::new(LAYERS), &[("lib.rs", root), ("low.rs", text), ("high/mod.rs", high)])
}

#[test]
fn every_form_of_import_from_a_higher_layer_is_reported() {
    for text in [
        "use crate::high::Renderer;",
        "use crate::high::Flags;",
        "use crate::high::*;",
        "use crate::{Color, high::{self as renamed}};",
        "use super::high;",
        "use crate::Exported;",
        "use crate::draw;",
        "use crate::*; struct Owner(Renderer);",
        "fn run() { use crate::high::draw; }",
        "fn run() { crate::high::draw() }",
        "type List = Vec<super::high::Renderer>;",
        "fn run() { assert!([crate::high::draw()].is_empty()) }",
        "macro_rules! run { () => { $crate::high::draw() } }",
    ] {
        let expected = "low.rs:2: `low` imports `high`, which is in a higher layer";
        assert_eq!(check_low_module(&format!("\n{text}")), [expected], "{text}");
    }
}

#[test]
fn comments_tests_variables_and_other_crates_are_not_imports() {
    for text in [
        "/// [`crate::high`]\nconst TEXT: &str = \"crate::high\";",
        "#[cfg(test)] mod tests { use crate::high::Renderer; }",
        "use crate::*; fn get_value(high: u32) -> u32 { high }",
        "use crate::Color; use other_crate::high::Renderer; use high::draw;",
        "mod inner { use super::*; pub(in crate::low) struct Renderer; } pub use inner::*; type A = Missing;",
    ] {
        assert_eq!(check_low_module(text), [""; 0], "{text}");
    }
}

#[test]
fn only_the_imports_on_a_cycle_within_a_layer_are_reported() {
    let rules = ImportRules::new(&[("a", 0), ("b", 0), ("c", 0), ("d", 0)]);
    let acyclic = "mod a { use crate::b; } mod b { use crate::c; } mod d { use crate::a; }";
    assert_eq!(check_files(&rules, &[("lib.rs", &format!("{acyclic} mod c {{}}"))]), [""; 0]);
    let cyclic = format!("{acyclic} mod c {{ mod inner {{ use super::super::a; }} }}");
    let expected = ["`a` imports `b`", "`b` imports `c`", "`c::inner` imports `a`"]
        .map(|import| format!("lib.rs:1: {import}, which forms a cycle within their layer"));
    assert_eq!(check_files(&rules, &[("lib.rs", &cyclic)]), expected);
}

#[test]
fn isolated_siblings_may_import_only_their_parent_and_lower_layers() {
    let rules = ImportRules::new(&[("techniques", 1), ("techniques::shared", 0)])
        .with_isolated_children("techniques");
    let check_fog = |text| {
        let parent =
            "mod fog; mod shared {} mod wind { pub struct Wind; } pub use wind::Wind; trait Technique {}";
        check_files(
            &rules,
            &[("lib.rs", "mod techniques;"), ("techniques.rs", parent), ("techniques/fog.rs", text)],
        )
    };
    assert_eq!(
        check_fog("use super::{Technique, shared}; mod inner { use crate::techniques::fog; }"),
        [""; 0]
    );
    for text in
        ["use super::wind::Wind;", "use super::Wind;", "use crate::techniques; type A = techniques::Wind;"]
    {
        let expected = "fog.rs:1: `techniques::fog` imports `techniques::wind`, which is an isolated sibling";
        assert!(matches!(&*check_fog(text), [message] if message.ends_with(expected)), "{text}");
    }
}

#[test]
fn the_table_must_match_the_modules_and_the_root_is_the_top_layer() {
    let root = "mod low { use crate::Plugin; } mod lower {} struct Plugin;";
    let expected = [
        "module `high` is listed but does not exist",
        "module `lower` has no layer",
        "lib.rs:1: `low` imports `crate`, which is in a higher layer",
    ];
    assert_eq!(check_files(&ImportRules::new(LAYERS), &[("lib.rs", root)]), expected);
}
