//! Direct access to a table's array part and hash part.

use std::ffi::c_int;

use super::{BITRAS, INTEGER, NIL, Node, Payload, SAME_KEYS, SHORT_STRING, TString, TValue, Table, slice};

// SAFETY, for this whole file: callers pass a live state, or a value that is on a live stack.

/// Returns the address of a table's hash part.
#[inline]
pub unsafe fn fields(table: TValue) -> *const u8 {
    unsafe { (*table.value_.gc.cast::<Table>()).node.cast() }
}

/// Looks up a short string in a table. Short strings are interned, so comparing addresses is enough.
#[inline(always)]
pub unsafe fn field(table: TValue, name: TValue) -> TValue {
    unsafe {
        let table = table.value_.gc.cast::<Table>();
        let name = name.value_.gc;
        let start = (*name.cast::<TString>()).hash as usize & ((1 << (*table).lsizenode) - 1);
        let mut node = (*table).node.add(start);
        while (*node).key_tt != SHORT_STRING || (*node).key_val.gc != name {
            match (*node).next {
                0 => return TValue::NIL,
                next => node = node.offset(next as isize),
            }
        }
        let value = TValue { value_: (*node).value_, tt_: (*node).tt_ };
        if value.is_empty() { TValue::NIL } else { value }
    }
}

/// Returns the start of a table's array part, or an empty slice if the table has a metatable. The table must not change
/// while the slice is used.
#[inline(always)]
pub unsafe fn bare_array<'a>(table: TValue) -> &'a [TValue] {
    unsafe {
        let Table { alimit, array, metatable, .. } = *table.value_.gc.cast::<Table>();
        if alimit == 0 || !metatable.is_null() {
            &[]
        } else {
            std::slice::from_raw_parts(array, alimit as usize)
        }
    }
}

/// Iterates over the keys in a table's hash part. The table must not change during the iteration.
pub unsafe fn field_keys(table: TValue) -> impl Iterator<Item = TValue> {
    let nodes = unsafe {
        let table = table.value_.gc.cast::<Table>();
        std::slice::from_raw_parts((*table).node, 1 << (*table).lsizenode)
    };
    nodes
        .iter()
        .filter(|node| node.tt_ & 15 != NIL)
        .map(|node| TValue { value_: node.key_val, tt_: node.key_tt })
}

/// Estimates how many keys a table has room for.
pub unsafe fn capacity(table: TValue) -> usize {
    let Table { alimit, lsizenode, .. } = unsafe { &*table.value_.gc.cast::<Table>() };
    *alimit as usize + (1 << lsizenode)
}

/// Marks the table, and returns whether it was already marked. Lua clears the mark when a script adds a key.
pub unsafe fn mark_keys(table: TValue) -> bool {
    let flags = unsafe { &mut (*table.value_.gc.cast::<Table>()).flags };
    std::mem::replace(flags, *flags | SAME_KEYS) & SAME_KEYS != 0
}

#[inline]
unsafe fn array<'a>(table: TValue) -> &'a [TValue] {
    let Table { flags, alimit, array, .. } = unsafe { &*table.value_.gc.cast::<Table>() };
    let length = if flags & BITRAS == 0 || *alimit == 0 { *alimit } else { alimit.next_power_of_two() };
    unsafe { slice(*array, length as c_int) }
}

/// How many keys a table has.
pub unsafe fn key_count(table: TValue) -> usize {
    unsafe { array(table).iter().filter(|item| !item.is_empty()).count() + field_keys(table).count() }
}

/// Returns the first key and value at or after slot `start`, and the slot to continue from. Slots are numbered through
/// the array part and then through the hash part.
#[inline]
pub unsafe fn entry_from(table: TValue, start: usize) -> Option<(TValue, TValue, usize)> {
    let (array, header) = unsafe { (array(table), &*table.value_.gc.cast::<Table>()) };
    if let Some(index) = (start..array.len()).find(|index| !array[*index].is_empty()) {
        return Some((
            TValue { value_: Payload { i: index as i64 + 1 }, tt_: INTEGER },
            array[index],
            index + 1,
        ));
    }
    let nodes = unsafe { std::slice::from_raw_parts(header.node, 1 << header.lsizenode) };
    let index =
        (start.saturating_sub(array.len())..nodes.len()).find(|index| nodes[*index].tt_ & 15 != NIL)?;
    let Node { value_, tt_, key_tt, key_val, .. } = nodes[index];
    Some((TValue { value_: key_val, tt_: key_tt }, TValue { value_, tt_ }, array.len() + index + 1))
}
