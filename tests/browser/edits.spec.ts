import { expect, test } from "./explorer";
import { kernel } from "./kernels";

test("an edit's pipeline and listing are asked for once, and are of the new text and function", async ({
  explorer,
  page,
}) => {
  const sent: string[] = [];
  await page.exposeFunction("noteQuery", (name: string) => sent.push(name));
  await page.addInitScript(() => {
    const { postMessage } = Worker.prototype;
    Worker.prototype.postMessage = function (this: Worker, query: object) {
      Reflect.get(window, "noteQuery")(Object.keys(query)[0]);
      postMessage.call(this, query);
    };
  });
  await explorer.open();
  // Only the full build reads Markdown, and only it is sent queries ahead of need.
  await explorer.paste(`\`\`\`llvm\n${kernel("%first = add i32 1, 2")}\`\`\`\n`);
  await explorer.step("input");
  await explorer.paste(kernel("%first = add i32 1, 2"));

  sent.length = 0;
  await explorer.editor.locator(".cm-line", { hasText: "%first" }).click();
  await page.keyboard.press("End");
  await page.keyboard.insertText("3");
  await expect(explorer.row("%first = add i32 1, 23")).toBeVisible();
  await explorer.settled();
  expect(sent.filter((name) => name === "Pipeline" || name === "Diff")).toEqual(["Pipeline", "Diff"]);

  await explorer.paste(kernel("%second = add i32 3, 4", "renamed"));
  await explorer.step("input");
  await expect(explorer.after).toContainText("@renamed");
  await expect(explorer.row("%second =")).toBeVisible();
});

test("an edit does not wait for a pipeline that was sent ahead, is not wanted and never comes", async ({
  explorer,
  page,
}) => {
  // Once armed, a worker falls silent from its next pipeline on, as if that took for ever.
  await page.addInitScript(() => {
    const { postMessage } = Worker.prototype;
    let silent: Worker | undefined;
    Worker.prototype.postMessage = function (this: Worker, query: object) {
      if (document.documentElement.dataset.armed && Object.hasOwn(query, "Pipeline")) silent ??= this;
      if (this !== silent) postMessage.call(this, query);
    };
  });
  await explorer.open();
  await explorer.paste(`\`\`\`llvm\n${kernel("%first = add i32 1, 2")}\`\`\`\n`);
  await explorer.step("input");
  await explorer.paste(kernel("%first = add i32 1, 2"));

  await page.evaluate(() => document.documentElement.setAttribute("data-armed", "yes"));
  await explorer.paste(kernel("%second = add i32 3, 4", "renamed"));
  await explorer.step("input");
  await expect(explorer.row("%second =")).toBeVisible();
});
