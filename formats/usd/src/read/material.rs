//! Material bindings, and networks of UsdPreviewSurface.

use glam::{DVec2, DVec3, DVec4};
use rigline_scene::{AlphaMode, Image, Material, Texture, TextureSlot, UvTransform, Wrap};

use super::Reader;
use crate::stage::{Prim, Prims, Value};

const BINDINGS: [&str; 3] = ["material:binding:preview", "material:binding", "material:binding:full"];
/// Inputs that a scene's materials lack. They show only when they are not zero.
const UNREAD: [&str; 3] = ["clearcoat", "displacement", "useSpecularWorkflow"];
/// No real network passes a value through more node graphs than this, and a cycle must end.
const MOST_HOPS: usize = 64;

/// Where an input gets its value.
enum Source<'a> {
    Value(Value),
    /// A shader, and the name of its output.
    Shader(&'a Prim<'a>, String),
}

/// Follows an attribute's connections through materials and node graphs.
fn source<'a>(prims: &'a Prims<'a>, prim: &Prim, attribute: &str) -> Option<Source<'a>> {
    let (mut prim, mut attribute, mut value) = (&prims[prim.index], attribute.to_owned(), None);
    for _ in 0..MOST_HOPS {
        value = prim.value(&attribute).or(value);
        let Some(next) = prim.connection(&attribute).and_then(|(path, name)| Some((prims.find(&path)?, name))) else {
            break;
        };
        (prim, attribute) = next;
        if let Some(output) = attribute.strip_prefix("outputs:").filter(|_| prim.type_name == "Shader") {
            return Some(Source::Shader(prim, output.to_owned()));
        }
    }
    value.map(Source::Value)
}

fn is_shader(prim: &Prim, id: &str) -> bool {
    prim.text("info:id").is_some_and(|known| known.trim_start_matches("ND_").starts_with(id))
}

impl<'a> Reader<'a> {
    /// The nearest binding wins, unless one above it is marked as stronger.
    pub fn bound_material(&mut self, prim: &Prim) -> Option<&'a Prim<'a>> {
        let prims = self.prims;
        let for_purpose = |binding| {
            let is_stronger = |above: &Prim| {
                above.metadata_text(binding, "bindMaterialAs").is_some_and(|how| how == "strongerThanDescendants")
            };
            let bound = prims.lineage(prim).filter_map(|above| Some((above, above.targets(binding).pop()?)));
            bound.reduce(|near, far| if is_stronger(far.0) { far } else { near }).map(|(_, path)| path)
        };
        let by_collection = |above: &Prim| above.properties.iter().any(|name| name.contains(":binding:collection"));
        if prims.lineage(prim).any(by_collection) {
            self.notes.add("materials that are bound through collections are not bound", prim.name());
        }
        let path = BINDINGS.into_iter().find_map(for_purpose)?;
        let material = prims.find(&path).filter(|material| material.type_name == "Material");
        if material.is_none() {
            self.notes.add("a bound material does not exist", &path);
        }
        material
    }

    /// The scene's index for a material's prim. `uv_names` are the primvars of the first mesh that uses it.
    pub fn material(&mut self, prim: &Prim, uv_names: &[String]) -> usize {
        if let Some(&known) = self.materials.get(&prim.index) {
            return known;
        }
        let record = &self.records[prim.index];
        let name = record.name.clone().unwrap_or_else(|| prim.name().to_owned());
        let mut material = Material { name, properties: record.properties.clone(), ..Material::default() };
        let outputs =
            || prim.properties.iter().filter(|name| name.starts_with("outputs:") && name.ends_with("surface"));
        let shaders = outputs().rev().filter_map(|output| match source(self.prims, prim, output)? {
            Source::Shader(shader, _) => Some(shader),
            Source::Value(_) => None,
        });
        let (previews, others): (Vec<_>, Vec<_>) = shaders.partition(|shader| is_shader(shader, "UsdPreviewSurface"));
        if let Some(surface) = previews.first() {
            self.read_surface(surface, uv_names, &mut material);
        }
        if !others.is_empty() {
            self.notes.add("shaders other than UsdPreviewSurface are not read", &material.name);
        }
        self.scene.materials.push(material);
        self.materials.insert(prim.index, self.scene.materials.len() - 1);
        self.scene.materials.len() - 1
    }

    fn read_surface(&mut self, surface: &Prim, uv_names: &[String], material: &mut Material) {
        let mut input = |name: &str, slot, usual: f64| {
            let (factor, texture) = self.input(surface, name, uv_names);
            material.textures.extend(texture.map(|texture| (slot, texture)));
            factor.unwrap_or(DVec3::splat(usual))
        };
        let colour = input("diffuseColor", TextureSlot::BaseColour, 0.18);
        let opacity = input("opacity", TextureSlot::Opacity, 1.0).x;
        material.emissive = input("emissiveColor", TextureSlot::Emissive, 0.0);
        material.metallic = input("metallic", TextureSlot::Metallic, 0.0).x;
        material.roughness = input("roughness", TextureSlot::Roughness, 0.5).x;
        input("normal", TextureSlot::Normal, 0.0);
        input("occlusion", TextureSlot::Occlusion, 1.0);
        input("specularColor", TextureSlot::Specular, 0.0);
        material.base_colour = colour.extend(opacity);

        let [base, alpha] = [TextureSlot::BaseColour, TextureSlot::Opacity].map(|slot| material.textures.get(&slot));
        material.alpha = match self.numbers(surface, "opacityThreshold") {
            Some([cutoff]) if cutoff > 0.0 => AlphaMode::Mask { cutoff },
            _ if opacity < 1.0 || alpha.is_some() => AlphaMode::Blend,
            _ => AlphaMode::Opaque,
        };
        if base.zip(alpha).is_some_and(|(base, alpha)| base.image == alpha.image && alpha.channel == Some(3)) {
            material.textures.remove(&TextureSlot::Opacity);
        }
        for name in UNREAD {
            match source(self.prims, surface, &format!("inputs:{name}")) {
                None => {}
                Some(Source::Value(value)) if value.numbers() == [0.0] => {}
                Some(_) => self.notes.add(format!("the material input `{name}` is not read"), &material.name),
            }
        }
    }

    /// The factor of a surface's input, and its texture.
    fn input(&mut self, surface: &Prim, name: &str, uv_names: &[String]) -> (Option<DVec3>, Option<Texture>) {
        match source(self.prims, surface, &format!("inputs:{name}")) {
            None => (None, None),
            Some(Source::Value(value)) => {
                (value.vectors().next().or(value.numbers().first().map(|&number| DVec3::splat(number))), None)
            }
            Some(Source::Shader(shader, output)) if is_shader(shader, "UsdUVTexture") => {
                let channel = ["r", "g", "b", "a"].iter().position(|known| *known == output);
                let scale = self.numbers(shader, "scale").map_or(DVec4::ONE, DVec4::from_array);
                if name != "normal" && self.numbers::<4>(shader, "bias").is_some_and(|bias| bias != [0.0; 4]) {
                    self.notes.add("the bias of a texture is not read", shader.name());
                }
                let factor = channel.map_or(scale.truncate(), |channel| DVec3::splat(scale[channel]));
                (Some(factor), self.texture(shader, channel, uv_names))
            }
            // Vertex colours multiply a scene's base colour anyway.
            Some(Source::Shader(shader, _)) if name == "diffuseColor" && is_shader(shader, "UsdPrimvarReader") => {
                (Some(DVec3::ONE), None)
            }
            Some(Source::Shader(shader, _)) => {
                self.notes
                    .add("material inputs that come from shaders other than textures are not read", shader.name());
                (None, None)
            }
        }
    }

    fn value(&self, shader: &Prim, name: &str) -> Option<Value> {
        match source(self.prims, shader, &format!("inputs:{name}"))? {
            Source::Value(value) => Some(value),
            Source::Shader(..) => None,
        }
    }

    fn numbers<const COUNT: usize>(&self, shader: &Prim, name: &str) -> Option<[f64; COUNT]> {
        self.value(shader, name)?.numbers().try_into().ok()
    }

    fn texture(&mut self, shader: &Prim, channel: Option<usize>, uv_names: &[String]) -> Option<Texture> {
        let text = |shader, name| self.value(shader, name)?.texts().first().cloned();
        let wrap = ["wrapS", "wrapT"].map(|name| match text(shader, name).as_deref() {
            Some("clamp" | "black") => Wrap::Clamp,
            Some("mirror") => Wrap::Mirror,
            _ => Wrap::Repeat,
        });
        let upstream = |shader, name| match source(self.prims, shader, name)? {
            Source::Shader(shader, _) => Some(shader),
            Source::Value(_) => None,
        };
        let coordinates = upstream(shader, "inputs:st");
        let mover = coordinates.filter(|shader| is_shader(shader, "UsdTransform2d"));
        let primvar = mover.map_or(coordinates, |mover| upstream(mover, "inputs:in")).and_then(|s| text(s, "varname"));
        let uv_set = uv_names.iter().position(|name| Some(name) == primvar.as_ref()).unwrap_or(0);
        let transform = mover.map(|mover| self.uv_transform(mover));
        Some(Texture { image: self.image(shader)?, uv_set, channel, wrap, transform, ..Texture::default() })
    }

    /// USD's transform counts V from the bottom, and ours from the top.
    fn uv_transform(&self, shader: &Prim) -> UvTransform {
        let rotation = self.numbers(shader, "rotation").map_or(0.0, |[degrees]| degrees.to_radians());
        let scale = self.numbers(shader, "scale").map_or(DVec2::ONE, DVec2::from_array);
        let [u, v] = self.numbers(shader, "translation").unwrap_or_default();
        let offset = DVec2::new(u - rotation.sin() * scale.y, 1.0 - rotation.cos() * scale.y - v);
        UvTransform { offset, rotation, scale }
    }

    fn image(&mut self, shader: &Prim) -> Option<usize> {
        let Value::Asset { authored, found } = self.value(shader, "file")? else { return None };
        let path = Some(found.as_ref().unwrap_or(&authored)).filter(|path| !path.is_empty())?;
        if let Some(&known) = self.images.get(path) {
            return Some(known);
        }
        self.images.insert(path.clone(), self.scene.images.len());
        let bytes = found.and_then(|found| self.stage.file(&found));
        if bytes.is_none() {
            self.notes.add("a texture's file is missing", &authored);
        }
        let mut image = Image { path: Some(authored), bytes, ..Image::default() };
        let file_name = image.file_name().unwrap_or_default();
        image.name = file_name.rsplit_once('.').map_or(file_name, |(stem, _)| stem).to_owned();
        self.scene.images.push(image);
        Some(self.scene.images.len() - 1)
    }
}
