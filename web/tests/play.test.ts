import assert from "node:assert/strict";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import type { Page } from "playwright-core";
import { boardText, fillStorage, give, link, type Point, press, receive, sees, touch } from "./hands.ts";
import { onDesktop, onEachSize, type Visit } from "./harness.ts";
import { finish } from "./learning.ts";
import { icelab, scratch } from "./native.ts";

const RELEASED = "../tests/fixtures/v1/play";
/** Right and then down reach its exit. */
const CORNER = link("play", { config: '[env]\nkind = "ice"\nlayout = """\nS..\n...\n..E\n"""' });

function after(page: Page, steps: number): Promise<void> {
  return page.locator(`.table[data-steps="${steps}"]`).waitFor();
}

function turnOf(page: Page, who: "person" | "agent" | "over"): Promise<void> {
  return page.locator(`.table[data-turn="${who}"]`).waitFor();
}

async function stepsOf(page: Page): Promise<number> {
  return Number(await page.locator(".table").getAttribute("data-steps"));
}

/** Waits until the round is in the browser's storage. */
async function kept(page: Page, kind: string, moves: number): Promise<void> {
  await page.waitForFunction(
    ([kind, moves]) => {
      const text = localStorage.getItem(`icelab.play.latest.${kind}`) ?? "";
      return text && JSON.parse(text.slice(text.indexOf("\n"))).moves.length === moves;
    },
    [kind, moves],
  );
}

async function playSquares(visit: Visit, ...squares: Point[]): Promise<void> {
  for (const square of squares) {
    const steps = await stepsOf(visit.page);
    await touch(visit, square);
    await after(visit.page, steps + 1);
  }
}

/** Notes where each piece that glides begins and ends. */
async function watchGlides(page: Page): Promise<() => Promise<string[]>> {
  const glides = await page.evaluateHandle(() => {
    const seen: string[] = [];
    const { animate } = Element.prototype;
    Element.prototype.animate = function (this: Element, frames, options): Animation {
      const { transform } = frames as { transform: string[] };
      const squares = transform.map((text) => text.match(/-?[\d.]+(?=px)/g)?.map((at) => Number(at) - 0.5));
      if (squares.length === 2) seen.push(squares.join(" to "));
      return animate.call(this, frames, options);
    };
    return seen;
  });
  return () => glides.evaluate((seen) => seen.splice(0).sort());
}

onEachSize("every environment and game takes a hinted move, and takes it back", async (visit) => {
  const { page, open, shot } = visit;
  await open("#play");
  await page.locator(".exhibit").first().waitFor();
  await shot("gallery");
  const names = await page.locator(".exhibit h3").allTextContents();
  for (const name of ["ice", "2048", "cartpole", "connect-four", "fish"]) assert.ok(names.includes(name));
  for (const name of names) {
    await page.locator(`.exhibit[data-name="${name}"]`).click();
    await page.getByRole("heading", { name, level: 2, exact: true }).waitFor();
    await after(page, 0);
    const first = await boardText(page);
    await press(visit, "Hint");
    await sees(page, /^Try /);
    const hint = (await page.locator(".remark code").textContent()) ?? "";
    await shot(`play-${name}`);
    const marks = await page.locator(".mark.hint").all();
    const boxes = await Promise.all(marks.map((mark) => mark.boundingBox()));
    for (const box of boxes) if (box) await page.mouse.click(box.x + box.width / 2, box.y + box.height / 2);
    if (marks.length === 0) await press(visit, (await page.locator(".hinted").count()) ? hint : "Start");
    await page.locator('.table:not([data-steps="0"])').waitFor();
    while ((await stepsOf(page)) > 0) {
      await page.keyboard.press("u");
      await turnOf(page, "person");
    }
    assert.equal(await boardText(page), first, name);
    assert.equal(await page.getByRole("alert").count(), 0, name);
    assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= screen.width), name);
    await page.getByRole("link", { name: "All games" }).click();
  }
});

onEachSize("two people play by pointer and by keys, and a stone drops", async (visit) => {
  const { page, open, shot } = visit;
  await open("#play?env=connect-four&agent=person");
  await after(page, 0);
  const glides = await watchGlides(page);
  await playSquares(visit, [3, 0], [3, 4]);
  assert.deepEqual(await glides(), ["3,-1 to 3,4", "3,-1 to 3,5"]);
  for (const [index, key] of [..."5566"].entries()) {
    await page.keyboard.press(key);
    await after(page, 3 + index);
  }
  // The first arrow shows the cursor, in the middle.
  for (const key of ["ArrowLeft", "ArrowLeft", "Enter"]) await page.keyboard.press(key);
  await sees(page, "Player 1 wins");
  assert.match(await boardText(page), /\. +\. +X +X +X +X +\./);
  await shot("play-won");
});

onEachSize("a pawn is picked and then its square, and no other move is taken", async (visit) => {
  const { page, open, shot } = visit;
  await open("#play?env=breakthrough:size=6x6&agent=person");
  await after(page, 0);
  const glides = await watchGlides(page);
  await touch(visit, [2.75, 4.25]);
  await page.locator(".mark.picked").waitFor();
  assert.equal(await page.locator(".mark.open").count(), 3);
  await shot("play-picked");
  await touch(visit, [2.75, 2.25]);
  await page.locator(".mark.picked").waitFor({ state: "detached" });
  await touch(visit, [2.75, 4.25]);
  await playSquares(visit, [3.75, 3.25]);
  await sees(page, "X played c2-d3");
  assert.deepEqual(await glides(), ["2.75,4.25 to 3.75,3.25"]);
});

onEachSize("swipes slide and merge the tiles of 2048 as its rules say", async (visit) => {
  const { page, open, shot } = visit;
  await open("#play?env=2048&seed=3");
  await after(page, 0);
  const glides = await watchGlides(page);
  const tiles = async (): Promise<number[]> =>
    (await boardText(page)).match(/\d+|\./g)?.map((tile) => Number(tile) || 0) ?? [];
  const ways: [Point, (line: number, place: number) => Point][] = [
    [[-1, 0], (line, place) => [place, line]],
    [[0, 1], (line, place) => [line, 3 - place]],
    [[1, 0], (line, place) => [3 - place, line]],
    [[0, -1], (line, place) => [line, place]],
  ];
  let score = 0;
  let steps = 0;
  for (const [[right, down], squareOf] of [...ways, ...ways, ...ways]) {
    const before = await tiles();
    const expected: string[] = [];
    for (const line of [0, 1, 2, 3]) {
      let [end, open] = [-1, 0];
      for (const place of [0, 1, 2, 3]) {
        const [x, y] = squareOf(line, place);
        const tile = before[4 * y + x] ?? 0;
        if (tile === 0) continue;
        if (tile === open) [score, open] = [score + 2 * tile, 0];
        else [end, open] = [end + 1, tile];
        if (end !== place) expected.push(`${[x, y]} to ${squareOf(line, end)}`);
      }
    }
    await touch(visit, [1.5, 1.5], [1.5 + right, 1.5 + down]);
    if (expected.length > 0) await after(page, ++steps);
    assert.deepEqual(await glides(), expected.sort());
  }
  assert.ok(score > 0);
  await sees(page, `Score ${score}`);
  await shot("play-2048-under-way");
});

onDesktop("an agent replies, may begin, and a win over it is a high score", async (visit) => {
  const { page, open } = visit;
  await open("#play?env=tictactoe");
  await page.getByLabel("Opponent").selectOption("easy");
  await page.waitForURL(/agent=easy/);
  await press(visit, "It begins");
  await page.waitForURL(/second=1/);
  await after(page, 1);
  assert.equal((await boardText(page)).match(/X/g)?.length, 1);
  // Two in a row win here, so whoever begins in the middle cannot be stopped.
  await open("#play?env=tictactoe:length=2&agent=expert");
  await touch(visit, [1, 1]);
  await after(page, 2);
  await touch(visit, /^\s*1 /m.test(await boardText(page)) ? [0, 0] : [2, 2]);
  await sees(page, "You win");
  await page.locator(".scores tbody tr").waitFor();
  assert.deepEqual(await page.locator(".scores td").allTextContents(), ["1", "Player 1", "2"]);
});

onDesktop("a search without end leaves the page live, and undo ends it", async (visit) => {
  const { page, open } = visit;
  await open("#play?env=gomoku&agent=alphabeta:ms=3600000");
  await after(page, 0);
  const first = await boardText(page);
  await playSquares(visit, [7.75, 7.25]);
  await sees(page, "is thinking");
  const [worker] = page.workers();
  const isBusy = (): Promise<boolean | undefined> =>
    Promise.race([worker?.evaluate(() => false), page.waitForTimeout(500).then(() => true)]);
  while (!(await isBusy())) await page.waitForTimeout(50);
  await press(visit, "Undo");
  await after(page, 0);
  assert.equal(await boardText(page), first);
});

onEachSize("a control task runs by the clock, and a held arrow pushes at every step", async (visit) => {
  const { page, open } = visit;
  await open("#play?env=cartpole&seed=1");
  await after(page, 0);
  await page.keyboard.down("ArrowRight");
  await turnOf(page, "over");
  await page.keyboard.up("ArrowRight");
  await press(visit, "Save");
  const { moves } = JSON.parse(await receive(visit, "Download cartpole"));
  // Gymnasium's pole falls after 8 to 11 pushes one way.
  assert.ok(moves.length >= 8 && moves.length <= 11, String(moves));
  assert.deepEqual(new Set(moves), new Set(["right"]));

  await open("#play?env=mountain-car:max_steps=5");
  await press(visit, "Start");
  await sees(page, "Step limit reached. Score -5");
  await sees(page, "coast earned -1");
});

onEachSize("on the road each press is one lane, and space pauses", async (visit) => {
  const { page, open } = visit;
  await open("#play?env=road:max_steps=3&seed=1");
  await press(visit, "left");
  await turnOf(page, "over");
  await press(visit, "Save");
  assert.deepEqual(JSON.parse(await receive(visit, "Download road")).moves, ["left", "stay", "stay"]);

  await open("#play?env=acrobot");
  await after(page, 0);
  await page.keyboard.press(" ");
  await page.locator('.table:not([data-steps="0"])').waitFor();
  await page.keyboard.press(" ");
  await sees(page, "to start the clock");
  await kept(page, "acrobot", await stepsOf(page));
});

onDesktop("a huge maze is shown around the skater", async ({ page, open }) => {
  await open("#play?env=ice:map=random,size=120x120");
  await after(page, 0);
  const [board, skater] = await Promise.all(
    [".table > .board", '[data-sprite="skater"]'].map((part) => page.locator(part).boundingBox()),
  );
  assert.ok(board && skater && skater.height > board.height / 50);
  assert.ok(skater.x > board.x && skater.x < board.x + board.width);
  assert.ok(skater.y >= board.y && skater.y < board.y + board.height);
});

onDesktop("an agent can be watched, which counts as help", async (visit) => {
  await visit.open("#play?env=ice:penguin=true&agent=optimal");
  await press(visit, "Watch");
  await sees(visit.page, "after 8 moves");
  await sees(visit.page, "with help");
});

onDesktop("a policy that was trained in Learn can be watched, and played against", async (visit) => {
  const { page, open } = visit;
  await open("#learn?preset=ice-penguin");
  await finish(page);
  await press(visit, "Play");
  await page.waitForURL(/agent=runs/);
  await press(visit, "Watch");
  await sees(page, "after 8 moves");

  const config = '[env]\nkind = "tictactoe"\n[learner]\nkind = "q-learning"\n[train]\nepisodes = 2000';
  await open(link("learn", { config }));
  await finish(page);
  await press(visit, "Play");
  await after(page, 0);
  await open("#play?env=tictactoe&second=1&agent=easy");
  const run = await page.getByLabel("Opponent").locator('option[value^="runs/"]').textContent();
  await page.getByLabel("Opponent").selectOption(run);
  await page.waitForURL(/agent=runs/);
  await kept(page, "tictactoe", 1);
  await press(visit, "Save");
  assert.match(JSON.parse(await receive(visit, "Download tictactoe")).players[0].agent, /^runs\//);
});

onDesktop("the terminal goes on with a game that was saved here", async (visit) => {
  const { page, open } = visit;
  await open("#play?env=2048");
  await press(visit, "Watch");
  await page.waitForFunction(() => Number(document.querySelector<HTMLElement>(".table")?.dataset.steps) > 3);
  await press(visit, "Stop");
  await press(visit, "Save");
  mkdirSync(`${scratch}/saves`);
  writeFileSync(`${scratch}/saves/game-2048.json`, await receive(visit, "Download 2048"));
  process.env.ICELAB_DATA = scratch;
  assert.ok(icelab(["play", "--load", "2048"]).includes(await boardText(page)));
});

onEachSize("a game, its saves and the high scores outlast a reload", async (visit) => {
  const { page, open, shot } = visit;
  await open(CORNER);
  await page.getByLabel("Your name").fill("<b>Ada</b>");
  await press(visit, "right");
  await kept(page, "ice", 1);
  await page.getByLabel("Save this game as").fill("Half way");
  await press(visit, "Save");
  await sees(page, "Saved as");
  await page.reload();
  await after(page, 1);
  await press(visit, "down");
  await page.locator(".scores [aria-current]").waitFor();
  await kept(page, "ice", 2);
  await page.reload();
  await turnOf(page, "over");
  await page.locator(".scores").waitFor();
  assert.deepEqual(await page.locator(".scores td").allTextContents(), ["1", "<b>Ada</b>", "1", "2"]);
  await shot("play-kept");
  await open("#play?env=2048");
  await press(visit, "half way");
  await after(page, 1);
  assert.match(await boardText(page), /^\. \. @/);
});

onDesktop("a game that the released terminal saved goes on here, and is saved alike", async (visit) => {
  const file = readFileSync(`${RELEASED}/saves/game-kept.json`);
  await visit.open("#play?env=cliff");
  await give(visit, "Open a saved file", "game-kept.json", file);
  const saved = JSON.parse(String(file));
  await after(visit.page, saved.moves.length);
  await visit.page.getByLabel("Save this game as").fill("again");
  await press(visit, "Save");
  assert.deepEqual(JSON.parse(await receive(visit, "Download again")), saved);
});

onDesktop("damaged storage is named and left alone, and full storage stops no game", async (visit) => {
  const { page, open } = visit;
  await open(CORNER);
  await kept(page, "ice", 0);
  await press(visit, "Save");
  await sees(page, "Saved as");
  await page.evaluate(() => {
    const latest = "icelab.play.latest.ice";
    localStorage.setItem(latest, localStorage.getItem(latest)?.slice(0, -20) ?? "");
    localStorage.setItem("icelab.play.scores", "{");
    localStorage.setItem("icelab.play.save.broken", "[1");
  });
  await page.reload();
  await sees(page, "cannot be resumed");
  await sees(page, "The list of high scores is damaged");
  await press(visit, "broken");
  await sees(page, "The saved game is damaged");
  await press(visit, "ice");
  await page.locator(".notice.error").waitFor({ state: "detached" });
  await page.waitForURL(/agent=optimal/);
  await kept(page, "ice", 0);
  await fillStorage(page);
  await press(visit, "right");
  await sees(page, "storage is full");
  await press(visit, "down");
  await turnOf(page, "over");
  assert.equal(await page.evaluate(() => localStorage.getItem("icelab.play.scores")), "{");
});

onDesktop("a bad link or setting gets the lab's message as text, and the game stays", async (visit) => {
  const { page, open } = visit;
  await open(link("play", { env: "<img src=x>" }));
  await sees(page, "<img src=x> is neither an environment nor a file");
  await page.locator(".exhibit").first().waitFor();
  await open("#play?env=gomoku&agent=hrad");
  await sees(page, "Did you mean hard?");
  await open("#play?env=2048&seed=-1");
  await sees(page, "Give a whole number");

  await open("#play?env=tictactoe&agent=person");
  await after(page, 0);
  await playSquares(visit, [0, 0]);
  await kept(page, "tictactoe", 1);
  await page.getByText("All settings").click();
  await page.getByLabel("Settings").fill("size=99x99");
  await press(visit, "Apply");
  await page.getByRole("alert").waitFor();
  await page.waitForURL(/env=tictactoe&agent=person$/);
  await after(page, 1);
  await page.getByLabel("Variant").selectOption("size=4x4,length=4");
  await after(page, 0);
  assert.equal((await boardText(page)).match(/\./g)?.length, 16);
});
