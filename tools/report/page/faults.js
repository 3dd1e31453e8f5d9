// Where page faults happen.

/** What touched the pages, and whose they were. @param {FaultPlace} fault */
function faultLabel({ kind, at, block, site, label }) {
  if (!at) return text("span", "hint", label);
  const toucher = namedPlace(nameOf(at), sourceOf(at));
  if (kind === "allocator") return text("span", "phrase", text("span", "hint", "inside the allocator, for"), toucher);
  if (!block) return text("span", "phrase", toucher, text("span", "hint", "outside the heap's blocks"));
  return text("span", "phrase", toucher, text("span", "hint", "in blocks from"),
    site === null ? namedPlace(nameOf(block), sourceOf(block)) : siteLink(site));
}

/** @param {Frame} frame */
function frameFaultRows({ faults = [], page_faults: all }) {
  const places = report.faults;
  if (!places || faults.length === 0) return [];
  return [text("h3", "", "Page faults"), ...faults.map(([index, count]) => shareRow(faultLabel(places[index]), whole(count), count, all))];
}

function drawFaults() {
  const { faults, summary: { page_faults: { total } } } = report;
  byId("faults").hidden = total === 0;
  byId("fault-total").textContent = `${whole(total)} after the start-up`;
  byId("faults").append(faults === null
    ? text("p", "hint", "This trace does not say where they happen. neap record adds that where the system lets it.")
    : holderList(faults.map(fault =>
      ({ label: () => faultLabel(fault), size: fault.count, figure: whole(fault.count), detail: `in ${countOf(fault.frames, "frame")}` })), total));
}
