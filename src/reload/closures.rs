//! Puts a script's new code into the existing closures, so that every reference to a closure gets the new code.

use std::collections::BTreeMap;
use std::ops::Range;

use rustc_hash::FxHashMap;

use super::diff::{Diff, UpvalueSource, Variable, Version};
use super::merge::Merge;
use super::pairing::Node;
use crate::lua::{Code, Heap, HeapValue, Upgrade, Upvalue};

/// One compiled version of a script.
pub struct Compiled<'h> {
    pub chunk: HeapValue<'h>,
    codes: Vec<Code<'h>>,
    indices: FxHashMap<Code<'h>, usize>,
}

impl<'h> Compiled<'h> {
    pub fn new(chunk: HeapValue<'h>) -> Compiled<'h> {
        let codes = chunk.code().expect("a chunk is a Lua function").tree();
        Compiled { chunk, indices: codes.iter().copied().zip(0..).collect(), codes }
    }

    /// Returns the index of a closure's function, if the function belongs to this version.
    pub fn index_of(&self, closure: HeapValue<'h>) -> Option<usize> {
        self.indices.get(&closure.code()?).copied()
    }

    /// Returns the top-level variables captured by the closures whose serials are in `serials`. A variable with several
    /// instances, as in a loop, is left out.
    pub fn variables(
        &self,
        heap: &'h Heap<'h>,
        version: &Version,
        serials: &Range<u64>,
    ) -> BTreeMap<Variable, Upvalue<'h>> {
        let mut found = BTreeMap::new();
        for closure in heap.closures() {
            let Some(function) = self.index_of(closure) else { continue };
            for (variable, upvalue) in version.variables[function].iter().zip(closure.upvalues()) {
                if matches!(variable, Variable::Local { function: 0, .. })
                    && Node::Variable(upvalue).was_made_in(serials)
                {
                    found.entry(*variable).or_insert(Some(upvalue)).take_if(|earlier| *earlier != upvalue);
                }
            }
        }
        found.into_iter().filter_map(|(variable, upvalue)| Some((variable, upvalue?))).collect()
    }
}

/// A script that is getting new code. If the script only has to run again, `old` and `new` are the same.
pub struct Script<'h> {
    pub file: String,
    pub old: Compiled<'h>,
    pub new: Compiled<'h>,
    pub diff: Diff,
}

/// The variables from running the new top level, which upgraded closures may need.
pub struct NewVariables<'a, 'h> {
    pub merge: &'a mut Merge<'h>,
    pub top_level: &'a BTreeMap<Variable, Upvalue<'h>>,
}

impl<'h> Script<'h> {
    /// Each new function inherits the id and the record of runs from its old version.
    pub fn new(file: &str, old: HeapValue<'h>, new: HeapValue<'h>) -> Script<'h> {
        let diff = Diff::new(old.with(|chunk| chunk.functions()), new.with(|chunk| chunk.functions()));
        let script = Script { file: file.to_owned(), old: Compiled::new(old), new: Compiled::new(new), diff };
        if script.is_edited() {
            new.with(|chunk| chunk.track_runs());
            for (old, pair) in script.old.codes.iter().zip(&script.diff.pairs) {
                pair.iter().for_each(|pair| script.new.codes[pair.new].inherit_from(*old));
            }
            new.join_upvalue(0, old.upvalues()[0]);
        }
        script
    }

    pub fn is_edited(&self) -> bool {
        self.old.chunk != self.new.chunk
    }

    /// Whether the closure's function belongs to this script and has been changed or deleted.
    pub fn is_outdated(&self, closure: HeapValue<'h>) -> bool {
        self.old.index_of(closure).is_some_and(|function| !self.diff.is_same(function))
    }

    /// Gives each closure of the old version its new code. Returns whether any closure keeps its old code, because its
    /// function was deleted or needs a variable that no longer exists. Closures whose serials are in `ignored` are
    /// garbage, and are skipped.
    pub fn upgrade(
        &self,
        heap: &'h Heap<'h>,
        ignored: &Range<u64>,
        mut rerun: Option<NewVariables<'_, 'h>>,
    ) -> bool {
        let mut upgrades = Vec::new();
        let mut has_kept_any = false;
        for closure in heap.closures() {
            let Some(function) = self.old.index_of(closure) else { continue };
            if Node::Object(closure).was_made_in(ignored) {
                continue;
            }
            match self.upgrade_of(closure, function, rerun.as_mut()) {
                Some(upgrade) => upgrades.push((closure, upgrade)),
                None => has_kept_any = true,
            }
        }
        heap.upgrade(upgrades);
        has_kept_any
    }

    fn upgrade_of(
        &self,
        closure: HeapValue<'h>,
        function: usize,
        mut rerun: Option<&mut NewVariables<'_, 'h>>,
    ) -> Option<Upgrade<'h>> {
        let Some(pair) = &self.diff.pairs[function] else {
            let (_, successor) = rerun?.merge.replaced_functions.iter().find(|(old, _)| *old == closure)?;
            // Two deleted functions must not forward their calls to each other.
            let is_deleted = self.old.index_of(*successor).is_some_and(|it| self.diff.pairs[it].is_none());
            return (!is_deleted && successor.forwarded() != closure).then_some(Upgrade::Forward(*successor));
        };
        let old_upvalues = closure.upvalues();
        let upvalues = pair.upvalues.iter().enumerate().map(|(index, source)| match source {
            UpvalueSource::Own(index) => Some(old_upvalues[*index]),
            UpvalueSource::New(Variable::Globals) => Some(self.new.chunk.upvalues()[0]),
            UpvalueSource::New(variable) => {
                let NewVariables { merge, top_level } = rerun.as_deref_mut()?;
                let upvalue = match merge.new_of(Node::Object(closure)) {
                    Some(Node::Object(counterpart)) => counterpart.upvalues()[index],
                    _ => *top_level.get(variable)?,
                };
                Some(merge.adopt_variable(upvalue))
            }
        });
        let upvalues = upvalues.collect::<Option<_>>()?;
        Some(Upgrade::Code { code: self.new.codes[pair.new], upvalues, is_same: pair.is_same })
    }

    /// Pairs the upvalues that stand for the same variable in two closures. `new` must have the same code as `old`, or
    /// the new version of that code.
    pub fn shared_variables(
        &self,
        old: HeapValue<'h>,
        new: HeapValue<'h>,
    ) -> Option<Vec<(Upvalue<'h>, Upvalue<'h>)>> {
        let (old, new) = (old.forwarded(), new.forwarded());
        let (before, after) = (old.upvalues(), new.upvalues());
        if old.code() == new.code() {
            return Some(before.into_iter().zip(after).collect());
        }
        let pair = self.diff.pairs[self.old.index_of(old)?].as_ref()?;
        let shared = pair.upvalues.iter().zip(after).filter_map(|(source, new)| match source {
            UpvalueSource::Own(index) => Some((before[*index], new)),
            UpvalueSource::New(_) => None,
        });
        (self.new.index_of(new) == Some(pair.new)).then(|| shared.collect())
    }
}
