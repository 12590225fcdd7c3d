//! Reads Python's pickles as plain data. Nothing is ever run: a call is recorded, and only to a name on a list.

use std::collections::HashMap;

use rigline_base::error::{Error, Result};

use super::damaged;

/// Objects refer to each other by index, so a memo sees later changes and nesting costs no stack.
pub struct Pickle {
    objects: Vec<Object>,
    root: usize,
}

enum Object {
    /// `None`, a boolean or a float, whose value nothing here needs.
    Other,
    Integer(i64),
    Text(String),
    Bytes(Vec<u8>),
    Global(String),
    /// A list or a tuple. A persistent id is its tuple.
    List(Vec<usize>),
    /// Keys and values in turn.
    Dict(Vec<usize>),
    Call {
        arguments: usize,
        state: Option<usize>,
    },
}

/// One object of a pickle. Each reading gives `None` for an object of another kind.
#[derive(Clone, Copy)]
pub struct Item<'a> {
    objects: &'a [Object],
    index: usize,
}

impl Pickle {
    /// `globals` are the dotted names that it may refer to.
    pub fn parse(bytes: &[u8], globals: &[&str]) -> Result<Self> {
        let mut machine = Machine { bytes, ..Machine::default() };
        loop {
            match machine.step().ok_or_else(|| damaged("its pickle is cut short or damaged"))? {
                Step::Next => {}
                Step::Stop(root) => return Ok(Self { objects: machine.objects, root }),
                Step::Global(name) if globals.contains(&name.as_str()) => machine.push(Object::Global(name)),
                Step::Global(name) => {
                    let name: String = name.chars().take(100).flat_map(char::escape_debug).collect();
                    let cause = format!("its pickle refers to `{name}`, which has no place in a UniMate model");
                    return Err(Error::new(cause, "use the files as their authors released them"));
                }
                Step::Unknown(code) => return Err(damaged(format!("its pickle has the unknown opcode {code:#04x}"))),
            }
        }
    }

    pub fn root(&self) -> Item<'_> {
        Item { objects: &self.objects, index: self.root }
    }
}

impl<'a> Item<'a> {
    pub fn text(self) -> Option<&'a str> {
        if let Object::Text(text) = &self.objects[self.index] { Some(text) } else { None }
    }

    pub fn bytes(self) -> Option<&'a [u8]> {
        if let Object::Bytes(bytes) = &self.objects[self.index] { Some(bytes) } else { None }
    }

    pub fn count(self) -> Option<usize> {
        if let Object::Integer(number) = self.objects[self.index] { number.try_into().ok() } else { None }
    }

    pub fn list(self) -> Option<Vec<Self>> {
        let Object::List(items) = &self.objects[self.index] else { return None };
        Some(items.iter().map(|&index| self.other(index)).collect())
    }

    pub fn at(self, position: usize) -> Option<Self> {
        let Object::List(items) = &self.objects[self.index] else { return None };
        items.get(position).map(|&index| self.other(index))
    }

    /// Those entries of a dictionary whose keys are text, in order.
    pub fn entries(self) -> Option<Vec<(&'a str, Self)>> {
        let Object::Dict(items) = &self.objects[self.index] else { return None };
        let entry = |pair: &[usize]| Some((self.other(pair[0]).text()?, self.other(pair[1])));
        Some(items.chunks_exact(2).filter_map(entry).collect())
    }

    pub fn get(self, key: &str) -> Option<Self> {
        self.entries()?.into_iter().rfind(|entry| entry.0 == key).map(|entry| entry.1)
    }

    /// What a call would have been given.
    pub fn arguments(self) -> Option<Self> {
        if let Object::Call { arguments, .. } = self.objects[self.index] { Some(self.other(arguments)) } else { None }
    }

    /// What a call's result would then have been filled with.
    pub fn state(self) -> Option<Self> {
        if let Object::Call { state, .. } = self.objects[self.index] { Some(self.other(state?)) } else { None }
    }

    fn other(self, index: usize) -> Self {
        Self { index, ..self }
    }
}

enum Step {
    Next,
    Stop(usize),
    Global(String),
    Unknown(u8),
}

#[derive(Default)]
struct Machine<'a> {
    bytes: &'a [u8],
    objects: Vec<Object>,
    stack: Vec<usize>,
    marks: Vec<usize>,
    memo: HashMap<usize, usize>,
}

impl<'a> Machine<'a> {
    fn step(&mut self) -> Option<Step> {
        let code = self.take(1)?[0];
        let object = match code {
            b'.' => return self.stack.pop().map(Step::Stop),
            b'c' => return Some(Step::Global(format!("{}.{}", self.line()?, self.line()?))),
            0x93 => {
                let (name, module) = (self.stack.pop()?, self.stack.pop()?);
                let text = |index| Item { objects: &self.objects, index }.text();
                return Some(Step::Global(format!("{}.{}", text(module)?, text(name)?)));
            }
            b'N' | 0x88 | 0x89 => Object::Other,
            b'G' => self.take(8).map(|_| Object::Other)?,
            0x8a => self.counted(1).map(|_| Object::Other)?,
            b'K' => Object::Integer(self.number(1)? as i64),
            b'M' => Object::Integer(self.number(2)? as i64),
            b'J' => Object::Integer((self.number(4)? as i32).into()),
            b'X' | 0x8c => Object::Text(str::from_utf8(self.counted(if code == b'X' { 4 } else { 1 })?).ok()?.into()),
            b'B' | b'C' => Object::Bytes(self.counted(if code == b'B' { 4 } else { 1 })?.into()),
            b')' | b']' => Object::List(Vec::new()),
            b'}' => Object::Dict(Vec::new()),
            b't' => Object::List(self.since_mark()?),
            0x85..=0x87 => Object::List(self.last(usize::from(code - 0x84))?),
            b'R' => {
                let (arguments, function) = (self.stack.pop()?, self.stack.pop()?);
                match &self.objects[function] {
                    Object::Global(name) if name == "collections.OrderedDict" => Object::Dict(Vec::new()),
                    _ => Object::Call { arguments, state: None },
                }
            }
            _ => return self.change(code),
        };
        self.push(object);
        Some(Step::Next)
    }

    /// The opcodes that make no object.
    fn change(&mut self, code: u8) -> Option<Step> {
        match code {
            0x80 => _ = self.take(1)?,
            0x95 => _ = self.take(8)?,
            b'Q' => {}
            b'(' => self.marks.push(self.stack.len()),
            b'q' | b'r' | 0x94 => {
                let key = if code == 0x94 { self.memo.len() } else { self.number(if code == b'q' { 1 } else { 4 })? };
                self.memo.insert(key, *self.stack.last()?);
            }
            b'h' | b'j' => {
                let key = self.number(if code == b'h' { 1 } else { 4 })?;
                self.stack.push(*self.memo.get(&key)?);
            }
            b'a' | b's' | b'e' | b'u' => {
                let more = match code {
                    b'a' => self.last(1),
                    b's' => self.last(2),
                    _ => self.since_mark(),
                }?;
                let (Object::List(items) | Object::Dict(items)) = &mut self.objects[*self.stack.last()?] else {
                    return None;
                };
                items.extend(more);
            }
            b'b' => {
                let given = self.stack.pop()?;
                if let Object::Call { state, .. } = &mut self.objects[*self.stack.last()?] {
                    *state = Some(given);
                }
            }
            _ => return Some(Step::Unknown(code)),
        }
        Some(Step::Next)
    }

    fn push(&mut self, object: Object) {
        self.stack.push(self.objects.len());
        self.objects.push(object);
    }

    fn last(&mut self, count: usize) -> Option<Vec<usize>> {
        Some(self.stack.split_off(self.stack.len().checked_sub(count)?))
    }

    fn since_mark(&mut self) -> Option<Vec<usize>> {
        let mark = self.marks.pop()?;
        self.last(self.stack.len().checked_sub(mark)?)
    }

    fn take(&mut self, count: usize) -> Option<&'a [u8]> {
        self.bytes.split_off(..count)
    }

    fn number(&mut self, width: usize) -> Option<usize> {
        Some(self.take(width)?.iter().rev().fold(0, |number, &byte| number << 8 | usize::from(byte)))
    }

    /// Bytes that follow their own count.
    fn counted(&mut self, width: usize) -> Option<&'a [u8]> {
        let count = self.number(width)?;
        self.take(count)
    }

    fn line(&mut self) -> Option<&'a str> {
        let length = self.bytes.iter().position(|&byte| byte == b'\n')?;
        str::from_utf8(&self.take(length + 1)?[..length]).ok()
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn a_global_off_the_list_is_refused_by_name() {
        for pickle in [&b"\x80\x02cmath\nsqrt\nK\x04\x85R."[..], b"\x80\x04\x8c\x04math\x8c\x04sqrt\x93K\x04\x85R."] {
            assert!(Pickle::parse(pickle, &[]).err().unwrap().cause.contains("`math.sqrt`"));
            let allowed = Pickle::parse(pickle, &["math.sqrt"]).unwrap();
            assert_eq!(allowed.root().arguments().and_then(|given| given.at(0)?.count()), Some(4));
        }
    }

    #[test]
    fn a_memo_sees_later_changes() {
        let pickle = Pickle::parse(b"\x80\x02](}q\x00X\x01\0\0\0aM\x01\x02sh\x00e.", &[]).unwrap();
        assert_eq!(pickle.root().at(1).and_then(|dict| dict.get("a")?.count()), Some(0x201));
    }

    proptest! {
        #[test]
        fn no_run_of_opcodes_panics(bytes in prop::collection::vec(
            prop::sample::select(&b"\0\x01\x02.()]}tRQNKCXqhaseub\x85\x86\x93\x94"[..]), 0..40,
        )) {
            _ = Pickle::parse(&bytes, &[]);
        }
    }
}
