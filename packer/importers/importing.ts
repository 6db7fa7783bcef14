import { threads } from '#threads';
import { VfsError, quote } from '../../lib/errors.js';
import type { FileSource } from '../../lib/file-source.js';
import { type Limits, resolveLimits } from '../../lib/limits.js';
import { fold } from '../../lib/paths/fold.js';
import { Glob } from '../../lib/paths/glob.js';
import { cleanPath, compareText, nameOf } from '../../lib/paths/path.js';
import type { ImportStep } from '../../lib/plugins/importer.js';
import type { OptionValues } from '../../lib/plugins/options.js';
import type { CommonOptions } from '../../lib/plugins/plugin.js';
import { PluginSet } from '../../lib/plugins/plugin-set.js';
import { Gate } from '../../lib/tasks/gate.js';
import { batchSlice } from '../../lib/tasks/time-slice.js';
import { type ProjectTree, nodeAt } from '../project/project-tree.js';
import { ImportCache, type MadeFile, type StepResult } from './import-cache.js';
import { type Failure, errorOf, errorOfAll } from './import-failures.js';
import { SourceFile, findHashes } from './import-sources.js';
import { type Recipe, keyOf, planSteps, runStep } from './import-steps.js';
import { ImportedSource } from './imported-source.js';

/** Has an importer convert files. The first rule that matches a file takes it, unless its importer leaves it. */
export interface ImportRule {
  /** The importer's id. */
  type: string;
  /** Globs. Default: every file that has one of the importer's endings. */
  pattern?: string | readonly string[];
  options?: OptionValues;
}

/** What an importer made of one file, or of several together. */
export interface ImportResult {
  /** The rule's place in the project's `imports`, from 0. */
  rule: number;
  /** The importer's id. */
  type: string;
  /** Empty for what serves the whole rule, such as the index of an atlas. */
  from: { path: string; size: number }[];
  /** Empty after a failure. */
  made: { path: string; size: number }[];
  /** Whether it came from the cache. */
  cached: boolean;
  /** Only with `lenient`: why the files stay as they are. */
  error?: VfsError;
}

/** For `runImports`. */
export interface ImportOptions extends CommonOptions {
  lenient?: boolean;
  exclude?: string | readonly string[];
}

interface Rule extends Recipe {
  number: number;
  /** The file's name without its ending, if the rule matches it. */
  match(path: string): string | undefined;
}

/** A step that has run, or that was found in the cache. */
interface Outcome {
  files: SourceFile[];
  made?: StepResult;
  cached?: boolean;
  fault?: { reason: unknown } | undefined;
}

/** More steps at a time would gain little, and each holds its files in memory. */
const MOST_STEPS = 8;

function rulesOf(rules: readonly ImportRule[], { plugins, limits, exclude = [] }: ImportOptions): Rule[] {
  const known = new PluginSet(plugins);
  const excluded = new Glob(exclude, { limits });
  return rules.map(({ type, pattern = '*', options = {} }, number) => {
    const importer = known.importer(type);
    if (!Array.isArray(importer.endings))
      throw new VfsError('EINVAL', `The importer ${quote(importer.id)} needs a list of endings.`);
    const glob = new Glob(pattern, { limits });
    const match = (path: string): string | undefined => {
      const ending = importer.endings.find((candidate) => fold(path).endsWith(fold(candidate)));
      if (ending === undefined || !glob.matches(path)) return undefined;
      // Once it is joined with others, no glob could keep it out of the archive.
      if ('plan' in importer && excluded.covers(path)) return undefined;
      return nameOf(path.slice(0, path.length - ending.length));
    };
    return { importer, options, number, match };
  });
}

/** One run of a project's rules over its tree. */
class Importing {
  readonly results: ImportResult[] = [];
  readonly failures: Failure[] = [];
  readonly #limits: Limits;
  readonly #cache: ImportCache;
  readonly #gate = new Gate(Math.min(threads.cores() + 1, MOST_STEPS));
  /** The files that a rule may yet take. */
  #waiting = new Set<SourceFile>();
  #loaded = 0;
  #total = 0;

  constructor(
    private readonly tree: ProjectTree,
    private readonly options: ImportOptions,
  ) {
    this.#limits = resolveLimits(options.limits);
    this.#cache = new ImportCache(this.#limits, options.onWarning);
  }

  async run(source: FileSource, rules: readonly Rule[]): Promise<void> {
    const { signal } = this.options;
    const files = source
      .getFiles('', { recurse: true })
      .map((listed) => cleanPath(listed))
      .filter((path) => rules.some((rule) => rule.match(path) !== undefined))
      .sort(compareText)
      .map((path) => new SourceFile(source, path, signal));
    this.#waiting = new Set(files);
    this.#total = files.reduce((total, { size }) => total + size, 0);
    this.#advance([]);
    await findHashes(files, this.#cache.folder, this.#limits);
    const outcomes: Outcome[][] = [];
    for (const rule of rules) {
      signal?.throwIfAborted();
      outcomes.push(await this.#apply(rule, rules.slice(rule.number + 1)));
    }
    signal?.throwIfAborted();
    for (const rule of rules) this.#place(rule, outcomes[rule.number]);
    await this.#cache.tidy();
  }

  async #apply(rule: Rule, later: readonly Rule[]): Promise<Outcome[]> {
    const matched = [...this.#waiting].filter(({ path }) => rule.match(path) !== undefined);
    const sound = matched.filter(({ fault }) => !fault);
    const given = new Map(sound.map((file) => [file.given(rule.match(file.path)!), file]));
    const leave = (files: SourceFile[]): void =>
      this.#advance(
        files.filter(({ path, fault }) => fault || later.every((next) => next.match(path) === undefined)),
      );

    let outcomes: Outcome[];
    try {
      const steps = given.size > 0 ? await planSteps(rule, [...given.keys()], this.options.signal) : [];
      const running = steps.map(async (step) => {
        const files = step.files.map((file) => given.get(file)!);
        const outcome = await this.#gate.run(() => this.#runStep(rule, step, files));
        if (outcome.made === null) leave(files);
        else this.#advance(files);
        return outcome;
      });
      outcomes = await Promise.all(running);
    } catch (reason) {
      outcomes = [{ files: sound, fault: { reason } }];
      this.#advance(sound);
    }
    const planned = new Set(outcomes.flatMap(({ files }) => files));
    const others = matched.filter((file) => !planned.has(file));
    leave(others);
    return [...others.filter(({ fault }) => fault).map((file) => ({ files: [file] })), ...outcomes];
  }

  async #runStep(rule: Rule, step: ImportStep, files: SourceFile[]): Promise<Outcome> {
    const hasFailed = (): boolean => files.some(({ fault }) => fault);
    try {
      // Steps that all come from the cache would never let a progress report or a cancellation through.
      while (batchSlice.isSpent()) await batchSlice.renewal;
      this.options.signal?.throwIfAborted();
      const key = await keyOf(rule, step);
      const kept = await this.#cache.get(key);
      if (kept !== undefined) return hasFailed() ? { files } : { files, made: kept, cached: true };
      const made = await runStep(rule, step);
      this.options.signal?.throwIfAborted();
      return hasFailed() ? { files } : { files, made: await this.#cache.put(key, made) };
    } catch (reason) {
      return { files, fault: { reason } };
    }
  }

  #advance(files: readonly SourceFile[]): void {
    const done = files.filter((file) => this.#waiting.delete(file));
    if (done.length === 0 && this.#loaded > 0) return;
    for (const { size } of done) this.#loaded += size;
    const path = done[0]?.path;
    this.options.onProgress?.({ phase: 'importing', loaded: this.#loaded, total: this.#total, path });
  }

  /** In the order of the plan, so that neither the tree nor the errors depend on which step was faster. */
  #place({ importer, number }: Rule, outcomes: readonly Outcome[]): void {
    const holder = new ImportedSource(
      importer.id,
      outcomes.flatMap(({ made }) => made ?? []),
    );
    const record = (files: SourceFile[], made: MadeFile[], more: Partial<ImportResult>): void => {
      const [from, to] = [files, made].map((list) => list.map(({ path, size }) => ({ path, size })));
      this.results.push({ rule: number, type: importer.id, from, made: to, cached: false, ...more });
    };
    const fail = (files: SourceFile[], reason: unknown): void => {
      const failure = { importer: importer.id, paths: files.map(({ path }) => path), reason };
      this.failures.push(failure);
      record(files, [], { error: errorOf(failure) });
    };
    for (const { files, made, cached = false, fault } of outcomes) {
      const blamed = files.filter((file) => file.fault);
      for (const file of blamed) fail([file], file.fault!.reason);
      if (fault && blamed.length === 0) fail(files, fault.reason);
      if (!made) continue;
      try {
        replace(this.tree, files, holder, made);
        record(files, made, { cached });
      } catch (reason) {
        fail(files, reason);
      }
    }
  }
}

/** Puts all that was made in the place of its sources, or changes nothing. */
function replace(tree: ProjectTree, sources: SourceFile[], holder: ImportedSource, made: MadeFile[]): void {
  const originals = sources.map(({ path }) => tree.remove(path)!);
  const placed: string[] = [];
  try {
    for (const { path, hash } of made) {
      if (tree.find(path)) {
        const advice = 'Have the importer give it another name, or remove that.';
        throw new VfsError('EEXIST', `It makes ${quote(path)}, which the project has already. ${advice}`);
      }
      tree.put(nodeAt(holder, hash)!, path);
      placed.push(path);
    }
  } catch (error) {
    placed.forEach((path) => tree.remove(path));
    sources.forEach(({ path }, at) => tree.put(originals[at], path));
    throw error;
  }
}

/**
 * Replaces the files that rules take with what their importers make of them. `source` shows the tree. It fails once
 * all files have been tried. If `lenient`, those that fail stay as they are, each with a warning.
 */
export async function runImports(
  tree: ProjectTree,
  source: FileSource,
  rules: readonly ImportRule[],
  options: ImportOptions,
): Promise<ImportResult[]> {
  const importing = new Importing(tree, options);
  await importing.run(source, rulesOf(rules, options));
  const { results, failures } = importing;
  if (failures.length > 0 && !options.lenient) throw errorOfAll(failures);
  for (const { error } of results)
    if (error) options.onWarning?.({ message: error.message, path: error.path, cause: error });
  return results;
}
