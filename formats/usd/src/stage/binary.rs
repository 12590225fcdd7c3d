//! Checks a usdc layer before `openusd` sees it. That crate trusts every count and index, and would panic or abort.

use std::collections::HashSet;

use rigline_scene::{Error, Result};

use super::names::has_stray_brace;
use crate::{
    deepest_path,
    layer::{
        packing,
        rep::{self, Rep},
    },
    too_deep,
};

const MOST_VALUE_DEPTH: usize = 64;

/// The mended layer, if it has a value that `openusd` would misread.
pub fn check(bytes: &[u8]) -> Result<Option<Vec<u8>>> {
    let sections = table_of_contents(bytes)?;
    let mut checker = Checker { bytes, ..Checker::default() };
    let fields = checker.tables(&sections);
    let fields = fields.ok_or_else(|| Error::invalid("the tables of the binary USD data are damaged"))?;
    if checker.depth > deepest_path() {
        return Err(too_deep());
    }
    let sound = fields.reps.iter().try_for_each(|&rep| checker.value(mend(rep), 0));
    sound.ok_or_else(|| Error::invalid("a value in the binary USD data is damaged"))?;
    if checker.misread.is_empty() && fields.reps.iter().all(|rep| mend(*rep) == *rep) {
        return Ok(None);
    }
    let mut mended = bytes.to_vec();
    for &(at, rep) in &checker.misread {
        mended[at..at + 8].copy_from_slice(&rep.0.to_le_bytes());
    }
    mended[fields.entry + 16..][..8].copy_from_slice(&(bytes.len() as u64).to_le_bytes());
    mended.extend(fields.head);
    packing::put_block(&mut mended, &fields.reps.iter().flat_map(|rep| mend(*rep).0.to_le_bytes()).collect::<Vec<_>>());
    Ok(Some(mended))
}

/// An empty array of tokens stands in for an empty one of strings, and for the metadata of an unknown plug-in.
fn mend(rep: Rep) -> Rep {
    let is_misread = match rep.code() {
        rep::STRING | rep::ASSET | rep::PATH_EXPRESSION => rep.is_array() && rep.payload() == 0,
        rep::UNREGISTERED | rep::UNREGISTERED_LIST_OP => true,
        _ => false,
    };
    if is_misread { Rep::at(rep::TOKEN, 0).array() } else { rep }
}

struct Section<'a> {
    name: &'a [u8],
    /// Where its entry in the table of contents is.
    entry: usize,
    content: &'a [u8],
}

fn table_of_contents(bytes: &[u8]) -> Result<Vec<Section<'_>>> {
    let [major, minor] = bytes.get(8..10).map_or([0, 8], |version| [version[0], version[1]]);
    if major > 0 || !(7..=12).contains(&minor) {
        let cause = format!("binary USD version {major}.{minor} is not supported, only 0.7 to 0.12");
        return Err(Error::new(cause, "convert it to text with `usdcat`"));
    }
    let sections = || {
        let mut cursor = Cursor::at(bytes, Cursor::at(bytes, 16)?.size()?)?;
        let section = |cursor: &mut Cursor<'_>| {
            let entry = cursor.position(bytes);
            let name = bytes.get(entry..entry + cursor.take(16)?.iter().position(|&byte| byte == 0)?)?;
            Some(Section { name, entry, content: Cursor::at(bytes, cursor.size()?)?.take(cursor.size()?)? })
        };
        (0..cursor.size()?).map(|_| section(&mut cursor)).collect::<Option<Vec<_>>>()
    };
    sections().ok_or_else(|| Error::truncated("its table of contents points past its end"))
}

/// The bytes that are still to be read. Each method gives `None` where they do not hold what it reads.
struct Cursor<'a>(&'a [u8]);

impl<'a> Cursor<'a> {
    fn at(bytes: &'a [u8], position: usize) -> Option<Self> {
        bytes.get(position..).map(Self)
    }

    fn position(&self, whole: &[u8]) -> usize {
        whole.len() - self.0.len()
    }

    fn take(&mut self, length: usize) -> Option<&'a [u8]> {
        self.0.split_off(..length)
    }

    fn word(&mut self) -> Option<u64> {
        Some(u64::from_le_bytes(self.take(8)?.try_into().ok()?))
    }

    fn size(&mut self) -> Option<usize> {
        self.word()?.try_into().ok()
    }

    fn index_below(&mut self, limit: usize) -> Option<usize> {
        Some(u32::from_le_bytes(self.take(4)?.try_into().ok()?) as usize).filter(|index| *index < limit)
    }

    fn items(&mut self, count: usize, size: usize) -> Option<()> {
        self.take(count.checked_mul(size)?).map(drop)
    }

    /// A count, and that many items.
    fn list(&mut self, mut item: impl FnMut(&mut Self) -> Option<()>) -> Option<()> {
        (0..self.size()?).try_for_each(|_| item(self))
    }

    fn block(&mut self, most: usize) -> Option<Vec<u8>> {
        let length = self.size()?;
        packing::inflate(self.take(length)?, most)
    }

    fn integers(&mut self, count: usize) -> Option<Vec<i32>> {
        packing::decode_integers(&self.block(count.checked_mul(5)?.checked_add(8)?)?, count)
    }

    fn indices(&mut self, count: usize, limit: usize) -> Option<Vec<i32>> {
        self.integers(count).filter(|indices| indices.iter().all(|&index| (index as u32 as usize) < limit))
    }

    /// Follows an offset that counts from its own position.
    fn jump(&mut self) -> Option<()> {
        let offset = self.size()?;
        self.take(offset.checked_sub(8)?).map(drop)
    }
}

struct Fields<'a> {
    entry: usize,
    /// The section up to its values.
    head: &'a [u8],
    reps: Vec<Rep>,
}

#[derive(Default)]
struct Checker<'a> {
    bytes: &'a [u8],
    tokens: usize,
    strings: usize,
    paths: usize,
    /// Of the deepest path.
    depth: usize,
    sound: HashSet<Rep>,
    /// Values within values that need mending, and where they are.
    misread: Vec<(usize, Rep)>,
}

impl<'a> Checker<'a> {
    fn tables(&mut self, sections: &[Section<'a>]) -> Option<Fields<'a>> {
        let section = |name: &str| sections.iter().find(|section| section.name == name.as_bytes());
        let open = |name| {
            let mut cursor = Cursor(section(name)?.content);
            Some((cursor.size()?, cursor))
        };
        let (count, mut cursor) = open("TOKENS")?;
        let length = cursor.size()?;
        let text = cursor.block(length).filter(|text| text.len() == length && count <= length)?;
        let tokens: Vec<&[u8]> = text.split(|&byte| byte == 0).take(count).collect();
        let is_sound: Vec<bool> = tokens.iter().map(|token| !has_stray_brace(token)).collect();
        let fits_path = |token: usize| is_sound.get(token) == Some(&true);
        self.tokens = count;

        let (count, mut cursor) = open("STRINGS")?;
        (0..count).try_for_each(|_| cursor.index_below(self.tokens).map(drop))?;
        self.strings = count;

        let ((count, mut cursor), fields) = (open("FIELDS")?, section("FIELDS")?);
        let names = cursor.indices(count, self.tokens)?;
        let head = &fields.content[..cursor.position(fields.content)];
        let reps = cursor.block(count * 8).filter(|reps| reps.len() == count * 8)?;
        let reps: Vec<Rep> = reps.as_chunks().0.iter().map(|&bytes| Rep(u64::from_le_bytes(bytes))).collect();
        for (&name, rep) in names.iter().zip(&reps) {
            if *tokens.get(name as usize)? == b"defaultPrim" && !(rep.is_inline() && fits_path(rep.payload())) {
                return None;
            }
        }

        let (count, mut cursor) = open("FIELDSETS")?;
        cursor.integers(count)?;
        let (count, cursor) = open("PATHS")?;
        self.paths = count;
        self.path_tree(cursor, fits_path)?;
        let (count, mut cursor) = open("SPECS")?;
        (0..3).try_for_each(|_| cursor.integers(count).map(drop))?;
        Some(Fields { entry: fields.entry, head, reps })
    }

    /// Walks the tree as `openusd` will, and reaches no entry twice.
    fn path_tree(&mut self, mut cursor: Cursor<'_>, fits_path: impl Fn(usize) -> bool) -> Option<()> {
        let count = cursor.size().filter(|&count| count > 0 && self.paths / 2 <= count)?;
        cursor.indices(count, self.paths)?;
        let names = cursor.integers(count)?;
        // The root has no name.
        names.iter().skip(1).all(|name| fits_path(name.unsigned_abs() as usize)).then_some(())?;
        let mut jumps: Vec<Option<i32>> = cursor.integers(count)?.into_iter().map(Some).collect();
        let mut pending = vec![(0, 0)];
        while let Some((entry, depth)) = pending.pop() {
            self.depth = self.depth.max(depth);
            match jumps.get_mut(entry)?.take()? {
                -1 => pending.push((entry + 1, depth + 1)),
                0 => pending.push((entry + 1, depth)),
                jump @ 1.. => pending.extend([(entry + jump as usize, depth), (entry + 1, depth + 1)]),
                _ => {}
            }
        }
        Some(())
    }

    fn value(&mut self, rep: Rep, depth: usize) -> Option<()> {
        if rep.is_inline() {
            let limit = if rep.code() == rep::STRING { self.strings } else { self.tokens };
            let is_index = matches!(rep.code(), rep::STRING | rep::TOKEN | rep::ASSET | rep::PATH_EXPRESSION);
            let may_be_inline = !rep.is_array() && rep.code() != rep::PAYLOAD_LIST_OP;
            return (may_be_inline && (!is_index || rep.payload() < limit)).then_some(());
        }
        // `openusd` heeds the flag only for the types that have arrays.
        let is_array = rep.is_array() && matches!(rep.code(), ..rep::DICTIONARY | rep::TIME_CODE);
        if self.sound.contains(&rep) || is_array && rep.payload() == 0 {
            return Some(());
        }
        let cursor = Cursor::at(self.bytes, rep.payload()).filter(|_| depth < MOST_VALUE_DEPTH)?;
        match is_array {
            true => self.array(rep, cursor)?,
            false => self.structure(rep, cursor, depth + 1)?,
        }
        self.sound.insert(rep);
        Some(())
    }

    fn array(&self, rep: Rep, mut cursor: Cursor<'_>) -> Option<()> {
        /// Bytes an item, by type code.
        const SIZES: [usize; 31] =
            [0, 1, 1, 4, 4, 8, 8, 2, 4, 8, 4, 4, 4, 32, 72, 128, 32, 16, 8, 16, 8, 4, 8, 24, 12, 6, 12, 32, 16, 8, 16];
        let (count, size) = (cursor.size()?, SIZES.get(usize::from(rep.code())).copied().unwrap_or(8));
        let is_packed = rep.is_compressed() && count >= 4;
        match rep.code() {
            rep::TOKEN => (0..count).try_for_each(|_| cursor.index_below(self.tokens).map(drop)),
            rep::STRING | rep::ASSET => (0..count).try_for_each(|_| cursor.index_below(self.strings).map(drop)),
            3 | 4 if is_packed => cursor.integers(count).map(drop),
            5 | 6 if is_packed => cursor.block(count.checked_mul(10)?).filter(|b| b.len() >= 9 + count / 4).map(drop),
            7..=9 | rep::TIME_CODE if is_packed => match cursor.take(1)? {
                b"t" => {
                    let table = cursor.index_below(usize::MAX)?;
                    cursor.items(table, size)?;
                    cursor.indices(count, table).map(drop)
                }
                _ => cursor.integers(count).map(drop),
            },
            _ => cursor.items(count, size),
        }
    }

    fn structure(&mut self, rep: Rep, mut cursor: Cursor<'a>, depth: usize) -> Option<()> {
        let below = |limit| move |cursor: &mut Cursor<'a>| cursor.index_below(limit).map(drop);
        let (token, string, path) = (below(self.tokens), below(self.strings), below(self.paths));
        let skip = |size| move |cursor: &mut Cursor<'a>| cursor.take(size).map(drop);
        let offset = if self.bytes[9] >= 8 { 16 } else { 0 };
        let arc = |cursor: &mut Cursor<'a>, offset| string(cursor).and(path(cursor)).and(skip(offset)(cursor));
        match rep.code() {
            rep::PATH_EXPRESSION if rep.is_array() => cursor.list(string),
            rep::STRING | rep::ASSET | rep::PATH_EXPRESSION => string(&mut cursor),
            rep::TOKEN => cursor.size().filter(|index| *index < self.tokens).map(drop),
            rep::DICTIONARY => self.dictionary(&mut cursor, depth),
            rep::TOKEN_LIST_OP => list_op(cursor, token),
            rep::STRING_LIST_OP => list_op(cursor, string),
            rep::PATH_LIST_OP => list_op(cursor, path),
            rep::REFERENCE_LIST_OP => list_op(cursor, |cursor| arc(cursor, 16).and(self.dictionary(cursor, depth))),
            rep::PAYLOAD_LIST_OP => list_op(cursor, |cursor| arc(cursor, offset)),
            rep::PAYLOAD => arc(&mut cursor, offset),
            36 | 38 => list_op(cursor, skip(4)),
            37 | 39 => list_op(cursor, skip(8)),
            rep::PATH_VECTOR => cursor.list(path),
            rep::TOKEN_VECTOR => cursor.list(token),
            rep::STRING_VECTOR => cursor.list(string),
            rep::DOUBLE_VECTOR if rep.is_compressed() => None,
            rep::DOUBLE_VECTOR => cursor.list(skip(8)),
            rep::LAYER_OFFSET_VECTOR => cursor.list(skip(16)),
            rep::VARIANT_SELECTIONS => cursor.list(|cursor| string(cursor).and(string(cursor))),
            rep::RELOCATES => cursor.list(|cursor| path(cursor).and(path(cursor))),
            rep::TIME_SAMPLES => {
                cursor.jump()?;
                self.nested(&mut cursor, depth)?;
                cursor.jump()?;
                cursor.list(|cursor| self.nested(cursor, depth))
            }
            _ => Some(()),
        }
    }

    fn dictionary(&mut self, cursor: &mut Cursor<'a>, depth: usize) -> Option<()> {
        cursor.list(|cursor| {
            cursor.index_below(self.strings)?;
            cursor.jump()?;
            self.nested(cursor, depth)
        })
    }

    fn nested(&mut self, cursor: &mut Cursor<'a>, depth: usize) -> Option<()> {
        let (at, rep) = (cursor.position(self.bytes), Rep(cursor.word()?));
        if mend(rep) != rep {
            self.misread.push((at, mend(rep)));
        }
        self.value(mend(rep), depth)
    }
}

/// A byte of flags, and a list for each flag but the first.
fn list_op<'a>(mut cursor: Cursor<'a>, mut item: impl FnMut(&mut Cursor<'a>) -> Option<()>) -> Option<()> {
    let lists = (cursor.take(1)?[0] & 0x7e).count_ones();
    (0..lists).try_for_each(|_| cursor.list(&mut item))
}
