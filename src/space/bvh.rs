//! A bounding volume hierarchy that is built once.

use glam::DVec2;

use super::Bounds;

#[derive(Clone, Copy)]
pub enum NodeKind {
    Item(usize),
    Children([usize; 2]),
}

/// The first node is the root.
#[derive(Default)]
pub struct Bvh {
    /// An inner node stores the index of its second child, and its first child is the next node. A leaf
    /// stores zero and its item.
    nodes: Vec<(Bounds, u32, u32)>,
}

impl Bvh {
    /// Items are numbered in the order given.
    pub fn new(boxes: impl IntoIterator<Item = Bounds>) -> Bvh {
        let mut items: Vec<(Bounds, u32)> = boxes.into_iter().zip(0..).collect();
        let mut tree = Bvh { nodes: Vec::with_capacity(2 * items.len()) };
        tree.build(&mut items);
        tree
    }

    fn build(&mut self, items: &mut [(Bounds, u32)]) {
        let Some(bounds) = items.iter().map(|item| item.0).reduce(|all, next| all.union(next)) else {
            return;
        };
        let index = self.nodes.len();
        self.nodes.push((bounds, 0, items[0].1));
        if items.len() > 1 {
            let half = items.len() / 2;
            let axis = usize::from(bounds.size().y > bounds.size().x);
            let middle = |item: &(Bounds, u32)| item.0.min[axis] + item.0.max[axis];
            items.select_nth_unstable_by(half, |a, b| middle(a).total_cmp(&middle(b)).then(a.1.cmp(&b.1)));
            self.build(&mut items[..half]);
            self.nodes[index].1 = self.nodes.len() as u32;
            self.build(&mut items[half..]);
        }
    }

    pub fn is_empty(&self) -> bool {
        self.nodes.is_empty()
    }

    #[inline]
    pub fn node(&self, index: usize) -> (&Bounds, NodeKind) {
        match &self.nodes[index] {
            (bounds, 0, item) => (bounds, NodeKind::Item(*item as usize)),
            (bounds, second, _) => (bounds, NodeKind::Children([index + 1, *second as usize])),
        }
    }

    /// Returns whether `test` is true for any item. A subtree is skipped if its box fails `filter`.
    #[inline]
    pub fn any(&self, filter: impl Fn(&Bounds) -> bool, mut test: impl FnMut(usize) -> bool) -> bool {
        let mut stack = [0u32; 40];
        let mut count = usize::from(!self.is_empty());
        while count > 0 {
            count -= 1;
            let mut index = stack[count] as usize;
            while let (bounds, kind) = self.node(index)
                && filter(bounds)
            {
                match kind {
                    NodeKind::Item(item) if test(item) => return true,
                    NodeKind::Item(_) => break,
                    NodeKind::Children([first, second]) => {
                        stack[count] = second as u32;
                        count += 1;
                        index = first;
                    }
                }
            }
        }
        false
    }

    #[inline]
    pub fn for_each_intersecting(&self, area: &Bounds, mut visit: impl FnMut(usize)) {
        self.any(
            |bounds| bounds.intersects(area),
            |item| {
                visit(item);
                false
            },
        );
    }

    /// Visits the nodes depth first, starting with the child that is nearer to `from`. `enter` gets each
    /// node's box, and the item if the node is a leaf. It returns whether to visit the node's children.
    #[inline]
    pub fn visit_nearest_first(&self, from: DVec2, mut enter: impl FnMut(&Bounds, Option<usize>) -> bool) {
        let mut stack = [0u32; 40];
        let mut count = usize::from(!self.is_empty());
        while count > 0 {
            count -= 1;
            match self.node(stack[count] as usize) {
                (bounds, NodeKind::Item(item)) => _ = enter(bounds, Some(item)),
                (bounds, NodeKind::Children(children)) if enter(bounds, None) => {
                    let [first, second] =
                        children.map(|it| self.nodes[it].0.nearest(from).distance_squared(from));
                    let near = usize::from(second < first);
                    stack[count] = children[1 - near] as u32;
                    stack[count + 1] = children[near] as u32;
                    count += 2;
                }
                _ => {}
            }
        }
    }
}
