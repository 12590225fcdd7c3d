
// Skins and draws a mesh, which src/render/mesh/sketch.rs describes. It fills the pixels itself, since the machines on
// which reports are opened, over a remote desktop or in CI, often have no WebGL.

// A larger canvas is filled with larger pixels.
const MOST_PIXELS = 1e6;
// Across, down and towards the viewer.
const LIGHT = [-0.35, -0.5, 0.79];

class Skin {
  constructor(shape, sketch) {
    const ofVertices = (text, steps) => unpack(text, shape.vertices, steps);
    Object.assign(this, { shape, sketch, sheet: document.createElement("canvas") });
    this.positions = ofVertices(shape.positions, shape.steps);
    this.colours = ofVertices(shape.colours, shape.shades / 255);
    this.carriers = ofVertices(shape.carriers, 1);
    this.weights = ofVertices(shape.weights, shape.shades);
    this.corners = unpack(shape.corners, shape.triangles, 1).map((track) => Uint32Array.from(track));
    this.moves = unpack(sketch.skin.moves, sketch.poses, sketch.skin.steps, true);
    this.morphs = sketch.skin.morphs.map(([count, vertices, offsets, weights]) => ({
      vertices: unpack(vertices, count, 1)[0],
      offsets: unpack(offsets, count, shape.steps),
      weights: unpack(weights, sketch.poses, shape.shades),
    }));
  }

  // Each vertex on the stage.
  places(time) {
    const [moves, positions] = [valuesAt(this.sketch, this.moves, time), this.positions.map((track) => track.slice())];
    for (const { vertices, offsets, weights } of this.morphs) {
      const [weight] = valuesAt(this.sketch, weights, time);
      offsets.forEach((track, axis) => track.forEach((offset, row) => (positions[axis][vertices[row]] += offset * weight)));
    }
    return Array.from({ length: this.shape.vertices }, (_, vertex) => {
      let [x, y, z, total] = [0, 0, 0, 0];
      for (let slot = 0; slot < 4 && this.weights[slot][vertex]; slot++) {
        const [carrier, weight] = [this.carriers[slot][vertex], this.weights[slot][vertex]];
        const [middle, radius] = this.shape.spheres[carrier];
        for (let column = 0, at = 12 * carrier; column < 4; column++, at += 3) {
          const share = column ? (weight * (positions[column - 1][vertex] - middle[column - 1])) / radius : weight;
          x += moves[at] * share;
          y += moves[at + 1] * share;
          z += moves[at + 2] * share;
        }
        total += weight;
      }
      return [x / total, y / total, z / total];
    });
  }

  // How brightly each vertex is lit, from the faces round it. `seen` has each in pixels.
  light(seen) {
    const [normals, [first, second, third]] = [new Float32Array(3 * seen.length), this.corners];
    for (let triangle = 0; triangle < this.shape.triangles; triangle++) {
      const [a, b, c] = [seen[first[triangle]], seen[second[triangle]], seen[third[triangle]]];
      for (let axis = 0; axis < 3; axis++) {
        const [u, v] = [(axis + 1) % 3, (axis + 2) % 3];
        const part = (b[u] - a[u]) * (c[v] - a[v]) - (b[v] - a[v]) * (c[u] - a[u]);
        for (const corners of this.corners) normals[3 * corners[triangle] + axis] += part;
      }
    }
    return seen.map((_, vertex) => {
      const [x, y, z] = [normals[3 * vertex], normals[3 * vertex + 1], normals[3 * vertex + 2]];
      const facing = (Math.sign(z || 1) * (x * LIGHT[0] + y * LIGHT[1] + z * LIGHT[2])) / (Math.hypot(x, y, z) || 1);
      return 0.5 + 0.55 * Math.max(facing, 0);
    });
  }

  draw(stage, time) {
    const { canvas, pen } = stage;
    const shrink = Math.min(1, Math.sqrt(MOST_PIXELS / (canvas.width * canvas.height)));
    const [width, height] = [canvas.width, canvas.height].map((side) => Math.ceil(side * shrink));
    if (!(width * height)) return;
    if (this.image?.width !== width || this.image.height !== height) {
      Object.assign(this.sheet, { width, height });
      [this.image, this.depths] = [new ImageData(width, height), new Float32Array(width * height)];
    }
    const seen = this.places(time).map((place) => {
      const [x, y, near] = stage.project(place);
      return [x * shrink, y * shrink, near * stage.scale * shrink];
    });
    const light = this.light(seen);
    const colours = this.colours.map((track) => track.map((shade, vertex) => shade * light[vertex]));
    this.image.data.fill(0);
    this.depths.fill(-Infinity);
    for (let triangle = 0; triangle < this.shape.triangles; triangle++) this.fill(triangle, seen, colours);
    this.sheet.getContext("2d").putImageData(this.image, 0, 0);
    pen.drawImage(this.sheet, 0, 0, width / shrink, height / shrink);
  }

  fill(triangle, seen, [red, green, blue]) {
    const { depths, corners } = this;
    const { width, height, data } = this.image;
    const [a, b, c] = [corners[0][triangle], corners[1][triangle], corners[2][triangle]];
    const [[ax, ay, az], [bx, by, bz], [cx, cy, cz]] = [seen[a], seen[b], seen[c]];
    const area = (bx - ax) * (cy - ay) - (by - ay) * (cx - ax);
    if (!area) return;
    const [left, right] = [Math.max(Math.ceil(Math.min(ax, bx, cx)), 0), Math.min(Math.max(ax, bx, cx), width - 1)];
    const [top, bottom] = [Math.max(Math.ceil(Math.min(ay, by, cy)), 0), Math.min(Math.max(ay, by, cy), height - 1)];
    for (let y = top; y <= bottom; y++) {
      for (let x = left, pixel = y * width + left; x <= right; x++, pixel++) {
        const u = ((bx - x) * (cy - y) - (by - y) * (cx - x)) / area;
        const v = ((cx - x) * (ay - y) - (cy - y) * (ax - x)) / area;
        const w = 1 - u - v;
        const depth = u * az + v * bz + w * cz;
        if (u < 0 || v < 0 || w < -1e-6 || depth <= depths[pixel]) continue;
        depths[pixel] = depth;
        data[4 * pixel] = u * red[a] + v * red[b] + w * red[c];
        data[4 * pixel + 1] = u * green[a] + v * green[b] + w * green[c];
        data[4 * pixel + 2] = u * blue[a] + v * blue[b] + w * blue[c];
        data[4 * pixel + 3] = 255;
      }
    }
  }
}
