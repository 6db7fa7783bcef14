import { VfsError, codeOf, explain, quote } from '../errors.js';
import { atlasHint } from '../paths/atlas-names.js';
import { suggestNames } from '../paths/nearest-name.js';
import { fold } from '../paths/fold.js';
import { folderOf, formatPath, joinPath, nameOf, parsePath } from '../paths/path.js';
import type { Entry } from '../source-values.js';
import { definedNames } from './defined-paths.js';
import { LayerStack } from './layer-stack.js';
import { type Place, hasMovedOn } from './layer.js';
import type { SourceCore } from './source-core.js';
import { noteCall } from './wrapping.js';

/** What a caller wants with a path. It words the errors. */
export type Verb = 'read' | 'list' | 'write' | 'remove' | 'rename' | 'copy';

/**
 * A source that wraps another passes a call on with `/` before the path. These are the reasons behind the failures of
 * such calls, so that the outer one names the file once.
 */
const passedOn = /* @__PURE__ */ new WeakMap<object, { verb: Verb; reason: unknown }>();

/** A caller's path, parsed, with the layers that answer it. */
export class Request {
  readonly stack: LayerStack;
  /** Clean, within the stack. */
  readonly path: string;
  readonly #defined: string | undefined;
  readonly #isUndefinedName: boolean;

  constructor(
    readonly core: SourceCore,
    readonly asked: string,
    /** The stack of a request that was accepted earlier. */
    accepted?: LayerStack,
  ) {
    if (!accepted) core.assertOpen();
    noteCall(core);
    ({ defined: this.#defined, path: this.path } = parsePath(asked));
    const stack = accepted ?? (this.#defined === undefined ? core.stack : core.definedStack(this.#defined));
    this.#isUndefinedName = !stack;
    this.stack = stack ?? new LayerStack([]);
  }

  /** A path below this one, in the same layers. */
  below(rest: string): Request {
    if (this.#isUndefinedName || rest === '') return this;
    return new Request(this.core, this.format(joinPath(this.path, rest)), this.stack);
  }

  /** A path of the stack, in the form in which this one was asked. */
  format(path: string): string {
    return formatPath(path, this.#defined);
  }

  /** What lies at the path, for a caller that wants its size or version. A source that answers from memory checks it. */
  current(): Place | undefined {
    const place = this.stack.resolve(this.path);
    return place && hasMovedOn(place) ? new Request(this.core, this.asked).current() : place;
  }

  /** The file, or the error that says why there is none. */
  file(verb: Verb): Place {
    const place = this.stack.resolve(this.path);
    if (place?.type === 'file') return place;
    throw place || this.isRoot ? this.refusal(verb, 'EISDIR', 'It is a folder.') : this.missing(verb);
  }

  /** The parts of the folder, or the error that says why there is none. */
  folder(): Place[] {
    const folders = this.stack.folderAt(this.path);
    if (folders.length > 0 || (this.path === '' && !this.#isUndefinedName)) return folders;
    throw this.stack.resolve(this.path)
      ? this.refusal('list', 'ENOTDIR', 'It is a file.')
      : this.missing('list');
  }

  /** Whether this is the root, which exists even where nothing is mounted. */
  get isRoot(): boolean {
    return this.path === '' && this.#defined === undefined;
  }

  entryOf(place: Place): Entry {
    try {
      return this.#describe(place, place.type === 'file' ? (place.found!.size ?? 0) : 0);
    } catch (error) {
      throw this.failure('read', error, place.layer.core);
    }
  }

  /** One damaged save must not keep a game from listing the others, so here its error waits until `size` is read. */
  listedEntryOf(place: Place): Entry {
    try {
      return this.entryOf(place);
    } catch {
      const get = (): number => new Request(this.core, this.format(place.path)).entryOf(place).size;
      return Object.defineProperty(this.#describe(place, 0), 'size', { get, enumerable: false });
    }
  }

  #describe({ path, type, found, layer }: Place, size: number): Entry {
    const entry: Entry = {
      path: this.format(path),
      name: nameOf(path),
      type: type === 'file' ? 'file' : 'directory',
      size,
      source: layer.core.source,
    };
    if (found?.modified) entry.modified = found.modified;
    return entry;
  }

  /** Throws if the path goes through a name that is not defined, or through a file. */
  assertReachable(verb: Verb): void {
    if (this.#isUndefinedName) {
      const names = suggestNames(this.#defined!, definedNames(this.core));
      const drive = /^[a-z]$/.test(fold(this.#defined!))
        ? ' Paths here are virtual, and never start with a drive.'
        : '';
      throw this.refusal(verb, 'ENOENT', `No path is defined as ${quote(this.#defined!)}. ${names}${drive}`);
    }
    for (let folder = folderOf(this.path); folder !== ''; folder = folderOf(folder)) {
      const type = this.stack.resolve(folder)?.type;
      if (type === 'directory') return;
      if (type === 'file') throw this.refusal(verb, 'ENOTDIR', `${quote(this.format(folder))} is a file.`);
    }
  }

  missing(verb: Verb): unknown {
    this.assertReachable(verb);
    const mark = this.stack.answerFor(this.path);
    if (mark?.layer.refusal) return this.failure(verb, mark.layer.refusal, mark.layer.core);
    const why =
      mark?.found?.type === 'deleted'
        ? ` The layer ${mark.layer.core.label} deletes it.`
        : atlasHint(this.path, (folder) => this.stack.resolve(folder));
    return this.refusal(verb, 'ENOENT', `There is no such ${verb === 'list' ? 'folder' : 'file'}.${why}`);
  }

  refusal(verb: Verb, code: string, reason: string): unknown {
    return this.failure(verb, new VfsError(code, reason), this.core);
  }

  /** Says which path and which source a failure belongs to. A supervisor hears of each file that a read misses. */
  failure(verb: Verb, error: unknown, core: SourceCore, signal?: AbortSignal): unknown {
    if (verb === 'read' && codeOf(error) === 'ENOENT') this.core.supervisor?.onMissing(this.asked);
    const preposition = { read: 'from', list: 'in', write: 'to', remove: 'from', rename: 'in', copy: 'from' }[
      verb
    ];
    const action = `Cannot ${verb} ${quote(this.asked)} ${preposition} ${core.label}`;
    const inner = passedOn.get(error as object);
    const reason = inner?.verb === verb ? inner.reason : error;
    const failure = explain(reason, action, { path: this.asked, source: core.name }, signal);
    if (failure !== reason && this.asked.startsWith('/')) passedOn.set(failure as object, { verb, reason });
    return failure;
  }
}
