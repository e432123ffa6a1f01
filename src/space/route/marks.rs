//! What one search knows about each vertex. Storage is made for a whole patch when the search first reaches it.

use super::pathfinder::{Pathfinder, VertexId};

#[derive(Clone, Copy)]
pub struct Mark {
    /// The latest search node at the vertex.
    pub latest: Option<u32>,
    /// The shortest route to the vertex that is known to be clear, and the angle at which that route arrives.
    /// Only a vertex that the walker can go all the way around has one.
    pub length: f64,
    pub angle: f64,
}

impl Mark {
    #[inline]
    pub fn note_route(&mut self, length: f64, angle: f64) {
        if length < self.length {
            (self.length, self.angle) = (length, angle);
        }
    }
}

const UNREACHED: Mark = Mark { latest: None, length: f64::INFINITY, angle: 0.0 };

pub struct Marks<'a> {
    pathfinder: &'a Pathfinder<'a>,
    /// For each patch, where its marks begin, or zero.
    starts: Vec<u32>,
    all: Vec<Mark>,
}

impl<'a> Marks<'a> {
    pub fn new(pathfinder: &'a Pathfinder<'a>) -> Marks<'a> {
        let mut all = Vec::with_capacity(4096);
        all.push(UNREACHED);
        Marks { pathfinder, starts: vec![0; pathfinder.patch_numbering().0], all }
    }

    #[inline]
    pub fn get(&self, vertex: VertexId) -> &Mark {
        match self.starts[self.pathfinder.patch_numbering().1(vertex.patch)] {
            0 => &UNREACHED,
            start => &self.all[(start + vertex.index) as usize],
        }
    }

    #[inline(always)]
    pub fn get_mut(&mut self, vertex: VertexId) -> &mut Mark {
        let start = &mut self.starts[self.pathfinder.patch_numbering().1(vertex.patch)];
        if *start == 0 {
            *start = self.all.len() as u32;
            let count = self.pathfinder.patch(vertex.patch as usize).vertices.len();
            self.all.resize(self.all.len() + count, UNREACHED);
        }
        &mut self.all[(*start + vertex.index) as usize]
    }
}
