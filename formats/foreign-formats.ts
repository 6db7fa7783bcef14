// This list is in every bundle, so a format's code is loaded only for an archive that may be of that format.
import type { ArchiveContext, ArchiveFormat } from '../lib/plugins/archive-format.js';
import { type VirtualStream, readSoon } from '../lib/streams/virtual-stream.js';

async function refuseUnread(archive: VirtualStream, context: ArchiveContext): Promise<void> {
  return (await import('./unread-formats.js')).refuseUnread(archive, context);
}

/** A probe that matches the first bytes, each taken as one character, before it loads the format's reader. */
function whenItBegins(
  signature: RegExp,
  load: () => Promise<ArchiveFormat['probe']>,
): ArchiveFormat['probe'] {
  return async (archive, context) => {
    const head = String.fromCharCode(...(await readSoon(archive, 0, 17, context)));
    if (!signature.test(head)) return undefined;
    // A tar begins with the name of its first file, such as PACKAGE.txt.
    const [probe] = await Promise.all([load(), refuseUnread(archive, context)]);
    return probe(archive, context);
  };
}

/** The built-in formats besides .jpak, in the order in which they are probed. ZIP is last: anything may precede one. */
export const foreignFormats: readonly ArchiveFormat[] = [
  {
    id: 'tofupak',
    label: 'Tofu engine PAK',
    probe: /* @__PURE__ */ whenItBegins(
      /^TOFUPAK!/,
      async () => (await import('./tofupak/tofupak-table.js')).readTofupakTable,
    ),
    writer: {
      features: ['order'],
      write: async (job) => (await import('./tofupak/tofupak-writer.js')).writeTofupak(job),
    },
  },
  {
    id: 'wad',
    label: 'Doom WAD',
    probe: /* @__PURE__ */ whenItBegins(/^[IP]WAD/, async () => (await import('./doom-wad.js')).readWadTable),
  },
  {
    id: 'pak',
    label: 'Quake PAK',
    probe: /* @__PURE__ */ whenItBegins(/^PACK/, async () => (await import('./quake-pak.js')).readPakTable),
  },
  {
    id: 'asar',
    label: 'Electron asar',
    probe: /* @__PURE__ */ whenItBegins(
      // eslint-disable-next-line no-control-regex
      /^\x04\0\0\0.{12}\{/s,
      async () => (await import('./asar/asar-table.js')).readAsarTable,
    ),
  },
  {
    id: 'zip',
    label: 'ZIP',
    async probe(archive, context) {
      const [{ findDirectory }] = await Promise.all([
        import('./zip/find-directory.js'),
        refuseUnread(archive, context),
      ]);
      const place = await findDirectory(archive, context);
      return place && (await import('./zip/zip-table.js')).readZipTable(archive, place, context);
    },
    writer: {
      features: ['filters', 'order'],
      write: async (job) => (await import('./zip/zip-writer.js')).writeZip(job),
    },
  },
];
