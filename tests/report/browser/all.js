// Runs the tests of the page, in one browser.
import { after, describe } from "node:test";
import { browser } from "./reader.js";
import { allocatorTests } from "./allocators.js";
import { frameTests } from "./frames.js";
import { memoryTests } from "./memory.js";
import { siteTests } from "./sites.js";

describe("the page", () => {
  frameTests();
  siteTests();
  memoryTests();
  allocatorTests();
  after(() => browser.close());
});
