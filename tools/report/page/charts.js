// The timeline and the allocators: charts of one value a frame, which zoom together.

/**
 * @typedef {object} Strip
 * @property {string} title
 * @property {string} tint - the name of a colour in page.css
 * @property {(number | null)[]} values
 * @property {Words} words
 * @property {boolean} [hasFrameAxis]
 * @property {number} [limit] - is drawn as a dashed line
 */

const LEAST_DRAG = 4; // pixels
const CHARTED_ALLOCATORS = 24;

/** @type {Map<uPlot, Strip>} */
const charts = new Map();
const frameNumbers = report.frames.map((_, number) => number);

/** @param {string} name */
const colour = name => getComputedStyle(document.body).getPropertyValue(`--${name}`).trim();
const firstShownFrame = () => inputById("with-startup").checked ? 0 : report.startup.frames;

/** @type {(strip: Strip) => uPlot.AlignedData} */
const dataOf = ({ values, limit }) => {
  const first = firstShownFrame();
  const shown = values.map((value, frame) => frame < first ? null : value);
  return limit ? [frameNumbers, shown, values.map(() => limit)] : [frameNumbers, shown];
};

/** @type {(first: number, last: number) => void} */
const zoom = (first, last) => charts.forEach((_, chart) => chart.setScale("x", { min: first - 0.5, max: last + 0.5 }));
const zoomOut = () => zoom(firstShownFrame(), report.frames.length - 1);
const redrawCharts = () => charts.forEach((_, chart) => chart.redraw(false));

/** @param {uPlot} chart @param {number} x */
function frameAt(chart, x) {
  return Math.min(Math.max(Math.round(chart.posToVal(x, "x")), firstShownFrame()), report.frames.length - 1);
}

/** @param {uPlot} chart */
function zoomToSelection(chart) {
  const { left, width } = chart.select;
  charts.forEach((_, other) => other.setSelect({ left: 0, top: 0, width: 0, height: 0 }, false));
  if (width >= LEAST_DRAG) zoom(frameAt(chart, left), frameAt(chart, left + width));
}

/** @param {uPlot} chart */
function markChosenFrame(chart) {
  const { ctx, bbox } = chart;
  const x = chart.valToPos(chosenFrame, "x", true);
  if (x < bbox.left || x > bbox.left + bbox.width) return;
  const width = Math.max(chart.valToPos(chosenFrame + 1, "x", true) - x, 5 * uPlot.pxRatio);
  ctx.save();
  ctx.fillStyle = `${colour("bad")}50`;
  ctx.fillRect(x - width / 2, bbox.top, width, bbox.height);
  ctx.restore();
}

/**
 * Where several frames share a pixel, a click means the spike among them.
 * @param {uPlot} chart @param {number} x
 */
function clickedFrame(chart, x) {
  const values = chart.data[1], first = frameAt(chart, x - 2), last = frameAt(chart, x + 2);
  let best = frameAt(chart, x);
  if (last - first < 2) return best;
  for (let frame = first; frame <= last; frame++)
    if ((values[frame] ?? 0) > (values[best] ?? 0)) best = frame;
  return best;
}

/** @param {uPlot} chart */
function chooseOnClick(chart) {
  let pressedAt = 0;
  chart.over.addEventListener("mousedown", event => { pressedAt = event.clientX; });
  chart.over.addEventListener("mouseup", event => {
    const x = event.clientX - chart.over.getBoundingClientRect().left;
    if (Math.abs(event.clientX - pressedAt) < LEAST_DRAG) chooseFrame(clickedFrame(chart, x));
  });
  chart.over.addEventListener("dblclick", zoomOut);
}

/** @type {(strip: Strip) => uPlot.Axis[]} */
const axesOf = ({ words, hasFrameAxis }) => {
  const wholeSteps = Array.from({ length: 45 }, (_, i) => [1, 2, 5][i % 3] * 10 ** Math.floor(i / 3));
  const powersOfTwo = Array.from({ length: 50 }, (_, i) => 2 ** i);
  const look = {
    stroke: () => colour("quiet"), font: "11px Inter, system-ui, sans-serif", ticks: { show: false },
    grid: { stroke: () => colour("line"), width: 1 },
  };
  return [{
    ...look, incrs: wholeSteps, size: hasFrameAxis ? 24 : 0, space: 70,
    values: (_, splits) => splits.map(frame => hasFrameAxis ? whole(frame) : ""),
  }, {
    ...look, incrs: words === bytes ? powersOfTwo : wholeSteps, size: 62, space: 20,
    values: (_, splits) => splits.map(value => value ? words(value) : "0"),
  }];
};

/** @param {HTMLElement} parent @param {Strip} strip */
function addChart(parent, strip) {
  const { title, tint, values, words, hasFrameAxis, limit } = strip;
  const reading = text("span", "");
  const box = text("div", "strip", text("h3", "", element("span", { style: `color: var(--${tint})` }, title), reading));
  parent.append(box);

  /** @param {uPlot} chart */
  const showReading = ({ cursor }) => {
    const frame = cursor.idx ?? -1, value = values[frame] ?? null;
    reading.textContent = value === null ? "" : `frame ${frame}: ${words(value)}`;
  };
  const line = { stroke: () => colour(tint), fill: () => `${colour(tint)}26`, points: { fill: () => colour(tint) } };
  const limitLine = { stroke: () => colour("bad"), dash: [4, 4], points: { show: false } };
  const height = hasFrameAxis ? 112 : 88;
  const chart = new uPlot({
    width: box.clientWidth, height, padding: [8, 14, 6, 0], legend: { show: false },
    cursor: { y: false, sync: { key: "frames" }, drag: { setScale: false }, bind: { dblclick: () => null } },
    scales: { x: { time: false }, y: { range: (_chart, _min, max) => [0, Math.max(max, 1) * 1.05] } },
    axes: axesOf(strip),
    series: limit ? [{}, line, limitLine] : [{}, line],
    hooks: { setSelect: [zoomToSelection], setCursor: [showReading], drawAxes: [markChosenFrame] },
  }, dataOf(strip), box);
  chooseOnClick(chart);
  new ResizeObserver(() => chart.setSize({ width: box.clientWidth, height })).observe(box);
  charts.set(chart, strip);
}

function drawTimeline() {
  const { frames } = report;
  for (const strip of [
    { title: "Frame time", tint: "time", words: duration, values: frames.map(frame => frame.ns) },
    { title: "Allocations", tint: "allocs", words: whole, values: frames.map(frame => frame.allocs) },
    { title: "Page faults", tint: "faults", words: whole, values: frames.map(frame => frame.page_faults), hasFrameAxis: true },
  ]) addChart(byId("timeline"), strip);

  byId("slowest").append(...report.slowest.map(({ frame }) =>
    element("button", { onclick: () => chooseFrame(frame) }, `${frame}: ${duration(frames[frame].ns)}`)));
  byId("zoom-out").onclick = zoomOut;
  byId("with-startup").onchange = () => {
    charts.forEach((strip, chart) => chart.setData(dataOf(strip), false));
    zoomOut();
  };
}

/** @param {Allocator} allocator */
function usedByFrame({ frames, used }) {
  /** @type {Strip["values"]} */
  const values = frameNumbers.map(() => null);
  frames.forEach((frame, i) => { values[frame] = Math.max(values[frame] ?? 0, used[i]); }); // some share a name
  return values;
}

function drawAllocators() {
  const fullestFirst = [...report.allocators].sort((left, right) =>
    right.refusals - left.refusals || right.overflows - left.overflows ||
    right.peak * left.capacity - left.peak * right.capacity);
  const cards = fullestFirst.map(() => text("div", "allocator"));
  byId("allocators").hidden = cards.length === 0;
  byId("allocator-list").append(...cards); // all first, so that each has its final width
  fullestFirst.forEach((allocator, i) => {
    const { name, unit, capacity, peak, refusals, overflows, evictions } = allocator;
    const words = unit === "bytes" ? bytes : whole;
    if (i < CHARTED_ALLOCATORS)
      addChart(cards[i], { title: name, tint: "ring", values: usedByFrame(allocator), words, hasFrameAxis: true, limit: capacity });
    else
      cards[i].append(text("h3", "", name));
    const losses = [refusals && countOf(refusals, "refusal"), overflows && countOf(overflows, "overflow"),
      evictions && countOf(evictions, "eviction")];
    cards[i].append(text("p", "hint", `Peak ${words(peak)} of ${words(capacity)} (${percent(peak, capacity)}) `,
      text("span", "bad", losses.filter(Boolean).join(", "))));
  });
}
