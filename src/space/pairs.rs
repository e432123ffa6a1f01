//! Finds all pairs of intersecting boxes by sweep and prune, in horizontal strips.

use super::Bounds;

/// From its high bits to its low bits, a sort key holds a strip, a left edge and a box's index. Clamping the
/// strip or the edge keeps their order.
const INDEX_BITS: u32 = 20;
const EDGE_BITS: u32 = 26;
const STRIP_BITS: u32 = 18;

#[inline]
fn clamped(number: f64, bits: u32) -> u64 {
    ((number + f64::from(1 << (bits - 1))) as u32).min((1 << bits) - 1).into()
}

/// Calls `visit` once with the indices of each two boxes that intersect, if at least one of them is active.
/// The flag beside each box says whether the box is active. There may be up to 2^20 boxes.
pub fn each_pair(boxes: &[(Bounds, bool)], mut visit: impl FnMut(usize, usize)) {
    assert!(boxes.len() <= 1 << INDEX_BITS);
    // With strips of this height, a box lies in 1.25 strips on average.
    let height = 4.0 * boxes.iter().map(|(bounds, _)| bounds.size().y).sum::<f64>() / boxes.len() as f64;
    let strips_per_pixel = 1.0 / height.max(1.0);
    let strip_of = |y: f64| clamped(y * strips_per_pixel, STRIP_BITS);
    let key = |strip: u64, x: f64| (strip << EDGE_BITS | clamped(x, EDGE_BITS)) << INDEX_BITS;
    let index_of = |key: u64| (key & ((1 << INDEX_BITS) - 1)) as usize;

    let mut keys = Vec::with_capacity(boxes.len() * 3 / 2);
    for (index, (bounds, _)) in (0..).zip(boxes) {
        for strip in strip_of(bounds.min.y)..strip_of(bounds.max.y) + 1 {
            keys.push(key(strip, bounds.min.x) | index);
        }
    }
    keys.sort_unstable();
    let active: Vec<u64> = keys.iter().copied().filter(|key| boxes[index_of(*key)].1).collect();

    let mut active_ahead = &active[..];
    for (passed, own) in keys.iter().enumerate() {
        let strip = own >> (EDGE_BITS + INDEX_BITS);
        let one = index_of(*own);
        let (bounds, is_active) = &boxes[one];
        active_ahead = &active_ahead[usize::from(*is_active)..];
        let last = key(strip, bounds.max.x) | ((1 << INDEX_BITS) - 1);
        let ahead = if *is_active { &keys[passed + 1..] } else { active_ahead };
        for other in ahead.iter().take_while(|key| **key <= last).map(|key| index_of(*key)) {
            // Two boxes that share several strips are reported only in the first strip.
            let other_bounds = &boxes[other].0;
            if bounds.intersects(other_bounds) && strip_of(bounds.min.y.max(other_bounds.min.y)) == strip {
                visit(one, other);
            }
        }
    }
}
