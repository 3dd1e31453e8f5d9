// The markers that the program set, such as "level 2".

const LABEL_GAP = 8; // pixels

const shownMarkers = () => report.markers.filter(({ frame }) => frame < report.frames.length);

/** Draws a line for each, and with `isNamed` the names that have room. @param {uPlot} chart @param {boolean} isNamed */
function drawMarkerLines(chart, isNamed) {
  const { ctx, bbox } = chart, scale = uPlot.pxRatio;
  let freeFrom = 0;
  ctx.save();
  Object.assign(ctx, { fillStyle: colour("quiet"), font: `${11 * scale}px Inter, system-ui, sans-serif`, textAlign: "left", textBaseline: "top" });
  for (const { name, frame } of report.markers) {
    if (!isInView(frame)) continue;
    const x = Math.round(chart.valToPos(frame, "x", true));
    ctx.fillRect(x, bbox.top, scale, bbox.height);
    if (!isNamed || x < freeFrom) continue;
    ctx.fillText(name, x + 4 * scale, bbox.top);
    freeFrom = x + ctx.measureText(name).width + LABEL_GAP * scale;
  }
  ctx.restore();
}

/** The frames from a marker up to the next, as `--range NAME` has them. @param {Marker} marker */
function markedRange({ frame }) {
  const next = shownMarkers().find(other => other.frame > frame);
  return { first: frame, last: next ? next.frame - 1 : lastFrame() };
}

function drawMarkerChooser() {
  const markers = shownMarkers(), chooser = /** @type {HTMLSelectElement} */ (byId("markers"));
  chooser.hidden = markers.length === 0;
  for (const { name, frame } of markers) chooser.append(new Option(`${name} (frame ${whole(frame)})`));
  chooser.onchange = () => chooser.selectedIndex > 0 ? changeView(markedRange(markers[chooser.selectedIndex - 1])) : showAll();
  watch(["first", "last"], () => {
    const chosen = markers[chooser.selectedIndex - 1];
    const marker = chosen?.frame === view.first ? chosen : markers.find(({ frame }) => frame === view.first);
    chooser.selectedIndex = marker && markedRange(marker).last === view.last ? markers.indexOf(marker) + 1 : 0;
  });
}
