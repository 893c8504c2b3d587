// Inputs that the tests make for themselves.

/** A kernel with this body, in which `%lane` and `%n` are defined. */
export function kernel(body: string, name = "k"): string {
  return `target triple = "amdgcn-amd-amdhsa"
define amdgpu_kernel void @${name}(ptr addrspace(1) %out, i32 %n) {
entry:
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
${body}
  ret void
}
declare i32 @llvm.amdgcn.workitem.id.x()
`;
}

/** A chain of `length` instructions, `%v1` and so on, with one dead instruction in its middle. */
export function chain(length: number): string {
  const link = (index: number) => `  %v${index + 1} = ${index % 2 ? "mul" : "xor"} i32 %v${index}, %lane`;
  const links = Array.from({ length }, (_, index) => link(index));
  links.splice(length / 2, 0, "  %dead = sub i32 %lane, 7");
  return kernel(`  %v0 = add i32 %lane, %n\n${links.join("\n")}\n  store i32 %v${length}, ptr addrspace(1) %out`);
}
