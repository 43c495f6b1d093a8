import "./style/tokens.css";
import "./style/layout.css";
import "./style/controls.css";
import { LearnScreen } from "./learn/screen.ts";
import { go } from "./shell/link.ts";
import { chooseRun } from "./shell/open_run.ts";
import { startShell } from "./shell/shell.ts";
import { button } from "./ui/controls.ts";

async function showRun(): Promise<void> {
  const run = await chooseRun();
  if (run) go("learn", { run: run.path });
}

startShell(
  {
    learn: { title: "Learn", icon: "learn", make: () => new LearnScreen() },
  },
  button("Open a run", showRun, { icon: "open", kind: "quiet" }),
);
