//! Speech bubbles and the options of a choice.

use glam::DVec2;

use super::Blend;
use super::batches::Batches;
use super::lettering::Lettering;
use crate::content::Color;
use crate::motion::Frame;
use crate::space::Bounds;
use crate::world::picture::Choice;

const PAPER: Color = Color([0.99, 0.98, 0.95, 1.0]);
const INK: Color = Color([0.1, 0.11, 0.16, 1.0]);
const SHADOW: Color = Color([0.0, 0.0, 0.0, 0.28]);
const GOLD: Color = Color([1.0, 0.8, 0.36, 1.0]);

pub fn draw(blend: &Blend, screen: &Frame, lettering: &mut Lettering, batches: &mut Batches) {
    let size = blend.now.size;
    // Every length here is a multiple of the height of a letter, so dialogue suits a game of any size.
    let em = (size.y / 30.0).min(size.x / 24.0);
    let room = Bounds::sized(DVec2::ZERO, size).grown(-em / 2.0);
    let padding = DVec2::new(0.7, 0.42) * em;
    let mut taken = Vec::new();
    for bubble in &blend.now.bubbles {
        let widest = room.size().x - 2.0 * padding.x;
        let mut set = |(letter, width): (f64, f64)| {
            lettering.set(&bubble.text, None, letter * em, Some(width), 0.5, screen.scale)
        };
        // A long speech takes a wider bubble, and then smaller letters.
        let mut text = set((1.0, widest.min(17.0 * em)));
        for (limit, roomier) in [(0.35, (1.0, widest)), (0.8, (0.7, widest)), (0.8, (0.45, widest))] {
            if text.size().y > limit * size.y {
                text = set(roomier);
            }
        }
        let [above, below] = [bubble.above, bubble.below].map(|point| point + blend.lag(bubble));
        let whole = (text.size() + 2.0 * padding).max(DVec2::X * 2.4 * em);
        let place = placed(whole, above - DVec2::Y * 0.7 * em, below + DVec2::Y * 0.7 * em, room, &taken);
        taken.push(place.grown(em / 8.0));

        batches.rounded(screen, place.shifted(DVec2::Y * em / 7.0), em * 0.55, SHADOW);
        batches.rounded(screen, place, em * 0.55, PAPER);
        let (edge, way) = if place.centre().y < above.y { (place.max.y, 1.0) } else { (place.min.y, -1.0) };
        let root = DVec2::new(above.x.min(place.max.x - em).max(place.min.x + em), edge - way * em * 0.1);
        let tip = root + DVec2::new((above.x - root.x).clamp(-em / 2.0, em / 2.0), way * em * 0.6);
        batches.convex(screen, [root - DVec2::X * em * 0.42, root + DVec2::X * em * 0.42, tip], PAPER);
        text.draw(batches, screen, place, DVec2::splat(0.5), INK);
    }
    for choice in &blend.now.options {
        option(choice, screen, lettering, batches);
    }
}

/// Over the speaker if there is room, else under them; clear of other bubbles if it can be; always in `room`.
fn placed(size: DVec2, above: DVec2, below: DVec2, room: Bounds, taken: &[Bounds]) -> Bounds {
    let with_top = |top: f64| {
        Bounds::sized(DVec2::new(above.x - size.x / 2.0, top).min(room.max - size).max(room.min), size)
    };
    let over = above.y - size.y;
    let usual = if over >= room.min.y { over } else { below.y };
    let stacked =
        taken.iter().rev().take(8).map(|other| other.min.y - size.y * 1.01).filter(|top| *top < over);
    let mut places = std::iter::once(usual).chain(stacked).chain([below.y]).map(with_top);
    places.find(|place| !taken.iter().any(|other| other.meets(place))).unwrap_or(with_top(usual))
}

fn option(choice: &Choice, screen: &Frame, lettering: &mut Lettering, batches: &mut Batches) {
    let (place, height) = (choice.place, choice.place.size().y);
    let (rim, fill, ink) = match choice.pointed_at {
        true => (GOLD, Color([0.19, 0.2, 0.28, 1.0]), GOLD),
        false => (Color([0.36, 0.39, 0.5, 0.9]), Color([0.08, 0.09, 0.13, 0.96]), PAPER),
    };
    batches.rounded(screen, place, height * 0.24, rim);
    batches.rounded(screen, place.grown(-height * 0.035), height * 0.21, fill);

    let badge = Bounds::sized(place.min, DVec2::splat(height)).grown(-height * 0.19);
    batches.rounded(screen, badge, height * 0.14, GOLD);
    let number = lettering.set(&choice.number.to_string(), None, height * 0.42, None, 0.5, screen.scale);
    number.draw(batches, screen, badge, DVec2::splat(0.5), INK);

    let line = Bounds { min: place.min + DVec2::X * height * 1.1, max: place.max - DVec2::X * height * 0.3 };
    let mut set = |share: f64| {
        lettering.set(&choice.text, None, height * share, Some(line.size().x), 0.0, screen.scale)
    };
    let fitting = [0.5, 0.37].into_iter().map(&mut set).find(|text| text.size().y <= height);
    fitting.unwrap_or_else(|| set(0.25)).draw(batches, screen, line, DVec2::new(0.0, 0.5), ink);
}

#[cfg(test)]
mod tests {
    use super::*;

    const ROOM: Bounds = Bounds { min: DVec2::ZERO, max: DVec2::new(960.0, 540.0) };
    const SIZE: DVec2 = DVec2::new(200.0, 60.0);

    #[test]
    fn a_bubble_stays_on_screen_wherever_its_speaker_is() {
        for head in ROOM.grown(300.0).corners().into_iter().chain(ROOM.corners()) {
            let place = placed(SIZE, head, head + DVec2::Y * 40.0, ROOM, &[]);
            assert!(ROOM.holds(place.min) && ROOM.holds(place.max), "{place:?}");
        }
    }

    #[test]
    fn two_speakers_side_by_side_do_not_cover_each_other() {
        let beside =
            |x, taken: &[Bounds]| placed(SIZE, DVec2::new(x, 300.0), DVec2::new(x, 340.0), ROOM, taken);
        let first = beside(400.0, &[]);
        assert!(!beside(440.0, &[first]).meets(&first));
    }
}
