// The table of call sites, and the details that open under each.

/**
 * @typedef {object} Column
 * @property {string} title
 * @property {boolean} isNumber
 * @property {(left: Site, right: Site) => number} compare
 * @property {(site: Site) => Node | string} cell
 */

const SITES_A_PAGE = 100;

/** @param {number} total */
const perFrame = total => total / (report.summary.frames || 1);

/** @type {(title: string, key: (site: Site) => string, cell: Column["cell"]) => Column} */
const textColumn = (title, key, cell) =>
  ({ title, cell, isNumber: false, compare: (left, right) => key(left).localeCompare(key(right)) });

/** @type {(title: string, key: (site: Site) => number, words: (value: number, site: Site) => string) => Column} */
const numberColumn = (title, key, words) =>
  ({ title, cell: site => words(key(site), site), isNumber: true, compare: (left, right) => key(left) - key(right) });

const columns = [
  textColumn("Call site", nameOf, site => element("span", { className: "code", title: `${nameOf(site)} ${contextOf(site)}` },
    nameOf(site), text("span", "hint", contextOf(site)))),
  numberColumn("Allocs", site => perFrame(site.allocs), threeDigits),
  numberColumn("Bytes", site => perFrame(site.bytes), bytes),
  numberColumn("Time", site => perFrame(site.allocator_ns), duration),
  numberColumn("In start-up", site => site.startup_allocs, whole),
  numberColumn("Sizes", site => site.max_size, (most, site) => site.allocs ? range(site.min_size, most, bytes) : "–"),
  numberColumn("Die in frame", site => site.died_in_frame / (site.blocks || 1),
    (_, site) => site.blocks ? percent(site.died_in_frame, site.blocks) : "–"),
  textColumn("Advice", site => site.advice.action, ({ advice }) => text("span", "",
    text("span", `advice ${advice.kind}`, advice.action), text("span", "warning", advice.exceptions.length ? "beware" : ""))),
];

const view = { column: columns[1], isDescending: true, isDriver: false, limit: SITES_A_PAGE, open: new Set() };

/** @param {string} title @param {{label: string, count: number}[]} bars */
function histogram(title, bars) {
  const all = bars.reduce((sum, bar) => sum + bar.count, 0);
  return text("div", "", text("h3", "", all > 0 ? title : ""),
    ...bars.filter(bar => bar.count > 0).map(bar => shareRow("div", text("span", "", bar.label), bar.count, all)));
}

/** @param {Stack} stack @param {number} rank */
function stackDetails(stack, rank) {
  const calls = stack.calls.map((call, depth) => {
    const role = ["wrapper", "chosen", ""][1 + Math.sign(depth - stack.site_depth)];
    return text("li", `code ${role}`,
      text("b", "", nameOf(call)), ` ${call.line ? `${call.file}:${call.line}` : sourceOf(call)}`);
  });
  const title = `${countOf(stack.allocs, "allocation")}, and ${whole(stack.startup_allocs)} in the start-up`;
  return element("details", { open: rank === 0 }, text("summary", "", title), text("ol", "", ...calls));
}

/** @param {Site} site */
function detailsRow({ advice, sizes, lifetimes, never_freed: neverFreed, stacks }) {
  const freed = lifetimes.map(({ min, max, count }) =>
    ({ label: max === 0 ? "their own frame" : `${range(min, max, whole)} later`, count }));
  const facts = text("div", "facts",
    text("div", "verdict", text("h3", "", `Advice: ${advice.action}`), text("p", "", `${advice.evidence}.`),
      ...advice.exceptions.map(exception => text("p", "bad", `Beware: ${exception}.`)),
      text("p", "", advice.saving ? `Saves ${advice.saving}.` : "")),
    histogram("Sizes", sizes.map(({ min, max, count }) => ({ label: range(min, max, bytes), count }))),
    histogram("Freed in which frame", [...freed, { label: "outlived the last", count: neverFreed }]),
    text("div", "stacks", text("h3", "", "Busiest stacks"), ...stacks.map(stackDetails)));
  return text("tr", "details", element("td", { colSpan: columns.length }, facts));
}

/** @param {Site} site */
function siteRow(site) {
  const row = text("tr", "site", ...columns.map(column => text("td", column.isNumber ? "number" : "", column.cell(site))));
  row.tabIndex = 0;
  row.ariaExpanded = String(view.open.has(site));
  row.onclick = () => {
    if (view.open.delete(site)) {
      row.nextSibling?.remove();
    } else {
      view.open.add(site);
      row.after(detailsRow(site));
    }
    row.ariaExpanded = String(view.open.has(site));
  };
  row.onkeydown = event => { if (event.key === "Enter") row.click(); };
  return row;
}

function shownSites() {
  const wanted = inputById("filter").value.trim().toLowerCase();
  const sign = view.isDescending ? -1 : 1;
  return report.sites
    .filter(site => site.driver === view.isDriver &&
      [nameOf(site), contextOf(site), site.file, site.module].join(" ").toLowerCase().includes(wanted))
    .sort((left, right) => sign * view.column.compare(left, right));
}

/** @param {Partial<typeof view>} change */
function changeView(change) {
  Object.assign(view, change);
  const shown = shownSites();
  byId("site-rows").replaceChildren(...shown.slice(0, view.limit)
    .flatMap(site => view.open.has(site) ? [siteRow(site), detailsRow(site)] : [siteRow(site)]));
  const order = view.isDescending ? "descending" : "ascending";
  columns.forEach((column, i) => { byId("site-titles").children[i].ariaSort = column === view.column ? order : null; });
  byId("show-game").ariaPressed = String(!view.isDriver);
  byId("show-driver").ariaPressed = String(view.isDriver);
  byId("more-sites").hidden = shown.length <= view.limit;
  byId("more-sites").textContent = `Show more of ${whole(shown.length)}`;
}

/** @param {Site} site */
function revealSite(site) {
  inputById("filter").value = "";
  Object.assign(view, { isDriver: site.driver, open: new Set([site]) });
  const position = shownSites().indexOf(site);
  changeView({ limit: Math.max(view.limit, position + 1) });
  const row = /** @type {HTMLElement} */ (byId("site-rows").children[position]);
  row.focus({ preventScroll: true });
  row.scrollIntoView({ block: "center" });
}

function drawSites() {
  byId("site-titles").append(...columns.map(column => {
    const onclick = () => changeView({ column, isDescending: column === view.column ? !view.isDescending : column.isNumber });
    return text("th", column.isNumber ? "number" : "", element("button", { onclick }, column.title));
  }));
  for (const isDriver of [false, true]) {
    const allocs = report.sites.reduce((sum, site) => sum + (site.driver === isDriver ? site.allocs : 0), 0);
    const button = byId(isDriver ? "show-driver" : "show-game");
    button.textContent = `${isDriver ? "Graphics driver" : "Game"}: ${threeDigits(perFrame(allocs))} a frame`;
    button.onclick = () => changeView({ isDriver });
  }
  byId("filter").oninput = () => changeView({});
  byId("more-sites").onclick = () => changeView({ limit: view.limit * 2 });
  changeView({});
}
