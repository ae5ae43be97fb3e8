//! New values for any field of any component.

use talweg_scene::schema::{AUTO, Field, Shape};
use talweg_scene::{Entity, Scene, Slot, Value};

use super::Dice;

/// A new value for `field`, near enough to the current one for the scene to stay sensible.
pub fn other_value(scene: &Scene, entity: Entity, field: &Field, dice: &mut Dice) -> Option<Value> {
    let current = scene.value(entity, &Slot::field(field.name)).unwrap_or_else(|| (field.default)());
    let mut other_text = |texts: Vec<String>| {
        let others: Vec<_> = texts.into_iter().filter(|text| current.text() != Ok(text)).collect();
        Some(Value::Text(dice.pick(&others).clone()))
    };
    match (field.shape)() {
        Shape::Toggle => Some(Value::Bool(!current.bool().ok()?)),
        Shape::Choice(choices) => other_text(choices),
        Shape::Colour => other_text(["#204080", "#e0a010"].map(str::to_owned).into()),
        Shape::Mask => other_text(["", "rock", "wet", "worn", "deposit", "water"].map(str::to_owned).into()),
        Shape::Numbers { count, whole } => {
            let (least, most) = field.range?;
            let factor = *dice.pick(&[0.6, 0.8, 1.3]);
            let moved = |number: f64| {
                let scaled: f64 = number * factor + 0.4;
                let candidate = if whole { scaled.ceil() } else { scaled };
                if (least..=most).contains(&candidate) && candidate != number {
                    candidate
                } else if whole {
                    (number + 1.0).min(most)
                } else {
                    0.7 * number + 0.3 * least.max(0.0)
                }
            };
            Some(Value::from_numbers(current.numbers(count).ok()?.into_iter().map(moved).collect()))
        }
        Shape::NumberOrAuto { .. } => {
            Some(if current.text().is_ok() { Value::Number(field.range?.0.max(7.0)) } else { AUTO.into() })
        }
        Shape::Strokes | Shape::Points | Shape::Waypoints => {
            Some(Value::list_of(current.list().ok()?.iter().skip(1).cloned()))
        }
        Shape::Text | Shape::Gradient | Shape::Curve => None,
    }
}
