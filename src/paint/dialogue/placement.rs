//! Finds a position for a speech bubble.

use glam::DVec2;

use crate::space::Bounds;

/// Positions beside this many of the obstacles are tried.
const MAX_OBSTACLES_TRIED: usize = 6;

pub struct BubbleLayout<'a> {
    pub screen: Bounds,
    /// Every bubble stays inside this box.
    pub within: Bounds,
    /// The areas that other bubbles, lines and options already cover.
    pub taken: Vec<Bounds>,
    pub faces: &'a [Bounds],
}

fn overlap(one: &Bounds, other: &Bounds) -> f64 {
    (one.max.min(other.max) - one.min.max(other.min)).max(DVec2::ZERO).element_product()
}

impl BubbleLayout<'_> {
    /// Returns a position as near as possible to just above the speaker, which avoids covering anything.
    /// `gap` is the length of the bubble's tail.
    pub fn place_bubble(&self, size: DVec2, speaker: Bounds, gap: f64) -> Bounds {
        let at = |corner: DVec2| Bounds::sized(corner.min(self.within.max - size).max(self.within.min), size);
        let preferred = at(DVec2::new(speaker.centre().x - size.x / 2.0, speaker.min.y - gap - size.y));
        let around = Bounds { min: preferred.min - size, max: preferred.max + size }
            .union(speaker.grown(size.y + gap));
        let is_near = |it: &&Bounds| it.intersects(&around);
        let taken = self
            .taken
            .iter()
            .rev()
            .filter(is_near)
            .take(4 * MAX_OBSTACLES_TRIED)
            .map(|it| (it.grown(gap / 4.0), 60.0));
        let faces = self
            .faces
            .iter()
            .filter(is_near)
            .take(4 * MAX_OBSTACLES_TRIED)
            .map(|it| (it.grown(gap / 4.0), 30.0));
        let mut obstacles: Vec<(Bounds, f64)> = taken.chain(faces).collect();
        obstacles.sort_by(|a, b| overlap(&b.0, &preferred).total_cmp(&overlap(&a.0, &preferred)));

        let beside = |axis: usize| {
            obstacles
                .iter()
                .take(MAX_OBSTACLES_TRIED)
                .flat_map(move |(it, _)| [it.min[axis] - size[axis], it.max[axis]])
        };
        let tops = || [preferred.min.y, speaker.max.y + gap].into_iter().chain(beside(1));
        let candidates = [preferred.min.x]
            .into_iter()
            .chain(beside(0))
            .flat_map(|x| tops().map(move |y| at(DVec2::new(x, y))));
        let cost = |rect: &Bounds| {
            let covered: f64 = obstacles.iter().map(|(it, weight)| overlap(it, rect).sqrt() * weight).sum();
            let sideways_miss =
                ((rect.centre().x - speaker.centre().x).abs() - (size.x / 2.0 - 1.5 * gap)).max(0.0);
            let shift = (rect.min - preferred.min).abs();
            covered + 30.0 * overlap(&speaker, rect).sqrt() + 0.3 * shift.x + shift.y + 3.0 * sideways_miss
        };
        candidates
            .map(|rect| (cost(&rect), rect))
            .min_by(|a, b| a.0.total_cmp(&b.0))
            .map_or(preferred, |(_, rect)| rect)
    }

    /// Returns the two ends of a tail's base, and its tip. A speaker who is off screen or behind the bubble
    /// gets no tail.
    pub fn tail(&self, rect: Bounds, speaker: Bounds, gap: f64) -> Option<[DVec2; 3]> {
        let on_screen = self.screen.nearest(speaker.centre());
        let (edge, sign, distance) = match () {
            () if !speaker.contains(on_screen) => return None,
            () if rect.max.y <= speaker.min.y => (rect.max.y, 1.0, speaker.min.y - rect.max.y),
            () if rect.min.y >= speaker.max.y => (rect.min.y, -1.0, rect.min.y - speaker.max.y),
            () => return None,
        };
        let root = DVec2::new(on_screen.x.min(rect.max.x - 1.4 * gap).max(rect.min.x + 1.4 * gap), edge);
        let between = Bounds::between(root, on_screen);
        let longest =
            if self.taken.iter().any(|other| other.grown(gap).intersects(&between)) { 0.6 } else { 6.0 };
        let length = (distance - 0.3 * gap).clamp(0.5 * gap, longest * gap);
        let tip = root + DVec2::new((on_screen.x - root.x).clamp(-length, length), sign * length);
        Some([root - DVec2::X * 0.6 * gap, root + DVec2::X * 0.6 * gap, tip])
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::rng::Rng;

    const SCREEN: Bounds = Bounds { min: DVec2::ZERO, max: DVec2::new(960.0, 540.0) };

    fn layout(faces: &[Bounds]) -> BubbleLayout<'_> {
        BubbleLayout { screen: SCREEN, within: SCREEN, taken: Vec::new(), faces }
    }

    #[test]
    fn a_bubble_stays_on_screen_and_has_no_tail_for_a_speaker_who_is_not() {
        for corner in SCREEN.grown(300.0).corners() {
            let speaker = Bounds::sized(corner, DVec2::splat(40.0));
            let rect = layout(&[]).place_bubble(DVec2::new(200.0, 60.0), speaker, 12.0);
            assert!(SCREEN.contains(rect.min) && SCREEN.contains(rect.max), "{rect:?}");
            assert_eq!(layout(&[]).tail(rect, speaker, 12.0), None);
        }
    }

    #[test]
    fn two_speakers_bubbles_cover_neither_a_face_nor_each_other() {
        for mut rng in Rng::seeds(500) {
            let first = DVec2::new(rng.number(100.0, 800.0), rng.number(100.0, 400.0));
            let second = first + crate::motion::heading(rng.number(0.0, 6.3)) * rng.number(60.0, 100.0);
            let bodies = [first, second].map(|corner| Bounds::sized(corner, DVec2::new(30.0, 50.0)));
            let faces = bodies.map(|body| Bounds::sized(body.min, DVec2::new(30.0, 25.0)));
            let mut layout = layout(&faces);
            for body in bodies {
                let rect = layout.place_bubble(
                    DVec2::new(rng.number(50.0, 320.0), rng.number(35.0, 80.0)),
                    body,
                    12.0,
                );
                assert!(
                    faces.iter().chain(&layout.taken).all(|it| overlap(it, &rect) == 0.0),
                    "{bodies:?} {rect:?}"
                );
                layout.taken.push(rect);
            }
        }
    }
}
