// Work that need only be up to date.

/** Calls that come while `work` is under way are answered by running it once more. */
export function coalesced(work: () => Promise<unknown>): () => Promise<void> {
  let running: Promise<void> | undefined;
  let isStale = false;
  async function run(): Promise<void> {
    try {
      while (isStale) {
        isStale = false;
        await work();
      }
    } finally {
      running = undefined;
    }
  }
  return () => {
    isStale = true;
    running ??= run();
    return running;
  };
}
