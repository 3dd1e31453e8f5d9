// The heading and the summary, and then the rest. embed_page.cmake joins the scripts, with this one last.

function drawHeading() {
  const { command, notes, startup, summary, played_frames: played } = report;
  document.title = `${command} · neap report`;
  byId("program").textContent = command;
  byId("extent").textContent = `${countOf(summary.frames, "frame")}, after a start-up of ` +
    `${countOf(startup.frames, "frame")} and ${countOf(startup.allocs, "allocation")}` +
    (played > report.frames.length ? `; ${countOf(played - report.frames.length, "later frame")} left out` : "") +
    (summary.ignored_allocs > 0 ? `; ${countOf(summary.ignored_allocs, "allocation")} ignored` : "");
  byId("notes").append(...notes.map(note => text("li", "", note)));
}

/** @type {(title: string, value: string, kind: string, detail: string) => HTMLElement} */
const figure = (title, value, kind, detail) => text("div", "figure", text("h3", "", title),
  text("p", "", text("strong", "", value), text("span", "hint", kind)), text("p", "hint", detail));

/** @type {(title: string, spread: Spread, words: Words) => HTMLElement} */
const spreadFigure = (title, { median, p99, worst }, words) =>
  figure(title, words(median), "median", `p99 ${words(p99)} · worst ${words(worst)}`);

function drawSummary() {
  const { summary } = report;
  const driver = summary.driver_allocs;
  const allocations = spreadFigure(driver.total > 0 ? "Game's allocations a frame" : "Allocations a frame", summary.game_allocs, whole);
  if (driver.total > 0) allocations.append(text("p", "hint", `driver ${whole(driver.median)} · worst ${whole(driver.worst)}`));
  byId("figures").append(
    allocations,
    figure("Die in their frame", summary.blocks ? percent(summary.died_in_frame, summary.blocks) : "–", "",
      `of ${countOf(summary.blocks, "block")}`),
    spreadFigure("Allocator time a frame", summary.allocator_ns, duration),
    spreadFigure("Page faults a frame", summary.page_faults, whole),
    spreadFigure("Frame time", summary.ns, duration));
}

drawHeading();
drawSites();
if (report.summary.frames > 0) {
  drawSummary();
  drawTimeline();
  drawAllocators();
  drawFrame();
  zoomOut();
  matchMedia("(prefers-color-scheme: dark)").onchange = redrawCharts;
} else {
  byId("figures").hidden = byId("frames").hidden = true;
}
