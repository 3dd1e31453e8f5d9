// What the mouse, fingers and keys do on a chart of frames.

const LEAST_DRAG = 6; // pixels
const SPIKE_REACH = 3; // pixels

/** Where a pointer is among the frames: frame 7 reaches from 7 to 8. @param {HTMLElement} area @param {number} x */
function positionAt(area, x) {
  const { left, width } = area.getBoundingClientRect();
  return view.first + (x - left) / width * framesInView();
}

/** @type {(area: HTMLElement, x: number) => number} */
const frameAt = (area, x) => clamp(Math.floor(positionAt(area, x)), view.first, view.last);

/**
 * The frame that a hover reads and a click chooses. Where frames are too thin to aim at, it is the spike among them.
 * @param {HTMLElement} area @param {Strip["values"]} values @param {number} x
 */
function aimedFrame(area, values, x) {
  let best = frameAt(area, x);
  if (area.clientWidth / framesInView() >= SPIKE_REACH) return best;
  for (let frame = frameAt(area, x - SPIKE_REACH), last = frameAt(area, x + SPIKE_REACH); frame <= last; frame++)
    if ((values[frame] ?? 0) > (values[best] ?? 0)) best = frame;
  return best;
}

/**
 * Keeps two positions among the frames under the two fingers that began on them.
 * @param {HTMLElement} area @param {Press} one @param {Press} other
 */
function pinch(area, one, other) {
  const { left, width } = area.getBoundingClientRect();
  const framesAPixel = (one.position - other.position) / (one.x - other.x);
  if (framesAPixel > 0 && framesAPixel < Infinity)
    changeView(fitRange(one.position - (one.x - left) * framesAPixel, width * framesAPixel));
}

/** A click or a tap chooses a frame, a drag a range, and two fingers zoom and pan. @param {HTMLElement} area @param {Strip["values"]} values */
function followPointers(area, values) {
  /** @type {Map<number, Press>} */
  const presses = new Map();
  let hasPinched = false;
  /** @param {Press} press */
  const dragged = ({ start, x }) => Math.abs(x - start) < LEAST_DRAG ? null
    : { first: frameAt(area, Math.min(start, x)), last: frameAt(area, Math.max(start, x)) };

  area.onpointerdown = ({ pointerId, clientX: x, button: which }) => {
    if (which !== 0) return;
    area.setPointerCapture(pointerId);
    hasPinched = presses.size > 0;
    presses.set(pointerId, { start: x, x, position: positionAt(area, x) });
    markFrames(null);
  };
  area.onpointermove = ({ pointerId, clientX: x }) => {
    const press = presses.get(pointerId);
    if (press) press.x = x;
    const [one, other] = presses.values(), frame = aimedFrame(area, values, x);
    if (other) pinch(area, one, other);
    else if (!press || !hasPinched) markFrames((press && dragged(press)) ?? { first: frame, last: frame });
  };
  area.onpointerup = ({ pointerId }) => {
    const press = presses.get(pointerId);
    presses.delete(pointerId);
    if (!press || hasPinched) return;
    const frames = dragged(press);
    markFrames(null);
    if (frames) changeView(frames);
    else chooseFrame(aimedFrame(area, values, press.x));
  };
  area.onpointercancel = area.onpointerleave = ({ pointerId }) => {
    presses.delete(pointerId);
    markFrames(null);
  };
  area.ondblclick = showAll;
}

/** Gives an element the focus in turn, and these keys. @param {HTMLElement} area @param {Record<string, (() => void) | undefined>} actions */
function followKeys(area, actions) {
  area.tabIndex = 0;
  area.onkeydown = event => {
    const action = (event.shiftKey && actions[`Shift+${event.key}`]) || actions[event.key];
    if (!action || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    action();
  };
}

const tenthOfView = () => Math.ceil(framesInView() / 10);
const chartKeys = {
  "ArrowLeft": () => stepFrame(-1), "ArrowRight": () => stepFrame(1),
  "Shift+ArrowLeft": () => pan(-tenthOfView()), "Shift+ArrowRight": () => pan(tenthOfView()),
  "PageUp": () => stepFrame(-tenthOfView()), "PageDown": () => stepFrame(tenthOfView()),
  "Home": () => chooseFrame(view.first), "End": () => chooseFrame(view.last),
  "+": () => zoomBy(0.5), "=": () => zoomBy(0.5), "-": () => zoomBy(2), "0": () => showAll(),
  "[": () => changeView({ first: view.frame, last: Math.max(view.frame, view.last) }),
  "]": () => changeView({ first: Math.min(view.frame, view.first), last: view.frame }),
};
