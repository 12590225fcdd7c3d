//! `state.db`: the digest of each file that was seen, so that an unchanged file is not read again.

use std::{
    collections::HashMap,
    fs::{self, Metadata},
    io,
    path::{Path, PathBuf},
    sync::{Mutex, PoisonError},
    time::{Duration, SystemTime, UNIX_EPOCH},
};

use rusqlite::{Connection, ErrorCode};

use super::Digest;

/// The table's name carries the format's version.
const CREATE: &str = "PRAGMA synchronous = OFF;
    CREATE TABLE IF NOT EXISTS files_v1 (path TEXT PRIMARY KEY, stamp TEXT NOT NULL, digest TEXT NOT NULL)";
/// A file this new could change again within one tick of its file system's clock.
const SETTLING: Duration = Duration::from_secs(2);

#[derive(Default)]
pub struct Index {
    database: Option<Connection>,
    files: Files,
}

#[derive(Default)]
pub struct Files {
    known: HashMap<PathBuf, (String, Digest)>,
    new: Mutex<Vec<(PathBuf, String, Digest)>>,
}

impl Index {
    /// It cannot fail: a database that is damaged is made again, with a warning, and one out of reach is done without.
    pub fn open(path: Option<PathBuf>, warnings: &mut Vec<String>) -> Self {
        let Some(path) = path else { return Self::default() };
        let read = Self::read(&path).or_else(|error| {
            if error.sqlite_error_code() == Some(ErrorCode::DatabaseBusy) || fs::remove_file(&path).is_err() {
                return Err(error);
            }
            warnings.push(format!("{} was damaged ({error}) and is made again; nothing is lost", path.display()));
            Self::read(&path)
        });
        read.unwrap_or_else(|error| {
            warnings.push(format!("cannot use {} ({error}), so every file is read again", path.display()));
            Self::default()
        })
    }

    fn read(path: &Path) -> rusqlite::Result<Self> {
        let database = Connection::open(path)?;
        database.execute_batch(CREATE)?;
        let mut known = HashMap::new();
        let mut select = database.prepare("SELECT path, stamp, digest FROM files_v1")?;
        for row in select.query_map([], |row| <(String, String, String)>::try_from(row))? {
            let (path, stamp, digest) = row?;
            known.extend(Digest::parse(&digest).map(|digest| (path.into(), (stamp, digest))));
        }
        drop(select);
        Ok(Self { database: Some(database), files: Files { known, new: Mutex::default() } })
    }

    pub fn files(&self) -> &Files {
        &self.files
    }

    /// Keeps what was learnt. If that fails, the files are read again next time.
    pub fn save(&mut self) {
        let new = std::mem::take(self.files.new.get_mut().unwrap_or_else(PoisonError::into_inner));
        if let Some(database) = self.database.as_mut().filter(|_| !new.is_empty()) {
            drop(insert(database, &new));
        }
        self.files.known.extend(new.into_iter().map(|(path, stamp, digest)| (path, (stamp, digest))));
    }
}

impl Files {
    pub fn digest(&self, path: &Path) -> io::Result<Digest> {
        let metadata = fs::metadata(path)?;
        if !metadata.is_file() {
            return Err(io::Error::other("it is not an ordinary file"));
        }
        let stamp = stamp(&metadata);
        if let Some((_, digest)) = self.known.get(path).filter(|(known, _)| *known == stamp) {
            return Ok(*digest);
        }
        let age = SystemTime::now().duration_since(metadata.modified()?).unwrap_or_else(|ahead| ahead.duration());
        let digest = Digest::of_file(path)?;
        if age > SETTLING {
            self.new.lock().unwrap_or_else(PoisonError::into_inner).push((path.to_owned(), stamp, digest));
        }
        Ok(digest)
    }
}

/// Changes whenever the file does. On Unix that holds even if a tool puts the modification time back.
pub fn stamp(metadata: &Metadata) -> String {
    let nanoseconds = |time: io::Result<SystemTime>| Some(time.ok()?.duration_since(UNIX_EPOCH).ok()?.as_nanos());
    #[cfg(unix)]
    let identity = {
        use std::os::unix::fs::MetadataExt;
        format!("{} {} {}", metadata.ino(), metadata.ctime(), metadata.ctime_nsec())
    };
    #[cfg(not(unix))]
    let identity = nanoseconds(metadata.created()).unwrap_or(0);
    format!("{} {} {identity}", metadata.len(), nanoseconds(metadata.modified()).unwrap_or(0))
}

fn insert(database: &mut Connection, files: &[(PathBuf, String, Digest)]) -> rusqlite::Result<()> {
    let transaction = database.transaction()?;
    let mut insert = transaction.prepare("INSERT OR REPLACE INTO files_v1 VALUES (?, ?, ?)")?;
    for (path, stamp, digest) in files {
        insert.execute((path.to_string_lossy(), stamp, digest.to_string()))?;
    }
    drop(insert);
    transaction.commit()
}
