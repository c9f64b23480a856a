//! Parses the manual's Markdown pages into prose and fenced code blocks.
//!
//! An HTML comment on the line before a block is its directive:
//!
//! | Directive | Meaning |
//! |---|---|
//! | `<!-- given: hero: ModelId -->` | Rust: these variables are in scope, as `renderer` always is. |
//! | `<!-- continued -->` | TOML: the block is appended to the previous one. |
//! | `<!-- file: flag.wgsl -->` | The page's other blocks refer to this one by that file name. |

use std::fs;
use std::path::{Path, PathBuf};

pub fn get_repository_root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(2).unwrap()
}

/// A Markdown file.
pub struct Page {
    /// The file's absolute path.
    pub path: PathBuf,
    /// The lines outside code blocks.
    pub prose: Vec<String>,
    blocks: Vec<CodeBlock>,
}

/// A fenced code block.
pub struct CodeBlock {
    /// The line number of the opening fence, from 1.
    pub line: usize,
    /// The text of the preceding HTML comment, or an empty string.
    pub directive: String,
    /// The lines between the fences.
    pub text: String,
    language: String,
}

impl Page {
    /// Reads every Markdown file in the repository's root and in `docs`.
    pub fn read_all() -> impl Iterator<Item = Self> {
        let directories = [get_repository_root().to_owned(), get_repository_root().join("docs")];
        let entries = directories.into_iter().flat_map(|directory| fs::read_dir(directory).unwrap());
        let paths = entries.map(|entry| entry.unwrap().path());
        paths.filter(|path| path.extension().is_some_and(|extension| extension == "md")).map(Self::read)
    }

    /// Reads the Markdown file at `path`.
    pub fn read(path: PathBuf) -> Self {
        let text = fs::read_to_string(&path).unwrap();
        let mut lines = text.lines().zip(1..);
        let mut page = Self { path, prose: Vec::new(), blocks: Vec::new() };
        while let Some((line, line_number)) = lines.next() {
            let Some(language) = line.strip_prefix("```") else {
                page.prose.push(line.to_owned());
                continue;
            };
            let directive =
                page.prose.last().and_then(|line| line.strip_prefix("<!-- ")?.strip_suffix(" -->"));
            let code_lines = lines.by_ref().map(|(line, _)| line).take_while(|&line| line != "```");
            page.blocks.push(CodeBlock {
                line: line_number,
                directive: directive.unwrap_or_default().to_owned(),
                text: code_lines.flat_map(|line| [line, "\n"]).collect(),
                language: language.to_owned(),
            });
        }
        page
    }

    /// Returns the path relative to the repository's root, with forward slashes.
    pub fn get_relative_path(&self) -> String {
        self.path.strip_prefix(get_repository_root()).unwrap().to_string_lossy().replace('\\', "/")
    }

    /// Iterates over the code blocks in `language`.
    pub fn iterate_blocks(&self, language: &str) -> impl Iterator<Item = &CodeBlock> {
        self.blocks.iter().filter(move |block| block.language == language)
    }

    /// Iterates over the name and text of each block that has a `file:` directive.
    pub fn iterate_files(&self) -> impl Iterator<Item = (&str, &str)> {
        self.blocks.iter().filter_map(|block| Some((block.directive.strip_prefix("file: ")?, &*block.text)))
    }
}
