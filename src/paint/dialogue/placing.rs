//! Finding a place for a bubble.

use glam::DVec2;

use crate::space::Bounds;

/// So many of the things in the way are tried as neighbours.
const TRIED: usize = 6;

pub struct Room<'a> {
    pub screen: Bounds,
    /// No bubble leaves this.
    pub within: Bounds,
    /// By other bubbles, lines and options.
    pub taken: Vec<Bounds>,
    pub faces: &'a [Bounds],
}

fn overlap(one: &Bounds, other: &Bounds) -> f64 {
    (one.max.min(other.max) - one.min.max(other.min)).max(DVec2::ZERO).element_product()
}

impl Room<'_> {
    /// As near as can be to just above the speaker, without covering anything. `gap` is the length of its tail.
    pub fn place(&self, size: DVec2, speaker: Bounds, gap: f64) -> Bounds {
        let at = |corner: DVec2| Bounds::sized(corner.min(self.within.max - size).max(self.within.min), size);
        let usual = at(DVec2::new(speaker.centre().x - size.x / 2.0, speaker.min.y - gap - size.y));
        let around =
            Bounds { min: usual.min - size, max: usual.max + size }.union(speaker.grown(size.y + gap));
        let is_near = |it: &&Bounds| it.intersects(&around);
        let taken =
            self.taken.iter().rev().filter(is_near).take(4 * TRIED).map(|it| (it.grown(gap / 4.0), 60.0));
        let faces = self.faces.iter().filter(is_near).take(4 * TRIED).map(|it| (it.grown(gap / 4.0), 30.0));
        let mut things: Vec<(Bounds, f64)> = taken.chain(faces).collect();
        things.sort_by(|a, b| overlap(&b.0, &usual).total_cmp(&overlap(&a.0, &usual)));

        let beside = |axis: usize| {
            things.iter().take(TRIED).flat_map(move |(it, _)| [it.min[axis] - size[axis], it.max[axis]])
        };
        let tops = || [usual.min.y, speaker.max.y + gap].into_iter().chain(beside(1));
        let places = [usual.min.x]
            .into_iter()
            .chain(beside(0))
            .flat_map(|x| tops().map(move |y| at(DVec2::new(x, y))));
        let cost = |place: &Bounds| {
            let covered: f64 = things.iter().map(|(it, weight)| overlap(it, place).sqrt() * weight).sum();
            let astray =
                ((place.centre().x - speaker.centre().x).abs() - (size.x / 2.0 - 1.5 * gap)).max(0.0);
            let shift = (place.min - usual.min).abs();
            covered + 30.0 * overlap(&speaker, place).sqrt() + 0.3 * shift.x + shift.y + 3.0 * astray
        };
        places
            .map(|place| (cost(&place), place))
            .min_by(|a, b| a.0.total_cmp(&b.0))
            .map_or(usual, |(_, place)| place)
    }

    /// The two ends of a tail's root and its tip. One who is off screen, or under the bubble, gets none.
    pub fn tail(&self, place: Bounds, speaker: Bounds, gap: f64) -> Option<[DVec2; 3]> {
        let seen = self.screen.nearest(speaker.centre());
        let (edge, way, reach) = match () {
            () if !speaker.contains(seen) => return None,
            () if place.max.y <= speaker.min.y => (place.max.y, 1.0, speaker.min.y - place.max.y),
            () if place.min.y >= speaker.max.y => (place.min.y, -1.0, place.min.y - speaker.max.y),
            () => return None,
        };
        let root = DVec2::new(seen.x.min(place.max.x - 1.4 * gap).max(place.min.x + 1.4 * gap), edge);
        let between = Bounds::between(root, seen);
        let longest =
            if self.taken.iter().any(|other| other.grown(gap).intersects(&between)) { 0.6 } else { 6.0 };
        let length = (reach - 0.3 * gap).clamp(0.5 * gap, longest * gap);
        let tip = root + DVec2::new((seen.x - root.x).clamp(-length, length), way * length);
        Some([root - DVec2::X * 0.6 * gap, root + DVec2::X * 0.6 * gap, tip])
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::rng::Rng;

    const SCREEN: Bounds = Bounds { min: DVec2::ZERO, max: DVec2::new(960.0, 540.0) };

    fn room(faces: &[Bounds]) -> Room<'_> {
        Room { screen: SCREEN, within: SCREEN, taken: Vec::new(), faces }
    }

    #[test]
    fn a_bubble_stays_on_screen_and_has_no_tail_for_a_speaker_who_is_not() {
        for corner in SCREEN.grown(300.0).corners() {
            let speaker = Bounds::sized(corner, DVec2::splat(40.0));
            let place = room(&[]).place(DVec2::new(200.0, 60.0), speaker, 12.0);
            assert!(SCREEN.contains(place.min) && SCREEN.contains(place.max), "{place:?}");
            assert_eq!(room(&[]).tail(place, speaker, 12.0), None);
        }
    }

    #[test]
    fn the_bubbles_of_two_who_talk_cover_neither_a_face_nor_each_other() {
        for mut rng in Rng::seeds(500) {
            let first = DVec2::new(rng.number(100.0, 800.0), rng.number(100.0, 400.0));
            let second = first + crate::motion::heading(rng.number(0.0, 6.3)) * rng.number(60.0, 100.0);
            let bodies = [first, second].map(|corner| Bounds::sized(corner, DVec2::new(30.0, 50.0)));
            let faces = bodies.map(|body| Bounds::sized(body.min, DVec2::new(30.0, 25.0)));
            let mut room = room(&faces);
            for body in bodies {
                let place =
                    room.place(DVec2::new(rng.number(50.0, 320.0), rng.number(35.0, 80.0)), body, 12.0);
                assert!(
                    faces.iter().chain(&room.taken).all(|it| overlap(it, &place) == 0.0),
                    "{bodies:?} {place:?}"
                );
                room.taken.push(place);
            }
        }
    }
}
