//! Files that are often mistaken for an asset, recognised by their first bytes so that the error names them.

use crate::image::Problem;

/// Rejects a Git LFS pointer or a libGDX atlas. Any other `bytes` pass.
pub(crate) fn reject_unsupported(bytes: &[u8]) -> Result<(), Problem> {
    let header = String::from_utf8_lossy(&strip_bom(bytes)[..strip_bom(bytes).len().min(512)]);
    let mut lines = header.lines().map(str::trim).filter(|line| !line.is_empty());
    let (first_line, second_line) = (lines.next().unwrap_or_default(), lines.next().unwrap_or_default());
    if first_line.starts_with("version https://git-lfs") {
        let what = "it is a Git LFS pointer, not the file itself".to_owned();
        return Err(Problem { what, advice: "run `git lfs pull`" });
    }
    // An atlas starts with the name of its first page's image, followed by that page's fields.
    let names_image = matches!(crate::kind::extension(first_line).as_str(), "png" | "jpg" | "jpeg" | "webp");
    if names_image && ["size:", "format:", "filter:"].iter().any(|field| second_line.starts_with(field)) {
        let what = "it is a libGDX or Spine atlas, which kagee does not read".to_owned();
        return Err(Problem {
            what,
            advice: "pack the images again with JSON (hash or array) as the data format",
        });
    }
    Ok(())
}

/// `bytes` without a leading UTF-8 byte order mark.
pub(crate) fn strip_bom(bytes: &[u8]) -> &[u8] {
    bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes)
}

#[cfg(test)]
mod tests {
    use crate::{Memory, read};

    fn get_error(path: &str, text: &str) -> String {
        read(&Memory::from_iter([(path.to_owned(), text.into())]), path).unwrap_err().to_string()
    }

    #[test]
    fn a_git_lfs_pointer_is_named_whatever_it_stands_for() {
        let pointer = "version https://git-lfs.github.com/spec/v1\r\noid sha256:0123\r\nsize 94\r\n";
        for path in ["a.png", "a.bmp", "a.aseprite", "a.json", "a.glb", "a.vrm"] {
            let expected =
                format!("{path}: it is a Git LFS pointer, not the file itself; run `git lfs pull`");
            assert_eq!(get_error(path, pointer), expected);
        }
    }

    #[test]
    fn a_libgdx_atlas_is_named_under_any_extension() {
        for text in
            ["t.png\nsize: 16,16\nhero\nbounds: 0,0,16,16\n", "\u{feff}\r\nt.PNG\r\nformat: RGBA8888\r\n"]
        {
            for path in ["pack.atlas", "pack.atlas.txt", "pack.json"] {
                assert!(get_error(path, text).contains("it is a libGDX or Spine atlas"), "{path}");
            }
        }
    }
}
