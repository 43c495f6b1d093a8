import assert from "node:assert/strict";
import { resolve } from "node:path";
import type { Page, Route } from "playwright-core";
import { press, sees } from "./hands.ts";
import { onDesktop, onEachSize } from "./harness.ts";

/** What each screen shows once it has started. */
const SIGNS = { Learn: "Nothing is learned", Draw: "Shortest route", Play: "connect-four", Life: "36 alive" };

async function drop(page: Page, name: string, text: string): Promise<void> {
  const dataTransfer = await page.evaluateHandle(
    ({ name, text }) => {
      const transfer = new DataTransfer();
      transfer.items.add(new File([text], name));
      return transfer;
    },
    { name, text },
  );
  await page.dispatchEvent("main", "drop", { dataTransfer });
}

onEachSize("a link to no screen says so", async ({ page, open, shot }) => {
  await open("#<b>nowhere");
  await page.getByText("Nothing is learned yet").waitFor();
  assert.match(await page.getByRole("alert").innerText(), /names no screen: %3Cb%3Enowhere/);
  await shot("shell");
});

onDesktop("an error that comes while the lab is loading outlasts any screen's start", async (visit) => {
  const { page, open } = visit;
  for (const [name, sign] of Object.entries(SIGNS)) {
    const download = new Promise<Route>((hold) => page.route("**/icelab.wasm", hold, { times: 1 }));
    await open(`#${name.toLowerCase()}`);
    await drop(page, "run.zip", "");
    await sees(page, "is not a zip file");
    await (await download).continue();
    await sees(page, sign);
    assert.equal(await page.getByRole("alert").count(), 1, name);
  }
});

onDesktop("news leaves other news in sight, is not repeated, and goes by itself", async (visit) => {
  const { page, open } = visit;
  await page.clock.install();
  await open("#draw");
  await sees(page, SIGNS.Draw);
  await page.clock.pauseAt(Date.now() + 3_600_000);
  for (const name of ["Save", "Save", "Copy link"]) await press(visit, name);
  await sees(page, "The link is copied");
  const news = page.locator(".notice.news");
  assert.deepEqual(
    (await news.allTextContents()).map((text) => text.slice(0, 8)),
    ["Use it w", "The link"],
  );
  await page.clock.runFor(20_000);
  assert.equal(await news.count(), 0);
});

onDesktop(
  "the theme follows the system until one is chosen, which outlasts a reload",
  async ({ page, open }) => {
    const scheme = (): Promise<string> =>
      page.evaluate(() => getComputedStyle(document.documentElement).colorScheme);
    await page.emulateMedia({ colorScheme: "dark" });
    await open();
    assert.equal(await scheme(), "dark");
    await page.getByRole("button", { name: "Theme: system" }).click();
    await open();
    assert.equal(await scheme(), "light");
  },
);

onDesktop("no screen scrolls sideways on a tablet or a projector", async ({ page, open }) => {
  await open();
  for (const [name, sign] of Object.entries(SIGNS)) {
    await page.getByRole("link", { name, exact: true }).click();
    await sees(page, sign);
    for (const width of [420, 650, 740, 768, 900, 1024, 1220]) {
      await page.setViewportSize({ width, height: 1024 });
      assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), width, name);
    }
  }
});

onDesktop("a dropped file goes to the screen that is open", async ({ page, open }) => {
  const cases = [
    ["#draw", "Shortest route: 8", "maze.txt", "S.E", "Shortest route: 1 move"],
    ["#life", "36 alive", "block.cells", "OO\nOO", "4 alive"],
    ["#life", "alive", "run.zip", "", "is not a zip file"],
  ] as const;
  for (const [hash, before, name, text, after] of cases) {
    await open(hash);
    await sees(page, before);
    await drop(page, name, text);
    await sees(page, after);
  }
});

onDesktop("a dropped folder gets a message with the way to open it", async ({ page, open }) => {
  await open("#life");
  await sees(page, SIGNS.Life);
  const browser = await page.context().newCDPSession(page);
  const data = { items: [], files: [resolve("../tests/fixtures/v1/table")], dragOperationsMask: 1 };
  for (const type of ["dragEnter", "dragOver", "drop"] as const) {
    await browser.send("Input.dispatchDragEvent", { type, x: 500, y: 500, data });
  }
  await sees(page, "Choose it under Open a run");
});
