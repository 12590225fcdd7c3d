//! The files of a stage. Each comes from the caller's resolver or from a usdz archive, which counts as a folder.

use std::{
    borrow::Cow,
    cell::{Cell, RefCell},
    collections::BTreeMap,
    io::{self, Cursor, Read, Seek, SeekFrom},
    mem,
    rc::Rc,
    sync::mpsc,
    time::SystemTime,
};

use openusd::ar::{self, ResolvedPath};
use rigline_scene::{Allowance, Error, Result, decode_text};

use super::{binary, materialx, text};
use crate::layer::MAGIC;

/// The formats that Pixar's library reads as layers only through a plug-in. Without it, the rest of a stage still opens.
const PLUG_INS: [&str; 11] = ["mtlx", "abc", "drc", "fbx", "glb", "gltf", "obj", "ply", "sbsar", "spz", "stl"];
const EMPTY_LAYER: &str = "#usda 1.0\n";
const ZIP_MAGIC: &[u8] = b"PK\x03\x04";

/// A path, and where to send its content.
pub type Request = (String, mpsc::Sender<Result<Vec<u8>>>);
type Store = RefCell<BTreeMap<String, Result<Rc<Vec<u8>>>>>;

/// Paths are relative to the root layer's folder, with `/` between their parts.
pub struct Files {
    root: String,
    requests: mpsc::Sender<Request>,
    loaded: Store,
    /// Layers after their checks and repairs.
    prepared: Store,
    /// For each unpacked archive, the path of its first layer.
    archives: RefCell<BTreeMap<String, String>>,
    /// The root, or its first layer if it is an archive.
    root_layer: String,
    /// How often `openusd` has opened that.
    root_openings: Cell<usize>,
    /// No copy of it is kept once `openusd` has it.
    is_given: bool,
}

impl Files {
    pub fn new(file_name: &str, bytes: Cow<[u8]>, requests: mpsc::Sender<Request>) -> Result<Self> {
        let name = file_name.rsplit(['/', '\\']).next().filter(|name| !name.is_empty()).unwrap_or("root");
        let is_given = matches!(bytes, Cow::Owned(_));
        let loaded = RefCell::new(BTreeMap::from([(name.to_owned(), Ok(Rc::new(bytes.into_owned())))]));
        let (prepared, archives, root_layer, root_openings) = Default::default();
        let mut files =
            Self { root: name.to_owned(), requests, loaded, prepared, archives, root_layer, root_openings, is_given };
        files.root_layer = files.enter(name)?;
        files.layer(&files.root_layer)?;
        // From here on, files that are given are only asked what kind they are.
        for path in [name, &files.root_layer].into_iter().filter(|_| is_given) {
            if let Some(Ok(bytes)) = files.loaded.borrow_mut().get_mut(path) {
                *bytes = Rc::new(bytes.iter().take(MAGIC.len()).copied().collect());
            }
        }
        Ok(files)
    }

    pub fn root(&self) -> &str {
        &self.root
    }

    pub fn load(&self, path: &str) -> Result<Rc<Vec<u8>>> {
        if let Some(known) = self.loaded.borrow().get(path) {
            return known.clone();
        }
        let archives = self.archives.borrow();
        let result = match path.rmatch_indices('/').find(|(end, _)| archives.contains_key(&path[..*end])) {
            Some((end, _)) => {
                let cause = format!("`{}` is missing from the archive", &path[end + 1..]);
                Err(Error::new(cause, "pack the usdz file again with all that it refers to"))
            }
            None => self.request(path),
        };
        self.loaded.borrow_mut().insert(path.to_owned(), result.clone());
        result
    }

    fn request(&self, path: &str) -> Result<Rc<Vec<u8>>> {
        let (reply, answer) = mpsc::channel();
        let answer = self.requests.send((path.to_owned(), reply)).ok().and_then(|()| answer.recv().ok());
        answer.unwrap_or_else(|| Err(Error::invalid(format!("`{path}` could not be asked for")))).map(Rc::new)
    }

    /// The path itself, or for an archive the path of its first layer.
    fn enter(&self, path: &str) -> Result<String> {
        if let Some(first) = self.archives.borrow().get(path) {
            return Ok(first.clone());
        }
        let bytes = self.load(path)?;
        if !bytes.starts_with(ZIP_MAGIC) {
            return Ok(path.to_owned());
        }
        let entries = unpack(&bytes).inspect_err(|error| {
            self.loaded.borrow_mut().insert(path.to_owned(), Err(error.clone()));
        })?;
        let inside = |name: &str| normalise(&format!("{path}/{name}"));
        let first = entries.iter().find(|(name, _)| is_layer_name(name)).map(|(name, _)| inside(name));
        let first = first.ok_or_else(|| Error::invalid("the archive holds no USD layer"))?;
        let entries = entries.into_iter().map(|(name, bytes)| (inside(&name), Ok(bytes.into())));
        // An entry whose name climbs out of the archive must not stand in for a file beside it.
        let folder = format!("{path}/");
        self.loaded.borrow_mut().extend(entries.filter(|(name, _)| name.starts_with(&folder)));
        self.archives.borrow_mut().insert(path.to_owned(), first.clone());
        Ok(first)
    }

    fn layer(&self, path: &str) -> Result<Rc<Vec<u8>>> {
        let prepare = || {
            let bytes = self.load(path)?;
            if path != self.root && needs_plug_in(path) {
                let layer =
                    has_extension(path, &["mtlx"]).then(|| materialx::to_usda(&decode_text(&bytes).ok()?)).flatten();
                let layer = layer.ok_or_else(|| Error::invalid(format!("`{path}` is no layer")))?;
                return Ok(text::normalise(&layer)?.into_bytes().into());
            }
            let prepared = match bytes.starts_with(MAGIC) {
                true => binary::check(&bytes).map(|mended| mended.map_or(bytes, Rc::new)),
                false => {
                    decode_text(&bytes).and_then(|text| text::normalise(&text)).map(|text| text.into_bytes().into())
                }
            };
            prepared.map_err(|error| self.blame(path, error))
        };
        self.prepared.borrow_mut().entry(path.to_owned()).or_insert_with(prepare).clone()
    }

    /// A layer for `openusd` to keep. It parses the root layer twice, at first only for its expression variables.
    fn hand_over(&self, path: &str) -> Result<Vec<u8>> {
        let earlier = (path == self.root_layer).then(|| self.root_openings.replace(self.root_openings.get() + 1));
        if self.is_given && earlier > Some(1) {
            return Err(Error::invalid("the root layer is its own value clip"));
        }
        let layer = self.layer(path)?;
        let has_no_variables = |text: &str| text.starts_with(EMPTY_LAYER) && !text.contains("expressionVariables");
        match earlier {
            Some(0) if str::from_utf8(&layer).is_ok_and(has_no_variables) => return Ok(EMPTY_LAYER.into()),
            Some(1) if self.is_given => drop(self.prepared.borrow_mut().remove(path)),
            _ => {}
        }
        Ok(Rc::unwrap_or_clone(layer))
    }

    /// Whether any file so far has this word in plain text.
    pub fn mention(&self, word: &str) -> bool {
        let has_word = |bytes: &Rc<Vec<u8>>| bytes.windows(word.len()).any(|part| part == word.as_bytes());
        self.loaded.borrow().values().flatten().any(has_word)
    }

    /// The caller names the root layer; any other is named here.
    fn blame(&self, path: &str, error: Error) -> Error {
        if path == self.root { error } else { Error::new(format!("in `{path}`, {}", error.cause), error.remedy) }
    }

    /// The best account of a layer that `openusd` could not read, for which it gave `reason`.
    pub fn diagnose(&self, reason: &str) -> Error {
        let fault = |(path, layer): (&String, &Result<Rc<Vec<u8>>>)| match layer {
            Ok(bytes) => Some(self.blame(path, text::syntax_error(str::from_utf8(bytes).ok()?)?)),
            Err(error) => Some(error.clone()),
        };
        let is_binary = |layer: &Result<Rc<Vec<u8>>>| layer.as_ref().is_ok_and(|bytes| bytes.starts_with(MAGIC));
        let is_text = |(path, layer): &(&String, &Result<Rc<Vec<u8>>>)| !is_binary(layer) && !needs_plug_in(path);
        let found = self.prepared.borrow().iter().filter(is_text).find_map(fault);
        found.unwrap_or_else(|| Error::invalid(format!("the USD data is damaged: {reason}")))
    }

    /// `reference` is the layer's path as the file spells it.
    pub fn why_missing(&self, reference: &str) -> Error {
        let name = reference.rsplit(['/', '\\']).next().unwrap_or(reference);
        let loaded = self.loaded.borrow();
        let known = loaded.iter().filter(|(path, _)| path.ends_with(name)).find_map(|(_, file)| file.as_ref().err());
        let cause = format!("the layer `{reference}` cannot be read");
        known.map_or_else(
            || Error::new(&cause, "put it where the file expects it"),
            |error| Error::new(format!("{cause}: {}", error.cause), &error.remedy),
        )
    }

    /// The first MaterialX document that was read as a layer.
    pub fn materialx_layer(&self) -> Option<String> {
        let prepared = self.prepared.borrow();
        prepared
            .iter()
            .find(|(path, layer)| layer.is_ok() && has_extension(path, &["mtlx"]))
            .map(|(path, _)| path.clone())
    }

    /// Composition does not report the layers of value clips.
    pub fn missing_layer(&self) -> Option<Error> {
        let loaded = self.loaded.borrow();
        loaded.iter().find(|(path, file)| file.is_err() && is_layer_name(path)).map(|(path, _)| self.why_missing(path))
    }

    fn identify(&self, reference: &str, anchor: &str) -> String {
        if let Some((archive, inside)) = ar::split_package_relative_path_outer(reference) {
            let archive = self.identify(&archive, anchor);
            if self.enter(&archive).is_ok_and(|first| first != archive) {
                return self.identify(&format!("./{inside}"), &format!("{archive}/"));
            }
        }
        let reference = without_arguments(reference).replace('\\', "/");
        if reference.starts_with('/') || reference.split('/').next().is_some_and(|first| first.ends_with(':')) {
            return reference;
        }
        let beside = |file: &str| normalise(&format!("{}{reference}", &file[..file.rfind('/').map_or(0, |i| i + 1)]));
        let path = beside(anchor);
        // A path with no leading dot is a search path, which may also count from the root layer.
        if !reference.starts_with('.') && self.load(&path).is_err() {
            let from_root = beside(&self.enter(&self.root).unwrap_or_default());
            if self.load(&from_root).is_ok() {
                self.loaded.borrow_mut().remove(&path);
                return from_root;
            }
        }
        path
    }
}

/// Arguments for a file's format may follow its path.
fn without_arguments(path: &str) -> &str {
    path.split_once(":SDF_FORMAT_ARGS:").map_or(path, |(file, _)| file)
}

pub fn has_extension(path: &str, among: &[&str]) -> bool {
    without_arguments(path)
        .rsplit_once('.')
        .is_some_and(|(_, extension)| among.iter().any(|known| extension.eq_ignore_ascii_case(known)))
}

fn is_layer_name(path: &str) -> bool {
    has_extension(path, &["usd", "usda", "usdc"])
}

pub fn needs_plug_in(path: &str) -> bool {
    has_extension(path, &PLUG_INS)
}

fn normalise(path: &str) -> String {
    let mut parts = Vec::new();
    for part in path.split(['/', '\\']) {
        match part {
            "." => {}
            "" if !parts.is_empty() => {}
            ".." if parts.last().is_some_and(|last| *last != "..") => drop(parts.pop()),
            _ => parts.push(part),
        }
    }
    parts.join("/")
}

fn unpack(bytes: &[u8]) -> Result<Vec<(String, Vec<u8>)>> {
    let archive = zip::ZipArchive::new(Cursor::new(bytes));
    let mut archive = archive.map_err(|_| Error::truncated("the archive's list of contents is missing or damaged"))?;
    let damaged = |error: &dyn std::fmt::Display| Error::invalid(format!("the archive is damaged: {error}"));
    let mut allowance = Allowance::new(bytes.len());
    let mut entries = Vec::new();
    for index in 0..archive.len() {
        let entry = archive.by_index(index).map_err(|error| damaged(&error))?;
        let (name, size) = (entry.name().to_owned(), entry.size());
        allowance.spend(usize::try_from(size).unwrap_or(usize::MAX), 1)?;
        let mut content = Vec::with_capacity(bytes.len().min(size as usize));
        // One byte more, so that the end is reached and the checksum tested.
        entry.take(size + 1).read_to_end(&mut content).map_err(|error| damaged(&error))?;
        entries.push((name, content));
    }
    Ok(entries)
}

/// `openusd` picks a parser by extension, so a resolved path ends in the one that the content calls for.
const SUFFIXES: [&str; 2] = [".usda", ".usdc"];

/// The path that a resolved path stands for.
pub fn without_suffix(resolved: &str) -> &str {
    SUFFIXES.iter().find_map(|suffix| resolved.strip_suffix(suffix)).unwrap_or(resolved)
}

pub struct SharedFiles(pub Rc<Files>);

impl ar::Resolver for SharedFiles {
    fn create_identifier(&self, asset_path: &str, anchor: Option<&ResolvedPath>) -> String {
        match anchor {
            Some(anchor) if !asset_path.is_empty() => self.0.identify(asset_path, &anchor.to_string()),
            _ => asset_path.to_owned(),
        }
    }

    fn resolve(&self, asset_path: &str) -> Option<ResolvedPath> {
        let path = self.0.enter(Some(asset_path).filter(|path| !path.is_empty())?).ok()?;
        if needs_plug_in(&path) {
            self.0.layer(&path).ok()?;
        }
        let is_binary = self.0.load(&path).ok()?.starts_with(MAGIC);
        Some(ResolvedPath::new(path + SUFFIXES[usize::from(is_binary)]))
    }

    fn resolve_for_new_asset(&self, _asset_path: &str) -> Option<ResolvedPath> {
        None
    }

    fn open_asset(&self, resolved_path: &ResolvedPath) -> io::Result<Box<dyn ar::Asset>> {
        let layer = self.0.hand_over(without_suffix(&resolved_path.to_string())).map_err(io::Error::other)?;
        Ok(Box::new(Layer(Cursor::new(layer))))
    }

    fn get_modification_timestamp(&self, _asset_path: &str, _resolved_path: &ResolvedPath) -> Option<SystemTime> {
        None
    }
}

/// Gives `openusd` its bytes, where a plain cursor would copy them.
struct Layer(Cursor<Vec<u8>>);

impl Read for Layer {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.read(buffer)
    }
}

impl Seek for Layer {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.0.seek(to)
    }
}

impl ar::Asset for Layer {
    fn size(&self) -> io::Result<u64> {
        Ok(self.0.get_ref().len() as u64)
    }

    fn read_all(&mut self) -> io::Result<Vec<u8>> {
        Ok(mem::take(self.0.get_mut()))
    }
}
