
// The list, the timeline and the keys. Users' text goes in only as text nodes.

const $ = (id) => document.getElementById(id);
const data = JSON.parse($("data").textContent);
const stage = new Stage($("stage"));
const rows = [];
const now = { row: null, time: 0, mark: null, isPlaying: true, tick: null };

function element(tag, className, ...children) {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children.filter(Boolean));
  return made;
}

const spelt = (word) => word.replaceAll("_", " ");
const count = (number, noun) => `${number} ${noun}${number === 1 ? "" : "s"}`;
const takeName = (take) => (take.seed === null ? take.id : `seed ${take.seed}`);

function listTake(slot, take) {
  const faults = ["error", "warning"].map((severity) => {
    const number = take.findings.filter((finding) => finding.severity === severity).length;
    return number && element("span", severity, count(number, severity));
  });
  const notes = take.notes.length && element("span", "note", count(take.notes.length, "note"));
  const verdict = take.decision && element("span", take.decision.verdict, take.decision.verdict);
  const button = element("button", "take", element("span", "", takeName(take)), ...faults, notes, verdict);
  const row = { slot, take, button, address: `#${encodeURIComponent(`${slot.asset}/${slot.clip}/${take.id}`)}` };
  button.onclick = () => show(row);
  rows.push(row);
  return button;
}

function list() {
  document.title = `${data.title}: rigline report`;
  $("title").textContent = data.title;
  const states = new Map();
  for (const slot of data.slots) {
    const heading = element("h3", "", element("span", slot.state, spelt(slot.state)), `${slot.asset} · ${slot.clip}`);
    const takes = slot.takes.map((take) => listTake(slot, take));
    slot.section = element("section", "slot", heading, element("p", "quiet", slot.source), ...takes);
    $("slots").append(slot.section);
    states.set(slot.state, (states.get(slot.state) ?? 0) + 1);
  }
  states.forEach((_, state) => $("state").append(new Option(spelt(state), state)));
  const totals = [...states].map(([state, number]) => `${number} ${spelt(state)}`);
  $("totals").textContent = [`${count(rows.length, "take")} of ${count(data.slots.length, "clip")}`, ...totals].join(" · ");
  $("problems").hidden = !data.problems.length;
  $("problems").firstChild.textContent = count(data.problems.length, "problem");
  data.problems.forEach((problem) => $("problems").lastChild.append(element("li", "", problem)));
}

function filter() {
  const [words, state] = [$("filter").value.toLowerCase().split(/\s+/), $("state").value];
  for (const slot of data.slots) {
    const text = `${slot.asset} ${slot.clip} ${slot.source}`.toLowerCase();
    slot.section.hidden = (state && state !== slot.state) || !words.every((word) => text.includes(word));
  }
}

function show(row) {
  const { slot, take, button } = row;
  now.row?.button.removeAttribute("aria-current");
  button.setAttribute("aria-current", "true");
  Object.assign(now, { row, time: 0, mark: null });
  history.replaceState(null, "", row.address);
  $("name").textContent = `${slot.asset} · ${slot.clip}`;
  $("source").textContent = `Take ${take.id}${take.seed === null ? "" : `, seed ${take.seed}`}, from ${slot.source}`;
  const { verdict, by, at, note } = take.decision ?? {};
  $("decision").replaceChildren(
    element("b", verdict ?? "quiet", verdict ?? "no decision"),
    [by && ` by ${by}`, at && ` on ${at.slice(0, 10)}`, note && `: ${note}`].filter(Boolean).join(""),
    element("span", "stale", verdict === "approved" && slot.stale && ` (stale: ${slot.stale})`),
  );
  load(row);
}

// Parts come after this script, so one may not have arrived yet. It is whole once something follows it.
function load(row) {
  const { take } = row;
  const parts = [take.sketch, take.shape].map((number) => (number === null ? undefined : $(`part${number}`)));
  const hasArrived = parts.every((part) => part === undefined || part?.nextElementSibling);
  const [sketch, shape] = parts.map((part) => (hasArrived && part ? JSON.parse(part.textContent) : null));
  const absence = sketch?.bones.length || shape ? "" : "This asset has nothing to draw.";
  $("absence").textContent = take.absence ?? (hasArrived ? absence : "Loading…");
  $("controls").hidden = $("timeline").hidden = !sketch;
  $("mesh").parentNode.hidden = !shape;
  stage.load(sketch, shape);
  showFindings(take, sketch);
  play(true);
  if (!hasArrived) setTimeout(() => now.row === row && load(row), 100);
}

function showFindings({ findings, notes, repairs }, sketch) {
  const last = Math.max((sketch?.frames ?? 1) - 1, 1);
  const span = ([from, to], className) => {
    const bar = element("i", className);
    Object.assign(bar.style, { left: `${(100 * from) / last}%`, width: `${(100 * (to - from)) / last}%` });
    return bar;
  };
  const lanes = new Map();
  const written = notes.map(({ by, frame, text }) => {
    const message = `${by}${frame === null ? "" : `, frame ${frame}`}: ${text}`;
    return { rule: "notes", severity: "note", frames: frame === null ? null : [frame, frame], message };
  });
  const found = findings.map((finding, index) => ({ ...finding, mark: sketch?.marks[index] }));
  const items = [...written, ...found].map(({ rule, severity, frames, message, mark }) => {
    if (frames && !lanes.has(rule)) lanes.set(rule, element("div", "lane rule", spelt(rule)));
    if (frames) lanes.get(rule).append(Object.assign(span(frames, severity), { title: message }));
    const button = element("button", "", element("b", severity, severity), element("span", "", message));
    button.onclick = () => {
      $("findings").querySelector("[aria-current]")?.removeAttribute("aria-current");
      button.setAttribute("aria-current", "true");
      now.mark = mark;
      seek(frames?.[0] ?? 0);
    };
    return element("li", "", button);
  });
  const steps = (sketch?.feet ?? []).map(([, stances]) => element("div", "lane", ...stances.map((s) => span(s, "approved"))));
  $("lanes").replaceChildren(...steps, ...lanes.values());
  const remarks = [...(findings.length || !sketch ? [] : ["No findings."]), ...repairs.map((text) => `Repair: ${text}`)];
  $("findings").replaceChildren(...items, ...remarks.map((text) => element("li", "quiet", text)));
}

function frameNow() {
  const { seconds, frames, rate } = stage.sketch;
  return now.time >= seconds ? frames - 1 : Math.min(Math.round(now.time * rate), frames - 1);
}

function draw() {
  const { sketch } = stage;
  stage.draw(now.time, sketch && frameNow(), now.mark, $("mesh").checked);
  if (!sketch) return;
  $("frame").textContent = `frame ${frameNow()} of ${sketch.frames - 1} · ${now.time.toFixed(2)} s`;
  $("playhead").style.left = `${(100 * now.time) / (sketch.seconds || 1)}%`;
}

function play(isPlaying) {
  now.isPlaying = isPlaying;
  $("play").textContent = isPlaying ? "Pause" : "Play";
  cancelAnimationFrame(now.tick);
  let before;
  const advance = (clock) => {
    now.time = (now.time + ((clock - (before ?? clock)) / 1000) * $("speed").value) % stage.sketch.seconds;
    before = clock;
    draw();
    now.tick = requestAnimationFrame(advance);
  };
  if (isPlaying && stage.sketch?.seconds) now.tick = requestAnimationFrame(advance);
  draw();
}

function seek(frame) {
  if (!stage.sketch) return;
  now.time = Math.max(0, Math.min(frame / stage.sketch.rate, stage.sketch.seconds));
  play(false);
}

function move(step) {
  const listed = rows.filter((row) => row === now.row || !row.slot.section.hidden);
  const row = listed[listed.indexOf(now.row) + step];
  if (!row) return;
  show(row);
  row.button.scrollIntoView({ block: "nearest" });
}

// Calls `drag` when the pointer goes down on the target, and as it moves until it is let go.
function onDrag(target, drag) {
  target.onpointerdown = (event) => {
    target.setPointerCapture(event.pointerId);
    drag(event);
  };
  target.onpointermove = (event) => target.hasPointerCapture(event.pointerId) && drag(event);
}

function listen() {
  $("filter").oninput = $("state").onchange = filter;
  $("mesh").onchange = draw;
  $("play").onclick = () => play(!now.isPlaying);
  const steer = (change) => (event) => {
    event.preventDefault();
    change(event);
    draw();
  };
  for (const view of Object.keys(VIEWS)) {
    $("views").append(Object.assign(element("button", "", view), { onclick: steer(() => stage.setView(view)) }));
  }
  onDrag($("stage"), steer((event) => stage.orbit(event.movementX / 2, event.movementY / 2)));
  $("stage").onwheel = steer(({ deltaY }) => (stage.zoom = Math.max(0.2, Math.min(stage.zoom * 0.999 ** deltaY, 20))));
  onDrag($("timeline"), ({ clientX }) => {
    const { left, width } = $("timeline").getBoundingClientRect();
    seek(Math.round(((clientX - left) / width) * (stage.sketch.frames - 1)));
  });
  const keys = {
    ArrowUp: () => move(-1),
    ArrowDown: () => move(1),
    ArrowLeft: () => stage.sketch && seek(frameNow() - 1),
    ArrowRight: () => stage.sketch && seek(frameNow() + 1),
    " ": () => play(!now.isPlaying),
    m: () => $("mesh").click(),
  };
  onkeydown = (event) => {
    if (!keys[event.key] || event.altKey || event.metaKey || event.target.matches?.("#filter, select, summary")) return;
    event.preventDefault();
    keys[event.key]();
  };
  onhashchange = () => rows.filter((row) => row.address === location.hash).forEach(show);
  new ResizeObserver(draw).observe($("screen"));
}

list();
listen();
const opening = rows.find((row) => row.address === location.hash) ?? rows[0];
if (opening) {
  show(opening);
  if (opening !== rows[0]) opening.button.scrollIntoView({ block: "center" });
} else {
  $("absence").textContent = "There are no takes yet. `rigline run` makes them.";
  $("controls").hidden = $("timeline").hidden = true;
}
