//! The three-way merge of a module's values.
//!
//! *Base* objects come from running the old top level again, and *new* objects come from running the new top level.
//! *Live* objects are in the running game. A live slot keeps its value, unless the base run and the new run gave that
//! slot different values.

use std::collections::BTreeSet;
use std::ops::Range;
use std::rc::Rc;

use glam::DVec2;
use rustc_hash::FxHashSet;

use super::pairing::{Node, ObjectType, Pairing, object_type};
use crate::lua::{Heap, HeapValue, Slot, Type, Upvalue, Value};
use crate::motion::{Motion, Path, Timer};
use crate::script::objects::Cutscene;

pub struct Merge<'h> {
    heap: &'h Heap<'h>,
    /// `to_new` maps base objects to new objects, and `to_live` maps base objects to live objects.
    to_new: Pairing<'h>,
    to_live: Pairing<'h>,
    new_serials: Range<u64>,
    /// The new objects whose references have been redirected to live objects.
    adopted: FxHashSet<Node<'h>>,
    /// The names of the fields that lead to changed values.
    pub changed_fields: BTreeSet<Rc<[u8]>>,
    /// The live variables that lead to a changed value without passing through a named field.
    pub changed_variables: Vec<Upvalue<'h>>,
    /// Each live function that was replaced in its slot, with its replacement.
    pub replaced_functions: Vec<(HeapValue<'h>, HeapValue<'h>)>,
}

/// Whether two unpaired values count as the same, because they are equal points, paths, timers or motions. Coroutines
/// and natives cannot be compared, so the game keeps its live values.
fn is_equivalent(base: Value, new: Value, are_made_by_the_runs: bool) -> bool {
    fn equal<T: PartialEq>(base: Option<T>, new: Option<T>) -> bool {
        base.is_some() && base == new
    }
    let is_opaque =
        |value: Value| value.type_of() == Type::Thread || (value.is_function() && value.code_id().is_none());
    equal(base.plain::<DVec2>(), new.plain())
        || equal(base.plain::<Timer>(), new.plain())
        || equal(base.shared::<Path>(), new.shared())
        || equal(base.shared::<Motion>(), new.shared())
        || (are_made_by_the_runs && is_opaque(base) && is_opaque(new) && base.type_of() == new.type_of())
}

impl<'h> Merge<'h> {
    pub fn new(
        heap: &'h Heap<'h>,
        to_new: Pairing<'h>,
        to_live: Pairing<'h>,
        new_serials: Range<u64>,
    ) -> Merge<'h> {
        Merge {
            heap,
            to_new,
            to_live,
            new_serials,
            adopted: FxHashSet::default(),
            changed_fields: BTreeSet::new(),
            changed_variables: Vec::new(),
            replaced_functions: Vec::new(),
        }
    }

    /// Merges every base object that has both a new and a live counterpart.
    pub fn merge_objects(&mut self) {
        for pair in self.to_new.pairs.clone() {
            match (pair.base, pair.other, self.to_live.other(pair.base)) {
                (Node::Variable(base), Node::Variable(new), Some(Node::Variable(live))) => {
                    self.merge_slot(Slot::Upvalue(live), base.get(), new.get(), Some(pair.base));
                }
                (Node::Object(base), Node::Object(new), Some(Node::Object(live))) => {
                    match object_type(base) {
                        Some(ObjectType::Table) => self.merge_table(base, new, live),
                        Some(ObjectType::Behavior | ObjectType::Cutscene) => {
                            self.merge_handle(base, new, live)
                        }
                        _ => {}
                    }
                }
                _ => {}
            }
        }
    }

    /// Whether the two runs gave the same value. Changes inside the value are merged separately.
    pub fn is_same(&self, base: HeapValue<'h>, new: HeapValue<'h>) -> bool {
        let is_new = Node::Object(new).was_made_in(&self.new_serials);
        base == new
            || self.to_new.other(Node::Object(base)) == Some(Node::Object(new))
            || base.with(|base| new.with(|new| is_equivalent(base, new, is_new)))
    }

    /// `holder` is the base node that the slot is part of.
    pub fn merge_slot(
        &mut self,
        slot: Slot<'h>,
        base: HeapValue<'h>,
        new: HeapValue<'h>,
        holder: Option<Node<'h>>,
    ) {
        if self.is_same(base, new) {
            return;
        }
        let value = self.adopt(new);
        if let Some(Node::Object(live)) = self.to_live.other(Node::Object(base))
            && live.is_function()
            && value.is_function()
        {
            self.replaced_functions.push((live, value));
        }
        if slot.get() != value {
            slot.set(value);
            self.note_change(slot, holder);
        }
    }

    fn merge_handle(&mut self, base: HeapValue<'h>, new: HeapValue<'h>, live: HeapValue<'h>) {
        self.merge_slot(
            Slot::UserValue(live),
            Slot::UserValue(base).get(),
            Slot::UserValue(new).get(),
            Some(Node::Object(base)),
        );
        if let Some(options) = new.with(Value::plain::<Cutscene>) {
            live.with(|live| live.set_plain(options));
        }
    }

    fn merge_table(&mut self, base: HeapValue<'h>, new: HeapValue<'h>, live: HeapValue<'h>) {
        let holder = Some(Node::Object(base));
        let merged_items = self.merge_resized_list(base, new, live);
        let is_merged =
            |key: HeapValue| key.integer().is_some_and(|position| merged_items.contains(&position));
        let object = |node| if let Some(Node::Object(item)) = node { Some(item) } else { None };
        for (key, value) in new.entries().into_iter().filter(|(key, _)| !is_merged(*key)) {
            let base_key = object(self.to_new.base(Node::Object(key)));
            // An object that is used only as a key cannot be matched with the live table's key, so it is skipped.
            if base_key.is_some() || !Node::Object(key).was_made_in(&self.new_serials) {
                let slot = Slot::Field(live, self.adopt(key));
                self.merge_slot(slot, base.get(base_key.unwrap_or(key)), value, holder);
            }
        }
        for (key, value) in base.entries().into_iter().filter(|(key, _)| !is_merged(*key)) {
            let in_run = |pairing: &Pairing<'h>| object(pairing.other(Node::Object(key))).unwrap_or(key);
            if new.get(in_run(&self.to_new)).is_nil() {
                self.merge_slot(Slot::Field(live, in_run(&self.to_live)), value, self.heap.nil(), holder);
            }
        }
        self.merge_slot(Slot::Metatable(live), base.metatable(), new.metatable(), holder);
    }

    /// Merges a list whose length the game has changed. Items are then matched by identity instead of by position.
    /// Returns the positions that have been merged.
    fn merge_resized_list(
        &mut self,
        base: HeapValue<'h>,
        new: HeapValue<'h>,
        live: HeapValue<'h>,
    ) -> Range<i64> {
        let heap = self.heap;
        let items = |list: HeapValue<'h>| {
            (1..=list.length()).map(|it| list.get(heap.integer(it))).collect::<Vec<_>>()
        };
        if live.length() == base.length() {
            return 0..0;
        }
        let (base_items, new_items, mut live_items) = (items(base), items(new), items(live));
        let length = live_items.len();
        let positions = 1..base_items.len().max(new_items.len()) as i64 + 1;
        let is_same = |(base, new): &(&HeapValue<'h>, &HeapValue<'h>)| self.is_same(**base, **new);
        let head = base_items.iter().zip(&new_items).take_while(is_same).count();
        let tail =
            base_items[head..].iter().rev().zip(new_items[head..].iter().rev()).take_while(is_same).count();
        let (removed, added) =
            (&base_items[head..base_items.len() - tail], &new_items[head..new_items.len() - tail]);
        if removed.is_empty() && added.is_empty() {
            return positions;
        }
        let index_of = |items: &[HeapValue<'h>], base: &HeapValue<'h>| {
            let live = self.to_live.other(Node::Object(*base)).unwrap_or(Node::Object(*base));
            items.iter().position(|item| Node::Object(*item) == live)
        };
        // The author's new items take the place of the items that they replace, or else follow the preceding item.
        let replaced = removed.iter().filter_map(|item| index_of(&live_items, item)).min();
        let after =
            || base_items[..head].iter().rev().find_map(|item| Some(index_of(&live_items, item)? + 1));
        let index = replaced.or_else(|| {
            removed.is_empty().then(|| after().unwrap_or(if tail == 0 && head > 0 { length } else { 0 }))
        });
        for item in removed {
            index_of(&live_items, item).map(|index| live_items.remove(index));
        }
        if let Some(index) = index.map(|index| index.min(live_items.len())) {
            live_items.splice(index..index, added.iter().map(|item| self.adopt(*item)));
        }
        for position in 0..length.max(live_items.len()) {
            live.set(
                heap.integer(position as i64 + 1),
                live_items.get(position).copied().unwrap_or(heap.nil()),
            );
        }
        self.note_change(Slot::Field(live, heap.integer(1)), Some(Node::Object(base)));
        positions
    }

    fn note_change(&mut self, slot: Slot<'h>, holder: Option<Node<'h>>) {
        let path: Vec<_> = std::iter::successors(holder.and_then(|it| self.to_new.pair_of_base(it)), |it| {
            self.to_new.pair_of_base(it.parent?)
        })
        .collect();
        let own_key = if let Slot::Field(_, key) = slot { Some(key) } else { None };
        let keys = own_key.into_iter().chain(path.iter().filter_map(|step| step.key));
        let names: Vec<Rc<[u8]>> = keys.filter_map(|key| key.bytes().map(Rc::from)).collect();
        let root = path.last().and_then(|root| self.to_live.other(root.base));
        match (slot, root) {
            (Slot::Upvalue(variable), _) | (_, Some(Node::Variable(variable))) if names.is_empty() => {
                self.changed_variables.push(variable)
            }
            _ => self.changed_fields.extend(names),
        }
    }

    /// The live counterpart of a new node.
    pub fn live_of(&self, new: Node<'h>) -> Option<Node<'h>> {
        self.to_live.other(self.to_new.base(new)?)
    }

    /// The new counterpart of a live node.
    pub fn new_of(&self, live: Node<'h>) -> Option<Node<'h>> {
        self.to_new.other(self.to_live.base(live)?)
    }

    /// Converts a value of the new run for use in the live world.
    pub fn adopt(&mut self, new: HeapValue<'h>) -> HeapValue<'h> {
        if let Node::Object(item) = self.adopt_node(Node::Object(new)) { item } else { new }
    }

    pub fn adopt_variable(&mut self, new: Upvalue<'h>) -> Upvalue<'h> {
        if let Node::Variable(variable) = self.adopt_node(Node::Variable(new)) { variable } else { new }
    }

    /// Returns a node's live counterpart. A node without a counterpart is kept, and all its references are redirected
    /// to live objects.
    fn adopt_node(&mut self, root: Node<'h>) -> Node<'h> {
        let mut pending = Vec::new();
        let nil = self.heap.nil();
        let mut resolve = |pending: &mut Vec<Node<'h>>, node: Node<'h>| {
            let live = self.live_of(node);
            if live.is_none() && node.was_made_in(&self.new_serials) && self.adopted.insert(node) {
                pending.push(node);
            }
            live.unwrap_or(node)
        };
        let adopted = resolve(&mut pending, root);
        while let Some(node) = pending.pop() {
            for slot in slots_of(node) {
                if let Node::Object(value) = resolve(&mut pending, Node::Object(slot.get()))
                    && value != slot.get()
                {
                    slot.set(value);
                }
                if let Slot::Field(table, key) = slot
                    && let Node::Object(live_key) = resolve(&mut pending, Node::Object(key))
                    && live_key != key
                {
                    table.set(live_key, slot.get());
                    slot.set(nil);
                }
            }
            if let Node::Object(closure) = node {
                for (index, upvalue) in closure.upvalues().into_iter().enumerate() {
                    if let Node::Variable(variable) = resolve(&mut pending, Node::Variable(upvalue)) {
                        closure.join_upvalue(index, variable);
                    }
                }
            }
        }
        adopted
    }
}

fn slots_of(node: Node) -> Vec<Slot> {
    match node {
        Node::Variable(upvalue) => vec![Slot::Upvalue(upvalue)],
        Node::Object(item) => match object_type(item) {
            Some(ObjectType::Table) => item
                .entries()
                .into_iter()
                .map(|(key, _)| Slot::Field(item, key))
                .chain([Slot::Metatable(item)])
                .collect(),
            Some(ObjectType::Behavior | ObjectType::Cutscene) => vec![Slot::UserValue(item)],
            _ => Vec::new(),
        },
    }
}
