//! Prints, as JSON, how long an avatar takes to load and where its nodes are: with its springs at
//! rest, or at a moment of a clip with its springs off. `scripts/three-vrm` compares both.
//!
//! `cargo run --release -p kagee-assets --example joints -- AVATAR [CLIP.vrma SECONDS]`

use kagee_data::animation::Player;
use kagee_data::avatar::Stance;
use std::error::Error;
use std::time::Instant;

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    let (avatar, clip) = match &arguments[..] {
        [avatar] => (avatar, None),
        [avatar, clip, seconds] => (avatar, Some((clip, seconds.parse()?))),
        _ => return Err("usage: joints AVATAR [CLIP.vrma SECONDS]".into()),
    };
    let start = Instant::now();
    let mut model = kagee_assets::load(avatar)?;
    let load_ms = start.elapsed().as_secs_f64() * 1000.0;
    if let Some((clip, _)) = clip {
        model.adopt_clip("clip", &kagee_assets::load(clip)?)?;
    }
    let mut player = Player::new(model.into(), 0.0);
    player.set_stance(Stance::Rest);
    if clip.is_some() {
        player.set_springs(false);
        player.play("clip")?;
    }
    player.advance(clip.map_or(0.0, |clip| clip.1));
    let nodes = player.model().nodes.iter().zip(player.pose().model_from_node());
    let matrices: serde_json::Map<_, _> = nodes
        .map(|(node, matrix)| (node.name.clone(), glam::Mat4::from(*matrix).to_cols_array().into()))
        .collect();
    println!("{}", serde_json::json!({ "load_ms": load_ms, "nodes": matrices }));
    Ok(())
}
