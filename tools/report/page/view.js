// What the reader has chosen. It is kept in the URL, so that a link or a reload shows the same.

const URL_DELAY = 100; // ms; Safari refuses a page that rewrites its URL too often

/** @type {NeapReport} */
let report;
/** @type {View} */
let view;
/** @type {{keys: (keyof View)[], draw: () => void}[]} */
const watchers = [];
let urlTimer = 0;

const lastFrame = () => Math.max(report.frames.length - 1, 0);
/** The first frame after the start-up, if there is one. */
const firstPlayedFrame = () => report.summary.frames > 0 ? report.startup.frames : 0;

/** @returns {View} */
const defaultView = () => ({
  allocator: 0, frame: report.summary.ns.worst_frame, first: firstPlayedFrame(), last: lastFrame(),
  charts: defaultCharts(), by: "allocs", direction: "down", focus: "",
  site: "", filter: "", owner: "game", sort: "allocs", order: "descending",
});

/** Calls `draw` now, and whenever one of the keys changes. @param {(keyof View)[]} keys @param {() => void} draw */
function watch(keys, draw) {
  watchers.push({ keys, draw });
  draw();
}

function writeUrl() {
  const defaults = new Map(Object.entries(defaultView()));
  if (view.frame < view.first) defaults.delete("first"); // or a reload would bring the frame into view
  const chosen = Object.entries(view).filter(([key, value]) => value !== defaults.get(key));
  history.replaceState(history.state, "", `#${new URLSearchParams(chosen.map(([key, value]) => [key, String(value)]))}`);
}

/** @param {Partial<View>} change */
function changeView(change) {
  const before = view;
  view = { ...view, ...change };
  for (const { keys, draw } of watchers)
    if (keys.some(key => view[key] !== before[key])) draw();
  clearTimeout(urlTimer);
  urlTimer = setTimeout(writeUrl, URL_DELAY);
}

/** Null for what is no frame's number. It takes 1,380 as well as 1380. @param {string} typed */
function parseFrame(typed) {
  const digits = typed.replace(/[\s,_]/g, "");
  return /^\d+$/.test(digits) && Number(digits) < report.frames.length ? Number(digits) : null;
}

/** @param {string} typed */
const noSuchFrame = typed => `There is no frame ${typed.trim()}: the frames are 0 to ${whole(lastFrame())}.`;

/** The numbers in a list such as "3.14". @param {string} list */
const numbersIn = list => list ? list.split(".").map(Number) : [];

/** The value that a URL's text gives a key, or null if this report has no such thing. @param {string} key @param {string} value */
function parseChoice(key, value) {
  /** @param {string[]} known */
  const oneOf = known => known.includes(value) ? value : null;
  /** @param {number} count */
  const indices = count => numbersIn(value).every(index => Number.isInteger(index) && index >= 0 && index < count) ? value : null;
  switch (key) {
    case "frame": case "first": case "last": return parseFrame(value);
    case "allocator": return value === String(shownAllocator) ? shownAllocator : null;
    case "charts": return value.split(".").every(name => !name || everyFrameFigure.some(({ id }) => id === name)) ? value : null;
    case "by": return oneOf(Object.keys(measures));
    case "direction": return oneOf(["down", "up"]);
    case "focus": return indices(past.functions.length);
    case "site": return indices(report.sites.length);
    case "filter": return value;
    case "owner": return oneOf(["game", "driver"]);
    case "sort": return oneOf(columns.map(({ id }) => id));
    case "order": return oneOf(["ascending", "descending"]);
    default: return null;
  }
}

/** Says what it leaves out. @returns {View} */
function viewFromUrl() {
  const asked = new URLSearchParams(location.hash.slice(1));
  const parsed = defaultView(), refused = [];
  for (const [key, value] of asked) {
    const choice = parseChoice(key, value);
    if (choice === null) refused.push(`${key}=${value}`);
    else Object.assign(parsed, { [key]: choice });
  }
  byId("link-problem").textContent = refused.length ? `The link asks for ${refused.join(" and ")}, which this report does not have.` : "";
  if (!asked.has("first") && !asked.has("last")) parsed.first = Math.min(parsed.first, parsed.frame);
  return { ...parsed, first: Math.min(parsed.first, parsed.last), last: Math.max(parsed.first, parsed.last) };
}
