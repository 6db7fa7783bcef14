// Keeps a desktop game up to date, and starts it. Ctrl+C pauses a download, and the next run goes on with it.
//   node launcher.mjs <URL of the published head> <path to install it at> [--public-key KEY] [--roll-back]
import { existsSync } from 'node:fs';
import { parseArgs } from 'node:util';
import { checkForUpdate, openStorage, rollBack } from 'jade-vfs';

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { 'public-key': { type: 'string' }, 'roll-back': { type: 'boolean' } },
});
const [url, path] = positionals;
const publicKey = values['public-key'];

let drawn = '';
function draw({ phase, loaded, total }) {
  const percent = total === 0 ? 100 : Math.floor((100 * loaded) / total);
  const line = `${phase.padEnd(12)}[${'#'.repeat(percent / 5).padEnd(20)}] ${percent}%`;
  if (line !== drawn) process.stdout.write(`\r${(drawn = line)}${percent === 100 ? '\n' : ''}`);
}

async function update(signal) {
  const found = await checkForUpdate(url, path, { publicKey, signal });
  if (!found) return;
  console.log(
    `Release ${found.release ?? 'without a number'}: ${(found.bytes / 1e6).toFixed(1)} MB to download`,
  );
  await found.download({ signal, onProgress: draw });
  await found.apply();
}

const pause = new AbortController();
const onInterrupt = () => pause.abort(new Error('The download is paused.'));
process.once('SIGINT', onInterrupt);
try {
  await (values['roll-back'] ? rollBack(path) : update(pause.signal));
} catch (error) {
  // Offline, or out of room: what is installed is still whole.
  console.error(`\n${error.message}`);
  if (!existsSync(path)) process.exit(1);
}
process.off('SIGINT', onInterrupt);

const game = await openStorage(path, { publicKey });
console.log(
  `Playing release ${game.info.release}, with ${game.getFiles('', { recurse: true }).length} files`,
);
await game.close();
