// The heading, and the figures of a usual frame and the worst.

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

/** @type {(title: string, value: string, kind: string, ...details: (Node | string)[]) => HTMLElement} */
const figureCard = (title, value, kind, ...details) => text("div", "figure", text("h3", "", title),
  text("p", "", text("strong", "", value), " ", text("span", "hint", kind)), text("p", "hint", ...details));

/** @type {(spread: Spread, words: Words) => HTMLElement} */
const worstLink = ({ worst, worst_frame: frame }, words) => frameLink(frame, `worst ${words(worst)}`);

/** @type {(title: string, spread: Spread, words: Words) => HTMLElement} */
const spreadCard = (title, spread, words) =>
  figureCard(title, words(spread.median), "median", `p99 ${words(spread.p99)} · `, worstLink(spread, words));

function drawSummary() {
  const { summary } = report, driver = summary.driver_allocs;
  const allocations = spreadCard(driver.total > 0 ? "Game's allocations a frame" : "Allocations a frame", summary.game_allocs, whole);
  if (driver.total > 0) allocations.append(text("p", "hint", `driver ${whole(driver.median)} · `, worstLink(driver, whole)));
  byId("figures").append(
    spreadCard("Frame time", summary.ns, duration),
    spreadCard("Allocator time a frame", summary.allocator_ns, duration),
    allocations,
    spreadCard("Bytes a frame", summary.bytes, bytes),
    figureCard("Die in their frame", summary.blocks ? percent(summary.died_in_frame, summary.blocks) : "–", "",
      `of ${countOf(summary.blocks, "block")}`),
    spreadCard("Page faults a frame", summary.page_faults, whole));
}
