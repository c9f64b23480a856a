//! Node constraints, put in an order in which each follows those that it depends on.

use super::{Reader, number};
use glam::Vec3;
use kagee_data::avatar::{Constraint, ConstraintKind};
use serde_json::Value;

impl Reader<'_> {
    pub(super) fn constraints(&self) -> Vec<Constraint> {
        let mut of_node = vec![None; self.model.nodes.len()];
        for (index, placed) in self.tree.kept() {
            let json = &self.document.root.nodes[index.0].extensions.constraint["constraint"];
            of_node[placed.index] = self.constraint(placed.index, json);
        }
        // Depth first, through sources and parents. The format forbids a loop; one is cut where it closes.
        let (mut ordered, mut seen) = (Vec::new(), vec![false; of_node.len()]);
        let constrained = of_node.iter().rev().flatten();
        let mut stack: Vec<_> = constrained.map(|constraint| (constraint.node, false)).collect();
        while let Some((node, ready)) = stack.pop() {
            if ready {
                ordered.extend(of_node[node]);
            } else if !std::mem::replace(&mut seen[node], true) {
                let needs =
                    [self.model.nodes[node].parent, of_node[node].map(|constraint| constraint.source)];
                stack.push((node, true));
                stack.extend(needs.into_iter().flatten().map(|node| (node, false)));
            }
        }
        ordered
    }

    fn constraint(&self, node: usize, json: &Value) -> Option<Constraint> {
        let (name, keys) =
            ["roll", "aim", "rotation"].into_iter().find_map(|name| Some((name, json.get(name)?)))?;
        let kind = match name {
            "roll" => ConstraintKind::Roll(axis(&keys["rollAxis"])?),
            "aim" => ConstraintKind::Aim(axis(&keys["aimAxis"])?),
            _ => ConstraintKind::Rotation,
        };
        Some(Constraint {
            node,
            source: self.node(&keys["source"]).filter(|&source| source != node)?,
            kind,
            weight: number(&keys["weight"], 1.0).clamp(0.0, 1.0),
        })
    }
}

/// `X`, `PositiveY`, `NegativeZ` and the like.
fn axis(json: &Value) -> Option<Vec3> {
    let name = json.as_str()?;
    let axis = Vec3::AXES[['X', 'Y', 'Z'].iter().position(|&letter| name.ends_with(letter))?];
    Some(if name.starts_with("Negative") { -axis } else { axis })
}
