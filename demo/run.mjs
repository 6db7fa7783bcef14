// `npm run demo`: builds the game, and serves it with `jade-vfs serve`.
import { spawn } from 'node:child_process';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { buildPage, buildRelease, inDemo } from './build.mjs';

const USAGE = `Usage: npm run demo -- [development|release|build] [--port <number>]
  development  serve the loose folders, and show edits live (the default)
  release      build the static folder, and serve it
  build        only build it`;

function serve(source, flags) {
  const require = createRequire(import.meta.url);
  const manifest = require.resolve('jade-vfs/package.json');
  const command = join(dirname(manifest), require(manifest).bin['jade-vfs']);
  console.log('Open the address below in a browser to play. Ctrl-C stops the server.');
  const server = spawn(process.execPath, [command, 'serve', source, ...flags], { stdio: 'inherit' });
  for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => server.kill(signal));
  server.on('exit', (status) => (process.exitCode = status ?? 0));
}

const words = process.argv.slice(2);
const [mode, ...flags] = words.length === 0 || words[0].startsWith('-') ? ['development', ...words] : words;
const wantsHelp = flags.includes('--help') || flags.includes('-h');

if (wantsHelp || !['development', 'release', 'build'].includes(mode)) {
  console.log(USAGE);
  process.exitCode = wantsHelp ? 0 : 2;
} else if (mode === 'development') {
  await buildPage(mode);
  console.log(`Edit the files in ${inDemo('Base')} and ${inDemo('InHouse')} as you play.`);
  serve(inDemo('development.xml'), flags);
} else {
  const { folder, unread } = await buildRelease();
  console.log(`Built ${folder}`);
  if (unread.length > 0) console.log(`Not read in startup-trace.json: ${unread.join(', ')}`);
  if (mode === 'release') serve(folder, flags);
}
