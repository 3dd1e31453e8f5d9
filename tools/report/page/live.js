// Live memory: who holds it, and what the frames in view left behind.

const HOLDERS_A_PAGE = 6;

/**
 * A list of the few largest, with a button for more.
 * @param {Holder[]} holders - the largest first @param {number} all - what a full bar stands for @param {string} none
 */
function holderList(holders, all, none) {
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
  return holders.length ? text("div", "holders", rows, more) : text("p", "hint", none);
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
    holderList(holders, size, ""));
}

function showBetweenFrames() {
  const frames = framesWords(spannedRange()), { blocks, kept, grown } = past;
  showChange("left-behind", `Allocated in ${frames}, and still live at the end`,
    sumBySite((row, _, isNew) => isNew ? kept[row] + grown[row] : 0), sumBySite((row, _, isNew) => isNew ? blocks[row] : 0));
  showChange("freed", `Allocated earlier, and freed in ${frames}`,
    sumBySite((row, isInRange, isNew) => isInRange && !isNew ? -kept[row] : 0),
    sumBySite((row, isInRange, isNew) => isInRange && !isNew ? -blocks[row] : 0));
}

function drawLiveMemory() {
  watch(["first", "last"], showBetweenFrames);
}
