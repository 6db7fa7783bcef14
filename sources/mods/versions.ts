// Versions and ranges are semver's, and may have a fourth number. The library misreads that, so it never sees one.
import semver from 'semver';

const LOOSE = { loose: true, includePrerelease: true };
const VERSION = /^[v=\s]*(\d+)(?:\.(\d+))?(?:\.(\d+))?(?:\.(\d+))?([-+a-z].*)?$/i;
const FOUR_NUMBERS = /^(\d+\.\d+\.\d+)\.(\d+)(.*)$/;
const FOUR_NUMBER_BOUND = /^([<>]=?|[=~^]?)(v?\d+\.\d+\.\d+\.\d.*)$/i;

/** A version in full, so that `v1.2` is `1.2.0`. `undefined` for what is none. */
export function parseVersion(text: string): string | undefined {
  const [, major, minor = '0', patch = '0', fourth, rest = ''] = VERSION.exec(text) ?? [];
  const parsed = semver.parse(`${major}.${minor}.${patch}${rest}`, LOOSE);
  if (!parsed) return undefined;
  const version = [parsed.version, parsed.build.join('.')].filter(Boolean).join('+');
  return fourth === undefined ? version : version.replace(/^\d+\.\d+\.\d+/, `$&.${BigInt(fourth)}`);
}

function split(version: string): { three: string; fourth: number; plain: string } {
  const [, three = version.split(/[-+]/)[0], fourth = '0', rest] = FOUR_NUMBERS.exec(version) ?? [];
  return { three, fourth: Number(fourth), plain: rest === undefined ? version : three + rest };
}

function compare(a: string, b: string, compareRest: (a: string, b: string) => number): number {
  const [one, other] = [split(a), split(b)];
  return (
    semver.compare(one.three, other.three) || one.fourth - other.fourth || compareRest(one.plain, other.plain)
  );
}

/** Takes versions in full. One that is not known is lower than all others. */
export function compareVersions(a: string | undefined, b: string | undefined): number {
  if (a === undefined || b === undefined) return Number(a !== undefined) - Number(b !== undefined);
  return compare(a, b, semver.compareBuild);
}

/** A range as its alternatives, each with the bounds that must all hold. */
function boundsOf(range: string): string[][] {
  return range
    .replace(/(\d+\.\d+\.\d+)\.[*x]/gi, '$1')
    .split('||')
    .map((alternative) => {
      const [, from, to] = /^(\S+) - (\S+)$/.exec(alternative.trim()) ?? [];
      if (!from)
        return alternative
          .replace(/([<>=~^]) /g, '$1')
          .trim()
          .split(' ');
      return [from, to].some((end) => FOUR_NUMBER_BOUND.test(end))
        ? [`>=${from}`, `<=${to}`]
        : [`${from} - ${to}`];
    });
}

function isBound(bound: string): boolean {
  const [, , version] = FOUR_NUMBER_BOUND.exec(bound) ?? [];
  if (version) return parseVersion(version) !== undefined;
  // Loose parsing passes over the words that it does not know, so each is checked alone.
  return bound.split(' - ').every((word) => semver.validRange(word, LOOSE) !== null);
}

/** Whether text whose words have single spaces between them is a range. */
export const isRange = (range: string): boolean => boundsOf(range).flat().every(isBound);

function holds(bound: string, version: string): boolean {
  const [, operator, written] = FOUR_NUMBER_BOUND.exec(bound) ?? [];
  if (!written) return semver.satisfies(split(version).plain, bound, LOOSE);
  const limit = parseVersion(written)!;
  const lead = compare(version, limit, semver.compare);
  if (operator === '^' || operator === '~')
    return lead >= 0 && holds(`${operator}${split(limit).three}-0`, version);
  return lead === 0 ? operator === '' || operator.endsWith('=') : operator.startsWith(lead > 0 ? '>' : '<');
}

/** Whether a version is in a range. One that is not known is only in the range of all. */
export function isInRange(version: string | undefined, range: string): boolean {
  const fits = (bound: string): boolean =>
    version === undefined ? semver.validRange(bound, { loose: true }) === '*' : holds(bound, version);
  return boundsOf(range).some((bounds) => bounds.every(fits));
}
