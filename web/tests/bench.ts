// The page's size, its speed beside the command line's, and how it responds at full speed.

import { readdirSync, readFileSync } from "node:fs";
import { brotliCompressSync, gzipSync } from "node:zlib";
import type { Page } from "playwright-core";
import { openSite } from "./browser.ts";
import { click, status, steps } from "./learning.ts";
import { icelab } from "./native.ts";

const ROUNDS = 3;
/** A preset, and changes that give it some seconds of work. */
const CASES: [string, string[]][] = [
  ["ice-penguin", ["train.episodes=3000000"]],
  ["taxi", ["train.episodes=2000000"]],
  ["2048-fast", ["train.steps=4000000", "eval.episodes=0"]],
  ["cartpole-ppo", ["train.steps=400000", "eval.episodes=0"]],
];

interface Watched {
  /** From the click on Learn to the end, with all drawing, evaluating and saving. */
  seconds: number;
  longestFrame: number;
  longestInput: number;
}

function median(values: number[]): number {
  return values.toSorted((a, b) => a - b)[values.length >> 1] ?? Number.NaN;
}

/** In the page. An input's delay runs from the event to the frame that follows it. */
function watch(): Promise<Watched> {
  const watched = { seconds: 0, longestFrame: 0, longestInput: 0 };
  addEventListener("keydown", ({ timeStamp }) =>
    requestAnimationFrame(() => {
      watched.longestInput = Math.max(watched.longestInput, performance.now() - timeStamp);
    }),
  );
  return new Promise((resolve) => {
    const started = performance.now();
    let last = started;
    function frame(): void {
      const now = performance.now();
      watched.longestFrame = Math.max(watched.longestFrame, now - last);
      watched.seconds = (now - started) / 1000;
      last = now;
      if (document.querySelector(".status")?.textContent?.startsWith("Finished")) resolve(watched);
      else requestAnimationFrame(frame);
    }
    document.querySelector<HTMLElement>(".transport .primary")?.click();
    requestAnimationFrame(frame);
  });
}

async function inBrowser(page: Page, link: string): Promise<Watched & { rate: number }> {
  await page.goto(link);
  await status(page, /Nothing is learned yet/);
  await page
    .locator(".legend .heuristic")
    .or(page.locator(".legend .optimal"))
    .first()
    .waitFor({ state: "attached" });
  if ((await page.locator(".transport [aria-pressed=true]").count()) === 0) await click(page, "Full speed");
  let watched: Watched | undefined;
  page.evaluate(watch).then((result) => {
    watched = result;
  });
  while (!watched) {
    await page.keyboard.press("x");
    await page.waitForTimeout(100);
  }
  const rate = (await steps(page)) / watched.seconds;
  await page.goto("about:blank");
  return { ...watched, rate };
}

const files = readdirSync("dist").map((name) => readFileSync(`dist/${name}`));
const megabytes = (squeeze: (file: Buffer) => Buffer): string =>
  `${(files.reduce((sum, file) => sum + squeeze(file).length, 0) / 1e6).toFixed(2)} MB`;
console.log(
  `size: ${megabytes((file) => file)}; gzip ${megabytes(gzipSync)}; brotli ${megabytes(brotliCompressSync)}\n`,
);

const site = await openSite();
const page = await site.browser.newPage({ viewport: { width: 1440, height: 900 } });
console.log("| preset | native steps/s | browser steps/s | ratio | longest frame | longest input delay |");
console.log("|---|---|---|---|---|---|");
for (const [preset, changes] of CASES) {
  const link = `${site.url}#learn?preset=${preset}${changes.map((change) => `&set=${change}`).join("")}`;
  const rounds = [];
  for (let round = 0; round < ROUNDS; round++) {
    // The command line is given its training time alone, and the page all of its time.
    const report = JSON.parse(
      icelab(["train", preset, "--json", ...changes.flatMap((change) => ["--set", change])]),
    );
    rounds.push({ native: report.steps / report.seconds, ...(await inBrowser(page, link)) });
  }
  const rate = (values: number[]): string => Number(median(values).toPrecision(3)).toLocaleString("en");
  const longest = (values: number[]): string => `${Math.round(Math.max(...values))} ms`;
  const cells = [
    preset,
    rate(rounds.map(({ native }) => native)),
    rate(rounds.map(({ rate }) => rate)),
    median(rounds.map(({ native, rate }) => rate / native)).toFixed(2),
    longest(rounds.map(({ longestFrame }) => longestFrame)),
    longest(rounds.map(({ longestInput }) => longestInput)),
  ];
  console.log(`| ${cells.join(" | ")} |`);
}
await site.close();
