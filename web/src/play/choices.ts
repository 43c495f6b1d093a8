// The card that sets a round up. It only changes the link, which holds all that it shows.

import type { Listed } from "../core/catalogue.ts";
import { go } from "../shell/link.ts";
import { runs } from "../shell/runs.ts";
import { button, type Choice, card, field, segmented, select } from "../ui/controls.ts";
import { h } from "../ui/dom.ts";
import type { Setup } from "./types.ts";

type Changes = Record<string, string | undefined>;

const OWN = "own";
/** These say how a run is trained or judged. */
const UNUSED_KEYS = ["openings", "name", "layout"];

function agentsOf(setup: Setup, first: Choice[], current: string): Choice[] {
  const own = runs().filter((run) => run.kind === setup.kind);
  const choices = [
    ...first,
    ...setup.agents.map((name) => ({ value: name, label: name, group: "Built-in agents" })),
    ...own.map(({ path }) => ({ value: path, label: path, group: "Your runs" })),
  ];
  const isListed = choices.some((choice) => choice.value === current);
  return isListed ? choices : [...choices, { value: current, label: current }];
}

export function choices(
  setup: Setup,
  link: URLSearchParams,
  listed: Listed | undefined,
  onChange: (changes: Changes) => unknown,
): HTMLElement {
  const { kind, players } = setup;
  const isGame = players.length > 1;
  const [name, ...rest] = (link.get("env") ?? "").split(":");
  const settings = name === kind && !link.has("config") ? rest.join(":") : undefined;
  const setSettings = (text: string): unknown =>
    onChange({ env: text.trim() ? `${kind}:${text.trim()}` : kind, config: undefined });

  const variant = select("Variant", [], setSettings);
  const variants = [{ value: "", label: "usual" }, ...setup.variants];
  const isOffered = settings === "" || setup.variants.includes(settings ?? OWN);
  const other = { value: settings ?? OWN, label: settings ?? "as the link gives it" };
  variant.fill(isOffered ? variants : [...variants, other], other.value);

  function agentField(label: string, key: string, first: Choice[], current: string): HTMLElement {
    const list = select(label, [], (value) => {
      // A policy fits only the settings that it was trained with.
      const config = runs().find((run) => run.path === value)?.config;
      onChange({ [key]: value || undefined, ...(config ? { config, env: undefined } : {}) });
    });
    list.fill(agentsOf(setup, first, current), current);
    return list.element;
  }
  const opponent = players.find((player) => player.agent)?.agent ?? "person";
  const levels = setup.levels.map((level) => ({ value: level, label: level, group: "Levels" }));
  const opponents = [{ value: "person", label: "another person" }, ...levels];
  const hintKey = isGame ? "hints" : "agent";
  const hinter = link.get(hintKey) ?? "";
  const usual = { value: "", label: hinter ? "the usual agent" : setup.hints_from };

  const seats = [
    { value: "", label: "You begin" },
    { value: "1", label: "It begins" },
  ];
  const starter = segmented("Who begins", seats, (second) => onChange({ second: second || undefined }));
  starter.set(players[0]?.agent ? "1" : "");

  const typed = h("input", { type: "text", value: settings, autocapitalize: "off", spellcheck: "false" });
  typed.placeholder = setup.variants[0] ?? "max_steps=100";
  const onsubmit = (event: SubmitEvent): void => {
    event.preventDefault();
    setSettings(typed.value);
  };
  const keys = (listed?.keys ?? []).filter((key) => !UNUSED_KEYS.includes(key.name));
  const { config } = setup;
  return card(
    "Set-up",
    isGame && agentField("Opponent", "agent", opponents, opponent),
    isGame && opponent !== "person" && starter.element,
    (setup.variants.length > 0 || !isOffered) && variant.element,
    agentField(isGame ? "Hints from" : "Agent to watch or ask", hintKey, [usual], hinter),
    keys.length > 0 &&
      h(
        "details",
        { class: "more", open: settings !== undefined && !isOffered },
        h("summary", {}, "All settings"),
        h("form", { onsubmit }, field("Settings", typed), h("button", { class: "button" }, "Apply")),
        h("dl", {}, ...keys.flatMap(({ name, about }) => [h("dt", {}, name), h("dd", {}, about)])),
      ),
    h(
      "div",
      { class: "row" },
      button("Learn it", () => go("learn", { config }), { icon: "learn" }),
      setup.is_drawable && button("Edit the map", () => go("draw", { config }), { icon: "draw" }),
    ),
  );
}
