//! What the verifier refuses, and where it says so.

use wavelens_ir::{Function, verify_function};

use crate::{assert_errors, kernel, module};

#[test]
fn operands_must_fit_their_operation() {
    assert_errors(
        kernel,
        &[
            ("%x = add float %f, %f", "2:1: 'add' needs integers, not float"),
            ("%x = fadd i32 %a, %a", "2:1: 'fadd' needs floats, not i32"),
            ("%x = and nsw i32 %a, %a", "2:1: this 'and' cannot have the flag 'nsw'"),
            ("%x = zext i32 %a to i32", "2:1: 'zext' cannot turn i32 into i32"),
            ("%x = bitcast ptr %p to i64", "2:1: 'bitcast' cannot turn ptr into i64"),
            ("%x = sitofp <2 x i32> %v to float", "2:1: 'sitofp' cannot turn"),
            ("%x = select i32 %a, i32 1, i32 2", "2:1: 'select' needs an i1 condition, not i32"),
            ("%x = select i1 %c, i32 1, i8 2", "2:1: 'select' needs a third operand of type i32, not i8"),
            ("%x = extractelement i32 %a, i32 0", "2:1: 'extractelement' needs a vector"),
            ("%x = shufflevector <2 x i32> %v, <2 x i32> %v, <1 x i32> <i32 4>", "2:1: the mask names a lane"),
            ("%x = extractvalue [2 x i8] poison, 2", "2:1: [2 x i8] has no member 2"),
            ("%x = getelementptr { i8 }, ptr %p, i32 0, i32 %a", "2:1: the index of a struct's field must be"),
            ("%x = getelementptr i8, ptr %p, i32 0, i32 0", "2:1: i8 has no member 0"),
            ("%x = load i32, i32 %a", "2:1: 'load' needs a pointer, not i32"),
            ("store atomic i32 0, ptr %p acquire, align 4", "2:1: 'store' cannot have the ordering 'acquire'"),
            ("%x = atomicrmw add ptr %p, i24 1 seq_cst", "2:1: 'atomicrmw' is atomic only for"),
            ("%x = load i32, ptr %p, !range !{i32 1}", "2:1: !range must hold pairs of integers"),
            ("ret i32 0", "2:1: this function must return void"),
            ("switch i32 %a, label %b [ i32 1, label %b i32 1, label %b ]\nb:", "2:1: the case 1 appears twice"),
        ],
    );
}

#[test]
fn calls_must_fit_their_callee() {
    assert_errors(
        kernel,
        &[
            ("call void (i32) %p(float %f)", "2:1: the call does not fit its function type void (i32)"),
            ("call amdgpu_kernel void %p()", "2:1: a function with the convention amdgpu_kernel cannot be called"),
            (
                "%x = call i32 @llvm.smax.i32(i32 %a)",
                "2:1: @llvm.smax.i32 is called as i32 (i32), but its type is T (T, T), T an integer",
            ),
            (
                "%x = call i64 @llvm.amdgcn.workitem.id.x()",
                "2:1: @llvm.amdgcn.workitem.id.x is called as i64 (), but its type is i32 ()",
            ),
            ("%x = call i32 @llvm.ctlz.i32(i32 %a, i1 %c)", "2:1: argument 2 of @llvm.ctlz.i32 must be a number"),
            ("%x = call i8 @llvm.bswap.i8(i8 1)", "2:1: bswap needs an even number of bytes"),
            ("store ptr asm \"\", \"\", ptr %p", "2:1: inline assembly can only be called"),
        ],
    );
}

#[test]
fn control_flow_must_be_ssa() {
    assert_errors(
        kernel,
        &[
            ("%x = add i32 %y, 1\n%y = add i32 1, 1", "2:1: %y is used before it is defined"),
            (
                "br i1 %c, label %l, label %j\nl:\n%x = add i32 1, 1\nbr label %j\nj:\n%y = add i32 %x, 1",
                "7:1: %x is defined in %l, which does not dominate %j",
            ),
            ("e:\nbr label %e\nnext:", "3:1: nothing may branch to the entry block"),
            (
                "e:\nbr i1 %c, label %j, label %j\nj:\n%x = phi i32 [ 0, %e ]",
                "5:1: the phi lacks an entry for an edge from %e",
            ),
            ("e:\nbr label %j\nj:\n%x = phi i32 [ 0, %e ], [ 0, %j ]", "5:1: the phi has an entry for %j with no edge"),
            (
                "e:\nbr i1 %c, label %j, label %j\nj:\n%x = phi i32 [ 0, %e ], [ 1, %e ]",
                "5:1: the phi has two different values for %e",
            ),
            (
                "e:\nbr label %j\nj:\nfence seq_cst\n%x = phi i32 [ 0, %e ]",
                "6:1: a phi must stand at the top of its block",
            ),
        ],
    );
    module(&kernel("ret void\nunreached:\n%x = add i32 %x, 1"));
}

/// `NAME(token)` stands for a call of the convergence intrinsic `NAME`, or of a barrier, with that token.
fn with_tokens(body: &str) -> String {
    let line = |line: &str| {
        let Some((head, token)) = line.strip_suffix(')').and_then(|line| line.split_once('(')) else {
            return line.to_owned();
        };
        let bundle = if token.is_empty() { String::new() } else { format!("[ \"convergencectrl\"(token {token}) ]") };
        match head.split_once(" = ") {
            Some((result, name)) => format!("{result} = call token @llvm.experimental.convergence.{name}() {bundle}"),
            None if head == "barrier" => format!("call void @llvm.amdgcn.s.barrier() {bundle}"),
            None => format!("call void %p() {bundle}"),
        }
    };
    kernel(&body.lines().map(line).collect::<Vec<_>>().join("\n"))
}

#[test]
fn convergence_tokens_obey_their_rules() {
    module(&with_tokens(
        "%e = entry()\nbr label %l\nl:\n%h = loop(%e)\nbarrier(%h)\nbr i1 %c, label %l, label %x\nx:\nbarrier(%e)",
    ));
    assert_errors(
        with_tokens,
        &[
            (
                "%t = anchor()\nbarrier()",
                "3:1: in a function that uses convergence tokens, every convergent call needs one",
            ),
            ("%t = anchor()\nplain(%t)", "3:1: only a convergent call can take a token"),
            ("barrier(none)", "2:1: a convergence token must come from"),
            ("%t = anchor()\n%u = anchor(%t)", "3:1: the anchor intrinsic takes no token"),
            ("%t = loop()", "2:1: the loop intrinsic needs a token"),
            ("%t = anchor()\n%e = entry()", "3:1: the entry intrinsic must be the first"),
            ("br label %b\nb:\n%e = entry()", "4:1: the entry intrinsic must stand in the entry block"),
            ("%t = anchor()\n%u = anchor()\nbarrier(%t)\nbarrier(%u)", "5:1: this token's region overlaps another"),
            (
                "%t = anchor()\nbr label %l\nl:\nbarrier(%t)\nbr i1 %c, label %l, label %x\nx:",
                "5:1: only the loop intrinsic may use",
            ),
            (
                "%t = anchor()\nbr label %l\nl:\nbr label %m\nm:\n%h = loop(%t)\nbr i1 %c, label %l, label %x\nx:",
                "7:1: the loop intrinsic must dominate every block of its cycle",
            ),
        ],
    );
}

#[test]
fn faults_that_only_a_pass_can_make_are_found() {
    let module = module(&kernel("%x = add i32 %a, 1\nstore i32 %x, ptr %p"));
    let faults = |edit: fn(&mut Function, &[wavelens_ir::InstId])| {
        let mut function = Function::clone(module.definitions().next().unwrap());
        let insts: Vec<_> = function.all_insts().collect();
        edit(&mut function, &insts);
        verify_function(&module, &function).into_iter().map(|error| error.message).collect::<Vec<_>>()
    };
    assert_eq!(faults(|function, insts| function.remove(insts[0])), ["%x is used after it was removed"]);
    assert_eq!(faults(|function, insts| function.remove(insts[2])), ["the block %0 has no terminator"]);
    assert_eq!(faults(|function, insts| function.set_operands(insts[0], &[])), ["'add' cannot have 0 operands"]);
}
