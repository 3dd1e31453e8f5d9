// Charts of one value a frame. All show the range that is in view.

/** @type {Set<{chart: uPlot, strip: Strip, reading: HTMLElement, mark: HTMLElement, resizing: ResizeObserver}>} */
const charts = new Set();

/** @param {string} name */
const colour = name => getComputedStyle(document.body).getPropertyValue(`--${name}`).trim();

/** @type {(strip: Strip) => uPlot.AlignedData} */
const dataOf = ({ values, limit }) => {
  const shown = values.slice(view.first, view.last + 1), frames = shown.map((_, i) => view.first + i);
  return limit ? [frames, shown, shown.map(() => limit)] : [frames, shown];
};

/** Marks the frames under a pointer in every chart, and reads out one of them, or else the chosen one. @param {{first: number, last: number} | null} frames */
function markFrames(frames) {
  for (const { strip, reading, mark } of charts) {
    const shown = frames ?? { first: view.frame, last: view.frame }, value = strip.values[shown.first] ?? null;
    reading.textContent = framesWords(shown) + (shown.first === shown.last && value !== null ? `: ${strip.words(value)}` : "");
    mark.hidden = !frames;
    mark.style.left = `${100 * (shown.first - view.first) / framesInView()}%`;
    mark.style.width = `${100 * (shown.last - shown.first + 1) / framesInView()}%`;
  }
}

function redrawCharts() {
  for (const { chart, strip } of charts) chart.setData(dataOf(strip));
  markFrames(null);
}

/** @param {uPlot} chart */
function shadeChosenFrame(chart) {
  if (!isInView(view.frame)) return;
  const { ctx, bbox } = chart, width = Math.max(bbox.width / framesInView(), 5 * uPlot.pxRatio);
  ctx.save();
  ctx.fillStyle = `${colour("bad")}40`;
  ctx.fillRect(chart.valToPos(view.frame, "x", true) - width / 2, bbox.top, width, bbox.height);
  ctx.restore();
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

/**
 * Close around the values, so that a small leak shows on a large heap, but wide enough for labels that differ.
 * @type {(min: number, max: number) => uPlot.Range.MinMax}
 */
const levelRange = (min, max) => {
  const margin = Math.max((max - min) / 10, max / 100, 1);
  return [Math.max(min - margin, 0), max + margin];
};

/** @param {HTMLElement} parent @param {Strip} strip */
function addChart(parent, strip) {
  const { title, tint, values, hasFrameAxis, isLevel, limit } = strip;
  const reading = text("span", "reading"), mark = element("div", { className: "mark", hidden: true });
  const box = text("div", "strip", text("h3", "", element("span", { style: `color: var(--${tint})` }, title), reading));
  parent.append(box);

  const line = { stroke: () => colour(tint), fill: isLevel ? undefined : () => `${colour(tint)}26`, points: { fill: () => colour(tint) } };
  const limitLine = { stroke: () => colour("bad"), dash: [4, 4], points: { show: false } };
  const height = hasFrameAxis ? 104 : 80;
  const chart = new uPlot({
    width: box.clientWidth, height, padding: [8, 12, 6, 0], legend: { show: false }, cursor: { show: false },
    scales: {
      x: { time: false, range: () => [view.first - 0.5, view.last + 0.5] },
      y: { range: (_chart, min, max) => isLevel ? levelRange(min, max) : [0, Math.max(max, 1) * 1.05] },
    },
    axes: axesOf(strip),
    series: limit ? [{}, line, limitLine] : [{}, line],
    hooks: { drawAxes: [shadeChosenFrame], draw: [drawn => drawMarkerLines(drawn, strip.namesMarkers ?? false)] },
  }, dataOf(strip), box);
  chart.over.append(mark);
  followPointers(chart.over, values);
  const resizing = new ResizeObserver(() => chart.setSize({ width: box.clientWidth, height }));
  resizing.observe(box);
  charts.add({ chart, strip, reading, mark, resizing });
}

/** @param {HTMLElement} parent */
function removeCharts(parent) {
  for (const entry of charts) {
    if (!parent.contains(entry.mark)) continue;
    entry.resizing.disconnect();
    entry.chart.destroy();
    charts.delete(entry);
  }
  parent.replaceChildren();
}
