//! `attach`: an object carried by another, or by one of its joints.

use crate::cast::Cast;
use crate::file::{ObjectTable, Table};
use crate::limits::MAX_CHAIN;
use crate::{Problem, Problems};
use kagee_data::Role;

kagee_data::declare_table! {
    /// The object or joint that carries an object or an emitter.
    pub(crate) struct Attach(derive(Clone),) {
        /// The name of the carrying object.
        to: String => mandatory(),
        /// The name of a joint, or of any node. Defaults to the origin of a shape or a sprite.
        joint: String,
    }
}

/// The joint that carries an object.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Mount {
    /// The carrier's index among the entries. It has exactly one copy.
    pub entry: usize,
    /// The joint's index among the nodes of its model.
    pub node: usize,
}

/// Sets the `mount` of each entry that is attached.
pub(crate) fn mount(cast: &mut Cast, objects: &[ObjectTable], problems: &mut Vec<Problem>) {
    let attached =
        || objects.iter().enumerate().filter_map(|(i, o)| Some((i, o.placement.attach.as_ref()?, o.table)));
    for (index, attach, table) in attached() {
        if Problems::are_plenty(problems) {
            return;
        }
        match attach.find(cast, table) {
            Ok(mount) => cast.entries[index].mount = mount,
            Err(problem) => problems.push(problem),
        }
    }
    for (index, _, table) in attached() {
        let mut chain =
            std::iter::successors(cast.entries[index].mount, |mount| cast.entries[mount.entry].mount);
        if chain.nth(MAX_CHAIN).is_some() {
            let message = format!("objects are attached in a circle, or in a chain of more than {MAX_CHAIN}");
            problems.push(Problem::new(message).at(table.span("attach")));
            continue;
        }
        // What an actor carries is part of it: it hides nobody, and shares the silhouette.
        let carriers = std::iter::successors(Some(index), |&at| Some(cast.entries[at].mount?.entry));
        let root = &cast.entries[carriers.last().unwrap_or(index)].object;
        let occluder = root.occluder.unwrap_or(root.role.unwrap_or_default() == Role::Prop);
        let (silhouette, own) = (root.silhouette, &mut cast.entries[index].object);
        own.occluder = own.occluder.or(own.role.is_none().then_some(occluder));
        own.silhouette = own.silhouette.or(silhouette);
    }
}

impl Attach {
    /// Finds nothing, and no fault, when the carrier's own problem has been reported.
    fn find(&self, cast: &Cast, table: Table) -> Result<Option<Mount>, Problem> {
        let entry = match *cast.named(&self.to) {
            [] => return Err(table.blame(&cast.unknown_name(&self.to))),
            [entry] if cast.entries[entry].instances.len() == 1 => entry,
            _ => {
                let problem = Problem::new(format!("{:?} is not exactly one object", self.to));
                return Err(problem
                    .at(table.find(&self.to))
                    .help("give the carrier a name of its own and no `scatter`"));
            }
        };
        let model = &cast.looks[cast.entries[entry].look].model;
        if model.nodes.is_empty() {
            return Ok(None);
        }
        model.node(&self.joint).map(|node| Some(Mount { entry, node })).map_err(|error| table.blame(&error))
    }
}
