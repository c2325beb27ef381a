import react from "@vitejs/plugin-react";
import { defineConfig } from "vite";

export default defineConfig({
  plugins: [react()],
  // Relative addresses work under any path that a proxy gives the server.
  base: "./",
  server: { proxy: { "/api": { target: "http://127.0.0.1:8000", changeOrigin: false } } },
  build: {
    outDir: "../src/seenit/server/static",
    emptyOutDir: true,
    assetsInlineLimit: 0,
    license: { fileName: "assets/licences.md" },
    rolldownOptions: {
      // The build is committed, so names stay the same and the libraries get a file of their own.
      output: {
        entryFileNames: "assets/app.js",
        chunkFileNames: "assets/[name].js",
        assetFileNames: "assets/[name][extname]",
        codeSplitting: { groups: [{ name: "libraries", test: /node_modules/ }] },
      },
    },
  },
});
