//! Choosing a velocity among others that move: optimal reciprocal collision avoidance (van den Berg, Guy, Lin and Manocha, 2011).

use glam::DVec2;
use smallvec::SmallVec;

use super::Bounds;

/// The velocities `v` for which `v.dot(normal) >= least`.
#[derive(Clone, Copy)]
pub struct Limit {
    pub normal: DVec2,
    pub least: f64,
}

/// Another disc, as one disc sees it.
#[derive(Clone, Copy)]
pub struct Encounter {
    pub offset: DVec2,
    /// Both radii together. It is less than the offset's length.
    pub radius: f64,
    pub velocity: DVec2,
    /// How much of the avoiding falls to the one that sees it.
    pub share: f64,
}

impl Encounter {
    /// The velocities that keep the two apart for so many seconds, if the other does its part.
    pub fn limit(&self, own: DVec2, seconds: f64) -> Limit {
        let (Encounter { offset, radius, .. }, closing) = (*self, own - self.velocity);
        let beyond = closing - offset / seconds;
        let along = beyond.dot(offset);
        let (normal, needed) = if along < 0.0 && along * along > radius * radius * beyond.length_squared() {
            // Slowing down will do.
            (beyond.normalize(), radius / seconds - beyond.length())
        } else {
            // Dead ahead, it passes on the right.
            let side = if offset.perp_dot(beyond) >= -1e-9 { 1.0 } else { -1.0 };
            let tangent = (offset.length_squared() - radius * radius).sqrt();
            let normal = (offset.perp() * side * tangent - offset * radius) / offset.length_squared();
            (normal, -closing.dot(normal))
        };
        Limit { normal, least: own.dot(normal) + needed * self.share }
    }
}

/// The velocity nearest to `wanted` within `speed`. Each limit is kept unless it cannot be, with those before it.
pub fn nearest_velocity(wanted: DVec2, speed: f64, limits: &[Limit]) -> DVec2 {
    let (mut velocity, mut kept) = (wanted.clamp_length_max(speed), SmallVec::<[Limit; 32]>::new());
    for limit in limits {
        if velocity.dot(limit.normal) < limit.least - 1e-12 {
            let (foot, along) = (limit.normal * limit.least, limit.normal.perp());
            let half = (speed * speed - limit.least * limit.least).sqrt();
            let (low, high) = kept.iter().fold((-half, half), |(low, high): (f64, f64), earlier| {
                let (gain, needed) = (along.dot(earlier.normal), earlier.least - foot.dot(earlier.normal));
                match gain {
                    _ if gain > 1e-9 => (low.max(needed / gain), high),
                    _ if gain < -1e-9 => (low, high.min(needed / gain)),
                    _ if needed > 1e-9 => (f64::INFINITY, f64::NEG_INFINITY),
                    _ => (low, high),
                }
            });
            if half.is_nan() || low > high + 1e-9 {
                continue;
            }
            velocity = foot + along * wanted.dot(along).max(low).min(high);
        }
        kept.push(*limit);
    }
    velocity
}

/// How far a point is outside a box that is grown by a radius, and the way that leads out. Inside, it is negative.
#[inline]
pub fn gap_to(point: DVec2, bounds: &Bounds, radius: f64) -> (f64, DVec2) {
    let away = point - bounds.nearest(point);
    let distance = away.length();
    if distance > 1e-9 {
        return (distance - radius, away / distance);
    }
    let (back, ahead) = (bounds.min - point, point - bounds.max);
    let sides = [(back.x, DVec2::NEG_X), (ahead.x, DVec2::X), (back.y, DVec2::NEG_Y), (ahead.y, DVec2::Y)];
    let (gap, normal) =
        sides.into_iter().fold(sides[0], |best, side| if side.0 > best.0 { side } else { best });
    (gap - radius, normal)
}
