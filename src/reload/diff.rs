//! Pairs the functions in the old and new text of a script, and finds which functions are unchanged.
//!
//! A function is identified by its index in the list from `Value::functions`. The top level is function 0.

use std::collections::{BTreeMap, BTreeSet};
use std::hash::Hash;

use rustc_hash::FxHashMap;

use crate::lua::{Capture, Function, Lua, Name};
use crate::script::objects::modules::compile_text;

/// Two unnamed functions count as versions of each other if they share at least this fraction of their code.
const MIN_SIMILARITY: f64 = 0.3;
/// If there are more candidate pairs of unnamed functions than this, they are paired by order instead of by similarity.
const MAX_COMPARISONS: usize = 10_000;

/// What an upvalue refers to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Variable {
    /// `_ENV`, the table of globals.
    Globals,
    Local {
        function: usize,
        index: usize,
    },
}

/// Where a closure gets one of its upvalues from, when it is given new code.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum UpvalueSource {
    /// The closure's existing upvalue at this index.
    Own(usize),
    /// A variable of the new text that the closure did not use before.
    New(Variable),
}

/// An old function's counterpart in the new text.
#[derive(Clone, Debug, PartialEq)]
pub struct Pair {
    pub new: usize,
    /// Whether the function does the same as before. Its lines, its locals' names and its nested functions may differ.
    pub is_same: bool,
    pub upvalues: Vec<UpvalueSource>,
    /// For each old local, the index of the matching new local.
    pub locals: Vec<Option<usize>>,
}

/// The compiled functions of one version of a script.
pub struct Version {
    pub functions: Vec<Function>,
    /// For each function, the variable behind each of its upvalues.
    pub variables: Vec<Vec<Variable>>,
}

impl Version {
    fn new(functions: Vec<Function>) -> Version {
        let mut variables = vec![vec![Variable::Globals]; functions.len()];
        for (parent, function) in functions.iter().enumerate() {
            for (child, position) in function.children.iter().zip(function.closure_positions()) {
                let variable = |capture: &Capture| match *capture {
                    Capture::Upvalue(index) => variables[parent][usize::from(index)],
                    Capture::Register(register) => Variable::Local {
                        function: parent,
                        index: function
                            .local_in(register.into(), position)
                            .expect("only locals are captured"),
                    },
                };
                variables[*child] = functions[*child].captures.iter().map(variable).collect();
            }
        }
        Version { functions, variables }
    }

    /// Returns the functions directly nested in `parent`, with their names.
    fn children(&self, parent: usize) -> Vec<(Name<'_>, &Function)> {
        let parent = &self.functions[parent];
        let named = parent.closure_positions().into_iter().zip(&parent.children);
        named.map(|(position, child)| (parent.name_at(position), &self.functions[*child])).collect()
    }
}

pub struct Diff {
    pub old: Version,
    pub new: Version,
    /// Indexed by old function. A deleted function has `None`.
    pub pairs: Vec<Option<Pair>>,
}

/// Returns everything about a function except its lines, its locals' names and its upvalues.
fn code(function: &Function) -> impl Hash + Eq + Clone {
    (function.frame, &function.instructions, &function.constants)
}

impl Diff {
    pub fn new(old: Vec<Function>, new: Vec<Function>) -> Diff {
        let is_cosmetic = old.len() == new.len()
            && old.iter().zip(&new).all(|(old, new)| code(old) == code(new) && old.captures == new.captures);
        let mut diff = Diff { pairs: vec![None; old.len()], old: Version::new(old), new: Version::new(new) };
        diff.pair(0, 0, is_cosmetic);
        diff
    }

    /// None if either text does not compile.
    pub fn of_texts(old: &str, new: &str) -> Option<Diff> {
        let lua = Lua::new::<()>();
        let functions = |text| compile_text(&lua, "", text).ok().map(|chunk| chunk.functions());
        Some(Diff::new(functions(old)?, functions(new)?))
    }

    /// The old functions that have been changed or deleted.
    pub fn changed(&self) -> impl Iterator<Item = usize> {
        (0..self.pairs.len()).filter(|function| !self.is_same(*function))
    }

    pub fn is_same(&self, old: usize) -> bool {
        self.pairs[old].as_ref().is_some_and(|pair| pair.is_same)
    }

    /// Whether only comments, layout and the names of locals differ.
    pub fn is_cosmetic(&self) -> bool {
        self.changed().next().is_none()
    }

    /// Maps a variable of the old text to the same variable in the new text.
    pub fn new_variable(&self, old: Variable) -> Option<Variable> {
        let Variable::Local { function, index } = old else { return Some(old) };
        let pair = self.pairs[function].as_ref()?;
        Some(Variable::Local { function: pair.new, index: pair.locals[index]? })
    }

    /// Maps the old line of each call in an unchanged function to its new line.
    pub fn moved_lines(&self) -> BTreeMap<u32, u32> {
        let mut lines = BTreeMap::new();
        for (old, pair) in self.old.functions.iter().zip(&self.pairs) {
            let Some(pair) = pair.as_ref().filter(|pair| pair.is_same) else { continue };
            for position in
                (0..old.instructions.len()).filter(|position| old.instructions[*position].is_call())
            {
                lines.entry(old.lines[position]).or_insert(self.new.functions[pair.new].lines[position]);
            }
        }
        lines
    }

    /// Pairs two functions, and then their nested functions. With `by_position`, names are ignored.
    fn pair(&mut self, old: usize, new: usize, by_position: bool) {
        let (before, after) = (&self.old.functions[old], &self.new.functions[new]);
        let in_order = |count: usize| (0..count).map(Some).collect::<Vec<_>>();
        let locals = if by_position && before.locals.len() == after.locals.len() {
            in_order(before.locals.len())
        } else {
            pair_locals(before, after)
        };
        let children = match by_position {
            true => in_order(before.children.len()),
            false => pair_children(&self.old.children(old), &self.new.children(new)),
        };
        let source = |variable: &Variable| {
            let own = self.old.variables[old].iter().position(|it| self.new_variable(*it) == Some(*variable));
            own.map_or(UpvalueSource::New(*variable), UpvalueSource::Own)
        };
        let upvalues: Vec<_> = self.new.variables[new].iter().map(source).collect();
        let is_same = has_same_code(before, after, &upvalues)
            && locals == in_order(after.locals.len())
            && children == in_order(after.children.len());
        let children: Vec<_> = before
            .children
            .iter()
            .zip(children)
            .filter_map(|(old, new)| Some((*old, after.children[new?])))
            .collect();
        for source in &upvalues {
            // Existing closures have not captured the variable, so the function that declares it must run again.
            if let UpvalueSource::New(Variable::Local { function, .. }) = source
                && let Some(owner) = self.pairs.iter_mut().flatten().find(|pair| pair.new == *function)
            {
                owner.is_same = false;
            }
        }
        self.pairs[old] = Some(Pair { new, is_same, upvalues, locals });
        children.into_iter().for_each(|(old, new)| self.pair(old, new, by_position));
    }
}

/// Upvalues may have other indices, as long as each instruction uses the same variable.
fn has_same_code(old: &Function, new: &Function, upvalues: &[UpvalueSource]) -> bool {
    let same_instructions = old.instructions.iter().zip(&new.instructions).all(|(old, new)| {
        let ((old, old_upvalue), (new, new_upvalue)) = (old.split_upvalue(), new.split_upvalue());
        old == new && old_upvalue.map(UpvalueSource::Own) == new_upvalue.map(|index| upvalues[index])
    });
    same_instructions
        && old.instructions.len() == new.instructions.len()
        && old.frame == new.frame
        && old.constants == new.constants
}

/// A partial matching between the items of two lists.
struct Matching {
    /// For each old item, the index of the matching new item.
    partners: Vec<Option<usize>>,
    unpaired_new: BTreeSet<usize>,
}

impl Matching {
    fn new(old: usize, new: usize) -> Matching {
        Matching { partners: vec![None; old], unpaired_new: (0..new).collect() }
    }

    fn join(&mut self, old: usize, new: usize) {
        if self.partners[old].is_none() && self.unpaired_new.remove(&new) {
            self.partners[old] = Some(new);
        }
    }

    /// The unpaired old and new items, grouped by a key. Groups have no item in common, so their order does not matter.
    fn groups<K: Hash + Eq>(
        &self,
        old_key: impl Fn(usize) -> K,
        new_key: impl Fn(usize) -> K,
    ) -> Vec<(Vec<usize>, Vec<usize>)> {
        let mut groups = FxHashMap::<K, (Vec<usize>, Vec<usize>)>::default();
        for old in (0..self.partners.len()).filter(|old| self.partners[*old].is_none()) {
            groups.entry(old_key(old)).or_default().0.push(old);
        }
        for new in &self.unpaired_new {
            groups.entry(new_key(*new)).or_default().1.push(*new);
        }
        groups.into_values().collect()
    }

    fn join_in_order(&mut self, (old, new): (Vec<usize>, Vec<usize>)) {
        old.into_iter().zip(new).for_each(|(old, new)| self.join(old, new));
    }
}

/// Pairs locals by name. A local with a new name in the same position counts as renamed.
fn pair_locals(old: &Function, new: &Function) -> Vec<Option<usize>> {
    let mut matching = Matching::new(old.locals.len(), new.locals.len());
    for group in matching.groups(|index| &old.locals[index].name, |index| &new.locals[index].name) {
        matching.join_in_order(group);
    }
    let mut next = 0;
    for index in 0..old.locals.len() {
        matching.join(index, next);
        next = matching.partners[index].map_or(next, |partner| partner + 1);
    }
    matching.partners
}

/// Returns the fraction of constants and instructions that two functions have in common.
fn similarity(one: &Function, other: &Function) -> f64 {
    fn shared<T: Ord>(one: &[T], other: &[T]) -> f64 {
        let (one, other): (BTreeSet<_>, BTreeSet<_>) = (one.iter().collect(), other.iter().collect());
        one.intersection(&other).count() as f64 / one.union(&other).count().max(1) as f64
    }
    (shared(&one.constants, &other.constants) + shared(&one.instructions, &other.instructions)) / 2.0
}

/// Pairs the nested functions of two versions of a function. The strongest evidence is used first.
fn pair_children(old: &[(Name, &Function)], new: &[(Name, &Function)]) -> Vec<Option<usize>> {
    let mut matching = Matching::new(old.len(), new.len());
    let by_name = |matching: &Matching| matching.groups(|index| old[index].0, |index| new[index].0);
    for (olds, news) in by_name(&matching) {
        // If at most one function with this name differs, that function was edited, even if it now equals another
        // function.
        let edited = olds.iter().zip(&news).filter(|(a, b)| code(old[**a].1) != code(new[**b].1)).count();
        if olds.len() == news.len() && edited <= 1 {
            matching.join_in_order((olds, news));
        }
    }
    for group in matching.groups(|it| (old[it].0, code(old[it].1)), |it| (new[it].0, code(new[it].1))) {
        matching.join_in_order(group);
    }
    for group in by_name(&matching) {
        if group.0.len() == group.1.len() || group.0.len() * group.1.len() > MAX_COMPARISONS {
            matching.join_in_order(group);
        } else {
            join_similar(&mut matching, group, old, new);
        }
    }
    // The remaining functions have been renamed, added or deleted.
    for group in matching.groups(|index| code(old[index].1), |index| code(new[index].1)) {
        matching.join_in_order(group);
    }
    let is_field = |name: Name| matches!(name, Name::Field(_));
    for group in matching.groups(|index| is_field(old[index].0), |index| is_field(new[index].0)) {
        if group.0.first().is_some_and(|first| !is_field(old[*first].0))
            && group.0.len() * group.1.len() <= MAX_COMPARISONS
        {
            join_similar(&mut matching, group, old, new);
        }
    }
    matching.partners
}

fn join_similar(
    matching: &mut Matching,
    (olds, news): (Vec<usize>, Vec<usize>),
    old: &[(Name, &Function)],
    new: &[(Name, &Function)],
) {
    let all = olds.iter().flat_map(|a| news.iter().map(move |b| (similarity(old[*a].1, new[*b].1), *a, *b)));
    let mut candidates: Vec<_> = all.filter(|(score, ..)| *score >= MIN_SIMILARITY).collect();
    candidates.sort_by(|a, b| b.0.total_cmp(&a.0));
    candidates.into_iter().for_each(|(_, old, new)| matching.join(old, new));
}
