//! Textures, their samplers and their images.

use std::{collections::HashMap, sync::Arc};

use rigline_scene::{Aspect, Image, Levels, SideFile, Texture, TextureSlot, UniqueNames, Wrap, portable_name};

use super::{Put, Writer, element};
use crate::{
    extensions::{BASIS, TEXTURE_TRANSFORM, WEBP},
    json::{Object, peek},
    kept, uri,
};

#[derive(Default)]
pub struct Textures {
    /// The folder of the image files. Without one, images go into the buffer.
    folder: Option<String>,
    /// Whether the lists begin with the source's own, so that its references hold.
    has_source: bool,
    images: Vec<Object>,
    textures: Vec<Object>,
    samplers: Vec<Object>,
    /// By the scene's index.
    written_images: HashMap<usize, usize>,
    written_textures: HashMap<(usize, [u32; 2]), usize>,
    file_names: UniqueNames,
    side_files: Vec<SideFile>,
    required: Vec<&'static str>,
}

impl Textures {
    pub fn new(writer: &mut Writer, stem: Option<&str>) -> Self {
        let mut textures = Self { folder: stem.map(|stem| format!("{stem}_textures")), ..Self::default() };
        let kept = writer.kept;
        if kept.counts.images > 0 && writer.scene.images.len() >= kept.counts.images {
            textures.has_source = true;
            textures.textures = peek(kept.json.get("textures")).unwrap_or_default();
            textures.samplers = peek(kept.json.get("samplers")).unwrap_or_default();
            (0..kept.counts.images).for_each(|image| _ = textures.image(writer, image));
        }
        textures
    }

    pub fn has_source(&self) -> bool {
        self.has_source
    }

    /// What a material holds to use `texture`, unless glTF cannot show its image.
    pub fn refer(&mut self, writer: &mut Writer, slot: TextureSlot, texture: &Texture) -> Option<Object> {
        let kept = texture.remainder.get::<kept::Texture>();
        let mut reference = kept.map(|kept| kept.json.clone()).unwrap_or_default();
        if !(self.has_source && kept.is_some_and(|kept| (kept.image, kept.wrap) == (texture.image, texture.wrap))) {
            reference.put("index", self.texture(writer, slot, texture)?);
        }
        match texture.levels.strength(slot) {
            _ if texture.levels == Levels::PLAIN => {}
            Some(strength) if matches!(slot, TextureSlot::Normal | TextureSlot::Occlusion) => {
                reference.put(kept::strength_key(slot), strength);
            }
            Some(_) => {}
            None => {
                let message = "a texture's scale and bias are dropped: glTF has none, and its image cannot be changed";
                writer.notes.add_change(Aspect::Slot(slot), message, &writer.scene.images[texture.image].name);
            }
        }
        reference.put_unless("texCoord", texture.uv_set, 0);
        if let Some(transform) = texture.transform {
            let mut extension = kept.map(|kept| kept.transform.clone()).unwrap_or_default();
            extension.put_unless("offset", transform.offset.to_array(), [0.0; 2]);
            extension.put_unless("rotation", transform.rotation, 0.0);
            extension.put_unless("scale", transform.scale.to_array(), [1.0; 2]);
            reference.part("extensions", |all| all.put(TEXTURE_TRANSFORM, extension));
        }
        Some(reference)
    }

    /// Puts the lists into `root`. Returns the image files, and the extensions without which they do not show.
    pub fn finish(self, root: &mut Object) -> (Vec<SideFile>, Vec<&'static str>) {
        root.put_list("textures", self.textures);
        root.put_list("samplers", self.samplers);
        root.put_list("images", self.images);
        (self.side_files, self.required)
    }

    fn texture(&mut self, writer: &mut Writer, slot: TextureSlot, texture: &Texture) -> Option<usize> {
        let image = &writer.scene.images[texture.image];
        let label = image.file_name().unwrap_or(&image.name);
        let extension = match content(image).as_deref() {
            Some("png" | "jpg") => None,
            Some("webp") => Some(WEBP),
            Some("ktx2") => Some(BASIS),
            _ => {
                let cause =
                    if image.bytes.is_some() { "glTF holds only PNG, JPEG, WebP and KTX2" } else { "it was not found" };
                writer.notes.add_change(Aspect::Slot(slot), format!("a texture is dropped: {cause}"), label);
                return None;
            }
        };
        let wrap = texture.wrap.map(wrap_code);
        if let Some(&known) = self.written_textures.get(&(texture.image, wrap)) {
            return Some(known);
        }
        let (source, mut object) = (self.image(writer, texture.image), Object::new());
        match extension {
            Some(name) => object.part("extensions", |all| all.part(name, |holder| holder.put("source", source))),
            None => object.put("source", source),
        }
        self.required.extend(extension);
        object.put_some("sampler", (texture.wrap != [Wrap::Repeat; 2]).then(|| self.sampler(wrap)));
        self.written_textures.insert((texture.image, wrap), self.textures.len());
        self.textures.push(object);
        Some(self.textures.len() - 1)
    }

    fn sampler(&mut self, [across, down]: [u32; 2]) -> usize {
        let sampler = Object::from_iter([("wrapS".to_owned(), across.into()), ("wrapT".to_owned(), down.into())]);
        self.samplers.iter().position(|known| *known == sampler).unwrap_or_else(|| {
            self.samplers.push(sampler);
            self.samplers.len() - 1
        })
    }

    fn image(&mut self, writer: &mut Writer, index: usize) -> usize {
        if let Some(&known) = self.written_images.get(&index) {
            return known;
        }
        let image = &writer.scene.images[index];
        let mut object = element(image.remainder.get(), &image.name, &Object::new());
        match (image.bytes.as_ref().filter(|bytes| !bytes.is_empty()), self.folder.clone()) {
            (None, _) => object.put("uri", uri::from_path(relative_path(image))),
            (Some(bytes), folder) => {
                let extension = image.extension().unwrap_or_else(|| "bin".to_owned());
                if content(image).is_some() || !object.contains_key("mimeType") {
                    object.put("mimeType", format!("image/{}", if extension == "jpg" { "jpeg" } else { &extension }));
                }
                match folder {
                    Some(folder) => object.put("uri", self.side_file(&folder, image, &extension, bytes)),
                    None => {
                        // In the buffer, only its name can tell which file it was.
                        object.put_some("name", file_stem(image).filter(|_| image.name.is_empty()));
                        object.put("bufferView", writer.buffer.add_view(Object::new(), bytes));
                    }
                }
            }
        }
        self.written_images.insert(index, self.images.len());
        self.images.push(object);
        self.images.len() - 1
    }

    /// Returns the file's URI.
    fn side_file(&mut self, folder: &str, image: &Image, extension: &str, bytes: &Arc<[u8]>) -> String {
        let stem = self.file_names.claim_in_any_case(&image.portable_stem());
        let path = format!("{folder}/{stem}.{}", portable_name(extension, "bin"));
        let uri = uri::from_path(&path);
        self.side_files.push(SideFile { path, bytes: bytes.clone() });
        uri
    }
}

/// The type that the image's bytes show, whatever its path says.
fn content(image: &Image) -> Option<String> {
    Image { bytes: image.bytes.clone(), ..Image::default() }.extension()
}

fn file_stem(image: &Image) -> Option<&str> {
    image.file_name().map(|name| name.rsplit_once('.').map_or(name, |(stem, _)| stem))
}

/// How an image that was not found stays referred to.
fn relative_path(image: &Image) -> &str {
    let path = image.path.as_deref().filter(|path| !path.starts_with(['/', '\\']) && !path.contains(':'));
    path.or(image.file_name()).unwrap_or("missing")
}

fn wrap_code(wrap: Wrap) -> u32 {
    match wrap {
        Wrap::Repeat => 10497,
        Wrap::Clamp => 33071,
        Wrap::Mirror => 33648,
    }
}
