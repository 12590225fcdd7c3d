//! The geometry caches that came from an FBX file.

use rigline_scene::{Mesh, RawScene, SideFile, Space};

use super::{
    document::{Document, Id},
    properties::Props,
};
use crate::kept::{Cache, Caches};

fn of(mesh: &Mesh) -> &[Cache] {
    mesh.remainder.get::<Caches>().map_or(&[], |caches| &caches.0)
}

pub fn write(mesh: &Mesh, geometry: Id, document: &mut Document) {
    for cache in of(mesh) {
        let props = Props::default().kept(&cache.deformer, 1.0);
        let kind = ("Deformer", "Deformer", "VertexCacheDeformer");
        let deformer = document.add(kind, &cache.name, |deformer| deformer.field("Version", 100).child(props));
        let paths = ["CacheFileName", "CacheAbsoluteFileName"];
        let others: Vec<_> = cache.file.iter().filter(|property| !paths.contains(&&*property.name)).cloned().collect();
        let add_path = |props: Props, name| props.add(name, ["KString", "Url", ""], [&*cache.path]);
        let props = paths.into_iter().fold(Props::default().kept(&others, 1.0), add_path);
        let file = document.add(("Cache", "Cache", ""), &cache.name, |file| file.field("Version", 100).child(props));
        document.connect(deformer, geometry);
        document.connect(file, deformer);
    }
}

pub fn side_files(scene: &RawScene, space: Space, document: &mut Document) -> Vec<SideFile> {
    let mut files = Vec::<SideFile>::new();
    for cache in scene.meshes.iter().flat_map(of) {
        if space.unit_metres != scene.source.space.unit_metres {
            document
                .notes
                .add("a geometry cache keeps the unit of the source, so it no longer fits its mesh", &cache.name);
        }
        for file in &cache.contents {
            match files.iter().find(|known| known.path == file.path) {
                Some(known) if known.bytes == file.bytes => {}
                Some(_) => {
                    document.notes.add("of geometry caches with one file name, only the first is kept", &file.path)
                }
                None => files.push(file.clone()),
            }
        }
    }
    files
}
