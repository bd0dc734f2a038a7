"use strict";
// The data is described in timeline.py. Users' text reaches the page through textContent only.
const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
const { frames, ids, places, walls, unknown } = data;
const WIDTH = data.actions.length + 1; // a state's row: its symbol, then one target an action
const ABSENT = -1;
const LONGEST_STEP = 1.7; // cells; a longer edge is drawn as a jump
const CROWD_RADIUS = 0.2; // cells; states in one place form a ring
const FRAME_MS = 60;
const PALETTE = ("1f77b4 aec7e8 ff7f0e ffbb78 2ca02c 98df8a d62728 ff9896 9467bd c5b0d5 8c564b " +
  "c49c94 e377c2 f7b6d2 7f7f7f c7c7c7 bcbd22 dbdb8d 17becf 9edae5").split(" ");
const style = getComputedStyle(document.documentElement);
const colour = (name) => style.getPropertyValue("--" + name);
const number = (value) => value.toLocaleString("en");

const table = new Int32Array(ids.length * WIDTH).fill(ABSENT);
const [xs, ys] = [new Float32Array(ids.length), new Float32Array(ids.length)];
const view = { x: 0, y: 0, scale: 1 };
let [frame, alive, player, drawPending] = [-1, [], null, false];

function seek(target) {
  if (target < frame) {
    table.fill(ABSENT);
    frame = -1;
  }
  while (frame < target) {
    const { cells, values } = frames[++frame];
    let cell = 0;
    cells.forEach((gap, index) => (table[(cell += gap)] = values[index]));
  }
  alive = [];
  const crowd = new Map();
  for (let slot = 0; slot < ids.length; slot++) {
    if (table[slot * WIDTH] === ABSENT) continue;
    const [x, y] = [places[2 * slot], places[2 * slot + 1]];
    const rank = crowd.get(x * 1e6 + y) ?? 0;
    crowd.set(x * 1e6 + y, rank + 1);
    xs[slot] = x + (rank && CROWD_RADIUS * Math.cos(2.4 * rank));
    ys[slot] = y + (rank && CROWD_RADIUS * Math.sin(2.4 * rank));
    alive.push(slot);
  }
  const { step, states, known, entropy } = frames[frame];
  byId("time").value = frame;
  byId("now").textContent = `Step ${number(step)}: ${number(states)} state${states === 1 ? "" : "s"}, ` +
    `${known ? "known" : "unknown"}, entropy ${entropy.toFixed(2)} bits`;
  redraw();
}

function redraw() {
  if (drawPending) return;
  drawPending = true;
  requestAnimationFrame(() => {
    drawPending = false;
    drawMap();
    drawCurve();
  });
}

function blank(canvas) {
  const [width, height] = [canvas.clientWidth, canvas.clientHeight];
  [canvas.width, canvas.height] = [width * devicePixelRatio, height * devicePixelRatio];
  const pen = canvas.getContext("2d");
  pen.scale(devicePixelRatio, devicePixelRatio);
  pen.lineJoin = "round";
  return [pen, width, height];
}

function stroke(pen, path, ink, width) {
  [pen.strokeStyle, pen.lineWidth] = [ink, width];
  pen.stroke(path);
}

const screenX = (x) => view.x + x * view.scale;
const screenY = (y) => view.y - y * view.scale;
const row = (slot) => table.subarray(slot * WIDTH + 1, (slot + 1) * WIDTH);

function drawMap() {
  const [pen, width, height] = blank(byId("map"));
  const unit = Math.min(view.scale * data.spacing, 48);
  const radius = Math.max(0.8, 0.22 * unit);
  const margin = 2 * view.scale;
  const shown = (x, y) => x > -margin && y > -margin && x < width + margin && y < height + margin;
  let filling = null;
  const fillWith = (ink) => ink === filling || (pen.fillStyle = filling = ink); // parsing ink is slow
  const box = (ink, ...rectangle) => fillWith(ink) && pen.fillRect(...rectangle);
  const line = (ink, thickness, x0, y0, x1, y1) => { // many short strokes beat one huge path
    if (!shown(x0, y0) && !shown(x1, y1)) return;
    if (x0 === x1 || y0 === y1) {
      return box(ink, Math.min(x0, x1) - thickness / 2, Math.min(y0, y1) - thickness / 2,
        Math.abs(x1 - x0) + thickness, Math.abs(y1 - y0) + thickness);
    }
    [pen.strokeStyle, pen.lineWidth] = [ink, thickness];
    pen.beginPath();
    pen.moveTo(x0, y0);
    pen.lineTo(x1, y1);
    pen.stroke();
  };
  const disc = (ink, x, y, size) => {
    if (size < 2) return box(ink, x - size, y - size, 2 * size, 2 * size);
    fillWith(ink);
    pen.beginPath();
    pen.arc(x, y, size, 0, 2 * Math.PI);
    pen.fill();
  };
  const [ink, edge, faint, jump, open] = ["ink", "edge", "rule", "jump", "open"].map(colour);
  const thin = Math.max(0.5, unit / 12);
  for (let i = 0; i < walls.length; i += 4) {
    line(ink, thin, screenX(walls[i]), screenY(walls[i + 1]), screenX(walls[i + 2]), screenY(walls[i + 3]));
  }
  for (const slot of alive) {
    for (const value of row(slot)) {
      const target = value >> 1;
      if (value === ABSENT || target === slot) continue;
      const far = data.geometry && Math.hypot(xs[slot] - xs[target], ys[slot] - ys[target]) > LONGEST_STEP;
      const drawnBack = !far && row(target).includes(2 * slot + 1) && (target < slot || !(value & 1));
      if (drawnBack) continue;
      line(far ? jump : value & 1 ? edge : faint, thin,
        screenX(xs[slot]), screenY(ys[slot]), screenX(xs[target]), screenY(ys[target]));
    }
  }
  for (const slot of alive) {
    const [x, y, value] = [screenX(xs[slot]), screenY(ys[slot]), table[slot * WIDTH]];
    if (!shown(x, y)) continue;
    if (row(slot).includes(ABSENT)) disc(open, x, y, 1.5 * radius);
    disc("#" + PALETTE[data.colours[value >> 1] % PALETTE.length], x, y, radius);
    if (value & 1) disc("#fff", x, y, 0.55 * radius);
    if (data.names[slot]) {
      fillWith(ink);
      pen.font = "bold 12px system-ui";
      pen.fillText(data.names[slot], x + radius + 2, y - radius);
    }
  }
  const here = frames[frame].here;
  if (here !== ABSENT) {
    const ring = new Path2D();
    ring.arc(screenX(xs[here]), screenY(ys[here]), radius + 4, 0, 2 * Math.PI);
    stroke(pen, ring, ink, 2.5);
  }
}

const PLOT = { left: 52, right: 10, top: 18, bottom: 44, band: 12 };
const lastStep = Math.max(1, frames.at(-1).step);

function drawCurve() {
  const [pen, width, height] = blank(byId("curve"));
  const most = Math.max(1, data.world_states ?? 0, ...frames.map((each) => each.states));
  const [floor, span] = [height - PLOT.bottom, width - PLOT.left - PLOT.right];
  const x = (step) => PLOT.left + (span * step) / lastStep;
  const y = (count) => floor - ((floor - PLOT.top) * count) / most;
  const text = (words, left, top, align) => {
    [pen.fillStyle, pen.font, pen.textAlign] = [colour("faint"), "11px system-ui", align];
    pen.fillText(words, left, top);
  };
  const rule = (x0, y0, x1, y1, ink) => stroke(pen, new Path2D(`M${x0} ${y0}L${x1} ${y1}`), colour(ink), 1);
  for (const count of [0, Math.round(most / 2), most]) {
    rule(x(0), y(count), x(lastStep), y(count), "rule");
    text(number(count), x(0) - 6, y(count) + 4, "right");
  }
  text("0", x(0), height - 12, "left");
  text(number(Math.round(lastStep / 2)), x(lastStep / 2), height - 12, "center");
  text(`${number(lastStep)} steps`, x(lastStep), height - 12, "right");
  pen.fillStyle = colour("known");
  pen.fillRect(x(0), floor + 6, span, PLOT.band);
  pen.fillStyle = colour("unknown");
  for (let i = 0; i < unknown.length; i += 2) {
    const [from, to] = [x(unknown[i]), x(Math.min(unknown[i + 1] ?? lastStep, lastStep))];
    pen.fillRect(from, floor + 6, Math.max(0.4, to - from), PLOT.band);
  }
  for (const series of ["tried", "states"]) {
    const path = new Path2D();
    for (const each of frames) path.lineTo(x(each.step), y(each[series]));
    stroke(pen, path, colour(series), 2);
  }
  if (data.exact_at !== null) {
    const left = x(data.exact_at);
    rule(left, PLOT.top - 4, left, floor, "edge");
    text(`exact at ${number(data.exact_at)}`, left, 10, left < width / 2 ? "left" : "right");
  }
  rule(x(frames[frame].step), PLOT.top, x(frames[frame].step), floor + 6 + PLOT.band, "ink");
}

function fit() {
  const { clientWidth: width, clientHeight: height } = byId("map");
  const [left, bottom, right, top] = data.bounds;
  view.scale = Math.min(width / (right - left + 1), height / (top - bottom + 1), 120);
  view.x = width / 2 - (view.scale * (left + right)) / 2;
  view.y = height / 2 + (view.scale * (top + bottom)) / 2;
  redraw();
}

function zoom(factor, x = byId("map").clientWidth / 2, y = byId("map").clientHeight / 2) {
  Object.assign(view, { x: x + (view.x - x) * factor, y: y + (view.y - y) * factor, scale: view.scale * factor });
  redraw();
}

function describe({ offsetX: x, offsetY: y }) {
  const distance = (slot) => Math.hypot(screenX(xs[slot]) - x, screenY(ys[slot]) - y);
  const slot = alive.reduce((best, other) => (distance(other) < distance(best) ? other : best), alive[0]);
  const tip = byId("tip");
  tip.hidden = slot === undefined || distance(slot) > 14;
  if (tip.hidden) return;
  const value = table[slot * WIDTH];
  const name = data.names[slot] ? ` (${data.names[slot]})` : "";
  const moves = Array.from(row(slot), (move, action) => `${data.actions[action]} \u2192 ` +
    (move === ABSENT ? "not known" : `state ${ids[move >> 1]}${move & 1 ? "" : ", inferred"}`));
  tip.textContent = [`State ${ids[slot]}${name}${value & 1 ? ", provisional" : ""}`,
    `shows ${data.symbols[value >> 1]}`, ...moves].join("\n");
  const { clientWidth: width, clientHeight: height } = byId("map");
  tip.style.left = `${Math.max(0, x + 14 + tip.offsetWidth < width ? x + 14 : x - 14 - tip.offsetWidth)}px`;
  tip.style.top = `${Math.max(0, Math.min(y, height - tip.offsetHeight))}px`;
}

function play(on) {
  clearInterval(player);
  byId("play").textContent = on ? "Pause" : "Play";
  if (on && frame === frames.length - 1) seek(0);
  const advance = () => (frame < frames.length - 1 ? seek(frame + 1) : play(false));
  player = on ? setInterval(advance, FRAME_MS) : null;
}

function seekOnCurve(event) {
  if (!event.buttons) return;
  const span = byId("curve").clientWidth - PLOT.left - PLOT.right;
  const step = ((event.offsetX - PLOT.left) / span) * lastStep;
  seek(Math.max(0, frames.findLastIndex((each) => each.step <= step)));
}

document.title = byId("title").textContent = data.title;
byId("summary").textContent = data.summary;
for (const law of data.laws.length ? data.laws : ["None was found."]) {
  byId("laws").appendChild(document.createElement("li")).textContent = law;
}
byId("time").max = frames.length - 1;
byId("time").oninput = (event) => seek(Number(event.target.value));
byId("play").onclick = () => play(player === null);
byId("fit").onclick = fit;
byId("zoom-in").onclick = () => zoom(1.5);
byId("zoom-out").onclick = () => zoom(1 / 1.5);
byId("curve").onpointerdown = byId("curve").onpointermove = seekOnCurve;
byId("map").onpointerleave = () => (byId("tip").hidden = true);
byId("map").onpointerdown = describe;
byId("map").onpointermove = (event) => {
  if (!event.buttons) return describe(event);
  Object.assign(view, { x: view.x + event.movementX, y: view.y + event.movementY });
  byId("tip").hidden = true;
  redraw();
};
byId("map").onwheel = (event) => {
  event.preventDefault();
  zoom(event.deltaY < 0 ? 1.2 : 1 / 1.2, event.offsetX, event.offsetY);
};
seek(frames.length - 1);
new ResizeObserver(fit).observe(byId("map"));
