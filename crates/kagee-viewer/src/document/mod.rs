//! A scene file's text, with the edits that have not been saved.
//!
//! The inspector sees it as a JSON tree and changes it by [`Edit`]s. An edit rewrites only the lines that
//! it changes, so comments, order, spelling, the byte order mark and each line's ending stay as they were.

mod edit;
mod merge;
#[cfg(test)]
mod tests;

pub use edit::{Edit, Place, Step, number};

use merge::{Resolution, merge_trees};
use serde_json::Value;
use toml_edit::DocumentMut;

const BOM: char = '\u{feff}';
/// Past this many bytes of earlier texts, the oldest can no longer be gone back to.
const UNDO_BYTES: usize = 64 << 20;

#[derive(Clone)]
pub struct Document {
    text: String,
    tree: Value,
    /// The text that the file had when it was last read.
    file_text: String,
    /// The text that was last read or saved. A browser saves a copy, which does not change `file_text`.
    saved: String,
    /// The unsaved edits made before the last external change. They are kept unmerged and replayed on every
    /// version of the file, so a truncated version cannot drop them permanently.
    patches: Vec<Patch>,
    /// The tree after the last read or save. Its difference from `tree` is the edits not yet in `patches`.
    patch_base: Value,
    /// The values in which the file overrides `patches`.
    conflicts: Vec<Place>,
    checkpoint: Option<Checkpoint>,
    undo: Vec<String>,
    redo: Vec<String>,
}

/// A run of edits, as the trees before and after it.
#[derive(Clone)]
struct Patch {
    before: Value,
    after: Value,
}

/// The state before a run of external changes. The run is one undo step, so undo skips truncated versions.
#[derive(Clone)]
struct Checkpoint {
    text: String,
    undo_count: usize,
    redo: Vec<String>,
}

fn parse(text: &str) -> Option<DocumentMut> {
    text.trim_start_matches(BOM).parse().ok()
}

impl Document {
    /// None unless `bytes` are TOML.
    pub fn new(bytes: &[u8]) -> Option<Self> {
        let text = str::from_utf8(bytes).ok().filter(|text| text.len() <= kagee_scene::MAX_SCENE_BYTES)?;
        let (tree, text) = (edit::to_tree(parse(text)?.as_item()), text.to_owned());
        Some(Self {
            file_text: text.clone(),
            saved: text.clone(),
            patch_base: tree.clone(),
            text,
            tree,
            patches: Vec::new(),
            conflicts: Vec::new(),
            checkpoint: None,
            undo: Vec::new(),
            redo: Vec::new(),
        })
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn tree(&self) -> &Value {
        &self.tree
    }

    /// Whether it differs from its file.
    pub fn is_edited(&self) -> bool {
        self.text != self.file_text
    }

    /// An edit that the file overrides counts as unsaved, because closing would discard its undo step.
    pub fn is_saved(&self) -> bool {
        self.text == self.saved && self.conflicts.is_empty()
    }

    /// The values whose unsaved edits the file overrides.
    pub fn conflicts(&self) -> &[Place] {
        &self.conflicts
    }

    pub fn mark_saved(&mut self) {
        self.saved.clone_from(&self.text);
        self.patch_base.clone_from(&self.tree);
        self.patches.clear();
        self.conflicts.clear();
        self.checkpoint = None;
    }

    /// Makes the edits as one step, or as more of the last step if it `continues`. Says whether they changed anything.
    pub fn apply(&mut self, edits: &[Edit], continues: bool) -> bool {
        let Some(mut toml) = parse(&self.text) else { return false };
        edits.iter().for_each(|edit| edit.apply(toml.as_item_mut()));
        let tree = edit::to_tree(toml.as_item());
        if tree == self.tree {
            return false;
        }
        let text = rewritten(&self.text, &toml.to_string());
        let before = std::mem::replace(&mut self.text, text);
        self.undo.extend((!continues).then_some(before));
        self.undo.drain(..self.undo.len().saturating_sub(UNDO_BYTES / (self.text.len() + 1) + 1));
        self.redo.clear();
        self.checkpoint = None;
        self.tree = tree;
        true
    }

    /// Whether there is a step to undo, and one to redo.
    pub fn history(&self) -> [bool; 2] {
        [&self.undo, &self.redo].map(|steps| !steps.is_empty())
    }

    /// Undoes a step, or `again` redoes one.
    pub fn retrace(&mut self, again: bool) {
        let (from, to) =
            if again { (&mut self.redo, &mut self.undo) } else { (&mut self.undo, &mut self.redo) };
        if let Some((toml, text)) = from.pop().and_then(|text| Some((parse(&text)?, text))) {
            self.tree = edit::to_tree(toml.as_item());
            to.push(std::mem::replace(&mut self.text, text));
            self.checkpoint = None;
        }
    }

    /// Replays the unsaved edits on `bytes`, the file's new contents, as an undo step. Where both changed a
    /// value the file's is kept, and the first undo restores only those edits. Returns `false`, and changes
    /// nothing, if `bytes` are not TOML.
    pub fn rebase(&mut self, bytes: &[u8]) -> bool {
        if bytes == self.file_text.as_bytes() {
            return true;
        }
        if bytes == self.text.as_bytes() {
            self.file_text.clone_from(&self.text);
            self.mark_saved();
            return true;
        }
        let Some(file) = Self::new(bytes) else { return false };
        if self.tree != self.patch_base {
            self.patches.push(Patch { before: self.patch_base.clone(), after: self.tree.clone() });
        }
        let merged = self.replay_patches(file.clone(), Resolution::Theirs);
        let restored = self.replay_patches(file.clone(), Resolution::Mine);
        let overridden_edits = merge_trees(&merged.tree, &restored.tree, &merged.tree, Resolution::Mine);
        self.conflicts = overridden_edits.into_iter().map(|edit| edit.0).collect();
        self.record_external_change(&merged.text, restored.text);
        self.saved.clone_from(&file.text);
        self.file_text = file.text;
        self.patch_base.clone_from(&merged.tree);
        self.text = merged.text;
        self.tree = merged.tree;
        true
    }

    fn replay_patches(&self, mut target: Self, resolution: Resolution) -> Self {
        for Patch { before, after } in &self.patches {
            target.apply(&merge_trees(before, after, &target.tree, resolution), true);
        }
        target
    }

    /// Sets the undo steps that lead back from `merged_text`: `restored_text`, then the checkpoint's text.
    fn record_external_change(&mut self, merged_text: &str, restored_text: String) {
        // Without edits in this session, undo has nothing to restore.
        if self.checkpoint.is_none() && self.undo.is_empty() && self.redo.is_empty() {
            return;
        }
        let checkpoint = self.checkpoint.get_or_insert_with(|| Checkpoint {
            text: self.text.clone(),
            undo_count: self.undo.len(),
            redo: self.redo.clone(),
        });
        self.undo.truncate(checkpoint.undo_count);
        if merged_text == checkpoint.text {
            self.redo.clone_from(&checkpoint.redo);
            return;
        }
        self.redo.clear();
        self.undo.push(checkpoint.text.clone());
        if !self.conflicts.is_empty() && restored_text != checkpoint.text {
            self.undo.push(restored_text);
        }
    }
}

/// `old` with the lines in which `new` differs. Those end as the lines beside them do.
fn rewritten(old: &str, new: &str) -> String {
    let body = old.trim_start_matches(BOM);
    let (kept, new): (Vec<_>, Vec<_>) = (body.split_inclusive('\n').collect(), new.lines().collect());
    let same = |pair: &(&&str, &&str)| pair.0.lines().next() == Some(*pair.1);
    let head = kept.iter().zip(&new).take_while(same).count();
    let tail = kept[head..].iter().rev().zip(new[head..].iter().rev()).take_while(same).count();
    let ending = |at: usize| {
        let near = kept.iter().take(at + 1).rfind(|line| line.ends_with('\n'));
        if near.is_some_and(|line| line.ends_with("\r\n")) { "\r\n" } else { "\n" }
    };
    let mut text = old[..old.len() - body.len()].to_owned();
    for (at, line) in new.iter().enumerate() {
        text.push_str(line);
        text.push_str(ending(if at < new.len() - tail { at } else { at + kept.len() - new.len() }));
    }
    if !body.is_empty() && !body.ends_with('\n') {
        text.truncate(text.trim_end_matches(['\r', '\n']).len());
    }
    text
}
