// The chooser of allocators, the budget tree and markers.
import { eventually, reading } from "./reader.js";

const BOLD = "<b>pool*</b>";

async function useChooser({ page, sees, seesRange, button, press }) {
  await sees("#allocator option", ["the general heap", BOLD, "level"]);
  await sees(".site .name", ["draw", "parse"]);
  await button("Burst", "#sites").click();
  await sees(".site:first-child td:nth-child(3)", "200");
  await page.locator("#crowded button").click();
  await sees("#crowded button", /^30: 210 (parse|load_level)$/);
  await sees("#frame-cause", /210 allocations, 100% of the extra ones .* Marker: level 2$/);
  await sees("#budget-rows .share", ["level 1 MiB", `${BOLD} Peak 50 of 64 (78.1%) 4 KiB`, "circle 64 B"]);
  await sees("#markers option", ["Markers", "<img src=x> (frame 10)", "level 2 (frame 30)"]);
  await page.focus("#markers");
  await press("ArrowDown");
  await seesRange(10, 29);

  await page.focus("#allocator");
  await Promise.all([page.waitForEvent("load"), press("ArrowDown")]);
  await sees(".site .name", ["spawn"]);
  await seesRange(10, 29);
  await sees("#left-behind", /1\.25 KiB in 20 blocks spawn/);
  await sees("#cards h3", ["Frame time", "Allocations", "Bytes", "Live bytes", "Page faults"]); // its blocks were not timed
  await eventually(() => page.locator("#allocator:focus").count(), 1);

  await Promise.all([page.waitForEvent("load"), button("level", "#budgets").click()]);
  await sees(".site .name", ["read_map"]);
  await sees("#flame", "Nothing was allocated.");
}

async function checkPattern({ sees }) {
  await sees("#allocator option", ["lev*", "the general heap", BOLD, "level"]);
  await sees("#link-problem", /allocator=4/);
  await sees(".site .name", ["read_map"]);
}

export function allocatorTests() {
  reading("each allocator has every view, and a marker its frames", "engine.html", useChooser);
  reading("--allocator is the first choice", "level.html#allocator=4", checkPattern);
}
