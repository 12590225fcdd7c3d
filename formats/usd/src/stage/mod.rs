//! A composed stage. This module is the only user of `openusd`, and none of that crate's types leave it.

mod binary;
mod fields;
mod files;
mod materialx;
mod names;
mod prim;
mod text;
mod tree;
mod value;
mod value_clips;

use std::{
    borrow::Cow,
    cell::{Cell, RefCell},
    collections::{HashMap, HashSet},
    fmt::Display,
    rc::Rc,
    sync::{Arc, mpsc},
    thread,
};

use openusd::{pcp, sdf, usd};
use rigline_scene::{Error, Notes, Properties, Resolver, Result};

use files::{Files, Request, SharedFiles, has_extension, needs_plug_in};
pub use prim::{Prim, Prims};
pub use value::{Attribute, Value};

/// `openusd` recurses as deep as prims nest.
const STACK_BYTES: usize = 64 << 20;
const MATERIALX_IS_READ: &str = "MaterialX materials keep only the inputs that UsdPreviewSurface has too";
const MEND_REFERENCE: &str = "mend the reference in the program that made the file";

pub struct Stage {
    inner: usd::Stage,
    files: Rc<Files>,
    /// The first value that could not be decoded. Look-ups give `None` for it, and the reading as a whole fails.
    fault: RefCell<Option<Error>>,
    /// The first reference to a prim that does not exist.
    dangling: RefCell<Option<Error>>,
    has_value_clips: Cell<bool>,
}

/// Composes the root layer in `bytes` and gives the stage to `work`.
///
/// The work runs on a thread of its own, which has a deep stack and confines a panic in `openusd`. That crate must own
/// its resolver, so the calling thread keeps `resolver` and serves the requests for files.
pub fn with_stage<T: Send>(
    bytes: Cow<[u8]>,
    file_name: &str,
    resolver: &dyn Resolver,
    work: impl FnOnce(&Stage) -> Result<T> + Send,
) -> Result<T> {
    let (sender, requests) = mpsc::channel::<Request>();
    thread::scope(|scope| {
        let worker = thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, move || {
            let stage = Stage::open(Files::new(file_name, bytes, sender)?)?;
            let result = work(&stage);
            stage.fault.take().map_or(result, Err)
        });
        let worker = worker.map_err(|error| Error::new(format!("no thread could start: {error}"), "run fewer jobs"))?;
        for (path, reply) in requests {
            // A worker that has gone needs no answer.
            let _ = reply.send(resolver.read(&path));
        }
        worker.join().unwrap_or_else(|_| Err(Error::invalid("the USD reader stopped at damaged data")))
    })
}

impl Stage {
    fn open(files: Files) -> Result<Self> {
        let files = Rc::new(files);
        let opened = usd::Stage::builder().resolver(SharedFiles(files.clone())).open(files.root());
        let inner = opened.map_err(|error| files.diagnose(&format!("{error:#}")))?;
        Ok(Self {
            inner,
            files,
            fault: RefCell::default(),
            dangling: RefCell::default(),
            has_value_clips: Cell::new(false),
        })
    }

    /// Every active, defined prim, with instances expanded. A layer or prim that composition lacks is an error.
    pub fn prims(&self, notes: &mut Notes) -> Result<Prims<'_>> {
        self.check_size()?;
        let prims = Prims::gather(self);
        self.check_composition(notes)?;
        self.dangling.take().map_or(Ok(prims), Err)
    }

    /// A reference may find its layer but no prim in it, which `openusd` does not report.
    fn find_dangling_reference(&self, prim: &usd::Prim) {
        fn is_void(graph: &pcp::PrimIndex, node: &pcp::Node) -> bool {
            !node.has_specs() && node.children().iter().all(|&child| is_void(graph, graph.node(child)))
        }
        let Some(graph) = self.sound(prim.prim_index().graph()) else { return };
        for parent in graph.all_nodes() {
            // An arc that an ancestor brought in need have nothing to say about this prim.
            let is_own = |node: &&pcp::Node| usize::from(node.namespace_depth()) == parent.path().prim_element_count();
            for node in parent.children().iter().map(|&child| graph.node(child)).filter(is_own) {
                let is_reference = matches!(node.arc(), pcp::ArcType::Reference | pcp::ArcType::Payload);
                if is_reference && is_void(&graph, node) && !node.path().as_str().starts_with(materialx::TOP) {
                    let cause = format!("`{}` refers to `{}`, which does not exist", prim.path(), node.path());
                    self.dangling.borrow_mut().get_or_insert(Error::new(cause, MEND_REFERENCE));
                }
            }
        }
    }

    pub fn check_composition(&self, notes: &mut Notes) -> Result<()> {
        use pcp::Error as Fault;
        let mut said = HashSet::new();
        if let Some(file) = self.files.materialx_layer().filter(|_| !notes.mention(MATERIALX_IS_READ)) {
            notes.add(MATERIALX_IS_READ, &file);
        }
        let earlier = notes.clone();
        for fault in self.inner.composition_errors() {
            if let Some((message, file)) = self.harmless(&fault) {
                if !earlier.mention(message) && said.insert(file.to_owned()) {
                    notes.add(message, file);
                }
                continue;
            }
            return Err(match &fault {
                Fault::UnresolvedSublayer { asset_path, .. } if asset_path.is_empty() => continue,
                Fault::ArcCycle(_) | Fault::SublayerCycle { .. } => {
                    Error::new(format!("the references form a cycle: {fault}"), "remove one of them")
                }
                Fault::UnresolvedLayer { asset_path, .. } | Fault::UnresolvedSublayer { asset_path, .. } => {
                    self.files.why_missing(asset_path)
                }
                Fault::MalformedLayer { .. } | Fault::MalformedSublayer { .. } => {
                    self.files.diagnose(&fault.to_string())
                }
                Fault::InvalidPrimPath { .. }
                | Fault::UnresolvedPrimPath { .. }
                | Fault::MissingDefaultPrim { .. }
                | Fault::InvalidDefaultPrim { .. }
                | Fault::InvalidExpression { .. } => {
                    Error::new(format!("a reference is broken: {fault}"), MEND_REFERENCE)
                }
                _ if notes.mention("composition rules") => continue,
                _ => {
                    notes.add("opinions that break USD's composition rules are ignored", &fault.to_string());
                    continue;
                }
            });
        }
        self.has_value_clips.get().then(|| self.files.missing_layer()).flatten().map_or(Ok(()), Err)
    }

    /// The warning and the file for a fault that leaves the rest of the stage as it is meant to be.
    fn harmless<'e>(&self, fault: &'e pcp::Error) -> Option<(&'static str, &'e str)> {
        let (file, site) = match fault {
            pcp::Error::UnresolvedLayer { asset_path, site_path, .. } => (asset_path, Some(site_path)),
            pcp::Error::UnresolvedSublayer { asset_path, .. } => (asset_path, None),
            pcp::Error::UnresolvedPrimPath { prim_path, .. } if prim_path.as_str().starts_with(materialx::TOP) => {
                return Some(("a MaterialX file lacks a part that the stage refers to", prim_path.as_str()));
            }
            _ => return None,
        };
        let type_name = site.and_then(|site| self.inner.prim(site.clone()).type_name().ok().flatten());
        let is_shading = type_name.is_some_and(|name| ["Material", "Shader", "NodeGraph"].contains(&name.as_str()));
        if is_shading || has_extension(file, &["mtlx"]) {
            Some(("materials are left out, as their file is missing or cannot be read", file))
        } else {
            needs_plug_in(file).then_some(("a layer that USD reads only through a plug-in is left out", file))
        }
    }

    pub fn metadata(&self, key: &str) -> Option<Value> {
        Value::new(self.sound(self.inner.stage_metadata(key))??)
    }

    pub fn number(&self, key: &str) -> Option<f64> {
        self.metadata(key)?.numbers().first().copied()
    }

    pub fn custom_data(&self) -> Properties {
        self.sound(self.inner.custom_layer_data()).flatten().map(value::dictionary).unwrap_or_default()
    }

    pub fn codes_per_second(&self) -> f64 {
        self.inner.time_codes_per_second()
    }

    pub fn default_prim(&self) -> Option<String> {
        self.inner.default_prim().map(|name| format!("/{}", name.as_str().trim_start_matches('/')))
    }

    /// Prims gathered before this call describe the earlier selection.
    pub fn select_variant(&self, prim: &str, set: &str, variant: &str) -> Result<()> {
        let select = |known| {
            let mut selections = match known {
                Some(sdf::Value::VariantSelectionMap(selections)) => selections,
                _ => HashMap::new(),
            };
            selections.insert(set.to_owned(), variant.to_owned());
            sdf::Value::VariantSelectionMap(selections)
        };
        let selected = self.inner.prim(prim).update_metadata(sdf::FieldKey::VariantSelection.as_str(), select);
        selected.map(drop).map_err(|error| Error::invalid(format!("variant `{variant}` cannot be selected: {error}")))
    }

    /// The content of a file that a [`Value::Asset`] found.
    pub fn file(&self, found: &str) -> Option<Arc<[u8]>> {
        self.files.load(found).ok().map(|bytes| bytes.as_slice().into())
    }

    /// `openusd` offers the fields of any prim or property only through its attribute type.
    fn field(&self, path: &str, key: &str) -> Option<sdf::Value> {
        self.sound(self.inner.attribute(path).get_metadata::<sdf::Value>(key))?
    }

    fn sound<T>(&self, result: Result<T, impl Display>) -> Option<T> {
        let remember = |error| {
            self.fault.borrow_mut().get_or_insert_with(|| self.files.diagnose(&format!("{error:#}")));
        };
        result.map_err(remember).ok()
    }
}
