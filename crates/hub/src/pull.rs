//! Brings a release into the cache.

use std::path::Path;

use rigline_base::error::{Error, Result};

use super::{
    Checked, Pins, Progress, Release,
    cache::Repository,
    catalogue::File,
    checksum::Checksum,
    client::{Client, Failure, Remote},
    download::{Download, persist},
    environment, verify,
};

const MAIN: &str = "main";

/// Downloads the files of `release` that are missing or damaged. If there are none, the hub is not asked.
pub fn pull(release: &Release, pins: Pins, progress: &dyn Fn(Progress)) -> Result<Checked> {
    match verify(release, pins, progress) {
        Ok(checked) => return Ok(checked),
        Err(error) if environment::is_offline() => {
            let cause = format!("{}, and HF_HUB_OFFLINE forbids downloads", error.cause);
            return Err(Error { cause, remedy: "unset it, or copy the cache from another machine".into(), ..error });
        }
        Err(_) => {}
    }
    let (client, repository) = (Client::new()?, Repository::of(release)?);
    let (revision, commit) = choose_commit(&client, release, progress)?;
    let snapshot = repository.snapshot(release, commit);
    let mut checked = Checked::new(&snapshot);
    for file in release.files {
        let mut fetch = || {
            // A mirror may know its branch by name alone, so the commit is compared, not asked for.
            let remote = describe(&client, release, revision, file, progress)?;
            if remote.commit != snapshot.commit {
                return Err(Error::new("the model changed on the hub during the download", "pull again"));
            }
            let known = file.checksum.and_then(Checksum::parse);
            if known.as_ref().is_some_and(|known| known.contradicts(&remote.checksum)) {
                checked.differs(release, file, pins)?;
            }
            let download = Download { client: &client, remote: &remote, file: file.name, progress };
            let _lock = repository.lock(&remote.checksum, || progress(Progress::Waiting { file: file.name }))?;
            let (path, blob) = (snapshot.folder.join(file.name), repository.blob(&remote.checksum));
            if !download.is_at(&path)? {
                if !download.is_at(&blob)? {
                    download.save(&blob)?;
                }
                repository.link(&remote.checksum, &remote.commit, &release.path_of(file))?;
            }
            // The hub keeps a small file under Git's checksum, which cannot be compared with a known SHA-256.
            let other_kind = known.filter(|known| *known != remote.checksum && !known.contradicts(&remote.checksum));
            if other_kind.map(|known| known.matches(&path, &|_, _| ())).transpose()? == Some(false) {
                checked.differs(release, file, pins)?;
            }
            Ok(())
        };
        fetch().map_err(|error| at_hub(error, release, file))?;
    }
    if revision == MAIN {
        repository.set_main(&snapshot.commit)?;
    }
    Ok(checked)
}

/// The pinned revision, or the main branch where the hub lacks that, and its commit.
fn choose_commit(client: &Client, release: &Release, progress: &dyn Fn(Progress)) -> Result<(&'static str, String)> {
    let file = &release.files[0];
    let ask = |revision| describe(client, release, revision, file, progress).map(|remote| (revision, remote.commit));
    let answer = match release.revision.map(ask) {
        None | Some(Err(Failure::Missing(_))) => ask(MAIN),
        Some(answer) => answer,
    };
    answer.map_err(|failure| at_hub(failure.into(), release, file))
}

fn describe(
    client: &Client,
    release: &Release,
    revision: &str,
    file: &File,
    progress: &dyn Fn(Progress),
) -> Result<Remote, Failure> {
    persist(|| 0, progress, || client.describe(release.repository, revision, &release.path_of(file)))
}

fn at_hub(error: Error, release: &Release, file: &File) -> Error {
    error.in_file(Path::new(&format!("{}/{}", release.repository, release.path_of(file))))
}
