export const MIB = 2 ** 20;

/** A place to publish at, with the limits that it states for a whole game. */
export interface Host {
  name: string;
  partSize: number;
  /** 1 where each upload stands alone, so that earlier versions would only take room. */
  keep?: number;
  note: string;
  ignoresRanges?: boolean;
  mostFiles?: number;
  mostBytes?: number;
}

export const HOSTS: Host[] = [
  {
    name: 'Cloudflare Pages',
    partSize: 4 * MIB,
    note: 'It takes files of up to 25 MiB, and sends a file whole, so small parts load sooner.',
    ignoresRanges: true,
    mostFiles: 20_000,
  },
  {
    name: 'CrazyGames',
    partSize: 8 * MIB,
    keep: 1,
    note: 'It takes 1,500 files and 250 MB, of which 50 MB may load before play.',
    mostFiles: 1500,
    mostBytes: 250e6,
  },
  {
    name: 'GitHub Pages',
    partSize: 64 * MIB,
    note: 'It takes files of up to 100 MB, and 1 GB in all.',
    mostBytes: 1e9,
  },
  {
    name: 'itch.io',
    partSize: 64 * MIB,
    keep: 1,
    note: 'It takes 1,000 files of up to 200 MB, and 500 MB in all.',
    mostFiles: 1000,
    mostBytes: 500e6,
  },
  {
    name: 'YouTube Playables',
    partSize: 8 * MIB,
    keep: 1,
    note: 'It takes files under 30 MiB, and 250 MiB in all.',
    mostBytes: 250 * MIB,
  },
];

export const hostNamed = (name: string | undefined): Host | undefined =>
  HOSTS.find((host) => host.name === name);
