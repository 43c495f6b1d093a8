// Draw: edit a map, and see at once what it comes to.

import "./draw.css";
import type { Point } from "../board/types.ts";
import { Core, CoreError, inputError } from "../core/client.ts";
import type { Bytes } from "../core/messages.ts";
import { go, remember } from "../shell/link.ts";
import { clearError, describe, notify, prose, showError } from "../shell/notice.ts";
import type { Screen } from "../shell/screen.ts";
import { forget, load, save } from "../shell/storage.ts";
import { coalesced } from "../ui/coalesce.ts";
import { button, type Choice, card, field, select, workbench } from "../ui/controls.ts";
import { type Child, h, setText } from "../ui/dom.ts";
import { chooseFile, download } from "../ui/files.ts";
import { isShortcut } from "../ui/keys.ts";
import { type Drawing, type Kind, linkOf, resized, sizeOf, textOf, type Verdict } from "./drawing.ts";
import { Easel } from "./easel.ts";
import { shelf, shelve } from "./shelf.ts";

const FIRST_MAP = "ice:penguin=true";
const BLANK_SIZE: Point = [9, 7];
/** Text that was typed or pasted, and is not yet a map. */
const DRAFT = "draw.draft";
const MAX_MOVES_SHOWN = 40;
const ARROWS: Record<string, string> = { up: "↑", right: "→", down: "↓", left: "←" };
const KEYS =
  "Click or drag to draw; begin on the tool's own kind of cell to rub out. Digits choose a tool, the arrows move a cursor, and Enter draws. Ctrl+Z undoes.";

type Opened = Drawing & { notes: string[] };

function verdictOf({ fault, route, step_limit = 0, notes = [] }: Verdict): Child[] {
  if (fault) return describe(inputError(fault.message, fault.help));
  const remarks = notes.map((note) => h("p", { class: "muted" }, ...prose(note.replace(/^\S+:\d+\S* /, ""))));
  if (!route) {
    const remark = "It can still be played, and an episode ends at another exit or at the step limit.";
    return [h("p", {}, "No route leads to a best exit"), h("p", { class: "muted" }, remark), ...remarks];
  }
  const { length } = route.moves;
  const moves = route.moves.slice(0, MAX_MOVES_SHOWN).map((move) => ARROWS[move] ?? move);
  const way = moves.join(" ") + (length > MAX_MOVES_SHOWN ? " …" : "");
  return [
    h("p", {}, `Shortest route: ${length} ${length === 1 ? "move" : "moves"}`),
    h("p", { class: "muted" }, length > step_limit ? `That is over the step limit of ${step_limit}.` : way),
    ...remarks,
  ];
}

export class DrawScreen implements Screen {
  readonly element: HTMLElement;
  readonly #core = new Core();
  readonly #easel = new Easel({
    drawing: () => this.#drawing,
    sketch: (drawing) => this.#show(drawing),
    commit: () => this.#commit(),
  });
  readonly #check = coalesced(() => this.#judge());
  readonly #readText = coalesced(() => this.#takeText());
  readonly #verdict = h("div", { class: "verdict", role: "status" });
  readonly #undo = button("Undo", () => this.#travel(-1), { icon: "undo", iconOnly: true });
  readonly #redo = button("Redo", () => this.#travel(1), { icon: "redo", iconOnly: true });
  readonly #uses = [
    button("Learn it", () => this.#use("learn"), { icon: "learn", kind: "primary" }),
    button("Play it", () => this.#use("play"), { icon: "game" }),
  ];
  readonly #maps = select("Open a map", [], (link) => go("draw", new URLSearchParams(link)));
  readonly #sides = [0, 1].map(() => h("input", { type: "number", min: 1, onchange: () => this.#resize() }));
  readonly #number = h("input", { type: "number", step: "any", onchange: () => this.#addNumber() });
  readonly #numberField = field("", this.#number);
  readonly #settings: HTMLTextAreaElement = h("textarea", {
    rows: 3,
    wrap: "off",
    spellcheck: "false",
    autocapitalize: "off",
    placeholder: "step_reward = -0.1",
    oninput: () => this.#drawing && this.#edit({ ...this.#drawing, settings: this.#settings.value }),
  });
  readonly #text = h("textarea", {
    rows: 9,
    wrap: "off",
    spellcheck: "false",
    autocapitalize: "off",
    "aria-label": "The map as text",
    oninput: () => this.#readText(),
  });
  readonly #textFault = h("div", { class: "trouble", "aria-live": "polite" });
  #kinds: Kind[] = [];
  #drawing: Drawing | undefined;
  #history: Drawing[] = [];
  #place = 0;
  /** This drawing's link on the shelf, once it is there. */
  #shelved: string | undefined;
  #config: string | undefined;

  constructor() {
    const stage = h(
      "section",
      { class: "card easel" },
      this.#easel.toolbox,
      this.#easel.view.element,
      this.#easel.speaker,
      h("footer", {}, this.#verdict, h("div", { class: "row" }, this.#undo, this.#redo, ...this.#uses)),
    );
    const sides = this.#sides.map((input, axis) => field(axis ? "Height" : "Width", input));
    const files = h(
      "div",
      { class: "row" },
      button("Open a file", async () => this.open(await chooseFile()), { icon: "open" }),
      button("Save", () => this.#saveFile(), { icon: "download", title: "As the command line reads it" }),
    );
    const side = [
      card(
        "Map",
        this.#maps.element,
        h("div", { class: "pair" }, ...sides),
        this.#numberField,
        field("Other settings", this.#settings),
      ),
      card("As text", this.#text, this.#textFault, files),
      card("How to draw", h("p", { class: "muted" }, KEYS)),
    ];
    this.element = workbench(stage, side);
    addEventListener("paste", (event) => {
      const text = event.clipboardData?.getData("text");
      if (!this.element.isConnected || !text || document.activeElement?.matches("input, textarea")) return;
      this.#take(() => this.#read(this.#drawing, "the pasted text", new TextEncoder().encode(text)));
    });
  }

  async enter(link: URLSearchParams): Promise<void> {
    if (this.#kinds.length === 0) this.#kinds = await this.#core.call<Kind[]>("draw", "kinds");
    const isGiven = ["env", "config", "map"].some((key) => link.has(key));
    const isNew = !this.#drawing;
    let draft = isNew ? load(DRAFT) : null;
    if (isGiven && (!this.#drawing || String(link) !== String(this.#linkOf(this.#drawing)))) {
      try {
        this.#begin(await this.#follow(link));
      } catch (error) {
        showError(error);
        draft = link.get("map") ?? draft;
      }
    }
    for (const other of [...shelf(), `env=${FIRST_MAP}`]) {
      if (this.#drawing) break;
      await this.#follow(new URLSearchParams(other)).then((opened) => this.#begin(opened), showError);
    }
    this.#showRest();
    if (draft !== null) {
      this.#text.value = draft;
      await this.#readText();
    }
  }

  leave(): void {}

  key(event: KeyboardEvent): boolean {
    const letter = event.key.toLowerCase();
    if (!isShortcut(event)) return this.#easel.key(event);
    if (event.altKey || (letter !== "z" && letter !== "y")) return false;
    this.#travel(letter === "y" || event.shiftKey ? 1 : -1);
    return true;
  }

  #kindOf(name: string): Kind {
    const kind = this.#kinds.find((kind) => kind.name === name);
    const known = this.#kinds.map((kind) => kind.name).join(", ");
    if (!kind) throw inputError(`\`${name}\` has no map to draw`, `choose one of: ${known}`);
    return kind;
  }

  #linkOf(drawing: Drawing): URLSearchParams {
    return linkOf(drawing, this.#kindOf(drawing.kind));
  }

  async #follow(link: URLSearchParams): Promise<Opened> {
    const [env, map, config] = [link.get("env") ?? "ice", link.get("map"), link.get("config")];
    const bytesOf = (text: string): Bytes => new TextEncoder().encode(text);
    if (config !== null) return this.#read(undefined, "link.toml", bytesOf(config));
    if (map === null) return this.#core.call("draw", "open", { env });
    const like = { kind: env, settings: link.get("settings") ?? "", cells: [] };
    if (map === "") return { ...resized(like, BLANK_SIZE, this.#kindOf(env).empty), notes: [] };
    return this.#read(like, "the link's map", bytesOf(map));
  }

  /** A config's file, or a map's, which is first read as one `like` that. */
  async #read(like: Drawing | undefined, path: string, bytes: Bytes): Promise<Opened> {
    await this.#core.write(path, bytes);
    if (/\.toml$/i.test(path)) return this.#core.call("draw", "open", { env: path });
    return this.#core.call("draw", "read", { kind: like?.kind, settings: like?.settings, path });
  }

  /** Opens another drawing. The one before stays on the shelf. */
  #begin({ notes, ...drawing }: Opened): void {
    if (notes.length > 0) notify(notes.join(" "));
    const link = String(this.#linkOf(drawing));
    this.#shelved = shelf().includes(link) ? link : undefined;
    this.#history = [drawing];
    this.#place = 0;
    this.#number.value = "";
    this.#show(drawing);
  }

  async #take(open: () => Promise<Opened>): Promise<void> {
    clearError();
    this.#begin(await open());
    this.#keep();
  }

  async open(file: File | undefined): Promise<void> {
    if (!file) return;
    await this.#take(async () =>
      this.#read(this.#drawing, file.name, new Uint8Array(await file.arrayBuffer())),
    );
  }

  #saveFile(): void {
    if (!this.#drawing) return;
    const { kind, settings } = this.#drawing;
    download(`${kind}-map.txt`, textOf(this.#drawing, this.#kindOf(kind)));
    const rest = settings.trim() ? " The file holds the map alone; a link holds the other settings too." : "";
    notify(`Use it with \`icelab play ${kind}:map=${kind}-map.txt\`.${rest}`);
  }

  async #takeText(): Promise<void> {
    const text = this.#text.value;
    try {
      const { notes, ...drawing } = await this.#read(this.#drawing, "text", new TextEncoder().encode(text));
      if (text !== this.#text.value) return;
      if (notes.length > 0) notify(notes.join(" "));
      this.#edit(drawing);
    } catch (error) {
      if (!(error instanceof CoreError)) throw error;
      save(DRAFT, text);
      this.#textFault.replaceChildren(h("div", {}, ...describe(error)));
    }
  }

  #resize(): void {
    if (!this.#drawing) return;
    const { empty, max_side } = this.#kindOf(this.#drawing.kind);
    const size = this.#sides.map((input) => input.valueAsNumber) as Point;
    if (size.every((side) => Number.isInteger(side) && side >= 1 && side <= max_side)) {
      this.#edit(resized(this.#drawing, size, empty));
    } else {
      this.#showRest();
      showError(inputError("a map cannot have that size", `give each side from 1 to ${max_side} cells`));
    }
  }

  async #addNumber(): Promise<void> {
    await this.#check();
    this.#easel.choose(this.#numbers()[0]);
  }

  #numbers(): string[] {
    return Number.isFinite(this.#number.valueAsNumber) ? [String(this.#number.valueAsNumber)] : [];
  }

  #edit(drawing: Drawing): void {
    this.#show(drawing);
    this.#commit();
  }

  #show(drawing: Drawing): void {
    this.#drawing = drawing;
    this.element.ariaBusy = "true";
    this.#check();
  }

  #commit(): void {
    const [drawing, before] = [this.#drawing, this.#history[this.#place]];
    if (!drawing || !before) return;
    if (String(this.#linkOf(drawing)) === String(this.#linkOf(before))) {
      forget(DRAFT);
      this.#showRest();
      return;
    }
    this.#history = [...this.#history.slice(0, ++this.#place), drawing];
    this.#keep();
  }

  #travel(by: number): void {
    const drawing = this.#history[this.#place + by];
    if (!drawing) return;
    this.#place += by;
    this.#show(drawing);
    this.#keep();
  }

  #keep(): void {
    if (!this.#drawing) return;
    const link = String(this.#linkOf(this.#drawing));
    shelve(link, this.#shelved);
    this.#shelved = link;
    forget(DRAFT);
    this.#showRest();
  }

  /** All but the board and its verdict. */
  #showRest(): void {
    const drawing = this.#drawing;
    if (!drawing) return;
    const kind = this.#kindOf(drawing.kind);
    remember("draw", this.#linkOf(drawing));
    if (document.activeElement !== this.#text) this.#text.value = textOf(drawing, kind);
    if (this.#settings.value !== drawing.settings) this.#settings.value = drawing.settings;
    this.#textFault.replaceChildren();
    for (const [axis, input] of this.#sides.entries()) {
      input.max = String(kind.max_side);
      input.value = String(sizeOf(drawing)[axis]);
    }
    this.#numberField.hidden = kind.number === null;
    setText(this.#numberField.children[0] as Element, `Another ${kind.number}, with this reward`);
    this.#undo.disabled = this.#place === 0;
    this.#redo.disabled = this.#place === this.#history.length - 1;
    this.#maps.fill([{ value: "", label: "Choose one…" }, ...this.#mapChoices()], "");
  }

  #mapChoices(): Choice[] {
    const own = shelf().map((value, index) => {
      const link = new URLSearchParams(value);
      const rows = link.get("map")?.trim().split("\n") ?? [];
      const separator = this.#kinds.find(({ name }) => name === link.get("env"))?.separator ?? "";
      const size = `${rows[0]?.split(separator).length}x${rows.length}`;
      return {
        value,
        label: `${index + 1}. ${link.get("env")}, ${size}`,
        group: "Your drawings, the latest first",
      };
    });
    const builtIn = this.#kinds.flatMap(({ name, variants }) =>
      [
        { value: `env=${name}&map=`, label: `a blank ${name} map` },
        ...[name, ...variants.map((variant) => `${name}:${variant}`)].map((env) => ({
          value: String(new URLSearchParams({ env })),
          label: env,
        })),
      ].map((choice) => ({ ...choice, group: name })),
    );
    return [...own, ...builtIn];
  }

  async #judge(): Promise<void> {
    const drawing = this.#drawing;
    const verdict = await this.#core.call<Verdict>("draw", "check", { ...drawing, numbers: this.#numbers() });
    this.#config = verdict.config;
    this.#easel.show(verdict);
    this.#verdict.replaceChildren(h("div", {}, ...verdictOf(verdict)));
    this.#verdict.classList.toggle("unsolved", !verdict.route);
    for (const use of this.#uses) use.disabled = verdict.config === undefined;
    this.element.ariaBusy = String(drawing !== this.#drawing);
  }

  async #use(route: string): Promise<void> {
    await this.#check();
    if (this.#config) go(route, { config: this.#config });
  }
}
