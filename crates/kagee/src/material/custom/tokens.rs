//! A minimal WGSL tokenizer that finds identifiers and declarations. naga does the full parse.

use std::ops::Range;

/// An identifier, a number or one other character.
#[derive(Clone, Copy)]
pub(super) struct Token<'a> {
    pub text: &'a str,
    pub start: usize,
}

impl Token<'_> {
    pub fn span(self) -> Range<usize> {
        self.start..self.start + self.text.len()
    }

    pub fn is_identifier(self) -> bool {
        self.text.starts_with(|c: char| is_identifier_character(c) && !c.is_ascii_digit())
    }
}

/// WGSL's blank space, which excludes the ideographic space and the no-break space.
fn is_blank(c: char) -> bool {
    matches!(c, ' ' | '\t' | '\u{200e}' | '\u{200f}') || is_line_break(c)
}

fn is_line_break(c: char) -> bool {
    matches!(c, '\n'..='\r' | '\u{85}' | '\u{2028}' | '\u{2029}')
}

fn is_identifier_character(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

/// Returns the tokens of `text` without comments, or the byte offset of an unterminated comment.
pub(super) fn tokenize(text: &str) -> Result<Vec<Token<'_>>, usize> {
    let mut tokens = Vec::new();
    let mut start = 0;
    while let Some(first) = text[start..].chars().next() {
        let rest = &text[start..];
        start += if rest.starts_with("//") {
            rest.find(is_line_break).unwrap_or(rest.len())
        } else if rest.starts_with("/*") {
            measure_block_comment(rest.as_bytes()).ok_or(start)?
        } else if is_blank(first) {
            first.len_utf8()
        } else {
            let len = rest.find(|c| !is_identifier_character(c)).unwrap_or(rest.len()).max(first.len_utf8());
            tokens.push(Token { text: &rest[..len], start });
            len
        };
    }
    Ok(tokens)
}

/// The byte length of the block comment that starts `bytes`. Block comments nest.
fn measure_block_comment(bytes: &[u8]) -> Option<usize> {
    let mut depth = 1;
    let mut offset = 2;
    while depth > 0 {
        let change = match bytes.get(offset..offset + 2)? {
            b"/*" => 1,
            b"*/" => -1,
            _ => 0,
        };
        depth += change;
        offset += if change == 0 { 1 } else { 2 };
    }
    Some(offset)
}

/// The declarations of a file. Each ends with a `;` or a `}` outside all other braces.
pub(super) fn split_declarations<'a>(tokens: &'a [Token<'a>]) -> impl Iterator<Item = &'a [Token<'a>]> {
    let mut depth = 0_i32;
    tokens.split_inclusive(move |token| {
        depth += i32::from(token.text == "{") - i32::from(token.text == "}");
        depth <= 0 && matches!(token.text, ";" | "}")
    })
}

/// Returns the keyword of `declaration` and the name that it declares.
pub(super) fn find_declared_name<'a>(declaration: &[Token<'a>]) -> Option<(Token<'a>, Token<'a>)> {
    let is_keyword =
        |token: &Token| matches!(token.text, "fn" | "struct" | "const" | "alias" | "var" | "override");
    let (keyword, rest) = declaration[declaration.iter().position(is_keyword)?..].split_first()?;
    let name = match rest.first()?.text {
        "<" => rest.iter().skip_while(|token| token.text != ">").nth(1)?,
        _ => &rest[0],
    };
    name.is_identifier().then_some((*keyword, *name))
}
