// The page's end of one worker.

import type { WorkerMessage } from "./worker";

/** Its promises are rejected with what the compiler threw, or with `undefined` if the worker is gone. */
export class CompilerHost {
  readonly #worker: Worker;
  /** Those who await a message, in the order in which the messages come. */
  readonly #waiting: { resolve(value: unknown): void; reject(crash?: unknown): void }[] = [];
  #gone = false;

  /** Gives the compiler's version once it has loaded. */
  readonly ready = this.#nextMessage();
  isReady = false;
  /** It could not be loaded. */
  hasFailed = false;

  constructor(build: "starter" | "worker") {
    this.#worker = new Worker(new URL("worker.js", import.meta.url), { type: "module", name: build });
    // A build that is fetched ahead of need may fail before anybody waits for it.
    this.ready.catch(() => {
      this.hasFailed = true;
    });
    this.#worker.addEventListener("error", () => this.stop());
    this.#worker.addEventListener("message", ({ data }: MessageEvent<WorkerMessage>) => {
      if ("crash" in data) return this.#waiting.shift()?.reject(data.crash);
      if ("reply" in data) return this.#waiting.shift()?.resolve(data.reply);
      if (data.ready.lock) navigator.locks.request(data.ready.lock, () => this.stop());
      this.isReady = true;
      this.#waiting.shift()?.resolve(data.ready.version);
    });
  }

  /** A query cannot be taken back, so the caller keeps the queue of those that may not be wanted in the end. */
  ask(query: unknown): Promise<unknown> {
    if (this.#gone) return Promise.reject();
    this.#worker.postMessage(query);
    return this.#nextMessage();
  }

  stop() {
    this.#gone = true;
    this.#worker.terminate();
    for (const each of this.#waiting.splice(0)) each.reject();
  }

  #nextMessage(): Promise<unknown> {
    return new Promise((resolve, reject) => {
      this.#waiting.push({ resolve, reject });
    });
  }
}
