//! Runs a module's old and new top level again, to learn which values the author has changed.
//!
//! Both runs see the same world, and their writes are undone. So a value that comes from the game or from random
//! numbers is the same in both runs.

use std::collections::BTreeMap;
use std::ops::Range;

use rustc_hash::FxHashMap;

use super::closures::Script;
use super::diff::Variable;
use super::merge::Merge;
use super::pairing::{Candidate, Node, Pairing, Sides};
use crate::lua::{Contents, Heap, HeapValue, Slot, Upvalue, Write};
use crate::script::Host;
use crate::script::objects::modules;
use crate::script::scheduler::{self, CallFrame, TaskContext};

/// Retake's internal tables. Writes to these tables are not undone.
const BOOKKEEPING: [&str; 4] = ["loaded", "paths", "shown", "traversals"];

/// The result of one run of a top level.
pub struct Rerun<'h> {
    value: HeapValue<'h>,
    /// The run's writes to objects that already existed. These writes have been undone.
    writes: Vec<Write<'h>>,
    pub serials: Range<u64>,
    /// The files that this run was the first to require.
    loaded: Vec<String>,
    pub has_effects: bool,
}

/// Records the current values in every table and upvalue.
pub fn contents<'h>(host: &Host, heap: &'h Heap<'h>) -> Contents<'h> {
    let lua = heap.lua();
    let own = BOOKKEEPING.map(|name| lua.scope(|| heap.value(host.push_bundled(lua, name))));
    heap.contents(heap.tables().into_iter().filter(|table| !own.contains(table)).collect())
}

/// Runs a module's chunk. `before` is the heap's contents before the run. On an error, returns `None` and leaves the
/// error on the stack.
pub fn run<'h>(
    host: &mut Host,
    heap: &'h Heap<'h>,
    before: &Contents<'h>,
    file: &str,
    chunk: HeapValue<'h>,
    shows_output: bool,
) -> Option<Rerun<'h>> {
    let lua = heap.lua();
    let module = &host.objects.modules.all[file];
    let name = module.names.first().cloned().unwrap_or_default();
    let latest_load = host.objects.modules.all.values().map(|module| module.order).max();
    let random = host.world.random.clone();
    let garbage = host.objects.garbage.clone();
    let earlier_output = (!shows_output).then(|| host.services.take_output());
    let first_serial = heap.latest_serial() + 1;

    lua.start_timeout(host.services.clock);
    let result = chunk.push();
    let frame = CallFrame::new(None, TaskContext::default(), Some("a file that is being required"));
    let (outcome, _) =
        scheduler::in_frame(host, lua, frame, |host| modules::run_chunk(host, result, file, &name));

    host.world.random = random;
    host.objects.garbage = garbage;
    earlier_output.into_iter().for_each(|output| host.services.set_output(output));
    let writes = before.writes();
    writes.iter().for_each(|write| write.slot.set(write.old));
    let has_effects = outcome.ok().filter(|_| host.exit.is_none())?;
    let value = heap.value(result);
    lua.truncate(result.index() - 1);
    let loaded = host.objects.modules.all.iter().filter(|(_, module)| Some(module.order) > latest_load);
    let loaded = loaded.map(|(file, _)| file.clone()).collect();
    Some(Rerun { value, writes, serials: first_serial..heap.latest_serial() + 1, loaded, has_effects })
}

/// The result of merging a module.
pub struct Merged<'h> {
    pub merge: Merge<'h>,
    /// The new run's top-level variables.
    pub variables: BTreeMap<Variable, Upvalue<'h>>,
    /// Whether the module now returns a different value, rather than the old value with changes inside.
    pub is_replaced: bool,
}

/// Applies the differences between the base run and the new run to the live module. Live objects have serials less than
/// `below`, and both runs' objects do not.
#[expect(clippy::mutable_key_type, reason = "the hash reads the Lua value, and not the heap's cells")]
pub fn merge<'h>(
    host: &mut Host,
    heap: &'h Heap<'h>,
    script: &Script<'h>,
    [base, new]: [&Rerun<'h>; 2],
    below: u64,
) -> Merged<'h> {
    let lua = heap.lua();
    let value_of = |host: &Host, file: &str| {
        lua.scope(|| {
            heap.value(
                lua.push_optional(host.objects.modules.all[file].value.as_ref(), |it| lua.push_ref(it)),
            )
        })
    };
    let base_writes: FxHashMap<Slot, HeapValue> =
        base.writes.iter().map(|write| (write.slot, write.new)).collect();
    let new_writes: FxHashMap<Slot, HeapValue> =
        new.writes.iter().map(|write| (write.slot, write.new)).collect();
    let live_serials = 0..below;
    let base_variables = script.old.variables(heap, &script.diff.old, &base.serials);
    let live_variables = script.old.variables(heap, &script.diff.old, &live_serials);
    let variables = script.new.variables(heap, &script.diff.new, &new.serials);

    let pair_with = |serials,
                     value,
                     written: &dyn Fn(Slot<'h>) -> HeapValue<'h>,
                     variable: &dyn Fn(Variable) -> Option<Upvalue<'h>>| {
        let mut roots = vec![Candidate::root(Node::Object(base.value), Node::Object(value))];
        roots.extend(base.writes.iter().map(|write| Candidate {
            key: if let Slot::Field(_, key) = write.slot { Some(key) } else { None },
            ..Candidate::root(Node::Object(write.new), Node::Object(written(write.slot)))
        }));
        roots.extend(base_variables.iter().filter_map(|(name, own)| {
            Some(Candidate::root(Node::Variable(*own), Node::Variable(variable(*name)?)))
        }));
        let variables = &|old, new| script.shared_variables(old, new);
        Pairing::new(&Sides { heap, base: &base.serials, other: serials, variables }, roots)
    };
    let to_new = pair_with(
        &new.serials,
        new.value,
        &|slot| new_writes.get(&slot).copied().unwrap_or(heap.nil()),
        &|old| variables.get(&script.diff.new_variable(old)?).copied(),
    );
    let to_live = pair_with(&live_serials, value_of(host, &script.file), &Slot::get, &|old| {
        live_variables.get(&old).copied()
    });

    let mut merge = Merge::new(heap, to_new, to_live, new.serials.clone());
    merge.merge_objects();
    for write in &new.writes {
        merge.merge_slot(
            write.slot,
            base_writes.get(&write.slot).copied().unwrap_or(write.old),
            write.new,
            None,
        );
    }
    for write in base.writes.iter().filter(|write| !new_writes.contains_key(&write.slot)) {
        // A write that changes nothing cannot be detected. So the slot is cleared only if the old text wrote an object
        // that it had created, since that write has certainly gone.
        let is_made = Node::Object(write.new).was_made_in(&base.serials);
        merge.merge_slot(write.slot, write.new, if is_made { heap.nil() } else { write.slot.get() }, None);
    }
    // A file that was split off from this module must now return the live objects.
    for file in &new.loaded {
        let value = merge.adopt(value_of(host, file));
        value.with(|value| modules::set_module(host, lua, file, value));
    }
    let is_replaced = !merge.is_same(base.value, new.value);
    if is_replaced {
        let value = merge.adopt(new.value);
        value.with(|value| {
            modules::set_module(
                host,
                lua,
                &script.file,
                value.non_nil().unwrap_or_else(|| lua.push_bool(true)),
            )
        });
    }
    Merged { merge, variables, is_replaced }
}
