//! Finds the system's font for Japanese. Such a font is several megabytes, so none is built in.

use std::path::PathBuf;
use std::process::Command;

const WINDOWS: [&str; 3] = ["YuGothM.ttc", "meiryo.ttc", "msgothic.ttc"];
const MACOS: [&str; 2] = ["ヒラギノ角ゴシック W3.ttc", "Hiragino Sans GB.ttc"];

pub fn japanese() -> Option<Vec<u8>> {
    let fonts_of_windows = std::env::var_os("WINDIR").map(|windows| PathBuf::from(windows).join("Fonts"));
    let known = (fonts_of_windows.iter().flat_map(|folder| WINDOWS.map(|name| folder.join(name))))
        .chain(MACOS.map(|name| PathBuf::from("/System/Library/Fonts").join(name)));
    // Fontconfig also knows bitmap and PostScript fonts, which egui cannot read.
    let is_opentype = |bytes: &Vec<u8>| {
        [b"\0\x01\0\0", b"OTTO", b"ttcf", b"true"].iter().any(|tag| bytes.starts_with(*tag))
    };
    known
        .chain(std::iter::once_with(by_fontconfig).flatten())
        .filter_map(|file| std::fs::read(file).ok())
        .find(is_opentype)
}

/// The one that has the letter あ.
fn by_fontconfig() -> Option<PathBuf> {
    let found = Command::new("fc-match")
        .args(["--format=%{file}", "sans-serif:lang=ja:charset=3042"])
        .output()
        .ok()?;
    String::from_utf8(found.stdout).ok().map(PathBuf::from)
}
