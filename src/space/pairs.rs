//! All pairs of boxes that meet, in one pass: they are dealt into level strips, and each strip is swept from the left.

use super::Bounds;

/// A sort key is a strip, above a left edge, above a box's place. Clamping either of the first two keeps their order.
const PLACE_BITS: u32 = 20;
const EDGE_BITS: u32 = 26;
const STRIP_BITS: u32 = 18;

#[inline]
fn clamped(number: f64, bits: u32) -> u64 {
    ((number + f64::from(1 << (bits - 1))) as u32).min((1 << bits) - 1).into()
}

/// Visits once, by their places, each two boxes that meet and of which one or both ask. There may be a million.
pub fn each_pair(boxes: &[(Bounds, bool)], mut visit: impl FnMut(usize, usize)) {
    assert!(boxes.len() <= 1 << PLACE_BITS);
    // With strips this high, the boxes lie in 1.25 strips each on average.
    let height = 4.0 * boxes.iter().map(|(bounds, _)| bounds.size().y).sum::<f64>() / boxes.len() as f64;
    let strips_a_pixel = 1.0 / height.max(1.0);
    let strip_of = |y: f64| clamped(y * strips_a_pixel, STRIP_BITS);
    let key = |strip: u64, x: f64| (strip << EDGE_BITS | clamped(x, EDGE_BITS)) << PLACE_BITS;
    let place_of = |key: u64| (key & ((1 << PLACE_BITS) - 1)) as usize;

    let mut all = Vec::with_capacity(boxes.len() * 3 / 2);
    for (place, (bounds, _)) in (0..).zip(boxes) {
        for strip in strip_of(bounds.min.y)..strip_of(bounds.max.y) + 1 {
            all.push(key(strip, bounds.min.x) | place);
        }
    }
    all.sort_unstable();
    let asking: Vec<u64> = all.iter().copied().filter(|key| boxes[place_of(*key)].1).collect();

    let mut asking_ahead = &asking[..];
    for (passed, own) in all.iter().enumerate() {
        let (strip, one) = (own >> (EDGE_BITS + PLACE_BITS), place_of(*own));
        let (bounds, asks) = &boxes[one];
        asking_ahead = &asking_ahead[usize::from(*asks)..];
        let last = key(strip, bounds.max.x) | ((1 << PLACE_BITS) - 1);
        let ahead = if *asks { &all[passed + 1..] } else { asking_ahead };
        for other in ahead.iter().take_while(|key| **key <= last).map(|key| place_of(*key)) {
            // Two that share several strips count in the first.
            let theirs = &boxes[other].0;
            if bounds.meets(theirs) && strip_of(bounds.min.y.max(theirs.min.y)) == strip {
                visit(one, other);
            }
        }
    }
}
