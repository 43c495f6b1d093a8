import assert from "node:assert/strict";
import { sees } from "./hands.ts";
import { onDesktop, onEachSize } from "./harness.ts";

onEachSize("a link to no screen says so", async ({ page, open, shot }) => {
  await open("#<b>nowhere");
  assert.match(await page.getByRole("alert").innerText(), /names no screen: %3Cb%3Enowhere/);
  await page.getByText("Nothing is learned yet").waitFor();
  await shot("shell");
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
  const signs = {
    Learn: "Nothing is learned",
    Draw: "Shortest route",
    Play: "connect-four",
    Life: "36 alive",
  };
  for (const [name, sign] of Object.entries(signs)) {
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
    const dataTransfer = await page.evaluateHandle(
      ({ name, text }) => {
        const transfer = new DataTransfer();
        transfer.items.add(new File([text], name));
        return transfer;
      },
      { name, text },
    );
    await page.dispatchEvent("main", "drop", { dataTransfer });
    await sees(page, after);
  }
});
