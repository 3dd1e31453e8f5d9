// The panel of the chosen frame: its figures and its busiest call sites.

/** @param {Frame} frame */
function frameSiteRows(frame) {
  const rows = frame.sites.map(([index, allocs, size]) =>
    Object.assign(shareRow(siteLink(index), whole(allocs), allocs, frame.allocs), { title: bytes(size) }));
  const rest = frame.sites.reduce((left, [, allocs]) => left - allocs, frame.allocs);
  return rest > 0 ? [...rows, shareRow(text("span", "hint", "other sites"), whole(rest), rest, frame.allocs)] : rows;
}

/** Shows a problem in place of the figures, or with "" the figures again. @param {string} problem */
function refuseFrame(problem) {
  byId("frame-problem").textContent = problem;
  byId("frame-facts").hidden = problem !== "";
  byId("frame-number").ariaInvalid = String(problem !== "");
  if (!problem) inputById("frame-number").value = String(view.frame);
}

function showFrame() {
  const frame = report.frames[view.frame];
  refuseFrame("");
  byId("frame-figures").replaceChildren(...frameFigures().flatMap(({ key, title, words }) => {
    const value = frame[key] ?? null;
    return value === null ? [] : [text("div", "", text("dt", "", title), text("dd", "", words(value)))];
  }));
  byId("frame-cause").replaceChildren(...oddFrameNotes(),
    ...report.markers.filter(marker => marker.frame === view.frame).map(({ name }) => text("p", "hint", `Marker: ${name}`)));
  byId("frame-sites").replaceChildren(...frameSiteRows(frame));
  byId("frame-faults").replaceChildren(...frameFaultRows(frame));
}

function drawFrame() {
  const input = inputById("frame-number");
  input.onchange = () => {
    const frame = parseFrame(input.value);
    if (frame === null) refuseFrame(noSuchFrame(input.value));
    else chooseFrame(frame);
  };
  byId("frame-before").onclick = () => stepFrame(-1);
  byId("frame-after").onclick = () => stepFrame(1);
  byId("frame-callers").onclick = () => {
    changeView({ first: view.frame, last: view.frame, focus: "" });
    byId("callers").scrollIntoView();
  };
  watch(["frame"], showFrame);
}
