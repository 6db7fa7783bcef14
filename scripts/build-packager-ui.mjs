// Builds the Storage Packager's page, so that it ships ready to serve and needs no network.
import { join } from 'node:path';
import { build } from 'vite';

export async function buildPackagerUi(root) {
  const folder = join(root, 'packager-ui/page');
  await build({
    configFile: false,
    logLevel: 'warn',
    root: folder,
    base: './',
    // The page takes the library as any other page does, from the web build.
    resolve: { alias: [{ find: /^(\.\.\/)+index\.js$/, replacement: join(root, 'dist/web/index.js') }] },
    build: {
      outDir: join(root, 'dist/esm/packager-ui/page'),
      emptyOutDir: true,
      modulePreload: false,
      reportCompressedSize: false,
      license: { fileName: 'licenses.md' },
      // The server knows no folders.
      assetsDir: '',
      rolldownOptions: {
        // As an entry, and not as one of Vite's workers, its libraries are among the licences.
        input: { page: join(folder, 'index.html'), decoder: join(folder, 'art/worker/decoder.ts') },
        output: { entryFileNames: '[name].js', assetFileNames: 'page[extname]' },
      },
    },
  });
}
