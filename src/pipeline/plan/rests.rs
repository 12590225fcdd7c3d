//! The files that a retargeted take gets its source's reference pose from.

use std::{collections::HashMap, path::Path};

use rigline_base::error::{Error, Kind, Result};

use super::Asset;
use crate::{
    asset::anatomy_file,
    pipeline::{Digest, index::Files},
    retarget::rest_candidates,
};

/// Of the file that a job names as its `source_rest`.
pub fn stated(file: &Path) -> Result<Digest> {
    let content = Digest::of_file(file).map_err(|error| Error::io("read it", file, &error).of_kind(Kind::Usage))?;
    Ok(Digest::of(&(content, Digest::of_file(&anatomy_file(file)).ok())))
}

/// Tells each asset that rests in a pose which files beside it may lend it theirs.
pub fn find_lenders(assets: &mut [Asset], files: &Files) {
    let mut by_folder = HashMap::new();
    for asset in assets.iter_mut().filter(|asset| asset.scan.done().is_some_and(|scan| scan.rests_in_a_pose)) {
        let digest = || {
            let candidates =
                rest_candidates(&asset.input.file).into_iter().flat_map(|file| [anatomy_file(&file), file]);
            Digest::of(&candidates.map(|file| files.digest(&file).ok()).collect::<Vec<_>>())
        };
        asset.lenders = Some(*by_folder.entry(asset.input.file.parent().map(Path::to_owned)).or_insert_with(digest));
    }
}
