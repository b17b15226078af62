import type { BuildOptions, Plugin } from 'esbuild';

// Libraries look for `supports-color`, and node-fetch for `encoding`, at run time. A standalone executable would take
// them from the current folder. node-fetch serves only the Kubernetes client's typed API, which is not used.
const STUBS: Record<string, string> = {
  'node-fetch': 'export default null; export const Headers = null;',
  'supports-color': '',
};

const stubs: Plugin = {
  name: 'stubs',
  setup(build) {
    const filter = new RegExp(`^(${Object.keys(STUBS).join('|')})$`);
    build.onResolve({ filter }, ({ path }) => ({ path, namespace: 'stub' }));
    build.onLoad({ filter, namespace: 'stub' }, ({ path }) => ({ contents: STUBS[path] }));
  },
};

/** How the product is bundled, for npm and for the standalone executables alike. */
export const bundleOptions = {
  bundle: true,
  platform: 'node',
  format: 'esm',
  target: 'node20.19',
  minifyWhitespace: true,
  minifySyntax: true,
  metafile: true,
  plugins: [stubs],
  logLevel: 'warning',
  // The CommonJS libraries in the bundle call `require` for Node's own modules.
  banner: {
    js: "import { createRequire as makeRequire } from 'node:module'; const require = makeRequire(import.meta.url);",
  },
} satisfies BuildOptions;
