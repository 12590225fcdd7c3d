//! A layer as binary: the values, then tables of tokens, strings, fields, paths and specs, then a table of contents.

use std::{
    collections::HashMap,
    hash::{BuildHasher, Hash},
};

use half::f16;

use super::{
    Attribute, CLIP_SET, Data, MAGIC, MAKER, Prim, Scalar, Type, Value,
    packing::{put_block, put_integers},
    rep::{self, Rep},
};

/// Every release of USD since 2019 reads it.
const VERSION: [u8; 8] = [0, 8, 0, 0, 0, 0, 0, 0];
const HEADER_BYTES: usize = 88;
/// Pixar's library takes a shorter array of integers to be uncompressed, whatever its flag says.
const LEAST_COMPRESSED: usize = 16;
/// The flags of a list operation that sets its list, and of one that prepends to it.
const EXPLICIT: u8 = 0x03;
const PREPEND: u8 = 0x20;
/// An offset to what follows it directly.
const NEXT: u64 = 8;

#[derive(Clone, Copy)]
enum Spec {
    Attribute = 1,
    Prim = 6,
    Root = 7,
    Relationship = 8,
    Variant = 10,
    VariantSet = 11,
}

type Fields = Vec<(&'static str, Rep)>;

pub fn encode(root: Prim) -> Vec<u8> {
    let mut file = File { out: [MAGIC, &VERSION].concat(), ..File::default() };
    file.out.reserve(root.number_count() * 5);
    file.out.resize(HEADER_BYTES, 0);
    file.out.extend(MAKER.bytes());
    // A property's token is negated in the table of paths, so none may be the first.
    file.token("");
    file.paths.index((u32::MAX, 0));
    file.prim(&root, 0, Spec::Root);
    file.finish()
}

/// Numbers things in the order of their first use.
struct Table<T>(HashMap<T, u32>);

impl<T> Default for Table<T> {
    fn default() -> Self {
        Self(HashMap::new())
    }
}

impl<T: Hash + Eq> Table<T> {
    fn index(&mut self, item: T) -> u32 {
        let next = self.0.len() as u32;
        *self.0.entry(item).or_insert(next)
    }

    fn into_list(self) -> Vec<T> {
        let mut items: Vec<_> = self.0.into_iter().collect();
        items.sort_unstable_by_key(|(_, index)| *index);
        items.into_iter().map(|(item, _)| item).collect()
    }
}

#[derive(Default)]
struct File {
    out: Vec<u8>,
    /// Where each value is, by its hash, so that equal ones are stored once.
    stored: HashMap<u64, usize>,
    tokens: Table<String>,
    strings: Table<u32>,
    fields: Table<(u32, Rep)>,
    /// Runs of fields, each ended by −1.
    field_sets: Vec<i32>,
    /// The parent, and the token of the last part, which is negative for a property.
    paths: Table<(u32, i32)>,
    /// Paths, field sets and types.
    specs: [Vec<i32>; 3],
}

impl File {
    fn token(&mut self, text: &str) -> u32 {
        self.tokens.index(text.to_owned())
    }

    fn string(&mut self, text: &str) -> u32 {
        let token = self.token(text);
        self.strings.index(token)
    }

    fn path(&mut self, parent: u32, name: &str, is_property: bool) -> u32 {
        let token = self.token(name) as i32;
        self.paths.index((parent, if is_property { -token } else { token }))
    }

    fn target(&mut self, path: &str) -> u32 {
        let (prim, property) = path.split_once('.').map_or((path, None), |(prim, property)| (prim, Some(property)));
        let prim = prim.split('/').skip(1).fold(0, |parent, name| self.path(parent, name, false));
        property.map_or(prim, |name| self.path(prim, name, true))
    }

    fn spec(&mut self, path: u32, spec: Spec, fields: Fields) {
        let entries = [path as i32, self.field_sets.len() as i32, spec as i32];
        self.specs.iter_mut().zip(entries).for_each(|(column, entry)| column.push(entry));
        for (name, rep) in fields {
            let name = self.token(name);
            self.field_sets.push(self.fields.index((name, rep)) as i32);
        }
        self.field_sets.push(-1);
    }

    fn prim(&mut self, prim: &Prim, path: u32, spec: Spec) {
        let fields = self.prim_fields(prim, spec);
        self.spec(path, spec, fields);
        for attribute in &prim.attributes {
            let (path, fields) = (self.path(path, &attribute.name, true), self.attribute_fields(attribute));
            self.spec(path, Spec::Attribute, fields);
        }
        for (name, targets) in &prim.relationships {
            let fields =
                vec![("variability", Rep::inline(rep::VARIABILITY, 1)), ("targetPaths", self.targets(targets))];
            let path = self.path(path, name, true);
            self.spec(path, Spec::Relationship, fields);
        }
        for child in prim.children() {
            let path = self.path(path, &child.name, false);
            self.prim(child, path, Spec::Prim);
        }
        if let Some(names) = self.names(prim.variants.iter().map(|variant| &*variant.name)) {
            let set = self.path(path, &format!("{{{CLIP_SET}=}}"), false);
            self.spec(set, Spec::VariantSet, vec![("variantChildren", names)]);
        }
        for variant in &prim.variants {
            let path = self.path(path, &format!("{{{CLIP_SET}={}}}", variant.name), false);
            self.prim(variant, path, Spec::Variant);
        }
    }

    fn prim_fields(&mut self, prim: &Prim, spec: Spec) -> Fields {
        let mut fields = self.metadata(&prim.metadata);
        let mut add = |name, rep: Option<Rep>| fields.extend(rep.map(|rep| (name, rep)));
        let is_root = matches!(spec, Spec::Root);
        add("specifier", (!is_root).then(|| Rep::inline(rep::SPECIFIER, prim.type_name.is_none().into())));
        add("typeName", prim.type_name.as_ref().map(|name| Rep::inline(rep::TOKEN, self.token(name))));
        add(
            if is_root { "customLayerData" } else { "customData" },
            (!prim.custom_data.is_empty()).then(|| self.dictionary(&prim.custom_data)),
        );
        let schemas: Vec<u32> = prim.schemas.iter().map(|name| self.token(name)).collect();
        add("apiSchemas", (!schemas.is_empty()).then(|| self.list(rep::TOKEN_LIST_OP, &[PREPEND], &schemas)));
        add("primChildren", self.names(prim.children().iter().map(|child| &*child.name)));
        let attributes = prim.attributes.iter().map(|attribute| &*attribute.name);
        add("properties", self.names(attributes.chain(prim.relationships.iter().map(|(name, _)| &**name))));
        if let Some(selected) = prim.variants.first() {
            let (set, selected) = (self.string(CLIP_SET), self.string(&selected.name));
            let selection = [&1u64.to_le_bytes()[..], &set.to_le_bytes(), &selected.to_le_bytes()].concat();
            add("variantSelection", Some(self.store(rep::VARIANT_SELECTIONS, selection)));
            add("variantSetNames", Some(self.list(rep::STRING_LIST_OP, &[PREPEND], &[set])));
            add("variantSetChildren", self.names([CLIP_SET].into_iter()));
        }
        fields
    }

    fn attribute_fields(&mut self, attribute: &Attribute) -> Fields {
        let mut fields = self.metadata(&attribute.metadata);
        fields.extend([
            ("typeName", Rep::inline(rep::TOKEN, self.token(&attribute.kind.to_string()))),
            ("custom", Rep::inline(Type::BOOL.code, attribute.is_custom.into())),
            ("variability", Rep::inline(rep::VARIABILITY, attribute.is_uniform.into())),
        ]);
        fields.extend(attribute.default.iter().map(|data| ("default", self.value(attribute.kind, data))));
        let sources = attribute.connection.as_slice();
        fields.extend((!sources.is_empty()).then(|| ("connectionPaths", self.targets(sources))));
        fields.extend((!attribute.samples.is_empty()).then(|| ("timeSamples", self.samples(attribute))));
        fields
    }

    fn metadata(&mut self, metadata: &[(&'static str, Value)]) -> Fields {
        metadata.iter().map(|(name, value)| (*name, self.value(value.kind, &value.data))).collect()
    }

    fn store(&mut self, code: u8, bytes: Vec<u8>) -> Rep {
        let hash = self.stored.hasher().hash_one(&bytes);
        if let Some(&known) = self.stored.get(&hash).filter(|&&known| self.out[known..].starts_with(&bytes)) {
            return Rep::at(code, known);
        }
        // Pixar's library uses an aligned array where it lies in the file.
        let position = self.out.len().next_multiple_of(8);
        self.out.resize(position, 0);
        self.out.extend(bytes);
        self.stored.insert(hash, position);
        Rep::at(code, position)
    }

    fn store_words(&mut self, code: u8, words: impl IntoIterator<Item = u64>) -> Rep {
        self.store(code, words.into_iter().flat_map(u64::to_le_bytes).collect())
    }

    fn list(&mut self, code: u8, flags: &[u8], indices: &[u32]) -> Rep {
        let mut bytes = [flags, &(indices.len() as u64).to_le_bytes()].concat();
        bytes.extend(indices.iter().flat_map(|index| index.to_le_bytes()));
        self.store(code, bytes)
    }

    fn names<'a>(&mut self, names: impl Iterator<Item = &'a str>) -> Option<Rep> {
        let tokens: Vec<u32> = names.map(|name| self.token(name)).collect();
        (!tokens.is_empty()).then(|| self.list(rep::TOKEN_VECTOR, &[], &tokens))
    }

    fn targets(&mut self, paths: &[String]) -> Rep {
        let paths: Vec<u32> = paths.iter().map(|path| self.target(path)).collect();
        self.list(rep::PATH_LIST_OP, &[EXPLICIT], &paths)
    }

    fn dictionary(&mut self, entries: &[(String, Value)]) -> Rep {
        let mut bytes = (entries.len() as u64).to_le_bytes().to_vec();
        for (key, value) in entries {
            bytes.extend(self.string(key).to_le_bytes());
            bytes.extend([NEXT, self.value(value.kind, &value.data).0].into_iter().flat_map(u64::to_le_bytes));
        }
        self.store(rep::DICTIONARY, bytes)
    }

    fn samples(&mut self, Attribute { kind, samples, .. }: &Attribute) -> Rep {
        let count = samples.len() as u64;
        let codes = samples.iter().map(|(code, _)| code.to_bits());
        let codes = self.store_words(rep::DOUBLE_VECTOR, [count].into_iter().chain(codes));
        let values: Vec<u64> = samples.iter().map(|(_, data)| self.value(*kind, data).0).collect();
        self.store_words(rep::TIME_SAMPLES, [NEXT, codes.0, NEXT, count].into_iter().chain(values))
    }

    fn value(&mut self, kind: Type, data: &Data) -> Rep {
        let mut bytes = Vec::new();
        let count = match data {
            Data::Dictionary(entries) => return self.dictionary(entries),
            Data::Numbers(flags) if kind == Type::BOOL.array() => {
                bytes.extend(flags.iter().map(|&flag| u8::from(flag != 0.0)));
                flags.len()
            }
            Data::Integers(numbers) if numbers.len() >= LEAST_COMPRESSED => {
                bytes.extend((numbers.len() as u64).to_le_bytes());
                put_integers(&mut bytes, numbers);
                return self.store(kind.code, bytes).array().compressed();
            }
            Data::Integers(numbers) => {
                bytes = numbers.iter().map(|number| number.to_le_bytes()).collect::<Vec<_>>().into_flattened();
                numbers.len()
            }
            Data::Singles(numbers) => {
                bytes = numbers.iter().map(|number| number.to_le_bytes()).collect::<Vec<_>>().into_flattened();
                numbers.len() / kind.width
            }
            Data::Numbers(numbers) => {
                numbers.iter().for_each(|&number| put_number(&mut bytes, kind.scalar, number));
                numbers.len() / kind.width
            }
            Data::Texts(texts) => {
                let index = if kind.scalar == Scalar::String || kind == Type::ASSET.array() {
                    Self::string
                } else {
                    Self::token
                };
                bytes.extend(texts.iter().flat_map(|text| index(self, text).to_le_bytes()));
                texts.len()
            }
        };
        match <[u8; 4]>::try_from(&bytes[..]) {
            _ if kind.is_array => self.store(kind.code, [&(count as u64).to_le_bytes(), &bytes[..]].concat()).array(),
            Ok(small) => Rep::inline(kind.code, u32::from_le_bytes(small)),
            Err(_) => self.store(kind.code, bytes),
        }
    }

    fn finish(self) -> Vec<u8> {
        let Self { mut out, tokens, strings, fields, field_sets, paths, specs, .. } = self;
        let mut contents = Vec::new();
        let mut section = |name: &str, count: usize, content: &dyn Fn(&mut Vec<u8>)| {
            let start = out.len();
            out.extend((count as u64).to_le_bytes());
            content(&mut out);
            contents.extend(name.bytes().chain([0; 16]).take(16));
            contents.extend([start, out.len() - start].into_iter().flat_map(|size| (size as u64).to_le_bytes()));
        };
        let (tokens, strings, fields) = (tokens.into_list(), strings.into_list(), fields.into_list());
        section("TOKENS", tokens.len(), &|out| {
            let text = tokens.join("\0") + "\0";
            out.extend((text.len() as u64).to_le_bytes());
            put_block(out, text.as_bytes());
        });
        section("STRINGS", strings.len(), &|out| out.extend(strings.iter().flat_map(|token| token.to_le_bytes())));
        section("FIELDS", fields.len(), &|out| {
            put_integers(out, &fields.iter().map(|(name, _)| *name as i32).collect::<Vec<_>>());
            put_block(out, &fields.iter().flat_map(|(_, rep)| rep.0.to_le_bytes()).collect::<Vec<_>>());
        });
        section("FIELDSETS", field_sets.len(), &|out| put_integers(out, &field_sets));
        let tree = path_tree(&paths.into_list());
        section("PATHS", tree[0].len(), &|out| {
            out.extend((tree[0].len() as u64).to_le_bytes());
            tree.iter().for_each(|column| put_integers(out, column));
        });
        section("SPECS", specs[0].len(), &|out| specs.iter().for_each(|column| put_integers(out, column)));
        let position = out.len() as u64;
        out[16..24].copy_from_slice(&position.to_le_bytes());
        out.extend((contents.len() as u64 / 32).to_le_bytes());
        out.extend(contents);
        out
    }
}

fn put_number(bytes: &mut Vec<u8>, scalar: Scalar, number: f64) {
    match scalar {
        Scalar::Half => bytes.extend(f16::from_f64(number).to_le_bytes()),
        Scalar::Float => bytes.extend((number as f32).to_le_bytes()),
        Scalar::Double => bytes.extend(number.to_le_bytes()),
        Scalar::Long => bytes.extend((number as i64).to_le_bytes()),
        _ => bytes.extend((number as i32).to_le_bytes()),
    }
}

/// The paths depth first, as three columns: the index, the token, and the way to the next sibling and the first child.
fn path_tree(paths: &[(u32, i32)]) -> [Vec<i32>; 3] {
    // A path comes after its parent, so one pass backwards sizes every subtree and one forwards places it.
    let mut sizes = vec![1; paths.len()];
    (1..paths.len()).rev().for_each(|path| sizes[paths[path].0 as usize] += sizes[path]);
    let mut columns = [(); 3].map(|()| vec![0; paths.len()]);
    let mut free = vec![0..0; paths.len()];
    for (path, &(parent, token)) in paths.iter().enumerate() {
        let (place, has_sibling) = free.get_mut(parent as usize).map_or((0, false), |room| {
            room.start += sizes[path];
            (room.start - sizes[path], room.start < room.end)
        });
        free[path] = place + 1..place + sizes[path];
        let jump = match (sizes[path] > 1, has_sibling) {
            (true, true) => sizes[path] as i32,
            (true, false) => -1,
            (false, true) => 0,
            (false, false) => -2,
        };
        columns.iter_mut().zip([path as i32, token, jump]).for_each(|(column, entry)| column[place] = entry);
    }
    columns
}
