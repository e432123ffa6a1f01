//! The tight loops for straight and eased moves. Each takes a run of alike moves, so that it decides little for each.

use super::{Move, Running};
use crate::motion::{Ease, Family, Side};
use crate::pages::LongPages;
use crate::world::EntityId;
use crate::world::entity::Place;

/// Given the index's stale list, the tick and its seconds, it advances moves for as long as they are of its kind, need
/// nothing but their entity's place, and do not end. It returns how many that was.
type Loop = fn(&mut [Running], &mut LongPages<Place>, &mut Vec<EntityId>, u32, f64) -> usize;

macro_rules! cruise {
    ($pattern:pat, |$place:ident, $tick:ident, $seconds:ident| $goes_on:expr) => {
        |moves, places, stale, $tick, $seconds| {
            let stops = |Running { entity, held, how }: &mut Running| {
                let ($place, $pattern) = (&mut places[entity.slot()], how) else { return true };
                $place.tell_index(*entity, stale);
                *held || $place.deep || $place.stepped == $tick || !$goes_on
            };
            moves.iter_mut().position(stops).unwrap_or(moves.len())
        }
    };
}

/// The loop for this one curve.
macro_rules! along {
    ($side:ident, $family:ident) => {
        cruise!(Move::Eased(eased), |place, tick, seconds| {
            const EASE: Ease = Ease::Named(Side::$side, Family::$family);
            matches!(eased.ease, Ease::Named(Side::$side, Family::$family))
                && eased.cruise(place, tick, seconds, |_, t| EASE.at(t))
        })
    };
}

/// The loop for moves like this one.
pub(super) fn alike(how: &Move) -> Loop {
    let Move::Eased(eased) = how else {
        return cruise!(Move::Straight(line), |place, tick, seconds| line.cruise(place, tick, seconds));
    };
    // Choosing a curve costs more than working out one of the simplest.
    match eased.ease {
        Ease::Named(Side::In, Family::Quad) => along!(In, Quad),
        Ease::Named(Side::Out, Family::Quad) => along!(Out, Quad),
        Ease::Named(Side::InOut, Family::Quad) => along!(InOut, Quad),
        Ease::Named(Side::In, Family::Cubic) => along!(In, Cubic),
        Ease::Named(Side::Out, Family::Cubic) => along!(Out, Cubic),
        Ease::Named(Side::InOut, Family::Cubic) => along!(InOut, Cubic),
        _ => cruise!(Move::Eased(eased), |place, tick, seconds| eased.cruise(place, tick, seconds, Ease::at)),
    }
}
