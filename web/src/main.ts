import "./style/tokens.css";
import "./style/layout.css";
import "./style/controls.css";
import { DrawScreen } from "./draw/screen.ts";
import { LearnScreen } from "./learn/screen.ts";
import { LifeScreen } from "./life/screen.ts";
import { PlayScreen } from "./play/screen.ts";
import { go } from "./shell/link.ts";
import { chooseRun, openRun } from "./shell/open_run.ts";
import type { Run } from "./shell/runs.ts";
import { startShell } from "./shell/shell.ts";
import { button } from "./ui/controls.ts";

function showRun(run: Run | undefined): void {
  if (run) go("learn", { run: run.path });
}

startShell(
  {
    learn: { title: "Learn", icon: "learn", make: () => new LearnScreen() },
    draw: { title: "Draw", icon: "draw", make: () => new DrawScreen() },
    play: { title: "Play", icon: "game", make: () => new PlayScreen() },
    life: { title: "Life", icon: "life", make: () => new LifeScreen() },
  },
  (file) => openRun([file]).then(showRun),
  button("Open a run", () => chooseRun().then(showRun), { icon: "open", kind: "quiet" }),
);
