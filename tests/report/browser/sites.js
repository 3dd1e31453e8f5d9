// The table of call sites, and the layout.
import assert from "node:assert/strict";
import { eventually, MARKUP, PHONE, reading } from "./reader.js";

const selection = page => page.evaluate(() => getSelection().toString());

async function useTable({ page, sees, button, press, enter }) {
  await sees(".site:nth-child(-n+2) .place", ["game.c:42", "game.c:420"]);
  await button("Bytes", "#sites").click();
  await sees(".site:first-child .name", MARKUP);
  await button("Graphics driver: 1 a frame").click();
  await sees(".site .name", ["present"]);

  await button("sort_sprites", "#frame").click();
  await sees(".details", /Frame arena of 1 KiB.*24 B 10,000.*their own frame 10,000/);
  await sees(".details li:visible .name", ["sort_sprites", "draw", "main"]);
  await page.getByText("1 call nearer the heap").click();
  await sees(".details li:visible .name", ["xmalloc", "sort_sprites", "draw", "main"]);
  await button("Copy").click();
  await page.focus("#filter");
  await press("Control+V");
  assert.equal(await page.inputValue("#filter"), "game.c:42");
  await sees(".site .name", ["sort_sprites"]);
  await page.locator(".site .name").focus();
  await press("Enter");
  await sees(".details", []);
  await page.locator(".site .place").click();
  assert.equal(await selection(page), "game.c:42");
  await sees(".details", []);

  for (const pasted of ["/home/me/game/src/game.c:42:7", "\"C:\\work\\Game.c(42)\"", "SORT_"]) {
    await enter("#filter", pasted);
    await sees(".site .name", ["sort_sprites"]);
  }
  await enter("#filter", "src/game.c");
  await sees(".site .place", ["game.c:42", "game.c:420"]);
  await enter("#filter", "present");
  await sees("#no-sites", "No call site of the game matches “present”. The graphics driver has 1.");
}

async function useVerdict({ page, sees, seesFrame, button }) {
  await sees("#verdict", /^The heap takes .* Next: Find out why remember/);
  await button("frame 500", "#verdict").click();
  await seesFrame(500);
  await page.locator("#verdict summary").click();
  await sees("#verdict pre", /^#include <neap\/arena\.h>/);
}

/** The texts that reach past the screen's right edge, or are cut short. Only a name may be cut. */
const unreadable = page => page.evaluate(() => [...document.querySelectorAll("button:not(.name), input, .place, .advice, .amount, p, td, canvas, svg")]
  .filter(node => node.getBoundingClientRect().right > document.documentElement.clientWidth ||
    node.matches(".place") && node.getBoundingClientRect().right > node.parentElement.getBoundingClientRect().right + 1)
  .map(node => `${node.tagName} ${node.textContent}`));

async function checkLayout({ page }) {
  for (const width of [400, 601, 961, 1281]) {
    await page.setViewportSize({ width, height: 800 });
    await eventually(() => unreadable(page), []);
    await eventually(() => page.evaluate(() => [innerWidth, document.documentElement.scrollWidth]), [width, width]);
  }
}

async function checkFrameless({ sees }) {
  await sees("#notes", /No frame was seen/);
  await sees(".site", /^load .* 500 /);
  await sees("#flame-reading", "500 (100%) all");
}

export function siteTests() {
  reading("sites sort, open at their own line, copy their place, and match a pasted path", "game.html", useTable);
  reading("the verdict links to its frame, and has the code to write", "game.html", useVerdict);
  reading("nothing is off the screen from 400 pixels up", "game.html#site=0.1.2", checkLayout, PHONE);
  reading("a trace without frames shows its start-up", "frameless.html", checkFrameless);
}
