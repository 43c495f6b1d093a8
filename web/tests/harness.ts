// Tests of the page. Each has a fresh profile, and fails on any console error or request to another host.

import assert from "node:assert/strict";
import { join } from "node:path";
import { after, test } from "node:test";
import type { BrowserContextOptions, Page } from "playwright-core";
import { openSite, type Site } from "./browser.ts";

export interface Visit {
  page: Page;
  isPhone: boolean;
  /** Loads the page afresh, at a link such as `#play?env=2048`. */
  open(hash?: string): Promise<void>;
  /** Saves a light and a dark screenshot in the folder that ICELAB_SHOTS names, if it is set. */
  shot(name: string): Promise<void>;
}

type Body = (visit: Visit) => Promise<void>;

const SIZES = {
  desktop: { viewport: { width: 1920, height: 1080 } },
  phone: { viewport: { width: 360, height: 740 }, hasTouch: true, isMobile: true, deviceScaleFactor: 2 },
} satisfies Record<string, BrowserContextOptions>;
/** It only ends a test that hangs. */
const PATIENCE_MILLISECONDS = Number(process.env.ICELAB_PATIENCE ?? 120) * 1000;

let opened: Promise<Site> | undefined;
after(async () => (await opened)?.close());

async function visit(size: keyof typeof SIZES, body: Body): Promise<void> {
  opened ??= openSite();
  const { url, browser } = await opened;
  const context = await browser.newContext({
    ...SIZES[size],
    permissions: ["clipboard-read", "clipboard-write"],
  });
  context.setDefaultTimeout(PATIENCE_MILLISECONDS);
  const faults: string[] = [];
  context.on("console", (message) => message.type() === "error" && faults.push(message.text()));
  context.on("weberror", (error) => faults.push(String(error.error())));
  context.on("request", (request) => {
    if (!request.url().startsWith(url) && !/^(blob|data):/.test(request.url())) faults.push(request.url());
  });
  const page = await context.newPage();
  async function open(hash = ""): Promise<void> {
    await page.goto("about:blank");
    await page.goto(url + hash);
  }
  async function shot(name: string): Promise<void> {
    const folder = process.env.ICELAB_SHOTS;
    for (const colorScheme of folder ? (["dark", "light"] as const) : []) {
      await page.emulateMedia({ colorScheme });
      const path = join(folder ?? "", `${name}-${size}-${colorScheme}.png`);
      await page.screenshot({ path, fullPage: true, animations: "disabled" });
    }
  }
  try {
    await body({ page, isPhone: size === "phone", open, shot });
    const width = await page.evaluate(() => document.documentElement.scrollWidth);
    assert.ok(width <= SIZES[size].viewport.width, `the page is ${width} pixels wide, and scrolls sideways`);
  } catch (error) {
    await shot("failed");
    throw error;
  } finally {
    await context.close();
    assert.deepEqual(faults, []);
  }
}

export function onDesktop(name: string, body: Body): void {
  test(name, () => visit("desktop", body));
}

export function onEachSize(name: string, body: Body): void {
  test(`${name} (desktop)`, () => visit("desktop", body));
  test(`${name} (phone)`, () => visit("phone", body));
}
