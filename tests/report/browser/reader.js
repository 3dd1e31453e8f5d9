// Someone who reads a page in Chromium, with real keys, mouse and fingers, and sees only what is on the screen.
import assert from "node:assert/strict";
import { it } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { pathToFileURL } from "node:url";
import { isDeepStrictEqual } from "node:util";
import { chromium } from "playwright-core";

export const MARKUP = "</script><img src=x onerror=\"document.title='run'\"><!--";
export const PHONE = { viewport: { width: 400, height: 800 }, hasTouch: true, isMobile: true };
const DESKTOP = { viewport: { width: 1400, height: 900 } };
const PATIENCE = 30000; // ms

export const browser = await chromium.launch({ executablePath: process.env.CHROMIUM, args: ["--disable-gpu", "--disable-quic"] });

const pages = new Map(); // one for each device, since a new one costs more than a test
let visits = 0;

/** Waits until `read` gives the value, or a text that the pattern matches. */
export async function eventually(read, expected) {
  const fits = seen => expected instanceof RegExp ? expected.test(seen) : isDeepStrictEqual(seen, expected);
  let seen = await read();
  for (const end = Date.now() + PATIENCE; !fits(seen) && Date.now() < end; seen = await read()) await sleep(50);
  if (!fits(seen)) assert.deepEqual(seen, expected);
}

function readerOf(page) {
  const range = async () => [Number(await page.inputValue("#first")), Number(await page.inputValue("#last"))];
  const texts = async selector => (await page.locator(selector).allInnerTexts()).map(text => text.replace(/\s+/g, " ").trim());
  return {
    page,
    range,
    sees: (selector, expected) => eventually(async () => Array.isArray(expected) ? texts(selector) : (await texts(selector)).join("|"), expected),
    seesRange: (first, last) => eventually(range, [first, last]),
    seesFrame: frame => eventually(() => page.inputValue("#frame-number"), String(frame)),
    button: (name, within = "body") => page.locator(within).getByRole("button", { name, exact: true }).first(),
    async press(...keys) {
      for (const key of keys) await page.keyboard.press(key);
    },
    async enter(selector, typed) {
      await page.locator(selector).selectText();
      await page.keyboard.type(`${typed}\n`);
    },
    /** The point of a frame in the chart of allocations. */
    async pointOf(frame) {
      const chart = page.locator(".strip", { hasText: "Allocations" }).locator(".u-over");
      await chart.scrollIntoViewIfNeeded();
      const { x, y, width, height } = await chart.boundingBox(), [first, last] = await range();
      return { x: x + (frame + 0.5 - first) / (last - first + 1) * width, y: y + height / 2 };
    },
    /** Puts a finger on each of the points `from`, and slides it to its point of `to`. */
    async slide(from, to) {
      const input = await page.context().newCDPSession(page);
      for (const share of [0, 0.5, 1]) {
        const touchPoints = from.map(({ x, y }, id) => ({ id, x: x + share * (to[id].x - x), y: y + share * (to[id].y - y) }));
        await input.send("Input.dispatchTouchEvent", { type: share ? "touchMove" : "touchStart", touchPoints });
      }
      await input.send("Input.dispatchTouchEvent", { type: "touchEnd", touchPoints: [] });
    },
  };
}

/** A test that opens `address`. It also fails if the page logs an error, makes a request or takes a name as markup. */
export function reading(title, address, use, device = DESKTOP) {
  it(title, async () => {
    if (!pages.has(device)) pages.set(device, await browser.newPage(device));
    const page = pages.get(device), faults = [];
    await page.setViewportSize(device.viewport);
    const [file, fragment = ""] = address.split("#"), url = `${pathToFileURL(file)}?${++visits}`; // or only the fragment might change
    page.on("pageerror", error => faults.push(error.stack));
    page.on("console", message => faults.push(message.text()));
    page.on("request", request => request.url() === url || faults.push(request.url()));
    try {
      await page.goto(`${url}#${fragment}`);
      await page.locator("#status").waitFor({ state: "detached" });
      await use(readerOf(page));
      assert.equal(await page.locator("img").count(), 0);
      assert.match(await page.title(), /neap report$/);
      assert.doesNotMatch(await page.innerText("body"), /NaN|undefined|null|Infinity/);
    } finally {
      for (const event of ["pageerror", "console", "request"]) page.removeAllListeners(event);
      assert.deepEqual(faults, []);
    }
  });
}
