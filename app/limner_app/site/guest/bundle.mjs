// Bundles the page's scripts and styles. Arguments: the node_modules folder and the static folder. Prints JSON.
import { existsSync, readdirSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";

const [modules, folder] = process.argv.slice(2);
const esbuild = createRequire(join(modules, "any.js"))("esbuild");
const images = Object.fromEntries([".svg", ".png", ".jpg", ".webp", ".woff2"].map((type) => [type, "dataurl"]));

async function bundle(contents, loader, options) {
  const { outputFiles } = await esbuild.build({
    stdin: { contents, loader, resolveDir: folder },
    ...{ bundle: true, minify: true, write: false, nodePaths: [modules], loader: images, logLevel: "error" },
    ...options,
  });
  return outputFiles[0].text;
}

const scripts = (paths, options) => bundle(paths.map((path) => `import "./js/${path}";`).join(""), "js", options);
const sheets = existsSync(join(folder, "css")) ? readdirSync(join(folder, "css")).sort() : [];
const worker = await scripts(["boot/worker.js"], { format: "esm", external: ["node:*", "ws"] });
const define = { WORKER_SOURCE: JSON.stringify(worker) };
console.log(
  JSON.stringify({
    check: await scripts(["boot/check.js"], { format: "iife", target: "es5" }),
    serviceWorker: await scripts(["boot/service-worker.js"], { format: "iife" }),
    page: await scripts(["boot/boot.js", "page/main.js"], { format: "iife", define }),
    style: await bundle(sheets.map((name) => `@import "./css/${name}";`).join(""), "css"),
  }),
);
