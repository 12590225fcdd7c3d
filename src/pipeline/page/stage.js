"use strict";
// Draws a sketch, which src/render/sketch.rs describes.

const DIGITS = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
const VIEWS = { angled: [52, 14], front: [0, 0], side: [90, 0], top: [90, 90] };

// The tracks in a text, each of `length` numbers. src/render/digits.rs describes them.
function unpack(text, length, steps, isSmooth) {
  const tracks = [];
  for (let at = 0; at < text.length; ) {
    const track = new Float32Array(length);
    for (let index = 0, value = 0, speed = 0; index < length; index++) {
      let bits = 0;
      for (let digit = 32, weight = 1; digit >= 32; weight *= 32) {
        digit = DIGITS.indexOf(text[at++]);
        bits += (digit % 32) * weight;
      }
      speed = (isSmooth ? speed : 0) + (bits % 2 ? (1 - bits) / 2 : bits / 2);
      value += speed;
      track[index] = value / steps;
    }
    tracks.push(track);
  }
  return tracks;
}

function valuesAt(sketch, tracks, time) {
  const at = Math.min(time * sketch.poses_a_second, sketch.poses - 1);
  const [first, share] = [Math.floor(at), at % 1];
  return tracks.map((track) => track[first] * (1 - share) + (share && track[first + 1] * share));
}

function pointsAt(sketch, tracks, time) {
  const values = valuesAt(sketch, tracks, time);
  return Array.from({ length: tracks.length / 3 }, (_, point) => values.slice(3 * point, 3 * point + 3));
}

const add = (a, b, times = 1) => a.map((value, axis) => value + b[axis] * times);
const length = (a) => Math.hypot(...a);
const onFloor = ([x, , z]) => [x, 0, z];

class Stage {
  constructor(canvas) {
    this.canvas = canvas;
    this.pen = canvas.getContext("2d");
    this.setView("angled");
  }

  setView(name) {
    [this.yaw, this.pitch] = VIEWS[name];
    [this.zoom, this.isFlat] = [1, name !== "angled"];
  }

  orbit(right, down) {
    this.yaw += right;
    this.pitch = Math.max(-90, Math.min(90, this.pitch + down));
    this.isFlat = false;
  }

  load(sketch, shape) {
    this.sketch = sketch;
    this.tracks = sketch && unpack(sketch.motion, sketch.poses, sketch.steps, true);
    this.skin = shape && new Skin(shape, sketch);
  }

  // `mark` is a point to ring.
  draw(time, frame, mark, showsMesh) {
    const { canvas, pen, sketch } = this;
    canvas.width = canvas.clientWidth * devicePixelRatio;
    canvas.height = canvas.clientHeight * devicePixelRatio;
    if (!sketch) return;
    this.colours = getComputedStyle(canvas);
    pen.lineCap = "round";
    const points = pointsAt(sketch, this.tracks, time);
    this.aim(points[0]);
    this.drawFloor(points[0], sketch.belt.map((speed) => speed * time));
    for (const [sole, stances] of sketch.feet) {
      if (!stances.some(([first, last]) => first <= frame && frame <= last)) continue;
      const middle = onFloor(sole.reduce((sum, point) => add(sum, points[point], 1 / sole.length), [0, 0, 0]));
      const rim = (step) => add(middle, [Math.cos((step * Math.PI) / 10), 0, Math.sin((step * Math.PI) / 10)], 0.05);
      this.stroke(Array.from({ length: 21 }, (_, step) => rim(step)), "approved", 0.005);
    }
    if (this.skin && (showsMesh || !sketch.bones.length)) this.skin.draw(this, time);
    else this.drawFigure(points);
    if (mark) this.ring(points[mark], 0.04, "error", 0.008);
  }

  aim(focus) {
    const { radii, bottom, top } = this.sketch.framing;
    const [yaw, pitch] = [this.yaw, this.pitch].map((degrees) => (degrees * Math.PI) / 180);
    const [radius, height, { width: across, height: down }] = [radii[1] + 0.1, top - bottom + 0.2, this.canvas];
    const seenHeight = Math.hypot(height * Math.cos(pitch), 2 * radius * Math.sin(pitch));
    const closeness = this.isFlat ? 0 : 1 / (6 * Math.hypot(radius, height / 2));
    this.scale = 0.94 * this.zoom * Math.min(across / (2 * radius), down / seenHeight);
    this.project = (place) => {
      const [x, y, z] = add(place, [focus[0], (top + bottom) / 2, focus[2]], -1);
      const [right, level] = [x * Math.cos(yaw) + z * Math.sin(yaw), z * Math.cos(yaw) - x * Math.sin(yaw)];
      const [up, near] = [y * Math.cos(pitch) - level * Math.sin(pitch), y * Math.sin(pitch) + level * Math.cos(pitch)];
      const scale = this.scale / Math.max(1 - near * closeness, 0.05);
      return [across / 2 + right * scale, down / 2 - up * scale, near];
    };
  }

  drawFloor(focus, drift) {
    const reach = Math.max(1.1, 1.8 * this.sketch.framing.radii[1]);
    const tile = Math.max(this.sketch.tile, reach / 12);
    for (const [axis, other] of [[0, 2], [2, 0]]) {
      const first = (((drift[axis] - focus[axis] + reach) % tile) + tile) % tile;
      for (let offset = first - reach; offset < reach; offset += tile) {
        const half = Math.sqrt(reach * reach - offset * offset);
        const end = (way) => add(focus, Object.assign([0, 0, 0], { [axis]: offset, [other]: way * half }));
        this.stroke([end(-1), end(1)], "line", 0.003);
      }
    }
  }

  drawFigure(points) {
    const { bones, head } = this.sketch;
    const sticks = bones.map(([from, to, side]) => [points[from], points[to], ["left", "ink", "right"][side]]);
    sticks.forEach(([from, to]) => this.stroke([from, to].map(onFloor), "line", 0.018));
    const nearness = (from, to) => this.project(from)[2] + this.project(to)[2];
    const parts = sticks.map(([from, to, colour]) => [nearness(from, to), () => this.stroke([from, to], colour, 0.016)]);
    if (head) {
      const [[joint, from, to], radius] = head;
      const way = add(points[to], points[from], -1);
      const centre = add(points[joint], way, radius / (length(way) || 1));
      parts.push([nearness(centre, centre), () => this.ring(centre, radius / 2, "ink", radius)]);
    }
    parts.sort((a, b) => a[0] - b[0]).forEach(([, draw]) => draw());
  }

  stroke(places, colour, width) {
    this.trace(colour, width, () => places.forEach((place) => this.pen.lineTo(...this.project(place))));
  }

  ring(place, radius, colour, width) {
    const [x, y] = this.project(place);
    this.trace(colour, width, () => this.pen.arc(x, y, radius * this.scale, 0, 2 * Math.PI));
  }

  trace(colour, width, path) {
    this.pen.strokeStyle = this.colours.getPropertyValue(`--${colour}`);
    this.pen.lineWidth = Math.max(width * this.scale, 1);
    this.pen.beginPath();
    path();
    this.pen.stroke();
  }
}
