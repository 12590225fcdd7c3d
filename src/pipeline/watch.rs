//! Tells whether a project's files have changed, by their sizes and times alone.

use std::path::PathBuf;

use walkdir::{DirEntry, WalkDir};

use super::{Digest, Project, decision, index, project::CONFIG_FILE, queue};

#[derive(Clone, Copy)]
pub struct Stamps {
    /// Of what is read only when the project is opened: its configuration and its sheets.
    pub settings: Digest,
    /// Of what each plan reads: the asset tree, the decisions, the notes and the queue.
    pub content: Digest,
}

impl Stamps {
    pub fn of(project: &Project) -> Self {
        let jobs = project.config.jobs.values();
        let sheets =
            jobs.flat_map(|job| job.edit.cut.iter().chain(job.generate.iter().flat_map(|it| &it.prompts_file)));
        let settings = sheets.map(|sheet| project.path(sheet)).chain([project.path(CONFIG_FILE)]);
        let settings: Vec<_> = settings.map(|file| file.metadata().ok().as_ref().map(index::stamp)).collect();

        let exports: Vec<PathBuf> = project.config.export_folders().iter().map(|folder| project.path(folder)).collect();
        let counts = |entry: &DirEntry| {
            let is_hidden = entry.depth() > 0 && entry.file_name().as_encoded_bytes().starts_with(b".");
            !is_hidden && !exports.iter().any(|folder| folder == entry.path())
        };
        let mut files = Vec::new();
        for top in [project.asset_root(), project.path(decision::FOLDER)] {
            let entries = WalkDir::new(top).follow_links(true).sort_by_file_name().into_iter().filter_entry(counts);
            for entry in entries.flatten().filter(|entry| entry.file_type().is_file()) {
                files.push((
                    entry.path().to_string_lossy().into_owned(),
                    entry.metadata().ok().as_ref().map(index::stamp),
                ));
            }
        }
        Self { settings: Digest::of(&settings), content: Digest::of(&(files, queue::stamp(project))) }
    }
}
