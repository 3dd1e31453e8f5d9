// The table of call sites.

const SITES_A_PAGE = 30;
let siteLimit = SITES_A_PAGE;

/** @param {number} total */
const perFrame = total => total / (report.summary.frames || 1);

/** @type {(id: string, title: string, key: (site: Site) => string, cell: Column["cell"]) => Column} */
const textColumn = (id, title, key, cell) =>
  ({ id, title, cell, isNumber: false, compare: (left, right) => key(left).localeCompare(key(right)) });

/** @type {(id: string, title: string, key: (site: Site) => number, words: (value: number, site: Site) => string) => Column} */
const numberColumn = (id, title, key, words) =>
  ({ id, title, cell: site => words(key(site), site), isNumber: true, compare: (left, right) => key(left) - key(right) });

const columns = [
  textColumn("name", "Call site", nameOf, site => {
    const cell = namedPlace(nameOf(site), sourceOf(site), () => {}); // the row takes the click
    cell.append(element("span", { className: "context", title: contextOf(site) }, contextOf(site)));
    return cell;
  }),
  numberColumn("allocs", "Allocs", site => perFrame(site.allocs), threeDigits),
  numberColumn("burst", "Burst", site => site.burst?.worst ?? 0, worst => worst ? whole(worst) : "–"),
  numberColumn("bytes", "Bytes", site => perFrame(site.bytes), bytes),
  numberColumn("time", "Time", site => perFrame(site.allocator_ns), ns => report.has_allocator_time ? duration(ns) : "–"),
  numberColumn("peak", "At the peak", site => site.bytes_at_peak, bytes),
  numberColumn("startup", "In start-up", site => site.startup_allocs, whole),
  numberColumn("sizes", "Sizes", site => site.max_size, (most, site) => site.allocs ? range(site.min_size, most, bytes) : "–"),
  numberColumn("die", "Die in frame", site => site.died_in_frame / (site.blocks || 1),
    (_, site) => site.blocks ? percent(site.died_in_frame, site.blocks) : "–"),
  textColumn("advice", "Advice", site => site.advice.action, ({ advice }) => text("span", "",
    text("span", `advice ${advice.kind}`, advice.action), " ", text("span", "warning", advice.exceptions.length ? "beware" : ""))),
];

/** @param {Site} site */
const ownerOf = site => site.driver ? "driver" : "game";
const openSites = () => numbersIn(view.site).map(index => report.sites[index]);

/** @type {Map<Site, HTMLElement>} */
const siteRows = new Map();

/** @param {Site} site */
function siteRow(site) {
  const row = text("tr", "site", ...columns.map(({ title, isNumber, cell }) => {
    const node = text("td", isNumber ? "number" : "", cell(site));
    node.dataset.title = title;
    return node;
  }));
  row.onclick = () => {
    const open = new Set(numbersIn(view.site)), index = report.sites.indexOf(site);
    if (!open.delete(index)) open.add(index);
    changeView({ site: [...open].join(".") });
  };
  siteRows.set(site, row);
  return row;
}

/** Leaves the rows themselves, so that the focus stays where it is. */
function showDetails() {
  const open = openSites();
  for (const [site, row] of siteRows) {
    const isOpen = open.includes(site);
    if (row.classList.contains("open") !== isOpen) {
      if (isOpen) row.after(detailsRow(site));
      else row.nextSibling?.remove();
    }
    row.classList.toggle("open", isOpen);
    row.querySelector("button")?.setAttribute("aria-expanded", String(isOpen));
  }
}

/** @param {number} elsewhere - how many of the other owner's sites match */
function noSitesWords(elsewhere) {
  const [own, other] = view.owner === "game" ? ["game", "graphics driver"] : ["graphics driver", "game"];
  if (!view.filter.trim()) return `The ${own} has no call sites.`;
  return `No call site of the ${own} matches “${view.filter.trim()}”.` + (elsewhere ? ` The ${other} has ${whole(elsewhere)}.` : "");
}

function showSites() {
  const sorted = columns.find(({ id }) => id === view.sort) ?? columns[1], sign = view.order === "descending" ? -1 : 1;
  const matching = matchingSites(report.sites, view.filter), open = openSites();
  const listed = matching.filter(site => ownerOf(site) === view.owner).sort((left, right) => sign * sorted.compare(left, right));
  const shown = listed.filter((site, i) => i < siteLimit || open.includes(site));
  siteRows.clear();
  byId("site-rows").replaceChildren(...shown.map(siteRow));
  showDetails();
  columns.forEach((column, i) => { byId("site-titles").children[i].ariaSort = column === sorted ? view.order : null; });
  inputById("filter").value = view.filter;
  byId("no-sites").textContent = listed.length ? "" : noSitesWords(matching.length);
  byId("more-sites").hidden = shown.length === listed.length;
  byId("more-sites").textContent = `Show more of ${whole(listed.length)}`;
}

/** @param {Site | undefined} site */
function goToSite(site) {
  const row = site && siteRows.get(site);
  row?.querySelector("button")?.focus({ preventScroll: true });
  row?.scrollIntoView({ block: "start" });
}

/** A site's name, which opens it in the table. @param {number} index */
function siteLink(index) {
  const site = report.sites[index];
  const link = namedPlace((site.driver ? "driver: " : "") + nameOf(site), sourceOf(site), () => {
    changeView({ site: String(index), filter: "", owner: ownerOf(site) });
    goToSite(site);
  });
  if (site.under) link.append(element("span", { className: "context", title: site.under }, `under ${site.under}`));
  return link;
}

function drawSites() {
  byId("site-titles").append(...columns.map(({ id, title, isNumber }) => text("th", isNumber ? "number" : "", button("", () => {
    const isDescending = id === view.sort ? view.order === "ascending" : isNumber;
    changeView({ sort: id, order: isDescending ? "descending" : "ascending" });
  }, title))));
  /** @param {View["owner"]} owner */
  const rate = owner => threeDigits(perFrame(report.sites.reduce((sum, site) => sum + (ownerOf(site) === owner ? site.allocs : 0), 0)));
  addSwitch(byId("owners"), "owner", [["game", `Game: ${rate("game")} a frame`], ["driver", `Graphics driver: ${rate("driver")} a frame`]]);
  byId("filter").oninput = () => changeView({ filter: inputById("filter").value });
  byId("more-sites").onclick = () => {
    siteLimit *= 3;
    showSites();
  };
  watch(["filter", "owner", "sort", "order"], showSites);
  watch(["site"], () => openSites().every(site => siteRows.has(site)) ? showDetails() : showSites());
}
