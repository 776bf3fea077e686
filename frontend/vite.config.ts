import react from "@vitejs/plugin-react";
import { type Plugin, runnerImport } from "vite";
import { defineConfig } from "vitest/config";

/** Go embeds dist/, so the folder must exist in a fresh clone, and a build empties it. */
const keepDist: Plugin = {
  name: "keep-dist",
  generateBundle() {
    this.emitFile({ type: "asset", fileName: ".gitkeep", source: "" });
  },
};

/** Go builds the native menu bar before the page runs, so it reads the table of screens from dist/. */
const listScreens: Plugin = {
  name: "list-screens",
  async generateBundle() {
    const { module } = await runnerImport<typeof import("./src/menu/screens")>("./src/menu/screens.ts");
    this.emitFile({
      type: "asset",
      fileName: "screens.json",
      source: JSON.stringify(module.screens, ["id", "label", "shortcut"]),
    });
  },
};

export default defineConfig({
  plugins: [react(), keepDist, listScreens],
  // The app's icon is in build/, beside this folder, and a test reads the backend's list of pocket's members.
  server: { fs: { allow: [".", "../build", "../backend/feature/extension/usage"] } },
  build: {
    // The content security policy allows no font in a data: URL.
    assetsInlineLimit: 0,
    // Features share classes, so a style must be there before the code that brings it.
    cssCodeSplit: false,
    modulePreload: { polyfill: false },
    // The bundle is read from the binary, never from a network.
    chunkSizeWarningLimit: 1000,
    reportCompressedSize: false,
  },
  test: {
    // It only ends a hang, so a busy machine must not reach it.
    testTimeout: 90_000,
    environment: "jsdom",
    // Loading jsdom and React for each file would take longer than the tests. The setup file parts them instead.
    isolate: false,
    setupFiles: "src/testing/setup.ts",
  },
});
