//! A layer and its textures as one archive.

use std::io::{Cursor, Write};

use rigline_scene::{Error, Result, SideFile};
use zip::{CompressionMethod, DateTime, ZipWriter, result::ZipResult, write::SimpleFileOptions};

/// The format asks for it, so that files can be used where they lie.
const ALIGNMENT: u16 = 64;
/// Enough for the headers of one file.
const ENTRY_BYTES: usize = 1024;

/// The layer goes first.
pub fn encode(layer_name: &str, layer: &[u8], textures: &[SideFile]) -> Result<Vec<u8>> {
    let options = SimpleFileOptions::default()
        .compression_method(CompressionMethod::Stored)
        .last_modified_time(DateTime::default())
        .with_alignment(ALIGNMENT);
    let pack = || -> ZipResult<_> {
        let size = layer.len() + textures.iter().map(|file| file.bytes.len() + ENTRY_BYTES).sum::<usize>();
        let mut archive = ZipWriter::new(Cursor::new(Vec::with_capacity(size + ENTRY_BYTES)));
        let textures = textures.iter().map(|file| (&*file.path, &*file.bytes));
        for (name, bytes) in [(layer_name, layer)].into_iter().chain(textures) {
            archive.start_file(name, options)?;
            archive.write_all(bytes)?;
        }
        Ok(archive.finish()?.into_inner())
    };
    pack().map_err(|error| Error::new(format!("the usdz archive cannot be packed: {error}"), "write usdc instead"))
}
