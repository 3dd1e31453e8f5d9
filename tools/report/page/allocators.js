// The program's own neap allocators, against their capacity.

const CHARTED_ALLOCATORS = 24;

/** @param {Allocator} allocator */
function usedByFrame({ frames, used }) {
  /** @type {Strip["values"]} */
  const values = report.frames.map(() => null);
  frames.forEach((frame, i) => { values[frame] = Math.max(values[frame] ?? 0, used[i]); }); // some share a name
  return values;
}

/** @param {Allocator} allocator */
const unitWords = ({ unit }) => unit === "bytes" ? bytes : whole;

/** @param {Allocator} allocator */
function peakOf(allocator) {
  const { peak, capacity } = allocator, words = unitWords(allocator);
  return `Peak ${words(peak)} of ${words(capacity)} (${percent(peak, capacity)})`;
}

/** What it could not hold, and what would have held that; empty if it held all. @param {Allocator} allocator */
function shortfallOf(allocator) {
  const { refusals, overflows, evictions, wanted, peak, overflow_peak: overflowPeak } = allocator, words = unitWords(allocator);
  const losses = [
    refusals && countOf(refusals, "refusal"), evictions && countOf(evictions, "eviction"),
    overflows && countOf(overflows, "overflow") + (overflowPeak ? ` of up to ${words(overflowPeak)} at once` : ""),
  ].filter(Boolean).join(", ");
  return [wanted > peak && `Wanted ${words(wanted)}`, losses].filter(Boolean).join(": ");
}

function drawAllocators() {
  const fullestFirst = [...report.allocators].sort((left, right) =>
    right.refusals - left.refusals || right.overflows - left.overflows ||
    right.peak * left.capacity - left.peak * right.capacity);
  const cards = fullestFirst.map(() => text("div", "allocator"));
  byId("allocators").hidden = cards.length === 0;
  byId("allocator-list").append(...cards); // all first, so that each has its final width
  followKeys(byId("allocator-list"), chartKeys);
  fullestFirst.forEach((allocator, i) => {
    const { name, capacity } = allocator, words = unitWords(allocator);
    if (i < CHARTED_ALLOCATORS)
      addChart(cards[i], { title: name, tint: "ring", values: usedByFrame(allocator), words, hasFrameAxis: true, limit: capacity });
    else
      cards[i].append(text("h3", "", name));
    cards[i].append(text("p", "hint", peakOf(allocator)), text("p", "hint bad", shortfallOf(allocator)));
  });
}
