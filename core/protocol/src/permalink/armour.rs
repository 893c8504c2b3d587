//! Bytes to the text of a fragment, and back again after mail and Markdown have had their way with it.

use base64::Engine;
use base64::engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig};
use zlib_rs::{Deflate, DeflateFlush, Inflate, InflateFlush, Status};

use super::MAX_LINK_STATE_BYTES;

const BASE64: GeneralPurpose = GeneralPurpose::new(
    &base64::alphabet::URL_SAFE,
    GeneralPurposeConfig::new()
        .with_encode_padding(false)
        .with_decode_padding_mode(DecodePaddingMode::Indifferent)
        .with_decode_allow_trailing_bits(true),
);
const WINDOW_BITS: u8 = 15;
const CHECKSUM_DIGITS: usize = 6;

/// The link ends in this, because autolinkers drop a trailing `_` or `-`.
fn checksum(payload: &[u8]) -> String {
    format!("{:06x}", zlib_rs::crc32::crc32(0, payload) & 0xff_ffff)
}

pub(super) fn wrap(version: u32, dictionary: &str, bytes: &[u8]) -> String {
    // The page makes a link after each edit, and the best compression is slow on megabytes.
    let level = if bytes.len() < 1 << 18 { 9 } else { 3 };
    let mut deflate = Deflate::new(level, false, WINDOW_BITS);
    deflate.set_dictionary(dictionary.as_bytes()).expect("a fresh stream takes a dictionary");
    let mut packed = vec![0; zlib_rs::compress_bound(bytes.len())];
    deflate.compress(bytes, &mut packed, DeflateFlush::Finish).expect("the output has room");
    let payload = BASE64.encode(&packed[..deflate.total_out() as usize]);
    format!("#v{version}.{payload}.{}", checksum(payload.as_bytes()))
}

/// The parts of a fragment.
pub(super) struct Found {
    pub version: u32,
    payload: Vec<u8>,
    checksum: Vec<u8>,
}

/// Undoes percent-encoding, and drops what wrapping, quoting and escaping put in.
fn clean(link: &str) -> Vec<u8> {
    let mut bytes = link.as_bytes().to_vec();
    // A redirector that wraps an already encoded link encodes it twice.
    for _ in 0..2 {
        bytes = percent_encoding::percent_decode(&bytes).collect();
    }
    bytes.retain(|byte| byte.is_ascii_graphic() && !b">\\=".contains(byte));
    bytes
}

pub(super) fn find(link: &str) -> Option<Found> {
    let text = clean(link);
    let after_hashes = text.iter().enumerate().filter(|(_, byte)| **byte == b'#').map(|(index, _)| index + 1);
    after_hashes.chain([0]).find_map(|start| {
        let rest = text[start..].strip_prefix(b"v")?;
        let (digits, rest) = rest.split_at(rest.iter().take_while(|byte| byte.is_ascii_digit()).count());
        let (version, rest) = (str::from_utf8(digits).ok()?.parse().ok()?, rest.strip_prefix(b".")?);
        let is_base64 = |byte: &&u8| byte.is_ascii_alphanumeric() || b"-_".contains(byte);
        let (payload, rest) = rest.split_at(rest.iter().take_while(is_base64).count());
        let checksum = rest.strip_prefix(b".").unwrap_or_default().iter().take(CHECKSUM_DIGITS).copied().collect();
        Some(Found { version, payload: payload.to_vec(), checksum })
    })
}

impl Found {
    /// As many bytes as can be inflated, and what is wrong with them, if anything.
    pub fn unwrap(&self, dictionary: &str) -> Result<(Vec<u8>, Option<&'static str>), String> {
        // One character left over holds less than a byte.
        let whole = self.payload.len() - usize::from(self.payload.len() % 4 == 1);
        let packed = BASE64.decode(&self.payload[..whole]).map_err(|error| error.to_string())?;
        let mut inflate = Inflate::new(false, WINDOW_BITS);
        inflate.set_dictionary(dictionary.as_bytes()).expect("a fresh stream takes a dictionary");

        let (mut bytes, mut chunk) = (Vec::new(), vec![0; 1 << 16]);
        let finished = loop {
            let status = inflate.decompress(&packed[inflate.total_in() as usize..], &mut chunk, InflateFlush::NoFlush);
            let fresh = inflate.total_out() as usize - bytes.len();
            bytes.extend(&chunk[..fresh]);
            if bytes.len() > MAX_LINK_STATE_BYTES {
                return Err(format!("this link holds more than {} MiB, the limit", MAX_LINK_STATE_BYTES >> 20));
            }
            match status {
                Ok(Status::StreamEnd) => break true,
                Ok(_) if fresh > 0 => {}
                _ => break false,
            }
        };
        let damage = match self.checksum.len() {
            _ if finished && self.checksum == checksum(&self.payload).as_bytes() => None,
            CHECKSUM_DIGITS if self.checksum.iter().all(u8::is_ascii_hexdigit) => Some("this link is damaged"),
            _ => Some("this link was cut short"),
        };
        Ok((bytes, damage))
    }
}
