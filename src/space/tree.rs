//! A tree of boxes that is built once, for searches that pass over whole branches.

use glam::DVec2;

use super::Bounds;

#[derive(Clone, Copy)]
pub enum Below {
    Item(usize),
    Branches([usize; 2]),
}

/// The first node is the root.
#[derive(Default)]
pub struct Tree {
    /// Each with its second branch, the first being the next node; or with zero and its item.
    nodes: Vec<(Bounds, u32, u32)>,
}

impl Tree {
    /// Items are numbered in the order given.
    pub fn new(boxes: impl IntoIterator<Item = Bounds>) -> Tree {
        let mut items: Vec<(Bounds, u32)> = boxes.into_iter().zip(0..).collect();
        let mut tree = Tree { nodes: Vec::with_capacity(2 * items.len()) };
        tree.grow(&mut items);
        tree
    }

    fn grow(&mut self, items: &mut [(Bounds, u32)]) {
        let Some(bounds) = items.iter().map(|item| item.0).reduce(|all, next| all.with(next)) else { return };
        let place = self.nodes.len();
        self.nodes.push((bounds, 0, items[0].1));
        if items.len() > 1 {
            let (half, axis) = (items.len() / 2, usize::from(bounds.size().y > bounds.size().x));
            let middle = |item: &(Bounds, u32)| item.0.min[axis] + item.0.max[axis];
            items.select_nth_unstable_by(half, |a, b| middle(a).total_cmp(&middle(b)).then(a.1.cmp(&b.1)));
            self.grow(&mut items[..half]);
            self.nodes[place].1 = self.nodes.len() as u32;
            self.grow(&mut items[half..]);
        }
    }

    pub fn is_empty(&self) -> bool {
        self.nodes.is_empty()
    }

    #[inline]
    pub fn node(&self, place: usize) -> (&Bounds, Below) {
        match &self.nodes[place] {
            (bounds, 0, item) => (bounds, Below::Item(*item as usize)),
            (bounds, second, _) => (bounds, Below::Branches([place + 1, *second as usize])),
        }
    }

    /// Whether `test` holds for any item whose box is `wanted`, as are all the boxes above it.
    #[inline]
    pub fn any(&self, wanted: impl Fn(&Bounds) -> bool, mut test: impl FnMut(usize) -> bool) -> bool {
        let (mut later, mut count) = ([0u32; 40], usize::from(!self.is_empty()));
        while count > 0 {
            count -= 1;
            let mut place = later[count] as usize;
            while let (bounds, below) = self.node(place)
                && wanted(bounds)
            {
                match below {
                    Below::Item(item) if test(item) => return true,
                    Below::Item(_) => break,
                    Below::Branches([first, second]) => {
                        (place, later[count], count) = (first, second as u32, count + 1)
                    }
                }
            }
        }
        false
    }

    #[inline]
    pub fn each_meeting(&self, area: &Bounds, mut visit: impl FnMut(usize)) {
        self.any(
            |bounds| bounds.meets(area),
            |item| {
                visit(item);
                false
            },
        );
    }

    /// Visits boxes from a point outward. `enter` gets each with its item if it has one, and says whether to go below it.
    #[inline]
    pub fn spread(&self, from: DVec2, mut enter: impl FnMut(&Bounds, Option<usize>) -> bool) {
        let (mut later, mut count) = ([0u32; 40], usize::from(!self.is_empty()));
        while count > 0 {
            count -= 1;
            match self.node(later[count] as usize) {
                (bounds, Below::Item(item)) => _ = enter(bounds, Some(item)),
                (bounds, Below::Branches(branches)) if enter(bounds, None) => {
                    let [first, second] =
                        branches.map(|it| self.nodes[it].0.nearest(from).distance_squared(from));
                    let near = usize::from(second < first);
                    (later[count], later[count + 1]) = (branches[1 - near] as u32, branches[near] as u32);
                    count += 2;
                }
                _ => {}
            }
        }
    }
}
