//! Everything in a scene, with its model found and its copies placed.

use crate::attach::{self, Mount};
use crate::file::{ObjectTable, Table};
use crate::limits::{Counted, Tally};
use crate::look::{Look, Looks};
use crate::scatter::ScatterIndex;
use crate::{Problem, Problems, cards, gait::Gait, inapplicable, route::Route};
use glam::{Affine3A, Vec3A};
use kagee_data::{Environment, Error, Model, Object, Sway};
use std::borrow::Cow;
use std::collections::BTreeMap;
use std::sync::Arc;

#[derive(Default)]
pub(crate) struct Cast {
    pub looks: Vec<Look>,
    pub entries: Vec<Entry>,
    /// Whether the scene is 2D, and so laid out over X and Y.
    pub is_2d: bool,
    pub score: crate::effects::Score,
    pub tally: Tally,
    /// The entries that have each name.
    pub names: BTreeMap<String, Vec<usize>>,
}

/// One `[[object]]`.
pub(crate) struct Entry {
    pub name: Option<String>,
    pub look: usize,
    pub object: Object,
    pub route: Option<Route>,
    pub gait: Option<Gait>,
    pub mount: Option<Mount>,
    pub instances: Vec<Instance>,
    /// Whether `instances` are final, and in the world, so that a scatter can depend on them.
    pub placed: bool,
}

/// One copy of an entry.
#[derive(Clone, Copy)]
pub(crate) struct Instance {
    /// In the world, on the entry's route, or on its mount.
    pub transform: Affine3A,
    /// How far through its clip it is at time 0, from 0 to 1.
    pub clip_start: f32,
}

impl Entry {
    pub fn new(look: usize, object: Object) -> Self {
        let instances = vec![Instance { transform: object.transform(), clip_start: 0.0 }];
        Self { name: None, look, object, route: None, gait: None, mount: None, instances, placed: true }
    }

    /// Where each copy is at `seconds`.
    pub fn transforms(&self, seconds: f64) -> impl Iterator<Item = Affine3A> {
        (0..self.instances.len()).map(move |index| self.get_transform(index, seconds))
    }

    /// Where the copy with this index is at `seconds`.
    pub fn get_transform(&self, index: usize, seconds: f64) -> Affine3A {
        let transform = &self.instances[index].transform;
        self.route.as_ref().map_or(*transform, |route| route.carry(transform, seconds))
    }

    /// The settings of the copy that starts at `transform`. The renderer picks a phase from where it first
    /// draws an object, which for one that travels would depend on the time of the first frame.
    pub fn settings(&self, transform: &Affine3A) -> Cow<'_, Object> {
        if self.object.sway_id.is_none() && (self.route.is_some() || self.mount.is_some()) {
            Cow::Owned(self.object.clone().sway_id(Sway::id_at(transform.translation.into())))
        } else {
            Cow::Borrowed(&self.object)
        }
    }

    pub fn is_visible(&self) -> bool {
        self.object.visible != Some(false)
    }

    pub fn walks(&self) -> bool {
        self.route.as_ref().is_some_and(Route::moves)
    }
}

/// The sway and the joints that an object names, and that it cannot have.
fn named_wrongly<'a>(
    object: &'a Object,
    model: Option<&'a Model>,
    environment: &Environment,
) -> impl Iterator<Item = Error> + use<'a> {
    let sway = environment.check_sway_of(object);
    let joints = object.lamp.iter().flat_map(|lamps| &lamps.0).filter_map(|lamp| lamp.joint.as_ref());
    sway.err().into_iter().chain(joints.filter_map(move |joint| model?.node(joint).err()))
}

impl Cast {
    /// `models` has one for each of `objects`, or none where it could not be loaded. There is no cast for a scene
    /// that is past a limit.
    pub fn new(
        root: Table,
        objects: &mut [ObjectTable],
        models: Vec<Option<Arc<Model>>>,
        environment: &Environment,
        problems: &mut Vec<Problem>,
    ) -> Option<Self> {
        let (materials, is_2d) = (&environment.materials, environment.world.sort_axis.is_some());
        let mut cast = Self { entries: Vec::with_capacity(objects.len()), is_2d, ..Self::default() };
        let mut looks = Looks::default();
        let lamps = cast.tally.add(Counted::Lamps, environment.lamps.len() as f64, root, "lamp");
        problems.extend(lamps.err());
        for (table, model) in objects.iter_mut().zip(models) {
            let mut object = std::mem::take(&mut table.object);
            if let Some(model) = &model {
                inapplicable::remove_rejected_keys(&mut object, model);
            }
            let faults = named_wrongly(&object, model.as_deref(), environment);
            problems.extend(faults.map(|error| table.table.blame(&error)));
            let report = |error: &Error| problems.push(table.table.blame(error));
            let look = looks.find(model.as_ref(), &object, materials, report);
            let (placement, model) = (&table.placement, &looks.all[look].model);
            let mut entry = Entry::new(look, object);
            entry.name.clone_from(&placement.name);
            entry.route = placement.path.as_ref().map(Route::new);
            entry.placed = placement.scatter.is_none() && placement.attach.is_none();
            if let Some((route, keys)) = entry.route.as_mut().zip(placement.path.as_ref()) {
                entry.instances[0].transform.translation = Vec3A::ZERO;
                route.turns = !cards::is_card(model);
                if keys.has_gait() && model.sprite.is_some() {
                    let gait = Gait::new(
                        route,
                        keys.flip,
                        keys.tags.as_deref().unwrap_or(&Default::default()),
                        model,
                        &entry.object,
                    );
                    entry.gait = gait.map_err(|error| problems.push(table.table.blame(&error))).ok();
                }
            }
            let copies = placement.scatter.as_ref().map_or(1, |scatter| scatter.count);
            let counted = cast.tally.add_object((&entry, &looks.all[look]), copies, table.table, environment);
            counted.map_err(|problem| problems.push(problem)).ok()?;
            cast.push(entry);
        }
        cast.looks = looks.all;
        cast.scatter(objects, problems);
        attach::mount(&mut cast, objects, problems);
        for (entry, object) in cast.entries.iter().zip(&*objects) {
            if !entry.transforms(0.0).all(|transform| transform.is_finite()) {
                let problem = Problem::new("this object's position or scale is too large to work with");
                problems.push(problem.at(object.table.0.span()));
            }
        }
        Some(cast)
    }

    pub fn push(&mut self, entry: Entry) {
        if let Some(name) = &entry.name {
            self.names.entry(name.clone()).or_default().push(self.entries.len());
        }
        self.entries.push(entry);
    }

    /// The indices of the entries called `name`.
    pub fn named(&self, name: &str) -> &[usize] {
        self.names.get(name).map_or(&[], Vec::as_slice)
    }

    fn scatter(&mut self, objects: &[ObjectTable], problems: &mut Vec<Problem>) {
        let scatters =
            objects.iter().enumerate().filter_map(|(i, o)| Some((i, o.placement.scatter.as_ref()?, o.table)));
        let mut scatters: Vec<_> = scatters.enumerate().collect();
        scatters.sort_by_key(|(_, (_, scatter, _))| scatter.depends_on_others());
        // With a model missing, finding no ground to stand on would be that same problem again.
        let complete = self.looks.iter().all(|look| !look.parts.is_empty()) || problems.is_empty();
        let mut scatter_index = ScatterIndex::default();
        for (ordinal, (index, scatter, table)) in scatters {
            if Problems::are_plenty(problems) {
                return;
            }
            match scatter.spread(&self.entries[index], ordinal, self, &mut scatter_index, table) {
                Ok(instances) => self.entries[index].instances = instances,
                Err(problem) if complete || problem.span != Some(table.span("scatter")) => {
                    problems.push(problem)
                }
                Err(_) => {}
            }
            self.entries[index].placed = true;
            scatter_index.add_placed_entry(self, index);
        }
    }

    pub fn unknown_name(&self, name: &str) -> Error {
        Error::Unknown { kind: "object", name: name.to_owned(), known: self.names.keys().cloned().collect() }
    }
}
