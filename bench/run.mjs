// npm run bench -- <folder> [--only read,calls,pack,scale,write,saves,watch,mods,http,order,updates,engines,art,vite,page,packager] [--rounds N] [--chart file.svg]
// --targets keeps `read`, `calls` and `pack` to the rows that have a target.
// For `updates`, --newer <folder> measures the step to a later version of the game, and --large adds the 5 GiB cases.
// For `art`, --large also imports the whole folder.
import { execFileSync, execSync } from 'node:child_process';
import { existsSync, mkdtempSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { cpus, tmpdir, totalmem } from 'node:os';
import { join, resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { drawChart } from './chart.mjs';
import { benchFile } from './measure.mjs';

const SECTIONS = [
  'read',
  'calls',
  'pack',
  'scale',
  'write',
  'saves',
  'watch',
  'mods',
  'http',
  'order',
  'updates',
  'engines',
  'art',
  'vite',
  'page',
  'packager',
];

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    only: { type: 'string', default: SECTIONS.join() },
    rounds: { type: 'string', default: '7' },
    chart: { type: 'string' },
    newer: { type: 'string' },
    targets: { type: 'boolean' },
    large: { type: 'boolean' },
  },
});
// npm runs scripts in the package's folder, and says where it was called from.
const fromCaller = (path) => resolve(process.env.INIT_CWD ?? '', path);
const folder = fromCaller(positionals[0] ?? '');
const chosen = values.only.split(',');
const rounds = Number(values.rounds);
const isFolder = positionals.length === 1 && statSync(folder, { throwIfNoEntry: false })?.isDirectory();
if (!isFolder || !(rounds >= 1) || !chosen.every((name) => SECTIONS.includes(name))) {
  console.error(
    `Usage: npm run bench -- <folder> [--only ${SECTIONS}] [--rounds N] [--chart file.svg] [--newer folder] [--large] [--targets]`,
  );
  process.exit(2);
}

if (!existsSync(benchFile('node_modules')))
  execSync('npm ci --no-audit --no-fund', { cwd: benchFile('.'), stdio: 'inherit' });
execFileSync(process.execPath, [benchFile('../scripts/build.mjs'), '--no-declarations'], {
  stdio: 'inherit',
});

console.log(
  `${cpus().length} × ${cpus()[0].model}, ${Math.round(totalmem() / 2 ** 30)} GiB, Node ${process.version}`,
);
console.log(`Medians of ${rounds} interleaved rounds, each run in a fresh process.`);
const scratch = mkdtempSync(join(tmpdir(), 'jade-vfs-bench-'));
try {
  const job = { folder, scratch, rounds, targetsOnly: values.targets };
  if (chosen.includes('read')) {
    const results = await (await import('./read/section.mjs')).benchReading(job);
    if (values.chart) writeFileSync(fromCaller(values.chart), drawChart(results));
  }
  if (chosen.includes('calls')) await (await import('./calls/section.mjs')).benchCalls(job);
  if (chosen.includes('pack')) (await import('./pack/section.mjs')).benchPacking(job);
  if (chosen.includes('scale')) await (await import('./scale/section.mjs')).benchScale(job);
  if (chosen.includes('write')) (await import('./write/section.mjs')).benchWriting(job);
  if (chosen.includes('saves')) await (await import('./saves/section.mjs')).benchSaves(job);
  if (chosen.includes('packager')) await (await import('./packager/section.mjs')).benchPackager(job);
  if (chosen.includes('watch')) await (await import('./watch/section.mjs')).benchWatching(job);
  if (chosen.includes('mods')) await (await import('./mods/section.mjs')).benchMods(job);
  for (const name of ['http', 'order'].filter((section) => chosen.includes(section))) {
    console.log();
    execFileSync(process.execPath, [benchFile(`${name}/run.mjs`), folder], { stdio: 'inherit' });
  }
  if (chosen.includes('updates')) {
    const newer = values.newer && fromCaller(values.newer);
    await (await import('./updates/section.mjs')).benchUpdates({ ...job, newer, large: values.large });
  }
  if (chosen.includes('engines')) await (await import('./engines/section.mjs')).benchEngines(job);
  if (chosen.includes('art'))
    await (await import('./art/section.mjs')).benchArt({ ...job, large: values.large });
  if (chosen.includes('vite')) await (await import('./vite/section.mjs')).benchVite(job);
  if (chosen.includes('page')) await (await import('./page/section.mjs')).benchPage(job);
} finally {
  rmSync(scratch, { recursive: true, force: true });
}
