//! The text of a scene file, as settings. Nothing is loaded here.
//!
//! An `[[object]]` is read twice over: the keys in [`Placement`] say what it is and where its copies go,
//! and all the others are [`Object`]'s, so a key that is added there is a key of the file at once.

#[cfg(feature = "schema")]
pub(crate) mod schema;
mod table;
mod text;
mod value;

pub(crate) use table::{Table, require};
pub(crate) use text::{BACKSLASHES, parse, read_text};

use crate::{Problem, attach::Attach, framing::CameraKeys, route::RouteKeys, scatter::Scatter};
use kagee_data::declaration::conditions::SPRITE;
use kagee_data::{Environment, Lamp, Material, Object, Shadows, Shape, Sheet, Sun};
use rayon::prelude::*;
use serde::Deserialize;
use value::Value;

const KEYS: &[&str] = &[
    "version",
    "camera",
    "sun",
    "world",
    "shadows",
    "atmosphere",
    "lamp",
    "materials",
    "sway",
    "effects",
    "emitter",
    "object",
];

/// A scene file, less whatever was wrong with it.
#[derive(Default)]
pub(crate) struct File<'a> {
    pub camera: CameraKeys,
    pub environment: Environment,
    pub objects: Vec<ObjectTable<'a>>,
}

/// One `[[object]]`.
pub(crate) struct ObjectTable<'a> {
    pub table: Table<'a>,
    pub placement: Placement,
    pub object: Object,
    /// The `frame` key, if it is a name. It becomes `object.frame` once the sprite is loaded.
    pub frame_name: Option<&'a str>,
}

kagee_data::declare_table! {
    /// The keys of an `[[object]]` that the renderer does not see.
    pub(crate) struct Placement(validate = validate_placement,) {
        /// The name that `scatter`, `attach` and `follow` refer to it by. Objects may share a name.
        name: Option<String>,
        /// A built-in shape, centred and 1 m across. A capsule is 0.5 m wide. A plane lies in XZ, and a quad in XY.
        shape: Option<Shape>,
        /// The path of a `.glb`, `.gltf` or `.vrm` file.
        model: Option<String>,
        /// The path of an image, an Aseprite file or a JSON atlas.
        sprite: Option<String>,
        /// Cuts the image into frames by a grid, and defines the tags that play them.
        sheet: Option<Box<Sheet>> => requires(&[SPRITE]),
        /// The path of a tile map. Its top left corner is at `position`, and a tile is 1 m wide.
        map: Option<String>,
        /// A closed loop that it moves along. It replaces `position`.
        path: Option<RouteKeys>,
        /// Places copies at random points of a rectangle.
        scatter: Option<Box<Scatter>>,
        /// The object or joint that carries it.
        attach: Option<Attach>,
    }
}

impl Placement {
    /// An object has exactly one of these.
    const SUBJECTS: &[&str] = &["shape", "model", "sprite", "map"];
}

fn validate_placement(Placement { path, scatter, attach, .. }: &Placement) -> Result<(), kagee_data::Error> {
    if let Some(scatter) = scatter.as_ref().filter(|_| path.is_some()) {
        require(scatter.on.is_empty(), "scatter.on", "on an object with no `path`")?;
        require(scatter.avoid.is_empty(), "scatter.avoid", "on an object with no `path`")?;
    }
    let can_attach = path.is_none() && scatter.is_none();
    require(attach.is_none() || can_attach, "attach", "on an object with no `path` or `scatter`")
}

impl<'a> File<'a> {
    pub fn read(root: Table<'a>, problems: &mut Vec<Problem>) -> Self {
        let mut file = Self::default();
        if let Some(version) = root.get("version").filter(|version| !is_one(version)) {
            // The keys of another version would only add noise.
            let problem = Problem::new("this kagee reads only `version = 1` scene files");
            problems.push(problem.at(version.span()).help("update kagee, or write `version = 1`"));
            return file;
        }
        root.unknown_keys(&[KEYS], problems);
        let environment = &mut file.environment;
        for (key, value) in root.entries() {
            let key = &**key.get_ref();
            if key == "object" {
                file.objects = objects(value, problems);
            } else if key == "lamp" {
                environment.lamps = lamps(value, problems);
            }
            let is_table = KEYS.contains(&key) && !matches!(key, "version" | "emitter" | "object" | "lamp");
            let Some(table) = is_table.then(|| Table::of(value, &format!("[{key}]"), problems)).flatten()
            else {
                continue;
            };
            match key {
                "camera" => file.camera = table.read(CameraKeys::check, problems),
                "sun" => environment.sun = table.read(Sun::check, problems),
                "world" => environment.world = table.read(kagee_data::World::check, problems),
                "shadows" => {
                    environment.shadows = table.read(Shadows::check, problems);
                    environment.shadows.scales_default_blur = table.get("blur").is_none();
                }
                "atmosphere" => environment.atmosphere = table.read(kagee_data::Atmosphere::check, problems),
                "materials" => environment.materials = table.read_named(key, Material::check, problems),
                "effects" => environment.effects = table.read_named(key, kagee_data::Effect::check, problems),
                "sway" => environment.sway = table.read_named(key, kagee_data::Sway::check, problems),
                _ => unreachable!("every table in KEYS is read"),
            }
        }
        file
    }
}

fn is_one(value: &Value) -> bool {
    u32::deserialize(value::Reading { value, skipped: &[], others: &[] }).is_ok_and(|number| number == 1)
}

/// The entries of `[[key]]`.
fn repeated<'a>(list: &'a Value<'a>, key: &str, problems: &mut Vec<Problem>) -> &'a [Value<'a>] {
    let Some(tables) = list.get_ref().as_array() else {
        let problem = Problem::new(format!("start each {key} with [[{key}]], in two pairs of brackets"));
        problems.push(problem.at(list.span()));
        return &[];
    };
    tables
}

fn lamps<'a>(list: &'a Value<'a>, problems: &mut Vec<Problem>) -> Vec<Lamp> {
    let tables = repeated(list, "lamp", problems);
    let read = |value| Some(Table::of(value, "[[lamp]]", problems)?.read(Lamp::check_standing, problems));
    tables.iter().filter_map(read).collect()
}

fn objects<'a>(list: &'a Value<'a>, problems: &mut Vec<Problem>) -> Vec<ObjectTable<'a>> {
    let tables = repeated(list, "object", problems);
    let read = |value| {
        let mut problems = Vec::new();
        let table = Table::of(value, "[[object]]", &mut problems);
        (table.map(|table| ObjectTable::read(table, &mut problems)), problems)
    };
    let (objects, found): (Vec<_>, Vec<_>) = tables.par_iter().with_min_len(256).map(read).unzip();
    problems.extend(found.into_iter().flatten());
    objects.into_iter().flatten().collect()
}

impl<'a> ObjectTable<'a> {
    fn read(table: Table<'a>, problems: &mut Vec<Problem>) -> Self {
        let mut unknown = table.unknown_keys(&[Placement::KEYS, Object::KEYS], problems);
        let mut subjects = Placement::SUBJECTS.iter().filter(|key| table.get(key).is_some());
        match (subjects.next(), subjects.next()) {
            (Some(first), Some(second)) => problems.push(
                Problem::new(format!("an object has `{first}` or `{second}`, not both"))
                    .at(table.span(second)),
            ),
            // An unknown key is most likely the missing one, misspelt.
            (None, _) if unknown.is_empty() => problems.push(
                Problem::new("this object has nothing to draw")
                    .at(table.0.span())
                    .help("add `shape = \"box\"`, `model = \"file.glb\"`, a `sprite` or a `map`"),
            ),
            _ => {}
        }
        let named_frame = table.entries().find_map(|(key, value)| {
            Some((key.span().start, value.get_ref().as_str().filter(|_| key.get_ref() == "frame")?))
        });
        let named_frame = named_frame.filter(|_| table.get("sprite").is_some());
        unknown.extend(named_frame.map(|(key_start, _)| key_start));
        Self {
            table,
            frame_name: named_frame.map(|(_, name)| name),
            placement: table.read_some(Object::KEYS, unknown.clone(), Placement::check, problems),
            object: table.read_some(Placement::KEYS, unknown, Object::check, problems),
        }
    }
}
