//! Colours a line of IR or assembly, and marks the parts of it that changed.

use leptos::prelude::*;

/// The rest of a longer line is left plain: a large constant can have thousands of tokens.
const LONGEST_COLOURED: usize = 600;

fn is_word(character: char) -> bool {
    character.is_alphanumeric() || "_.$-".contains(character)
}

/// The length and the class of the token that `rest` starts with.
fn token(rest: &str) -> (usize, &'static str) {
    let first = rest.chars().next().unwrap_or_default();
    let after = &rest[first.len_utf8()..];
    let ends_at = |found: Option<usize>| found.map_or(rest.len(), |length| first.len_utf8() + length);
    let word = ends_at(after.find(|character| !is_word(character)));
    let name = after.strip_prefix('"').map_or(word, |quoted| ends_at(quoted.find('"').map(|end| end + 2)));
    match first {
        ';' => (rest.len(), "t-comment"),
        '%' => (name, "t-local"),
        '@' => (name, "t-global"),
        '!' | '#' => (word, "t-comment"),
        '"' => (ends_at(after.find('"').map(|end| end + 1)), "t-literal"),
        '0'..='9' | '-' => (word, "t-literal"),
        _ if is_word(first) => (word, word_class(&rest[..word])),
        _ => (first.len_utf8(), ""),
    }
}

fn word_class(word: &str) -> &'static str {
    let numbered =
        |prefix| word.strip_prefix(prefix).is_some_and(|digits: &str| digits.bytes().all(|byte| byte.is_ascii_digit()));
    match word {
        "half" | "bfloat" | "float" | "double" | "ptr" | "void" | "label" | "token" | "addrspace" => "t-type",
        "exec" | "exec_lo" | "vcc" | "vcc_lo" | "scc" | "m0" => "t-local",
        _ if numbered('i') => "t-type",
        _ if numbered('s') || numbered('v') => "t-local",
        _ => "",
    }
}

/// `changed` holds byte ranges of `text`.
pub fn highlighted(text: &str, changed: &[(u32, u32)]) -> AnyView {
    let mut pieces: Vec<(std::ops::Range<usize>, &str, bool)> = Vec::new();
    let mut start = 0;
    while start < text.len() {
        let (length, mut class) =
            if start < LONGEST_COLOURED { token(&text[start..]) } else { (text.len() - start, "") };
        let end = start + length;
        if text[..start].trim_start().is_empty() && text[end..].starts_with(" =") {
            class = "t-result";
        }
        let is_changed = changed.iter().any(|&(from, to)| (from as usize) < end && start < to as usize);
        match pieces.last_mut() {
            Some((range, last, was_changed)) if (*last, *was_changed) == (class, is_changed) => range.end = end,
            _ => pieces.push((start..end, class, is_changed)),
        }
        start = end;
    }
    let piece = |(range, class, is_changed): (std::ops::Range<usize>, &'static str, bool)| {
        let text = text[range].to_owned();
        match (is_changed, class) {
            (true, _) => view! { <mark class=class>{text}</mark> }.into_any(),
            (false, "") => text.into_any(),
            (false, _) => view! { <span class=class>{text}</span> }.into_any(),
        }
    };
    pieces.into_iter().map(piece).collect_view().into_any()
}
