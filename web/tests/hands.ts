// What a person does to a board: with a finger on a phone, and otherwise with the mouse.

import { readFileSync } from "node:fs";
import type { Page } from "playwright-core";
import type { Visit } from "./harness.ts";

export type Point = [number, number];

const BOARD = ".stage .card > .board > svg";

/** Where the middle of a square is on the screen. */
async function pixelOf(page: Page, [x, y]: Point): Promise<Point> {
  await page.locator(BOARD).scrollIntoViewIfNeeded();
  return page.locator(BOARD).evaluate(
    (board: SVGSVGElement, place): Point => {
      const { x, y } = DOMPoint.fromPoint(place).matrixTransform(board.getScreenCTM() ?? undefined);
      return [x, y];
    },
    { x: x + 0.5, y: y + 0.5 },
  );
}

/** Presses at the first pixel, and lets go at the last. */
export async function stroke({ page, isPhone }: Visit, ...pixels: Point[]): Promise<void> {
  if (isPhone) {
    const screen = await page.context().newCDPSession(page);
    for (const [index, [x, y]] of pixels.entries()) {
      const type = index === 0 ? "touchStart" : "touchMove";
      await screen.send("Input.dispatchTouchEvent", { type, touchPoints: [{ x, y }] });
    }
    await screen.send("Input.dispatchTouchEvent", { type: "touchEnd", touchPoints: [] });
    return;
  }
  for (const [index, [x, y]] of pixels.entries()) {
    await page.mouse.move(x, y);
    if (index === 0) await page.mouse.down();
  }
  await page.mouse.up();
}

/** With one square, a click or a tap. */
export async function touch(visit: Visit, ...squares: Point[]): Promise<void> {
  await stroke(visit, ...(await Promise.all(squares.map((square) => pixelOf(visit.page, square)))));
}

export async function press({ page, isPhone }: Visit, name: string): Promise<void> {
  const button = page.getByRole("button", { name, exact: true });
  await (isPhone ? button.tap() : button.click());
}

/** The board as the terminal shows it. */
export async function boardText(page: Page): Promise<string> {
  return (await page.locator(`${BOARD} > desc`).textContent()) ?? "";
}

export async function give(visit: Visit, button: string, name: string, buffer: Buffer): Promise<void> {
  const [chooser] = await Promise.all([visit.page.waitForEvent("filechooser"), press(visit, button)]);
  await chooser.setFiles({ name, mimeType: "text/plain", buffer });
}

export async function receive(visit: Visit, button: string): Promise<string> {
  const [download] = await Promise.all([visit.page.waitForEvent("download"), press(visit, button)]);
  return readFileSync(await download.path(), "utf8");
}

export function sees(page: Page, text: string | RegExp): Promise<void> {
  return page.getByText(text).locator("visible=true").first().waitFor();
}

export function link(route: string, params: Record<string, string>): string {
  return `#${route}?${new URLSearchParams(params)}`;
}

export function fillStorage(page: Page): Promise<void> {
  return page.evaluate(() => {
    for (let size = 1 << 22, count = 0; size >= 1; ) {
      try {
        localStorage.setItem(`filler-${count++}`, "x".repeat(size));
      } catch {
        size >>= 1;
      }
    }
  });
}
