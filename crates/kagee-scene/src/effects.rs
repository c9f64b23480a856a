//! `[[emitter]]` and `path.footsteps`: the effects that a scene plays.
//!
//! A footstep is started with the time and the place at which it fell, both of which come from the route.
//! So a frame drawn alone has the same puffs as that frame of a sequence.

use crate::cast::{Cast, Entry};
use crate::file::{ObjectTable, Table};
use crate::limits::Counted;
use crate::{Problem, Problems, attach::Attach, route::Route};
use glam::{Affine3A, Vec3};
use kagee::{EffectId, Error, ObjectId, Renderer};
use kagee_data::{Effect, Emitter, Environment};
use std::collections::HashMap;

/// A stream with no `start` has run since this time, so that it is in full flow at 0.
const LONG_AGO: f64 = -1e6;
/// The most steps of one walker that show at once.
const MOST_STEPS: i64 = 256;
/// The largest `scale` that an emitter can have.
const LARGEST_STEP: f32 = 1e6;

/// One `[[emitter]]`.
#[derive(Clone)]
pub(crate) struct Cue {
    emitter: Emitter,
    attach: Option<Attach>,
}

kagee_data::declare_table! {
    /// The keys of an `[[emitter]]` that the renderer does not see.
    pub(crate) struct Carrier() {
        /// The object or joint that carries it.
        attach: Option<Attach>,
    }
}

/// The value of `path.footsteps`.
#[derive(Clone, serde::Deserialize)]
#[serde(untagged, expecting = "true, false or an effect's name")]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub(crate) enum Footsteps {
    BuiltIn(bool),
    Named(String),
}

impl kagee_data::declaration::SettingValue for Footsteps {}

impl Footsteps {
    fn effect(&self) -> Option<&str> {
        match self {
            Self::BuiltIn(on) => on.then_some("footstep"),
            Self::Named(name) => Some(name),
        }
    }
}

/// The steps of one copy on a route.
#[derive(Clone)]
struct Trail {
    /// The index of the walker among all the scene's copies.
    object: usize,
    route: Route,
    copy: Affine3A,
    emitter: Emitter,
    /// Seconds from one step to the next, and that a step shows for.
    beat: f64,
    lasts: f64,
    /// From the walker's origin to its soles, and from there to each foot.
    sole: f32,
    stance: f32,
}

/// What a scene plays.
#[derive(Clone, Default)]
pub(crate) struct Score {
    cues: Vec<Cue>,
    trails: Vec<Trail>,
    is_2d: bool,
}

impl Score {
    pub fn has_emitters(&self) -> bool {
        !self.cues.is_empty()
    }

    pub fn read(
        root: Table,
        cast: &Cast,
        objects: &[ObjectTable],
        around: &Environment,
        problems: &mut Vec<Problem>,
    ) -> Self {
        let (mut score, mut tally) = (Self { is_2d: cast.is_2d, ..Self::default() }, cast.tally.clone());
        match root.get("emitter").map(|list| (list, list.get_ref().as_array())) {
            Some((_, Some(tables))) => score.cues.extend(tables.iter().filter_map(|value| {
                let table =
                    Table::of(value, "[[emitter]]", problems).filter(|_| !Problems::are_plenty(problems))?;
                let cue = Cue::read(table, cast, around, problems)?;
                let carriers = cue.attach.iter().flat_map(|attach| cast.named(&attach.to));
                let copies: usize = carriers.map(|&index| cast.entries[index].instances.len()).sum();
                problems.extend(tally.add(Counted::Effects, copies.max(1) as f64, table, "attach").err());
                Some(cue)
            })),
            Some((list, None)) => problems.push(
                Problem::new("start each emitter with [[emitter]], in two pairs of brackets").at(list.span()),
            ),
            None => {}
        }
        let mut copies = 0;
        for (entry, object) in cast.entries.iter().zip(objects) {
            let first = copies;
            copies += entry.instances.len();
            let Some(keys) = &object.placement.path else { continue };
            let Some(name) = keys.footsteps.as_ref().and_then(Footsteps::effect) else { continue };
            match around.effect(name) {
                Ok(layers) => {
                    let trails = Trail::all(cast, (entry, first), name, &layers, keys.stride);
                    let steps = trails.iter().map(|trail| (trail.lasts / trail.beat).min(MOST_STEPS as f64));
                    problems.extend(tally.add(Counted::Effects, steps.sum(), object.table, "path").err());
                    score.trails.extend(trails);
                }
                Err(error) => problems.push(object.table.blame(&error)),
            }
        }
        score
    }
}

fn is_endless(layer: &Effect) -> bool {
    layer.repeat == Some(true) || layer.reach.is_some()
}

/// The seconds from the start of an effect that is played once through until its last particle is gone.
pub(crate) fn lasts(layers: &[Effect]) -> f64 {
    let of_layer = |layer: &Effect| {
        let life = layer.life.unwrap_or_default().0.y;
        let births = if is_endless(layer) { life } else { layer.duration.unwrap_or(0.0) };
        f64::from(layer.delay.unwrap_or(0.0) + births + life)
    };
    layers.iter().map(of_layer).fold(0.0, f64::max)
}

impl Cue {
    fn read(table: Table, cast: &Cast, around: &Environment, problems: &mut Vec<Problem>) -> Option<Self> {
        let unknown = table.unknown_keys(&[Emitter::KEYS, Carrier::KEYS], problems);
        let mut emitter: Emitter = table.read_some(Carrier::KEYS, unknown.clone(), Emitter::check, problems);
        if table.get("effect").is_none() && unknown.is_empty() {
            let problem = Problem::new("this emitter has nothing to play").at(table.0.span());
            problems.push(problem.help("add `effect = \"snowfall\"`, or the name of an [effects.NAME]"));
        }
        let Carrier { attach } = table.read_some(Emitter::KEYS, unknown, Carrier::check, problems);
        let layers = around
            .effect(emitter.effect.as_ref()?)
            .map_err(|error| problems.push(table.blame(&error)))
            .ok()?;
        emitter.start.get_or_insert(if layers.iter().all(is_endless) { LONG_AGO } else { 0.0 });
        if let Some(Attach { to, joint }) = &attach {
            let carriers = cast.named(to).iter().map(|&index| &cast.entries[index]);
            let missing = cast.named(to).is_empty().then(|| cast.unknown_name(to));
            let models = carriers.map(|entry| &cast.looks[entry.look].model);
            let mut jointed = models.filter(|model| !joint.is_empty() && !model.nodes.is_empty());
            let fault = missing.or_else(|| jointed.find_map(|model| model.node(joint).err()));
            problems.extend(fault.map(|error| table.blame(&error)));
        }
        Some(Self { emitter, attach })
    }
}

impl Trail {
    fn all(
        cast: &Cast,
        (entry, first): (&Entry, usize),
        name: &str,
        layers: &[Effect],
        stride: Option<f64>,
    ) -> Vec<Self> {
        let Some(route) = entry.route.as_ref().filter(|route| route.moves() && entry.is_visible()) else {
            return Vec::new();
        };
        let look = &cast.looks[entry.look];
        // A walk's clip is a step of each foot.
        let pace = look.animation.as_ref().map_or(1.0, |animation| animation.speed.abs());
        let half_clip =
            Some(f64::from(look.clip_duration() / pace / 2.0)).filter(|seconds| seconds.is_normal());
        let trail = |(copy, object): (&crate::cast::Instance, usize)| {
            let bounds = look.bounds().transformed(&Affine3A::from_mat3(copy.transform.matrix3.into()));
            let height = (bounds.max.y - bounds.min.y).max(1e-3);
            let scale = layers.iter().find_map(|layer| layer.fits).map_or(1.0, |fits| (height / fits).sqrt());
            let by_stride = |metres: f64| metres / route.speed();
            Self {
                object,
                route: route.clone(),
                copy: copy.transform,
                emitter: Emitter {
                    layer: entry.object.layer,
                    ..Emitter::new(name).scale(scale.min(LARGEST_STEP))
                },
                beat: stride
                    .map(by_stride)
                    .or(half_clip)
                    .unwrap_or(by_stride(f64::from(height) * 0.4))
                    .max(0.02),
                lasts: lasts(layers),
                sole: bounds.min.y,
                stance: height * 0.06,
            }
        };
        entry.instances.iter().zip(first..).filter(|_| !look.bounds().is_empty()).map(trail).collect()
    }

    fn step(&self, index: i64, is_2d: bool) -> Emitter {
        let time = index as f64 * self.beat;
        let [here, ahead] =
            [time, time + 0.02].map(|time| Vec3::from(self.route.carry(&self.copy, time).translation));
        let way = (ahead - here).with_y(0.0).normalize_or(Vec3::Z);
        let side = if is_2d { Vec3::X } else { Vec3::Y.cross(way) } * if index % 2 == 0 { 1.0 } else { -1.0 };
        (self.emitter.clone().start(time).stop(time + self.lasts / 2.0))
            .position(here + Vec3::Y * self.sole + side * self.stance)
            .rotation([0.0, way.x.atan2(way.z).to_degrees(), 0.0])
    }
}

/// A score on a renderer.
pub(crate) struct Performance {
    score: Score,
    /// What the renderer's clock reads at the scene's time 0.
    origin: f64,
    started: Vec<EffectId>,
    /// The time that it has been played up to.
    until: Option<f64>,
}

impl Performance {
    pub fn new(score: Score, origin: f64) -> Self {
        Self { score, origin, started: Vec::new(), until: None }
    }

    /// Ends the footsteps of the scene's copy with this index.
    pub fn halt(&mut self, object: usize) {
        self.score.trails.retain(|trail| trail.object != object);
    }

    /// Removes every effect that it has started.
    pub fn clear(&mut self, renderer: &mut Renderer) {
        self.started.drain(..).for_each(|effect| renderer.remove_effect(effect));
    }

    /// Starts what is due by `seconds`. Going back in time starts everything again.
    pub fn seek(
        &mut self,
        renderer: &mut Renderer,
        named: &HashMap<String, Vec<ObjectId>>,
        seconds: f64,
    ) -> Result<(), Error> {
        let from = self.until.replace(seconds).filter(|&until| until <= seconds);
        let origin = self.origin;
        let on_the_clock = |emitter: Emitter| {
            let [start, stop] = [emitter.start, emitter.stop].map(|time| Some(time? + origin));
            Emitter { start, stop, ..emitter }
        };
        if from.is_none() {
            self.clear(renderer);
            for (Cue { emitter, attach }, index) in self.score.cues.iter().zip(0..) {
                let Some(Attach { to, joint }) = attach else {
                    self.started.push(renderer.start_effect(&on_the_clock(emitter.clone()))?);
                    continue;
                };
                for (&carrier, copy) in named.get(to).into_iter().flatten().zip(0..) {
                    let seed = kagee_data::scramble([emitter.seed.unwrap_or(index), copy]);
                    let effect = renderer.start_effect(&on_the_clock(emitter.clone().seed(seed)))?;
                    renderer.attach_effect(effect, carrier, joint)?;
                    self.started.push(effect);
                }
            }
        }
        self.started.retain(|&effect| renderer.is_playing(effect));
        for trail in &self.score.trails {
            // A walker is taken to have been walking before time 0, so that a still has its puffs.
            let [shown, last] =
                [seconds - trail.lasts, seconds].map(|time| (time / trail.beat).floor() as i64);
            let taken = from.map_or(i64::MIN, |from| (from / trail.beat).floor() as i64);
            for index in shown.max(taken).max(last.saturating_sub(MOST_STEPS)).saturating_add(1)..=last {
                self.started.push(renderer.start_effect(&on_the_clock(trail.step(index, self.score.is_2d)))?);
            }
        }
        Ok(())
    }
}
