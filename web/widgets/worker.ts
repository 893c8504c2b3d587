// The Web Worker: loads the build of the compiler that it is named after, and answers one query for each message.

/** The first message that a worker sends is `ready` or `crash`. Each later one answers a query. */
export type WorkerMessage = { ready: { version: string; lock: string } } | { reply: unknown } | { crash: unknown };

interface Compiler {
  default(): Promise<unknown>;
  version(): string;
  answer(query: unknown): unknown;
}

async function report(work: () => WorkerMessage | Promise<WorkerMessage>) {
  try {
    postMessage(await work());
  } catch (error) {
    postMessage({ crash: error instanceof Error ? error.message : error });
  }
}

/** No event tells a page that its worker was killed, but the browser then releases the worker's locks. */
async function holdLockForLife(): Promise<string> {
  const name = `wavelens-worker-${Math.random()}`;
  const held = await new Promise<boolean>((resolve) => {
    if (!navigator.locks) return resolve(false);
    navigator.locks.request(name, () => new Promise(() => resolve(true))).catch(() => resolve(false));
  });
  return held ? name : "";
}

report(async () => {
  const compiler: Compiler = await import(new URL(`../${self.name}.js`, import.meta.url).href);
  await compiler.default();
  addEventListener("message", ({ data }) => report(() => ({ reply: compiler.answer(data) })));
  return { ready: { version: compiler.version(), lock: await holdLockForLife() } };
});
