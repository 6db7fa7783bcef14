// A deploy has removed what an open .jpak reads. Its blobs are then fetched from where the new release has the same bytes.
import { JpakIndex, type JpakEntry } from '../../formats/jpak/jpak-index.js';
import { FIRST_CHAIN, HASH_SIZE } from '../../formats/jpak/layout.js';
import { type Origin, isGone } from '../../io/http/downloader.js';
import { HttpClient } from '../../io/http/http-client.js';
import { HttpStream } from '../../io/http/http-stream.js';
import { RemoteFile } from '../../io/http/remote-file.js';
import { toHex } from '../../lib/bytes/bytes.js';
import { hexAt } from '../../lib/bytes/hex.js';
import { overlapping, spanOf, without } from '../../lib/bytes/spans.js';
import { VfsError } from '../../lib/errors.js';
import { type ByteRange, CHUNK_SIZE } from '../../lib/streams/virtual-stream.js';
import { OpenArchive } from './open-archive.js';
import type { RemoteArchive } from './remote-archive.js';

/** All data that ends with its own CRC-32 has this one, which so says nothing of it. */
const CRC_RESIDUE = 0x2144df1c;
/** Hashes that the cache turns out to have lost would wait for this very search. */
const LONGEST_READ_OF_HASHES_MS = 5000;

/** Bytes of the open archive, which lie `shift` further on in the new release. */
interface Run {
  start: number;
  end: number;
  shift: number;
}

/** What an archive reads since its last move. `server` is what it read at first. */
const moves = new WeakMap<OpenArchive, { to: string; server: readonly Origin[] }>();

/** Is equal for two builds only if their bytes are. */
const buildOf = ({ container, archive }: JpakIndex): string =>
  `${archive.size} ${container.trailer.checksum}`;

/** The blobs of an archive, by all that its index says of their stored bytes. Two that look alike are both left out. */
function blobsByLook(index: JpakIndex, hashes: Uint8Array | undefined): Map<string, ByteRange[]> {
  const chains = index.chains.map((chain) => JSON.stringify(chain));
  const blobs = new Map<string, ByteRange[]>();
  const add = (file: JpakEntry): void => {
    const { sizes, checksum, binding } = index.recordOf(file);
    const hash = hashes && hexAt(hashes, file.number * HASH_SIZE, HASH_SIZE);
    if (checksum === CRC_RESIDUE && !hash) return;
    const look = [chains[file.kind - FIRST_CHAIN], sizes, checksum, toHex(binding), hash].join(' ');
    const range = index.rangeOf(file);
    if (!blobs.get(look)?.push(range)) blobs.set(look, [range]);
  };
  for (let number = 1; number < index.table.count; number++) {
    const file = index.entry('', number);
    if (file.kind >= FIRST_CHAIN) add(file);
  }
  if (hashes) return blobs;
  return new Map(
    [...blobs].filter(([, ranges]) => ranges.every(({ offset }) => offset === ranges[0].offset)),
  );
}

/** The old hashes went with the old head, unless they have been fetched. */
async function heldHashes(index: JpakIndex, { downloader }: HttpStream): Promise<Uint8Array | undefined> {
  if (downloader.lacking(spanOf(index.hashesRange), (piece) => piece.bytes !== undefined).length > 0)
    return undefined;
  const signal = AbortSignal.timeout(LONGEST_READ_OF_HASHES_MS);
  return index
    .openHashes()
    .read(0, undefined, { signal })
    .catch(() => undefined);
}

async function sharedRuns(old: JpakIndex, host: HttpStream, next: JpakIndex): Promise<Run[]> {
  const hashes = await heldHashes(old, host);
  const places = blobsByLook(next, hashes && (await next.openHashes().read()));
  const shared = [...blobsByLook(old, hashes)].flatMap(([look, ranges]) =>
    places.has(look)
      ? ranges.map((range) => ({ ...spanOf(range), shift: places.get(look)![0].offset - range.offset }))
      : [],
  );
  const runs: Run[] = [];
  for (const run of shared.sort((a, b) => a.start - b.start)) {
    const last = runs.at(-1);
    if (last?.end === run.start && last.shift === run.shift) last.end = run.end;
    else if (run.start < run.end && run.start >= (last?.end ?? 0)) runs.push(run);
  }
  return runs;
}

function movedOrigin({ start, end, shift }: Run, { data }: OpenArchive): Origin {
  return {
    ...{ start, end, comesWhole: false },
    async download(from, to, receive, signal) {
      const release = data.expect!({ offset: from + shift, length: to - from }, { isPlanned: true });
      try {
        for (let at = from; at < to; at += CHUNK_SIZE)
          receive(await data.read(at + shift, Math.min(CHUNK_SIZE, to - at), { signal }), at);
      } finally {
        release();
      }
    },
  };
}

/** What the new release lacks may still be on the server, as in a part that was kept. */
function leftOrigins(origin: Origin, runs: readonly Run[]): Origin[] {
  const download: Origin['download'] = (...request) =>
    origin.download(...request).catch((cause) => {
      const message =
        'A new release has replaced the one that is open, and has changed or removed this file. Open it again.';
      throw isGone(cause) ? new VfsError('ERR_VFS_CHANGED', message, { cause }) : cause;
    });
  return without(origin, overlapping(runs, origin)).map((span) => ({ ...span, comesWhole: false, download }));
}

async function latestUrl(
  { url, options: { feed } }: RemoteArchive,
  signal: AbortSignal,
): Promise<string | undefined> {
  const series = feed?.seriesOf(new URL(url));
  if (series === undefined) return url;
  return (await feed!.latest(signal))?.archives.find((other) => feed!.seriesOf(new URL(other)) === series);
}

/** Where the archive's bytes are now, or `undefined` if there is no newer release than the one that it reads from. */
export async function relocate(archive: OpenArchive, remote: RemoteArchive): Promise<Origin[] | undefined> {
  const { index } = archive;
  const host = archive.host as HttpStream;
  const { signal, origins } = host.downloader;
  const url = index instanceof JpakIndex && (await latestUrl(remote, signal));
  if (!url) return undefined;
  const client = new HttpClient(url, { ...remote.options, signal, onProgress: undefined });
  const stream = HttpStream.open(client, await RemoteFile.open(client), { wanted: () => [] });
  const next = await OpenArchive.probe(stream, { ...remote.context, signal }, () => {});
  const { to = buildOf(index), server = origins } = moves.get(archive) ?? {};
  if (!(next.index instanceof JpakIndex) || buildOf(next.index) === to) return void (await next.data.close());
  const runs = await sharedRuns(index.withBlobs({ data: index.data }), host, next.index);
  moves.set(archive, { to: buildOf(next.index), server });
  const all = [
    ...runs.map((run) => movedOrigin(run, next)),
    ...server.flatMap((one) => leftOrigins(one, runs)),
  ];
  return all.sort((a, b) => a.start - b.start);
}
