import { defineConfig } from "@playwright/test";
import browser from "../browser/playwright.config";

// `cargo xtask bench` runs these. They print figures and assert no times, one at a time so as not to disturb each other.
export default defineConfig({
  ...browser,
  testDir: "..",
  testMatch: ["*.bench.ts", "download.spec.ts"],
  workers: 1,
  fullyParallel: false,
  timeout: 300_000,
});
