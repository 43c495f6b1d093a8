// Play: the gallery, or the round that the link sets up. Each game is found again as it was left.

import "./play.css";
import { catalogue } from "../core/catalogue.ts";
import { CoreError } from "../core/client.ts";
import { current, go, href, remember } from "../shell/link.ts";
import { clearError, notify, showError } from "../shell/notice.ts";
import type { Screen } from "../shell/screen.ts";
import { keysAfter, load, save } from "../shell/storage.ts";
import { card, workbench } from "../ui/controls.ts";
import { h } from "../ui/dom.ts";
import { choices } from "./choices.ts";
import { gallery } from "./gallery.ts";
import { Round } from "./round.ts";
import { Saves } from "./saves.ts";
import { Scores } from "./scores.ts";
import { Table } from "./table.ts";
import type { Begun, Exhibit, Setup } from "./types.ts";

/** Under each game's name: its link on a line, and then its save. */
const LATEST = "play.latest.";

function latest(kind: string): { link: string; saved: string } | undefined {
  const [link, ...lines] = load(LATEST + kind)?.split("\n") ?? [];
  return link ? { link, saved: lines.join("\n") } : undefined;
}

function howToPlay({ rules, players, step_seconds, arrows }: Setup): HTMLElement {
  let keys = "Choose an action, or type its number.";
  if (players.length > 1) keys = "Click or tap a square, or go to it with the arrow keys and press Enter.";
  else if (step_seconds) keys = "Steer with the arrow keys, the buttons or a swipe. Space pauses.";
  else if (arrows.some((arrow) => arrow !== null)) keys = "Move with the arrow keys, the buttons or a swipe.";
  const tools = "H gives a hint, U takes a move back, and N begins anew.";
  return card("How to play", h("p", {}, rules), h("p", { class: "muted" }, `${keys} ${tools}`));
}

function linkOf({ config, players, hints_from }: Setup): URLSearchParams {
  const opponent = players.find((player) => player.agent)?.agent ?? "person";
  if (players.length === 1) return new URLSearchParams({ config, agent: hints_from });
  const second: Record<string, string> = players[0]?.agent ? { second: "1" } : {};
  return new URLSearchParams({ config, agent: opponent, hints: hints_from, ...second });
}

export class PlayScreen implements Screen {
  readonly element = h("div", { class: "play" });
  readonly #round = new Round();
  readonly #scores = new Scores(this.#round);
  readonly #saves = new Saves(
    () => this.#round.save(),
    (saved) => this.#load(saved),
  );
  readonly #table = new Table(this.#round, {
    onSaved: (saved) => this.#keep(saved),
    onEnd: () => this.#scores.enter(),
    onAgain: () => this.#again(),
  });
  readonly #cards = h("div", { class: "stack" });
  readonly #bench = workbench(this.#table.element, [this.#cards, this.#scores.element, this.#saves.element]);
  #exhibits: Exhibit[] | undefined;
  #link = new URLSearchParams();
  #kind = "";
  #canKeep = true;
  /** Rises with each visit, so that a slow one does not finish over a later one. */
  #visit = 0;

  async enter(link: URLSearchParams): Promise<void> {
    const visit = ++this.#visit;
    this.element.ariaBusy = "true";
    try {
      await this.#follow(link, visit);
    } finally {
      if (visit === this.#visit) this.element.ariaBusy = "false";
    }
  }

  async #follow(link: URLSearchParams, visit: number): Promise<void> {
    await this.#table.leave();
    if (link.has("env") || link.has("config")) {
      try {
        return await this.#sitDown(await this.#find(link), link, visit);
      } catch (error) {
        if (visit !== this.#visit) return;
        showError(error);
        if (this.#bench.isConnected) return this.#sitDown(await this.#find(this.#link), this.#link, visit);
      }
    }
    this.#exhibits ??= await this.#round.core.call<Exhibit[]>("play", "gallery");
    if (visit !== this.#visit) return;
    const hrefOf = (name: string): string =>
      href("play", new URLSearchParams(latest(name)?.link ?? { env: name }));
    this.element.replaceChildren(gallery(this.#exhibits, hrefOf));
  }

  leave(): void {
    this.#visit++;
    this.#table.leave();
  }

  key(event: KeyboardEvent): boolean {
    return this.#bench.isConnected && this.#table.key(event);
  }

  async open(file: File): Promise<void> {
    await this.#load(await file.text());
  }

  /** The round that was left at this link, or else a new one. */
  async #find(link: URLSearchParams): Promise<Begun> {
    const left = keysAfter(LATEST)
      .map(latest)
      .find((left) => left?.link === String(link));
    try {
      if (left) return await this.#round.resume(left.saved);
    } catch (error) {
      if (!(error instanceof CoreError) || error.kind !== "Input") throw error;
      notify(`The game that you left cannot be resumed, as ${error.message}. This is a new one.`);
    }
    return this.#round.begin(link);
  }

  async #sitDown(begun: Begun, link: URLSearchParams, visit = this.#visit): Promise<void> {
    const { setup } = begun;
    const { environments } = await catalogue(this.#round.core);
    if (visit !== this.#visit) return;
    this.#link = link;
    this.#kind = setup.kind;
    if (current().route === "play") remember("play", link);
    const listed = environments.find(({ name }) => name === setup.kind);
    const setUp = choices(setup, link, listed, (changes) => this.#change(changes));
    this.#cards.replaceChildren(howToPlay(setup), setUp);
    this.#saves.show(setup.kind);
    if (!this.#bench.isConnected) {
      this.element.replaceChildren(this.#bench);
      scrollTo(0, 0);
    }
    if (setup.notes.length > 0) notify(setup.notes.join(" "));
    // Not awaited: an opponent that fails is no fault of the link.
    this.#table.sitDown(begun).catch(showError);
    this.#table.focus();
    await this.#scores.show(setup.players);
  }

  #change(changes: Record<string, string | undefined>): void {
    const link = new URLSearchParams(this.#link);
    for (const [key, value] of Object.entries(changes)) {
      if (value === undefined) link.delete(key);
      else link.set(key, value);
    }
    go("play", link);
  }

  /** A storage that is full says so once, and not at every move. */
  #keep(saved: string): void {
    this.#canKeep &&= save(LATEST + this.#kind, `${this.#link}\n${saved}`);
  }

  async #again(): Promise<void> {
    const link = new URLSearchParams(this.#link);
    link.delete("seed");
    this.#table.halt();
    await this.#sitDown(await this.#round.begin(link), link);
  }

  async #load(saved: string): Promise<void> {
    clearError();
    await this.#table.leave();
    const begun = await this.#round.resume(saved).catch(async (error) => {
      if (this.#bench.isConnected) await this.#sitDown(await this.#find(this.#link), this.#link);
      throw error;
    });
    await this.#sitDown(begun, linkOf(begun.setup));
    scrollTo(0, 0);
  }
}
