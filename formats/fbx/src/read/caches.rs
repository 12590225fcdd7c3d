//! Geometry caches. They are not played, but an export to FBX gets their deformers and a copy of their files.

use rigline_scene::{Notes, RawScene, Remainder, Resolver, SideFile, portable_name};

use super::NodeIndex;
use crate::kept::{Cache, Caches, Property};

/// Maya describes a cache in an XML file, and keeps the vertices in one of these beside it.
const MAYA_DATA: [&str; 2] = ["mc", "mcx"];

pub fn read(index: &NodeIndex, resolver: &dyn Resolver, scene: &mut RawScene, notes: &mut Notes) {
    for (source, node) in index.nodes.iter().zip(&scene.nodes) {
        let Some((source, mesh)) = source.mesh.as_deref().zip(node.mesh) else { continue };
        let mesh = &mut scene.meshes[mesh];
        if !source.cache_deformers.is_empty() && mesh.remainder.get::<Caches>().is_none() {
            scene
                .source
                .remainder_losses
                .add("FBX geometry caches are dropped, so their meshes hold still", &node.name);
            let caches = source.cache_deformers.into_iter().filter_map(|deformer| cache(deformer, resolver, notes));
            mesh.remainder = Remainder::new(Caches(caches.collect()));
        }
    }
}

fn cache(deformer: &ufbx::CacheDeformer, resolver: &dyn Resolver, notes: &mut Notes) -> Option<Cache> {
    let file = deformer.file.as_deref()?;
    let stated = if file.relative_filename.is_empty() { &*file.absolute_filename } else { &*file.relative_filename };
    let (stem, extension) = stated.rsplit_once('.').unwrap_or((stated, ""));
    let name = portable_name(stem.rsplit(['/', '\\']).next().unwrap_or_default(), "cache");
    let copy = |extension: &str| {
        let bytes = resolver.read(&format!("{stem}.{extension}")).ok()?.into();
        Some(SideFile { path: format!("{name}_fpc/{name}.{}", portable_name(extension, "bin")), bytes })
    };
    let is_split = extension.eq_ignore_ascii_case("xml");
    let data = is_split.then(|| MAYA_DATA.into_iter().find_map(copy));
    let contents: Option<Vec<SideFile>> = [copy(extension)].into_iter().chain(data).collect();
    if contents.is_none() {
        notes.add("a geometry cache is missing or has a file for each frame, so only its path is kept", stated);
    }
    let contents = contents.unwrap_or_default();
    Some(Cache {
        name: deformer.element.name.to_string(),
        deformer: Property::all(&deformer.element.props),
        file: Property::all(&file.element.props),
        path: contents.first().map_or(stated, |first| &first.path).to_owned(),
        contents,
    })
}
