import { build, defineConfig, type Plugin, type Rolldown } from "vite";

/** The MCP Apps views, by the names under which the server looks for them. */
const VIEWS = [
  { name: "nft-market", title: "NFT market preview", entry: "src/views/market/main.ts" },
  { name: "action-card", title: "Action card", entry: "src/views/action/main.ts" },
  { name: "price-chart", title: "Price chart", entry: "src/views/prices/main.ts" },
  { name: "trace-graph", title: "Fund trace", entry: "src/views/trace/main.ts" },
];

/** A host gets a view as one document and lets it fetch nothing, so each has a build of its own, inlined. */
function views(): Plugin {
  return {
    name: "views",
    apply: "build",
    async generateBundle() {
      for (const { name, title, entry } of VIEWS) {
        const source = page(title, await bundle(this.environment.config.root, entry));
        this.emitFile({ type: "asset", fileName: `views/${name}.html`, source });
      }
    },
  };
}

type Bundle = { script: string; style: string };

async function bundle(root: string, entry: string): Promise<Bundle> {
  const { output } = (await build({
    root,
    configFile: false,
    publicDir: false,
    logLevel: "warn",
    build: { write: false, modulePreload: false, rolldownOptions: { input: `${root}/${entry}` } },
  })) as Rolldown.RolldownOutput;
  const [{ code: script }, sheet, ...others] = output;
  if (sheet?.type !== "asset" || others.length > 0)
    throw new Error(`${entry} must be one script and one style.`);
  const style = String(sheet.source);
  if (/<\/script|<\/style|<!--/i.test(script + style))
    throw new Error(`${entry} has text that cannot be inlined.`);
  return { script, style };
}

function page(title: string, { script, style }: Bundle): string {
  return `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>${title}</title>
<style>${style}</style>
</head>
<body><script type="module">${script}</script></body>
</html>
`;
}

export default defineConfig({
  build: { modulePreload: { polyfill: false }, license: { fileName: "licenses.txt" } },
  plugins: [views()],
});
