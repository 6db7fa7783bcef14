import { formatSize } from '../../format-size.js';
import type { BuildSummary } from '../../server/protocol.js';

export const MIB = 2 ** 20;

/** A place to publish at, with the limits that it states for a whole game. */
export interface Host {
  name: string;
  partSize: number;
  note: string;
  mostFiles?: number;
  mostBytes?: number;
}

export const HOSTS: Host[] = [
  {
    name: 'Cloudflare Pages',
    partSize: 4 * MIB,
    note: 'It takes files of up to 25 MiB, and sends a file whole, so small parts load sooner.',
    mostFiles: 20_000,
  },
  {
    name: 'CrazyGames',
    partSize: 8 * MIB,
    note: 'It takes 1,500 files and 250 MB, of which 50 MB may load before play.',
    mostFiles: 1500,
    mostBytes: 250e6,
  },
  {
    name: 'GitHub Pages',
    partSize: 48 * MIB,
    note: 'It takes files of up to 100 MB, and 1 GB in all.',
    mostBytes: 1e9,
  },
  {
    name: 'itch.io',
    partSize: 32 * MIB,
    note: 'It takes 1,000 files of up to 200 MB, and 500 MB in all.',
    mostFiles: 1000,
    mostBytes: 500e6,
  },
  {
    name: 'YouTube Playables',
    partSize: 16 * MIB,
    note: 'It takes files under 30 MiB, and 250 MiB in all.',
    mostBytes: 250 * MIB,
  },
];

/** The summary, with what the host would refuse among its warnings. */
export function withHostWarnings(summary: BuildSummary, host: Host | undefined): BuildSummary {
  const { parts, storedSize, warnings } = summary;
  if (!host || !parts) return summary;
  const { name, mostFiles = Infinity, mostBytes = Infinity } = host;
  const more = [
    parts.length >= mostFiles && `${name} takes only ${mostFiles} files. Make the parts larger.`,
    storedSize > mostBytes && `${name} takes only ${formatSize(mostBytes)} in all.`,
  ];
  return { ...summary, warnings: [...more.filter((warning) => warning !== false), ...warnings] };
}
