// The flame graph, live memory, page faults and the allocators.
import assert from "node:assert/strict";
import { eventually, MARKUP, reading } from "./reader.js";

async function useFlameGraph({ page, sees, button, press, enter }) {
  const seesBox = (name, expected) => eventually(() => page.locator(`#flame g[name=${name}] title`).allTextContents(), expected);
  await seesBox("draw", ["draw: 13,000 (76.1%)"]);
  await enter("#first", "500");
  await enter("#last", "509");
  await sees("#flame-range", "in frames 500 to 509");
  await seesBox("update", ["update: 87 (35.2%)"]);
  await button("Time", "#callers").click();
  await seesBox("explode", ["explode: 7.7 us (31.8%)"]);
  await button("Bytes", "#callers").click();
  await seesBox("remember", ["remember: 10 KiB (10.6%)"]);

  await page.focus("#flame");
  await press("ArrowDown", "ArrowRight", "ArrowDown", "ArrowUp", "ArrowLeft", "Enter");
  await sees("#flame .d3-flame-graph-label", ["all", MARKUP]);
  await sees("#flame-reading", `80 KiB (85.1%) ${MARKUP}`);
  assert.equal(await page.locator("#flame title").last().textContent(), `${MARKUP}: 80 KiB (85.1%)`);
  await press("Escape");
  await seesBox("remember", ["remember: 10 KiB (10.6%)"]);
  await page.locator("#flame g[name=update]").hover();
  await sees("#flame-reading", "10.6 KiB (11.2%) update");

  await button("Live bytes", "#callers").click();
  await button("Bottom-up").click();
  await sees("#flame-range", "at the end of frame 509");
  await page.locator("#flame g[name=read_map]").click();
  await sees("#flame .d3-flame-graph-label", ["all", "read_map", "load", "main"]);
  await enter("#last", "600");
  await sees("#flame .d3-flame-graph-label", ["all", "read_map", "reload", "update", "main"]);
}

async function useLiveMemory({ sees, seesFrame, button, enter }) {
  await sees("#holders > :nth-child(1)", /^Peak after the start-up 3\.59 MiB in 604 blocks, in frame 600 read_map \S+ 3 MiB remember/);
  await sees("#holders > :nth-child(2)", /^Grows steadily 1 KiB a frame remember \S+ 1 KiB In all, live memory grew by 1\.98 MiB/);
  await sees("#holders > :nth-child(3)", /^Never freed 1,004 KiB in 1,002 blocks, at the exit remember \S+ 1,001 KiB open_log \S+ 3 KiB$/);
  await button("frame 600", "#live").click();
  await seesFrame(600);

  await enter("#first", "590");
  await enter("#last", "609");
  await sees("#left-behind", /590 to 609, and still live at the end 2\.02 MiB in 21 blocks read_map \S+ 2 MiB remember \S+ 20 KiB$/);
  await sees("#freed", /590 to 609 1 MiB in 1 block read_map \S+ 1 MiB$/);
  await enter("#first", "601");
  await sees("#freed", /601 to 609 0 B in 0 blocks$/);

  await sees(".allocator h3 > :first-child", MARKUP);
  await sees(".allocator p", ["Peak 512 B of 1 KiB (50%)", "Wanted 3 KiB: 1 overflow of up to 2 KiB at once"]);
}

async function useFaultsAndTime({ page, sees, seesFrame, button }) {
  await sees("#faults .share", /^clear game\.c:9 in blocks from <\/script>.* 500,500$/);
  await button("worst 9 ms").click();
  await seesFrame(30);
  await sees("#frame-figures", /CPU time 9 ms.*Resident 64 MiB/);
  await sees("#frame-faults", /^Page faults clear .* 30$/);
  await page.locator("#faults button.name").click();
  await sees(".details .chosen .name", [MARKUP]);
}

async function checkSpans({ sees, seesRange }) {
  await seesRange(10, 13);
  await sees("#flame-range", "in frames 9 to 14");
  await sees("#flame-reading", "600 (100%) all");
  await sees("#holders", /Never freed This is not known/);
  await sees("#chart-toggles button", ["Frame time", "Allocations", "Bytes", "Allocator time", "Live bytes", "Peak live", "Page faults"]);
}

export function memoryTests() {
  reading("the flame graph follows the range, and keeps names as text", "game.html", useFlameGraph);
  reading("live memory has its holders, and what a range left behind", "game.html", useLiveMemory);
  reading("faults have their places, and frames their CPU time", "game.html", useFaultsAndTime);
  reading("a long trace says which frames its callers are of", "long.html#first=10&last=13", checkSpans);
}
