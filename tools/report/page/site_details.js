// What opens under a call site: its advice, sizes, lifetimes and stacks.

/** @param {string} title @param {{label: string, count: number}[]} bars */
function histogram(title, bars) {
  const all = bars.reduce((sum, bar) => sum + bar.count, 0);
  return text("div", "", text("h3", "", all > 0 ? title : ""),
    ...bars.filter(bar => bar.count > 0).map(bar => shareRow(text("span", "", bar.label), whole(bar.count), bar.count, all)));
}

/** @param {Call} call */
const wholeSourceOf = call => call.line ? `${call.file}:${call.line}` : sourceOf(call);

/**
 * It opens at the game's own line. The calls in wrappers and libraries below that are folded.
 * @param {Stack} stack @param {number} rank @param {Call | null} ownCall - where the site is in a library
 */
function stackDetails(stack, rank, ownCall) {
  const own = Math.max(stack.site_depth, stack.calls.findIndex(call =>
    call.module === ownCall?.module && call.offset === ownCall.offset && call.function === ownCall.function));
  const calls = stack.calls.map((call, depth) => text("li", depth === own ? "chosen" : "", namedPlace(nameOf(call), wholeSourceOf(call))));
  const inner = calls.splice(0, own);
  const title = `${countOf(stack.allocs, "allocation")}, and ${whole(stack.startup_allocs)} in the start-up`;
  return element("details", { open: rank === 0 }, text("summary", "", title),
    inner.length ? text("details", "inner", text("summary", "", `${countOf(inner.length, "call")} nearer the heap`), text("ol", "", ...inner)) : "",
    element("ol", { tabIndex: 0 }, ...calls));
}

/** @param {Site} site */
function copyablePlace(site) {
  const source = place(wholeSourceOf(site) || addressOf(site));
  const copy = button("", () => {
    getSelection()?.selectAllChildren(source);
    // A page from a plain http server has no navigator.clipboard.
    const isCopied = document.execCommand("copy");
    copy.textContent = isCopied ? "Copied" : "Selected";
  }, "Copy");
  return text("div", "whole-name", text("p", "code", nameOf(site)), text("p", "code", source, " ", copy));
}

/** @param {Site} site */
function detailsRow(site) {
  const { advice, burst, own_call: ownCall, sizes, lifetimes, never_freed: neverFreed, stacks } = site;
  const freed = lifetimes.map(({ min, max, count }) =>
    ({ label: max === 0 ? "their own frame" : `${range(min, max, whole)} later`, count }));
  const facts = text("div", "facts",
    text("div", "findings", copyablePlace(site),
      text("div", "counsel", text("h3", "", `Advice: ${advice.action}`), text("p", "", `${advice.evidence}.`),
        ...advice.exceptions.map(exception => text("p", "bad", `Beware: ${exception}.`)),
        text("p", "", advice.saving ? `Saves ${advice.saving}.` : ""),
        burst ? text("p", "", advice.kind === "burst" ? "" : `${burst.summary}. `, "Its worst is ",
          frameLink(burst.worst_frame, `frame ${whole(burst.worst_frame)}`), ".") : "",
        ownCall ? text("p", "phrase", "Your call is", namedPlace(nameOf(ownCall), wholeSourceOf(ownCall))) : "",
        codeLines(advice.code)),
      histogram("Sizes", sizes.map(({ min, max, count }) => ({ label: range(min, max, bytes), count }))),
      histogram("Freed in which frame", [...freed, { label: "outlived the last", count: neverFreed }])),
    text("div", "stacks", text("h3", "", "Busiest stacks"), ...stacks.map((stack, rank) => stackDetails(stack, rank, ownCall))));
  return text("tr", "details", element("td", { colSpan: columns.length }, facts));
}
