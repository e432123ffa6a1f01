//! A path that is being edited, with its undo history.

use glam::DVec2;

use crate::content::PathFile;

#[derive(Default)]
pub struct EditablePath {
    /// Change this freely, and call `commit` when the click or drag is over.
    pub file: PathFile,
    pub selected: Option<usize>,
    committed: PathFile,
    redo_stack: Vec<PathFile>,
    undo_stack: Vec<PathFile>,
}

impl EditablePath {
    pub fn of(file: PathFile) -> EditablePath {
        EditablePath { committed: file.clone(), file, ..EditablePath::default() }
    }

    /// Makes all changes since the last call one undo step.
    pub fn commit(&mut self) {
        if self.file != self.committed {
            self.undo_stack.push(std::mem::replace(&mut self.committed, self.file.clone()));
            self.redo_stack.clear();
        }
    }

    pub fn can_undo(&self) -> bool {
        !self.undo_stack.is_empty()
    }

    pub fn can_redo(&self) -> bool {
        !self.redo_stack.is_empty()
    }

    pub fn undo(&mut self) {
        if let Some(file) = self.undo_stack.pop() {
            let replaced = self.restore(file);
            self.redo_stack.push(replaced);
        }
    }

    pub fn redo(&mut self) {
        if let Some(file) = self.redo_stack.pop() {
            let replaced = self.restore(file);
            self.undo_stack.push(replaced);
        }
    }

    fn restore(&mut self, file: PathFile) -> PathFile {
        self.file = file.clone();
        self.selected = None;
        std::mem::replace(&mut self.committed, file)
    }

    /// The index of the nearest point within `radius`.
    pub fn point_at(&self, pos: DVec2, radius: f64) -> Option<usize> {
        let distances = self.file.points.iter().map(|point| point.distance(pos)).enumerate();
        Some(distances.filter(|(_, distance)| *distance <= radius).min_by(|a, b| a.1.total_cmp(&b.1))?.0)
    }

    /// The index at which to insert a new point: between two points if `pos` is within `radius` of the path
    /// between them, and otherwise at the end.
    pub fn insertion_index(&self, pos: DVec2, radius: f64) -> usize {
        let points = &self.file.points;
        let Ok(path) = self.file.path() else { return points.len() };
        let (nearest, along) = path.nearest(pos);
        if nearest.distance(pos) > radius {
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

    fn corner() -> EditablePath {
        EditablePath::of(PathFile::parse("", r#"{ "points": [[0, 0], [100, 0], [100, 100]] }"#).unwrap())
    }

    #[test]
    fn a_point_on_the_path_goes_between_its_neighbours_and_any_other_at_the_end() {
        let indices =
            [[50.0, 2.0], [98.0, 50.0], [300.0, 0.0]].map(|pos| corner().insertion_index(pos.into(), 5.0));
        assert_eq!(indices, [1, 2, 3]);
    }

    #[test]
    fn a_whole_drag_is_one_step_to_undo_and_redo() {
        let mut edited = corner();
        (1..=9).for_each(|x| edited.file.points[0].x = f64::from(x));
        edited.commit();
        edited.undo();
        assert_eq!((&edited.file, edited.can_undo()), (&corner().file, false));
        edited.redo();
        assert_eq!(edited.file.points[0].x, 9.0);
    }
}
