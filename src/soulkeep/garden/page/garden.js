// Signals are strangers' text. They reach the page only through textContent and setAttribute.
const { text, levels } = JSON.parse(document.getElementById("words").textContent);
const PAGE_SIZE = 24;
const REFRESH_MS = 60_000;
const LIFE_MS = 7 * 86_400_000;
const byId = (id) => document.getElementById(id);
const field = byId("field");

let signals = [];
let chosenId = null;
let latestRequest = 0;
let shownPage = 1;

const filled = (template, values) => template.replace(/\{(\w+)\}/g, (_, name) => values[name]);
const levelOf = (signal) => Math.max(0, Math.ceil(Math.round(signal.syncRate) / 20) - 1);
const rateOf = (signal) => `${Math.round(signal.syncRate)}% ${levels[levelOf(signal)]}`;
const ageOf = (signal) => Math.max(0, Date.now() - (Date.parse(signal.expiresAt) - LIFE_MS));
const pageNumber = () => Number(/^#page=([1-9]\d{0,8})$/.exec(location.hash)?.[1] ?? 1);

function ago(signal) {
  const minutes = Math.floor(ageOf(signal) / 60_000);
  const [size, unit] = minutes < 60 ? [1, "minute"] : minutes < 1440 ? [60, "hour"] : [1440, "day"];
  return minutes ? new Intl.RelativeTimeFormat(text.language).format(-Math.floor(minutes / size), unit) : text.now;
}

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

function shape(tag, attributes, ...children) {
  const made = document.createElementNS(field.namespaceURI, tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children);
  return made;
}

// The same seed gives the same numbers, so a flower keeps its looks from one visit to the next.
function chanceFrom(seed) {
  return () => {
    seed = (Math.imul(seed, 1664525) + 1013904223) >>> 0;
    return seed / 2 ** 32;
  };
}

function moving(node, chance) {
  node.style.setProperty("--pace", `${3 + 3 * chance()}s`);
  node.style.setProperty("--phase", `${-6 * chance()}s`);
  return node;
}

function quotation(signal) {
  return element(
    "figure",
    { className: `level-${levelOf(signal)}` },
    element("blockquote", { textContent: signal.content, dir: "auto" }),
    element(
      "figcaption",
      {},
      element("bdi", { textContent: signal.anonymousId }),
      element("span", { textContent: rateOf(signal), className: "rate" }),
      element("span", { textContent: ago(signal), title: filled(text.id, signal) }),
    ),
  );
}

function choose(signal) {
  chosenId = signal?.id;
  byId("spotlight").replaceChildren(...(signal ? [quotation(signal)] : []));
  for (const plant of field.querySelectorAll(".plant")) plant.classList.toggle("chosen", plant.dataset.id === chosenId);
}

// Height is the rate, colour and petals are the level, and a bloom fades over its week.
function flower(signal, x, ground, scale) {
  const chance = chanceFrom(parseInt(signal.id, 16));
  const level = levelOf(signal);
  const height = (0.2 + 0.0062 * signal.syncRate + 0.06 * chance()) * (ground - 12);
  const lean = (chance() - 0.5) * 36 * scale;
  const size = (12 + 2.2 * level) * scale;
  const count = 4 + level + (level > 2);
  const petals = Array.from({ length: count }, (_, index) =>
    shape("ellipse", { class: "petal", cy: -0.58 * size, rx: (1.75 * size) / count, ry: 0.5 * size, transform: `rotate(${(360 * index) / count})` }),
  );
  const side = (chance() < 0.5 ? -1 : 1) * scale;
  const plant = shape(
    "g",
    { class: `plant level-${level}`, "data-id": signal.id, role: "button", tabindex: 0, "aria-label": `${signal.anonymousId}, ${rateOf(signal)}` },
    shape("path", { class: "stem", d: `M0 0Q0 ${-0.6 * height} ${lean} ${-height}` }),
    shape("path", { class: "leaf", d: `M${0.06 * lean} ${-0.3 * height}q${4 * side} -18 ${22 * side} -19q${-3 * side} 17 ${-22 * side} 19` }),
    shape(
      "g",
      { transform: `translate(${lean} ${-height}) rotate(${90 * chance()})` },
      shape("circle", { class: "halo", r: 1.55 * size }),
      ...petals,
      shape("circle", { class: "heart", r: 0.22 * size }),
    ),
  );
  plant.style.setProperty("--freshness", 0.95 - 0.5 * Math.min(1, ageOf(signal) / LIFE_MS));
  plant.addEventListener("click", () => choose(signal));
  plant.addEventListener("focus", () => choose(signal));
  return shape("g", { transform: `translate(${x} ${ground})` }, moving(plant, chance));
}

function drawField() {
  const { width, height } = field.getBoundingClientRect();
  const chance = chanceFrom(7);
  const ground = height - 10;
  const blades = Array.from({ length: width / 5 }, () => {
    const tall = 14 + 34 * chance();
    return `M${width * chance()} ${height}q0 ${-0.6 * tall} ${20 * chance() - 10} ${-tall}`;
  });
  const fireflies = Array.from({ length: width / 45 }, () =>
    moving(shape("circle", { class: "firefly", cx: width * chance(), cy: 24 + 0.7 * height * chance(), r: 0.8 + chance() }), chance),
  );
  const spread = Math.min(width - 56, 90 * signals.length);
  const scale = width < 600 ? 0.72 : 1;
  field.replaceChildren(
    shape("path", { class: "hill", d: `M0 ${height - 60}Q${0.25 * width} ${height - 110} ${0.55 * width} ${height - 62}T${width} ${height - 80}V${height}H0z` }),
    ...fireflies,
    ...signals.map((signal, index) => flower(signal, (width - spread) / 2 + (spread * (index + 0.5)) / signals.length, ground, scale)),
    shape("path", { class: "grass", d: blades.join("") }),
    shape("path", { class: "soil", d: `M0 ${ground - 4}Q${width / 2} ${ground - 14} ${width} ${ground - 4}V${height + 1}H0z` }),
  );
  field.querySelector(`[data-id="${CSS.escape(chosenId)}"]`)?.classList.add("chosen");
}

async function fetched(path) {
  const response = await fetch(path);
  if (!response.ok) throw new Error(response.statusText);
  return response.json();
}

async function load() {
  const request = ++latestRequest;
  const found = await fetched(`api/signals?page=${pageNumber()}&limit=${PAGE_SIZE}`).catch(() => null);
  if (request !== latestRequest) return;
  if (!found) {
    byId("status").textContent = text.failed;
    return;
  }
  const { page, total, totalPages } = found.pagination;
  if (total && page > totalPages) {
    location.replace(`#page=${totalPages}`);
    return;
  }
  const changed = String(found.signals.map(({ id }) => id)) !== String(signals.map(({ id }) => id));
  signals = found.signals;
  shownPage = page;
  byId("status").textContent = filled([text.empty, text.one][total] ?? text.many, { count: total.toLocaleString(text.language) });
  byId("signals").replaceChildren(...signals.map((signal) => element("li", {}, quotation(signal))));
  byId("position").textContent = filled(text.position, { page, pages: totalPages });
  byId("wander").hidden = total < 2;
  byId("paging").hidden = totalPages < 2;
  byId("newer").disabled = page === 1;
  byId("older").disabled = page >= totalPages;
  if (changed) {
    drawField();
    choose(signals.find(({ id }) => id === chosenId) ?? signals[0]);
  }
}

function turn(pages) {
  // After a failed load the address is already a page ahead of what is shown.
  if (pageNumber() === shownPage + pages) load();
  else location.hash = `page=${shownPage + pages}`;
  scrollTo(0, 0);
}

byId("newer").addEventListener("click", () => turn(-1));
byId("older").addEventListener("click", () => turn(1));
byId("wander").addEventListener("click", async () => {
  await fetched("api/signals/random").then(choose, load);
  scrollTo(0, 0);
});
byId("join").textContent = `soul garden join ${new URL(".", location).href.replace(/\/$/, "")}`;
addEventListener("hashchange", load);
new ResizeObserver(drawField).observe(field);
setInterval(() => document.hidden || load(), REFRESH_MS);
load();
