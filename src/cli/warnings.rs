//! Warnings about files, gathered so that a cause that many files share takes one line.

use std::{
    collections::{HashMap, HashSet},
    path::Path,
    sync::LazyLock,
};

use regex::Regex;
use rigline_base::text::count;

use crate::asset::Warning;

/// Two files keep a line each, as they are often a source and its target.
const FEWEST_GROUPED: usize = 3;
/// Names and numbers, which differ among warnings of one cause.
static PARTICULARS: LazyLock<Option<Regex>> = LazyLock::new(|| Regex::new(r"`[^`]*`|[0-9.]*[0-9]").ok());

#[derive(Default)]
pub struct Warnings {
    /// In the order in which their causes were first met.
    groups: Vec<Group>,
    by_cause: HashMap<String, usize>,
}

struct Group {
    /// Each with its file's name.
    lines: Vec<String>,
    files: HashSet<String>,
}

impl Warnings {
    pub fn add(&mut self, file: &Path, warning: &Warning) {
        let general = PARTICULARS.as_ref().map(|particulars| particulars.replace_all(&warning.message, ""));
        let cause = general.map_or_else(|| warning.message.clone(), Into::into);
        let group = *self.by_cause.entry(cause).or_insert(self.groups.len());
        if group == self.groups.len() {
            self.groups.push(Group { lines: Vec::new(), files: HashSet::new() });
        }
        let file = file.display().to_string();
        self.groups[group].lines.push(format!("{file}: {warning}"));
        self.groups[group].files.insert(file);
    }

    /// A cause that several files share gets its first warning, and a count. `is_verbose` lists every warning.
    pub fn into_lines(self, is_verbose: bool) -> Vec<String> {
        let lines = |Group { mut lines, files }| {
            if !is_verbose && files.len() >= FEWEST_GROUPED {
                lines.truncate(1);
                lines[0] += &format!("; likewise {} (-v lists them)", count(files.len() - 1, "more file"));
            }
            lines
        };
        self.groups.into_iter().flat_map(lines).collect()
    }
}
