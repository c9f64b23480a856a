//! What is wrong with a scene, shown as a compiler would show it.

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};
use std::{fmt, ops::Range};

/// One thing that is wrong with a scene.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Problem {
    /// What is wrong.
    pub message: String,
    /// What to try, where the message does not say.
    pub help: Option<String>,
    /// The bytes of the scene file that are at fault.
    pub span: Option<Range<usize>>,
    /// Its place in a shader, if it is there.
    pub shader: Option<Box<kagee::ShaderError>>,
}

impl Problem {
    pub(crate) fn new(message: impl ToString) -> Self {
        Self { message: message.to_string(), help: None, span: None, shader: None }
    }

    pub(crate) fn at(self, span: Range<usize>) -> Self {
        Self { span: Some(span), ..self }
    }

    pub(crate) fn help(self, help: impl Into<String>) -> Self {
        Self { help: Some(help.into()), ..self }
    }

    /// A key or a word that is not one of `known`.
    pub(crate) fn unknown(kind: &str, given: &str, known: &[&str]) -> Self {
        let problem = Self::new(format!("unknown {kind} `{given}`"));
        let all = known.iter().map(|name| format!("`{name}`")).collect::<Vec<_>>().join(", ");
        match nearest(given, known.iter().copied()) {
            Some((name, true)) => problem.help(format!("did you mean `{name}`?")),
            Some((name, false)) => problem.help(format!("the nearest is `{name}`; the choices are {all}")),
            None => problem,
        }
    }
}

/// The name most like `given`, and whether it is close enough to be a slip of the hand.
pub(crate) fn nearest<'a>(given: &str, known: impl Iterator<Item = &'a str>) -> Option<(&'a str, bool)> {
    let given: String = given.to_lowercase().chars().take(64).collect();
    let likeness = |name: &str| {
        let name = name.to_lowercase();
        // Edits find slips; Jaro-Winkler finds a name that was cut short or run on.
        strsim::normalized_damerau_levenshtein(&given, &name) + strsim::jaro_winkler(&given, &name)
    };
    let best = known.map(|name| (name, likeness(name))).max_by(|a, b| a.1.total_cmp(&b.1));
    best.map(|(name, likeness)| (name, likeness > 1.35))
}

/// Everything that is wrong with a scene, in the order of its lines. `Display` shows each with its source.
#[derive(Clone)]
pub struct Problems {
    list: Vec<Problem>,
    name: String,
    text: String,
    files: Vec<String>,
}

impl Problems {
    /// No more than this many are shown.
    pub(crate) const SHOWN: usize = 100;

    /// Whether to stop looking for those whose help takes a search through the whole scene.
    pub(crate) fn are_plenty(list: &[Problem]) -> bool {
        list.len() > Self::SHOWN
    }

    pub(crate) fn new(mut list: Vec<Problem>, name: String, text: String, files: Vec<String>) -> Self {
        list.sort_by_key(|problem| problem.span.as_ref().map_or(usize::MAX, |span| span.start));
        list.dedup();
        Self { list, name, text, files }
    }

    /// Each problem.
    pub fn list(&self) -> &[Problem] {
        &self.list
    }

    /// The line of the scene file that `problem` is on, counting from 1.
    pub fn line(&self, problem: &Problem) -> Option<usize> {
        let before = &self.text[..self.text.floor_char_boundary(problem.span.as_ref()?.start)];
        Some(before.matches('\n').count() + 1)
    }

    /// Every file that was asked for, found or not: changing one of them may mend the scene.
    pub fn files(&self) -> &[String] {
        &self.files
    }

    /// The report, with terminal colours if `styled`.
    pub fn render(&self, styled: bool) -> String {
        let renderer = if styled { Renderer::styled() } else { Renderer::plain() };
        let shown = self.list.iter().take(Self::SHOWN);
        let mut reports: Vec<_> = shown.map(|problem| renderer.render(&[self.group(problem)])).collect();
        match self.list.len() {
            0 | 1 => {}
            count @ 2..=Self::SHOWN => reports.push(format!("{count} problems in {}", self.name)),
            _ => reports.push(format!("more problems in {} than these {}", self.name, Self::SHOWN)),
        }
        reports.join("\n\n")
    }

    fn group<'a>(&'a self, problem: &'a Problem) -> Group<'a> {
        let snippet = problem.span.as_ref().zip(self.line(problem)).map(|(span, number)| {
            let start = self.text.floor_char_boundary(span.start);
            let first = self.text[..start].rfind('\n').map_or(0, |end| end + 1);
            let line = self.text[first..].lines().next().unwrap_or_default();
            let [from, to] = [start, span.end.max(start)].map(|at| line.floor_char_boundary(at - first));
            let snippet = Snippet::source(line).line_start(number).path(&self.name);
            snippet.annotation(AnnotationKind::Primary.span(from..to))
        });
        let in_shader = problem.shader.as_ref().map(|error| {
            let snippet = Snippet::source(&error.text).line_start(error.line).path(&error.file);
            snippet.annotation(AnnotationKind::Primary.span(error.span.clone()))
        });
        let help = problem.help.as_ref().map(|help| Level::HELP.message(help));
        Level::ERROR.primary_title(&problem.message).elements(snippet).elements(in_shader).elements(help)
    }
}

impl fmt::Display for Problems {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.render(false))
    }
}

/// The same as `Display`, so that `unwrap` and a `main` that returns an error show the report.
impl fmt::Debug for Problems {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "\n{self}")
    }
}

impl std::error::Error for Problems {}
