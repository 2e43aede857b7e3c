// Writes dist/, which is committed so that `go build` needs no Node.
import { execSync } from "node:child_process";
import { readFile, rm } from "node:fs/promises";
import { build } from "esbuild";

const common = { bundle: true, minify: true, target: ["es2023"], logLevel: "warning" };

// A script that imports a style sheet gets its minified text, to adopt in a shadow root.
const styleText = {
  name: "style-text",
  setup(bundler) {
    bundler.onLoad({ filter: /\.css$/ }, async ({ path }) => {
      const { outputFiles } = await build({ ...common, entryPoints: [path], write: false });
      return { contents: outputFiles[0].text, loader: "text" };
    });
  },
};

// Drops the indentation of templates, which a minifier has to keep.
const unindent = {
  name: "unindent",
  setup(bundler) {
    bundler.onLoad({ filter: /[\\/]src[\\/].*\.ts$/ }, async ({ path }) => ({
      contents: (await readFile(path, "utf8")).replace(/\r?\n\s+/g, "\n"),
      loader: "ts",
    }));
  },
};

await rm("dist", { recursive: true, force: true });
await build({
  ...common,
  entryPoints: ["src/bell.ts", "src/client.ts", "src/console.ts"],
  outdir: "dist",
  format: "esm",
  legalComments: "none",
  plugins: [styleText, unindent],
});
await build({
  ...common,
  entryPoints: ["src/console.css", "src/icon.svg"],
  outdir: "dist",
  loader: { ".svg": "copy" },
});
execSync("tsc --declaration --emitDeclarationOnly --outDir dist/types", { stdio: "inherit" });
