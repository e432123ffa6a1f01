//! Tests of how the functions of two texts are paired, and of which functions count as changed.

use super::Diff;

/// Lists each old function's new index, followed by `!` if the function changed. A deleted function shows as `-`.
fn paired(old: &str, new: &str) -> String {
    let diff = Diff::of_texts(old, new).unwrap();
    let word = |pair: &Option<super::diff::Pair>| match pair {
        Some(pair) => format!("{}{}", pair.new, if pair.is_same { "" } else { "!" }),
        None => "-".to_owned(),
    };
    diff.pairs.iter().map(word).collect::<Vec<_>>().join(" ")
}

#[test]
fn comments_layout_and_the_names_of_locals_change_nothing() {
    let old = "local a, b = 1, 2 return function(x) return function() return a + b + x end end";
    let new = "-- sums\nlocal b, a = 1, 2\nreturn function(y)\n  return function() return b + a + y end\nend";
    assert_eq!(paired(old, new), "0 1 2");
}

#[test]
fn a_change_stays_inside_its_function() {
    let text = |number| format!("return function() return function() return {number} end, 5 end");
    assert_eq!(paired(&text("1"), &text("2")), "0 1 2!");
    assert_eq!(paired(&text("1"), &text("1.0")), "0 1 2!");
    assert_eq!(paired(&text("'a'"), &text("'b'")), "0 1 2!");
}

#[test]
fn functions_are_followed_by_name_when_others_come_go_or_move() {
    let old = "function M.a() return 1 end function M.b() return 2 end function M.c() return 3 end";
    let new = "function M.c() return 30 end function M.new() return 4 end function M.a() return 1 end";
    assert_eq!(paired(old, new), "0! 3 - 1!");
}

#[test]
fn a_function_that_now_equals_its_neighbour_is_still_itself() {
    let text = |number| format!("after(1, function() f({number}) end) after(2, function() f(2) end)");
    assert_eq!(paired(&text(1), &text(2)), "0 1! 2");
}

#[test]
fn a_handler_is_followed_by_its_event_and_a_renamed_local_by_its_code() {
    let old =
        "local function f() return g(1, 2) end on('a', function() f(1) end) on('b', function() f(2) end)";
    let new = "local function h() return g(1, 3) end on('b', function() h(3) end)";
    assert_eq!(paired(old, new), "0! 1! - 2!");
}

#[test]
fn upvalues_may_change_their_order_but_not_their_variables() {
    let text = |inner, outer| {
        format!("local a, b = 1, 2 return function() f(function() return {inner} end, {outer}) end")
    };
    assert_eq!(paired(&text("a - b", "a"), &text("b - a", "a")), "0 1 2!");
    assert_eq!(paired(&text("a - b", "a"), &text("a - b", "b")), "0 1! 2");
}

#[test]
fn a_new_upvalue_changes_the_function_that_declares_it_unless_it_is_the_globals() {
    let text =
        |inner| format!("local a, b = 1, 2 return function() return function() return {inner} end end");
    assert_eq!(paired(&text("a"), &text("a + b")), "0! 1 2!");
    assert_eq!(paired(&text("a"), &text("a + global")), "0 1 2!");
}

#[test]
fn a_function_is_not_named_after_a_field_that_gets_a_constant() {
    // The closure is in register 1, and the next instruction stores constant 1.
    let diff = Diff::of_texts("local a local function f() end x = 1", "").unwrap();
    let top_level = &diff.old.functions[0];
    assert_eq!(top_level.name_at(top_level.closure_positions()[0]), crate::lua::Name::Local(b"f"));
}
