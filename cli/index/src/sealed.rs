//! A file that is encrypted page by page, so that any page can be read and checked alone.
//!
//! Every file has a key of its own, made from the index's key and the file's random name, and is
//! written once. So a page's number is a safe nonce, and a page fits no other place or file.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::Path;

use aws_lc_rs::aead::{AES_256_GCM, Aad, LessSafeKey, Nonce, UnboundKey};
use corr_core::{Code, Error, Result};
use corr_local::files;

use crate::key::Key;

pub(crate) const PAGE: usize = 2048;
const TAG: usize = 16;

pub(crate) struct Sealed {
    file: File,
    cipher: LessSafeKey,
    /// The page that was read last, and its number.
    page: Vec<u8>,
    number: Option<usize>,
}

fn cipher(key: &Key, path: &Path) -> LessSafeKey {
    let own = key.derive(path.file_name().unwrap_or_default().as_encoded_bytes());
    LessSafeKey::new(UnboundKey::new(&AES_256_GCM, own.as_ref()).expect("it has 256 bits"))
}

fn nonce(page: usize) -> Nonce {
    let mut bytes = [0; 12];
    bytes[4..].copy_from_slice(&(page as u64).to_le_bytes());
    Nonce::assume_unique_for_key(bytes)
}

/// `path` must never have been written with this key. The last page is filled up with zeros.
pub(crate) fn write(key: &Key, path: &Path, mut bytes: Vec<u8>) -> Result<()> {
    let (cipher, pages) = (cipher(key, path), bytes.len().div_ceil(PAGE));
    bytes.resize(pages * (PAGE + TAG), 0);
    // From the end, so that the pages move apart in place.
    for number in (0..pages).rev() {
        let start = number * (PAGE + TAG);
        bytes.copy_within(number * PAGE..(number + 1) * PAGE, start);
        let (page, room) = bytes[start..start + PAGE + TAG].split_at_mut(PAGE);
        let tag = cipher.seal_in_place_separate_tag(nonce(number), Aad::empty(), page);
        let tag = tag.map_err(|_| Error::new(Code::Internal, "the index cannot be encrypted"))?;
        room.copy_from_slice(tag.as_ref());
    }
    files::write_private(path, &bytes)
}

impl Sealed {
    pub(crate) fn open(key: &Key, path: &Path) -> io::Result<Self> {
        let (file, cipher) = (File::open(path)?, cipher(key, path));
        Ok(Self { file, cipher, page: vec![0; PAGE + TAG], number: None })
    }

    pub(crate) fn page(&mut self, number: usize) -> io::Result<&[u8]> {
        if self.number != Some(number) {
            self.number = None;
            self.file.seek(SeekFrom::Start(number as u64 * (PAGE + TAG) as u64))?;
            self.file.read_exact(&mut self.page)?;
            let opened = self.cipher.open_in_place(nonce(number), Aad::empty(), &mut self.page);
            opened.map_err(|_| io::ErrorKind::InvalidData)?;
            self.number = Some(number);
        }
        Ok(&self.page[..PAGE])
    }

    pub(crate) fn read(&mut self, start: usize, length: usize) -> io::Result<Vec<u8>> {
        let mut bytes = Vec::new();
        while bytes.len() < length {
            let at = start + bytes.len();
            let rest = &self.page(at / PAGE)?[at % PAGE..];
            bytes.extend_from_slice(&rest[..rest.len().min(length - bytes.len())]);
        }
        Ok(bytes)
    }
}
