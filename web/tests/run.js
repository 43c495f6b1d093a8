// Runs the named files, or else all tests. They are compiled first, since Node 20 reads no TypeScript.
import { spawnSync } from "node:child_process";
import { readdirSync, rmSync } from "node:fs";
import { basename } from "node:path";
import { buildSync } from "esbuild";

const words = process.argv.slice(2);
const named = words.filter((word) => word.endsWith(".ts")).map((file) => basename(file));
const flags = words.filter((word) => !word.endsWith(".ts"));
const files = named.length > 0 ? named : readdirSync("tests").filter((file) => file.endsWith(".test.ts"));
const outdir = `node_modules/.cache/tests-${process.pid}`;
buildSync({
  entryPoints: files.map((file) => `tests/${file}`),
  outdir,
  outExtension: { ".js": ".mjs" },
  bundle: true,
  packages: "external",
  platform: "node",
  format: "esm",
  sourcemap: "inline",
});
let status = 0;
for (const file of files) {
  const compiled = `${outdir}/${file.replace(/\.ts$/, ".mjs")}`;
  const options = ["--enable-source-maps", "--test-reporter=spec", ...flags];
  status = (spawnSync(process.execPath, [...options, compiled], { stdio: "inherit" }).status ?? 1) || status;
}
rmSync(outdir, { recursive: true });
process.exit(status);
