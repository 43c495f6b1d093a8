// The high scores of a round's league, kept as the terminal's scores.json.

import { CoreError } from "../core/client.ts";
import { describe, notify } from "../shell/notice.ts";
import { forget, load, save } from "../shell/storage.ts";
import { button, card, field } from "../ui/controls.ts";
import { h } from "../ui/dom.ts";
import type { Round } from "./round.ts";
import type { League } from "./types.ts";

const KEY = "play.scores";

export class Scores {
  readonly #round: Round;
  readonly #list = h("div", { class: "stack" });
  readonly #name: HTMLInputElement = h("input", {
    type: "text",
    maxlength: 20,
    placeholder: "Player 1",
    value: load("play.name") ?? "",
    onchange: () => save("play.name", this.#name.value),
  });
  readonly element = card("High scores", this.#list, field("Your name", this.#name));
  #isGame = false;

  constructor(round: Round) {
    this.#round = round;
  }

  async show(players: { agent: string | null }[]): Promise<void> {
    this.#isGame = players.length > 1;
    this.element.hidden = this.#isGame && players.every((player) => !player.agent);
    await this.#ask(undefined);
  }

  /** Enters the round, which has just ended. */
  enter(): Promise<void> {
    return this.#ask(this.#name.value.trim() || this.#name.placeholder);
  }

  async #ask(name: string | undefined): Promise<void> {
    try {
      const league = await this.#round.call<League>("scores", { stored: load(KEY), name });
      if (league.entered && save(KEY, league.entered.stored) && league.entered.place === 0) {
        if ((league.rows?.length ?? 0) > 1) notify("A new best score.");
      }
      this.#list.replaceChildren(this.#table(league));
    } catch (error) {
      if (!(error instanceof CoreError) || error.kind !== "Input") throw error;
      // What cannot be read is left alone, since it may be a newer page's.
      const clear = button("Begin a new list", () => {
        forget(KEY);
        return this.#ask(undefined);
      });
      this.#list.replaceChildren(h("div", { class: "trouble", role: "alert" }, ...describe(error)), clear);
    }
  }

  #table({ rows, entered }: League): HTMLElement {
    if (!rows) {
      const wanted = this.#isGame ? "Beat this opponent, in as few moves as you can." : "Finish a game.";
      return h("p", { class: "muted" }, `None yet. ${wanted}`);
    }
    const headings = ["", "Name", !this.#isGame && "Score", "Moves"].filter((text) => text !== false);
    const lines = rows.map(({ name, score, moves, assisted }, place) =>
      h(
        "tr",
        { "aria-current": place === entered?.place || undefined },
        h("td", {}, String(place + 1)),
        h("td", {}, name, assisted && h("span", { class: "muted" }, " with help")),
        !this.#isGame && h("td", {}, score.toLocaleString("en")),
        h("td", {}, moves.toLocaleString("en")),
      ),
    );
    const head = h("tr", {}, ...headings.map((text) => h("th", {}, text)));
    return h("table", { class: "scores" }, h("thead", {}, head), h("tbody", {}, ...lines));
  }
}
