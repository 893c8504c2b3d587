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

export const repeat = (count: number, piece: (index: number) => string) =>
  Array.from({ length: count }, (_, index) => piece(index)).join("\n");

export const store = (value: string) => `  store volatile i32 ${value}, ptr addrspace(1) %out`;

/** A chain of divergent ifs, each with an else: three blocks each, and the entry. */
export function diamonds(count: number): string {
  const diamond = (i: number) => `  %c${i} = icmp ult i32 %v${i}, %n
  br i1 %c${i}, label %then${i}, label %else${i}
then${i}:
  %a${i} = mul i32 %v${i}, 3
  br label %join${i}
else${i}:
  %b${i} = xor i32 %v${i}, ${i}
  br label %join${i}
join${i}:
  %v${i + 1} = phi i32 [ %a${i}, %then${i} ], [ %b${i}, %else${i} ]`;
  return kernel(`  %v0 = add i32 %lane, 1\n${repeat(count, diamond)}\n${store(`%v${count}`)}`);
}
