// The Storage Packager's page ships ready to serve, and needs no network.
import { fileURLToPath } from 'node:url';

const pathOf = (path) => fileURLToPath(new URL(path, import.meta.url));

export default {
  logLevel: 'warn',
  base: './',
  // The page takes the library as any other page does, from the web build.
  resolve: { alias: [{ find: /^(\.\.\/)+index\.js$/, replacement: pathOf('../../dist/web/index.js') }] },
  build: {
    outDir: pathOf('../../dist/packager'),
    emptyOutDir: true,
    modulePreload: false,
    reportCompressedSize: false,
    license: { fileName: 'licenses.md' },
    // The server knows no folders.
    assetsDir: '',
    rolldownOptions: {
      // As an entry, and not as one of Vite's workers, its libraries are among the licences.
      input: { page: pathOf('index.html'), decoder: pathOf('art/worker/decoder.ts') },
      output: { entryFileNames: '[name].js', assetFileNames: 'page[extname]' },
    },
  },
};
