// What tests do on the screen Learn.

import type { Page } from "playwright-core";

export function click(page: Page, name: string): Promise<void> {
  return page.getByRole("button", { name, exact: true }).click();
}

/** Waits for the line under the board to match. */
export function status(page: Page, text: RegExp): Promise<string> {
  return page.locator(".learn .status").filter({ hasText: text }).innerText();
}

/** Waits for an item of the curve's legend to match. */
export function legend(page: Page, text: RegExp): Promise<string> {
  return page.locator(".legend li").filter({ hasText: text }).innerText();
}

export async function steps(page: Page): Promise<number> {
  return Number(/([\d,]+) steps/.exec(await status(page, /steps/))?.[1]?.replaceAll(",", ""));
}

/** Trains a run that has not begun to its end. */
export async function finish(page: Page): Promise<void> {
  await status(page, /Nothing is learned yet/);
  const full = page.getByRole("button", { name: "Full speed" });
  if ((await full.getAttribute("aria-pressed")) !== "true") await full.click();
  await click(page, "Learn");
  await status(page, /Finished/);
}
