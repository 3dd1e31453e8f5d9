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

/** @type {(title: string, spread: Spread, words: Words) => HTMLElement} */
const spreadCard = (title, { median, p99, worst, worst_frame: frame }, words) =>
  text("div", "figure", text("h3", "", title), text("strong", "", words(median)),
    text("p", "hint", `p99 ${words(p99)}`), frameLink(frame, `worst ${words(worst)}`));

function drawSummary() {
  const { summary } = report, hasDriver = summary.driver_allocs.total > 0;
  byId("cards").append(
    spreadCard("Frame time", summary.ns, duration),
    summary.cpu_ns ? spreadCard("CPU time", summary.cpu_ns, duration) : "",
    report.has_allocator_time ? spreadCard("Allocator time", summary.allocator_ns, duration) : "",
    spreadCard(hasDriver ? "Game's allocs" : "Allocations", summary.game_allocs, whole),
    hasDriver ? spreadCard("Driver's allocs", summary.driver_allocs, whole) : "",
    spreadCard("Bytes", summary.bytes, bytes),
    spreadCard("Live bytes", summary.live_bytes, bytes),
    summary.resident_bytes ? spreadCard("Resident", summary.resident_bytes, bytes) : "",
    spreadCard("Page faults", summary.page_faults, whole));
  byId("lifetime").textContent = summary.blocks ?
    `${percent(summary.died_in_frame, summary.blocks)} of ${countOf(summary.blocks, "block")} die in their frame.` : "";
}
