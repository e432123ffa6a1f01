//! Optimal reciprocal collision avoidance, or ORCA (van den Berg, Guy, Lin and Manocha, 2011).

use glam::DVec2;
use smallvec::SmallVec;

use super::Bounds;

/// A limit on velocity, which allows each `v` for which `v.dot(normal) >= min_dot`.
#[derive(Clone, Copy)]
pub struct HalfPlane {
    pub normal: DVec2,
    pub min_dot: f64,
}

/// Another moving disc, relative to the disc that avoids it.
#[derive(Clone, Copy)]
pub struct VelocityObstacle {
    pub offset: DVec2,
    /// The sum of both radii, which is less than the length of `offset`.
    pub radius: f64,
    pub velocity: DVec2,
    /// The fraction of the avoidance that this disc does. The other disc does the rest.
    pub responsibility: f64,
}

impl VelocityObstacle {
    /// Returns the velocities that keep the two discs apart for `seconds`, if the other disc does its part.
    pub fn half_plane(&self, own_velocity: DVec2, seconds: f64) -> HalfPlane {
        let VelocityObstacle { offset, radius, .. } = *self;
        let relative_velocity = own_velocity - self.velocity;
        let from_cutoff = relative_velocity - offset / seconds;
        let along = from_cutoff.dot(offset);
        let (normal, needed) =
            if along < 0.0 && along * along > radius * radius * from_cutoff.length_squared() {
                // Slowing down is enough.
                (from_cutoff.normalize(), radius / seconds - from_cutoff.length())
            } else {
                // If the other disc is dead ahead, pass it on the right.
                let side = if offset.perp_dot(from_cutoff) >= -1e-9 { 1.0 } else { -1.0 };
                let tangent = (offset.length_squared() - radius * radius).sqrt();
                let normal = (offset.perp() * side * tangent - offset * radius) / offset.length_squared();
                (normal, -relative_velocity.dot(normal))
            };
        HalfPlane { normal, min_dot: own_velocity.dot(normal) + needed * self.responsibility }
    }
}

/// Returns the velocity nearest to `preferred` that is within `max_speed` and the limits. A limit that
/// conflicts with earlier limits is skipped.
pub fn nearest_velocity(preferred: DVec2, max_speed: f64, limits: &[HalfPlane]) -> DVec2 {
    let mut velocity = preferred.clamp_length_max(max_speed);
    let mut skipped = SmallVec::<[usize; 8]>::new();
    for (index, limit) in limits.iter().enumerate() {
        if velocity.dot(limit.normal) < limit.min_dot - 1e-12 {
            let base_point = limit.normal * limit.min_dot;
            let along = limit.normal.perp();
            let half = (max_speed * max_speed - limit.min_dot * limit.min_dot).sqrt();
            let applied = (0..index).filter(|it| !skipped.contains(it)).map(|it| &limits[it]);
            let (low, high) = applied.fold((-half, half), |(low, high): (f64, f64), earlier| {
                let alignment = along.dot(earlier.normal);
                let needed = earlier.min_dot - base_point.dot(earlier.normal);
                match alignment {
                    _ if alignment > 1e-9 => (low.max(needed / alignment), high),
                    _ if alignment < -1e-9 => (low, high.min(needed / alignment)),
                    _ if needed > 1e-9 => (f64::INFINITY, f64::NEG_INFINITY),
                    _ => (low, high),
                }
            });
            if half.is_nan() || low > high + 1e-9 {
                skipped.push(index);
                continue;
            }
            velocity = base_point + along * preferred.dot(along).max(low).min(high);
        }
    }
    velocity
}

/// Returns the distance from a point to a box that is expanded by `radius`, and the outward normal there. The
/// distance is negative inside.
#[inline]
pub fn signed_distance(point: DVec2, bounds: &Bounds, radius: f64) -> (f64, DVec2) {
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
