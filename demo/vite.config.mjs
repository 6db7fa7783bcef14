import { readFileSync } from 'node:fs';
import { pack } from 'jade-vfs';
import jadeVfs from 'jade-vfs/vite';

const inDemo = (path) => new URL(path, import.meta.url);
const readJson = (path) => JSON.parse(readFileSync(inDemo(path), 'utf8'));

// The sample mod, which the page offers for download.
await pack(inDemo('mods/Winter'), inDemo('public/winter.zip'), { format: 'zip' });

export default {
  base: './',
  plugins: [
    jadeVfs('game.xml', {
      secrets: readJson('secrets.json'),
      order: readJson('startup-trace.json').traceEvents.map(({ args }) => args.path),
      types: 'game/jade-vfs-env.d.ts',
    }),
  ],
  // fengari reads this variable before it asks whether it runs in Node.
  optimizeDeps: { rolldownOptions: { transform: { define: { 'process.env.FENGARICONF': 'undefined' } } } },
};
