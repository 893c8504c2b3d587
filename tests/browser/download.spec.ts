import { brotliCompressSync } from "node:zlib";
import { expect, test } from "./explorer";

test("the first result needs at most 1.2 MB, and no lesson or graph library", async ({ explorer, page, request }) => {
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
  expect(total, JSON.stringify(sizes, null, 2)).toBeLessThanOrEqual(1_200_000);
});
