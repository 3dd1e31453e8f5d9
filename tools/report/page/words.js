// Numbers and names, in the words that the terminal's report has for them.

/** @type {Words} */
const whole = new Intl.NumberFormat("en-US", { maximumFractionDigits: 0 }).format;
/** @type {Words} */
const threeDigits = value => value >= 100 ? whole(value) : String(Number(value.toPrecision(value < 1 ? 2 : 3)));

/** @type {(value: number, step: number, units: string[]) => string} */
const scaled = (value, step, [unit, ...larger]) =>
  value >= step && larger.length ? scaled(value / step, step, larger) : `${threeDigits(value)} ${unit}`;
/** @type {Words} */
const bytes = value => scaled(value, 1024, ["B", "KiB", "MiB", "GiB", "TiB"]);
/** @type {Words} */
const duration = ns => scaled(ns, 1000, ["ns", "us", "ms", "s"]);

/** Rounded down, so that 100% is all. @type {(part: number, all: number) => string} */
const percent = (part, all) => `${Math.floor(1000 * part / (all || 1)) / 10}%`;
/** @type {(value: number, noun: string) => string} */
const countOf = (value, noun) => `${whole(value)} ${noun}${value === 1 ? "" : "s"}`;
/** @type {(low: number, high: number, words: Words) => string} */
const range = (low, high, words) => low === high ? words(low) : `${words(low)} – ${words(high)}`;

/** @param {string} path */
const baseName = path => path.slice(path.lastIndexOf("/") + 1);
/** @param {Call} call */
const addressOf = call => `${baseName(call.module)}+0x${call.offset.toString(16)}`;
/** @param {Call} call */
const nameOf = call => call.function ?? addressOf(call);

/** Empty where it would repeat the name. @param {Call} call */
function sourceOf(call) {
  if (call.file) return baseName(call.file) + (call.line ? `:${call.line}` : "");
  return call.function && call.module ? addressOf(call) : "";
}

/** What tells a site from others of its name and place. @param {Site} site */
const contextOf = site => [site.under && `under ${site.under}`, site.via && `via ${site.via}`].filter(Boolean).join(" · ");
