// Live memory: who holds it, and what the frames in view left behind.

const HOLDERS_A_PAGE = 6;

/**
 * A list of the few largest, with a button for more.
 * @param {Holder[]} holders - the largest first @param {number} all - what a full bar stands for
 */
function holderList(holders, all) {
  let shown = 0;
  const rows = text("div", ""), more = button("link", () => showMore(2 * shown));
  /** @param {number} count */
  const showMore = count => {
    rows.append(...holders.slice(shown, shown += count).map(({ label, size, figure, detail }) =>
      Object.assign(shareRow(label(), figure ?? bytes(size), size, all), { title: detail })));
    more.hidden = shown >= holders.length;
    more.textContent = `${whole(holders.length - shown)} more`;
  };
  showMore(HOLDERS_A_PAGE);
  return text("div", "holders", rows, more);
}

/** @param {Parameters<typeof sumByStack>[0]} figure */
function sumBySite(figure) {
  const sums = new Float64Array(past.sites.length);
  sumByStack(figure).forEach((sum, stack) => { sums[past.stack_sites[stack]] += sum; });
  return sums;
}

/** The table leaves out the start-up's minor sites, so they have a name and no link. @param {number} index */
function pastSiteLabel(index) {
  const [name, source, isDriver, rank] = past.sites[index];
  return rank === null ? namedPlace((isDriver ? "driver: " : "") + name, source) : siteLink(rank);
}

/** @param {string} id @param {string} title @param {Float64Array} sizes @param {Float64Array} counts - both by site */
function showChange(id, title, sizes, counts) {
  const sites = [...counts.keys()].filter(site => counts[site] > 0).sort((left, right) => sizes[right] - sizes[left]);
  const size = sites.reduce((sum, site) => sum + sizes[site], 0), count = sites.reduce((sum, site) => sum + counts[site], 0);
  const holders = sites.map(site => ({ label: () => pastSiteLabel(site), size: sizes[site], detail: countOf(counts[site], "block") }));
  byId(id).replaceChildren(text("h3", "", title), text("p", "", text("b", "", bytes(size)), ` in ${countOf(count, "block")}`),
    holderList(holders, size));
}

function showBetweenFrames() {
  const frames = framesWords(spannedRange()), { blocks, kept, grown } = past;
  showChange("left-behind", `Allocated in ${frames}, and still live at the end`,
    sumBySite((row, _, isNew) => isNew ? kept[row] + grown[row] : 0), sumBySite((row, _, isNew) => isNew ? blocks[row] : 0));
  showChange("freed", `Allocated earlier, and freed in ${frames}`,
    sumBySite((row, isInRange, isNew) => isInRange && !isNew ? -kept[row] : 0),
    sumBySite((row, isInRange, isNew) => isInRange && !isNew ? -blocks[row] : 0));
}

/** @param {{site: number, bytes: number, blocks: number}[]} sites @returns {Holder[]} */
const holdersOf = sites => sites.map(({ site, bytes: size, blocks }) => ({ label: () => siteLink(site), size, detail: countOf(blocks, "block") }));

/** @param {string} title @param {Holding} held @param {(Node | string)[]} when */
const holdingPanel = (title, held, ...when) => text("div", "", text("h3", "", title),
  text("p", "", text("b", "", bytes(held.bytes)), ` in ${countOf(held.blocks, "block")}`, ...when),
  holderList(holdersOf(held.sites), held.bytes));

/** @type {(title: string, reason: string) => HTMLElement} */
const emptyPanel = (title, reason) => text("div", "", text("h3", "", title), text("p", "hint", reason));

/** @param {string} title @param {Holding & {frame: number}} peak */
function peakPanel(title, peak) {
  if (peak.frame < report.frames.length) return holdingPanel(title, peak, ", in ", frameLink(peak.frame, `frame ${whole(peak.frame)}`));
  return holdingPanel(title, peak, report.frames.length > 0 ? ", after the last frame" : "");
}

function growthPanel() {
  const { growth, steady_growth: steady } = report.live, title = "Grows steadily";
  if (!growth || !steady) return emptyPanel(title, "There are too few frames to tell.");
  const change = `In all, live memory ${growth.bytes < 0 ? "shrank" : "grew"} by ${bytes(Math.abs(growth.bytes))} after the start-up.`;
  if (steady.sites.length === 0) return emptyPanel(title, `No site does. ${change}`);
  const holders = steady.sites.map(({ site, bytes_per_frame: size }) => ({ label: () => siteLink(site), size, detail: "a frame" }));
  return text("div", "", text("h3", "", title), text("p", "", text("b", "", bytes(steady.bytes_per_frame)), " a frame"),
    holderList(holders, steady.bytes_per_frame), text("p", "hint", change));
}

function drawLiveMemory() {
  const { peak, run_peak: runPeak, never_freed: neverFreed } = report.live;
  byId("holders").prepend(
    peak ? peakPanel("Peak after the start-up", peak) : "",
    runPeak.bytes > (peak?.bytes ?? -1) ? peakPanel("Peak of the whole run", runPeak) : "",
    growthPanel(),
    neverFreed ? holdingPanel("Never freed", neverFreed, ", at the exit")
      : emptyPanel("Never freed", "This is not known, because these frames do not end with the program's exit."));
  if (report.frames.length > 0) watch(["first", "last"], showBetweenFrames);
}
