// What each stack did in a range of frames, from the rows that analysis/history.h describes.

/** @type {PackedHistory} */
let past;

/** The least range of whole spans that holds the frames in view. A long trace has several frames to a span. */
function spannedRange() {
  /** @param {number} frame */
  const start = frame => report.startup.frames + Math.floor((frame - report.startup.frames) / past.span) * past.span;
  return { first: Math.max(start(view.first), 0), last: Math.min(start(view.last) + past.span - 1, lastFrame()) };
}

/**
 * For each stack, the sum of a figure over its rows up to the end of the range.
 * @param {(row: number, isInRange: boolean, isBornInRange: boolean) => number} figure
 */
function sumByStack(figure) {
  const { first, last } = spannedRange(), { frame_steps: frameSteps, stack_steps: stackSteps, ages } = past;
  const sums = new Float64Array(past.stack_sites.length);
  for (let row = 0, frame = 0, stack = 0; row < ages.length; row++) {
    frame += frameSteps[row];
    stack += stackSteps[row];
    if (frame > last) break;
    sums[stack] += figure(row, frame >= first, frame - ages[row] >= first);
  }
  return sums;
}

/** @type {Record<View["by"], {title: string, words: Words, none: string, figure: Parameters<typeof sumByStack>[0]}>} */
const measures = {
  allocs: { title: "Allocations", words: whole, none: "Nothing was allocated.", figure: (row, isInRange) => isInRange ? past.allocs[row] : 0 },
  bytes: { title: "Bytes", words: bytes, none: "No byte was allocated.", figure: (row, isInRange) => isInRange ? past.bytes[row] : 0 },
  time: { title: "Time", words: duration, none: "No time was measured.", figure: (row, isInRange) => isInRange ? past.ns[row] : 0 },
  live: { title: "Live bytes", words: bytes, none: "No byte is live.", figure: row => past.kept[row] + past.grown[row] },
};

/**
 * The call paths of all stacks, end to end: that of stack `s` is from `starts[s]` up to `starts[s + 1]`.
 * @returns {Paths}
 */
function unpackPaths() {
  const { parent_steps: parentSteps, node_functions: nodeFunctions, leaf_steps: leafSteps } = past;
  const depths = new Int32Array(parentSteps.length + 1), starts = new Int32Array(leafSteps.length + 1);
  parentSteps.forEach((step, i) => { depths[i + 1] = depths[i + 1 - step] + 1; });
  for (let stack = 0, leaf = 0; stack < leafSteps.length; stack++)
    starts[stack + 1] = starts[stack] + depths[leaf += leafSteps[stack]];

  const functions = new Int32Array(starts[leafSteps.length]);
  for (let stack = 0, leaf = 0; stack < leafSteps.length; stack++)
    for (let node = leaf += leafSteps[stack], at = starts[stack + 1]; node > 0; node -= parentSteps[node - 1])
      functions[--at] = nodeFunctions[node - 1];
  return { starts, functions };
}
