//! One file from the hub to its blob. It takes the blob's name only once its checksum holds.

use std::{
    fs,
    io::{self, Read, Seek, SeekFrom, Write},
    path::Path,
    thread,
    time::Duration,
};

use rigline_base::error::{Error, Result};

use super::{
    Progress, cache,
    client::{Client, Failure, Remote},
};

/// The pauses between tries that get no further.
const PAUSES: [Duration; 3] = [Duration::from_millis(100), Duration::from_millis(400), Duration::from_millis(1600)];

/// The hub counts requests in windows of five minutes. A pull waits out three of them, and no more.
const MOST_WAITING: Duration = Duration::from_secs(15 * 60);
const MOST_WAITS: usize = 5;

/// Tries again after a passing failure, and for as long as `reached` grows.
pub fn persist<T>(
    reached: impl Fn() -> u64,
    progress: &dyn Fn(Progress),
    attempt: impl Fn() -> Result<T, Failure>,
) -> Result<T, Failure> {
    let (mut furthest, mut pauses, mut waits) = (reached(), PAUSES.iter(), Vec::new());
    loop {
        match attempt() {
            Err(Failure::Passing(_)) if reached() > furthest => (furthest, pauses) = (reached(), PAUSES.iter()),
            Err(Failure::Passing(error)) => thread::sleep(*pauses.next().ok_or(Failure::Passing(error))?),
            Err(Failure::Limited(_, pause))
                if waits.len() < MOST_WAITS && pause <= MOST_WAITING - waits.iter().sum() =>
            {
                progress(Progress::Limited { seconds: pause.as_secs() });
                // The pause is rounded down to whole seconds.
                thread::sleep(pause + PAUSES[1]);
                waits.push(pause);
            }
            outcome => return outcome,
        }
    }
}

pub struct Download<'a> {
    pub client: &'a Client,
    pub remote: &'a Remote,
    pub file: &'a str,
    pub progress: &'a dyn Fn(Progress),
}

impl Download<'_> {
    /// Whether the file is at `path` already.
    pub fn is_at(&self, path: &Path) -> Result<bool> {
        let tell = |done, bytes| (self.progress)(Progress::Checking { file: self.file, done, bytes });
        Ok(path.is_file() && size_of(path) == self.remote.bytes && self.remote.checksum.matches(path, &tell)?)
    }

    pub fn save(&self, blob: &Path) -> Result<()> {
        let part = blob.with_extension("incomplete");
        let unwritable = |error| Error::io("write to the model cache", blob, &error);
        // What an earlier pull left may be the damaged part, so that earns a second try from the start.
        for _ in 0..if size_of(&part) > 0 { 2 } else { 1 } {
            persist(|| size_of(&part), self.progress, || self.extend(&part))?;
            if self.is_at(&part)? {
                return fs::rename(&part, blob).map_err(unwritable);
            }
            fs::remove_file(&part).map_err(unwritable)?;
        }
        let cause = format!("what arrived does not have the checksum {}, and was thrown away", self.remote.checksum);
        Err(Error::new(cause, "pull again, and if it happens again check the proxy or mirror"))
    }

    /// Adds the bytes that `part` lacks.
    fn extend(&self, part: &Path) -> Result<(), Failure> {
        let unwritable = |error| Failure::Lasting(Error::io("write to the model cache", part, &error));
        let (mut output, bytes) = (cache::open_to_write(part).map_err(unwritable)?, self.remote.bytes);
        if size_of(part) >= bytes {
            return Ok(());
        }
        let (mut done, body) = self.client.read(self.remote, size_of(part))?;
        output.seek(SeekFrom::Start(done)).map_err(unwritable)?;
        let (mut body, mut buffer) = (body.take(bytes - done), vec![0; 1 << 18]);
        while done < bytes {
            (self.progress)(Progress::Downloading { file: self.file, done, bytes });
            let read = body.read(&mut buffer).and_then(|count| match count {
                0 => Err(io::ErrorKind::UnexpectedEof.into()),
                _ => Ok(count),
            });
            let count = read.map_err(|error| {
                let cause = format!("the connection dropped after {done} of {bytes} bytes: {error}");
                Failure::Passing(Error::new(cause, "pull again, which goes on from there"))
            })?;
            output.write_all(&buffer[..count]).map_err(unwritable)?;
            done += count as u64;
        }
        output.sync_all().map_err(unwritable)
    }
}

fn size_of(path: &Path) -> u64 {
    fs::metadata(path).map_or(0, |file| file.len())
}
