//! Small edits of IR text, of kinds that often leave it valid.

use fastrand::Rng;

/// Words that can stand for one another.
const FAMILIES: &[&str] = &[
    "add sub mul udiv sdiv urem srem shl lshr ashr and or xor",
    "fadd fsub fmul fdiv frem",
    "eq ne ugt uge ult ule sgt sge slt sle",
    "oeq ogt ole one ord ueq une uno true false",
    "zext sext",
    "fptosi fptoui",
    "sitofp uitofp",
    "monotonic acquire release acq_rel seq_cst",
    "amdgpu_kernel amdgpu_ps amdgpu_cs amdgpu_gfx fastcc",
    "0 1 -1 2 7 31 32 33 64 65 255 4096 65536 2147483647 -2147483648 4294967296 undef poison",
];

/// Types that can be replaced throughout a module.
const TYPES: &[&[&str]] = &[
    &[
        "i32",
        "i64",
        "i16",
        "i8",
        "i1",
        "i7",
        "i24",
        "i33",
        "i65",
        "i128",
        "i200",
        "<2 x i16>",
        "<3 x i8>",
        "<5 x i1>",
        "<1 x i64>",
    ],
    &["float", "double", "half", "bfloat", "fp128", "<2 x half>", "<3 x float>", "<vscale x 2 x float>"],
    &[
        "addrspace(1)",
        "addrspace(0)",
        "addrspace(2)",
        "addrspace(3)",
        "addrspace(4)",
        "addrspace(5)",
        "addrspace(6)",
        "addrspace(7)",
        "addrspace(99)",
    ],
];

fn is_word(character: char) -> bool {
    character.is_alphanumeric() || "%@!#._-".contains(character)
}

/// The text in words and in the single characters between them.
fn pieces(text: &str) -> Vec<&str> {
    let split = text.split_inclusive(|character| !is_word(character));
    split
        .flat_map(|piece| <[&str; 2]>::from(piece.split_at(piece.trim_end_matches(|last| !is_word(last)).len())))
        .collect()
}

fn replace_word(text: &str, rng: &mut Rng) -> Option<String> {
    let mut pieces = pieces(text);
    let family = |word: &str| FAMILIES.iter().find(|family| family.split(' ').any(|member| member == word));
    let candidates: Vec<usize> =
        (0..pieces.len()).filter(|&at| pieces[at].starts_with('%') || family(pieces[at]).is_some()).collect();
    let at = rng.choice(candidates)?;
    let nearby = &pieces[at.saturating_sub(400)..pieces.len().min(at + 100)];
    let others: Vec<&str> = match family(pieces[at]) {
        Some(family) => family.split(' ').collect(),
        None if rng.u8(..4) == 0 => vec!["0", "-1", "undef", "poison", "null", "zeroinitializer", "true"],
        None => nearby.iter().copied().filter(|word| word.starts_with('%')).collect(),
    };
    pieces[at] = rng.choice(others)?;
    Some(pieces.concat())
}

fn replace_type(text: &str, rng: &mut Rng) -> Option<String> {
    let family = *rng.choice(TYPES)?;
    let (old, new) = (rng.choice(&family[..4])?, rng.choice(family)?);
    // The types of intrinsics are mostly fixed, so their lines are left alone half of the time.
    let spare_calls = rng.bool();
    let line = |line: &str| match spare_calls && line.contains("@llvm.") {
        true => line.to_owned(),
        false => line
            .replace(&format!("{old} "), &format!("{new} "))
            .replace(&format!(" {old}\n"), &format!(" {new}\n"))
            .replace(&format!(" {old},"), &format!(" {new},")),
    };
    Some(text.split_inclusive('\n').map(line).collect())
}

fn edit_line(text: &str, rng: &mut Rng) -> Option<String> {
    let mut lines: Vec<&str> = text.split_inclusive('\n').collect();
    let at = rng.choice((0..lines.len()).filter(|&at| lines[at].starts_with("  ")).collect::<Vec<_>>())?;
    let elsewhere = rng.usize(at.saturating_sub(12)..lines.len().min(at + 12));
    match rng.u8(..4) {
        0 => _ = lines.remove(at),
        1 => lines.swap(at, elsewhere),
        2 => lines.insert(elsewhere, lines[at]),
        _ => lines[at] = rng.choice(["  unreachable\n", "  ret void\n", "  call void @llvm.amdgcn.s.barrier()\n"])?,
    }
    Some(lines.concat())
}

/// A valid module that is a few edits away from `text`, if one turns up soon.
pub fn valid_mutant(text: &str, seed: u64) -> Option<String> {
    let mut rng = Rng::with_seed(seed);
    let mut mutant: Option<String> = None;
    for _ in 0..rng.usize(2..16) {
        let edit = rng.choice([replace_word, replace_word, replace_type, edit_line])?;
        let edited = edit(mutant.as_deref().unwrap_or(text), &mut rng);
        mutant = edited.filter(|edited| wavelens_ir::parse(edited).is_ok()).or(mutant);
    }
    mutant
}
