//! Reads a value without going through the stack, for fast paths.

use std::marker::PhantomData;

use super::layout::{self, TValue};
use super::memory::{SERIAL_BITS, stamp};
use super::{Kind, Plain};

/// A value that stays alive for `'a`. Lua must not run during that lifetime.
#[derive(Clone, Copy)]
pub struct Operand<'a>(TValue, PhantomData<&'a ()>);

// SAFETY, for the reads below: each follows a check of the value's tag or stamp.
impl<'a> Operand<'a> {
    #[inline(always)]
    pub(super) unsafe fn new(slot: TValue) -> Operand<'a> {
        Operand(slot, PhantomData)
    }

    #[inline(always)]
    pub(super) fn slot(self) -> TValue {
        self.0
    }

    #[inline(always)]
    pub fn number(self) -> Option<f64> {
        match self.0 {
            TValue { tt_: layout::FLOAT, value_ } => Some(unsafe { value_.n }),
            TValue { tt_: layout::INTEGER, value_ } => Some(unsafe { value_.i } as f64),
            _ => None,
        }
    }

    #[inline(always)]
    pub fn bytes(self) -> Option<&'a [u8]> {
        matches!(self.0.tt_, layout::SHORT_STRING | layout::LONG_STRING)
            .then(|| unsafe { layout::bytes(self.0) })
    }

    /// Like `bytes`, for a string that is short enough to be a field's name.
    #[inline(always)]
    pub fn name(self) -> Option<&'a [u8]> {
        (self.0.tt_ == layout::SHORT_STRING).then(|| unsafe { layout::bytes(self.0) })
    }

    /// Returns the stamp without its kind bits, if the value is of this kind. For a table with an id, that is the id.
    #[inline(always)]
    pub fn id_as(self, kind: Kind) -> Option<u64> {
        let stamp = (self.0.tt_ == kind.tag()).then(|| unsafe { stamp(self.0.value_.gc).read() })?;
        (stamp >> SERIAL_BITS == kind.number()).then_some(stamp & ((1 << SERIAL_BITS) - 1))
    }

    #[inline(always)]
    pub fn plain<T: Plain>(self) -> Option<T> {
        const { assert!(!T::HAS_USER_VALUE) };
        self.id_as(Kind::plain::<T>())
            .map(|_| unsafe { layout::contents(self.0).cast::<T>().read_unaligned() })
    }

    /// Returns the first two items of a list that has no metatable, if both are in its array part.
    #[inline(always)]
    pub fn first_two(self) -> Option<[Operand<'a>; 2]> {
        let items = (self.0.tt_ == layout::TABLE).then(|| unsafe { layout::bare_array(self.0) })?;
        items.first_chunk().map(|two| two.map(|item| Operand(item, PhantomData)))
    }
}
