//! One layer in memory, with just what the writer needs, and its three encodings.

pub mod packing;
pub mod rep;
pub mod usda;
pub mod usdc;
pub mod usdz;
mod value;

use std::collections::HashMap;

pub use value::{Data, Scalar, Type, Value};

/// How a usdc file starts.
pub const MAGIC: &[u8] = b"PXR-USDC";
/// Every encoding has this in plain text.
pub const MAKER: &str = concat!("Written by rigline ", env!("CARGO_PKG_VERSION"));
/// The only variant set that is written.
pub const CLIP_SET: &str = "clip";

/// A prim, a variant, or a layer's root, which has no name.
#[derive(Debug, Clone, Default)]
pub struct Prim {
    pub name: String,
    /// `None` makes it an `over`.
    pub type_name: Option<String>,
    pub metadata: Vec<(&'static str, Value)>,
    /// `customData`, or a root's `customLayerData`.
    pub custom_data: Vec<(String, Value)>,
    pub schemas: Vec<String>,
    pub attributes: Vec<Attribute>,
    /// Names and targets.
    pub relationships: Vec<(String, Vec<String>)>,
    /// Of [`CLIP_SET`]. The first is selected.
    pub variants: Vec<Prim>,
    children: Vec<Prim>,
    by_name: HashMap<String, usize>,
}

#[derive(Debug, Clone)]
pub struct Attribute {
    pub name: String,
    pub kind: Type,
    pub is_custom: bool,
    pub is_uniform: bool,
    pub default: Option<Data>,
    /// By time code, in order.
    pub samples: Vec<(f64, Data)>,
    /// The path of an attribute.
    pub connection: Option<String>,
    pub metadata: Vec<(&'static str, Value)>,
}

impl Prim {
    pub fn children(&self) -> &[Prim] {
        &self.children
    }

    pub fn into_children(self) -> Vec<Prim> {
        self.children
    }

    /// The prim at a path below this one. Those that are missing on the way are added as `over`s.
    pub fn at(&mut self, path: &str) -> &mut Prim {
        path.split('/').filter(|name| !name.is_empty()).fold(self, |prim, name| {
            let index = prim.by_name.get(name).copied().unwrap_or_else(|| {
                prim.by_name.insert(name.to_owned(), prim.children.len());
                prim.children.push(Prim { name: name.to_owned(), ..Prim::default() });
                prim.children.len() - 1
            });
            &mut prim.children[index]
        })
    }

    pub fn define(&mut self, path: &str, type_name: &str) -> &mut Prim {
        let prim = self.at(path);
        prim.type_name = Some(type_name.to_owned());
        prim
    }

    /// Adds an attribute with no value.
    pub fn declare(&mut self, name: &str, kind: Type) -> &mut Attribute {
        self.attributes.push_mut(Attribute {
            name: name.to_owned(),
            kind,
            is_custom: false,
            is_uniform: false,
            default: None,
            samples: Vec::new(),
            connection: None,
            metadata: Vec::new(),
        })
    }

    pub fn set(&mut self, name: &str, value: Value) -> &mut Attribute {
        let attribute = self.declare(name, value.kind);
        attribute.default = Some(value.data);
        attribute
    }

    /// For an attribute that its schema says cannot be animated.
    pub fn set_uniform(&mut self, name: &str, value: Value) {
        self.set(name, value).is_uniform = true;
    }

    pub fn connect(&mut self, name: &str, kind: Type, source: String) {
        self.declare(name, kind).connection = Some(source);
    }

    /// Adds a relationship, and the API schema that it belongs to.
    pub fn bind(&mut self, schema: &str, name: &str, targets: Vec<String>) {
        self.apply(schema);
        self.relationships.push((name.to_owned(), targets));
    }

    pub fn apply(&mut self, schema: &str) {
        if !self.schemas.iter().any(|known| known == schema) {
            self.schemas.push(schema.to_owned());
        }
    }

    /// How many numbers are in the attributes of this prim and those below. An encoder makes room for them all at once,
    /// as a buffer that grows is in memory twice while it moves.
    pub fn number_count(&self) -> usize {
        let count = |data: &Data| match data {
            Data::Numbers(numbers) => numbers.len(),
            Data::Singles(numbers) => numbers.len(),
            Data::Integers(numbers) => numbers.len(),
            Data::Texts(_) | Data::Dictionary(_) => 0,
        };
        let (mut total, mut pending) = (0, vec![self]);
        while let Some(prim) = pending.pop() {
            for Attribute { default, samples, .. } in &prim.attributes {
                total += samples.iter().map(|(_, data)| data).chain(default).map(count).sum::<usize>();
            }
            pending.extend(prim.children.iter().chain(&prim.variants));
        }
        total
    }

    pub fn attribute(&self, name: &str) -> Option<&Attribute> {
        self.attributes.iter().find(|attribute| attribute.name == name)
    }
}

impl Attribute {
    pub fn with(&mut self, key: &'static str, value: Value) -> &mut Self {
        self.metadata.push((key, value));
        self
    }
}
