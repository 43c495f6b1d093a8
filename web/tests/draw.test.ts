import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import type { Page } from "playwright-core";
import { fillStorage, give, link, press, receive, sees, touch } from "./hands.ts";
import { onDesktop, onEachSize } from "./harness.ts";
import { finish } from "./learning.ts";
import { icelab, scratch } from "./native.ts";

const ROOM = "S....\n.....\n..E..\n.....\n";

async function shows(page: Page, map: string): Promise<void> {
  await page.waitForFunction(
    (map) => document.querySelector<HTMLTextAreaElement>('[aria-label="The map as text"]')?.value === map,
    map,
  );
  await page.locator('.workbench[aria-busy="false"]').waitFor();
}

/** The fewest slides from the top left corner that cross the exit. */
function fewestSlides(rows: string[]): number | undefined {
  const reached = new Map([["0,0", 0]]);
  for (const [place, moves] of reached) {
    for (const [right, down] of [
      [1, 0],
      [-1, 0],
      [0, 1],
      [0, -1],
    ] as const) {
      let [x = 0, y = 0] = place.split(",").map(Number);
      while ((rows[y + down]?.[x + right] ?? "#") !== "#") {
        [x, y] = [x + right, y + down];
        if (rows[y]?.[x] === "E") return moves + 1;
      }
      if (!reached.has(`${x},${y}`)) reached.set(`${x},${y}`, moves + 1);
    }
  }
  return undefined;
}

onEachSize("a maze is drawn, undone, kept over a reload and played", async (visit) => {
  const { page, open, shot } = visit;
  await open("#draw");
  await sees(page, "Shortest route: 8 moves");
  await shot("draw");
  await open(link("draw", { env: "ice", map: ROOM }));
  await sees(page, "No route leads from the start to the exit");
  assert.ok(await page.getByRole("button", { name: "Learn it" }).isDisabled());
  await shot("draw-unsolved");
  await touch(visit, [3, 0]);
  await sees(page, "Shortest route: 2 moves");
  assert.equal(await page.locator(".route polyline").getAttribute("points"), "0.5,0.5 2.5,0.5 2.5,2.5");
  await touch(visit, [0, 3], [4, 3]);
  await shows(page, "S..#.\n.....\n..E..\n#####\n");
  await touch(visit, [1, 3], [2, 3]);
  await shows(page, "S..#.\n.....\n..E..\n#..##\n");
  await press(visit, "start");
  await touch(visit, [4, 0], [3, 0], [1, 0]);
  await shows(page, ".S.#.\n.....\n..E..\n#..##\n");
  await press(visit, "Undo");
  await press(visit, "Undo");
  await press(visit, "Redo");
  await shows(page, "S..#.\n.....\n..E..\n#..##\n");
  await open("#draw");
  await shows(page, "S..#.\n.....\n..E..\n#..##\n");
  writeFileSync(`${scratch}/ice-map.txt`, await receive(visit, "Save"));
  assert.match(icelab(["solve", "ice:map=ice-map.txt"]), /shortest route: 2 moves/);
  await press(visit, "Play it");
  await press(visit, "down");
  await press(visit, "right");
  await sees(page, "Finished. Score 1");
  await press(visit, "Edit the map");
  await shows(page, "S..#.\n.....\n..E..\n#..##\n");
});

onDesktop("the route is as short as a plain search finds, in maze after maze", async ({ page, open }) => {
  await open("#draw");
  await sees(page, "Shortest route");
  let luck = 1;
  const lengths = new Set<number | undefined>();
  for (let maze = 0; maze < 16; maze++) {
    const cell = (): string => {
      luck = (luck * 48271) % 2147483647;
      return luck % 100 < 17 ? "#" : ".";
    };
    const cells = Array.from({ length: 64 }, (_, at) => (at === 0 ? "S" : at === 45 ? "E" : cell()));
    const rows = cells.join("").match(/.{8}/g) ?? [];
    const map = `${rows.join("\n")}\n`;
    await page.getByLabel("The map as text").fill(map);
    await page.waitForURL((url) => url.hash === link("draw", { env: "ice", map }));
    await shows(page, map);
    const fewest = fewestSlides(rows);
    const verdict = (await page.locator(".verdict p").first().textContent()) ?? "";
    assert.match(verdict, fewest ? new RegExp(`: ${fewest} move`) : /^No route/, map);
    lengths.add(fewest);
  }
  assert.ok(lengths.has(undefined) && lengths.size > 3);
});

onEachSize("a grid keeps its settings, and is drawn by keys with any reward", async (visit) => {
  const { page, open, shot } = visit;
  await open("#draw?env=grid:map=windy");
  // Sutton and Barto's example 6.5.
  await sees(page, "Shortest route: 15 moves");
  await shot("draw-grid");
  await page.getByLabel("Width").fill("11");
  await page.getByLabel("Width").press("Enter");
  await sees(page, "has 10 numbers, but the map has 11 columns");
  await page.getByLabel("Open a map").selectOption("grid");
  await shows(page, ". . . 1\n. # . -1\nS . . .\n");
  assert.match(await page.getByLabel("Other settings").inputValue(), /noise = 0.2/);
  await page.getByLabel("Another exit").fill("2.5");
  await page.getByLabel("Another exit").press("Enter");
  await page.getByRole("button", { name: "exit 2.5", pressed: true }).waitFor();
  await page.locator(".easel > .board").focus();
  for (const key of ["ArrowDown", "Enter", "2", "Shift+ArrowRight"]) await page.keyboard.press(key);
  await shows(page, "2.5 # . 1\n. # . -1\nS . . .\n");
  await sees(page, "Shortest route: 2 moves");
  await page.keyboard.press("Control+z");
  await shows(page, "2.5 . . 1\n. # . -1\nS . . .\n");
  await press(visit, "Learn it");
  await finish(page);
  await press(visit, "Edit map");
  await shows(page, "2.5 . . 1\n. # . -1\nS . . .\n");
  assert.match(await page.getByLabel("Other settings").inputValue(), /noise = 0.2/);
});

onDesktop("no link, file, slip or full storage loses a drawing, and their text stays text", async (visit) => {
  const { page, open } = visit;
  const unfinished = ".#.\n...\n";
  await open("#draw?env=ice&map=...%0A...");
  await sees(page, "The map has no exit");
  await touch(visit, [1, 0]);
  await shows(page, unfinished);

  await give(visit, "Open a file", "<img src=x>.txt", Buffer.from("S..\n.E\n"));
  await sees(page, /<img src=x>.txt:2.*this row has 2 cells/);
  await give(visit, "Open a file", "huge.txt", Buffer.from(`S${".".repeat(99)}E`));
  await sees(page, "icelab solve ice:map=FILE");
  await shows(page, unfinished);

  await open(link("draw", { env: "ice", map: "S<script>\n" }));
  await page.getByRole("alert").waitFor();
  await page.waitForURL((url) => url.hash === link("draw", { env: "ice", map: unfinished }));
  await page.locator(".trouble p").first().waitFor();
  await page.reload();
  await shows(page, "S<script>\n");

  await give(visit, "Open a file", "grid.csv", Buffer.from("\ufeffS,.,-10\r\n.,#,5\r\n"));
  await shows(page, "S . -10\n. # 5\n");
  await page.getByLabel("Open a map").selectOption("2. ice, 3x2");
  await shows(page, unfinished);
  await page.evaluate(() => navigator.clipboard.writeText("S.\n#E"));
  await page.locator(".easel > .board").focus();
  await page.keyboard.press("Control+v");
  await shows(page, "S.\n#E\n");

  await fillStorage(page);
  await page.getByLabel("Width").fill("20");
  await page.getByLabel("Width").press("Enter");
  await sees(page, "storage is full");
  await page.reload();
  await shows(page, `S${".".repeat(19)}\n#E${".".repeat(18)}\n`);
});
