//! Loads the files that a scene names: each once, and all at the same time.

use crate::cache::Recorded;
use crate::file::{BACKSLASHES, File, Table};
use crate::{Problem, Problems};
use kagee_assets::{Error, Source, join, read_image, read_model};
use kagee_data::animation::Animation;
use kagee_data::{ImageRef, Model};
use percent_encoding::percent_decode_str;
use rayon::prelude::*;
use std::collections::HashMap;
use std::sync::Arc;

/// The distinct files of one kind that a scene names, each with the first table to do so.
#[derive(Default)]
pub(crate) struct Wanted<'a> {
    files: Vec<(String, String, Table<'a>)>,
    by_path: HashMap<String, usize>,
    by_spelling: HashMap<String, usize>,
}

impl<'a> Wanted<'a> {
    pub fn add(&mut self, scene: &str, spelling: &str, table: Table<'a>) -> usize {
        if let Some(&index) = self.by_spelling.get(spelling) {
            return index;
        }
        let index = *self.by_path.entry(join(scene, spelling)).or_insert_with_key(|path| {
            self.files.push((path.clone(), spelling.to_owned(), table));
            self.files.len() - 1
        });
        self.by_spelling.insert(spelling.to_owned(), index);
        index
    }

    pub fn load<T: Send + Sync + 'static>(
        &self,
        source: &Recorded,
        read: impl Fn(&dyn Source, &str) -> Result<T, Error> + Sync + 'static,
    ) -> Vec<Result<Arc<T>, Problem>> {
        let load = |(path, ..): &(String, String, Table)| match source.decode(path, &read) {
            // A name that was copied from a glTF file or an address bar.
            Err(error @ Error::Missing { wanted_by: None, .. }) if path.contains('%') => {
                let plain = source.decode(&percent_decode_str(path).decode_utf8_lossy(), &read);
                plain.map_err(|other| {
                    if matches!(other, Error::Missing { wanted_by: None, .. }) { error } else { other }
                })
            }
            read => read,
        };
        let (loaded, mut faults): (Vec<_>, _) = (self.files.par_iter().map(load).collect(), 0);
        let place = |(read, (_, spelling, table)): (Result<_, Error>, &(String, String, Table))| {
            read.map_err(|error| {
                faults += 1;
                // Finding a name can take a search of the whole file.
                let span = (faults <= Problems::SHOWN).then(|| table.find(spelling));
                let problem = Problem { span, ..Problem::new(error) };
                if spelling.contains(char::is_control) { problem.help(BACKSLASHES) } else { problem }
            })
        };
        loaded.into_iter().zip(&self.files).map(place).collect()
    }
}

/// Whether `name` is that of a file of animation, not of a clip in a model.
pub(crate) fn is_clip(name: &str) -> bool {
    name.rsplit_once('.').is_some_and(|name| name.1.eq_ignore_ascii_case("vrma"))
}

/// Gives each model the files of animation that its objects name, as clips called by those names. An
/// object whose file is of no use loses its `animation`, so that the one problem is reported once.
fn adopt_clips<'a>(
    source: &Recorded,
    scene: &str,
    objects: impl Iterator<Item = (&'a mut Option<Animation>, usize, Table<'a>)>,
    models: &mut [Result<Arc<Model>, Problem>],
    problems: &mut Vec<Problem>,
) {
    let mut files = Wanted::default();
    let mut uses = Vec::new();
    for (animation, model, table) in objects {
        if let Some(name) =
            animation.as_ref().map(|animation| animation.clip.clone()).filter(|name| is_clip(name))
        {
            uses.push((files.add(scene, &name, table), name, animation, model, table));
        }
    }
    let clips = files.load(source, read_model);
    problems.extend(clips.iter().filter_map(|clip| clip.as_ref().err()).cloned());
    let mut adopted = HashMap::new();
    for (file, name, animation, index, table) in uses {
        let adopt = || {
            let (Ok(model), Ok(clip)) = (&mut models[index], &clips[file]) else { return false };
            let refusal = Arc::make_mut(model).adopt_clip(&name, clip).err();
            problems.extend(
                refusal.iter().map(|why| Problem::new(format!("{name}: {why}")).at(table.find(&name))),
            );
            refusal.is_none()
        };
        if !*adopted.entry((index, name.clone())).or_insert_with(adopt) {
            *animation = None;
        }
    }
}

/// Puts the images into `file`'s settings, and returns each object's model, if it could be had.
pub(crate) fn load<'a>(
    source: &Recorded,
    scene: &str,
    root: Table<'a>,
    file: &mut File<'a>,
    problems: &mut Vec<Problem>,
) -> Vec<Option<Arc<Model>>> {
    let cards = crate::cards::load(source, scene, &mut file.objects, problems);
    let (mut models, mut images) = (Wanted::default(), Wanted::default());
    let model_files: Vec<_> = (file.objects.iter())
        .map(|object| object.placement.model.as_ref().map(|path| models.add(scene, path, object.table)))
        .collect();
    let of_objects = file.objects.iter_mut().flat_map(|object| {
        let table = object.table;
        object.object.images_mut().into_iter().map(move |image| (image, table))
    });
    let slots: Vec<_> = (file.environment.images_mut().map(|image| (image, root)).chain(of_objects))
        .filter_map(|(image, table)| match image {
            ImageRef::Path(path) => Some((images.add(scene, path, table), image)),
            ImageRef::Loaded(_) => None,
        })
        .collect();

    let (mut models, images) =
        rayon::join(|| models.load(source, read_model), || images.load(source, read_image));
    problems.extend(models.iter().filter_map(|model| model.as_ref().err()).cloned());
    problems.extend(images.iter().filter_map(|image| image.as_ref().err()).cloned());

    for (index, slot) in slots {
        if let Ok(image) = &images[index] {
            *slot = image.clone().into();
        }
    }
    let players = (file.objects.iter_mut().zip(&model_files))
        .filter_map(|(object, model)| Some((&mut object.object.animation, (*model)?, object.table)));
    adopt_clips(source, scene, players, &mut models, problems);
    let mut shapes = HashMap::new();
    let model =
        |(object, file): (&crate::file::ObjectTable, Option<usize>)| match (file, object.placement.shape) {
            (Some(index), _) => models[index].as_ref().ok().cloned(),
            (None, Some(shape)) => {
                Some(shapes.entry(shape).or_insert_with(|| Arc::new(Model::from(shape))).clone())
            }
            (None, None) => None,
        };
    file.objects.iter().zip(model_files).map(model).zip(cards).map(|(model, card)| model.or(card)).collect()
}
