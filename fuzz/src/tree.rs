//! Changes to a tree of values that leave it well formed.

use crate::any;
use fastrand::Rng;
use serde_json::Value;

/// A small number, a number near `old`, or one at the edge of some range.
pub fn number(random: &mut Rng, old: f64) -> Value {
    const EDGES: [f64; 18] = [
        0.0,
        -1.0,
        0.5,
        1.5,
        1e-6,
        1e-30,
        1e-42,
        255.0,
        256.0,
        65_536.0,
        2_147_483_647.0,
        4_294_967_295.0,
        1e12,
        1e19,
        3e38,
        -3e38,
        1e39,
        1e300,
    ];
    let number = match random.u8(..4) {
        0 => random.u8(..12).into(),
        1 => old + f64::from(random.i8(-2..=2)),
        2 => old * any(random, &[-1.0, 0.5, 2.0, 10.0]),
        _ => *any(random, &EDGES),
    };
    if number.fract() == 0.0 && number.abs() < 1e15 { (number as i64).into() } else { number.into() }
}

/// Goes down from `value` by chance, mostly as far as a leaf.
fn descend<'a>(value: &'a mut Value, random: &mut Rng) -> &'a mut Value {
    let count = value.as_array().map(Vec::len).or(value.as_object().map(|keys| keys.len())).unwrap_or(0);
    if count == 0 || random.u8(..12) == 0 {
        return value;
    }
    let at = random.usize(..count);
    let child = match value {
        Value::Array(items) => items.get_mut(at),
        Value::Object(keys) => keys.values_mut().nth(at),
        _ => None,
    };
    descend(child.expect("it was counted"), random)
}

/// Changes, removes, repeats or replaces one value somewhere in `root`.
pub fn change(root: &mut Value, random: &mut Rng) {
    let other = descend(root, random).clone();
    match (descend(root, random), random.u8(..10)) {
        (value, 0) => *value = other,
        (Value::Bool(switch), _) => *switch ^= true,
        (Value::Array(items), 1..4) if !items.is_empty() => drop(items.remove(random.usize(..items.len()))),
        (Value::Array(items), _) if !items.is_empty() => items.push(any(random, items).clone()),
        (Value::Object(keys), _) if !keys.is_empty() => {
            let key = keys.keys().nth(random.usize(..keys.len())).cloned().unwrap_or_default();
            keys.remove(&key);
        }
        (value @ Value::String(_), _) if other.is_string() => *value = other,
        (value, _) => *value = number(random, value.as_f64().unwrap_or(0.0)),
    }
}

/// Lays `over` on `under`, key by key and item by item.
pub fn merge(under: &mut Value, over: &Value) {
    match (under, over) {
        (Value::Object(under), Value::Object(over)) => {
            over.iter().for_each(|(key, value)| merge(under.entry(key).or_insert(Value::Null), value));
        }
        (Value::Array(under), Value::Array(over)) => {
            under.resize(under.len().max(over.len()), Value::Null);
            under.iter_mut().zip(over).for_each(|(under, over)| merge(under, over));
        }
        (under, over) => under.clone_from(over),
    }
}
