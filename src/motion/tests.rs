//! Tests paths and motions against brute force: many short chords, and finite differences.

use std::rc::Rc;

use glam::DVec2;

use super::*;
use crate::rng::Rng;

fn every_kind_of_path(rng: &mut Rng) -> Vec<Path> {
    let paths = [
        Path::line(&rng.points(5, -200.0, 200.0)),
        Path::curve(&rng.points(5, -200.0, 200.0), false),
        Path::curve(&rng.points(4, -200.0, 200.0), true),
        Path::bezier(&rng.points(7, -200.0, 200.0)),
        Path::ellipse(rng.point(5.0, 200.0)),
        Path::arc(rng.number(5.0, 200.0), rng.number(-7.0, 7.0), rng.number(-7.0, 7.0)),
    ];
    paths.into_iter().map(Result::unwrap).collect()
}

fn samples(path: &Path, count: u32) -> Vec<DVec2> {
    (0..=count).map(|step| path.at_distance(path.length() * f64::from(step) / f64::from(count))).collect()
}

#[test]
fn a_bezier_is_as_long_as_its_chords() {
    for mut rng in Rng::seeds(30) {
        let points = rng.points(4, -200.0, 200.0);
        let at = |step: u32| {
            let lerp = |row: Vec<DVec2>, _| {
                row.windows(2).map(|it| it[0].lerp(it[1], f64::from(step) / 2e4)).collect()
            };
            (0..3).fold(points.clone(), lerp)[0]
        };
        let chords: f64 = (0..20_000).map(|step| at(step).distance(at(step + 1))).sum();
        assert!((Path::bezier(&points).unwrap().length() - chords).abs() < 1e-4);
    }
}

#[test]
fn equal_distances_along_a_path_are_equal_steps() {
    for path in Rng::seeds(8).flat_map(|mut rng| every_kind_of_path(&mut rng)) {
        let steps: Vec<f64> = samples(&path, 5000).windows(2).map(|it| it[0].distance(it[1])).collect();
        assert!(steps.iter().all(|step| *step <= path.length() / 5000.0 + 2e-4));
        // Only a step that crosses a corner is shorter.
        assert!(steps.iter().sum::<f64>() > path.length() * 0.999);
    }
}

#[test]
fn no_point_of_a_path_is_nearer_than_its_nearest() {
    for mut rng in Rng::seeds(8) {
        for path in every_kind_of_path(&mut rng) {
            let all = samples(&path, 2000);
            for point in rng.points(10, -250.0, 250.0) {
                let (nearest, distance) = path.nearest(point);
                assert!(all.iter().all(|other| other.distance(point) >= nearest.distance(point) - 1e-4));
                assert!(path.at_distance(distance).distance(nearest) < 1e-3);
            }
        }
    }
}

#[test]
fn a_reversed_path_has_the_same_points_backward() {
    for path in Rng::seeds(8).flat_map(|mut rng| every_kind_of_path(&mut rng)) {
        let back = samples(&path.reversed().unwrap(), 50);
        assert!(samples(&path, 50).iter().rev().zip(back).all(|(one, other)| one.distance(other) < 1e-3));
    }
}

#[test]
fn a_motions_velocity_is_the_derivative_of_its_position() {
    for mut rng in Rng::seeds(8) {
        for (path, ease) in every_kind_of_path(&mut rng)
            .into_iter()
            .zip(["linear", "in_out_sine", "out_cubic"].iter().cycle())
        {
            let timer = Timer { period: rng.number(1.0, 9.0), phase: rng.number(0.0, 1.0) };
            let motion = Motion::along(Rc::new(path), timer, Looping::PingPong, Ease::named(ease).unwrap());
            for time in (0..10).map(|_| rng.number(-20.0, 20.0)) {
                let change = (motion.at(time + 1e-5) - motion.at(time - 1e-5)) / 2e-5;
                let velocity = motion.velocity_at(time);
                assert!(change.distance(velocity) < 1e-2 * velocity.length() + 1e-2, "{change} {velocity}");
            }
        }
    }
}

#[test]
fn a_composed_transform_equals_applying_both_in_turn() {
    for mut rng in Rng::seeds(100) {
        let point = rng.point(-99.0, 99.0);
        let [outer, inner] = [(); 2].map(|()| Transform {
            origin: rng.point(-99.0, 99.0),
            angle: rng.number(-7.0, 7.0),
            scale: rng.number(0.1, 5.0),
        });
        let placed = outer.compose(inner).transform_point(point);
        assert!(placed.distance(outer.transform_point(inner.transform_point(point))) < 1e-9);
        assert!(outer.compose(inner).inverse_transform_point(placed).distance(point) < 1e-9);
    }
}
