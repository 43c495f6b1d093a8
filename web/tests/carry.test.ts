// Runs between the page and the command line. The native program is the judge.

import assert from "node:assert/strict";
import { mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { unzipSync, zipSync } from "fflate";
import type { Page } from "playwright-core";
import { onDesktop, onEachSize } from "./harness.ts";
import { click, finish, legend, status } from "./learning.ts";
import { icelab, scratch } from "./native.ts";

let downloads = 0;

/** Gives the unpacked folder. */
async function download(page: Page): Promise<string> {
  const [zip] = await Promise.all([page.waitForEvent("download"), click(page, "Download run")]);
  const folder = join(scratch, `download-${++downloads}`);
  for (const [name, bytes] of Object.entries(unzipSync(readFileSync(await zip.path())))) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), bytes);
  }
  return join(folder, zip.suggestedFilename().replace(/\.zip$/, ""));
}

function verdict(run: string): string {
  const [, row = ""] = icelab(["verify", run, "--format", "csv"]).split("\n");
  return row.slice(row.indexOf(",") + 1);
}

/** As a Mac would zip it, inside another folder. */
function zipOf(folder: string, name: string): Buffer {
  const entries: Record<string, Uint8Array> = { [`__MACOSX/${name}/policy.safetensors`]: new Uint8Array(9) };
  for (const file of readdirSync(folder, { recursive: true, encoding: "utf8" })) {
    if (statSync(join(folder, file)).isFile())
      entries[`work/${name}/${file}`] = readFileSync(join(folder, file));
  }
  return Buffer.from(zipSync(entries));
}

async function give(page: Page, what: string | { name: string; buffer: Buffer }): Promise<void> {
  await click(page, "Open a run");
  const choosing = page.waitForEvent("filechooser");
  await click(page, typeof what === "string" ? "Choose a folder" : "Choose a zip");
  await (await choosing).setFiles(typeof what === "string" ? what : { ...what, mimeType: "application/zip" });
}

const UNCHANGED = {
  "a table": "preset=ice-penguin",
  "an n-tuple network": "preset=2048&set=learner.tuples=5x4&set=train.episodes=300&set=eval.episodes=5",
  "a hashed n-tuple network on a budget of time":
    "preset=2048-fast&set=train.seconds=0.5&set=eval.episodes=0",
  "self-play": "preset=connect-four&set=train.episodes=200&set=eval.episodes=4&set=eval.vs=heuristic",
  PPO: "preset=cartpole-ppo&set=train.steps=8000&set=eval.episodes=5",
  DQN: "preset=cartpole-dqn&set=train.steps=3000&set=eval.episodes=5",
  "tile coding": "preset=mountain-car&set=train.episodes=20&set=eval.episodes=5",
};

for (const [name, link] of Object.entries(UNCHANGED)) {
  onDesktop(`${name} from the browser is the same under verify`, async ({ page, open }) => {
    await open(`#learn?${link}`);
    await finish(page);
    assert.match(verdict(await download(page)), /^same,/);
  });
}

onEachSize("watching changes nothing, and the command line opens the run", async ({ page, open }) => {
  await open("#learn?preset=ice-penguin&set=seed=5");
  for (const name of ["Step", "To the end of the episode", "Step", "Step back"]) await click(page, name);
  const unfinished = await download(page);
  await click(page, "Full speed");
  await click(page, "Resume");
  await status(page, /Finished/);
  const run = await download(page);
  assert.match(verdict(run), /^same,/);
  assert.equal(JSON.parse(icelab(["eval", run, "--json"])).mean_steps, 8);
  for (const command of ["inspect", "plot", "replay"]) assert.notEqual(icelab([command, run]), "");
  icelab(["train", "--resume", unfinished]);
  const [resumed, whole] = [unfinished, run].map((folder) =>
    readFileSync(join(folder, "policy.safetensors")),
  );
  assert.deepEqual(resumed, whole);
});

onDesktop("a run that is left midway leaves no rows in the next run's curve", async ({ page, open }) => {
  await open("#learn?preset=ice-penguin&set=train.episodes=300");
  await status(page, /Nothing is learned yet/);
  // Pressed at once, the last episodes end after the page has last asked for the logs.
  await page.evaluate(async () => {
    const press = (key: string): boolean => dispatchEvent(new KeyboardEvent("keydown", { key }));
    press("e");
    while (!document.querySelector(".legend li:first-child b")) await new Promise(requestAnimationFrame);
    for (const key of "eer") press(key);
  });
  await page.getByRole("button", { name: "Learn", exact: true }).waitFor();
  await finish(page);
  assert.match(verdict(await download(page)), /^same,/);
});

onDesktop("a run whose sliders were moved says so", async ({ page, open }) => {
  await open("#learn?preset=ice-penguin");
  await click(page, "To the end of the episode");
  await status(page, /^1 episode/);
  await page.getByLabel("Step reward").press("ArrowLeft");
  await page.getByLabel("Discount factor γ").press("ArrowRight");
  await page.waitForURL(/step_reward%3D-0.01.*gamma%3D0.91/);
  await click(page, "Full speed");
  await click(page, "Resume");
  await status(page, /Finished/);
  const run = await download(page);
  assert.match(verdict(run), /^unverifiable,.*its settings were changed as it trained; its files agree/);
  assert.match(readFileSync(join(run, "config.toml"), "utf8"), /^# .* no run repeats it/);
  // Eight steps at a hundredth each.
  assert.equal(JSON.parse(icelab(["eval", run, "--json"])).mean_return.toFixed(6), "0.920000");
});

onEachSize(
  "the page plays a zip of the command line's run, also after a reload",
  async ({ page, open, isPhone, shot }) => {
    const run = join(scratch, `cliff-${isPhone}`);
    icelab(["train", "cliff", "--out", run]);
    await open();
    await give(page, { name: "hand-in.zip", buffer: zipOf(run, "my cliff") });
    await page.getByText("The learned policy plays · step 13 · return −13").waitFor();
    await page.reload();
    await legend(page, /^runs\/my-cliff/);
    await shot("learn-opened");
  },
);

onDesktop("the page plays the folders that the first release wrote", async ({ page, open }) => {
  await open();
  for (const name of ["table", "network", "game", "learners/warm-start"]) {
    await give(page, `../tests/fixtures/v1/${name}`);
    await legend(page, new RegExp(`^runs/${name.split("/").at(-1)}`));
    await page.getByText(/The learned policy plays.* (step|move) [1-9]/).waitFor();
  }
});

onDesktop("a file that is no run gets a message", async ({ page, open }) => {
  const config = readFileSync("../tests/fixtures/v1/table/config.toml");
  const policy = readFileSync("../tests/fixtures/v1/table/policy.safetensors");
  const cases: [Uint8Array, RegExp][] = [
    [config, /not a zip file/],
    [zipSync({ "config.toml": config }), /has no policy.safetensors/],
    [
      zipSync({ "config.toml": config, "policy.safetensors": policy.subarray(0, 200) }),
      /damaged or cut short/,
    ],
    [zipSync({ "policy.safetensors": policy }), /config.toml/],
  ];
  await open();
  for (const [bytes, message] of cases) {
    await give(page, { name: "<b>run.zip", buffer: Buffer.from(bytes) });
    await page.getByRole("alert").filter({ hasText: message }).waitFor();
  }
  assert.equal(await page.getByRole("alert").locator("b").count(), 0);
});

onDesktop("the copied link gives the same set-up", async ({ page, open }) => {
  await open("#learn?env=frozen-lake:map=8x8,slippery=false");
  await page.getByLabel("Learner").selectOption("dyna-q");
  await page.waitForURL(/dyna-q/);
  await click(page, "Copy link");
  await open(new URL(await page.evaluate(() => navigator.clipboard.readText())).hash);
  await click(page, "All settings");
  assert.equal(await page.getByLabel("env.slippery").inputValue(), "false");
  assert.equal(await page.getByLabel("Learner", { exact: true }).inputValue(), "dyna-q");
});
