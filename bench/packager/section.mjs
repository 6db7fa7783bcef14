// How long the Storage Packager takes to answer an edit of 100,000 generated files.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { pack } from '../../dist/esm/index.js';
import { benchFile, figure, printTable, printTargets } from '../measure.mjs';

const FILES = 100_000;
const pathOf = (number) => `folder-${number % 100}/file-${number}.txt`;

/** The median time from asking for a rename to having parsed the answer, as a page asks. */
async function timeEdits(source, rounds) {
  const child = spawn(process.execPath, [benchFile('../dist/esm/cli/bin.js'), 'gui', source, '--no-open'], {
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  let printed = '';
  while (!/http:\S+\n/.test(printed)) printed += await once(child.stdout, 'data');
  const call = async (name, body) => {
    const response = await fetch(`${/http:\S+/.exec(printed)}call/${name}`, {
      method: 'POST',
      body: JSON.stringify(body),
    });
    const { result, failure } = JSON.parse((await response.text()).trim().split('\n').at(-1));
    if (failure) throw new Error(failure.message);
    return result;
  };
  try {
    let { listing } = await call('view', {});
    const times = [];
    for (let round = 0; round < rounds; round++) {
      const began = performance.now();
      ({ listing } = await call('rename', { path: pathOf(round), name: 'renamed', since: listing.version }));
      times.push(performance.now() - began);
    }
    // Unsaved work would be written to a temporary folder.
    await call('open', { replace: true });
    return times.sort((a, b) => a - b)[rounds >> 1];
  } finally {
    child.kill('SIGINT');
    await once(child, 'close');
  }
}

export async function benchPackager({ scratch, rounds }) {
  const sources = { 'a folder': join(scratch, 'many'), 'an archive': join(scratch, 'many.jpak') };
  for (let number = 0; number < FILES; number++) {
    const file = join(sources['a folder'], pathOf(number));
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, String(number));
  }
  await pack(sources['a folder'], sources['an archive']);
  const times = [];
  for (const [kind, source] of Object.entries(sources))
    times.push([
      `Rename one of ${figure(FILES)} files of ${kind}`,
      await timeEdits(source, Math.min(rounds, 100)),
    ]);
  printTable(
    'The Storage Packager',
    ['Work', 'Time'],
    times.map(([name, time]) => [name, `${figure(time)} ms`]),
  );
  printTargets(
    'Packager targets',
    times.map(([name, time]) => [name, time, 'at most', 300, 'ms']),
  );
}
