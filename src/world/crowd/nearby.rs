//! Which agents of a crowd may be neighbours in one tick.

use super::agent::Agent;
use crate::space::{Bounds, each_pair};

pub struct Nearby {
    /// For each agent, where its list ends in `others`.
    ends: Vec<u32>,
    others: Vec<u32>,
}

impl Nearby {
    pub fn new(agents: &[Agent]) -> Nearby {
        let boxes: Vec<_> =
            agents.iter().map(|it| (Bounds::around([it.pos]).grown(it.neighbour_range), true)).collect();
        let mut pairs = Vec::with_capacity(4 * agents.len());
        let mut ends = vec![0; agents.len()];
        each_pair(&boxes, |one, other| {
            pairs.push([one as u32, other as u32]);
            ends[one] += 1;
            ends[other] += 1;
        });
        // Each count becomes the start of its list, and then moves to the end as the list is filled.
        let total = ends.iter_mut().fold(0, |start, count| start + std::mem::replace(count, start));
        let mut others = vec![0; total as usize];
        for [one, other] in pairs {
            for (own, theirs) in [(one, other), (other, one)] {
                others[ends[own as usize] as usize] = theirs;
                ends[own as usize] += 1;
            }
        }
        Nearby { ends, others }
    }

    /// Returns the indices of the other agents, in an arbitrary order.
    pub fn of(&self, index: usize) -> impl Iterator<Item = usize> {
        let start = index.checked_sub(1).map_or(0, |before| self.ends[before]);
        self.others[start as usize..self.ends[index] as usize].iter().map(|other| *other as usize)
    }
}
