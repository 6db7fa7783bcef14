// Builds the Storage Packager's page, so that it ships ready to serve and needs no network.
import { join } from 'node:path';
import { build } from 'vite';

export async function buildPackagerUi(root) {
  await build({
    configFile: false,
    logLevel: 'warn',
    root: join(root, 'packager-ui/page'),
    base: './',
    // The page takes the library as any other page does, from the web build.
    resolve: { alias: [{ find: /^(\.\.\/)+index\.js$/, replacement: join(root, 'dist/web/index.js') }] },
    build: {
      outDir: join(root, 'dist/esm/packager-ui/page'),
      emptyOutDir: true,
      modulePreload: false,
      reportCompressedSize: false,
      license: { fileName: 'licenses.md' },
      // The server knows the page's files by name.
      rolldownOptions: { output: { entryFileNames: 'page.js', assetFileNames: 'page[extname]' } },
    },
  });
}
