import { expect, publicFile, test } from "./explorer";
import { chain } from "./kernels";

test("a moved instruction has a connector, and a changed verdict is called out", async ({ explorer, page }) => {
  await explorer.open();
  await explorer.example("Sinking out of a divergent loop");
  await expect(explorer.row("%scaled =", explorer.before)).toHaveClass(/moved grid/);
  await expect(explorer.row("%scaled =")).toHaveClass(/moved divergent/);
  await expect(explorer.row("%scaled =").locator(".verdict-change")).toHaveText("grid → divergent");
  await expect(page.locator(".connectors path")).toHaveAttribute("d", /^M0 \d+C/);
  const tops = [explorer.before, explorer.after].map(
    async (side) => (await explorer.row("%next =", side).boundingBox())?.y,
  );
  expect(await tops[0]).toBe(await tops[1]);
});

test("the overlay marks branches, masks, temporal uses and convergence, and not by colour alone", async ({
  explorer,
}) => {
  await explorer.open();
  await explorer.example("Sinking out of a divergent loop");
  await explorer.step("input");
  await expect(explorer.row("br i1 %leave").getByRole("img", { name: "divergent branch" })).toHaveText("B");
  await expect(explorer.row("%sum =").getByRole("img", { name: "temporal use" })).toHaveText("T");
  await expect(explorer.row("%r =").getByRole("img", { name: "convergent" })).toHaveText("C");
  await expect(explorer.row("%next =")).toHaveClass(/masked/);
  await expect(explorer.row("%tid =")).not.toHaveClass(/masked/);
  const shapes = await explorer.page
    .locator(".legend .mark")
    .evaluateAll((marks) => marks.map((mark) => getComputedStyle(mark).clipPath));
  expect(new Set(shapes).size).toBe(4);
});

test("changes are marked to the token, any two steps compare, and machine units are told apart", async ({
  explorer,
}) => {
  await explorer.open();
  await explorer.step("amdgpu-lower-kernel-arguments");
  await expect(explorer.after.locator(".row.added").first()).toContainText("kernarg");
  await expect(explorer.row("%slot =").locator("mark")).toHaveText(["%out.load"]);

  await explorer.step("sink");
  await expect(explorer.after.locator(".row.added")).toHaveCount(0);
  await explorer.choose("Compare with", "input");
  await expect(explorer.after.locator(".row.added").first()).toBeVisible();
  await expect(explorer.after.locator(".row.moved").first()).toBeVisible();

  await explorer.view("Assembly");
  await expect(explorer.row("s_load_").first().getByRole("img", { name: "scalar unit" })).toBeVisible();
  await expect(explorer.row("global_store_").getByRole("img", { name: "vector unit" })).toBeVisible();
});

test("attributes are hidden until asked for", async ({ explorer, page }) => {
  await explorer.open();
  await explorer.example("saxpy");
  await explorer.step("input");
  await expect(explorer.after).not.toContainText("!tbaa");
  await page.getByRole("checkbox", { name: "Attributes" }).check();
  await expect(explorer.after).toContainText("!tbaa");
});

test("unchanged stretches fold, and only the rows in view are made", async ({ explorer }) => {
  await explorer.open();
  await explorer.paste(chain(3000));
  await explorer.step("dce");
  await expect(explorer.before.locator(".row.removed")).toContainText("%dead");
  await expect(explorer.row("%v20 =")).toHaveCount(0);
  await explorer.after.locator(".fold").first().click();
  await expect(explorer.row("%v20 =")).toHaveCount(1);

  await explorer.step("input");
  await explorer.scrollTo(1e6);
  await expect(explorer.row("%v3000 =")).toBeInViewport();
  expect(await explorer.after.locator(".row").count()).toBeLessThan(150);
});

test("the pass list counts, searches, takes arrow keys, and keeps the selection in place", async ({
  explorer,
  page,
}) => {
  await explorer.open();
  await expect(page.locator("[data-step=sink] .tag")).toHaveText(/^[1-9]/);
  const search = page.getByRole("searchbox", { name: "Find a pass" });
  await search.fill("unify");
  await expect(page.locator(".step .name")).toHaveText(["amdgpu-unify-divergent-exit-nodes", "unify-loop-exits"]);
  await search.fill("");

  await explorer.paste(chain(400));
  await explorer.step("lower-switch");
  await explorer.scrollTo(5000);
  await explorer.select("%v260 =");
  const place = async () => (await explorer.after.locator(".row.selected").boundingBox())?.y;
  const before = await place();
  await explorer.step("lcssa");
  expect(await place()).toBe(before);

  await page.locator("[data-step=lcssa]").press("ArrowUp");
  await explorer.settled();
  await expect(explorer.currentStep).not.toHaveText("lcssa");
  await expect(page.locator(".step[aria-current]")).toBeFocused();
});

test("the inspector explains a verdict link by link, and says why a pass left it alone", async ({ explorer }) => {
  await explorer.open();
  await explorer.select("%inside =");
  await expect(explorer.inspector.locator(".verdict")).toHaveText("divergent");
  await expect(explorer.inspector.locator(".facet", { hasText: "Used by" })).toContainText("br i1 %inside");
  await explorer.inspector.locator(".chain button", { hasText: "workitem.id.x" }).click();
  await expect(explorer.after.locator(".row.selected")).toContainText("%lane =");

  await explorer.select("%first =");
  await expect(explorer.inspector.locator(".remark", { hasText: "refused" })).toContainText("convergent");
});

test("an instruction is lit from its source line to its assembly", async ({ explorer, page }) => {
  await explorer.open();
  await explorer.paste(publicFile("examples/welcome.ll"));
  await page.locator(".cm-lineNumbers .cm-gutterElement", { hasText: /^13$/ }).click();
  await expect(page.locator(".cm-lit")).toContainText("%inside =");
  await explorer.view("Assembly");
  await expect(explorer.after.locator(".row.lit", { hasText: "v_cmp_" })).toBeVisible();
  await expect(explorer.inspector.locator(".history")).toContainText("icmp ult");

  await explorer.select("v_cmp_");
  await expect(explorer.inspector).toContainText("Constant bus: 1 of 1");
});
