import assert from "node:assert/strict";
import { onDesktop, onEachSize } from "./harness.ts";
import { click, finish, legend, status, steps } from "./learning.ts";

onEachSize("the penguin maze is one click from learning its shortest route", async ({ page, open, shot }) => {
  await open();
  await status(page, /Nothing is learned yet/);
  await shot("learn-start");
  await click(page, "Learn");
  await page.getByText(/^Episode (?!1 )/).waitFor();
  await click(page, "Full speed");
  await status(page, /Finished: 5,000 episodes/);
  // A breadth-first search of the map takes 8 slides.
  await legend(page, /exact optimum\s*8$/);
  await legend(page, /without exploring\s*8$/);
  await page.getByText("The learned policy plays · step 8 · return 1").waitFor();
  assert.ok(await page.getByRole("region", { name: "Last update" }).isHidden());
  await shot("learn-finished");
});

onEachSize(
  "a step is spelled out in numbers that add up, and can be taken back",
  async ({ page, open, shot }) => {
    await open("#learn?preset=cliff&set=learner.alpha=0.5&set=learner.gamma=0.9&set=learner.init=2");
    await click(page, "Step");
    const equation = page.getByRole("region", { name: "Last update" }).getByText(/^Q\(3,0 /);
    const [, reward, result] =
      /← 2\.0+ \+ 0\.5 × \[(-\d+) \+ 0\.9 × 2\.0+ − 2\.0+\] = (\S+)$/.exec(await equation.innerText()) ?? [];
    assert.equal(Number(result), Number((2 + 0.5 * (Number(reward) + 0.9 * 2 - 2)).toFixed(2)));
    await click(page, "Step");
    await page.getByText("Episode 1 · step 2 ").waitFor();
    await shot("learn-step");
    await click(page, "Step back");
    await page.getByText("Episode 1 · step 1 ").waitFor();
  },
);

onEachSize(
  "value iteration settles on the book's values, which pointing shows",
  async ({ page, open, isPhone, shot }) => {
    await open("#learn?preset=cliff&set=solve.method=value-iteration&set=solve.gamma=1");
    await click(page, "Step");
    await status(page, /Value iteration · sweep 1$/);
    await click(page, "To the next policy, or the end");
    await status(page, /settled/);
    const board = page.locator(".boards .board");
    const { width = 0, height = 0 } = (await board.boundingBox()) ?? {};
    const position = { x: width / 24, y: (height * 7) / 8 };
    await (isPhone ? board.tap({ position }) : board.hover({ position }));
    const bars = page.getByRole("region", { name: "Action values" });
    await bars.getByText("Q-values in 3,0").waitFor();
    // Up, eleven to the right and down; or into the cliff, and then that.
    assert.match(await bars.innerText(), /up\s+−13\.0\b.*right\s+−113\.0/s);
    await shot("learn-solved");
    await board.focus();
    await page.keyboard.press("ArrowUp");
    await bars.getByText("Q-values in 2,0").waitFor();
  },
);

onDesktop(
  "a slider changes a run under way, and the link and the earlier curve keep track",
  async ({ page, open, shot }) => {
    await open("#learn?preset=cliff");
    await finish(page);
    await legend(page, /^q-learning\s*−/);
    await page.getByLabel("Learner").selectOption("sarsa");
    await status(page, /Nothing is learned yet/);
    await click(page, "To the end of the episode");
    await status(page, /^1 episode/);
    const before = await steps(page);
    await page.getByLabel("Exploration ε").press("Home");
    await page.getByText("Its settings changed as it ran").waitFor();
    assert.equal(await steps(page), before);
    await click(page, "Resume");
    await status(page, /Finished/);
    // With no exploration, SARSA stops falling off and takes the edge, as Q-learning's greedy policy does.
    await legend(page, /sarsa, ε 0 \(changed midway\)\s*−13$/);
    await legend(page, /^q-learning/);
    await shot("learn-compared");
    await open(new URL(page.url()).hash);
    await status(page, /Nothing is learned yet/);
    assert.equal(await page.getByLabel("Learner").inputValue(), "sarsa");
    assert.equal(await page.getByLabel("Exploration ε").getAttribute("aria-valuetext"), "0");
  },
);

onDesktop(
  "policy evaluation gives the book's figure 4.1, and value iteration takes over",
  async ({ page, open }) => {
    await open("#learn?preset=book/4.1");
    await click(page, "To the next policy, or the end");
    await status(page, /^Policy evaluation of random.*settled/);
    const numbers = async (): Promise<string[]> =>
      [...new Set(await page.locator(".heat text").allTextContents())].sort();
    assert.deepEqual(await numbers(), ["−14.0", "−18.0", "−20.0", "−22.0"]);
    await page.getByLabel("Learner").selectOption("value-iteration");
    await status(page, /^Value iteration · sweep 0/);
    await click(page, "To the next policy, or the end");
    await status(page, /settled/);
    assert.deepEqual(await numbers(), ["−1.00", "−2.00", "−3.00"]);
  },
);

onDesktop("the keyboard runs it, and a network's policy is drawn on the maze", async ({ page, open }) => {
  await open("#learn?preset=ice-penguin-ppo&set=train.steps=20000");
  await status(page, /Nothing is learned yet/);
  await page.keyboard.press("e");
  await status(page, /^1 episode/);
  await page.keyboard.press("f");
  await page.keyboard.press(" ");
  await status(page, /Finished/);
  await click(page, "Pause the replay");
  await page.getByLabel("Layer").selectOption("Before the penguin");
  await page.getByRole("group", { name: /^Before the penguin/ }).press("ArrowDown");
  const bars = page.getByRole("region", { name: "Action values" }).filter({ hasText: "Probabilities in 1," });
  await bars.waitFor();
  const shares = (await bars.locator("tr:visible td:last-child").allTextContents()).map(Number);
  assert.equal(shares.reduce((sum, share) => sum + share).toFixed(2), "1.00");
});

onDesktop(
  "arrow keys pass over choices, Back undoes one, and space runs after a link",
  async ({ page, open }) => {
    await open("#learn?preset=cliff");
    await status(page, /Nothing is learned yet/);
    await page.getByLabel("Learner").focus();
    for (const key of ["ArrowDown", "ArrowDown", "ArrowDown", "Enter"]) await page.keyboard.press(key);
    await page.waitForURL(/learner.kind/);
    await page.goBack();
    await page.getByText("The book's cliff walk").waitFor();
    await page.getByRole("link", { name: "Value iteration" }).click();
    await status(page, /sweep 0/);
    await page.keyboard.press(" ");
    await status(page, /sweep [1-9]/);
  },
);

onDesktop("a solver draws the states of a transition table in a line", async ({ page, open, shot }) => {
  await open("#learn?env=table&set=solve.method=value-iteration");
  await click(page, "To the next policy, or the end");
  await status(page, /settled/);
  assert.deepEqual(await page.locator(".axes text").allTextContents(), ["high", "low", "state"]);
  assert.match((await page.locator(".heat").textContent()) ?? "", /^search.*recharge/);
  await shot("learn-line");
});

onDesktop("PPO balances the pole", async ({ page, open, shot }) => {
  await open();
  await page.getByRole("link", { name: "Cart-pole" }).click();
  await page.getByText("PPO balances").waitFor();
  await finish(page);
  await legend(page, /without exploring\s*500$/);
  await shot("learn-cartpole");
});

onDesktop("a 2048 network soon beats the heuristic", async ({ page, open, shot }) => {
  await open("#learn?preset=2048-fast&set=train.episodes=300&set=eval.episodes=0");
  await click(page, "Learn");
  await status(page, /Finished/);
  const number = async (name: RegExp): Promise<number> =>
    Number((await legend(page, name)).replace(/.*\s|,/gs, ""));
  assert.ok((await number(/^td-ntuple/)) > (await number(/^heuristic/)));
  await shot("learn-2048");
});

onDesktop("every environment learns, and any key can be set", async ({ page, open, shot }) => {
  await open();
  await status(page, /Nothing is learned yet/);
  const chooser = page.getByLabel("Environment");
  for (const kind of await chooser.locator("option").allTextContents()) {
    await chooser.selectOption(kind);
    await page.locator(`.learn[data-environment="${kind}"]`).waitFor();
    await click(page, "To the end of the episode");
    await status(page, /^1 episode/);
    await shot(`learn-env-${kind}`);
  }
  await chooser.selectOption("frozen-lake");
  await page.locator('.learn[data-environment="frozen-lake"]').waitFor();
  await click(page, "All settings");
  await page.getByLabel("learner.gamma").fill("7");
  await click(page, "Apply");
  await page
    .getByRole("dialog")
    .getByText(/`?gamma.*0 to 1/)
    .last()
    .waitFor();
  await shot("learn-settings");
  await page.getByLabel("learner.gamma").fill("0.5");
  await page.getByLabel("env.map").fill("8x8");
  await click(page, "Apply");
  await page.waitForURL(/env.map%3D8x8.*gamma%3D0.5/);
});

onDesktop("a bad link gets a message, and leaves a page that works", async ({ page, open }) => {
  const cases: [string, RegExp][] = [
    ["preset=clif", /did you mean cliff/i],
    ["preset=cliff&set=learner.alpha=<img src=x>", /alpha.*<img src=x>/s],
    ["config=[env", /the config:1/i],
    ["presett=cliff", /unknown part/],
    ["run=runs/gone", /has no run/],
  ];
  for (const [query, message] of cases) {
    await open(`#learn?${query}`);
    assert.match(await page.getByRole("alert").innerText(), message);
    await status(page, /Nothing is learned yet/);
  }
});

onEachSize("a network too large for a browser is refused with its command", async ({ page, open, shot }) => {
  await open("#learn?preset=2048-record&set=seed=3");
  const dialog = page.getByRole("dialog", { name: "Too large for a browser" });
  assert.equal(await dialog.locator("pre").innerText(), "icelab train 2048-record --set seed=3");
  await shot("learn-refused");
});

onDesktop("a worker that runs out of memory is replaced", async ({ page, open }) => {
  await open("#learn?preset=cliff");
  await status(page, /Nothing is learned yet/);
  await page.evaluate(() => {
    location.hash =
      "#learn?preset=cartpole-ppo&set=learner.hidden=[30000,30000]&set=learner.max_memory_mb=1000000";
  });
  await page.getByRole("dialog").getByText("too little memory").waitFor();
  await click(page, "Close");
  await finish(page);
});

onDesktop("an episode without end can be stopped", async ({ page, open }) => {
  // The recycling robot has no terminal state.
  await open("#learn?preset=table&set=env.max_steps=1000000000000");
  await click(page, "Full speed");
  await click(page, "Learn");
  await click(page, "Stop and start again");
  await page.getByRole("button", { name: "Learn", exact: true }).waitFor();
  await page.getByRole("link", { name: "Cliff walk" }).click();
  await page.locator('.learn[data-environment="cliff"]').waitFor();
  await finish(page);
});
