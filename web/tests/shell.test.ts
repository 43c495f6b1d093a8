import assert from "node:assert/strict";
import { onDesktop, onEachSize } from "./harness.ts";

onEachSize("a link to no screen says so, as text", async ({ page, open, shot }) => {
  await open("#<b>nowhere");
  assert.match(await page.getByRole("alert").innerText(), /names no screen/);
  assert.equal(await page.locator("b").count(), 0);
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
