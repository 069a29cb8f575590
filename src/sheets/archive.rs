//! The zip archive of an `.xlsx` file.

use std::io::{self, Cursor, Read, Write};
use std::sync::LazyLock;

use regex::bytes::Regex;
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipArchive, ZipWriter};

pub(super) struct Archive<'a>(ZipArchive<Cursor<&'a [u8]>>);

impl<'a> Archive<'a> {
    pub(super) fn open(bytes: &'a [u8]) -> io::Result<Self> {
        let archive = ZipArchive::new(Cursor::new(bytes))?;
        let others = [("content.xml", "it is in OpenDocument format"), ("xl/workbook.bin", "it is a binary workbook")];
        match others.into_iter().find(|(part, _)| archive.index_for_name(part).is_some()) {
            Some((_, cause)) => Err(io::Error::other(cause)),
            None => Ok(Self(archive)),
        }
    }

    /// What the archive says that it unpacks to. That costs no unpacking.
    pub(super) fn stated_size(&mut self) -> io::Result<u64> {
        (0..self.0.len()).try_fold(0_u64, |sum, index| Ok(sum.saturating_add(self.0.by_index_raw(index)?.size())))
    }

    /// The same archive without compression, which is no larger than it states.
    ///
    /// Sheets lose the element that gives their extent. It is only a hint, and calamine refuses the `1:38` that some
    /// versions of LibreOffice write there.
    pub(super) fn unpacked(mut self) -> io::Result<Vec<u8>> {
        static EXTENT: LazyLock<Regex> =
            LazyLock::new(|| Regex::new(r"(?-u)<(\w+:)?dimension\s[^>]*/>").expect("the pattern is sound"));
        let mut copy = ZipWriter::new(Cursor::new(Vec::new()));
        for index in 0..self.0.len() {
            let part = self.0.by_index(index)?;
            let (name, stated) = (String::from_utf8_lossy(part.name_raw()).into_owned(), part.size());
            let mut bytes = Vec::new();
            if part.take(stated + 1).read_to_end(&mut bytes)? as u64 > stated {
                return Err(io::Error::other("a part unpacks to more than its stated size"));
            }
            let extent = EXTENT.find(&bytes[..bytes.len().min(1 << 12)]).map_or(0..0, |found| found.range());
            copy.start_file(name, SimpleFileOptions::default().compression_method(CompressionMethod::Stored))?;
            copy.write_all(&bytes[..extent.start]).and_then(|()| copy.write_all(&bytes[extent.end..]))?;
        }
        Ok(copy.finish()?.into_inner())
    }
}
