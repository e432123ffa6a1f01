//! Tests the geometry against brute force: small steps, every pair, and the `geo` crate's own predicates.

use geo::{Area as _, BooleanOps, Distance, Euclidean};
use glam::DVec2;

use super::region::polygon;
use super::*;
use crate::rng::Rng;

fn any_wall(rng: &mut Rng, within: f64) -> Convex {
    let corner = rng.point(0.0, within);
    Convex::hull(rng.points(5, 0.0, 60.0).into_iter().map(|point| corner + point))
}

fn any_box(rng: &mut Rng, within: f64) -> Bounds {
    Bounds::sized(rng.point(0.0, within), rng.point(2.0, 40.0))
}

fn gap(hitbox: &Bounds, wall: &Convex) -> f64 {
    Euclidean.distance(&polygon(&hitbox.corners()), &polygon(wall.corners()))
}

fn fractions(steps: u32) -> impl Iterator<Item = f64> {
    (0..=steps).map(move |step| f64::from(step) / f64::from(steps))
}

#[test]
fn two_shapes_overlap_if_there_is_no_gap_between_them() {
    for mut rng in Rng::seeds(500) {
        let wall = any_wall(&mut rng, 50.0);
        let hitbox = any_box(&mut rng, 80.0);
        assert_eq!(wall.overlaps(&hitbox.into()), gap(&hitbox, &wall) == 0.0);
    }
}

#[test]
fn a_sweep_stops_where_small_steps_first_touch() {
    let mut contacts = 0;
    for mut rng in Rng::seeds(500) {
        let wall = any_wall(&mut rng, 60.0);
        let hitbox = any_box(&mut rng, 100.0);
        let step = rng.point(-99.0, 99.0);
        let touches = |fraction: f64| gap(&hitbox.shifted(step * fraction), &wall) < 1e-9;
        let contact = sweep(&hitbox, step, &wall);
        if touches(0.0) {
            assert!(contact.is_none());
            continue;
        }
        let end = contact.map_or(1.0, |contact| contact.fraction - 1e-6);
        assert!(!fractions(200).any(|fraction| touches(fraction * end)));
        if let Some(Contact { fraction, normal, .. }) = contact {
            contacts += 1;
            assert!(touches(fraction));
            assert!((gap(&hitbox.shifted(step * fraction + normal * 1e-3), &wall) - 1e-3).abs() < 1e-6);
        }
    }
    assert!(contacts > 40);
}

#[test]
fn a_swept_overlap_matches_testing_small_steps() {
    for mut rng in Rng::seeds(300) {
        let wall = any_wall(&mut rng, 60.0);
        let hitbox = any_box(&mut rng, 100.0);
        let displacement = rng.point(-99.0, 99.0);
        let span = Convex::from(hitbox).swept_overlap(displacement, &wall);
        for fraction in fractions(100) {
            let is_inside = gap(&hitbox.shifted(displacement * (fraction - 1.0)), &wall) == 0.0;
            assert_eq!(span.is_some_and(|(first, last)| (first..=last).contains(&fraction)), is_inside);
        }
    }
}

#[test]
fn a_line_is_inside_a_shape_where_its_points_are() {
    for mut rng in Rng::seeds(300) {
        let wall = any_wall(&mut rng, 9.0);
        let from = rng.point(-20.0, 90.0);
        let to = rng.point(-20.0, 90.0);
        let span = wall.line_intersection(from, (to - from).normalize());
        let mut has_met = false;
        for fraction in fractions(200) {
            let is_inside = polygon_contains(wall.corners(), from.lerp(to, fraction));
            let along = from.distance(to) * fraction;
            assert_eq!(span.is_some_and(|(enter, leave, _)| (enter..=leave).contains(&along)), is_inside);
            has_met |= is_inside;
        }
        assert!(!has_met || wall.is_cut_by(from, to, 0.0));
    }
}

#[test]
fn the_pieces_of_an_outline_fill_it_and_keep_its_exact_corners() {
    for mut rng in Rng::seeds(100) {
        let star: Vec<DVec2> = (0..9)
            .map(|corner| crate::motion::heading(f64::from(corner) * 0.69) * rng.number(20.0, 99.0))
            .collect();
        let pieces = convex_pieces(&star);
        let inside = |piece: &Convex| polygon(piece.corners()).intersection(&polygon(&star)).unsigned_area();
        assert!((pieces.iter().map(inside).sum::<f64>() - polygon(&star).unsigned_area()).abs() < 1e-2);
        assert!(pieces.iter().flat_map(Convex::corners).all(|corner| star.contains(corner)));
    }
}

#[test]
fn a_grid_finds_what_trying_every_box_finds() {
    for mut rng in Rng::seeds(20) {
        let mut grid = Grid::default();
        let mut all = [None; 60];
        for _ in 0..300 {
            let key = rng.number(0.0, 59.9) as usize;
            let size = libm::exp2(rng.number(0.0, 12.0));
            all[key] = (rng.number(0.0, 1.0) < 0.8)
                .then(|| Bounds::sized(rng.point(-999.0, 999.0), rng.point(0.0, size)));
            match all[key] {
                Some(bounds) => grid.insert(key, bounds),
                None => grid.remove(key),
            }
            let area = Bounds::sized(rng.point(-999.0, 999.0), rng.point(0.0, size));
            let intersecting: Vec<usize> =
                (0..60).filter(|key| all[*key].is_some_and(|it| it.intersects(&area))).collect();
            assert_eq!(grid.query(&area).to_vec(), intersecting);
        }
    }
}

#[test]
fn a_body_touches_a_wall_all_along_each_surface_and_each_planned_flight_is_clear() {
    let abilities = Abilities { speed: 200.0, gravity: 1600.0, jump: 600.0, step: 0.0 };
    let mut flights = 0;
    for mut rng in Rng::seeds(40) {
        let walls: Vec<Convex> = (0..14).map(|_| any_wall(&mut rng, 350.0)).collect();
        let hitbox = Bounds::sized(rng.point(-9.0, 0.0), rng.point(4.0, 24.0));
        let min_gap = |body: Bounds| walls.iter().map(|wall| gap(&body, wall)).fold(f64::MAX, f64::min);
        let is_clear = |position: DVec2| min_gap(hitbox.shifted(position).grown(-1e-3)) > 0.0;
        let planner = PlatformPlanner::new(
            Terrain::new(walls.iter().map(|wall| (wall, false)), &hitbox),
            abilities,
            8.0,
        );
        let surfaces = &planner.terrain.surfaces;
        for (index, surface) in surfaces.iter().enumerate() {
            for position in fractions(4)
                .map(|fraction| surface.point(surface.left + (surface.right - surface.left) * fraction))
            {
                assert!(is_clear(position) && min_gap(hitbox.shifted(position)) < 1e-6);
            }
            let goal = PlatformGoal {
                point: surface.point(surface.left),
                stand: Some((index, surface.left)),
                within: 0.0,
            };
            let start = surfaces.len() - 1 - index;
            for flight in planner
                .plan((start, surfaces[start].left), &goal)
                .into_iter()
                .flatten()
                .filter_map(|leg| leg.flight)
            {
                flights += 1;
                assert!(flight.launch <= abilities.jump);
                assert!(fractions(30).all(|fraction| is_clear(flight.at(flight.seconds() * fraction))));
            }
        }
    }
    assert!(flights > 200);
}

#[test]
fn two_discs_that_each_keep_to_their_limit_do_not_meet() {
    for mut rng in Rng::seeds(500) {
        let offset = rng.point(-90.0, 90.0);
        let [own, theirs] = [0, 1].map(|_| rng.point(-100.0, 100.0));
        let radius = offset.length() * rng.number(0.1, 0.99);
        let mut choose = |offset, own, velocity| {
            let limit =
                VelocityObstacle { offset, radius, velocity, responsibility: 0.5 }.half_plane(own, 2.0);
            nearest_velocity(rng.point(-100.0, 100.0), 500.0, &[limit])
        };
        let closing = choose(offset, own, theirs) - choose(-offset, theirs, own);
        assert!(fractions(400).all(|fraction| (closing * 2.0 * fraction).distance(offset) > radius - 1e-6));
    }
}

#[test]
fn no_velocity_within_the_limits_is_nearer_than_the_one_chosen() {
    for mut rng in Rng::seeds(200) {
        let limits = [0; 5]
            .map(|_| HalfPlane { normal: rng.point(-1.0, 1.0).normalize(), min_dot: rng.number(-60.0, 0.0) });
        let is_allowed = |velocity: &DVec2| {
            velocity.length() < 80.0 + 1e-9
                && limits.iter().all(|it| velocity.dot(it.normal) > it.min_dot - 1e-9)
        };
        let preferred = rng.point(-100.0, 100.0);
        let chosen = nearest_velocity(preferred, 80.0, &limits);
        let mut others = rng.points(2000, -80.0, 80.0).into_iter().filter(is_allowed);
        assert!(
            is_allowed(&chosen)
                && others.all(|other| other.distance(preferred) >= chosen.distance(preferred))
        );
    }
}

#[test]
fn one_pass_finds_each_intersecting_pair_once() {
    for (seed, mut rng) in Rng::seeds(60).enumerate() {
        // Some sets of boxes lie so far out that their keys are clamped, and some have a box that contains
        // all the others.
        let far = DVec2::splat([0.0, -300.0, 1e9, -1e12][seed % 4]);
        let mut boxes: Vec<_> =
            (0..150).map(|_| (any_box(&mut rng, 400.0).shifted(far), rng.number(0.0, 1.0) < 0.4)).collect();
        boxes.extend((seed % 3 == 0).then_some((Bounds::sized(far - 1e4, DVec2::splat(2e4)), seed % 2 == 0)));
        let mut found = Vec::new();
        each_pair(&boxes, |one, other| found.push((one.min(other), one.max(other))));
        found.sort_unstable();
        let all = (0..boxes.len()).flat_map(|one| (one + 1..boxes.len()).map(move |other| (one, other)));
        let is_expected =
            |(a, b): &(usize, usize)| (boxes[*a].1 || boxes[*b].1) && boxes[*a].0.intersects(&boxes[*b].0);
        assert_eq!(found, all.filter(is_expected).collect::<Vec<_>>());
    }
}
