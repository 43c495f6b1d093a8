// The command line, to hold the page against.

import { spawnSync } from "node:child_process";
import { existsSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";

const BUILT = ["release", "debug"].map((profile) => `../target/${profile}/icelab`);

/** It is removed when the process ends. */
export const scratch = mkdtempSync(join(tmpdir(), "icelab-web-"));
process.on("exit", () => rmSync(scratch, { recursive: true, force: true }));

/** Runs in the scratch folder, and gives what it printed. It throws unless the exit code is `code`. */
export function icelab(words: string[], code = 0): string {
  const program = process.env.ICELAB ?? BUILT.find(existsSync);
  if (!program) throw new Error("there is no icelab: run cargo build, or name one in the variable ICELAB");
  const { status, stdout, stderr } = spawnSync(resolve(program), words, { cwd: scratch, encoding: "utf8" });
  if (status !== code) throw new Error(`icelab ${words.join(" ")} gave ${status}:\n${stdout}${stderr}`);
  return stdout;
}
