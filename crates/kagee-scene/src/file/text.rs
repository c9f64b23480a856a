//! From a file's bytes to parsed TOML, with help for the usual ways in which that fails.

use super::value::Value;
use crate::Problem;
use crate::limits::{Counted, MAX_OBJECTS, MAX_SCENE_BYTES};
use kagee_assets::Source;
use toml::de::{DeTable, DeValue};

/// The extensions of files that people try, with what to save them as.
const OTHER_FORMATS: [(&[&str], &str); 1] = [(
    &["3ds", "blend", "dae", "fbx", "obj", "ply", "pmd", "pmx", "stl", "usd", "usdz", "vroid"],
    "a .glb or a .vrm",
)];

pub(crate) fn read_text(source: &dyn Source, path: &str) -> Result<String, Problem> {
    let (name, extension) =
        (source.describe(path), path.rsplit_once('.').unwrap_or_default().1.to_lowercase());
    if let Some((_, format)) = OTHER_FORMATS.iter().find(|other| other.0.contains(&&*extension)) {
        let problem = Problem::new(format!("{name}: kagee does not read .{extension} files"));
        return Err(problem.help(format!("export it as {format}")));
    }
    let fits = |length: u64| {
        let problem = || Problem::new(format!("{name} is larger than {} MiB", MAX_SCENE_BYTES >> 20));
        let help = "use `scatter`, or keep the objects in a model";
        (length <= MAX_SCENE_BYTES as u64).then_some(()).ok_or_else(|| problem().help(help))
    };
    source.length(path).map_or(Ok(()), fits)?;
    let bytes = source.read(path).map_err(Problem::new)?;
    fits(bytes.len() as u64)?;
    let text = str::from_utf8(&bytes).map_err(|error| {
        let line = bytes[..error.valid_up_to()].split(|&byte| byte == b'\n').count();
        Problem::new(format!("{name}:{line}: this is not UTF-8 text"))
            .help("save a scene file as UTF-8; a model's name ends in .glb, .gltf or .vrm, a sprite's in .png or .aseprite")
    })?;
    Ok(text.trim_start_matches('\u{feff}').to_owned())
}

/// The TOML in `text`, or the first syntax error of each line.
pub(crate) fn parse(text: &str) -> Result<Value<'_>, Vec<Problem>> {
    // Parsing so many takes seconds and gigabytes.
    if let Some((at, header)) = text.match_indices("\n[[object]]").nth(MAX_OBJECTS) {
        return Err(vec![Counted::Objects.refusal().at(at + 1..at + header.len())]);
    }
    let (root, errors) = DeTable::parse_recoverable(text);
    if errors.is_empty() {
        return Ok(Value::new(0..0, DeValue::Table(root.into_inner())));
    }
    let mut problems: Vec<_> = (errors.iter())
        .map(|error| {
            let escape = error.message().contains("escape").then(|| BACKSLASHES.to_owned());
            let help = escape.or_else(|| slip(text, error.span()?.start));
            Problem { help, span: error.span(), ..Problem::new(error.message()) }
        })
        .collect();
    let start = |problem: &Problem| problem.span.as_ref().map_or(0, |span| span.start.min(text.len()));
    problems.sort_by_key(start);
    problems.dedup_by(|later, earlier| !text.as_bytes()[start(earlier)..start(later)].contains(&b'\n'));
    Err(problems)
}

/// Help for the usual reasons that TOML refuses a line, from the byte `at` which it did.
fn slip(text: &str, at: usize) -> Option<String> {
    let (before, rest) = text.split_at_checked(at)?;
    let help = match rest.trim_start_matches(' ').as_bytes() {
        [b'#', digit, ..] if digit.is_ascii_hexdigit() && !before.ends_with('\n') => {
            "outside quotes `#` starts a comment; write a colour as \"#336699\""
        }
        [b'.', b'0'..=b'9', ..] => "write a digit on each side of a decimal point, as in 0.5",
        [b',', b'0'..=b'9', ..] => {
            "write a fraction with a point, as in 1.5, and a list in brackets, as in [1, 5]"
        }
        [0, ..] => "this is probably UTF-16; save a scene file as UTF-8",
        _ => return lookalike(rest),
    };
    Some(help.to_owned())
}

/// Help for a character that looks right on screen and is not: pasted from a page, or typed full-width.
fn lookalike(rest: &str) -> Option<String> {
    let odd = rest.chars().take(200).take_while(|&c| !"\"'#\n".contains(c)).find(|c| !c.is_ascii())?;
    let what = if odd.is_whitespace() { "a special space".to_owned() } else { format!("`{odd}`") };
    Some(format!("this line has {what} (U+{:04X}) outside quotes; retype it in plain ASCII", u32::from(odd)))
}

/// Help for a Windows path in double quotes.
pub(crate) const BACKSLASHES: &str =
    "between double quotes a backslash is an escape; write a path with `/`, or in 'single quotes'";
