// Type-checks every js and ts example against the built declarations, and runs some: those of the README and docs/, and
// those of the last release's docs, which spec/promises keeps.
//
//   ```js               May use what the page's earlier examples declared, `vfs`, and names that are the reader's own.
//   ```js run           Stands alone, and is run too. A comment after console.log(…) is a line that it must print.
//   ```xml file=a.xml   In any language: is saved under that name for the examples that follow.
//
// A page's examples run in order in one scratch folder, which starts with a copy of config-samples/.
import { spawnSync } from 'node:child_process';
import {
  cpSync,
  mkdirSync,
  mkdtempSync,
  readFileSync,
  readdirSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { transformSync } from 'esbuild';
import { typeFaults } from './example-types.mjs';
import { root } from './manifest.mjs';

/** Only there to end an example that hangs. */
const TIMEOUT_MS = 120_000;

function blocksOf(page) {
  const markdown = readFileSync(join(root, page), 'utf8');
  return [...markdown.matchAll(/^( *)```(\w+)(.*)\n([^]*?)^\1```/gm)].map((match) => {
    const [, , language, info, text] = match;
    const extension = /^(ts|typescript)$/.test(language)
      ? 'mts'
      : /\brequire\(['"]jade-vfs/.test(text)
        ? 'cjs'
        : 'mjs';
    const line = markdown.slice(0, match.index).split('\n').length;
    const isExample = /^(js|mjs|cjs|javascript|ts|typescript)$/.test(language);
    return {
      page,
      line,
      text,
      isExample,
      extension,
      runs: /(^| )run( |$)/.test(info),
      saveAs: /file=(\S+)/.exec(info)?.[1],
    };
  });
}

function save(path, text) {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, text);
}

/** What went wrong when the example ran, if anything. */
function runFaults({ page, line, text, extension, folder }) {
  const script = join(folder, `run-${line}.${extension === 'cjs' ? 'cjs' : 'mjs'}`);
  save(script, extension === 'mts' ? transformSync(text, { loader: 'ts', target: 'es2022' }).code : text);
  // Saves under USER_DATA must land in the scratch folder too.
  const env = { ...process.env, HOME: folder, APPDATA: folder, XDG_DATA_HOME: folder, FORCE_COLOR: '0' };
  const options = { cwd: folder, env, encoding: 'utf8', timeout: TIMEOUT_MS };
  const { status, stdout, stderr, error } = spawnSync(process.execPath, [script], options);
  if (status !== 0) return [`${page}:${line}: the example fails.\n${error?.message ?? stderr}`];
  return [...text.matchAll(/console\.log\(.*\); \/\/ (.+)$/gm)]
    .filter(([, promised]) => !stdout.split('\n').includes(promised))
    .map(([, promised]) => `${page}:${line}: the example does not print "${promised}", but:\n${stdout}`);
}

/** A project that has the package installed, inside one that has its development dependencies. */
function createScratch() {
  const scratch = mkdtempSync(join(tmpdir(), 'jade-vfs-docs-'));
  mkdirSync(join(scratch, 'pages/node_modules'), { recursive: true });
  symlinkSync(join(root, 'node_modules'), join(scratch, 'node_modules'), 'junction');
  symlinkSync(root, join(scratch, 'pages/node_modules/jade-vfs'), 'junction');
  return scratch;
}

await import('./build.mjs');

const pagesIn = (folder) => readdirSync(join(root, folder)).map((name) => `${folder}/${name}`);
const pages = ['README.md', ...pagesIn('docs'), ...pagesIn('spec/promises/fixtures/released-docs')].filter(
  (page) => page.endsWith('.md'),
);
const scratch = createScratch();
try {
  const blocks = pages
    .flatMap(blocksOf)
    .map((block) => ({ ...block, folder: join(scratch, 'pages', block.page) }));
  for (const folder of new Set(blocks.map((block) => block.folder))) {
    cpSync(join(root, 'config-samples'), join(folder, 'config-samples'), { recursive: true });
  }
  const faults = [];
  for (const block of blocks) {
    if (block.saveAs) save(join(block.folder, block.saveAs), block.text);
    if (block.isExample && block.runs) faults.push(...runFaults(block));
  }
  const examples = blocks.filter((block) => block.isExample);
  faults.push(...typeFaults(examples, join(scratch, 'pages')));

  faults.forEach((fault) => console.error(fault));
  const ran = examples.filter((example) => example.runs).length;
  console.log(`Type-checked ${examples.length} examples and ran ${ran}. Faults: ${faults.length}.`);
  process.exitCode = faults.length > 0 ? 1 : 0;
} finally {
  rmSync(scratch, { recursive: true });
}
