//! A path that is being edited, with its undo history.

use glam::DVec2;

use crate::content::PathFile;

#[derive(Default)]
pub struct Draft {
    /// Change it freely, and `commit` when the user input is over.
    pub file: PathFile,
    pub selected: Option<usize>,
    committed: PathFile,
    undone: Vec<PathFile>,
    earlier: Vec<PathFile>,
}

impl Draft {
    pub fn of(file: PathFile) -> Draft {
        Draft { committed: file.clone(), file, ..Draft::default() }
    }

    /// Makes all that has changed since the last call one step to undo.
    pub fn commit(&mut self) {
        if self.file != self.committed {
            self.earlier.push(std::mem::replace(&mut self.committed, self.file.clone()));
            self.undone.clear();
        }
    }

    pub fn can_undo(&self) -> bool {
        !self.earlier.is_empty()
    }

    pub fn can_redo(&self) -> bool {
        !self.undone.is_empty()
    }

    pub fn undo(&mut self) {
        if let Some(file) = self.earlier.pop() {
            let left = self.turn_to(file);
            self.undone.push(left);
        }
    }

    pub fn redo(&mut self) {
        if let Some(file) = self.undone.pop() {
            let left = self.turn_to(file);
            self.earlier.push(left);
        }
    }

    fn turn_to(&mut self, file: PathFile) -> PathFile {
        (self.file, self.selected) = (file.clone(), None);
        std::mem::replace(&mut self.committed, file)
    }

    /// The nearest point within `reach`.
    pub fn point_at(&self, place: DVec2, reach: f64) -> Option<usize> {
        let distances = self.file.points.iter().map(|point| point.distance(place)).enumerate();
        Some(distances.filter(|(_, distance)| *distance <= reach).min_by(|a, b| a.1.total_cmp(&b.1))?.0)
    }

    /// Where in the list a new point belongs: between two if it is within `reach` of the way between them,
    /// and else at the end.
    pub fn slot_for(&self, place: DVec2, reach: f64) -> usize {
        let points = &self.file.points;
        let Ok(path) = self.file.path() else { return points.len() };
        let (nearest, along) = path.nearest(place);
        if nearest.distance(place) > reach {
            return points.len();
        }
        points
            .iter()
            .skip(1)
            .position(|point| path.nearest(*point).1 > along)
            .map_or(points.len(), |index| index + 1)
    }

    pub fn delete_selected(&mut self) {
        if let Some(index) = self.selected.take() {
            self.file.points.remove(index);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn corner() -> Draft {
        Draft::of(PathFile::parse("", r#"{ "points": [[0, 0], [100, 0], [100, 100]] }"#).unwrap())
    }

    #[test]
    fn a_point_on_the_way_goes_between_its_neighbours_and_any_other_at_the_end() {
        let slots =
            [[50.0, 2.0], [98.0, 50.0], [300.0, 0.0]].map(|place| corner().slot_for(place.into(), 5.0));
        assert_eq!(slots, [1, 2, 3]);
    }

    #[test]
    fn a_whole_drag_is_one_step_to_undo_and_redo() {
        let mut draft = corner();
        (1..=9).for_each(|x| draft.file.points[0].x = f64::from(x));
        draft.commit();
        draft.undo();
        assert_eq!((&draft.file, draft.can_undo()), (&corner().file, false));
        draft.redo();
        assert_eq!(draft.file.points[0].x, 9.0);
    }
}
