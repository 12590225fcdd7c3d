//! A temporary folder to run rigline in.

use std::{
    ffi::OsStr,
    fs,
    path::{Path, PathBuf},
    process::Command,
};

use serde_json::Value;
use tempfile::TempDir;
use walkdir::WalkDir;

pub const RIGLINE: &str = env!("CARGO_BIN_EXE_rigline");

/// The bytes of `fixtures/NAME.glb`.
pub fn fixture(name: &str) -> Vec<u8> {
    fs::read(Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("fixtures/{name}.glb"))).unwrap()
}

pub struct Scratch(TempDir);

impl Scratch {
    pub fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    pub fn path(&self, name: impl AsRef<Path>) -> PathBuf {
        self.0.path().join(name)
    }

    /// Makes the file's folders too.
    pub fn write(&self, name: impl AsRef<Path>, bytes: impl AsRef<[u8]>) -> &Self {
        fs::create_dir_all(self.path(&name).parent().unwrap()).unwrap();
        fs::write(self.path(name), bytes).unwrap();
        self
    }

    pub fn read(&self, name: impl AsRef<Path>) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
    }

    /// Every file under `folder`, sorted and relative to it. Hidden ones count too, but for manifests.
    pub fn files(&self, folder: &str) -> Vec<String> {
        self.files_with_manifests(folder).into_iter().filter(|file| !file.contains(".rigline-manifests/")).collect()
    }

    pub fn files_with_manifests(&self, folder: &str) -> Vec<String> {
        let entries = WalkDir::new(self.path(folder)).sort_by_file_name().into_iter().flatten();
        let name = |path: &Path| path.strip_prefix(self.path(folder)).unwrap().to_string_lossy().replace('\\', "/");
        entries.filter(|entry| entry.file_type().is_file()).map(|entry| name(entry.path())).collect()
    }

    /// Runs rigline here. `line` is split at its spaces.
    pub fn run(&self, line: &str) -> Run {
        self.run_args(line.split_whitespace())
    }

    pub fn run_args(&self, args: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Run {
        self.run_command(Command::new(RIGLINE).args(args))
    }

    /// For a test that starts and ends rigline itself.
    pub fn command(&self, line: &str) -> Command {
        let mut command = Command::new(RIGLINE);
        self.move_here(command.args(line.split_whitespace()));
        command
    }

    fn move_here<'a>(&self, command: &'a mut Command) -> &'a mut Command {
        command.current_dir(self.0.path()).env("RIGLINE_CACHE", self.path(".cache"))
    }

    pub fn run_command(&self, command: &mut Command) -> Run {
        let output = self.move_here(command).output().unwrap();
        let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        assert!(!stderr.contains("panicked") && !stderr.contains("internal error"), "{stderr}");
        Run { code: output.status.code(), stdout, stderr }
    }
}

#[derive(Debug)]
pub struct Run {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Run {
    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, Some(code), "{self:#?}");
        self
    }

    /// Each of `words` is on stderr.
    #[track_caller]
    pub fn says(self, words: &[&str]) -> Self {
        assert!(words.iter().all(|word| self.stderr.contains(word)), "{words:?} are not all in {self:#?}");
        self
    }

    /// Each of `words` is on stdout.
    #[track_caller]
    pub fn prints(self, words: &[&str]) -> Self {
        assert!(words.iter().all(|word| self.stdout.contains(word)), "{words:?} are not all in {self:#?}");
        self
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap()
    }
}
