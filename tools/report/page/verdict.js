// The verdict: what the heap costs, the next step, and the frames and sites that stand out.

/** @param {string[]} lines */
const codeLines = lines => lines.length ? text("pre", "code", lines.join("\n")) : "";

/** A sentence in which each "frame 12" links to that frame. @param {string} sentence */
const withFrameLinks = sentence => sentence.split(/(?<= )(frame \d+(?:,\d{3})*)\b/).map((part, i) => {
  const frame = i % 2 === 1 ? parseFrame(part.slice("frame".length)) : null;
  return frame === null ? part : frameLink(frame, part);
});

function sharedArena() {
  const arena = report.shared_arena;
  if (!arena) return "";
  const sharers = arena.sites.map(index => {
    const size = perFrame(report.sites[index].allocs);
    return { label: () => siteLink(index), size, figure: threeDigits(size), detail: "allocations a frame" };
  });
  return text("details", "", text("summary", "", `${arena.summary}.`),
    text("div", "lists", holderList(sharers, arena.saved_allocs), codeLines(arena.code)));
}

function drawVerdict() {
  const { verdict } = report;
  byId("verdict").hidden = !verdict;
  if (verdict)
    byId("verdict").append(text("p", "cost", ...withFrameLinks(verdict.cost)),
      text("p", "", text("b", "", "Next: "), ...withFrameLinks(verdict.action)), codeLines(verdict.code), sharedArena());
}

/** Why the report lists the chosen frame as slow or crowded, and the caller that accounts for that. */
function oddFrameNotes() {
  const listed = [...report.slowest, ...report.crowded].filter(({ frame }) => frame === view.frame);
  return [...new Set(listed.map(({ explanation }) => explanation))].map(sentence => text("p", "hint", sentence));
}
