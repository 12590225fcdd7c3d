//! What people have asked of the queue, beyond `pipeline.yaml`: a file for each slot concerned.

use std::{collections::BTreeMap, fs, time::SystemTime};

use serde::{Deserialize, Serialize};

use super::{Project, source::Source, store::Shelf};
use crate::error::{Error, Result};

const VERSION: u32 = 1;

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Request {
    version: u32,
    pub asset: String,
    pub clip: String,
    /// Makes a slot that no job has.
    pub ask: Option<Ask>,
    /// On top of the slot's usual number.
    pub more_takes: usize,
    /// The highest goes first.
    pub priority: i32,
    pub is_cancelled: bool,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Ask {
    pub source: Source,
    pub seed: u64,
    pub seconds: Option<f64>,
}

/// By asset, then by clip.
pub fn read_all(project: &Project, errors: &mut Vec<Error>) -> BTreeMap<String, BTreeMap<String, Request>> {
    let mut all = BTreeMap::<String, BTreeMap<_, _>>::new();
    let files = fs::read_dir(project.store.shelf(Shelf::Queue)).into_iter().flatten().flatten().map(|e| e.path());
    for file in files.filter(|file| file.extension().is_some_and(|end| end == "json")) {
        let read = || -> Result<Request> {
            let bytes = fs::read(&file).map_err(|error| Error::io("read it", &file, &error))?;
            let request = serde_json::from_slice(&bytes).ok().filter(|request: &Request| request.version == VERSION);
            request.ok_or_else(|| Error::new("this request cannot be read", "remove it, and ask again").in_file(&file))
        };
        match read() {
            Ok(request) => drop(all.entry(request.asset.clone()).or_default().insert(request.clip.clone(), request)),
            Err(error) => errors.push(error),
        }
    }
    all
}

/// Changes whenever a request does.
pub fn stamp(project: &Project) -> Option<SystemTime> {
    fs::metadata(project.store.shelf(Shelf::Queue)).ok()?.modified().ok()
}
