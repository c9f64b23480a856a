//! Every place where a file can name another, given a URL, a network path or a pipe.

use kagee_assets::{Error, Source, read, read_extras};
use std::sync::Arc;

/// A model or a map for each place, naming `target` there.
fn naming(target: &str) -> Vec<(&'static str, String)> {
    let model = |buffer: &str, image: &str, lightmap: &str| {
        let json = serde_json::json!({
            "asset": { "version": "2.0" },
            "nodes": [{ "mesh": 0, "extras": { "lightmap": lightmap } }],
            "meshes": [{ "primitives": [{ "attributes": { "POSITION": 0 }, "material": 0 }] }],
            "materials": [{ "pbrMetallicRoughness": { "baseColorTexture": { "index": 0 } } }],
            "textures": [if image.is_empty() { serde_json::json!({}) } else { serde_json::json!({ "source": 0 }) }],
            "images": [{ "uri": image }],
            "accessors": [{ "bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3" }],
            "bufferViews": [{ "buffer": 0, "byteLength": 36 }],
            "buffers": [{ "uri": buffer }],
        });
        ("a.gltf", json.to_string())
    };
    let map = |body: String| {
        let head = r#"<map orientation="orthogonal" width="1" height="1" tilewidth="8" tileheight="8">"#;
        ("a.tmx", format!("{head}{body}</map>"))
    };
    vec![
        model(target, "", ""),
        model("data:,", target, ""),
        model(&format!("data:,{}", "%00".repeat(36)), "", target),
        map(format!(r#"<tileset firstgid="1" source="{target}"/>"#)),
        map(format!(r#"<imagelayer><image source="{target}"/></imagelayer>"#)),
        map(format!(r#"<objectgroup><object template="{target}"/></objectgroup>"#)),
    ]
}

/// The error, or for a file that only extras name, the notice.
fn get_message(result: Result<kagee_data::Model, Error>) -> String {
    result.map_or_else(|error| error.to_string(), |model| model.notices.concat())
}

/// Holds one file, and fails the test if it is asked for any other.
struct Only(&'static str, String);

impl Source for Only {
    fn read(&self, path: &str) -> Result<Arc<[u8]>, Error> {
        assert_eq!(path, self.0);
        Ok(self.1.as_bytes().into())
    }
}

#[test]
fn no_source_is_asked_for_a_url_or_a_network_path() {
    for target in ["https://example.invalid/a", "file:///a", "//example.invalid/a", r"\\example.invalid\a"] {
        let extras = serde_json::json!({ "lightmap": target }).to_string();
        assert!(read_extras("a.glb", &extras, None).unwrap_err().to_string().contains("does not fetch"));
        for (name, text) in naming(target) {
            let message = get_message(read(&Only(name, text), name));
            assert!(message.starts_with(name) && message.contains("does not fetch"), "{message}");
        }
    }
}

#[test]
#[cfg(unix)]
fn a_pipe_is_never_opened_even_through_a_link() {
    let folder = tempfile::tempdir().unwrap();
    let pipe = folder.path().join("pipe");
    assert!(std::process::Command::new("mkfifo").arg(&pipe).status().unwrap().success());
    std::os::unix::fs::symlink(&pipe, folder.path().join("link.png")).unwrap();
    for (name, text) in ["pipe", "link.png", pipe.to_str().unwrap()].into_iter().flat_map(naming) {
        std::fs::write(folder.path().join(name), text).unwrap();
        let message = get_message(kagee_assets::load(folder.path().join(name)));
        assert!(message.contains("name an ordinary file"), "{message}");
    }
}
