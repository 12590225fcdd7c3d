//! Reads a CSV file as a spreadsheet saves it: with any delimiter, title rows, blank rows and repeated headers.

use std::path::Path;

use csv::{ReaderBuilder, StringRecord, Trim};

use crate::error::{Error, Result};

pub struct Sheet<'a> {
    file: &'a Path,
    header: StringRecord,
    rows: Vec<StringRecord>,
}

pub struct Row<'a> {
    /// Its file and line.
    pub place: String,
    header: &'a StringRecord,
    cells: &'a StringRecord,
}

impl<'a> Sheet<'a> {
    /// Its header is the first row that names `sentences`, the one column that it must have.
    pub fn parse(text: &str, file: &'a Path, sentences: &str) -> Result<Self> {
        let names_it = |cells: &[&str]| column(&cells.iter().collect(), sentences).is_some();
        Self::find(text, file, names_it).ok_or_else(|| {
            let remedy = format!("head the sentences with `{sentences}`, and save it as CSV");
            Error::usage(format!("it has no `{sentences}` column"), remedy).in_file(file)
        })
    }

    /// `None` if no row is a header.
    pub fn find(text: &str, file: &'a Path, is_header: impl Fn(&[&str]) -> bool) -> Option<Self> {
        let tables = b",;\t|".iter().map(|delimiter| records(text, *delimiter));
        let with_header =
            |rows: Vec<StringRecord>| Some((rows.iter().position(|row| is_header(&Vec::from_iter(row)))?, rows));
        // A sheet of one column has a header with any delimiter; the one that splits it most is the right one.
        let best = tables.filter_map(with_header).min_by_key(|(at, rows)| (*at, usize::MAX - rows[*at].len()));
        let (at, mut rows) = best?;
        let header = rows.drain(..=at).next_back().unwrap_or_default();
        rows.retain(|row| *row != header && row.iter().any(|cell| !cell.is_empty()));
        Some(Self { file, header, rows })
    }

    /// A warning that names the columns which are not `used`, if there are any.
    pub fn unused_columns(&self, used: &[usize]) -> Option<String> {
        let unused = self.headings().enumerate().filter(|(at, heading)| !used.contains(at) && !heading.is_empty());
        let unused: Vec<String> = unused.map(|(_, heading)| format!("`{heading}`")).collect();
        let columns = if unused.len() == 1 { "this column means" } else { "these columns mean" };
        (!unused.is_empty())
            .then(|| format!("{}: {columns} nothing to rigline: {}", self.file.display(), unused.join(", ")))
    }

    pub fn headings(&self) -> impl Iterator<Item = &str> {
        self.header.iter()
    }

    /// Its heading may be in any letter case, singular or plural.
    pub fn column(&self, name: &str) -> Option<usize> {
        column(&self.header, name)
    }

    pub fn rows(&self) -> impl Iterator<Item = Result<Row<'_>>> {
        self.rows.iter().map(|cells| {
            let place = format!("{}: line {}", self.file.display(), cells.position().map_or(0, csv::Position::line));
            let row = Row { place, header: &self.header, cells };
            match cells.iter().skip(self.header.len()).any(|cell| !cell.is_empty()) {
                true => Err(row.fault("it has more cells than the header", "put quotes round a cell with a comma")),
                false => Ok(row),
            }
        })
    }
}

impl Row<'_> {
    /// `None` if it is empty.
    pub fn cell(&self, name: &str) -> Option<&str> {
        self.at(column(self.header, name)?)
    }

    /// `None` if it is empty.
    pub fn at(&self, column: usize) -> Option<&str> {
        self.cells.get(column).filter(|cell| !cell.is_empty())
    }

    pub fn fault(&self, cause: impl std::fmt::Display, remedy: impl Into<String>) -> Error {
        Error::usage(format!("{}: {cause}", self.place), remedy)
    }
}

/// The column that is headed by the first of `words` that is there, perhaps with one of `glosses` after it. Only
/// letters and digits count, in any case.
pub fn column_headed<'a>(
    headings: &[&str],
    words: impl IntoIterator<Item = &'a str>,
    glosses: &[&str],
) -> Option<usize> {
    let squeeze =
        |text: &str| text.to_lowercase().chars().filter(|letter| letter.is_alphanumeric()).collect::<String>();
    let is_headed =
        |heading, word| squeeze(heading).strip_prefix(&squeeze(word)).is_some_and(|rest| glosses.contains(&rest));
    words.into_iter().find_map(|word| headings.iter().position(|heading| is_headed(heading, word)))
}

fn records(text: &str, delimiter: u8) -> Vec<StringRecord> {
    let mut reader = ReaderBuilder::new();
    reader.delimiter(delimiter).has_headers(false).flexible(true).trim(Trim::All);
    reader.from_reader(text.as_bytes()).into_records().flatten().collect()
}

/// In any letter case, singular or plural.
fn column(header: &StringRecord, name: &str) -> Option<usize> {
    header.iter().position(|cell| cell.to_lowercase().trim_end_matches('s') == name.trim_end_matches('s'))
}
