// The built page, served from a subfolder as a plain host would, and a headless Chromium.

import { existsSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { basename, delimiter, extname, join } from "node:path";
import { type Browser, chromium } from "playwright-core";

const FOLDER = "/course/lab/";
const TYPES: Record<string, string> = {
  ".html": "text/html",
  ".js": "text/javascript",
  ".css": "text/css",
  ".svg": "image/svg+xml",
  ".wasm": "application/wasm",
};
const QUIET_FLAGS = ["--disable-gpu", "--disable-quic", "--disable-background-networking"];

export interface Site {
  url: string;
  browser: Browser;
  close(): Promise<void>;
}

function findChromium(): string {
  const folders = (process.env.PATH ?? "").split(delimiter);
  const names = ["chromium", "chromium-browser", "google-chrome"];
  const found = names.flatMap((name) => folders.map((folder) => join(folder, name))).find(existsSync);
  const path = process.env.CHROMIUM ?? found;
  if (!path) throw new Error("no chromium is on PATH: install it, or name one in the variable CHROMIUM");
  return path;
}

export async function openSite(): Promise<Site> {
  if (!existsSync("dist/index.html")) throw new Error("there is no web/dist: run web/build");
  const server = createServer(({ url = "" }, response) => {
    const file = join("dist", url === FOLDER ? "index.html" : basename(url));
    if (!url.startsWith(FOLDER) || !existsSync(file)) response.writeHead(404).end();
    else
      response
        .writeHead(200, { "content-type": TYPES[extname(file)] ?? "text/plain" })
        .end(readFileSync(file));
  });
  const browser = await chromium.launch({ executablePath: findChromium(), args: QUIET_FLAGS });
  await new Promise<void>((resolve) => server.listen(0, "127.0.0.1", resolve));
  async function close(): Promise<void> {
    await browser.close();
    server.close();
  }
  return { url: `http://127.0.0.1:${(server.address() as AddressInfo).port}${FOLDER}`, browser, close };
}
