//! Objects and the connections between them.

use std::collections::BTreeMap;

use rigline_scene::Notes;

use super::record::Record;

pub type Id = i64;

/// The parent of top-level models.
pub const ROOT: Id = 0;
pub const DOCUMENT: Id = 1_000_000;

#[derive(Default)]
pub struct Document {
    objects: Vec<Record>,
    connections: Vec<Record>,
    pub notes: Notes,
}

/// What an object is: its record's name, the class in its own name, and its subclass.
pub type Kind = (&'static str, &'static str, &'static str);

impl Document {
    /// `fill` is given the object's record to add to.
    pub fn add(&mut self, (record, class, subclass): Kind, name: &str, fill: impl FnOnce(Record) -> Record) -> Id {
        let id = DOCUMENT + 1 + self.objects.len() as Id;
        let name = format!("{}\0\x01{class}", name.replace('\0', " "));
        self.objects.push(fill(Record::new(record).value(id).value(name).value(subclass)));
        id
    }

    pub fn connect(&mut self, child: Id, parent: Id) {
        self.connections.push(Record::new("C").value("OO").value(child).value(parent));
    }

    pub fn connect_to_property(&mut self, child: Id, parent: Id, property: &str) {
        self.connections.push(Record::new("C").value("OP").value(child).value(parent).value(property));
    }

    pub fn finish(self) -> ([Record; 3], Notes) {
        let mut counts = BTreeMap::from([("GlobalSettings", 1)]);
        self.objects.iter().for_each(|object| *counts.entry(object.name).or_default() += 1);
        let definitions = Record::new("Definitions")
            .field("Version", 100)
            .field("Count", counts.values().sum::<i32>())
            .children(counts.iter().map(|(&kind, &count)| Record::new("ObjectType").value(kind).field("Count", count)));
        let objects = Record::new("Objects").children(self.objects);
        ([definitions, objects, Record::new("Connections").children(self.connections)], self.notes)
    }
}
