//! Copies a whole Lua state, including suspended coroutines, together with the Rust context that refers into it.

use std::rc::Rc;

use super::{Context, Halt, Lua, Machine, Site, kinds, memory, refs};

/// A copy of a state and its context. It keeps the state's addresses reserved, so it can outlive every `Lua`.
pub struct Snapshot<C> {
    machine: Rc<Machine>,
    memory: memory::SavedMemory,
    indices: refs::SavedIndices,
    metatables: [*mut u8; kinds::MAX_KINDS],
    halt: (Option<Halt>, Option<Site>),
    keys_numbered: u32,
    context: C,
}

impl Lua {
    /// Scripts must not be running. Every `Ref` that is to work after a restore must be inside `context`.
    pub fn snapshot<C: Context>(&self, context: &C) -> Snapshot<C> {
        let machine = &self.machine;
        assert!(
            machine.context.get().is_null() && !machine.is_paused.get(),
            "a snapshot is taken between ticks"
        );
        Snapshot {
            machine: machine.clone(),
            memory: machine.memory.save(),
            indices: machine.refs.save(),
            metatables: machine.metatables.each_ref().map(|metatable| metatable.get()),
            halt: (machine.halt.get(), machine.halted_at.borrow().clone()),
            keys_numbered: machine.vm.keys_numbered.get(),
            context: machine.refs.copy_out(|| context.copy()),
        }
    }
}

impl<C: Context> Snapshot<C> {
    /// Restores the state, and returns it with a matching context. After that, any older context of the state may only
    /// be dropped.
    pub fn restore(&self) -> (Lua, C) {
        let machine = &self.machine;
        assert!(
            machine.context.get().is_null() && !machine.is_paused.get(),
            "a snapshot is restored between ticks"
        );
        machine.refs.retire();
        // SAFETY: the copy is of this machine's memory, no script is running, and every earlier `Ref` has been retired.
        unsafe { machine.memory.restore(&self.memory) };
        machine.metatables.iter().zip(self.metatables).for_each(|(now, then)| now.set(then));
        machine.halt.set(self.halt.0);
        machine.vm.keys_numbered.set(self.keys_numbered);
        machine.halted_at.replace(self.halt.1.clone());
        let context = machine.refs.copy_in(machine, &self.indices, || self.context.copy());
        (Lua { machine: machine.clone(), state: machine.main.get() }, context)
    }

    /// The size in bytes of the copied Lua memory.
    pub fn size(&self) -> usize {
        self.memory.image.size()
    }

    /// The size in bytes of the state's arena, which the snapshot keeps alive.
    pub fn reserved(&self) -> usize {
        self.machine.memory.arena_size()
    }

    pub fn is_of_same_state(&self, other: &Snapshot<C>) -> bool {
        Rc::ptr_eq(&self.machine, &other.machine)
    }
}
