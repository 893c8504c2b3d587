// Does Sink help this kernel? Compiles it with and without the pass, and prints the registers and the occupancy.

use wavelens_driver::protocol::Config;
use wavelens_driver::{Input, Request};

const KERNEL: &str = r#"
define amdgpu_kernel void @scale(ptr addrspace(1) %out, i32 %n) {
entry:
  %tid = call i32 @llvm.amdgcn.workitem.id.x()
  %product = mul i32 %tid, %n
  %inside = icmp ult i32 %tid, %n
  br i1 %inside, label %then, label %exit
then:
  store i32 %product, ptr addrspace(1) %out
  br label %exit
exit:
  ret void
}

declare i32 @llvm.amdgcn.workitem.id.x()
"#;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let input = Input::read(KERNEL.as_bytes());
    for flags in ["-mcpu=gfx900", "-mcpu=gfx900 --disable sink"] {
        let report = input.compile(&Config::from_flags(flags)?, &Request::default())?;
        for function in report.functions {
            let figures = function.outcome.figures().ok_or("the kernel was not compiled")?;
            println!("@{} with {flags}: {} VGPRs, occupancy {}", function.name, figures.vgprs, figures.occupancy);
        }
    }
    Ok(())
}
