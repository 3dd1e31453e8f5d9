// Uses the report's page as a person would. page.c has the traces, and reads the verdict.

const MARKUP = "\x3c/script>\x3cimg src=x onerror=\"document.title='run'\">\x3c!--";

/** @param {string} selector */
const all = selector => /** @type {HTMLElement[]} */ ([...document.querySelectorAll(selector)]);
/** @param {string} selector */
const textOf = selector => all(selector)[0].textContent;
/** @param {string} label */
const press = label => all("button").filter(node => node.textContent.startsWith(label))[0].click();
const siteNames = () => all(".site .code").map(node => node.firstChild?.textContent);
const settle = () => new Promise(resolve => setTimeout(resolve, 50));

/** @param {unknown} actual @param {unknown} expected */
function expect(actual, expected) {
  const [left, right] = [actual, expected].map(value => JSON.stringify(value));
  if (left !== right) throw new Error(`${left} is not ${right}`);
}

/** @param {string} content @param {string} part */
function expectIn(content, part) {
  if (!content.includes(part)) throw new Error(`"${part}" is not in "${content}"`);
}

/**
 * Presses the mouse over one frame of the allocations' chart, and lets go over another.
 * @param {number} from @param {number} to
 */
async function drag(from, to) {
  const [, chart] = charts.keys();
  const { left, top } = chart.over.getBoundingClientRect();
  for (const [step, type] of ["mouseenter", "mousemove", "mousedown", "mousemove", "mouseup"].entries()) {
    const clientX = left + chart.valToPos(step < 3 ? from : to, "x");
    chart.over.dispatchEvent(new MouseEvent(type, { clientX, clientY: top + 10, movementX: 1, bubbles: true }));
    await settle();
  }
}

async function checkTimeline() {
  const ranges = () => [...new Set([...charts.keys()].map(({ scales: { x } }) => `${x.min} to ${x.max}`))];
  const highest = () => [...charts.keys()].map(({ series }) => series[1].max);
  expect(ranges(), ["0.5 to 100.5"]);
  expect(highest(), [32e6, 90, 100, 256]);
  expect(inputById("frame-number").value, "20");
  expectIn(textOf("#frame-cause"), "Neither allocations");

  await drag(40, 60);
  expect(ranges(), ["39.5 to 60.5"]);
  expect(highest(), [16e6, 90, 60, 256]);
  expect(inputById("frame-number").value, "20");
  await drag(50, 50);
  expectIn(textOf("#frame-figures"), "90 allocations");
  expectIn(all("#frame-sites .share")[0].title, "616 B at explode");

  press("Zoom out");
  await settle();
  expect(ranges(), ["0.5 to 100.5"]);
  byId("with-startup").click();
  await settle();
  expect(ranges(), ["-0.5 to 100.5"]);
  expect(highest(), [32e6, 513, 100, 256]);

  press("20: 32 ms");
  expect(inputById("frame-number").value, "20");
  byId("timeline").style.width = "120px"; // over two frames a pixel
  const [, chart] = charts.keys();
  chart.setSize({ width: 120, height: chart.height }); // the page would, but only when it is next painted
  await settle();
  await drag(48, 48);
  expect(inputById("frame-number").value, "50");
}

function checkSites() {
  expect(siteNames(), ["sort_sprites", MARKUP, "explode", "load"]);
  press("Bytes");
  expect(siteNames(), [MARKUP, "sort_sprites", "explode", "load"]);
  press("Bytes");
  expect(siteNames(), ["load", "explode", "sort_sprites", MARKUP]);
  press("Call site");
  expect(siteNames(), [MARKUP, "explode", "load", "sort_sprites"]);

  press("Graphics driver");
  expect(siteNames(), ["present"]);
  press("sort_sprites"); // in the chosen frame
  expectIn(textOf(".details"), "Frame arena of 1 KiB");
  expectIn(textOf(".details"), "24 B1,000");
  expectIn(textOf(".details"), "their own frame1,000");
  expect(all(".details li b").map(node => node.textContent), ["xmalloc", "sort_sprites", "draw"]);
  expect(textOf(".details .chosen b"), "sort_sprites");

  inputById("filter").value = "IMG";
  byId("filter").dispatchEvent(new Event("input"));
  expect(siteNames(), [MARKUP]);
  all(".site")[0].click();
  expect(textOf(".details .chosen b"), MARKUP);
}

async function checkGame() {
  await checkTimeline();
  checkSites();
  expect(textOf(".figure"), "Game's allocations a frame12medianp99 12 · worst 89driver 1 · worst 1");
  expectIn(textOf(".allocator"), MARKUP);
  expectIn(textOf(".allocator"), "Peak 512 B of 1 KiB (50%) 1 refusal");
  expect(textOf("#program"), MARKUP);
  await settle();
  expect(all("img").length, 0);
  expectIn(document.title, "neap report");
}

async function checkFrameless() {
  expectIn(textOf("#notes"), "No frame was seen");
  expect(siteNames(), ["load"]);
  expectIn(textOf(".site"), "500");
  expect(document.body.innerText.includes("NaN"), false);
}

/** @param {() => Promise<void>} check */
async function run(check) {
  await settle();
  document.documentElement.dataset.verdict = await check().then(() => "passed", error => error.stack);
}
