// The policy so far plays episodes that are only for show, at a pace that can be followed.

import type { Core } from "../core/client.ts";
import { sleep } from "../ui/sleep.ts";
import type { Frame, Prepared } from "./types.ts";

const LAST_FRAME_MILLISECONDS = 700;
/** Frames are fetched this far ahead, since the worker is busy training. */
const AHEAD_MILLISECONDS = 200;

function frameTime({ mode, environment }: Prepared, frame: Frame): number {
  const own = frame.board.scene?.step_seconds;
  if (own) return own * 1000;
  if (environment.is_game) return 450;
  return mode === "large" ? 90 : 300;
}

export class Demonstration {
  #playing: symbol | undefined;
  #frames: Frame[] = [];
  #fetching: Promise<void> | undefined;
  readonly #core: Core;
  readonly #show: (frame: Frame, milliseconds: number) => void;

  constructor(core: Core, show: (frame: Frame, milliseconds: number) => void) {
    this.#core = core;
    this.#show = show;
  }

  get isPlaying(): boolean {
    return this.#playing !== undefined;
  }

  pause(): void {
    this.#playing = undefined;
  }

  /** Forgets the frames of a run that is gone. */
  reset(): void {
    this.pause();
    this.#frames = [];
    this.#fetching = undefined;
  }

  async showOne(): Promise<void> {
    const frames = this.#frames;
    if (frames.length === 0) await this.#fetch(1);
    const frame = frames.shift();
    if (frame && frames === this.#frames) this.#show(frame, 0);
  }

  async play(prepared: Prepared): Promise<void> {
    if (this.isPlaying) return;
    const token = Symbol();
    this.#playing = token;
    let due = performance.now();
    while (this.#playing === token) {
      const frame = this.#frames.shift();
      if (!frame) {
        await this.#fetch(1);
        continue;
      }
      const time = frameTime(prepared, frame);
      const ahead = Math.ceil(AHEAD_MILLISECONDS / time);
      if (this.#frames.length < ahead) this.#fetch(ahead);
      this.#show(frame, frame.step === 0 ? 0 : time * 0.8);
      due = Math.max(due, performance.now() - time) + (frame.is_last ? LAST_FRAME_MILLISECONDS : time);
      await sleep(due - performance.now());
    }
  }

  /** Whatever fails here fails the training too, which reports it. */
  #fetch(count: number): Promise<void> {
    const frames = this.#frames;
    this.#fetching ??= this.#core
      .call<Frame[]>("learn", "demonstrate", { frames: count })
      .then(
        (more) => void frames.push(...more),
        () => this.pause(),
      )
      .finally(() => {
        if (frames === this.#frames) this.#fetching = undefined;
      });
    return this.#fetching;
  }
}
