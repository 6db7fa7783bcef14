// Holds the package to the record of all that users may rely on: exports, members, commands, flags and XML.
// It prints each broken promise and fails. With --record it writes the record anew.
import { execFileSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { brokenPromises, fact, typesIn } from './api-facts.mjs';
import { compile } from './compile.mjs';
import { entries, manifest, root } from './manifest.mjs';
import { typeFacts } from './type-facts.mjs';

const record = join(root, 'spec/promises/public-api.txt');
const recording = process.argv.includes('--record');
const recorded = recording ? [] : readFileSync(record, 'utf8').trim().split(/\r?\n/);
if (!process.env.JADE_VFS_SKIP_BUILD) await compile();
const { listPlugins, loadVfs } = await import('jade-vfs');

/** A name that is exported as a type alone is no value, whatever it is where it is declared. */
async function exportFacts() {
  const sources = Object.fromEntries(entries.map(({ name, source }) => [name, join(root, source)]));
  const loaded = new Map();
  // PixiJS reads it on import, and Node 20 has none.
  globalThis.navigator ??= { userAgent: '' };
  for (const { name } of entries) loaded.set(name, await import(name));
  const facts = typeFacts(join(root, 'tsconfig.json'), sources, recording ? undefined : typesIn(recorded));
  return facts.filter((line) => {
    const [, entry, name] = /^(\S+) exports the value (\w+)$/.exec(line) ?? [];
    return !entry || name in loaded.get(entry);
  });
}

function packageFacts() {
  const conditions = ([path, target]) =>
    fact(`package ${path}`, 'is there for', typeof target === 'string' ? ['default'] : Object.keys(target));
  return [...Object.entries(manifest.exports).map(conditions), `package needs Node ${manifest.engines.node}`];
}

function commandFacts() {
  const help = (...args) =>
    execFileSync(process.execPath, [join(root, manifest.bin['jade-vfs']), ...args, '--help'], {
      encoding: 'utf8',
    });
  const commands = /^Commands:\n(.*?)\n\n/ms.exec(help())[1].match(/(?<=^ {2})(?!help)[\w-]+/gm);
  return commands.flatMap((command) => {
    const text = help(command);
    const operands = text.split('\n')[0].match(/<\S+>|\[(?!options)\S+\]/g) ?? [];
    const required = operands.filter((operand) => operand.startsWith('<')).length;
    const counts = Array.from({ length: operands.length - required + 1 }, (_, more) => required + more);
    const flags = [...text.matchAll(/^ {2}(?:(-\w), )?(--[\w-]+)( <)?/gm)].flatMap(([, short, long, value]) =>
      [short, long].filter(Boolean).map((flag) => (value ? `${flag} <value>` : flag)),
    );
    const place = `command ${command}`;
    return [fact(place, 'can be called with', counts), ...flags.map((flag) => `${place} ${flag}`)];
  });
}

function optionFacts(owner, options = []) {
  const required = options.filter((option) => option.required).map(({ name }) => name);
  const each = options.flatMap(({ name, type, default: value, choices, min, max }) => [
    fact(`${owner} ${name}`, 'accepts', choices?.map((choice) => JSON.stringify(choice)) ?? [type]),
    ...(value === undefined ? [] : [`${owner} ${name} defaults to ${value}`]),
    ...(/^(number|integer)$/.test(type)
      ? [`${owner} ${name} runs from ${min ?? -Infinity} to ${max ?? Infinity}`]
      : []),
  ]);
  return [fact(owner, 'requires', required), ...each];
}

function pluginFacts() {
  const { filters, sources, formats } = listPlugins();
  return [
    ...filters.flatMap(({ id, options }) => optionFacts(`filter ${id}`, options)),
    ...sources.flatMap(({ id, options }) => optionFacts(`source type ${id}`, options)),
    ...formats.flatMap(({ id, writer }) => [
      `format ${id} is read`,
      ...(writer
        ? [
            `format ${id} is written`,
            ...writer.features.map((feature) => `format ${id} is written with ${feature}`),
          ]
        : []),
    ]),
  ];
}

/** Given a name that it does not know, the loader lists those that it does. */
async function xmlFacts() {
  const inSource = (inner) => `<FilesSource Type="Memory">${inner}</FilesSource>`;
  const probes = {
    '<VFS> holds': '<Unheard/>',
    '<DefinedPath> takes': '<DefinedPath Unheard=""/>',
    '<FilesSource> holds': inSource('<Unheard/>'),
    '<FilesSource Type="Memory"> takes': '<FilesSource Type="Memory" Unheard=""/>',
    '<Filter Type="AES"> takes': inSource('<Filter Type="AES" Unheard=""/>'),
  };
  const folder = mkdtempSync(join(tmpdir(), 'jade-vfs-api-'));
  const facts = [];
  for (const [place, inner] of Object.entries(probes)) {
    writeFileSync(join(folder, 'probe.xml'), `<VFS>${inner}</VFS>`);
    const { message } = await loadVfs(join(folder, 'probe.xml')).catch((error) => error);
    facts.push(
      ...message
        .split('Known: ')[1]
        .match(/(?<=")\w+(?=")/g)
        .map((name) => `xml ${place} ${name}`),
    );
  }
  rmSync(folder, { recursive: true });
  return facts;
}

const facts = [
  ...(await exportFacts()),
  ...packageFacts(),
  ...commandFacts(),
  ...pluginFacts(),
  ...(await xmlFacts()),
];
if (recording) {
  writeFileSync(record, `${[...new Set(facts)].sort().join('\n')}\n`);
} else {
  const broken = brokenPromises(recorded, facts);
  broken.forEach((line) => console.log(line));
  console.log(`${recorded.length - broken.length} of ${recorded.length} promises are kept.`);
  process.exitCode = broken.length > 0 ? 1 : 0;
}
