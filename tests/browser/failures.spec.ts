import { expect, test } from "./explorer";
import { chain, diamonds, kernel } from "./kernels";

test("a worker that is killed while it compiles is replaced, with the text intact", async ({ explorer, page }) => {
  await page.addInitScript(() => {
    const { postMessage } = Worker.prototype;
    let killed = false;
    Worker.prototype.postMessage = function (this: Worker, query: { Pipeline?: { unit: { function: string } } }) {
      postMessage.call(this, query);
      if (killed || query.Pipeline?.unit.function !== "k") return;
      killed = true;
      this.terminate();
    };
  });
  await explorer.open();
  const replacement = page.waitForEvent("worker");
  await explorer.paste(chain(500));
  await replacement;
  await explorer.step("input");
  await expect(explorer.row("%v1 =")).toBeVisible();
  await expect(explorer.editor).toContainText("%v500");
});

test("without storage, the text stays on screen and the user is told", async ({ explorer, page }) => {
  await page.addInitScript(() => {
    Object.defineProperty(window, "localStorage", {
      get() {
        throw new DOMException("denied", "SecurityError");
      },
    });
  });
  await explorer.open();
  await explorer.paste(kernel("", "mine"));
  await expect(page.locator(".notice")).toContainText("not kept as a draft");
  await explorer.click("Switch between light and dark");
  await page.reload();
  await explorer.settled();
  await expect(explorer.editor).toContainText("@mine");
});

test("a panic in one pass leaves the earlier ones on show, and offers a bug report", async ({ explorer, page }) => {
  // The first compilation is answered as a worker answers when it panics in Sink.
  await page.addInitScript(() => {
    const { postMessage } = Worker.prototype;
    let panicked = false;
    Worker.prototype.postMessage = function (this: Worker, query: { Pipeline?: object }) {
      if (panicked || !query.Pipeline) return postMessage.call(this, query);
      panicked = true;
      const data = { crash: ["welcome", "sink", "index out of bounds"] };
      setTimeout(() => this.dispatchEvent(new MessageEvent("message", { data })));
    };
  });
  await explorer.open();
  await expect(page.locator(".outcome")).toContainText("failed on @welcome in sink. Index out of bounds");
  await explorer.step("amdgpu-lower-kernel-arguments");
  await expect(explorer.row("%out.load =")).toBeVisible();
  await explorer.click("Make a bug report");
  expect(await explorer.dialog.getByRole("textbox", { name: "Export" }).inputValue()).toContain(page.url());
});

test("each limit of size is explained when it is passed", async ({ explorer, page }) => {
  const padded = (bytes: number) => kernel("").padEnd(bytes, `; ${"-".repeat(97)}\n`);
  await explorer.open();
  await explorer.drop("long.ll", padded(2 ** 21 + 1));
  expect(page.url()).not.toContain("#");
  await explorer.click("Share");
  await expect(explorer.dialog).toContainText("too large for a link");
  await explorer.click("Close");

  await explorer.drop("longer.ll", padded(2 ** 23 + 1));
  await expect(page.locator(".pane.input")).toContainText("too large to edit");
  await expect(explorer.command).toContainText("--function=k longer.ll");

  await page.locator(".app").evaluate((app) => {
    const dataTransfer = new DataTransfer();
    dataTransfer.items.add(new File([new Uint8Array(2 ** 28 + 1)], "longest.log"));
    app.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
  });
  await expect(page.locator(".notice")).toContainText("larger than the 256 MiB");

  await explorer.drop("blocks.ll", diamonds(50));
  await explorer.step("input");
  await explorer.view("Graph");
  await expect(page.locator(".graph")).toContainText("150 of 151 blocks");
});
