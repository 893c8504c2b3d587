//! A small input, and ways to ask a session about it.

use wavelens_driver::Session;
use wavelens_driver::protocol::{Config, Query, Reply, Unit};

/// Sink moves `%a` and `%b` into `then`.
pub const SINKS: &str = "\
target triple = \"amdgcn-amd-amdhsa\"
declare i32 @llvm.amdgcn.workitem.id.x()

define i32 @other(i32 %x) {
  ret i32 %x
}

define amdgpu_kernel void @k(ptr addrspace(1) %out, i32 %n) {
entry:
  %tid = call i32 @llvm.amdgcn.workitem.id.x()
  %a = mul i32 %tid, %n
  %b = add i32 %a, 7
  %c = icmp ult i32 %tid, %n
  br i1 %c, label %then, label %exit
then:
  store i32 %b, ptr addrspace(1) %out
  br label %exit
exit:
  ret void
}
";

/// Asks a query, and unwraps the reply that must answer it.
macro_rules! ask {
    ($session:expr, $variant:ident, $query:expr) => {
        match $session.answer($query) {
            Reply::$variant(answer) => answer,
            other => panic!("not a {}: {other:?}", stringify!($variant)),
        }
    };
}
pub(crate) use ask;

pub fn session(text: &str) -> Session {
    let mut session = Session::new();
    assert_eq!(session.answer(Query::SetInput { slot: 0, text: text.to_owned() }), Reply::Done);
    session
}

pub fn unit(flags: &str, function: &str) -> Unit {
    Unit { slot: 0, config: Config::from_flags(flags).unwrap(), function: function.to_owned() }
}
