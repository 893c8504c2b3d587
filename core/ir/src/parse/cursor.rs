//! Looking at tokens and taking them.

use std::str::FromStr;

use wavelens_model::Span;

use super::lexer::{Kind, Token};
use super::{Parser, Result, fail};
use crate::intern::Name;
use crate::limits;
use crate::literal::unescape_text;

impl<'a> Parser<'a> {
    pub(super) fn advance(&mut self) -> Token {
        let taken = self.token;
        self.previous_end = taken.span.end;
        self.lexer.next_into(&mut self.token);
        taken
    }

    pub(super) fn peek(&self) -> Token {
        { self.lexer }.next()
    }

    pub(super) fn slice(&self, span: Span) -> &'a str {
        &self.text[span.start as usize..span.end as usize]
    }

    /// From `start` to the end of the last token taken.
    pub(super) fn since(&self, start: Span) -> Span {
        Span { start: start.start, end: self.previous_end.max(start.start) }
    }

    /// The text from `start` on, interned so that it can be printed again.
    pub(super) fn verbatim(&mut self, start: Span) -> Name {
        self.module.name(self.slice(self.since(start)))
    }

    /// The current keyword; empty if the token is none.
    pub(super) fn word(&self) -> &'a str {
        if self.token.kind == Kind::Word { self.slice(self.token.span) } else { "" }
    }

    pub(super) fn at(&self, punct: u8) -> bool {
        self.token.kind == Kind::Punct(punct)
    }

    fn advance_if(&mut self, condition: bool) -> bool {
        if condition {
            self.advance();
        }
        condition
    }

    pub(super) fn eat(&mut self, punct: u8) -> bool {
        self.advance_if(self.at(punct))
    }

    pub(super) fn eat_kind(&mut self, kind: Kind) -> bool {
        self.advance_if(self.token.kind == kind)
    }

    #[inline]
    pub(super) fn eat_word(&mut self, word: &str) -> bool {
        let Span { start, end } = self.token.span;
        let has_length = (end - start) as usize == word.len();
        self.advance_if(has_length && self.word() == word)
    }

    /// Takes a comma, unless it begins an instruction's metadata.
    pub(super) fn eat_operand_comma(&mut self) -> bool {
        self.advance_if(self.at(b',') && !self.lexer.is_before_metadata_name())
    }

    pub(super) fn eat_keyword<T>(&mut self, from_keyword: fn(&str) -> Option<T>) -> Option<T> {
        from_keyword(self.word()).inspect(|_| _ = self.advance())
    }

    pub(super) fn keyword<T>(&mut self, from_keyword: fn(&str) -> Option<T>, what: &str) -> Result<T> {
        self.eat_keyword(from_keyword).map_or_else(|| self.expected(what), Ok)
    }

    pub(super) fn expect(&mut self, punct: u8) -> Result<()> {
        if self.eat(punct) { Ok(()) } else { self.expected_punct(punct) }
    }

    #[cold]
    fn expected_punct(&self, punct: u8) -> Result<()> {
        self.expected(&format!("'{}'", char::from(punct)))
    }

    pub(super) fn expect_word(&mut self, word: &str) -> Result<()> {
        if self.eat_word(word) { Ok(()) } else { self.expected(&format!("'{word}'")) }
    }

    pub(super) fn expect_kind(&mut self, kind: Kind, what: &str) -> Result<Token> {
        if self.token.kind == kind { Ok(self.advance()) } else { self.expected(what) }
    }

    #[cold]
    pub(super) fn expected<T>(&self, what: &str) -> Result<T> {
        let line_end = Span { start: self.previous_end, end: self.previous_end };
        match self.token.kind {
            Kind::End => fail(line_end, format!("expected {what}, but the input ends here")),
            Kind::UnclosedString => fail(self.token.span, "this string has no closing quote"),
            Kind::Punct(0x80..) => {
                let found = self.excerpt(self.token.span);
                fail(self.token.span, format!("'{found}' can stand only in a comment or in quotes, as in %\"{found}\""))
            }
            // What begins the next line is most likely fine, and this line is cut short.
            _ if self.token.starts_line && self.scope.is_inside_instruction(self.token.span) => {
                fail(line_end, format!("expected {what} before the end of the line"))
            }
            _ => fail(self.token.span, format!("expected {what}, found '{}'", self.excerpt(self.token.span))),
        }
    }

    /// The start of a piece of the input, short and printable enough for a message.
    pub(super) fn excerpt(&self, span: Span) -> String {
        let visible = |character: char| match character {
            '"' | '\'' | '\\' => character.to_string(),
            _ => character.escape_debug().to_string(),
        };
        self.slice(span).chars().take(60).map(visible).collect()
    }

    pub(super) fn number<T: FromStr>(&mut self) -> Result<T> {
        let token = self.expect_kind(Kind::Int, "a number")?;
        self.slice(token.span).parse().or_else(|_| fail(token.span, "this number is out of range"))
    }

    /// The number after the sigil of `!7` or `#7`.
    pub(super) fn number_in(&self, token: Token) -> Result<u32> {
        let digits = self.spelling(token);
        // The upper half is left for numbering what passes add.
        digits.parse::<i32>().map(i32::unsigned_abs).or_else(|_| fail(token.span, "this number is out of range"))
    }

    /// A string's text between the quotes, still escaped.
    pub(super) fn raw_string(&mut self) -> Result<&'a str> {
        let span = self.expect_kind(Kind::String, "a string")?.span;
        Ok(self.slice(Span { start: span.start + 1, end: span.end - 1 }))
    }

    pub(super) fn string(&mut self) -> Result<String> {
        self.raw_string().map(|raw| if raw.contains('\\') { unescape_text(raw) } else { raw.to_owned() })
    }

    pub(super) fn interned_string(&mut self) -> Result<Name> {
        self.string().map(|text| self.module.name(&text))
    }

    /// A name as written, without its sigil or a label's colon.
    pub(super) fn spelling(&self, token: Token) -> &'a str {
        let Span { start, end } = token.span;
        self.slice(if token.kind == Kind::Label {
            Span { start, end: end - 1 }
        } else {
            Span { start: start + 1, end }
        })
    }

    pub(super) fn name_in(&mut self, token: Token) -> Name {
        self.name_spelt(self.spelling(token))
    }

    pub(super) fn name_spelt(&mut self, text: &str) -> Name {
        match text.strip_prefix('"') {
            Some(quoted) => self.module.name(&unescape_text(&quoted[..quoted.len() - 1])),
            None => self.module.name(text),
        }
    }

    /// Items between commas, up to and including `close`.
    pub(super) fn list<T>(&mut self, close: u8, mut item: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        let mut items = Vec::new();
        while !self.eat(close) {
            if !items.is_empty() && !self.eat(b',') {
                return self.expected(&format!("',' or '{}'", char::from(close)));
            }
            items.push(item(self)?);
        }
        Ok(items)
    }

    pub(super) fn in_brackets<T>(&mut self, inner: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.expect(b'(')?;
        let value = inner(self)?;
        self.expect(b')').map(|()| value)
    }

    /// The text between round brackets, which may nest.
    pub(super) fn bracketed_text(&mut self) -> Result<&'a str> {
        self.expect(b'(')?;
        let (start, mut open) = (self.token.span, 0);
        while open > 0 || !self.at(b')') {
            if self.token.kind == Kind::End || self.token.starts_line {
                return self.expected("')'");
            }
            open += i32::from(self.at(b'(')) - i32::from(self.at(b')'));
            self.advance();
        }
        let text = self.slice(self.since(start));
        self.advance();
        Ok(text)
    }

    /// Every recursion of the parser goes through here.
    pub(super) fn nested<T>(&mut self, inner: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        if self.depth == limits::NESTING {
            return fail(self.token.span, format!("this is nested deeper than the limit of {}", limits::NESTING));
        }
        self.depth += 1;
        let value = inner(self);
        self.depth -= 1;
        value
    }

    pub(super) fn alignment(&mut self) -> Result<u64> {
        let span = self.token.span;
        match self.number::<u64>()? {
            align if align.is_power_of_two() && align <= limits::ALIGNMENT => Ok(align),
            _ => fail(span, format!("an alignment must be a power of two, up to {}", limits::ALIGNMENT)),
        }
    }
}
