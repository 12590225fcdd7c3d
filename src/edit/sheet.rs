//! A cut sheet: a row for each clip, with its frames in a long take.

use std::path::{Path, PathBuf};

use rigline_anim::edit::{Edits, FrameRange, Marker};
use rigline_base::{
    error::{Error, Result},
    sheet::{Row, Sheet},
    yaml,
};
use serde::{Deserialize, Serialize};

// The headings of each column, in lower case and without spaces.
const NAME: &[&str] = &["name", "clipname", "newname", "animationname", "clip", "animation", "anim"];
const FIRST: &[&str] =
    &["first", "firstframe", "start", "startframe", "framestart", "in", "inframe", "framein", "from"];
const LAST: &[&str] = &["last", "lastframe", "end", "endframe", "frameend", "out", "outframe", "frameout", "to"];
const TAKE: &[&str] = &["take", "takename", "source", "sourcefile", "file", "filename"];
const LOOP: &[&str] = &["loop", "findloop", "looping", "cycle"];
const MIRROR: &[&str] = &["mirror", "mirrored"];
const MARKERS: &[&str] = &["markers", "marker", "events"];
/// What may follow a heading and leave its meaning as it is. "Start (s)" is not a frame.
const GLOSSES: [&str; 6] = ["", "frame", "frames", "f", "yn", "yesno"];

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct CutSheet {
    pub cuts: Vec<Cut>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Cut {
    /// Its file and line.
    pub place: String,
    /// The file or the clip that it is cut from. Without one, it is cut from any.
    pub take: Option<String>,
    pub name: String,
    frames: FrameRange,
    is_loop: bool,
    mirror: bool,
    markers: Vec<Marker>,
}

impl CutSheet {
    /// The columns that mean nothing here are named in one warning.
    pub fn read(file: &Path, warnings: &mut Vec<String>) -> Result<Self> {
        Self::parse(&yaml::read(file)?, file, warnings)
    }

    fn parse(text: &str, file: &Path, warnings: &mut Vec<String>) -> Result<Self> {
        let fault = |cause| {
            Error::usage(cause, "give it the columns `name`, `first` and `last`, and save it as CSV").in_file(file)
        };
        let is_header = |cells: &[&str]| [NAME, FIRST, LAST].iter().all(|words| column(cells, words).is_some());
        let sheet =
            Sheet::find(text, file, is_header).ok_or_else(|| fault("it has no header for clips and their frames"))?;
        let headings: Vec<&str> = sheet.headings().collect();
        let columns = [NAME, FIRST, LAST, TAKE, LOOP, MIRROR, MARKERS].map(|words| column(&headings, words));
        warnings.extend(sheet.unused_columns(&columns.iter().flatten().copied().collect::<Vec<_>>()));

        let mut cuts = Vec::<Cut>::new();
        for row in sheet.rows() {
            let row = row?;
            let cells = columns.map(|column| row.at(column?).filter(|cell| !["-", "n/a", "N/A"].contains(cell)));
            // A row that has only a note is no cut.
            if cells[..3] == [None; 3] {
                continue;
            }
            // A section's title or a footer would else be a clip of the whole take.
            if let (Some(text), true) = (cells[0], cells[1..] == [None; 6]) {
                warnings.push(format!("{}: `{text}` has no frames and no take, and is passed over", row.place));
                continue;
            }
            let cut = Cut::of(&row, cells)?;
            if cuts.iter().any(|other| other.name.to_lowercase() == cut.name.to_lowercase()) {
                return Err(
                    row.fault(format!("an earlier row names a clip `{}` too", cut.name), "give each its own name")
                );
            }
            cuts.push(cut);
        }
        if cuts.is_empty() { Err(fault("it has no rows")) } else { Ok(Self { cuts }) }
    }

    /// Those of one clip. `asset` is its file's path in its tree.
    pub fn cuts_of<'a>(&'a self, asset: &str, clip: &str) -> impl Iterator<Item = &'a Cut> + use<'a> {
        let (path, clip) = (PathBuf::from(asset.to_lowercase()), clip.to_lowercase());
        self.cuts.iter().filter(move |cut| {
            let names_it =
                |take: String| take == clip || path.ends_with(&take) || path.with_extension("").ends_with(&take);
            cut.take.as_ref().is_none_or(|take| names_it(take.to_lowercase().replace('\\', "/")))
        })
    }
}

impl Cut {
    /// The row's own edits, with those that are asked of every row.
    pub fn edits(&self, common: &Edits) -> Edits {
        Edits {
            markers: [&common.markers[..], &self.markers].concat(),
            trim: Some(self.frames),
            find_loop: common.find_loop || self.is_loop,
            mirror: common.mirror != self.mirror,
            ..common.of_each_clip()
        }
    }

    fn of(row: &Row, [name, first, last, take, is_loop, mirror, markers]: [Option<&str>; 7]) -> Result<Self> {
        let name = name.ok_or_else(|| row.fault("the clip has no name", "give it one"))?;
        if name.contains(char::is_control) {
            return Err(row.fault("the clip's name has a line break or another control character", "take it out"));
        }
        let fault = |cause: String, remedy: &str| row.fault(format!("clip `{name}`: {cause}"), remedy);
        let frame = |cell: &str| {
            // A spreadsheet may give whole numbers decimals.
            let whole = cell
                .split_once(['.', ','])
                .filter(|(_, rest)| matches!(*rest, "0" | "00"))
                .map_or(cell, |parts| parts.0);
            whole.parse().map_err(|_| fault(format!("`{cell}` is not a frame"), "write a whole number from 0"))
        };
        let switch = |cell: Option<&str>| match cell.unwrap_or("no").to_lowercase().as_str() {
            "yes" | "y" | "true" | "1" | "x" => Ok(true),
            "no" | "n" | "false" | "0" => Ok(false),
            other => Err(fault(format!("`{other}` is neither yes nor no"), "write one of the two")),
        };
        let frames = FrameRange::new(first.map_or(Ok(0), frame)?, last.map(frame).transpose()?);
        let frames = frames.map_err(|remedy| fault("it ends before it starts".into(), remedy))?;
        let marker = |text: &str| {
            let marker: Marker = text.parse().map_err(|remedy| fault(format!("`{text}` is not a marker"), remedy))?;
            let is_inside = (frames.first..=frames.last.unwrap_or(usize::MAX)).contains(&marker.frame);
            let outside =
                || fault(format!("the marker `{marker}` is outside its frames"), "count the frames of the take");
            if is_inside { Ok(marker) } else { Err(outside()) }
        };
        let markers =
            markers.unwrap_or_default().split([';', ',', '\n']).map(str::trim).filter(|text| !text.is_empty());
        Ok(Self {
            place: row.place.clone(),
            take: take.map(String::from),
            name: name.into(),
            frames,
            is_loop: switch(is_loop)?,
            mirror: switch(mirror)?,
            markers: markers.map(marker).collect::<Result<_>>()?,
        })
    }
}

fn column(headings: &[&str], words: &[&str]) -> Option<usize> {
    rigline_base::sheet::column_headed(headings, words.iter().copied(), &GLOSSES)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(text: &str) -> Result<CutSheet> {
        CutSheet::parse(text, Path::new("cuts.csv"), &mut Vec::new())
    }

    #[test]
    fn a_sheet_reads_the_same_however_it_was_saved() {
        for text in [
            "name,first,last,loop\nwalk,10,50,yes\nstop,50,,\n",
            "sep=;\r\nDay 2;;;\r\n;;;\r\nClip Name;Start Frame;End Frame;Loop?;Notes\r\nwalk;10,0;50,0;x\r\n;;;;later\r\nstop;50;;-",
            "IN\tOUT\tAnimation\tCycle\n10\t50\twalk\tTRUE\n50\t\t stop\tFALSE\n",
        ] {
            let sheet = parse(text).unwrap();
            let read: Vec<_> = sheet.cuts.iter().map(|cut| (&*cut.name, cut.frames.to_string(), cut.is_loop)).collect();
            assert_eq!(read, [("walk", "10:50".into(), true), ("stop", "50:".into(), false)], "{text}");
        }
    }

    #[test]
    fn a_row_finds_its_take_by_file_or_by_clip() {
        let sheet =
            parse("take,name,first,last\n07_01,a,,\nDay1\\07_01.BVH,b,,\nWalk,c,,\n7_01,d,,\n,e,0,\n,f,,").unwrap();
        assert_eq!(sheet.cuts_of("day1/07_01.bvh", "walk").map(|cut| &*cut.name).collect::<String>(), "abce");
    }

    #[test]
    fn a_fault_names_its_line_and_its_clip() {
        for (rows, words) in [
            ("walk,0,9\nWalk,9,20", "line 3: an earlier row names a clip `Walk`"),
            ("walk,9,0", "clip `walk`: it ends before"),
            ("walk,0.5,9", "`0.5` is not a frame"),
            ("walk,5,9,hit=2", "`hit=2` is outside"),
            (",0,9", "line 2: the clip has no name"),
            ("", "no rows"),
        ] {
            assert!(parse(&format!("name,first,last,markers\n{rows}")).unwrap_err().cause.contains(words), "{rows}");
        }
        assert!(parse("name,start (s),end (s)\nwalk,1,2").is_err(), "seconds are not frames");
    }
}
