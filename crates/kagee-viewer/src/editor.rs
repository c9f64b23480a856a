//! The viewer's state, and what can be done to it. None of it is on the device, so it outlives one.

use crate::capture::Capture;
use crate::document::{Edit, Place};
use crate::show::{Shot, Show};
use crate::{Error, Input, Options, Platform, Report, clock::Clock, project::Project, walk::Walk};
use crate::{SceneSnapshot, draft::Draft};
use glam::Vec2;
use kagee::{Camera, Msaa, Shortcuts, Techniques};
use std::sync::Arc;

/// The camera of play mode is at most this many of the actor's heights from it.
const FOLLOWING_DISTANCE: f32 = 12.0;

/// The table that the inspector shows.
#[derive(Clone, PartialEq)]
pub struct Selection {
    pub place: Place,
    /// Of an object that was clicked: which copy, and the node and the primitive of its model.
    pub copy: usize,
    pub part: Option<(usize, usize)>,
}

impl From<Place> for Selection {
    fn from(place: Place) -> Self {
        Self { place, copy: 0, part: None }
    }
}

impl Selection {
    /// The index of the `[[object]]`, if it is one.
    pub fn object(&self) -> Option<usize> {
        self.place.entry().filter(|entry| entry.0 == "object").map(|entry| entry.1)
    }
}

/// What would lose the unsaved edits.
pub enum Leaving {
    Close,
    Open(Input),
}

pub struct Editor {
    pub platform: Box<dyn Platform>,
    pub project: Project,
    pub clock: Clock,
    pub msaa: Msaa,
    pub shortcuts: Shortcuts,
    pub left_out: Techniques,
    pub selection: Option<Selection>,
    /// Where the user has moved the camera to, if they have.
    pub moved: Option<Camera>,
    /// Play mode, and where the camera was before it.
    pub walk: Option<(Walk, Option<Camera>)>,
    pub capture: Option<Capture>,
    /// The contents of the inspector's focused field.
    pub draft: Option<Draft>,
    /// The last thing to tell the user, and whether it is a failure.
    pub status: (String, bool),
    /// Why the renderer or the device refused the scene.
    pub refusal: Option<String>,
    /// What the user is being asked to confirm.
    pub leaving: Option<Leaving>,
    pub is_closed: bool,
    /// Whether the user has asked for the device to be destroyed.
    pub resets_device: bool,
    /// The project's revision and the switches, as the show has them.
    staged: Option<(u64, Techniques)>,
    watched: Vec<String>,
    notices: Vec<String>,
}

impl Editor {
    pub fn new(platform: Box<dyn Platform>, input: Input, options: &Options) -> Self {
        let mut editor = Self {
            platform,
            project: Project::open(input),
            clock: Clock::new(options.paused_at),
            msaa: options.msaa,
            shortcuts: options.shortcuts,
            left_out: Techniques::empty(),
            selection: None,
            moved: None,
            walk: None,
            capture: None,
            draft: None,
            status: Default::default(),
            refusal: None,
            leaving: None,
            is_closed: false,
            resets_device: false,
            staged: None,
            watched: Vec::new(),
            notices: Vec::new(),
        };
        editor.opened();
        editor
    }

    fn opened(&mut self) {
        self.platform.report(Report::Opened(self.project.name()));
        self.watched.clear();
        self.reread();
    }

    /// Tells the platform what a reading of the files has found.
    fn reread(&mut self) {
        self.watch();
        self.project.problems.iter().for_each(|problems| self.platform.report(Report::Problems(problems)));
        let notices = self.project.scene.as_ref().map_or(&[][..], |scene| scene.notices());
        let new = notices.iter().filter(|notice| !self.notices.contains(notice));
        new.for_each(|notice| self.platform.report(Report::Notice(notice)));
        self.notices = notices.to_vec();
    }

    fn watch(&mut self) {
        let files = self.project.files();
        if files != self.watched {
            self.platform.watch(&self.project.input.source, &files);
            self.watched = files;
        }
    }

    pub fn title(&self) -> String {
        let Self { project, .. } = self;
        let unsaved = if self.is_saved() { "" } else { "*" };
        let mistake =
            if project.problems.is_some() || self.refusal.is_some() { ", has a mistake" } else { "" };
        let mode = if !self.clock.is_playing() {
            ", paused"
        } else if self.walk.is_some() {
            ", play mode"
        } else {
            ""
        };
        format!("{}{unsaved}{mode}{mistake} - kagee", project.name())
    }

    pub fn tell(&mut self, outcome: Result<String, String>) {
        self.status = outcome.map_or_else(|failure| (failure, true), |success| (success, false));
        self.platform.report(Report::Notice(&self.status.0));
    }

    /// Closes or opens something else, if that is `confirmed` or loses nothing.
    pub fn leave(&mut self, leaving: Leaving, confirmed: bool) {
        self.apply_draft();
        match leaving {
            _ if !confirmed && !self.project.is_saved() => self.leaving = Some(leaving),
            Leaving::Close => {
                self.is_closed = true;
                self.platform.report(Report::Closing);
            }
            Leaving::Open(input) => {
                self.project = Project::open(input);
                (self.selection, self.moved, self.walk, self.capture, self.staged, self.status) =
                    Default::default();
                self.clock.seek(0.0);
                self.opened();
            }
        }
    }

    /// Runs something that may change the document, and says whether it did.
    fn change(&mut self, change: impl FnOnce(&mut Project) -> bool) -> bool {
        let keys = |project: &Project| {
            let tree = project.tree();
            (tree["camera"].clone(), tree["object"].as_array().map(Vec::len))
        };
        let (camera, objects) = keys(&self.project);
        let changed = change(&mut self.project);
        let now = keys(&self.project);
        if now.1 != objects {
            self.stop_walking();
        }
        // Whoever has just edited the camera wants to see the result.
        self.moved.take_if(|_| now.0 != camera);
        self.selection.take_if(|it| it.place.0.len() > 1 && it.place.get(self.project.tree()).is_none());
        self.watch();
        changed
    }

    pub fn edit(&mut self, edits: &[Edit], continues: bool) -> bool {
        self.change(|project| project.edit(edits, continues))
    }

    pub fn retrace(&mut self, again: bool) {
        self.change(|project| project.retrace(again));
    }

    /// Enters the value that is being typed.
    pub fn apply_draft(&mut self) {
        if let Some(draft) = self.draft.take().filter(|draft| !draft.edits.is_empty()) {
            self.edit(&draft.edits, false);
        }
    }

    fn get_draft_edits(&self) -> &[Edit] {
        self.draft.as_ref().map_or(&[], |draft| &draft.edits)
    }

    /// Whether there is neither an unsaved edit nor a typed value.
    pub fn is_saved(&self) -> bool {
        let is_no_op = |Edit(path, value): &Edit| path.get(self.project.tree()) == value.as_ref();
        self.project.is_saved() && self.get_draft_edits().iter().all(is_no_op)
    }

    /// Sends the platform a new [`SceneSnapshot`] if `last_snapshot` is out of date.
    pub fn report_snapshot(&mut self, last_snapshot: &mut Option<SceneSnapshot>) {
        let Self { project, watched, .. } = &*self;
        let is_current = last_snapshot.as_ref().map_or(project.text().is_none(), |last| {
            Arc::ptr_eq(&last.input.source, &project.input.source)
                && last.input.path == project.input.path
                && last.files == *watched
                && last.is_saved == self.is_saved()
                && Some(&*last.text) == project.text()
                && last.draft_edits == self.get_draft_edits()
        });
        if is_current {
            return;
        }
        *last_snapshot = project.text().map(|text| SceneSnapshot {
            input: project.input.clone(),
            files: watched.clone(),
            is_saved: self.is_saved(),
            text: text.to_owned(),
            draft_edits: self.get_draft_edits().to_vec(),
        });
        self.platform.report(Report::Snapshot(last_snapshot.as_ref()));
    }

    /// Reads the files again, and returns whether there is a new scene.
    pub fn reload(&mut self) -> bool {
        // The draft's paths index the current document, so it is merged like any other unsaved edit.
        if self.draft.is_some() && self.project.has_scene_file_changed() {
            self.apply_draft();
        }
        let previous_conflicts = self.project.conflicts().to_vec();
        if !self.change(Project::reload) {
            return false;
        }
        self.reread();
        if self.project.conflicts() != previous_conflicts {
            self.tell(self.describe_conflicts().map_or_else(|| Ok("unsaved edits restored".to_owned()), Err));
        }
        self.project.problems.is_none()
    }

    fn describe_conflicts(&self) -> Option<String> {
        let keys: Vec<_> = self.project.conflicts().iter().map(Place::to_string).collect();
        (!keys.is_empty()).then(|| {
            format!("an external change replaced your edit of {}; undo restores it", keys.join(", "))
        })
    }

    pub fn save(&mut self) {
        self.apply_draft();
        let previous_conflicts = self.project.conflicts().to_vec();
        self.reload();
        let new_conflicts =
            self.describe_conflicts().filter(|_| self.project.conflicts() != previous_conflicts);
        let result = self.project.save(|scene, files, bytes| self.platform.save(scene, files, bytes));
        self.tell(match (result, new_conflicts) {
            (Ok(message), Some(conflicts)) => Err(format!("{message}, but {conflicts}")),
            (result, _) => result,
        });
    }

    /// Has the scene staged again before the next picture.
    pub fn restage(&mut self) {
        self.staged = None;
    }

    /// Starts play mode as the selected object, or the one that the camera follows, or the first actor.
    pub fn start_walking(&mut self, show: &Show) {
        let tree = self.project.tree();
        let objects = tree["object"].as_array().map_or(&[][..], Vec::as_slice);
        let is_free = |index: &usize| {
            objects
                .get(*index)
                .is_some_and(|it| it["attach"].is_null() && it["map"].is_null() && it["role"] != "ground")
        };
        let first = |wanted: &dyn Fn(&serde_json::Value) -> bool| {
            (0..objects.len()).filter(is_free).find(|&at| wanted(&objects[at]))
        };
        let selected = self.selection.as_ref().and_then(|it| Some((it.object().filter(is_free)?, it.copy)));
        let usual = first(&|it| it["name"].is_string() && it["name"] == tree["camera"]["follow"])
            .or_else(|| first(&|it| it["role"] == "actor"))
            .or_else(|| first(&|_| objects.len() == 1));
        let who = selected.or(usual.map(|index| (index, 0)));
        match who.and_then(|who| Walk::new(show, tree, who, self.clock.seconds())) {
            Some(walk) => self.walk = Some((walk, self.moved.take())),
            None => {
                return self
                    .tell(Err("nothing here has the role of actor; select an object to play as".into()));
            }
        }
        self.clock.set_playing(true);
    }

    pub fn stop_walking(&mut self) {
        if let Some((_, camera)) = self.walk.take() {
            self.moved = camera;
            self.restage();
        }
    }

    /// Brings the picture up to date. `keys` are the way to walk, and whether to run.
    pub fn draw(&mut self, show: &mut Show, size: [u32; 2], keys: (Vec2, bool), is_inspected: bool) {
        if let Err(error) = self.try_draw(show, size, keys, is_inspected) {
            show.stage = None;
            self.refuse(error.to_string());
        }
        let Some(taken) = self.capture.as_mut().and_then(|capture| capture.advance(show).transpose()) else {
            return;
        };
        self.capture = None;
        let stem = self.project.name().rsplit_once('.').map_or("kagee", |name| name.0);
        let taken = taken.map_err(|error| error.to_string());
        let exported =
            taken.and_then(|(extension, bytes)| self.platform.export(&format!("{stem}.{extension}"), &bytes));
        self.tell(exported);
    }

    pub fn refuse(&mut self, why: String) {
        if self.refusal.as_ref() != Some(&why) {
            self.platform.report(Report::Notice(&why));
        }
        self.refusal = Some(why);
    }

    fn try_draw(
        &mut self,
        show: &mut Show,
        size: [u32; 2],
        keys: (Vec2, bool),
        is_inspected: bool,
    ) -> Result<(), Error> {
        let (wanted, camera) = (Some((self.project.revision, self.left_out)), show.camera());
        if std::mem::replace(&mut self.staged, wanted) != wanted {
            self.refusal = None;
            show.set(self.project.scene.as_ref(), self.left_out)?;
        }
        self.capture.iter().for_each(|capture| self.clock.seek(capture.seconds()));
        let (seconds, tree) = (self.clock.seconds(), self.project.tree());
        if let Some(((walk, _), camera)) = self.walk.as_mut().zip(self.moved.or(camera)) {
            let before = walk.position;
            walk.advance(show, tree, keys, &camera, seconds)?;
            let name = &tree["object"][walk.who.0]["name"];
            let is_followed = name.is_string() && *name == tree["camera"]["follow"] && walk.who.1 == 0;
            let carried = self.moved.map(|camera| crate::orbit::shift(camera, walk.position - before));
            let aimed = || {
                crate::orbit::approach(camera, walk.position + walk.middle, walk.height * FOLLOWING_DISTANCE)
            };
            self.moved = carried.or_else(|| (!is_followed).then(aimed));
        }
        let size = self.capture.as_ref().map_or(size, |capture| capture.size);
        show.draw(Shot {
            seconds,
            camera: self.moved,
            size,
            msaa: self.msaa,
            shortcuts: self.shortcuts,
            is_inspected,
        })?;
        show.take_notices().for_each(|notice| self.platform.report(Report::Notice(notice)));
        Ok(())
    }
}
