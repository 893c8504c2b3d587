//! The part of a code object's YAML metadata that a launch needs.

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct KernelArgument<'a> {
    pub offset: u64,
    pub size: u64,
    /// `global_buffer`, `by_value`, `hidden_block_count_x` and so on.
    pub kind: &'a str,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct KernelMetadata<'a> {
    pub arguments: Vec<KernelArgument<'a>>,
    pub max_workgroup_size: Option<u32>,
    pub required_workgroup_size: Vec<u32>,
}

impl<'a> KernelMetadata<'a> {
    /// Reads block-style YAML, as compilers print it.
    pub(super) fn find(lines: &[&'a str], kernel: &str) -> Option<Self> {
        let indent = |line: &str| line.len() - line.trim_start().len();
        let start = lines.iter().position(|line| line.trim() == "amdhsa.kernels:")? + 1;
        let depth = indent(lines.get(start)?);
        let is_item = |line: &str| indent(line) == depth && line.trim_start().starts_with('-');
        let count = lines[start..].iter().take_while(|line| indent(line) > depth || is_item(line)).count();
        let mut entries = lines[start..][..count].chunk_by(|_, next| !is_item(next));
        entries.find_map(|entry| Self::read(entry, depth + 2, kernel))
    }

    /// One kernel's lines, whose own keys start in this column.
    fn read(lines: &[&'a str], column: usize, kernel: &str) -> Option<Self> {
        let (mut metadata, mut section, mut is_wanted) = (Self::default(), "", false);
        for line in lines {
            let text = line.trim_start_matches([' ', '\t', '-']);
            let (key, value) = text.split_once(':').unwrap_or(("", text));
            let value = value.trim().trim_start_matches("!str ").trim_matches(['\'', '"']);
            let is_own = line.len() - text.len() == column;
            if is_own {
                section = key;
            }
            match section {
                ".name" => is_wanted = super::unescaped(value) == kernel,
                ".max_flat_workgroup_size" => metadata.max_workgroup_size = value.parse().ok(),
                ".reqd_workgroup_size" => {
                    let sizes = value.split(['[', ',', ']']).filter_map(|size| size.trim().parse::<u32>().ok());
                    metadata.required_workgroup_size.extend(sizes);
                }
                ".args" if !is_own => {
                    if line.trim_start().starts_with('-') {
                        metadata.arguments.push(KernelArgument::default());
                    }
                    let argument = metadata.arguments.last_mut()?;
                    match key {
                        ".offset" => argument.offset = value.parse().ok()?,
                        ".size" => argument.size = value.parse().ok()?,
                        ".value_kind" => argument.kind = value,
                        _ => {}
                    }
                }
                _ => {}
            }
        }
        is_wanted.then_some(metadata)
    }
}
