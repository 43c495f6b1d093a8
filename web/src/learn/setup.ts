// What is to be learned, as a link holds it: `#learn?preset=cliff&set=learner.kind=sarsa`.

import { inputError } from "../core/client.ts";

const SOURCES = ["preset", "config", "env", "run"] as const;

/** One source, and changes to it as for `--set`. */
export interface Setup extends Partial<Record<(typeof SOURCES)[number], string>> {
  set: string[];
}

export const FIRST_SETUP: Setup = { preset: "ice-penguin", set: [] };

export function fromParams(params: URLSearchParams): Setup {
  const known: string[] = [...SOURCES, "set"];
  const unknown = [...params.keys()].find((key) => !known.includes(key));
  if (unknown !== undefined) {
    throw inputError(`this link has an unknown part: \`${unknown}\``, `its parts can be ${known.join(", ")}`);
  }
  const setup: Setup = { set: params.getAll("set") };
  for (const source of SOURCES) setup[source] = params.get(source) ?? undefined;
  return SOURCES.some((source) => params.has(source)) ? setup : { ...FIRST_SETUP, set: setup.set };
}

export function toParams(setup: Setup): URLSearchParams {
  const params = new URLSearchParams();
  for (const source of SOURCES) if (setup[source] !== undefined) params.set(source, setup[source]);
  for (const change of setup.set) params.append("set", change);
  return params;
}

export function isChanged(setup: Setup, key: string): boolean {
  return setup.set.some((change) => change.startsWith(`${key}=`));
}

/** Without a value, the key goes back to what the source says. */
export function withChange(setup: Setup, key: string, value?: string): Setup {
  const others = setup.set.filter((change) => !change.startsWith(`${key}=`));
  return { ...setup, set: value === undefined ? others : [...others, `${key}=${value}`] };
}

function quoted(word: string): string {
  return /^[\w./=:,+-]+$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`;
}

/** The command that does the same outside the browser. A config's text is taken to be in `config.toml`. */
export function command(setup: Setup): string {
  const isSolved = setup.set.some((change) => change.startsWith("solve.method="));
  const source = setup.preset ?? setup.run ?? "config.toml";
  const words = [isSolved ? "solve" : "train", source];
  return ["icelab", ...words, ...setup.set.flatMap((change) => ["--set", change])].map(quoted).join(" ");
}
