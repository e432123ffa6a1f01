//! Decodes a compiled function's instructions. `lopcodes.h` in Lua's source describes their format.

use super::code::{Constant, Function};
use super::{Lua, Operand, layout};

const LOADK: u32 = 3;
const GETUPVAL: u32 = 9;
const SETUPVAL: u32 = 10;
const GETTABUP: u32 = 11;
const GETFIELD: u32 = 14;
const SETTABUP: u32 = 15;
const SETFIELD: u32 = 18;
const SELF: u32 = 20;
const CALL: u32 = 68;
const TAILCALL: u32 = 69;
const CLOSURE: u32 = 79;
const VARARGPREP: u32 = 81;

/// The bit at which each operand begins.
const A: u32 = 7;
const K: u32 = 15;
const B: u32 = 16;
const C: u32 = 24;
const BX: u32 = 15;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Instruction(pub(super) u32);

impl Instruction {
    fn opcode(self) -> u32 {
        self.0 & 0x7f
    }

    fn operand(self, start: u32) -> usize {
        (if start == BX { self.0 >> BX } else { self.0 >> start & 0xff }) as usize
    }

    fn has_constant_in_c(self) -> bool {
        self.0 >> K & 1 == 1
    }

    pub fn is_call(self) -> bool {
        matches!(self.opcode(), CALL | TAILCALL)
    }

    /// Returns the instruction with its upvalue operand set to zero, and the original value of that operand.
    pub fn split_upvalue(self) -> (Instruction, Option<usize>) {
        let start = match self.opcode() {
            GETUPVAL | SETUPVAL | GETTABUP => B,
            SETTABUP => A,
            _ => return (self, None),
        };
        (Instruction(self.0 & !(0xff << start)), Some(self.operand(start)))
    }
}

/// What a script does with the result of a call.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ResultUse {
    Ignores,
    /// The script at once calls the given method on the result, with no arguments, and keeps no copy of the result.
    OnlyCallsMethod,
    MayKeep,
}

impl Lua {
    /// Reads the instructions that follow the running native's call.
    #[inline]
    pub fn result_use(&self, method: &[u8]) -> ResultUse {
        // SAFETY: a native is running, so its caller and the caller's code are alive.
        unsafe {
            if layout::results_wanted(self.state) == 0 {
                return ResultUse::Ignores;
            }
            let Some(caller) = layout::lua_caller(self.state) else { return ResultUse::MayKeep };
            let function = layout::prototype(*(*caller).func);
            let code = &layout::instructions(function)[layout::current_position(caller) as usize..];
            let Some([call, lookup, next_call]) = code.first_chunk().map(|three| three.map(Instruction))
            else {
                return ResultUse::MayKeep;
            };
            let register = call.operand(A);
            let only_calls = call.opcode() == CALL
                && lookup.opcode() == SELF
                && (lookup.operand(A), lookup.operand(B)) == (register, register)
                && lookup.has_constant_in_c()
                && Operand::new(layout::constants(function)[lookup.operand(C)]).bytes() == Some(method)
                && next_call.is_call()
                && (next_call.operand(A), next_call.operand(B)) == (register, 2);
            if only_calls { ResultUse::OnlyCallsMethod } else { ResultUse::MayKeep }
        }
    }
}

/// The name that a function is given where it is defined.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Name<'a> {
    /// A table's field, or a global.
    Field(&'a [u8]),
    Local(&'a [u8]),
    /// The function is an argument that follows this string, as in `on("click", function … end)`.
    After(&'a [u8]),
    Anonymous,
}

impl Function {
    fn text(&self, constant: usize) -> Option<&[u8]> {
        if let Constant::Text(text) = self.constants.get(constant)? { Some(text) } else { None }
    }

    /// The line of each instruction that the hook can report. A vararg function's first instruction is not one of them.
    pub fn lines_that_run(&self) -> impl Iterator<Item = u32> {
        self.instructions
            .iter()
            .zip(&self.lines)
            .filter(|(it, _)| it.opcode() != VARARGPREP)
            .map(|(_, line)| *line)
    }

    pub fn mentions(&self, text: &[u8]) -> bool {
        self.constants.iter().any(|constant| matches!(constant, Constant::Text(bytes) if **bytes == *text))
    }

    /// The names of the fields and globals that the function reads.
    pub fn fields_read(&self) -> impl Iterator<Item = &[u8]> {
        self.instructions.iter().filter_map(|instruction| match instruction.opcode() {
            GETTABUP | GETFIELD | SELF => self.text(instruction.operand(C)),
            // A constant that does not fit in an operand is loaded first.
            LOADK if instruction.operand(BX) > 0xff => self.text(instruction.operand(BX)),
            _ => None,
        })
    }

    pub fn globals_set(&self) -> impl Iterator<Item = &[u8]> {
        let sets = self.instructions.iter().filter(|instruction| instruction.opcode() == SETTABUP);
        sets.filter_map(|instruction| self.text(instruction.operand(B)))
    }

    /// Returns the position of the `CLOSURE` instruction for each directly nested function.
    pub fn closure_positions(&self) -> Vec<usize> {
        (0..self.instructions.len())
            .filter(|position| self.instructions[*position].opcode() == CLOSURE)
            .collect()
    }

    /// Returns the index of the local that occupies `register` when the instruction at `position` creates a closure.
    pub fn local_in(&self, register: usize, position: usize) -> Option<usize> {
        // The scope of `local function f` begins just after its closure is made.
        let is_active = |index: &usize| {
            let scope = &self.locals[*index].scope;
            scope.start <= position + 1 && scope.end > position
        };
        (0..self.locals.len()).filter(is_active).nth(register)
    }

    /// Returns the name of the closure that the instruction at `position` creates.
    pub fn name_at(&self, position: usize) -> Name<'_> {
        let register = self.instructions[position].operand(A);
        let field = || {
            let next = self.instructions.get(position + 1)?;
            let stores_it = matches!(next.opcode(), SETFIELD | SETTABUP)
                && !next.has_constant_in_c()
                && next.operand(C) == register;
            self.text(next.operand(B)).filter(|_| stores_it).map(Name::Field)
        };
        let local = || Some(Name::Local(&self.locals[self.local_in(register, position)?].name));
        let after = || {
            let before = self.instructions[position.checked_sub(1)?];
            let is_argument = before.opcode() == LOADK && before.operand(A) + 1 == register;
            self.text(before.operand(BX)).filter(|_| is_argument).map(Name::After)
        };
        field().or_else(local).or_else(after).unwrap_or(Name::Anonymous)
    }
}
