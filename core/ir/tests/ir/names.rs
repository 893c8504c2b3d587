//! Names across edits: stable in listings, and valid for LLVM in a module.

use wavelens_ir::{BinaryOp, Builder, Function, InstId, Module, Printer, Value};

use crate::module;

fn start() -> (Module, Function, Vec<InstId>) {
    let module = module(
        "define i32 @f(i32 %0) {\n%2 = add i32 %0, 1\n%x = add i32 %0, 2\n%7 = add i32 %x, 3, !a !{}\nret i32 %7\n}",
    );
    let function = Function::clone(module.definitions().next().unwrap());
    let insts = function.all_insts().collect();
    (module, function, insts)
}

fn double(module: &mut Module, function: &mut Function, before: InstId, name: Option<&str>) -> Value {
    let mut builder = Builder::before(module, function, before);
    let value = builder.binary(BinaryOp::Add, Value::Param(0), Value::Param(0));
    name.map_or(value, |name| builder.named(value, name))
}

#[test]
fn numbers_stay_in_a_listing_and_close_up_in_a_module() {
    let (mut module, mut function, insts) = start();
    function.remove(insts[0]);
    let added = double(&mut module, &mut function, insts[1], None);
    let listing = Printer::new(&module, &function);
    assert_eq!((listing.value(added), listing.inst(insts[2])), ("%8".into(), "%7 = add i32 %x, 3".into()));
    assert_eq!(listing.find_value("7"), Some(insts[2].into()));
    assert_eq!(Printer::llvm(&module, &function).inst(insts[2]), "%3 = add i32 %x, 3, !a !{}");
}

#[test]
fn a_replacement_takes_the_name_and_a_copy_does_not() {
    let (mut module, mut function, insts) = start();
    let replacement = double(&mut module, &mut function, insts[1], Some("x"));
    function.replace(insts[1], replacement);
    let copy = double(&mut module, &mut function, insts[0], Some("x"));
    let names = |module: &Module, function: &Function| {
        [replacement, copy].map(|value| Printer::new(module, function).value(value))
    };
    assert_eq!(names(&module, &function), ["%x", "%x1"]);

    // The copy keeps its name when the original goes in a later pass.
    (0..20).for_each(|_| _ = double(&mut module, &mut function, insts[0], None));
    function.replace(replacement.inst().unwrap(), copy);
    assert_eq!(names(&module, &function)[1], "%x1");
    assert_eq!(Printer::llvm(&module, &function).value(copy), "%x");
}
