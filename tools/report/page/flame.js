// The flame graph of the frames in view. d3-flame-graph draws it, and sets every name as text.

const BOX_HEIGHT = 20, LEAST_BOX = 3; // pixels
const ROWS_ABOVE_FOCUS = 4;
const FLAME_DELAY = 60; // ms; it waits for a pinch or a held key to pause

/** @type {Box | undefined} the one that the keys move from */
let cursorBox;

/** @param {Box} box */
function boxWords(box) {
  let root = box;
  while (root.parent) root = root.parent;
  return `${measures[view.by].words(box.total)} (${percent(box.total, root.total)})`;
}

/** @param {Box | undefined} box */
function readBox(box) {
  byId("flame-reading").replaceChildren(...box ? [text("b", "", boxWords(box)), namedPlace(box.name, box.home)] : []);
}

/** @param {Box | null | undefined} box - stays put without one */
function moveCursor(box) {
  if (!box) return;
  cursorBox = box;
  readBox(box);
  const drawn = d3.select(byId("flame")).selectAll("g.frame").classed("cursor", node => node.data === box);
  if (byId("flame").matches(":focus-visible")) drawn.filter(".cursor").node()?.scrollIntoView({ block: "nearest" });
}

/** @param {number} step */
function moveCursorAside(step) {
  const siblings = cursorBox?.parent?.children;
  if (cursorBox && siblings) moveCursor(siblings[siblings.indexOf(cursorBox) + step]);
}

/** @param {number[]} path */
const focusOn = path => changeView({ focus: path.join(".") });

/** One function has one colour wherever it stands. @param {Box} box */
function boxColour({ path, isAbove }) {
  const id = path.at(-1);
  if (id === undefined || isAbove) return "var(--line)";
  return `hsl(${150 + id * 47 % 90} var(--flame-saturation) var(--flame-lightness))`;
}

/** @param {Paths} paths */
function showFlame(paths) {
  const area = byId("flame"), frames = spannedRange();
  const { root, focus } = callTree(paths, sumByStack(measures[view.by].figure), LEAST_BOX / area.clientWidth);
  byId("flame-range").textContent = report.frames.length === 0 ? "" :
    view.by === "live" ? `at the end of frame ${whole(frames.last)}` : `in ${framesWords(frames)}`;
  area.replaceChildren();
  if (root.total > 0) {
    const graph = flamegraph.default().width(area.clientWidth).cellHeight(BOX_HEIGHT).inverted(true).transitionDuration(0)
      .label(({ data }) => `${data.name}: ${boxWords(data)}`).color(({ data }) => boxColour(data))
      .onHover(({ data }) => readBox(data));
    d3.select(area).datum(root).call(graph)
      .selectAll("g.frame").on("click", (_, { data }) => focusOn(data.path)); // the tree is built anew, in more detail
  } else {
    area.append(text("p", "hint", measures[view.by].none));
  }
  area.scrollTop = (focus.path.length - ROWS_ABOVE_FOCUS) * BOX_HEIGHT;
  moveCursor(focus);
  area.ariaBusy = "false";
}

function drawFlame() {
  const area = byId("flame"), paths = unpackPaths();
  addSwitch(byId("flame-measures"), "by", Object.entries(measures).map(([by, { title }]) => [/** @type {View["by"]} */ (by), title]));
  addSwitch(byId("flame-directions"), "direction", [["down", "Top-down"], ["up", "Bottom-up"]], { focus: "" });
  area.onpointerleave = () => readBox(cursorBox);
  followKeys(area, {
    ArrowUp: () => moveCursor(cursorBox?.parent), ArrowDown: () => moveCursor(cursorBox?.children[0]),
    ArrowLeft: () => moveCursorAside(-1), ArrowRight: () => moveCursorAside(1),
    Enter: () => focusOn(cursorBox?.path ?? []), Escape: () => focusOn([]),
  });

  let timer = 0, width = area.clientWidth;
  const showSoon = () => {
    area.ariaBusy = "true";
    clearTimeout(timer);
    timer = setTimeout(showFlame, FLAME_DELAY, paths);
  };
  watch(["first", "last", "by", "direction", "focus"], showSoon);
  new ResizeObserver(() => {
    if (width !== area.clientWidth) showSoon();
    width = area.clientWidth;
  }).observe(area);
}
