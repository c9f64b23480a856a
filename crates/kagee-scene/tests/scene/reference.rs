//! Generates the tables of keys in `docs/scene-reference.md` from the JSON Schema, and checks that they are current.
//!
//! A table lies between `<!-- keys: Definition -->` and `<!-- end -->`. To rewrite the tables, run this test with
//! `KAGEE_UPDATE_REFERENCE=1`.

use kagee_data::Object;
use kagee_data::declaration::Scope;
use serde_json::Value;
use std::fmt::Write;

const START_MARKER: &str = "<!-- keys: ";
const END_MARKER: &str = "<!-- end -->";
/// The definitions that are merged into `SceneObject` and `SceneEmitter`.
const MERGED_DEFINITIONS: [&str; 4] = ["Placement", "Object", "Emitter", "Carrier"];

fn get_page_path() -> std::path::PathBuf {
    kagee_test_support::get_repository_root().join("docs/scene-reference.md")
}

fn read_page() -> String {
    std::fs::read_to_string(get_page_path()).unwrap().replace("\r\n", "\n")
}

/// Returns the form of a definition that is a table with fixed keys, if it has one.
fn find_table_form(definition: &Value) -> Option<&Value> {
    let mut forms = std::iter::once(definition).chain(definition["anyOf"].as_array().into_iter().flatten());
    forms.find(|form| form["properties"].is_object())
}

/// Returns the anchor of the heading above the table of the definition called `name`.
fn find_anchor(page: &str, name: &str) -> String {
    let offset = page.find(&format!("{START_MARKER}{name} -->"));
    let offset =
        offset.unwrap_or_else(|| panic!("add `{START_MARKER}{name} -->` and `{END_MARKER}` to the page"));
    let heading = page[..offset].lines().rfind(|line| line.starts_with("##")).unwrap();
    let words = heading.trim_start_matches(['#', ' ']).to_lowercase().replace(' ', "-");
    words.replace(|letter: char| !letter.is_alphanumeric() && !"-_".contains(letter), "")
}

struct Generator<'a> {
    definitions: &'a Value,
    page: &'a str,
}

impl Generator<'_> {
    /// Lists the ways to write a value. `bounds` is the schema that has the range of its numbers.
    fn list_forms(&self, schema: &Value, bounds: &Value) -> Vec<String> {
        if let Some(name) = schema["$ref"].as_str().and_then(|pointer| pointer.rsplit('/').next()) {
            let definition = &self.definitions[name];
            let name = if name == "Object" { "SceneObject" } else { name };
            let link =
                find_table_form(definition).map(|_| format!("[table](#{})", find_anchor(self.page, name)));
            return self.list_forms(definition, bounds).into_iter().chain(link).collect();
        }
        if let Some(forms) = schema["anyOf"].as_array().or(schema["oneOf"].as_array()) {
            return forms.iter().flat_map(|form| self.list_forms(form, bounds)).collect();
        }
        if let Some(word) = schema["const"].as_str() {
            return vec![format!("`{word}`")];
        }
        let describe_item = |item: &Value| self.list_forms(item, item).join(" or ");
        let form = match (schema["type"].as_str().unwrap(), schema["format"].as_str()) {
            ("string", Some("color-hex")) => "colour".to_owned(),
            ("string", Some("image-path")) => "image".to_owned(),
            (name @ ("number" | "integer"), _) => format!("{name}{}", describe_range(bounds)),
            ("array", _) => match (&schema["items"], schema["maxItems"].as_u64()) {
                (Value::Array(items), _) => {
                    format!("[{}]", Vec::from_iter(items.iter().map(describe_item)).join(", "))
                }
                (item, Some(length)) => format!("{length} × {}", describe_item(item)),
                (item, None) => format!("list of {}", describe_item(item)),
            },
            ("object", _) if schema["properties"].is_object() => return Vec::new(),
            ("object", _) => "table by name".to_owned(),
            (name, _) => name.to_owned(),
        };
        vec![form]
    }

    fn generate_table(&self, name: &str) -> String {
        let table =
            find_table_form(&self.definitions[name]).unwrap_or_else(|| panic!("no table is called `{name}`"));
        let mut text = "| Key | Value | Default | Description |\n|---|---|---|---|\n".to_owned();
        for (key, schema) in table["properties"].as_object().unwrap() {
            let is_required =
                table["required"].as_array().is_some_and(|keys| keys.contains(&key.as_str().into()));
            let default = match &schema["default"] {
                Value::Null if is_required => "required".to_owned(),
                Value::Null => String::new(),
                value => format!("`{}`", format_value(value)),
            };
            let is_top_level = name == "SceneObject"
                && Object::DECLARATIONS
                    .iter()
                    .any(|declared| declared.name == key && declared.scope == Scope::TopLevel);
            let marker = if is_top_level { " †" } else { "" };
            let (forms, description) =
                (self.list_forms(schema, schema).join(", "), schema["description"].as_str().unwrap());
            writeln!(text, "| `{key}`{marker} | {forms} | {default} | {description} |").unwrap();
        }
        text
    }

    fn generate_page(&self) -> String {
        let mut sections = self.page.split(START_MARKER);
        let mut page = sections.next().unwrap().to_owned();
        for section in sections {
            let name = section.split_once(' ').unwrap().0;
            let rest = section.split_once(END_MARKER).unwrap().1;
            write!(page, "{START_MARKER}{name} -->\n{}{END_MARKER}{rest}", self.generate_table(name))
                .unwrap();
        }
        page
    }
}

/// Describes the bounds that a user can reach. Those of a number's type, and those of a million or more, are left out.
fn describe_range(schema: &Value) -> String {
    let operators =
        [("minimum", "≥"), ("exclusiveMinimum", ">"), ("maximum", "≤"), ("exclusiveMaximum", "<")];
    let bounds = operators.map(|(keyword, operator)| Some((operator, schema[keyword].as_f64()?)));
    match Vec::from_iter(bounds.into_iter().flatten().filter(|(_, limit)| limit.abs() < 1e6))[..] {
        [("≥", min), ("≤", max)] => format!(" {min} to {max}"),
        ref bounds => bounds
            .iter()
            .map(|(operator, limit)| format!(" {operator} {limit}"))
            .collect::<Vec<_>>()
            .join(" and"),
    }
}

fn format_value(value: &Value) -> String {
    match value {
        Value::Array(items) => format!("[{}]", Vec::from_iter(items.iter().map(format_value)).join(", ")),
        Value::Number(number) => number.as_f64().unwrap().to_string(),
        other => other.to_string(),
    }
}

#[test]
fn the_reference_has_the_current_table_of_every_definition() {
    let (schema, page) = (kagee_scene::schema(), read_page());
    let definitions = &schema["definitions"];
    let expected = Generator { definitions, page: &page }.generate_page();
    if std::env::var_os("KAGEE_UPDATE_REFERENCE").is_some() {
        std::fs::write(get_page_path(), &expected).unwrap();
    }
    for (name, definition) in definitions.as_object().unwrap() {
        if find_table_form(definition).is_some() && !MERGED_DEFINITIONS.contains(&name.as_str()) {
            find_anchor(&page, name);
        }
    }
    assert!(read_page() == expected, "the page is out of date; run this test with KAGEE_UPDATE_REFERENCE=1");
}

#[test]
fn the_opening_example_is_a_scene() {
    let page = read_page();
    let example = page.split("```").nth(1).unwrap().strip_prefix("toml").unwrap();
    assert_eq!(crate::read(example).unwrap().object_count(), 22);
}
