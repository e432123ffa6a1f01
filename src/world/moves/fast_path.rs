//! Tight loops for straight and eased moves. Each loop handles a run of similar moves, with few branches.

use super::{Move, RunningMove};
use crate::motion::{Ease, Family, Side};
use crate::pages::LongPages;
use crate::world::EntityId;
use crate::world::entity::Place;

/// A loop takes the moves, the places, the spatial index's stale list, the tick and the tick's seconds. It
/// advances moves for as long as they are of its kind, need nothing but their entity's `Place`, and do not
/// end. It returns how many moves it advanced.
type BatchLoop = fn(&mut [RunningMove], &mut LongPages<Place>, &mut Vec<EntityId>, u32, f64) -> usize;

macro_rules! batch_loop {
    ($pattern:pat, |$place:ident, $tick:ident, $seconds:ident| $continues:expr) => {
        |moves, places, stale, $tick, $seconds| {
            let stops = |RunningMove { entity, suspended, state }: &mut RunningMove| {
                let ($place, $pattern) = (&mut places[entity.slot()], state) else { return true };
                $place.mark_stale(*entity, stale);
                *suspended || $place.uses_depth || $place.step_tick == $tick || !$continues
            };
            moves.iter_mut().position(stops).unwrap_or(moves.len())
        }
    };
}

/// Makes the loop for one easing curve.
macro_rules! eased_loop {
    ($side:ident, $family:ident) => {
        batch_loop!(Move::Eased(eased), |place, tick, seconds| {
            const EASE: Ease = Ease::Named(Side::$side, Family::$family);
            matches!(eased.ease, Ease::Named(Side::$side, Family::$family))
                && eased.advance_fast(place, tick, seconds, |_, t| EASE.at(t))
        })
    };
}

/// Returns the loop for moves that are similar to `state`.
pub(super) fn batch_loop_for(state: &Move) -> BatchLoop {
    let Move::Eased(eased) = state else {
        return batch_loop!(Move::Straight(line), |place, tick, seconds| {
            line.advance_fast(place, tick, seconds)
        });
    };
    // Dispatching on the curve costs more than evaluating one of the simplest curves.
    match eased.ease {
        Ease::Named(Side::In, Family::Quad) => eased_loop!(In, Quad),
        Ease::Named(Side::Out, Family::Quad) => eased_loop!(Out, Quad),
        Ease::Named(Side::InOut, Family::Quad) => eased_loop!(InOut, Quad),
        Ease::Named(Side::In, Family::Cubic) => eased_loop!(In, Cubic),
        Ease::Named(Side::Out, Family::Cubic) => eased_loop!(Out, Cubic),
        Ease::Named(Side::InOut, Family::Cubic) => eased_loop!(InOut, Cubic),
        _ => batch_loop!(Move::Eased(eased), |place, tick, seconds| {
            eased.advance_fast(place, tick, seconds, Ease::at)
        }),
    }
}
