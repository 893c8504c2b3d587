//! Tokens, made one at a time. A token is only a kind and a place: its text is a slice of the input.

use wavelens_model::Span;

use crate::literal::is_name_byte;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    /// A keyword, or a type such as `i32`.
    Word,
    /// `name:`, `7:` or `"name":`
    Label,
    /// `%name`
    Local,
    /// `@name`
    Global,
    /// `$name`
    Comdat,
    /// `!name`
    MetadataName,
    /// `!7`
    MetadataNumber,
    /// `#7` or `#dbg_value`
    Hash,
    Int,
    Float,
    String,
    Ellipsis,
    Punct(u8),
    UnclosedString,
    End,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Token {
    pub kind: Kind,
    pub starts_line: bool,
    pub span: Span,
}

macro_rules! byte_table {
    ($byte:ident => $belongs:expr) => {{
        let mut table = [false; 256];
        let mut index = 0;
        while index < 256 {
            let $byte = index as u8;
            table[index] = $belongs;
            index += 1;
        }
        table
    }};
}

const NAME_BYTES: [bool; 256] = byte_table!(byte => is_name_byte(byte));
const WORD_BYTES: [bool; 256] = byte_table!(byte => byte.is_ascii_alphanumeric() || byte == b'_');
const PLAIN_PUNCTUATION: [bool; 256] = byte_table!(byte => matches!(byte, b',' | b'=' | b'(' | b')' | b'[' | b']'));
/// What may begin a blank or a comment.
const BLANK_BYTES: [bool; 256] = byte_table!(byte => matches!(byte, b' ' | b'\t' | b'\n' | b'\r' | b';' | b'/'));

#[derive(Clone, Copy)]
pub(super) struct Lexer<'a> {
    text: &'a str,
    position: usize,
}

impl<'a> Lexer<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { text, position: 0 }
    }

    /// Writes the next token in place. Reading a returned token whole, just after its fields were stored, stalls.
    #[inline(never)]
    pub fn next_into(&mut self, token: &mut Token) {
        let starts_line = (self.position == 0) | self.skip_blanks();
        let start = self.position;
        let (kind, end) = self.scan(start);
        self.position = end;
        *token = Token { kind, starts_line, span: Span { start: start as u32, end: end as u32 } };
    }

    pub fn next(&mut self) -> Token {
        let mut token = Token { kind: Kind::End, starts_line: false, span: Span::default() };
        self.next_into(&mut token);
        token
    }

    /// Whether the next token is a [`Kind::MetadataName`]. This is asked at most commas, so it scans only after a `!`.
    pub fn is_before_metadata_name(mut self) -> bool {
        self.skip_blanks();
        self.byte(self.position) == b'!' && self.scan(self.position).0 == Kind::MetadataName
    }

    fn byte(&self, at: usize) -> u8 {
        self.text.as_bytes().get(at).copied().unwrap_or(0)
    }

    fn run(&self, from: usize, belongs: impl Fn(u8) -> bool) -> usize {
        let rest = &self.text.as_bytes()[from..];
        from + rest.iter().position(|&byte| !belongs(byte)).unwrap_or(rest.len())
    }

    fn name_end(&self, from: usize) -> usize {
        self.run(from, |byte| NAME_BYTES[usize::from(byte)])
    }

    fn digits_end(&self, from: usize) -> usize {
        self.run(from, |byte| byte.is_ascii_digit())
    }

    /// Skips spaces and comments, and says whether a line ended among them.
    #[inline(always)]
    fn skip_blanks(&mut self) -> bool {
        // Most tokens follow one space or none.
        self.position += usize::from(self.byte(self.position) == b' ');
        BLANK_BYTES[usize::from(self.byte(self.position))] && self.skip_more_blanks()
    }

    fn skip_more_blanks(&mut self) -> bool {
        let mut new_line = false;
        while BLANK_BYTES[usize::from(self.byte(self.position))] {
            let at = self.position;
            self.position += match self.byte(at) {
                b' ' | b'\t' => self.run(at + 1, |byte| byte == b' ') - at,
                b'\n' | b'\r' => {
                    new_line = true;
                    1
                }
                b';' => self.run(at, |byte| byte != b'\n' && byte != b'\r') - at,
                b'/' if self.byte(at + 1) == b'*' => {
                    self.text[at + 2..].find("*/").map_or(self.text.len() - at, |length| length + 4)
                }
                _ => break,
            };
        }
        new_line
    }

    #[inline(always)]
    fn scan(&self, start: usize) -> (Kind, usize) {
        let after = start + 1;
        // Most tokens are of these kinds, and plain tests are predicted better than a table of jumps.
        let first = self.byte(start);
        if PLAIN_PUNCTUATION[usize::from(first)] {
            return (Kind::Punct(first), after);
        }
        if NAME_BYTES[usize::from(first)] {
            return self.bare(start);
        }
        if first == b'%' {
            return self.sigil(after, Kind::Local);
        }
        match first {
            _ if start == self.text.len() => (Kind::End, start),
            b'@' => self.sigil(after, Kind::Global),
            b'"' => match self.quoted(start, Kind::String) {
                (Kind::String, end) if self.byte(end) == b':' => (Kind::Label, end + 1),
                other => other,
            },
            b'!' if self.byte(after).is_ascii_digit() => (Kind::MetadataNumber, self.digits_end(after)),
            b'!' if is_name_byte(self.byte(after)) || self.byte(after) == b'\\' => {
                (Kind::MetadataName, self.run(after, |byte| is_name_byte(byte) || byte == b'\\'))
            }
            b'#' if self.byte(after).is_ascii_digit() => (Kind::Hash, self.digits_end(after)),
            b'#' => (Kind::Hash, self.name_end(after)),
            b'+' => self.number(start),
            ..0x80 => (Kind::Punct(first), after),
            _ => (Kind::Punct(first), self.text.ceil_char_boundary(after)),
        }
    }

    #[inline(always)]
    fn sigil(&self, after: usize, kind: Kind) -> (Kind, usize) {
        match self.byte(after) {
            b'"' => self.quoted(after, kind),
            b'0'..=b'9' => (kind, self.digits_end(after)),
            first if NAME_BYTES[usize::from(first)] => (kind, self.name_end(after)),
            _ => (Kind::Punct(self.byte(after - 1)), after),
        }
    }

    fn quoted(&self, quote: usize, kind: Kind) -> (Kind, usize) {
        self.text[quote + 1..].find('"').map_or((Kind::UnclosedString, quote + 1), |length| (kind, quote + length + 2))
    }

    /// A label, keyword or number.
    fn bare(&self, start: usize) -> (Kind, usize) {
        let word_end = self.run(start, |byte| WORD_BYTES[usize::from(byte)]);
        // Most are keywords or types, which a space or a comma follows.
        let first = self.byte(start);
        let is_keyword = first.is_ascii_lowercase() && !self.byte(start + 1).is_ascii_digit();
        if is_keyword && matches!(self.byte(word_end), b' ' | b',' | b'(') {
            return (Kind::Word, word_end);
        }
        let name_end = self.name_end(word_end);
        if self.byte(name_end) == b':' {
            return (Kind::Label, name_end + 1);
        }
        match &self.text.as_bytes()[start..name_end] {
            [b'$', ..] => self.sigil(start + 1, Kind::Comdat),
            [b'.', b'.', b'.', ..] => (Kind::Ellipsis, start + 3),
            [b'.', ..] => (Kind::Word, name_end),
            [b'-' | b'0'..=b'9', ..] => self.number(start),
            [b'i', b'0'..=b'9', ..] => (Kind::Word, self.digits_end(start + 1)),
            [b'u' | b's', b'0', b'x', _, ..] => (Kind::Int, word_end),
            [b'f', b'0', b'x', _, ..] => (Kind::Float, word_end),
            _ => (Kind::Word, word_end),
        }
    }

    fn number(&self, start: usize) -> (Kind, usize) {
        let digits = start + usize::from(!self.byte(start).is_ascii_digit());
        let mut end = self.digits_end(digits);
        if end == digits {
            let end = self.name_end(digits);
            return match &self.text[digits..end] {
                "inf" | "qnan" => (Kind::Float, end),
                "nan" | "snan" if self.byte(end) == b'(' => {
                    let payload_end = self.name_end(end + 1);
                    (Kind::Float, payload_end + usize::from(self.byte(payload_end) == b')'))
                }
                _ => (Kind::Word, end),
            };
        }
        if self.text[digits..].starts_with("0x") {
            let end = self.run(digits, |byte| byte.is_ascii_alphanumeric() || byte == b'.');
            // The exponent of `0x1.8p-3` may have a sign.
            let has_sign = matches!(self.byte(end - 1), b'p' | b'P') && matches!(self.byte(end), b'+' | b'-');
            return (Kind::Float, if has_sign { self.digits_end(end + 1) } else { end });
        }
        if self.byte(end) != b'.' {
            return (Kind::Int, end);
        }
        end = self.digits_end(end + 1);
        let exponent = end + 1 + usize::from(matches!(self.byte(end + 1), b'+' | b'-'));
        if matches!(self.byte(end), b'e' | b'E') && self.byte(exponent).is_ascii_digit() {
            end = self.digits_end(exponent);
        }
        (Kind::Float, end)
    }
}
