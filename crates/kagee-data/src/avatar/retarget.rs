//! Gives one humanoid another's clip.
//!
//! Both rest in a T, so what carries over is how far each bone has turned from its rest, in the
//! model's space. Measuring that on the posed source, and not channel by channel, makes it right
//! whatever way the bones' axes point, and whichever bones either skeleton lacks.

use crate::animation::{Channel, Clip, Interpolation, Keys, Pose};
use crate::{Error, Model, Node};
use glam::{Quat, Vec3};
use std::collections::HashMap;
use std::sync::Arc;

/// Over two hours at 60 keys a second.
const MOST_KEYS: usize = 500_000;

/// A bone that both skeletons have.
struct Shared {
    node: usize,
    source: usize,
    /// The source's node for the nearest such bone above it.
    above: Option<usize>,
}

impl Model {
    /// Adds the first clip of `source`, such as a `.vrma` file, under `name`, fitted to this model's
    /// humanoid. The hips travel in proportion to their height. Expressions and gaze come too; bones
    /// and expressions that only one of the two has are passed over.
    pub fn adopt_clip(&mut self, name: impl Into<String>, source: &Model) -> Result<(), Error> {
        let refuse = |problem: &str| Err(Error::Model(problem.to_owned()));
        self.check()?;
        source.check()?;
        let Some(clip) = source.clips.first() else { return refuse("it has no animation to take") };
        if self.avatar.humanoid.bones.is_empty() {
            return refuse("the model has no humanoid skeleton to play it on; use a VRM avatar");
        }
        let times = clip.sample_times();
        if times.len() > MOST_KEYS {
            return refuse("it has keys at more than 500,000 times; shorten it");
        }
        let (bones, drivers) = (self.shared_bones(source), self.add_drivers(source));
        let channels = self.follow(source, clip, &bones, &drivers, &times);
        let mut adopted = Clip::new(name, &channels)?;
        adopted.duration = clip.duration;
        self.clips.retain(|other| other.name != adopted.name);
        self.clips.push(Arc::new(adopted));
        self.notices.extend_from_slice(&source.notices);
        Ok(())
    }

    fn shared_bones(&self, source: &Model) -> Vec<Shared> {
        let pairs: HashMap<usize, usize> = (self.avatar.humanoid.bones.iter())
            .filter_map(|(name, &node)| Some((node, source.avatar.humanoid.bone(name)?)))
            .collect();
        let mut above: Vec<Option<usize>> = Vec::with_capacity(self.nodes.len());
        for node in &self.nodes {
            above.push(node.parent.and_then(|parent| pairs.get(&parent).copied().or(above[parent])));
        }
        let shared = |(node, above)| Some(Shared { node, source: *pairs.get(&node)?, above });
        above.into_iter().enumerate().filter_map(shared).collect()
    }

    /// Pairs this model's drivers with the source's, making those that it lacks. They hang from the
    /// head, so that a clip which is masked to the head or the upper body still moves the face.
    fn add_drivers(&mut self, source: &Model) -> Vec<(usize, usize)> {
        let avatar = Arc::make_mut(&mut self.avatar);
        let parent = avatar.humanoid.bone("head");
        let mut pairs = Vec::new();
        let mut pair = |own: &mut Option<usize>, theirs: Option<usize>| {
            let Some(theirs) = theirs else { return };
            let own = *own.get_or_insert_with(|| {
                self.nodes.push(Node { parent, ..Node::default() });
                self.nodes.len() - 1
            });
            pairs.push((own, theirs));
        };
        let driven: HashMap<_, _> = (source.avatar.expressions.iter())
            .filter_map(|expression| Some((expression.name.to_lowercase(), expression.driver?)))
            .collect();
        for expression in &mut avatar.expressions {
            pair(&mut expression.driver, driven.get(&expression.name.to_lowercase()).copied());
        }
        pair(&mut avatar.gaze_driver, source.avatar.gaze_driver);
        pairs
    }

    fn follow(
        &self,
        source: &Model,
        clip: &Clip,
        bones: &[Shared],
        drivers: &[(usize, usize)],
        times: &[f32],
    ) -> Vec<Channel> {
        let (rest, source_rest) = (Pose::rest(self), Pose::rest(source));
        let hips = self.avatar.humanoid.bone("hips").zip(source.avatar.humanoid.bone("hips"));
        let turned = bones.iter().map(|bone| bone.node).chain(drivers.iter().map(|pair| pair.0));
        let moved = hips.iter().chain(drivers).map(|pair| pair.0);
        let mut turns: Vec<_> = turned.map(|node| (node, Vec::with_capacity(times.len()))).collect();
        let mut moves: Vec<_> = moved.map(|node| (node, Vec::with_capacity(times.len()))).collect();
        let mut pose = source_rest.clone();
        for &seconds in times {
            pose.play(source, clip, seconds);
            let turn =
                |node| pose.orientation(source, node) * source_rest.orientation(source, node).inverse();
            let of_bones = bones.iter().map(|bone| {
                let own = bone.above.map_or(Quat::IDENTITY, turn).inverse() * turn(bone.source);
                rest.turned_in_model(self, bone.node, own)
            });
            let rotations = of_bones.chain(drivers.iter().map(|pair| pose.rotation(pair.1)));
            turns.iter_mut().zip(rotations).for_each(|((_, keys), key)| keys.push(key));
            let of_hips = hips.map(|(_, theirs)| pose.model_from_node()[theirs].translation.into());
            let translations = of_hips.into_iter().chain(drivers.iter().map(|pair| pose.translation(pair.1)));
            moves.iter_mut().zip(translations).for_each(|((_, keys), key)| keys.push(key));
        }
        if let Some((own, theirs)) = hips {
            self.fit_hips(
                &rest,
                own,
                source_rest.model_from_node()[theirs].translation.into(),
                &mut moves[0].1,
            );
        }
        let turns = turns.into_iter().map(|(node, keys)| (node, Keys::Rotation(keys)));
        let moves = moves.into_iter().map(|(node, keys)| (node, Keys::Translation(keys)));
        let channel = |(node, keys)| Channel {
            node,
            interpolation: Interpolation::Linear,
            times: times.to_vec(),
            keys,
        };
        turns.chain(moves).map(channel).collect()
    }

    /// Turns the `places` of the source's hips, which rest at `theirs`, into translations of `hips`.
    fn fit_hips(&self, rest: &Pose, hips: usize, theirs: Vec3, places: &mut [Vec3]) {
        if places.iter().all(|&place| place == theirs) {
            return places.fill(self.nodes[hips].translation);
        }
        // A source that rests on the floor has no height to compare, so its keys are taken as metres.
        let scale = if theirs.y > 1e-3 { rest.model_from_node()[hips].translation.y / theirs.y } else { 1.0 };
        let parent = self.nodes[hips].parent.map(|parent| rest.model_from_node()[parent]);
        let parent_from_model = parent.unwrap_or_default().inverse();
        places.iter_mut().for_each(|place| *place = parent_from_model.transform_point3(*place * scale));
    }
}
