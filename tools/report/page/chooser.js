// Whose blocks the page shows. It holds a report for each allocator, and unpacks only the chosen one.

/** @type {PageData["choices"]} */
let choices;
const packedReports = byId("data").textContent.split("\n");

function allocatorInUrl() {
  const index = Number(new URLSearchParams(location.hash.slice(1)).get("allocator"));
  return Number.isInteger(index) && index >= 0 && index < packedReports.length ? index : 0;
}

const shownAllocator = allocatorInUrl();

/** Keeps the frames, and drops what is numbered by the report. @param {number} allocator */
function chooseAllocator(allocator) {
  view = { ...view, allocator, site: "", focus: "" };
  writeUrl();
  location.reload();
}

function drawChooser() {
  const chooser = /** @type {HTMLSelectElement} */ (byId("allocator"));
  const leftOut = report.traced.filter(({ name, allocs }) => allocs > 0 && !choices.includes(name));
  byId("chooser").hidden = choices.length === 1 && choices[0] === null;
  chooser.append(...choices.map(name => new Option(name ?? "the general heap")),
    leftOut.length ? element("option", { disabled: true }, `${whole(leftOut.length)} more need --allocator`) : "");
  chooser.selectedIndex = shownAllocator;
  chooser.onchange = () => {
    history.replaceState({ wasChoosing: true }, "");
    chooseAllocator(chooser.selectedIndex);
  };
  if (history.state?.wasChoosing) chooser.focus(); // so that the arrow keys go on from here
}
