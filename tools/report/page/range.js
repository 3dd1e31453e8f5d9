// Moves the chosen frame, and the range of frames that is in view.

/** @type {(value: number, least: number, most: number) => number} */
const clamp = (value, least, most) => Math.min(Math.max(value, least), most);
const framesInView = () => view.last - view.first + 1;
/** @param {number} frame */
const isInView = frame => frame >= view.first && frame <= view.last;

/** The start-up would dwarf the rest, so a range reaches into it only once the reader has gone there. */
const leftEdge = () => Math.min(view.first, view.frame) < firstPlayedFrame() ? 0 : firstPlayedFrame();

/** The nearest range to `count` frames from `from` that exists. @param {number} from @param {number} count */
function fitRange(from, count, edge = leftEdge()) {
  const length = clamp(Math.round(count), 1, lastFrame() - edge + 1);
  const first = clamp(Math.round(from), edge, lastFrame() - length + 1);
  return { first, last: first + length - 1 };
}

/** Brings it into view too. @param {number} frame */
function chooseFrame(frame) {
  const count = framesInView(), edge = frame < firstPlayedFrame() ? 0 : leftEdge();
  const showsAll = view.first <= firstPlayedFrame() && view.last === lastFrame();
  const moved = showsAll ? { first: edge } : fitRange(frame - (count - 1) / 2, count, edge);
  refuseFrame("");
  changeView({ frame, ...isInView(frame) ? {} : moved });
}

/** @param {number} step */
const stepFrame = step => chooseFrame(clamp(view.frame + step, 0, lastFrame()));
/** @param {number} step */
const pan = step => changeView(fitRange(view.first + step, framesInView()));
const showAll = () => changeView({ first: leftEdge(), last: lastFrame() });

/** Zooms about the chosen frame, or about the middle if that is out of view. @param {number} factor - over 1 zooms out */
function zoomBy(factor) {
  const middle = isInView(view.frame) ? view.frame : (view.first + view.last) / 2, count = Math.round(framesInView() * factor);
  const around = fitRange(middle - (count - 1) / 2, count);
  changeView(factor < 1 ? around : { first: Math.min(around.first, view.first), last: Math.max(around.last, view.last) });
}

/** @param {{first: number, last: number}} frames */
const framesWords = ({ first, last }) => first === last ? `frame ${whole(first)}` : `frames ${whole(first)} to ${whole(last)}`;
