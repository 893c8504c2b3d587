//! What a function keeps up to date as it is edited.

use wavelens_ir::Function;

use crate::{kernel, module};

#[test]
fn dominators_and_cycles_follow_a_changed_edge_but_not_a_clone_that_was_taken_before() {
    let text = kernel("br label %head\nhead:\nbr label %body\nbody:\nbr i1 %c, label %head, label %exit\nexit:");
    let mut function = Function::clone(module(&text).definitions().next().unwrap());
    let [entry, head, body, exit] = function.blocks().collect::<Vec<_>>()[..] else { panic!("four blocks") };
    let shape = |function: &Function| {
        (function.dominators().idom(body), function.cycles().iter().len(), function.natural_loops().iter().len())
    };
    assert_eq!(shape(&function), (Some(head), 1, 1));
    let before = function.clone();

    function.set_block(function.terminator(body).unwrap(), 0, exit);
    assert_eq!(shape(&function), (Some(head), 0, 0));
    function.set_blocks(function.terminator(entry).unwrap(), &[body]);
    assert_eq!(shape(&function), (Some(entry), 0, 0));
    function.remove(function.terminator(entry).unwrap());
    assert_eq!(shape(&function), (None, 0, 0));
    assert_eq!(shape(&before), (Some(head), 1, 1));
}
