//! Loads the shaders that a scene names, and checks each against the materials that use it.

use crate::Problem;
use crate::cache::Recorded;
use crate::cast::Cast;
use crate::file::{File, Table};
use crate::library::Wanted;
use kagee::{Error, Shaders};
use kagee_assets::read_shader;
use kagee_data::{Material, ShaderRef};

/// Puts the shaders into `file`'s settings.
pub(crate) fn load<'a>(
    source: &Recorded,
    scene: &str,
    root: Table<'a>,
    file: &mut File<'a>,
    problems: &mut Vec<Problem>,
) {
    let mut wanted = Wanted::default();
    let of_objects = file.objects.iter_mut().flat_map(|object| {
        let table = object.table;
        object.object.shaders_mut().into_iter().map(move |shader| (shader, table))
    });
    let slots: Vec<_> = (file.environment.shaders_mut().map(|shader| (shader, root)).chain(of_objects))
        .filter_map(|(shader, table)| match shader {
            ShaderRef::Path(path) => Some((wanted.add(scene, path, table), shader)),
            ShaderRef::Loaded(_) => None,
        })
        .collect();
    let shaders = wanted.load(source, read_shader);
    problems.extend(shaders.iter().filter_map(|shader| shader.as_ref().err()).cloned());
    for (index, slot) in slots {
        if let Ok(shader) = &shaders[index] {
            *slot = shader.clone().into();
        }
    }
}

/// Reports each distinct fault once, at the first table that has it.
pub(crate) fn check(root: Table, file: &File, cast: &Cast, problems: &mut Vec<Problem>) {
    let (mut shaders, mut reported) = (Shaders::default(), Vec::new());
    let mut report = |checked: Result<(), Error>, table: Table| {
        let Some(error) = checked.err().filter(|error| !reported.contains(error)) else { return };
        // A value may have come from a named material, and not from the object.
        let holder = |name: &str| if table.find(name) == table.0.span() { root } else { table };
        problems.push(match &error {
            // The file that could not be read has been reported.
            Error::Data(kagee_data::Error::ShaderNotLoaded(_)) => return,
            Error::Data(error @ kagee_data::Error::Unknown { name, .. }) => holder(name).blame(error),
            Error::Data(error) => table.blame(error),
            Error::Shader(error) => Problem {
                span: error.param.as_deref().map(|name| holder(name).find(name)),
                shader: Some(error.clone()),
                ..Problem::new(&error.message)
            },
            other => Problem::new(other).at(table.0.span()),
        });
        reported.push(error);
    };
    let has_shader = |named: &(&String, &Material)| named.1.shader.is_some();
    for (name, material) in file.environment.materials.iter().filter(has_shader) {
        let table = root.get("materials").and_then(|all| Table(all).get(name));
        report(shaders.check(material), table.map_or(root, Table));
    }
    let mut checked = vec![false; cast.looks.len()];
    for (entry, object) in cast.entries.iter().zip(&file.objects) {
        if !std::mem::replace(&mut checked[entry.look], true) {
            let look = &cast.looks[entry.look];
            look.parts.iter().for_each(|part| report(shaders.check_part(&look.model, part), object.table));
        }
    }
}
