//! The `#[requires]` attribute for tests. `kagee-test-support` cannot re-export it, because
//! `cargo package --workspace` fails if any crate has a normal dependency on an unpublished one.

use proc_macro::TokenStream;

/// Each resource's name and, if it is missing, the reason to report. `build.rs` generates the table.
const RESOURCES: &[(&str, Option<&str>)] = include!(concat!(env!("OUT_DIR"), "/resources.rs"));

/// Marks a test as `#[ignore = "reason"]` if any of the listed resources is missing: `shared_data` (the directory
/// `../shared/data`), `ffmpeg` or `tmxrasterizer`. It must come before `#[test]`.
///
/// ```ignore
/// #[requires(shared_data, tmxrasterizer)]
/// #[test]
/// fn maps_match_tiled() {}
/// ```
#[proc_macro_attribute]
pub fn requires(arguments: TokenStream, item: TokenStream) -> TokenStream {
    let has_test_attribute = item.clone().into_iter().any(|token| token.to_string() == "[test]");
    assert!(has_test_attribute, "#[requires] must come before #[test]");

    let mut reasons = Vec::new();
    for name in arguments.to_string().split(',').map(str::trim) {
        let Some((_, reason)) = RESOURCES.iter().find(|(known_name, _)| *known_name == name) else {
            let known_names = Vec::from_iter(RESOURCES.iter().map(|(known_name, _)| known_name));
            panic!("the resource must be one of {known_names:?}, got {name:?}");
        };
        reasons.extend(*reason);
    }
    if reasons.is_empty() {
        return item;
    }
    let attribute = format!("#[ignore = {:?}]", reasons.join(", and "));
    TokenStream::from_iter([attribute.parse().expect("the attribute is valid Rust"), item])
}
