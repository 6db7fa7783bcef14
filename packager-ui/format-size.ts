const UNITS = ['B', 'kB', 'MB', 'GB', 'TB'];

/** A size as the Packager and the command line print it, in powers of 1,000: `512 B`, `1.5 MB`, `230 MB`. */
export function formatSize(size: number): string {
  // The factor makes what would round to 1000 kB into 1.0 MB.
  const power = Math.min(UNITS.length - 1, Math.floor(Math.log10(Math.max(1, size / 0.9995)) / 3));
  const value = size / 1000 ** power;
  return `${power === 0 ? value : value.toFixed(value < 99.95 ? 1 : 0)} ${UNITS[power]}`;
}
