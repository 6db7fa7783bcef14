// A player with one browser profile, and a site whose releases have fixed URLs or, as Vite's do, new ones.
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { HttpCache, MemorySource, Vfs, openStorage } from '../../index.js';
import { filesIn } from './releases.js';

export class Player {
  store = new MemorySource();
  warnings = [];
  maxBytes = 50_000_000;

  constructor(readonly site) {}

  get storedBytes() {
    return this.store.list().reduce((sum, { size }) => sum + size, 0);
  }

  /** Loads the page. `names` are the archives that it mounts, winner first. */
  async open(names = ['game.jpak'], options = {}) {
    const cache = new HttpCache(this.store, { maxBytes: this.maxBytes });
    const onWarning = ({ message }) => this.warnings.push(message);
    const vfs = new Vfs();
    for (const name of names)
      vfs.mount(await openStorage(this.site.url(name), { cache, retries: 0, onWarning, ...options }));
    return vfs;
  }

  async visit(play, names?, options?) {
    const vfs = await this.open(names, options);
    try {
      return await play(vfs);
    } finally {
      await vfs.close();
    }
  }

  async offline(work) {
    this.site.bend = (_, request) => request.destroy();
    try {
      return await work();
    } finally {
      this.site.bend = undefined;
    }
  }
}

/** Replaces the whole site with a clean build. */
export async function replaceSite(site, files, options = {}) {
  for (const name of Object.keys(filesIn(site.folder))) rmSync(join(site.folder, name));
  return site.publish(files, options);
}

/** Replaces the site with a head for each layer under a new name, and `release.json`. Gives what its page opens. */
export async function deployRenamed(site, layers, options = {}) {
  const all = {};
  const names = [];
  for (const name of Object.keys(filesIn(site.folder))) rmSync(join(site.folder, name));
  for (const [stem, files] of Object.entries(layers)) {
    const { contentId } = await site.publish(files, { partSize: 200_000, ...options }, `${stem}.jpak`);
    names.push(`${stem}-${contentId.slice(0, 12)}.jpak`);
    all[names.at(-1)] = site.files[`${stem}.jpak`];
  }
  for (const [name, bytes] of Object.entries(site.files)) if (!name.endsWith('.jpak')) all[name] = bytes;
  site.files = { ...all, 'release.json': Buffer.from(JSON.stringify(names)) };
  const feed = {
    seriesOf: ({ pathname }) => pathname.replace(/-\w+\.jpak$/, ''),
    async latest(signal) {
      const latest = await (await fetch(site.url('release.json'), { signal })).json();
      return String(latest) === String(names) ? undefined : { archives: latest.map(site.url) };
    },
  };
  return [names, { feed }];
}
