//! The first half of a file: joints, their offsets and their channels.

use glam::DVec3;
use rigline_scene::{Error, Result};

use crate::{column::Column, words::Words};

/// In the file's own unit and axes.
#[derive(Default)]
pub struct Entry {
    pub name: String,
    pub parent: Option<usize>,
    pub is_end_site: bool,
    pub offset: DVec3,
    pub columns: Vec<Column>,
}

/// Reads up to and including `MOTION`, and says whether that was there.
pub fn read(words: &mut Words) -> Result<(Vec<Entry>, bool)> {
    let (mut entries, mut open) = (Vec::<Entry>::new(), None);
    while let Some(word) = words.next() {
        match (word.to_ascii_uppercase().as_str(), open) {
            ("HIERARCHY", None) => {}
            ("ROOT" | "JOINT", parent) => {
                entries.push(Entry { name: opening(words)?.to_owned(), parent, ..Entry::default() });
                open = Some(entries.len() - 1);
            }
            ("END" | "ENDSITE" | "END_SITE", Some(parent)) => {
                opening(words)?;
                let name = end_site_name(&entries[parent].name);
                entries.push(Entry { name, parent: open, is_end_site: true, ..Entry::default() });
                open = Some(entries.len() - 1);
            }
            ("OFFSET", Some(entry)) => {
                entries[entry].offset = DVec3::new(words.next_number()?, words.next_number()?, words.next_number()?);
            }
            // Columns are in the order of their joints, so a joint's channels cannot follow its children.
            ("CHANNELS", Some(entry)) if entry + 1 == entries.len() => entries[entry].columns.extend(columns(words)?),
            ("}", Some(entry)) => open = entries[entry].parent,
            ("MOTION", None) if !entries.is_empty() => return Ok((entries, true)),
            (_, Some(_)) => return Err(words.unexpected(word, "`OFFSET`, `CHANNELS`, `JOINT`, `End Site` or `}`")),
            (_, None) => return Err(words.unexpected(word, if entries.is_empty() { "`ROOT`" } else { "`MOTION`" })),
        }
    }
    match open {
        Some(entry) => Err(Error::truncated(format!("it ends inside the joint `{}`", entries[entry].name))),
        None if entries.is_empty() => Err(Error::truncated("it ends before its first joint")),
        None => Ok((entries, false)),
    }
}

pub fn end_site_name(joint: &str) -> String {
    // Long names are cut, or many end sites on one joint would each copy all of it.
    format!("{}_end", joint.chars().take(200).collect::<String>())
}

/// A name and the brace after it.
fn opening<'a>(words: &mut Words<'a>) -> Result<&'a str> {
    let name = words.name();
    match words.next() {
        Some("{") => Ok(name),
        Some(word) => Err(words.unexpected(word, "`{`")),
        None => Err(Error::truncated("it ends inside its hierarchy")),
    }
}

fn columns(words: &mut Words) -> Result<Vec<Column>> {
    let count = words.next_number()?;
    let columns: Vec<_> = std::iter::from_fn(|| words.next_if(Column::parse)).collect();
    if columns.len() as f64 == count {
        return Ok(columns);
    }
    let mut ahead = words.clone();
    Err(match ahead.next_in_line() {
        Some(word) if (columns.len() as f64) < count => ahead.unexpected(word, "a channel such as `Xrotation`"),
        _ if ahead.next().is_none() => Error::truncated("it ends inside its hierarchy"),
        _ => words.error(format!("declares {count} channels and lists {}", columns.len())),
    })
}
