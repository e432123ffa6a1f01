//! Finding, for each object that one run of a module made, the object that stands for it in another run.
//!
//! Two objects are candidates if they are found under the same key of two objects that are paired. The game or the author
//! may have put another object there, so the most similar candidates are paired first.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ops::Range;

use rustc_hash::FxHashMap;

use crate::lua::{Heap, Item, Kind, Slot, Upvalue, Value};

/// Something that holds values.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Node<'h> {
    Object(Item<'h>),
    Variable(Upvalue<'h>),
}

/// The objects that can be paired.
#[derive(Clone, Copy, PartialEq)]
pub enum Shape {
    Table,
    /// With the id of its code, which a new version of the function keeps.
    Function(u64),
    Behavior,
    Cutscene,
}

pub fn shape(item: Item) -> Option<Shape> {
    item.with(|value| match () {
        () if item.is_plain_table() => Some(Shape::Table),
        () if value.is(Kind::BEHAVIOR) => Some(Shape::Behavior),
        () if value.is(Kind::CUTSCENE) => Some(Shape::Cutscene),
        () => Value::code_id(value).map(Shape::Function),
    })
}

impl Node<'_> {
    /// Whether it was made while the heap's serials were in this range.
    pub fn was_made_in(self, serials: &Range<u64>) -> bool {
        let serial = match self {
            Node::Object(item) => item.serial().filter(|_| item.bytes().is_none()),
            Node::Variable(upvalue) => Some(upvalue.serial()),
        };
        serial.is_some_and(|serial| serials.contains(&serial))
    }
}

/// The two runs whose objects are paired.
pub struct Sides<'a, 'h> {
    pub heap: &'h Heap<'h>,
    /// The serials of each run's objects.
    pub own: &'a Range<u64>,
    pub other: &'a Range<u64>,
    /// The upvalues of two closures that are the same variables.
    pub variables: &'a dyn Fn(Item<'h>, Item<'h>) -> Option<Vec<(Upvalue<'h>, Upvalue<'h>)>>,
}

/// Two nodes that may be paired, and how the first was reached.
#[derive(Clone, Copy)]
pub struct Candidate<'h> {
    pub own: Node<'h>,
    pub other: Node<'h>,
    pub parent: Option<Node<'h>>,
    pub key: Option<Item<'h>>,
}

impl<'h> Candidate<'h> {
    pub fn root(own: Node<'h>, other: Node<'h>) -> Candidate<'h> {
        Candidate { own, other, parent: None, key: None }
    }
}

/// The maps are only looked things up in. `pairs` gives the order.
#[derive(Default)]
pub struct Pairing<'h> {
    pub pairs: Vec<Candidate<'h>>,
    by_own: FxHashMap<Node<'h>, usize>,
    by_other: FxHashMap<Node<'h>, usize>,
}

impl<'h> Pairing<'h> {
    pub fn new(sides: &Sides<'_, 'h>, roots: Vec<Candidate<'h>>) -> Pairing<'h> {
        let mut pairing = Pairing::default();
        let mut candidates = Vec::new();
        let mut queue = BinaryHeap::new();
        let mut found = roots;
        loop {
            for candidate in found.drain(..).filter(|it| pairing.is_open(it) && sides.may_pair(it)) {
                queue.push((sides.similarity(&candidate), Reverse(candidates.len())));
                candidates.push(candidate);
            }
            let Some((_, Reverse(place))) = queue.pop() else { return pairing };
            let candidate = candidates[place];
            if pairing.is_open(&candidate) {
                pairing.by_own.insert(candidate.own, pairing.pairs.len());
                pairing.by_other.insert(candidate.other, pairing.pairs.len());
                pairing.pairs.push(candidate);
                found = sides.children(&candidate);
            }
        }
    }

    fn is_open(&self, candidate: &Candidate<'h>) -> bool {
        !self.by_own.contains_key(&candidate.own) && !self.by_other.contains_key(&candidate.other)
    }

    pub fn of_own(&self, own: Node<'h>) -> Option<&Candidate<'h>> {
        self.by_own.get(&own).map(|place| &self.pairs[*place])
    }

    pub fn other(&self, own: Node<'h>) -> Option<Node<'h>> {
        self.of_own(own).map(|pair| pair.other)
    }

    pub fn own(&self, other: Node<'h>) -> Option<Node<'h>> {
        self.by_other.get(&other).map(|place| self.pairs[*place].own)
    }
}

impl<'h> Sides<'_, 'h> {
    fn may_pair(&self, candidate: &Candidate<'h>) -> bool {
        let is_alike = || match (candidate.own, candidate.other) {
            (Node::Object(own), Node::Object(other)) => match shape(own) {
                Some(Shape::Function(_)) => {
                    shape(own) == shape(other) && (self.variables)(own, other).is_some()
                }
                own => own.is_some() && own == shape(other),
            },
            _ => true,
        };
        candidate.own.was_made_in(self.own) && candidate.other.was_made_in(self.other) && is_alike()
    }

    /// Of two tables, the thousandths of the first one's entries that the second has too.
    fn similarity(&self, candidate: &Candidate<'h>) -> usize {
        let (Node::Object(own), Node::Object(other)) = (candidate.own, candidate.other) else { return 1000 };
        let entries = own.entries();
        let is_shared = |(key, value): &&(Item<'h>, Item<'h>)| {
            let theirs = other.get(*key);
            *value == theirs || shape(*value).is_some_and(|own| Some(own) == shape(theirs))
        };
        (1000 * entries.iter().filter(is_shared).count()).checked_div(entries.len()).unwrap_or(1000)
    }

    /// What two paired nodes hold in the same places.
    fn children(&self, pair: &Candidate<'h>) -> Vec<Candidate<'h>> {
        let parent = Some(pair.own);
        let objects =
            |own, other, key| Candidate { own: Node::Object(own), other: Node::Object(other), parent, key };
        let (own, other) = match (pair.own, pair.other) {
            (Node::Object(own), Node::Object(other)) => (own, other),
            (Node::Variable(own), Node::Variable(other)) => {
                return vec![objects(own.get(), other.get(), None)];
            }
            _ => return Vec::new(),
        };
        match shape(own) {
            Some(Shape::Table) => {
                let mut children = vec![objects(own.metatable(), other.metatable(), None)];
                let shift = other.length() - own.length();
                for (key, value) in own.entries().into_iter().filter(|(_, value)| shape(*value).is_some()) {
                    children.push(objects(value, other.get(key), Some(key)));
                    // An item may have been added or removed before it.
                    if let Some(position) = key.integer().filter(|_| shift != 0) {
                        let moved = other.get(self.heap.integer(position.wrapping_add(shift)));
                        children.push(objects(value, moved, Some(key)));
                    }
                }
                children
            }
            Some(Shape::Function(_)) => {
                let variables = (self.variables)(own, other).unwrap_or_default().into_iter();
                // A variable belongs to no closure in particular, so the way to it starts afresh.
                variables
                    .map(|(own, other)| Candidate::root(Node::Variable(own), Node::Variable(other)))
                    .collect()
            }
            _ => vec![objects(Slot::Held(own).get(), Slot::Held(other).get(), None)],
        }
    }
}
