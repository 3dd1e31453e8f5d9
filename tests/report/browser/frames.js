// The timeline, the chosen frame and the URL.
import assert from "node:assert/strict";
import { eventually, MARKUP, PHONE, reading } from "./reader.js";

async function useMouse({ page, sees, seesFrame, seesRange, button, pointOf }) {
  await sees("#program", MARKUP);
  await seesRange(1, 1000);
  await seesFrame(20);

  const nearSpike = await pointOf(498); // a frame is under a pixel wide
  await page.mouse.move(nearSpike.x, nearSpike.y);
  await sees(".reading", /\|frame 500: 94\|/);
  await page.mouse.click(nearSpike.x, nearSpike.y);
  await seesFrame(500);
  await sees("#frame-sites .share:first-child", /^explode \S+ 77$/);

  const from = await pointOf(100), to = await pointOf(300);
  await page.mouse.move(from.x, from.y);
  await page.mouse.down();
  await page.mouse.move(to.x, to.y);
  await page.mouse.up();
  await seesRange(100, 300);
  await seesFrame(500);

  await button("worst 32 ms").click();
  await seesFrame(20);
  await seesRange(1, 201);
  await button("worst 1,000").click();
  await seesRange(800, 1000);
  await button("All").click();
  await seesRange(1, 1000);
  await seesFrame(1000);
  await page.getByLabel("Start-up").click();
  await seesRange(0, 1000);

  for (const title of ["Frame time", "Live bytes", "Page faults", "Bytes", "Allocator time"]) await button(title, "#chart-toggles").click();
  await sees("#strips h3", ["Allocations frame 1,000: 17", "Bytes frame 1,000: 9.34 KiB", "Allocator time frame 1,000: 1.65 us"]);
}

async function useKeys({ page, sees, seesFrame, seesRange, press, enter }) {
  for (let tabs = 0; await page.locator("#strips:focus").count() === 0; tabs++) {
    assert.ok(tabs < 50);
    await press("Tab");
  }
  await press("ArrowRight", "PageDown");
  await seesFrame(121);
  await press("+", "+", "+");
  await seesRange(59, 183);
  await press("Shift+ArrowRight");
  await seesRange(72, 196);
  await press("[", "ArrowRight", "ArrowRight", "]");
  await seesRange(121, 123);
  await press("-");
  await seesRange(121, 126);
  await press("0", "Home", "ArrowLeft"); // into the start-up
  await seesRange(0, 1000);
  await press("+", "0");
  await seesRange(0, 1000);

  await enter("#frame-number", "1380");
  await sees("#frame", /There is no frame 1380: the frames are 0 to 1,000\.$/);
  await enter("#frame-number", "1,000");
  await sees("#frame-figures", /Page faults 1,000/);
  await enter("#last", "-4");
  await sees("#range-problem", /no frame -4/);
  await enter("#last", "40");
  await seesRange(0, 40);
}

async function useFingers({ page, sees, seesFrame, seesRange, range, button, pointOf, slide }) {
  const nearSpike = await pointOf(495);
  await page.touchscreen.tap(nearSpike.x, nearSpike.y);
  await seesFrame(500);
  const seesAbout = (first, last) => eventually(async () => (await range()).map(end => Math.round(end / 20) * 20), [first, last]);
  await slide([await pointOf(200)], [await pointOf(800)]);
  await seesAbout(200, 800);
  await slide([await pointOf(400), await pointOf(600)], [await pointOf(210), await pointOf(790)]);
  await seesAbout(400, 600);
  await seesFrame(500);

  await button("Its callers").tap();
  await seesRange(500, 500);
  await page.locator("#flame g[name=update]").tap();
  await sees("#flame-reading", "78 (82.9%) update");
  await button("Zoom out").tap();
  await seesRange(500, 501);
}

async function useLinks({ page, sees, seesFrame, seesRange, button, enter }) {
  await enter("#frame-number", "500");
  await enter("#first", "450");
  await enter("#filter", MARKUP);
  await page.locator(".site button").click();
  await button("Bottom-up").click();
  await eventually(() => page.url(), /#frame=500&first=450&direction=up&site=\d&filter=%3C/);

  await page.reload();
  await seesFrame(500);
  await seesRange(450, 1000);
  await sees(".site .name", [MARKUP]);
  await sees(".details .chosen .name", [MARKUP]);
  assert.equal(await page.inputValue("#filter"), MARKUP);
  assert.equal(await button("Bottom-up").getAttribute("aria-pressed"), "true");

  await page.goto(`${page.url().split("#")[0]}#frame=1380&site=99&last=70&by=${encodeURIComponent(MARKUP)}`);
  await sees("#link-problem", `The link asks for frame=1380 and site=99 and by=${MARKUP}, which this report does not have.`);
  await seesFrame(20);
  await seesRange(1, 70);
}

export function frameTests() {
  reading("a mouse zooms, and chooses the frame that it reads", "game.html", useMouse);
  reading("keys choose and zoom, and a frame that does not exist is refused", "game.html", useKeys);
  reading("fingers tap, drag and pinch", "game.html", useFingers, PHONE);
  reading("a link or a reload keeps the view", "game.html", useLinks);
}
