//! A scene that has been read, loaded and checked.

use crate::cache::{Cache, Recorded};
use crate::cast::Cast;
use crate::effects::Score;
use crate::file::{self, File, Table};
use crate::framing::{self, Shot};
use crate::{Problem, Problems, bare, inapplicable, library};
use kagee_assets::{Folder, Source};
use kagee_bake::{Bake, Input, Still};
use kagee_data::{BakedLight, Bounds, Camera, Environment, Model};
use std::{collections::BTreeSet, path::Path};

/// A scene file with everything that it names, or a bare model, ready for a [`Stage`](crate::Stage).
pub struct Scene {
    pub(crate) environment: Environment,
    pub(crate) cast: Cast,
    pub(crate) shot: Shot,
    /// One for each object, if there is a bake.
    pub(crate) baked: Option<Vec<Option<BakedLight>>>,
    path: String,
    files: Vec<String>,
    notices: Vec<String>,
}

impl Scene {
    /// Reads a scene file, a model, a sprite or a map from disk.
    pub fn open(file: impl AsRef<Path>) -> Result<Self, Problems> {
        let (folder, name) = Folder::holding(file.as_ref());
        Self::read(&folder, &name)
    }

    /// Reads the scene file or the model at `path` in `source`, and the bake beside it if that still fits.
    pub fn read(source: &dyn Source, path: &str) -> Result<Self, Problems> {
        Self::read_recorded(Recorded::new(source, None), path)
    }

    /// Like [`Self::read`], but decodes only the files that are not in `cache` as they now are. With
    /// [`kagee::Renderer::restart`], this reloads a scene for the cost of what has changed.
    pub fn read_again(source: &dyn Source, path: &str, cache: &Cache) -> Result<Self, Problems> {
        Self::read_recorded(Recorded::new(source, Some(cache)), path)
            .inspect(|scene| cache.keep_only(&scene.files))
    }

    fn read_recorded(source: Recorded, path: &str) -> Result<Self, Problems> {
        let name = source.describe(path);
        let (mut text, mut notices) = (String::new(), Vec::new());
        let read = if library::is_clip(path) {
            let help = format!("play it on an avatar, with `animation = {path:?}` in a scene file");
            Err(vec![Problem::new(format!("{name} is a clip, with nothing to draw")).help(help)])
        } else if bare::is_model(path) {
            bare::read(&source, path, &name)
        } else {
            file::read_text(&source, path).map_err(|problem| vec![problem]).and_then(|read| {
                text = read;
                assemble(&source, path, &text, &mut notices)
            })
        };
        let (environment, cast, shot) = match read {
            Ok(read) => read,
            Err(list) => return Err(Problems::new(list, name, text, source.files())),
        };
        let files = Vec::new();
        let mut scene = Self { environment, cast, shot, baked: None, path: path.to_owned(), files, notices };
        if scene.cast.entries.is_empty() && !scene.cast.score.has_emitters() {
            scene.notices.push(format!("{name} has no [[object]], so only its background is drawn"));
        }
        let maps = scene.cast.looks.iter().filter_map(|look| look.model.map.as_ref());
        scene.notices.extend(maps.flat_map(|map| map.notices.clone()).collect::<BTreeSet<_>>());
        let model_notices = scene.cast.looks.iter().flat_map(|look| &look.model.notices);
        scene.notices.extend(model_notices.collect::<BTreeSet<_>>().into_iter().cloned());
        match scene.read_bake(&source) {
            Ok(baked) => scene.baked = baked,
            Err(why) => scene.notices.push(format!("ignoring {why}")),
        }
        scene.files = source.files();
        Ok(scene)
    }

    fn read_bake(&self, source: &Recorded) -> Result<Option<Vec<Option<BakedLight>>>, String> {
        let path = self.bake_path();
        let read = |source: &dyn Source, path: &str| source.read(path).map(|bytes| Bake::from_bytes(&bytes));
        let bake = match source.decode(&path, &read) {
            Err(kagee_assets::Error::Missing { .. }) => return Ok(None),
            read => read.map_err(|error| error.to_string())?,
        };
        let name = source.describe(&path);
        let bake = (*bake).as_ref().map_err(|error| format!("{name}: {error}"))?;
        bake.lights(&self.bake_input()).map(Some).ok_or_else(|| {
            format!("{name}: it is out of date, as the scene has changed; run `kagee bake` again")
        })
    }

    /// What the user should hear of, though it does not stop the scene from being drawn.
    pub fn notices(&self) -> &[String] {
        &self.notices
    }

    /// The path in the source of every file that was asked for. The bake is among them even if it is absent.
    pub fn files(&self) -> &[String] {
        &self.files
    }

    /// The sun, the world, the shadows and the named materials.
    pub fn environment(&self) -> &Environment {
        &self.environment
    }

    /// The camera at time 0, for a picture that is `aspect` times as wide as it is high.
    pub fn camera(&self, aspect: f32) -> Camera {
        self.shot.camera(aspect, 0.0)
    }

    /// All the space that anything drawn ever takes up, over whole paths and clips.
    pub fn bounds(&self) -> Bounds {
        framing::bounds(&self.cast)
    }

    /// How many objects it has, counting each copy of a scatter.
    pub fn object_count(&self) -> usize {
        self.cast.entries.iter().map(|entry| entry.instances.len()).sum()
    }

    /// The model, sprite or map of the `[[object]]` with this index, counting from 0 in the order of the file.
    pub fn model(&self, object: usize) -> Option<&Model> {
        self.cast.entries.get(object).map(|entry| &*self.cast.looks[entry.look].model)
    }

    /// How many times a second the phase of one of its objects passes a sway's event, whatever the
    /// event's `chance`. Listing the events of a span of time takes this many steps for each second.
    pub fn event_rate(&self) -> f64 {
        self.cast.tally.event_rate
    }

    /// The model, if it was opened by itself.
    pub fn bare_model(&self) -> Option<&Model> {
        bare::is_model(&self.path).then(|| &*self.cast.looks[0].model)
    }

    /// The pixels across and down of a sprite or a map that was opened by itself.
    pub fn own_size(&self) -> Option<[u32; 2]> {
        let size = || (self.bounds().half() * 2.0).truncate().round().as_uvec2().max([1, 1].into()).into();
        self.bare_model().is_some_and(crate::cards::is_card).then(size)
    }

    /// Whether baked light was found and fits.
    pub fn is_baked(&self) -> bool {
        self.baked.is_some()
    }

    /// Where in the source its baked light is kept. A bare model keeps its extension, so that `inn.glb` does
    /// not share a bake with `inn.toml`.
    pub fn bake_path(&self) -> String {
        let stem =
            self.path.rsplit_once('.').filter(|name| !name.1.contains('/') && !bare::is_model(&self.path));
        format!("{}.kageebake", stem.map_or(&*self.path, |name| name.0))
    }

    /// What the baker needs: each object in order, if it is visible and stands still.
    pub fn bake_input(&self) -> Input<'_> {
        let objects = self.cast.entries.iter().flat_map(|entry| {
            let look = &self.cast.looks[entry.look];
            let moves = entry.walks() || entry.mount.is_some() || look.is_posed();
            let still = entry.is_visible() && !moves;
            let copy = move |transform| {
                still.then_some(Still { model: &look.model, object: &entry.object, transform })
            };
            entry.transforms(0.0).map(copy)
        });
        Input { environment: &self.environment, objects: objects.collect() }
    }
}

pub(crate) fn unframed(name: &str) -> Problem {
    Problem::new(format!("{name}: the scene is too large or too far away to frame"))
        .help("check its positions and scales, or give [camera] a `position` and `look_at`")
}

fn assemble(
    source: &Recorded,
    path: &str,
    text: &str,
    notices: &mut Vec<String>,
) -> Result<(Environment, Cast, Shot), Vec<Problem>> {
    let parsed = file::parse(text)?;
    let root = Table(&parsed);
    let mut problems = Vec::new();
    let mut file = File::read(root, &mut problems);
    let models = library::load(source, path, root, &mut file, &mut problems);
    crate::shaders::load(source, path, root, &mut file, &mut problems);
    // Each table has been checked. What is left is how an effect's layers, preset and image fit together.
    let effects = Table(root.get("effects").unwrap_or(root.0));
    problems.extend(file.environment.check().err().map(|error| effects.blame(&error)));
    let Some(mut cast) = Cast::new(root, &mut file.objects, models, &file.environment, &mut problems) else {
        return Err(problems);
    };
    // In 2D, the default background is the one that the first map has in its editor.
    let has_background = root.get("world").is_some_and(|world| Table(world).get("background").is_some());
    let map_background = cast.looks.iter().find_map(|look| look.model.map.as_ref()?.background_color);
    if let Some(color) = map_background.filter(|_| cast.is_2d && !has_background) {
        file.environment.world.background = color.into();
    }
    crate::shaders::check(root, &file, &cast, &mut problems);
    if problems.is_empty() {
        notices.extend(inapplicable::list_notices(root, &file, &cast, &source.describe(path), text));
        cast.release_actors(&file.environment.materials);
    }
    cast.score = Score::read(root, &cast, &file.objects, &file.environment, &mut problems);
    if !problems.is_empty() {
        return Err(problems);
    }
    let camera = root.get("camera");
    let shot = Shot::new(&file.camera, &cast)
        .map_err(|error| vec![Table(camera.unwrap_or(root.0)).blame(&error)])?;
    if !shot.is_sound() {
        let problem =
            Problem { span: camera.map(|camera| camera.span()), ..unframed(&source.describe(path)) };
        return Err(vec![problem]);
    }
    Ok((file.environment, cast, shot))
}
