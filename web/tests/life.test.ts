import assert from "node:assert/strict";
import { give, link, type Point, press, receive, sees, stroke } from "./hands.ts";
import { onDesktop, onEachSize, type Visit } from "./harness.ts";

async function rowsOf(visit: Visit): Promise<number[][]> {
  const lines = (await receive(visit, "Rows")).trim().split("\n");
  return lines.map((line) => line.split(" ").map(Number));
}

/** HighLife on a torus. */
function next(rows: number[][]): number[][] {
  const at = (x: number, y: number): number => rows.at(y % rows.length)?.at(x % (rows[0]?.length ?? 1)) ?? 0;
  return rows.map((row, y) =>
    row.map((cell, x) => {
      const around = [-1, 0, 1].flatMap((down) => [-1, 0, 1].map((right) => at(x + right, y + down)));
      const count = around.reduce((sum, one) => sum + one) - cell;
      return Number(count === 3 || count === (cell ? 2 : 6));
    }),
  );
}

onEachSize("a drawn line of three blinks, outlasts a reload, and is undone", async (visit) => {
  const { page, open, shot } = visit;
  await open("#life");
  await sees(page, "36 alive");
  await shot("life");
  await open(link("life", { rle: "x = 9, y = 9, rule = B3/S23:P9,9\n!" }));
  await sees(page, "9x9 bounded, generation 0: empty");
  const box = await page.locator("canvas").boundingBox();
  assert.ok(box);
  const side = Math.min(56, box.width / 10, box.height / 10);
  const pixel = (right: number): Point => [box.x + box.width / 2 + right * side, box.y + box.height / 2];
  await stroke(visit, pixel(-1), pixel(1));
  await page.waitForURL(/3b3o/);
  await page.reload();
  await sees(page, "3 alive");
  await press(visit, "Run");
  await sees(page, "cycling from 0 with period 2");
  await press(visit, "Pause");
  await press(visit, "Clear");
  await sees(page, "empty");
  await page.waitForURL(/%0A%21/);
  await press(visit, "Undo");
  await sees(page, "3 alive");
});

onDesktop("a scattered torus follows the rule that is chosen", async (visit) => {
  const { page, open, shot } = visit;
  await open("#life?pattern=glider");
  await sees(page, "5 alive");
  await press(visit, "Torus");
  await page.getByLabel("Width").fill("30");
  await page.getByLabel("Width").press("Enter");
  await page.getByLabel("Rule").selectOption("HighLife");
  await sees(page, "B36/S23 30x21 torus");
  await press(visit, "Scatter");
  const rows = await rowsOf(visit);
  assert.ok(rows.flat().filter(Boolean).length > 100);
  await shot("life-torus");
  await page.keyboard.press("n");
  await sees(page, "generation 1:");
  await press(visit, "Step");
  await sees(page, "generation 2:");
  assert.deepEqual(await rowsOf(visit), next(next(rows)));
});

onDesktop("each pattern does what it is known for", async (visit) => {
  const { page, open } = visit;
  await open("#life");
  await page.getByLabel("Speed").fill("7");
  const fates = {
    glider: "5 alive, moving from 0 with period 4",
    spaceship: "moving from 0 with period 4",
    pulsar: "cycling from 0 with period 3",
    pentadecathlon: "cycling from 0 with period 15",
    diehard: "empty",
    "R-pentomino": /generation (1[2-9]\d\d|[2-9]\d{3}|\d{5,}): 116 alive/,
  };
  for (const [name, fate] of Object.entries(fates)) {
    await page.getByLabel("Pattern", { exact: true }).selectOption(name);
    await sees(page, /generation 0: \d+ alive$/);
    await press(visit, "Run");
    await sees(page, fate);
    await press(visit, "Pause");
  }
});

onDesktop("files open as people save them, and a bad one or a bad rule loses nothing", async (visit) => {
  const { page, open } = visit;
  await open("#life");
  await give(visit, "Open", "block.cells", Buffer.from("\ufeff!Name: block\r\nOO\r\nOO\r\n", "utf16le"));
  await sees(page, "4 alive");
  await give(visit, "Open", "<i>.rle", Buffer.from("x = 3, y = 1, rule = B9\n3o!"));
  await sees(page, "<i>.rle:1: B9 is not a rule");
  await page.getByLabel("Born / survives").fill("nonsense");
  await page.getByLabel("Born / survives").press("Enter");
  await sees(page, "nonsense is not a rule");
  assert.match(await receive(visit, "RLE"), /x = 2, y = 2, rule = B3\/S23\n2o\$2o!/);
  await open("#life?rle=%3Cb%3E");
  await page.getByRole("alert").waitFor();
  await sees(page, "4 alive");
  for (const key of ["ArrowUp", "ArrowUp", "ArrowUp", "ArrowUp", "Enter"]) await page.keyboard.press(key);
  await sees(page, "5 alive");
});

onEachSize("zooming by pinch or wheel draws nothing, and makes the cells larger", async (visit) => {
  const { page, open, isPhone } = visit;
  await open("#life?pattern=glider");
  await sees(page, "5 alive");
  const box = await page.locator("canvas").boundingBox();
  assert.ok(box);
  const [x, y] = [box.x + box.width / 2, box.y + box.height / 2];
  const bluePixels = (): Promise<number> =>
    page.locator("canvas").evaluate(async (canvas: HTMLCanvasElement) => {
      await new Promise(requestAnimationFrame);
      const pixels = canvas.getContext("2d")?.getImageData(0, 0, canvas.width, canvas.height).data ?? [];
      return pixels.filter((red, at) => at % 4 === 0 && (pixels[at + 2] ?? 0) - red > 100).length;
    });
  const before = await bluePixels();
  if (isPhone) {
    const screen = await page.context().newCDPSession(page);
    const fingers = (gap: number) => [-1, 1].map((side) => ({ x: x + side * gap, y, id: side + 1 }));
    await screen.send("Input.dispatchTouchEvent", { type: "touchStart", touchPoints: fingers(50) });
    await screen.send("Input.dispatchTouchEvent", { type: "touchMove", touchPoints: fingers(100) });
    await screen.send("Input.dispatchTouchEvent", { type: "touchEnd", touchPoints: [] });
  } else {
    await page.mouse.move(x, y);
    for (let turn = 0; turn < 3; turn++) await page.mouse.wheel(0, -100);
  }
  assert.equal((await rowsOf(visit)).flat().filter(Boolean).length, 5);
  assert.ok((await bluePixels()) > 2 * before);
});
