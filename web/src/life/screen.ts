// Life: draw cells, and watch what becomes of them.

import "./life.css";
import type { Point } from "../board/types.ts";
import { inputError } from "../core/client.ts";
import { remember } from "../shell/link.ts";
import { clearError, showError } from "../shell/notice.ts";
import type { Screen } from "../shell/screen.ts";
import { load, save } from "../shell/storage.ts";
import { coalesced } from "../ui/coalesce.ts";
import { button, card, field, relabel, segmented, select, slider, workbench } from "../ui/controls.ts";
import { h, setText } from "../ui/dom.ts";
import { chooseFile, download } from "../ui/files.ts";
import { directionOf, isShortcut, STEPS } from "../ui/keys.ts";
import { drawWith } from "../ui/stroke.ts";
import { Field, type Frame } from "./field.ts";
import { World } from "./world.ts";

const KEY = "life.world";
const FIRST_PATTERN = "glider gun";
/** A longer world is kept in the browser alone. */
const MAX_LINKED = 20_000;
/** In generations a second. */
const SPEEDS = [1, 2, 5, 10, 20, 60, 200, 1000];
const RULES = [
  { value: "B3/S23", label: "Conway's life" },
  { value: "B36/S23", label: "HighLife" },
  { value: "B2/S", label: "Seeds" },
  { value: "B3678/S34678", label: "Day and night" },
  { value: "B3/S12345", label: "Maze" },
  { value: "B1357/S1357", label: "Replicator" },
];
const EDGES = [
  { value: "none", label: "No edges" },
  { value: "walls", label: "Walls" },
  { value: "torus", label: "Torus" },
];
const HELP =
  "A cell is born, or survives, by how many of its eight neighbours live: under B3/S23 it is born with 3, and survives with 2 or 3.";
const KEYS =
  "Space runs, N steps, + and − change the speed. The arrows move a cursor, and Enter turns its cell. R scatters, C clears, U undoes, F finds the pattern. Wheel or pinch to zoom.";

export class LifeScreen implements Screen {
  readonly element: HTMLElement;
  readonly #look = coalesced(async () => this.#frame && this.#world.tell("look"));
  readonly #field: Field = new Field(() => this.#look());
  readonly #world: World = new World(
    () => this.#field.area,
    (frame, area) => {
      this.#field.show(frame, area);
      this.#describe(frame);
    },
  );
  readonly #summary = h("p", { class: "life-summary" });
  readonly #run = button("Run", () => this.#toggle());
  readonly #undo = button("Undo", () => this.#takeBack(), { icon: "undo", iconOnly: true });
  readonly #speed = slider(
    "Speed",
    { min: 0, max: SPEEDS.length - 1, step: 1, value: 4, format: (at) => `${SPEEDS[at]} a second` },
    () => {},
  );
  readonly #patterns = select("Pattern", [], (name) => this.#change(() => this.#showPattern(name)));
  readonly #rules = select("Rule", [], (rule) => this.#edit("rule", { rule }));
  readonly #rule: HTMLInputElement = h("input", {
    type: "text",
    spellcheck: "false",
    onchange: () => this.#edit("rule", { rule: this.#rule.value }),
  });
  readonly #edges = segmented("Edges", EDGES, (edges) => this.#setEdges(edges));
  readonly #sides = [0, 1].map(() =>
    h("input", { type: "number", min: 1, max: 2000, onchange: () => this.#setEdges() }),
  );
  readonly #size = h(
    "div",
    { class: "pair" },
    ...this.#sides.map((input, axis) => field(axis ? "Height" : "Width", input)),
  );
  #frame: Frame | undefined;
  /** What the side's controls were last set for. */
  #shape = "";
  #running: Promise<void> | undefined;
  #isRunning = false;

  constructor() {
    const hands = [
      { value: "draw", label: "Draw" },
      { value: "move", label: "Move" },
    ];
    const hand = segmented("A drag will", hands, (hand) => {
      this.#field.isPanning = hand === "move";
      this.#field.element.classList.toggle("panning", hand === "move");
    });
    const small = { kind: "quiet", iconOnly: true } as const;
    const stage = h(
      "section",
      { class: "card" },
      h("header", {}, h("h2", {}, "Life"), this.#summary),
      this.#field.element,
      h(
        "div",
        { class: "life-controls" },
        h(
          "div",
          { class: "row" },
          this.#run,
          button("Step", () => this.#step(), { icon: "step" }),
          this.#undo,
        ),
        this.#speed.element,
        h(
          "div",
          { class: "row" },
          hand.element,
          button("Zoom out", () => this.#field.zoom(1 / 1.5), { icon: "minus", ...small }),
          button("Zoom in", () => this.#field.zoom(1.5), { icon: "plus", ...small }),
          button("Find the pattern", () => this.#fit(), { icon: "fit", ...small }),
        ),
      ),
    );
    const side = [
      card(
        "Cells",
        this.#patterns.element,
        h(
          "div",
          { class: "pair" },
          button("Scatter", () => this.#scatter()),
          button("Clear", () => this.#edit("clear")),
        ),
      ),
      card(
        "World",
        h("div", { class: "pair" }, this.#rules.element, field("Born / survives", this.#rule)),
        this.#edges.element,
        this.#size,
        h("p", { class: "muted" }, HELP),
      ),
      card(
        "Files",
        h(
          "div",
          { class: "life-files" },
          button("Open", async () => this.open(await chooseFile()), {
            icon: "open",
            title: "RLE, .cells, Life 1.05 or 1.06, or rows",
          }),
          button("RLE", () => this.#save("world.rle"), { icon: "download", title: "Save as RLE" }),
          button("Rows", () => this.#save("world.txt"), {
            icon: "download",
            title: "Save as rows of 0 and 1",
          }),
        ),
      ),
      card("Keys", h("p", { class: "muted" }, KEYS)),
    ];
    this.element = workbench(stage, side, "life");
    this.#showRunning();
    let alive = true;
    const pen = {
      cellAt: (event: PointerEvent) => this.#field.cellAt(event),
      begin: (cell: Point): void => {
        alive = !this.#field.isAlive(cell);
      },
      draw: (cells: Point[]) => this.#world.tell("set", { cells, alive }),
      end: () => this.#keep(),
    };
    drawWith(pen, this.#field.element);
  }

  async enter(link: URLSearchParams): Promise<void> {
    await this.#stop();
    const [rle, pattern, stored] = [link.get("rle"), link.get("pattern"), load(KEY)];
    if (this.#frame && (rle ?? pattern ?? this.#world.rle) === this.#world.rle) return this.#link();
    // Undo leads from the link's world back to the one that was drawn here.
    if (stored && !this.#frame && (rle ?? pattern) !== null) this.#world.remember(stored);
    try {
      if (rle !== null) await this.#world.read(rle, "the link");
      else if (pattern !== null || !stored) await this.#showPattern(pattern ?? FIRST_PATTERN);
      else await this.#world.read(stored, "the world that was kept");
    } catch (error) {
      showError(error);
      const fresh = (): Promise<unknown> => this.#showPattern(FIRST_PATTERN);
      if (!this.#frame) await (stored ? this.#world.read(stored).catch(fresh) : fresh());
    }
    this.#fit();
    await this.#world.record();
    this.#undo.disabled = !this.#world.canUndo;
  }

  leave(): void {
    this.#stop();
  }

  key(event: KeyboardEvent): boolean {
    const direction = directionOf(event);
    if (isShortcut(event) && (event.key !== "z" || event.altKey)) return false;
    const changeSpeed = (by: number): void => {
      this.#speed.set(Math.min(Math.max(this.#speed.input.valueAsNumber + by, 0), SPEEDS.length - 1));
    };
    const { cursor } = this.#field;
    const commands: Record<string, () => unknown> = {
      " ": () => this.#toggle(),
      n: () => this.#step(),
      r: () => this.#scatter(),
      c: () => this.#edit("clear"),
      u: () => this.#takeBack(),
      f: () => this.#fit(),
      "+": () => changeSpeed(1),
      "=": () => changeSpeed(1),
      "-": () => changeSpeed(-1),
      enter: () => cursor && this.#edit("set", { cells: [cursor], alive: !this.#field.isAlive(cursor) }),
    };
    const command = commands[isShortcut(event) ? "u" : event.key.toLowerCase()];
    if (command) command();
    else if (direction !== undefined) this.#field.moveCursor(STEPS[direction]);
    return command !== undefined || direction !== undefined;
  }

  #describe(frame: Frame): void {
    if (!this.#frame) this.#patterns.fill([{ value: "", label: "Choose one…" }, ...frame.patterns], "");
    this.#frame = frame;
    setText(this.#summary, [frame.summary, frame.edge_note].filter(Boolean).join("; "));
    const edges = frame.is_torus ? "torus" : frame.has_edges.includes(true) ? "walls" : "none";
    const shape = [frame.rule, edges, edges !== "none" && frame.view[1]].join();
    if (shape === this.#shape) return;
    this.#shape = shape;
    const isNamed = RULES.some(({ value }) => value === frame.rule);
    this.#rules.fill(isNamed ? RULES : [...RULES, { value: frame.rule, label: "Your own" }], frame.rule);
    this.#rule.value = frame.rule;
    this.#edges.set(edges);
    this.#size.hidden = edges === "none";
    for (const [axis, input] of this.#sides.entries()) input.value = String(frame.view[1][axis]);
  }

  #fit(): void {
    if (this.#frame) this.#field.fit(this.#frame.view);
  }

  async #showPattern(name: string): Promise<void> {
    if (name === "") return;
    await this.#world.tell("pattern", { name });
    this.#patterns.input.value = name;
    this.#fit();
  }

  /** Whatever a failed change has left in a control is put right. */
  async #change(work: () => Promise<unknown>): Promise<void> {
    clearError();
    try {
      await work();
    } catch (error) {
      this.#shape = "";
      await this.#look();
      throw error;
    }
    await this.#keep();
  }

  #edit(command: string, fields: object = {}): Promise<void> {
    return this.#change(() => this.#world.tell(command, fields));
  }

  async #scatter(): Promise<void> {
    await this.#edit("scatter", { seed: Math.floor(Math.random() * 2 ** 32) });
    this.#fit();
  }

  async #setEdges(edges = this.#frame?.is_torus ? "torus" : "walls"): Promise<void> {
    const typed = this.#sides.map((input) => input.valueAsNumber);
    const size = this.#size.hidden ? this.#frame?.view[1] : typed;
    await this.#change(async () => {
      if (!size?.every(Number.isSafeInteger)) throw inputError("a side must be a whole number", "");
      await this.#world.tell("edges", { size: edges === "none" ? null : size, is_torus: edges === "torus" });
    });
    this.#fit();
  }

  async open(file: File | undefined): Promise<void> {
    if (!file) return;
    await this.#stop();
    await this.#change(async () => this.#world.open(file.name, new Uint8Array(await file.arrayBuffer())));
    this.#fit();
  }

  async #save(name: string): Promise<void> {
    download(name, await this.#world.file(name));
  }

  async #takeBack(): Promise<void> {
    await this.#stop();
    await this.#change(() => this.#world.undo());
  }

  async #keep(): Promise<void> {
    await this.#world.record();
    this.#patterns.input.value = "";
    this.#undo.disabled = !this.#world.canUndo;
    save(KEY, this.#world.rle ?? "");
    this.#link();
  }

  #link(): void {
    const { rle = "" } = this.#world;
    remember("life", rle.length <= MAX_LINKED ? { rle } : {});
  }

  async #step(): Promise<void> {
    await this.#stop();
    await this.#edit("step", { count: 1 });
  }

  #toggle(): Promise<void> {
    if (this.#isRunning) return this.#stop();
    this.#isRunning = true;
    this.#showRunning();
    this.#running = Promise.resolve(this.#running).then(() => this.#runOn());
    return this.#running;
  }

  async #stop(): Promise<void> {
    this.#isRunning = false;
    this.#showRunning();
    await this.#running;
  }

  async #runOn(): Promise<void> {
    let owed = 1;
    let last = performance.now();
    try {
      while (this.#isRunning) {
        if (owed >= 1) await this.#world.tell("step", { count: Math.floor(owed) });
        await new Promise(requestAnimationFrame);
        // Time spent in another tab is not made up.
        const seconds = Math.min(performance.now() - last, 100) / 1000;
        last = performance.now();
        owed = (owed % 1) + seconds * (SPEEDS[this.#speed.input.valueAsNumber] ?? 1);
      }
      await this.#keep();
    } catch (error) {
      this.#isRunning = false;
      this.#showRunning();
      showError(error);
    }
  }

  #showRunning(): void {
    const [label, icon] = this.#isRunning ? (["Pause", "pause"] as const) : (["Run", "play"] as const);
    relabel(this.#run, label, { icon, kind: "primary" });
  }
}
