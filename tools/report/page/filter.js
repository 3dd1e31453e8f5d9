// Which call sites a filter means.

/** @param {string} path */
const plainPath = path => path.toLowerCase().replaceAll("\\", "/");

/**
 * The sites at a path as an editor or a compiler gives it, such as `C:\game\src\map.c(42)` or `../src/map.c:42:7`.
 * It may be of another checkout, so the sites that share the longest end of it are meant.
 * @param {Site[]} sites @param {string} typed
 */
function sitesAtPath(sites, typed) {
  const [, path, line] = /^(.*?)(?:[:(](\d+)(?:[:,]\d+)?\)?:?)?$/s.exec(typed) ?? [];
  const onLine = sites.filter(site => !line || site.line === Number(line));
  for (const parts = path.split("/"); parts.length > 0; parts.shift()) {
    const end = `/${parts.join("/")}`;
    const found = onLine.filter(site => `/${plainPath(site.file ?? site.module)}`.endsWith(end));
    if (found.length > 0) return found;
  }
  return [];
}

/** @param {Site[]} sites @param {string} filter */
function matchingSites(sites, filter) {
  const typed = plainPath(filter).trim().replace(/^["'`](.*)["'`]$/s, "$1");
  if (!typed) return sites;
  const atPath = /[./]/.test(typed) ? sitesAtPath(sites, typed) : [];
  return atPath.length > 0 ? atPath : sites.filter(site =>
    plainPath([nameOf(site), sourceOf(site), contextOf(site), site.file, site.module].join("\n")).includes(typed));
}
