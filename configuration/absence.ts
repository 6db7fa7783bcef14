// What a failure to open a source says about whether the source is there at all.
import { codeOf, quote } from '../lib/errors.js';
import { displayUrl, isRemote } from '../lib/paths/location.js';

/** Query parameters that only tell builds apart. Any other may be part of a signature. */
const BUILD_PARAMETER = /^(v|ver|version|t|ts|time|rev|build|h|hash|cb|_|[\d.]*)$/i;
/** Headers that identify nobody. Any other may be a credential. */
const ANONYMOUS_HEADER = /^(accept(-.+)?|cache-control|pragma|user-agent)$/i;

/**
 * Whether a request without credentials got 403. A host that lets nobody list its files answers so for a missing one.
 * With credentials it more likely means that they have expired, which a player must be told.
 */
export function isHiddenAbsence(error: unknown, url: string, headers: Record<string, string> = {}): boolean {
  const status = ((error as Error).cause as { status?: number } | undefined)?.status;
  if (codeOf(error) !== 'ERR_VFS_HTTP' || status !== 403) return false;
  const query = new URLSearchParams(/\?([^#]*)/.exec(url)?.[1]);
  return (
    [...query.keys()].every((name) => BUILD_PARAMETER.test(name)) &&
    Object.keys(headers).every((name) => ANONYMOUS_HEADER.test(name))
  );
}

/** For a path that was not found: what to write instead, if it was meant as a glob. */
export function globAdvice(path: string): string | undefined {
  const shown = isRemote(path) ? displayUrl(path).replace(/%7B/gi, '{').replace(/%2A/gi, '*') : path;
  const pattern = shown.split(/[/\\]/).find((part) => /\*|\{.*,/.test(part));
  if (pattern === undefined) return undefined;
  const instead = isRemote(path)
    ? 'A web server cannot be listed, so give each archive its own element, with Optional="true".'
    : `To mount every archive of a folder, use Type="Mods" with that folder as Path, and Pattern=${quote(pattern)}.`;
  return `"Path" takes no wildcards. ${instead}`;
}
