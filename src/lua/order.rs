//! A deterministic order for table keys of every type: list positions first, then other plain values by value, then
//! objects by creation order.

use std::cmp::Ordering;
use std::convert::Infallible;

use super::layout::{self, TValue};
use super::memory::stamp;
use super::{Lua, Table, Value};

#[derive(PartialEq, PartialOrd)]
enum Rank<'a> {
    Position(i64),
    Integer(i64),
    Float(f64),
    Text(&'a [u8]),
    Flag(bool),
    Library(usize),
    Object(u64),
}

impl Lua {
    /// The slot's value must stay alive while the rank is used.
    #[inline(always)]
    unsafe fn rank<'a>(&self, slot: TValue) -> Rank<'a> {
        // SAFETY: each arm reads the payload that its tag names.
        unsafe {
            match slot.tt_ {
                layout::INTEGER if slot.value_.i > 0 => Rank::Position(slot.value_.i),
                layout::INTEGER => Rank::Integer(slot.value_.i),
                layout::FLOAT => Rank::Float(slot.value_.n),
                layout::SHORT_STRING | layout::LONG_STRING => Rank::Text(layout::bytes(slot)),
                layout::LIGHT_FUNCTION => {
                    let index = self
                        .machine
                        .library
                        .borrow()
                        .iter()
                        .position(|known| *known == slot.value_.gc.addr());
                    Rank::Library(index.unwrap_or(usize::MAX))
                }
                tag if tag & layout::COLLECTABLE != 0 => Rank::Object(stamp(layout::block(slot)).read()),
                tag => Rank::Flag(tag == layout::TRUE),
            }
        }
    }

    pub(super) fn list_library(&self) {
        let note = |value: Value| {
            let slot = value.slot();
            // SAFETY: the tag says that the payload is a function's address.
            self.machine
                .library
                .borrow_mut()
                .extend((slot.tt_ == layout::LIGHT_FUNCTION).then(|| unsafe { slot.value_.gc.addr() }));
            Ok::<(), Infallible>(())
        };
        let Ok(()) = self.scope(|| {
            self.push_globals().try_for_each(|_, global| {
                global.table().map_or(Ok(()), |library| library.try_for_each(|_, value| note(value)))
            })
        });
    }
}

#[inline(always)]
fn compare(a: &Rank, b: &Rank) -> Ordering {
    match (a, b) {
        // Keys are usually short and differ early, so a loop is faster than a call to `memcmp`.
        (Rank::Text(a), Rank::Text(b)) => a.iter().cmp(b.iter()),
        _ => a.partial_cmp(b).unwrap_or(Ordering::Equal),
    }
}

impl Value<'_> {
    pub fn comes_before(self, other: Value) -> bool {
        assert!(self.lua.state == other.lua.state);
        // SAFETY: both values are on the stack.
        unsafe { self.lua.rank(self.slot()) < self.lua.rank(other.slot()) }
    }
}

// SAFETY, for the ranks below: each rank is for a key of a table on the stack. Nothing is allocated in Lua while the
// ranks are used, so not even a weak table loses a key.
impl<'a> Table<'a> {
    /// Whether the table is too large to scan quickly, and has gained no key since the last call.
    pub fn is_large_and_unchanged(self) -> bool {
        let table = self.0.slot();
        table.tt_ == layout::TABLE && unsafe { layout::capacity(table) > 64 && layout::mark_keys(table) }
    }

    /// Whether the table has no keys at all.
    pub fn is_empty(self) -> bool {
        self.try_for_each_unordered(|_, _| Err(())).is_ok()
    }

    /// Pushes the first key, or nil.
    pub fn first_key(self) -> Value<'a> {
        let lua = self.0.lua;
        let first = lua.push_nil();
        // If the array part has any items, Lua's own first key is the smallest of their positions.
        let _ = self.try_for_each_unordered(|key, _| {
            first.replace_with(key);
            Err(())
        });
        if !first.is_nil() {
            let keys = unsafe { layout::field_keys(self.0.slot()) }.chain([first.slot()]);
            let smallest = keys.map(|key| (unsafe { lua.rank(key) }, key)).min_by(|a, b| compare(&a.0, &b.0));
            let smallest = smallest.map_or(first.slot(), |(_, key)| key);
            lua.scope(|| first.replace_with(lua.push_slot(smallest.tt_, smallest.value_)));
        }
        first
    }

    /// Pushes a sorted list of the keys that come after `after`, or of all keys if `after` is nil.
    pub fn keys_after(self, after: Value) -> Table<'a> {
        let lua = self.0.lua;
        let mut count = 0;
        // The keys are first copied to a new list, which keeps them alive while they are sorted.
        let list = lua.push_table();
        let Ok(()) = self.try_for_each_unordered(|key, _| {
            if after.is_nil() || after.comes_before(key) {
                count += 1;
                list.set_item(count, key);
            }
            Ok::<(), Infallible>(())
        });
        let slots = (1..=count).map(|position| lua.scope(|| list.item(position).slot()));
        let mut ranked: Vec<(Rank, TValue)> = slots.map(|slot| (unsafe { lua.rank(slot) }, slot)).collect();
        ranked.sort_by(|a, b| compare(&a.0, &b.0));
        for (position, (_, slot)) in (1..).zip(ranked) {
            lua.scope(|| list.set_item(position, lua.push_slot(slot.tt_, slot.value_)));
        }
        list
    }

    /// Visits each key and value in order.
    pub fn for_each(self, mut visit: impl FnMut(Value<'a>, Value<'a>)) {
        let Ok(()) = self.try_for_each(|key, value| {
            visit(key, value);
            Ok::<(), Infallible>(())
        });
    }

    /// Visits each key and value in order, and stops at the first error.
    pub fn try_for_each<E>(
        self,
        mut visit: impl FnMut(Value<'a>, Value<'a>) -> Result<(), E>,
    ) -> Result<(), E> {
        let lua = self.0.lua;
        if self.is_empty() {
            return Ok(());
        }
        lua.scope(|| {
            let keys = self.keys_after(lua.push_nil());
            (1..=keys.len()).try_for_each(|position| {
                lua.scope(|| {
                    let key = keys.item(position);
                    self.get_at(key).non_nil().map_or(Ok(()), |value| visit(key, value))
                })
            })
        })
    }
}
