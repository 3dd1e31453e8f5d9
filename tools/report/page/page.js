// Unpacks the data, and draws the page. embed_page.cmake joins the scripts, with this one last.

/** @param {string} base64 - of gzipped JSON @returns {Promise<PageData>} */
function unpack(base64) {
  const binary = atob(base64), packed = new Uint8Array(binary.length);
  for (let i = 0; i < packed.length; i++) packed[i] = binary.charCodeAt(i);
  return new Response(new Blob([packed]).stream().pipeThrough(new DecompressionStream("gzip"))).json();
}

/** The URL's fragment holds the view, so these are buttons and not links. */
function drawNavigation() {
  for (const section of document.querySelectorAll("section[aria-label]")) {
    if (!(section instanceof HTMLElement) || section.closest("[hidden]")) continue;
    section.tabIndex = -1;
    byId("sections").append(button("link", () => {
      section.focus({ preventScroll: true });
      section.scrollIntoView();
    }, section.ariaLabel ?? ""));
  }
}

async function drawPage() {
  ({ choices, report, history: past } = await unpack(packedReports[shownAllocator]));
  view = viewFromUrl();
  byId("content").hidden = false;
  drawHeading();
  drawChooser();
  drawVerdict();
  byId("figures").hidden = report.summary.frames === 0;
  byId("frames").hidden = report.frames.length === 0;
  if (report.summary.frames > 0) drawSummary();
  if (report.frames.length > 0) {
    drawTimeline();
    drawAllocators();
    drawFrame();
    watch(["frame", "first", "last"], redrawCharts);
    matchMedia("(prefers-color-scheme: dark)").onchange = redrawCharts;
  }
  drawFlame();
  drawLiveMemory();
  drawFaults();
  drawBudgets();
  drawSites();
  drawNavigation();
  const [arrival] = /** @type {PerformanceNavigationTiming[]} */ (performance.getEntriesByType("navigation"));
  if (arrival?.type !== "reload") goToSite(openSites().at(-1)); // after a reload, the browser keeps the place
  onhashchange = () => allocatorInUrl() === shownAllocator ? changeView(viewFromUrl()) : location.reload();
}

drawPage().then(() => byId("status").remove(), error => {
  byId("status").textContent = `This page cannot show its report. The file may be cut short, or the browser from before 2023. ${error}`;
});
