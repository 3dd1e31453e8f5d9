// The timeline: the charts that the reader has chosen, and the controls of the range.

/** @type {FrameFigure[]} */
const everyFrameFigure = [
  { id: "time", key: "ns", title: "Frame time", tint: "time", words: duration },
  { id: "cpu", key: "cpu_ns", title: "CPU time", tint: "time", words: duration },
  { id: "allocs", key: "allocs", title: "Allocations", tint: "allocs", words: whole },
  { id: "bytes", key: "bytes", title: "Bytes", tint: "allocs", words: bytes },
  { id: "heap", key: "allocator_ns", title: "Allocator time", tint: "time", words: duration },
  { id: "live", key: "live_bytes", title: "Live bytes", tint: "ring", words: bytes, isLevel: true },
  { id: "peak", key: "peak_live_bytes", title: "Peak live", tint: "ring", words: bytes, isLevel: true },
  { id: "resident", key: "resident_bytes", title: "Resident", tint: "ring", words: bytes, isLevel: true },
  { id: "faults", key: "page_faults", title: "Page faults", tint: "faults", words: whole },
];

/** Those that this trace has. */
const frameFigures = () => everyFrameFigure.filter(({ key }) =>
  key === "allocator_ns" ? report.has_allocator_time : report.frames.some(frame => frame[key] !== null));
const defaultCharts = () => "time.allocs.live.faults";
/** @param {FrameFigure} figure */
const isCharted = ({ id }) => view.charts.split(".").includes(id);

function drawStrips() {
  const shown = frameFigures().filter(isCharted);
  removeCharts(byId("strips"));
  shown.forEach((figure, i) => addChart(byId("strips"),
    { ...figure, values: report.frames.map(frame => frame[figure.key] ?? null),
      hasFrameAxis: i === shown.length - 1, namesMarkers: i === 0 }));
  markFrames(null);
}

/** @param {FrameFigure} figure */
function chartToggle(figure) {
  const toggle = button("", () => changeView({
    charts: frameFigures().filter(other => isCharted(other) !== (other === figure)).map(({ id }) => id).join("."),
  }), figure.title);
  watch(["charts"], () => { toggle.ariaPressed = String(isCharted(figure)); });
  return toggle;
}

function drawRange() {
  for (const end of /** @type {const} */ (["first", "last"])) {
    const input = inputById(end);
    input.onchange = () => {
      const frame = parseFrame(input.value);
      input.ariaInvalid = String(frame === null);
      byId("range-problem").textContent = frame === null ? noSuchFrame(input.value) : "";
      if (frame !== null) changeView({ first: Math.min(view.first, frame), last: Math.max(view.last, frame), [end]: frame });
    };
    watch(["first", "last"], () => Object.assign(input, { value: view[end], ariaInvalid: "false" }));
  }
  const withStartup = inputById("with-startup");
  withStartup.disabled = firstPlayedFrame() === 0;
  withStartup.onchange = () => changeView(withStartup.checked ? { first: 0 }
    : { first: firstPlayedFrame(), last: view.last < firstPlayedFrame() ? lastFrame() : view.last });
  watch(["first", "last"], () => {
    withStartup.checked = view.first < report.startup.frames;
    byId("range-problem").textContent = "";
  });
  byId("zoom-in").onclick = () => zoomBy(0.5);
  byId("zoom-out").onclick = () => zoomBy(2);
  byId("show-all").onclick = showAll;
}

/** @param {"slowest" | "crowded"} list @param {(frame: Frame) => string} words */
function listOddFrames(list, words) {
  byId(list).hidden = report[list].length === 0;
  byId(list).append(...report[list].map(({ frame, caller }) => button("", () => chooseFrame(frame),
    `${whole(frame)}: ${words(report.frames[frame])}`, caller?.function ? text("span", "caller code", caller.function) : "")));
}

function drawTimeline() {
  drawRange();
  drawMarkerChooser();
  byId("chart-toggles").append(...frameFigures().map(chartToggle));
  followKeys(byId("strips"), chartKeys);
  watch(["charts"], drawStrips);
  listOddFrames("slowest", ({ ns }) => duration(ns));
  listOddFrames("crowded", ({ allocs }) => whole(allocs));
}
