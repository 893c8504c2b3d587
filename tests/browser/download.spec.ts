import { brotliCompressSync } from "node:zlib";
import { expect, test } from "./explorer";

// A ceiling against growth. The aim is 1.2 MB, which the site does not yet meet.
const MOST_BYTES = 1_400_000;

test("the first result needs a bounded download, and no editor, lesson or graph library", async ({
  explorer,
  page,
  request,
}) => {
  const fetched = new Set<string>();
  page.context().on("response", (response) => fetched.add(response.url()));
  // The editor follows the first result. Holding it back shows that the result does not wait for it.
  await page.route("**/editor.js", () => {});
  await page.goto("./");
  await expect(explorer.row("%mixed =")).toBeVisible();
  const sizes: Record<string, number> = {};
  for (const url of fetched)
    sizes[new URL(url).pathname] = brotliCompressSync(await (await request.get(url)).body()).length;
  const total = Object.values(sizes).reduce((sum, size) => sum + size);
  console.log(`Fetched before the first result: ${total} bytes with brotli`);

  expect(Object.keys(sizes).join()).toContain("worker_bg.wasm");
  expect(Object.keys(sizes).filter((path) => /lesson|graph|kernels/.test(path))).toEqual([]);
  expect(total, JSON.stringify(sizes, null, 2)).toBeLessThanOrEqual(MOST_BYTES);
});
