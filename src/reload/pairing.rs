//! Matches each object from one run of a module with its counterpart from another run.
//!
//! Two objects are candidates if they are under the same key in two objects that are already paired. The game or the
//! author may have put a different object there, so the most similar candidates are paired first.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ops::Range;

use rustc_hash::FxHashMap;

use crate::lua::{Heap, HeapValue, Kind, Slot, Upvalue, Value};

/// An object or a variable in the graph of values.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Node<'h> {
    Object(HeapValue<'h>),
    Variable(Upvalue<'h>),
}

/// The types of object that can be paired.
#[derive(Clone, Copy, PartialEq)]
pub enum ObjectType {
    Table,
    /// Holds the function's code id, which a new version of the function keeps.
    Function(u64),
    Behavior,
    Cutscene,
}

pub fn object_type(item: HeapValue) -> Option<ObjectType> {
    item.with(|value| match () {
        () if item.is_plain_table() => Some(ObjectType::Table),
        () if value.is(Kind::BEHAVIOR) => Some(ObjectType::Behavior),
        () if value.is(Kind::CUTSCENE) => Some(ObjectType::Cutscene),
        () => Value::code_id(value).map(ObjectType::Function),
    })
}

impl Node<'_> {
    /// Whether the node's serial is in this range.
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
    pub base: &'a Range<u64>,
    pub other: &'a Range<u64>,
    /// Pairs the upvalues of two closures that stand for the same variable.
    pub variables: &'a dyn Fn(HeapValue<'h>, HeapValue<'h>) -> Option<Vec<(Upvalue<'h>, Upvalue<'h>)>>,
}

/// Two nodes that may be paired, with the parent and key through which the base node was reached.
#[derive(Clone, Copy)]
pub struct Candidate<'h> {
    pub base: Node<'h>,
    pub other: Node<'h>,
    pub parent: Option<Node<'h>>,
    pub key: Option<HeapValue<'h>>,
}

impl<'h> Candidate<'h> {
    pub fn root(base: Node<'h>, other: Node<'h>) -> Candidate<'h> {
        Candidate { base, other, parent: None, key: None }
    }
}

/// The hash maps are used only for lookups, so the order comes from `pairs` alone.
#[derive(Default)]
pub struct Pairing<'h> {
    pub pairs: Vec<Candidate<'h>>,
    by_base: FxHashMap<Node<'h>, usize>,
    by_other: FxHashMap<Node<'h>, usize>,
}

impl<'h> Pairing<'h> {
    pub fn new(sides: &Sides<'_, 'h>, roots: Vec<Candidate<'h>>) -> Pairing<'h> {
        let mut pairing = Pairing::default();
        let mut candidates = Vec::new();
        let mut queue = BinaryHeap::new();
        let mut found = roots;
        loop {
            for candidate in found.drain(..).filter(|it| pairing.is_unpaired(it) && sides.may_pair(it)) {
                queue.push((sides.similarity(&candidate), Reverse(candidates.len())));
                candidates.push(candidate);
            }
            let Some((_, Reverse(index))) = queue.pop() else { return pairing };
            let candidate = candidates[index];
            if pairing.is_unpaired(&candidate) {
                pairing.by_base.insert(candidate.base, pairing.pairs.len());
                pairing.by_other.insert(candidate.other, pairing.pairs.len());
                pairing.pairs.push(candidate);
                found = sides.children(&candidate);
            }
        }
    }

    fn is_unpaired(&self, candidate: &Candidate<'h>) -> bool {
        !self.by_base.contains_key(&candidate.base) && !self.by_other.contains_key(&candidate.other)
    }

    pub fn pair_of_base(&self, base: Node<'h>) -> Option<&Candidate<'h>> {
        self.by_base.get(&base).map(|index| &self.pairs[*index])
    }

    pub fn other(&self, base: Node<'h>) -> Option<Node<'h>> {
        self.pair_of_base(base).map(|pair| pair.other)
    }

    pub fn base(&self, other: Node<'h>) -> Option<Node<'h>> {
        self.by_other.get(&other).map(|index| self.pairs[*index].base)
    }
}

impl<'h> Sides<'_, 'h> {
    fn may_pair(&self, candidate: &Candidate<'h>) -> bool {
        let is_alike = || match (candidate.base, candidate.other) {
            (Node::Object(base), Node::Object(other)) => match object_type(base) {
                Some(ObjectType::Function(_)) => {
                    object_type(base) == object_type(other) && (self.variables)(base, other).is_some()
                }
                base => base.is_some() && base == object_type(other),
            },
            _ => true,
        };
        candidate.base.was_made_in(self.base) && candidate.other.was_made_in(self.other) && is_alike()
    }

    /// Returns the thousandths of the base table's entries that the other table has too.
    fn similarity(&self, candidate: &Candidate<'h>) -> usize {
        let (Node::Object(base), Node::Object(other)) = (candidate.base, candidate.other) else {
            return 1000;
        };
        let entries = base.entries();
        let is_shared = |(key, value): &&(HeapValue<'h>, HeapValue<'h>)| {
            let theirs = other.get(*key);
            *value == theirs || object_type(*value).is_some_and(|base| Some(base) == object_type(theirs))
        };
        (1000 * entries.iter().filter(is_shared).count()).checked_div(entries.len()).unwrap_or(1000)
    }

    /// Returns the candidates that two paired nodes hold in the same slots.
    fn children(&self, pair: &Candidate<'h>) -> Vec<Candidate<'h>> {
        let parent = Some(pair.base);
        let objects = |base, other, key| Candidate {
            base: Node::Object(base),
            other: Node::Object(other),
            parent,
            key,
        };
        let (base, other) = match (pair.base, pair.other) {
            (Node::Object(base), Node::Object(other)) => (base, other),
            (Node::Variable(base), Node::Variable(other)) => {
                return vec![objects(base.get(), other.get(), None)];
            }
            _ => return Vec::new(),
        };
        match object_type(base) {
            Some(ObjectType::Table) => {
                let mut children = vec![objects(base.metatable(), other.metatable(), None)];
                let shift = other.length() - base.length();
                for (key, value) in
                    base.entries().into_iter().filter(|(_, value)| object_type(*value).is_some())
                {
                    children.push(objects(value, other.get(key), Some(key)));
                    // An earlier item may have been added or removed, which shifts this item.
                    if let Some(position) = key.integer().filter(|_| shift != 0) {
                        let moved = other.get(self.heap.integer(position.wrapping_add(shift)));
                        children.push(objects(value, moved, Some(key)));
                    }
                }
                children
            }
            Some(ObjectType::Function(_)) => {
                let variables = (self.variables)(base, other).unwrap_or_default().into_iter();
                // A variable belongs to no particular closure, so it starts a new path.
                variables
                    .map(|(base, other)| Candidate::root(Node::Variable(base), Node::Variable(other)))
                    .collect()
            }
            _ => vec![objects(Slot::UserValue(base).get(), Slot::UserValue(other).get(), None)],
        }
    }
}
