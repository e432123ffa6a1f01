//! Moves the mark in a choice, and scrolls it, by keys, sticks and the mouse.

use glam::DVec2;

use crate::content::{Key, MAX_PADS};
use crate::world::input::{Side, key_map};
use crate::world::{Choice, CueKind, World};

/// A stick moves the mark when it is tilted this far up or down.
const TILT_TO_MOVE: f64 = 0.5;
/// It must come back within this tilt before it moves the mark that way again.
const TILT_TO_REST: f64 = 0.3;

/// For each pad, whether its left stick is tilted down (1), up (-1) or neither (0).
#[derive(Clone, Default)]
pub struct StickSelection([isize; MAX_PADS]);

fn choice_mut(world: &mut World) -> Option<&mut Choice> {
    let (id, _) = world.cues.choice_on_screen(&world.time)?;
    if let CueKind::Choice(choice) = &mut world.cues.get_mut(id)?.kind { Some(choice) } else { None }
}

/// The first step in either direction selects the first option in view. Returns whether there is a choice.
fn step(world: &mut World, by: isize) -> bool {
    let Some(choice) = choice_mut(world) else { return false };
    let count = choice.options.len() as isize;
    choice.select(
        choice.selected.map_or(choice.first_shown, |index| (index as isize + by).rem_euclid(count) as usize),
    );
    true
}

pub fn scroll_choice(world: &mut World, direction: isize) {
    choice_mut(world).into_iter().for_each(|choice| choice.scroll(direction));
}

/// Returns whether a choice has used the key.
pub fn select_by_key(world: &mut World, key: Key) -> bool {
    let Some((_, choice)) = world.cues.choice_on_screen(&world.time) else { return false };
    let clicked =
        choice.arrows().find(|(_, rect)| key == Key::MOUSE_LEFT && rect.contains(world.controls.mouse()));
    if let Some((direction, _)) = clicked {
        scroll_choice(world, direction);
        return true;
    }
    let steps = [(key_map::SELECT_NEXT, 1), (key_map::SELECT_PREVIOUS, -1)];
    let bound = steps.into_iter().find(|(name, _)| world.controls.key_map.is_bound_to(name, key));
    bound.is_some_and(|(_, by)| step(world, by)) || world.controls.key_map.is_bound_to(key_map::CONFIRM, key)
}

pub fn select_by_stick(world: &mut World) {
    for index in 0..MAX_PADS {
        let tilt = world.controls.held.pads[index].stick(Side::Left).y;
        let side = &mut world.controls.stick_selection.0[index];
        if tilt * (*side as f64) < TILT_TO_REST {
            *side = if tilt.abs() >= TILT_TO_MOVE { tilt.signum() as isize } else { 0 };
            if let by @ (1 | -1) = *side {
                step(world, by);
            }
        }
    }
}

/// Once an option is selected, the mouse moves the selection too.
pub fn select_by_mouse(world: &mut World, mouse: DVec2) {
    if let Some((_, choice)) = world.cues.choice_on_screen(&world.time)
        && let Some(index) = choice.selected.and(choice.option_at(world, mouse))
    {
        choice_mut(world).into_iter().for_each(|choice| choice.select(index));
    }
}
