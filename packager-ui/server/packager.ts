import { EventEmitter, once } from 'node:events';
import { mkdtempSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { type CommonOptions, VfsError, listPlugins } from '../../index.js';
import { SerialQueue } from '../../lib/tasks/serial-queue.js';
import * as building from './building.js';
import { browse, startingPlaces, typedPath } from './disk-browser.js';
import { DiskWatch } from './disk-watch.js';
import { Drops } from './drops.js';
import { findDuplicates } from './duplicates.js';
import * as editing from './editing.js';
import { estimate, nextRelease } from './estimate.js';
import { extract } from './extracting.js';
import { importerNeeds } from './importer-needs.js';
import { Inputs, type Settings } from './inputs.js';
import { shipLayer } from './layer-choice.js';
import { layersOf, modsIn, reportLayers } from './layers.js';
import { allow, idlePatternsOf, leftOutOf } from './left-out.js';
import { LiveSession } from './live-session.js';
import { unlockMod } from './locked-mods.js';
import { originalsOf } from './losses.js';
import type { CallName, CallRequest, CallResult, Envelope, Setup, View } from './protocol.js';
import { unreadIn, useReadOrder } from './read-files.js';
import { saveProject, writeProject } from './saving.js';
import { keyPlace, makeKey } from './signing-keys.js';
import { verify } from './verifying.js';
import { Work } from './work.js';
import { stateOf } from './work-state.js';

type Handlers = {
  [Name in CallName]: (
    request: CallRequest<Name> & Envelope,
    job: CommonOptions,
  ) => CallResult<Name> | Promise<CallResult<Name>>;
};

/** These only look, so they neither wait for a build nor hold up an edit. */
const IMMEDIATE: readonly string[] = [
  'setup',
  'follow',
  'browse',
  'layersOf',
  'leftOut',
  'idlePatterns',
  'duplicates',
  'importerNeeds',
  'live',
  'unread',
  'nextRelease',
  'keyPlace',
];

/** All that the pages can ask for. It holds the one state that they show, so closing a page loses nothing. */
export class Packager {
  readonly drops = new Drops();
  readonly live = new LiveSession();
  #work: Work | undefined;
  #locked: string | undefined;
  readonly #queue = new SerialQueue();
  readonly #disk = new DiskWatch(() => this.#followDisk());
  #isRefreshDue = false;
  #refreshFailure: string | undefined;
  /** Rises whenever there is something new to show. */
  #revision = 0;
  #shown = '';
  readonly #revisions = new EventEmitter().setMaxListeners(0);

  readonly #handlers: Handlers = {
    setup: () => this.#setup(),
    view: ({ since }) => (this.#work ? this.#view(since) : null),
    follow: async ({ revision, since }, { signal }) => {
      while (!this.#work || this.#revision === revision) await once(this.#revisions, 'next', { signal });
      return this.#view(since);
    },
    browse: ({ path, from }) => browse(path, from),
    open: (request, job) => this.#open(request, job),
    refresh: this.#thenView((work) => this.#refresh(work)),
    beginDrop: () => ({ folder: this.drops.begin() }),
    openDrop: (request) => this.#openDrop(request),
    add: this.#thenView(editing.add),
    move: this.#thenView(editing.move),
    rename: this.#thenView(editing.rename),
    remove: this.#thenView(editing.remove),
    makeFolder: this.#thenView(editing.makeFolder),
    setChain: this.#thenView(editing.setChain),
    configure: this.#thenView(editing.configure),
    forgetMissing: this.#thenView(editing.forgetMissing),
    keepSettings: this.#thenView(building.keepSettings),
    undo: this.#thenView((work) => work.travel(-1)),
    redo: this.#thenView((work) => work.travel(1)),
    saveProject: this.#thenView((work, request) => saveProject(work, request, this.drops)),
    layersOf: ({ path }) => layersOf(this.work(), path),
    layers: () => reportLayers(this.work()),
    shipLayer: this.#thenView(shipLayer),
    unlockMod: this.#thenView(unlockMod),
    leftOut: () => leftOutOf(this.work()),
    allow: this.#thenView(allow),
    idlePatterns: () => idlePatternsOf(this.work()),
    duplicates: (_, job) => findDuplicates(this.work(), job),
    importerNeeds: () => importerNeeds(this.settings.plugins),
    live: (request) => {
      this.live.command(request);
      if (this.#work && request.hold !== undefined) this.#view(this.#work.catalogue.version);
      return this.live.view(request.game, request.from);
    },
    unread: () => unreadIn(this.work(), this.live),
    useReadOrder: this.#thenView((work) => useReadOrder(work, this.live)),
    keyPlace: ({ output }) => keyPlace(this.work(), typedPath(output)),
    makeKey: (request) => makeKey(this.work(), request),
    nextRelease: (request, job) => nextRelease(this.work(), request, job),
    build: (request, job) => building.build(this.work(), request, job),
    estimate: (request, job) => estimate(this.work(), request, job),
    extract: (request, job) => extract(this.work(), { ...request, to: typedPath(request.to) }, job),
    verify: (request, job) => verify(this.work(), request, job),
    compare: (request, job) => building.compare(this.work(), request, job),
    patch: (request, job) =>
      building.patch(this.work(), { ...request, output: typedPath(request.output) }, job),
  };

  constructor(private readonly settings: Settings) {}

  work(): Work {
    if (this.#work) return this.#work;
    throw new VfsError('EINVAL', 'Nothing is open. Open a folder or an archive first.');
  }

  /** Opens the command line's source. If it needs a password, the page will ask. */
  async start(path: string): Promise<void> {
    await this.#enqueue(() => this.#open({ path })).catch((error) => {
      if (error.code !== 'LOCKED') throw error;
      this.#locked = typedPath(path);
    });
  }

  async call(name: string, request: Envelope, job: CommonOptions): Promise<unknown> {
    if (!Object.hasOwn(this.#handlers, name))
      throw new VfsError('EINVAL', 'There is no such call. Reload the page.');
    const run = (): unknown => {
      job.signal?.throwIfAborted();
      if (request.seen !== undefined && request.seen !== (this.#work?.step ?? 0))
        throw new VfsError('STALE', 'The work was changed meanwhile, so nothing was done. Look again first.');
      if (name !== 'open') this.#work?.inputs.remember(request.secrets ?? {});
      return this.#handlers[name as CallName](request as never, { ...job, plugins: this.settings.plugins });
    };
    return IMMEDIATE.includes(name) ? run() : this.#enqueue(run);
  }

  /** Returns the project file in which unsaved work was put, if there was any. */
  async close(): Promise<string | undefined> {
    await this.#queue.idle;
    const work = this.#work;
    this.#work = undefined;
    this.#disk.close();
    const rescue = work?.unsaved ? await this.#rescue(work) : undefined;
    await work?.close();
    await this.drops.close();
    return rescue;
  }

  async #rescue(work: Work): Promise<string> {
    try {
      const path = join(mkdtempSync(join(tmpdir(), 'jade-vfs-')), 'unsaved.json');
      await writeProject(work, path, this.drops, { isRescue: true });
      return path;
    } catch (cause) {
      const { code = 'EIO', message } = cause as VfsError;
      throw new VfsError(code, `Your work was not saved. ${message}`, { cause });
    }
  }

  /** What uses the work runs one at a time, in order. Even a job that fails may have changed what there is to show. */
  #enqueue(job: () => unknown): Promise<unknown> {
    const result = this.#queue.run(job);
    void this.#queue.run(() => this.#work && this.#view(this.#work.catalogue.version));
    return result;
  }

  #view(since: number | undefined): View {
    const work = this.work();
    const troubles = [this.#refreshFailure ?? [], this.#disk.trouble ?? []].flat();
    const state = stateOf(work, {
      troubles,
      isTemporary: this.drops.holds(work.location),
      isHolding: this.live.isHolding,
    });
    const shown = JSON.stringify([state, work.catalogue.version]);
    if (shown !== this.#shown) {
      this.#shown = shown;
      this.#revision++;
      this.#revisions.emit('next');
      const mods = modsIn(work.configuration).map(({ path }) => path);
      this.#disk.follow([...originalsOf(work), ...work.inputs.namedPaths, ...mods]);
    }
    return { revision: this.#revision, work: state, listing: work.catalogue.listingSince(since) };
  }

  #thenView<Request>(
    act: (work: Work, request: Request, job: CommonOptions) => Promise<void>,
  ): (request: Request & Envelope, job: CommonOptions) => Promise<View> {
    return async (request, job) => {
      await act(this.work(), request, job);
      return this.#view(request.since);
    };
  }

  async #refresh(work: Work): Promise<void> {
    await work.refresh();
    this.#refreshFailure = undefined;
  }

  #followDisk(): void {
    if (this.#isRefreshDue) return;
    this.#isRefreshDue = true;
    void this.#enqueue(async () => {
      this.#isRefreshDue = false;
      if (!this.#work) return;
      await this.#refresh(this.#work).catch((error) => {
        this.#refreshFailure = `The disk has changed, and cannot be shown as it is now. ${error.message}`;
      });
    });
  }

  #setup(): Setup {
    const { filters, importers, formats } = listPlugins(this.settings.plugins);
    return {
      filters,
      importers,
      formats: formats.flatMap(({ id, label, writer }) =>
        writer ? [{ id, label, features: writer.features }] : [],
      ),
      places: startingPlaces(),
      locked: this.#locked,
      livePath: `/${this.live.token}/live`,
    };
  }

  async #open(request: CallRequest<'open'> & Envelope, job?: CommonOptions): Promise<View> {
    const { path, replace, secrets = {} } = request;
    const old = this.#work;
    if (old?.unsaved && !replace)
      throw new VfsError('UNSAVED', `The changes to “${old.name}” are not saved.`);
    const inputs = new Inputs(this.settings);
    inputs.remember(secrets);
    const work = await Work.at(path && typedPath(path), inputs, job);
    // The copy of a dropped archive ends with this process, so it is no place to save to.
    if (this.drops.holds(work.location)) {
      work.history.amend((project) => ({ ...project, output: undefined }));
      work.markSaved();
    }
    this.#work = work;
    this.#locked = this.#refreshFailure = undefined;
    await old?.close();
    return this.#view(undefined);
  }

  /** Opens an archive that was dropped alone. Anything else starts a new one. */
  async #openDrop(request: CallRequest<'openDrop'> & Envelope): Promise<View> {
    const path = await this.drops.soleArchiveIn(request.folder, this.settings);
    const view = await this.#open({ ...request, path });
    if (path) return view;
    await editing.add(this.work(), { paths: [request.folder], into: '', contentsOnly: true });
    return this.#view(undefined);
  }
}
