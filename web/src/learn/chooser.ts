// Choosing what to learn: an example, an environment, a learner or a preset.

import type { Catalogue, Listed } from "../core/catalogue.ts";
import { href } from "../shell/link.ts";
import { sentence } from "../shell/notice.ts";
import { type Choice, select } from "../ui/controls.ts";
import { h, setAttributes } from "../ui/dom.ts";
import { FIRST_SETUP, type Setup, toParams } from "./setup.ts";
import type { Prepared, Preset } from "./types.ts";

const EXAMPLES: [string, Setup][] = [
  ["Penguin maze", FIRST_SETUP],
  ["Cliff walk", { preset: "cliff", set: [] }],
  ["Value iteration", { preset: "grid", set: ["solve.method=value-iteration"] }],
  ["Cart-pole", { preset: "cartpole-ppo", set: [] }],
  ["2048", { preset: "2048-fast", set: [] }],
  ["Tic-tac-toe", { preset: "tictactoe", set: [] }],
];

const SOLVERS: Listed[] = [
  {
    name: "policy-evaluation",
    about: "sweeps of the Bellman equation for a given policy, over a known model",
    keys: [],
  },
  {
    name: "value-iteration",
    about: "sweeps of the Bellman optimality equation, over a known model",
    keys: [],
  },
  {
    name: "policy-iteration",
    about: "policy evaluation and improvement in turn, over a known model",
    keys: [],
  },
];

function choice({ name, about }: Listed, group?: string): Choice {
  return { value: name, label: name, title: about, group };
}

export class Chooser {
  readonly examples: HTMLElement;
  /** The environment and the learner. */
  readonly element: HTMLElement;
  /** The preset, and what it does. */
  readonly details: HTMLElement[];
  readonly #environment = select("Environment", [], (kind) => this.#choose(this.#setupFor(kind)));
  readonly #learner = select("Learner", [], (learner) => this.#chooseLearner(learner));
  readonly #preset = select("Preset", [], (preset) => this.#choose({ preset, set: [] }));
  readonly #about = h("p", { class: "muted" });
  readonly #links = EXAMPLES.map(([title, setup]) => h("a", { href: href("learn", toParams(setup)) }, title));
  readonly #choose: (setup: Setup) => unknown;
  readonly #chooseLearner: (learner: string) => unknown;
  #catalogue: Catalogue | undefined;
  #presets: Preset[] = [];

  constructor(choose: (setup: Setup) => unknown, chooseLearner: (learner: string) => unknown) {
    this.#choose = choose;
    this.#chooseLearner = chooseLearner;
    this.examples = h("nav", { class: "examples", "aria-label": "Examples" }, ...this.#links);
    this.element = h("div", { class: "chooser" }, this.#environment.element, this.#learner.element);
    this.details = [this.#preset.element, this.#about];
  }

  know(catalogue: Catalogue, presets: Preset[]): void {
    this.#catalogue = catalogue;
    this.#presets = presets;
    const group = (listed: Listed): string => (listed.players === 2 ? "Two players" : "One player");
    this.#environment.fill(catalogue.environments.map((listed) => choice(listed, group(listed))));
  }

  show({ environment, learner }: Prepared, setup: Setup): void {
    const { learners = [], presets = [] } = this.#catalogue ?? {};
    const able = learners.filter(({ name }) => environment.learners.includes(name));
    const solvers = environment.can_solve ? SOLVERS : [];
    this.#environment.input.value = environment.kind;
    this.#learner.fill(
      [
        ...able.map((one) => choice(one, "From experience")),
        ...solvers.map((one) => choice(one, "From the model")),
      ],
      learner,
    );
    const own = presets.filter(({ name }) =>
      this.#presets.some((one) => one.name === name && one.env === environment.kind),
    );
    const preset = own.find(({ name }) => name === setup.preset);
    this.#preset.fill(
      [...(preset ? [] : [{ value: "", label: "none" }]), ...own.map((one) => choice(one))],
      preset?.name ?? "",
    );
    const isAsPreset = preset && !setup.set.some((change) => /^(learner.kind|solve.method)=/.test(change));
    const described = isAsPreset ? preset : [...able, ...solvers].find(({ name }) => name === learner);
    this.#about.replaceChildren(h("span", {}, ...sentence(described?.about ?? "")));
    for (const [index, link] of this.#links.entries()) {
      const [, example] = EXAMPLES[index] ?? [];
      const isShown =
        example?.preset === setup.preset && example?.set.every((change) => setup.set.includes(change));
      setAttributes(link, { "aria-current": Boolean(isShown) });
    }
  }

  /** An example if there is one, since those suit a browser; or else the preset of its name, or its first. */
  #setupFor(kind: string): Setup {
    const own = this.#presets.filter(({ env, learner }) => env === kind && learner).map(({ name }) => name);
    const wanted = [...EXAMPLES.map(([, setup]) => setup.preset ?? ""), kind, ...own];
    const preset = wanted.find((name) => own.includes(name));
    return preset ? { preset, set: [] } : { env: kind, set: [] };
  }
}
