use kagee_data::Shader;
use std::{fmt, ops::Range};

/// An error in a custom shader, with its location in the source file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ShaderError {
    /// The shader's name.
    pub file: String,
    /// The line number, starting at 1.
    pub line: usize,
    /// A description of the error.
    pub message: String,
    /// The text of that line.
    pub text: String,
    /// The byte range of the error in `text`.
    pub span: Range<usize>,
    /// The key in `params` whose value is invalid, if any. The location is then that of its declaration.
    pub param: Option<String>,
}

impl ShaderError {
    /// `span` is a byte range in the whole file.
    pub(crate) fn new(shader: &Shader, span: Range<usize>, message: impl Into<String>) -> Self {
        let source = shader.text();
        let start = source.floor_char_boundary(span.start.min(source.trim_end().len()));
        let line_start = source[..start].rfind('\n').map_or(0, |newline| newline + 1);
        let text = source[line_start..].lines().next().unwrap_or_default();
        let to_line_offset = |offset: usize| text.floor_char_boundary(offset - line_start);
        Self {
            file: shader.name().to_owned(),
            line: source[..line_start].matches('\n').count() + 1,
            message: message.into(),
            text: text.to_owned(),
            span: to_line_offset(start)..to_line_offset(span.end.max(start)),
            param: None,
        }
    }

    /// The column in characters, starting at 1.
    pub fn column(&self) -> usize {
        self.text.get(..self.span.start).map_or(0, |prefix| prefix.chars().count()) + 1
    }
}

impl fmt::Display for ShaderError {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}:{}:{}: {}", self.file, self.line, self.column(), self.message)
    }
}

impl std::error::Error for ShaderError {}
