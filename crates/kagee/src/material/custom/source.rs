//! Rewrites a custom shader's source so that it can share a module with kagee's WGSL.
//!
//! WGSL has one namespace. Every name that the file declares gets [`USER_PREFIX`], and every API name gets
//! [`API_PREFIX`]. A name that only kagee declares also gets [`USER_PREFIX`], which leaves it undefined, so a file
//! can declare any name and can refer only to the API.

use super::compile::compose_api;
use super::tokens::{Token, find_declared_name, split_declarations, tokenize};
use crate::error::ShaderError;
use kagee_data::Shader;
use std::collections::{HashMap, HashSet};
use std::ops::Range;
use std::sync::LazyLock;

pub(super) const USER_PREFIX: &str = "kagee_own_";
pub(super) const API_PREFIX: &str = "kagee_api_";

const MAX_BYTE_COUNT: usize = 256 << 10;
/// Compilers recurse over expressions, so an unbounded one would overflow the stack.
const MAX_TOKENS_PER_STATEMENT: usize = 1000;

/// WGSL functions that GLSL ES 3.00 lacks, and that naga leaves for the driver to reject.
const NOT_IN_WEBGL2: [&str; 12] = [
    "countLeadingZeros",
    "countOneBits",
    "countTrailingZeros",
    "extractBits",
    "firstLeadingBit",
    "firstTrailingBit",
    "frexp",
    "insertBits",
    "ldexp",
    "reverseBits",
    "textureGather",
    "textureNumLevels",
];

/// The names that kagee declares in the module against which a shader is first validated. Any other name of
/// kagee's is undefined in that module, so using it is an error already.
static INTERNAL_NAMES: LazyLock<HashSet<String>> = LazyLock::new(|| {
    let source = compose_api(None);
    let tokens = tokenize(&source).expect("kagee's WGSL has no block comments");
    let names = split_declarations(&tokens).filter_map(find_declared_name).map(|(_, name)| name.text);
    names.chain(["load_params"]).map(str::to_owned).collect()
});

pub(super) struct TextureDeclaration {
    pub name: String,
    pub is_srgb: bool,
}

pub(super) struct RewrittenSource {
    /// Without its texture declarations, which the preprocessor generates.
    pub code: String,
    /// The names of the `var<uniform>` declarations, in order.
    pub params: Vec<String>,
    pub textures: Vec<TextureDeclaration>,
    /// Whether it names `emission`, and so may need bloom.
    pub uses_emission: bool,
    /// For each token, its start in `code` and its span in the file.
    source_map: Vec<(usize, Range<usize>)>,
    /// The span of each declared name in the file.
    declarations: HashMap<String, Range<usize>>,
}

impl RewrittenSource {
    pub fn new(shader: &Shader) -> Result<Self, ShaderError> {
        let create_error = |span, message: &str| ShaderError::new(shader, span, message);
        let byte_count = shader.text().len();
        if byte_count > MAX_BYTE_COUNT {
            let message =
                format!("a shader can be at most {} KiB, got {byte_count} bytes", MAX_BYTE_COUNT >> 10);
            return Err(create_error(0..0, &message));
        }
        let tokens = tokenize(shader.text())
            .map_err(|start| create_error(start..start + 2, "this comment never ends; add `*/`"))?;
        let mut statements = tokens.split(|token| matches!(token.text, ";" | "{" | "}"));
        if let Some(statement) = statements.find(|statement| statement.len() > MAX_TOKENS_PER_STATEMENT) {
            return Err(create_error(
                statement[0].span(),
                "this statement is too long; split it into several",
            ));
        }
        let mut source = Self {
            code: String::new(),
            params: Vec::new(),
            textures: Vec::new(),
            uses_emission: tokens.iter().any(|token| token.text == "emission"),
            source_map: Vec::new(),
            declarations: HashMap::new(),
        };
        let mut retained = Vec::new();
        for declaration in split_declarations(&tokens) {
            if source
                .record_declaration(declaration)
                .map_err(|(token, message)| create_error(token.span(), &message))?
            {
                retained.push(declaration);
            }
        }
        for texture in &source.textures {
            let span = source.declarations[&texture.name].clone();
            source.declarations.entry(format!("{}_sampler", texture.name)).or_insert(span);
        }
        let is_unsupported = |token: &&Token| {
            NOT_IN_WEBGL2.contains(&token.text) && !source.declarations.contains_key(token.text)
        };
        if let Some(token) = tokens.iter().find(is_unsupported) {
            return Err(create_error(
                token.span(),
                &format!("WebGL2 has no `{}`, so a shader cannot use it", token.text),
            ));
        }
        for declaration in retained {
            source.write_declaration(declaration);
        }
        Ok(source)
    }

    /// Records the name in `declaration`, and returns whether the declaration stays in `code`.
    fn record_declaration<'a>(&mut self, declaration: &[Token<'a>]) -> Result<bool, (Token<'a>, String)> {
        let reject = |token, message: &str| Err((token, message.to_owned()));
        if let [marker, attribute, ..] = declaration
            && marker.text == "@"
        {
            match attribute.text {
                "group" | "binding" => {
                    return reject(*attribute, "kagee assigns the bindings; remove `@group` and `@binding`");
                }
                "vertex" | "fragment" | "compute" => {
                    let message = "kagee defines the entry points; write a plain function called `vertex`, `surface` or `lighting`";
                    return reject(*attribute, message);
                }
                _ => {}
            }
        }
        let Some((keyword, name)) = find_declared_name(declaration) else { return Ok(true) };
        if self.declarations.insert(name.text.to_owned(), name.span()).is_some() {
            return reject(name, &format!("`{}` is declared twice", name.text));
        }
        let words: Vec<_> = declaration.iter().map(|token| token.text).collect();
        match words[..] {
            ["var", "<", "uniform", ">", ..] => self.params.push(name.text.to_owned()),
            ["var", "<", "private", ">", ..] => {}
            ["var", _, ":", "texture_2d", "<", "f32", ">", ";"] | ["var", _, ":", "DataTexture", ";"] => {
                self.textures.push(TextureDeclaration {
                    name: name.text.to_owned(),
                    is_srgb: words[3] != "DataTexture",
                });
                return Ok(false);
            }
            ["var", _, ":", "sampler", ";"] if name.text.ends_with("_sampler") => return Ok(false),
            _ if matches!(keyword.text, "var" | "override") => {
                let message = "declare a parameter as `var<uniform> name = 1.0;`, and a texture as \
                    `var name: texture_2d<f32>;` or `var name: DataTexture;`, which comes with `name_sampler`";
                return reject(keyword, message);
            }
            _ => {}
        }
        Ok(true)
    }

    fn write_declaration(&mut self, declaration: &[Token]) {
        let is_struct = declaration[0].text == "struct";
        let get_text = |index: usize| declaration.get(index).map_or("", |token| token.text);
        for (index, token) in declaration.iter().enumerate() {
            let word = token.text;
            let previous = get_text(index.wrapping_sub(1));
            if self.source_map.last().is_some_and(|last| last.1.end != token.start) {
                self.code.push(if matches!(previous, "" | ";" | "{" | "}") { '\n' } else { ' ' });
            }
            self.source_map.push((self.code.len(), token.span()));
            let is_member = matches!(previous, "." | "@") || is_struct && get_text(index + 1) == ":";
            self.code += match word {
                _ if is_member || !token.is_identifier() => "",
                _ if self.declarations.contains_key(word) || word.starts_with(USER_PREFIX) => USER_PREFIX,
                _ if INTERNAL_NAMES.contains(&*format!("{API_PREFIX}{word}")) => API_PREFIX,
                _ if INTERNAL_NAMES.contains(word) => USER_PREFIX,
                _ => "",
            };
            // A parameter becomes a private variable, which `load_params` sets before each hook runs.
            self.code += if (index, get_text(0), word) == (2, "var", "uniform") { "private" } else { word };
        }
    }

    /// The span of the declaration of `name` in the file.
    pub fn get_declaration_span(&self, name: &str) -> Range<usize> {
        self.declarations.get(name).cloned().unwrap_or_default()
    }

    /// Maps a byte range of `code` to the span of the same tokens in the file.
    pub fn map_to_file(&self, bytes: Range<usize>) -> Range<usize> {
        let find_token_span = |offset: usize| {
            let next_index = self.source_map.partition_point(|(start, _)| *start <= offset);
            self.source_map.get(next_index.saturating_sub(1)).map_or(0..0, |(_, span)| span.clone())
        };
        find_token_span(bytes.start).start..find_token_span(bytes.end.saturating_sub(1).max(bytes.start)).end
    }
}
