//! Which prims a stage shows, and how many.

use std::collections::HashMap;

use openusd::{sdf, usd};
use rigline_scene::{Limit, Result};

use super::{Stage, names::check_prim_name};
use crate::{deepest_path, too_deep};

/// The number of prims under one that is composed of these specs, each a layer and a path.
type Counts = HashMap<Vec<(String, sdf::Path)>, f64>;

impl Stage {
    pub(super) fn roots(&self) -> Vec<String> {
        let names = self.sound(self.inner.root_prims()).unwrap_or_default();
        names.iter().filter_map(|name| self.child_path("", name.as_str())).collect()
    }

    /// An instancer's children are its prototypes, which are not drawn where they stand.
    pub(super) fn children(&self, prim: &usd::Prim) -> Vec<String> {
        if self.sound(prim.type_name()).flatten().is_some_and(|name| name.as_str() == "PointInstancer") {
            return Vec::new();
        }
        self.all_children(prim)
    }

    pub(super) fn all_children(&self, prim: &usd::Prim) -> Vec<String> {
        let names = self.sound(prim.child_names()).unwrap_or_default();
        names.iter().filter_map(|name| self.child_path(prim.path().as_str(), name.as_str())).collect()
    }

    fn child_path(&self, parent: &str, name: &str) -> Option<String> {
        let remember = |error| {
            self.fault.borrow_mut().get_or_insert(error);
        };
        check_prim_name(name).map_err(remember).ok().map(|()| format!("{parent}/{name}"))
    }

    /// `None` for an inactive prim.
    pub(super) fn specifier(&self, prim: &usd::Prim) -> Option<sdf::Specifier> {
        let is_inactive = matches!(self.field(prim.path().as_str(), "active"), Some(sdf::Value::Bool(false)));
        self.sound(prim.specifier())?.filter(|_| !is_inactive)
    }

    /// References multiply, so a few lines can describe more prims than any machine holds. Prims of the same specs
    /// have the same descendants, so those are counted without composing them all.
    pub(super) fn check_size(&self) -> Result<()> {
        let count = self.count(self.roots(), deepest_path(), &mut Counts::new())?;
        Limit::NODES.check(count, "it has")
    }

    fn count(&self, paths: Vec<String>, levels_left: usize, known: &mut Counts) -> Result<f64> {
        let prims = paths.iter().filter_map(|path| Some(self.inner.prim(self.sound(sdf::Path::new(path))?)));
        let mut total = 0.0;
        for prim in prims.filter(|prim| self.specifier(prim) == Some(sdf::Specifier::Def)) {
            let levels_left = levels_left.checked_sub(1).ok_or_else(too_deep)?;
            let specs = self.sound(prim.prim_stack()).unwrap_or_default();
            let below = match known.get(&specs) {
                Some(&below) => below,
                None => self.count(self.children(&prim), levels_left, known)?,
            };
            known.insert(specs, below);
            total += 1.0 + below;
        }
        Ok(total)
    }
}
