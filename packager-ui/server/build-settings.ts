// The fields of a project that say where and how it is built.
import { basename, posix } from 'node:path';
import { type Project, VfsError } from '../../index.js';
import { typedPath } from './disk-browser.js';
import type { BuildSettings } from './protocol.js';
import type { Work } from './work.js';

/** Those of a project or a request, each of them, with absolute paths. Equal settings give equal JSON. */
export function settingsOf<Given extends Partial<BuildSettings>>(
  given: Given,
): BuildSettings & Pick<Given, 'output'> {
  const { output, format = 'jpak', encrypt = false } = given;
  const { partSize, keep, release, deltaFrom, keyFile, host, previous }: Partial<BuildSettings> =
    format === 'jpak' ? given : {};
  if (keyFile?.includes('ed25519-secret:'))
    throw new VfsError('EINVAL', 'That is the signing key itself. Give the path of the file that holds it.');
  return {
    ...{ output: output && typedPath(output), format, encrypt, partSize, keep, release },
    deltaFrom: deltaFrom?.length ? deltaFrom.map((path) => typedPath(path)) : undefined,
    keyFile: keyFile ? typedPath(keyFile) : undefined,
    host: partSize ? host : undefined,
    previous: partSize && previous ? typedPath(previous) : undefined,
  };
}

/** What the work has built among its assets so far. Only the output is left out by itself. */
function formerOutputsOf({ catalogue, projectFile = '' }: Work): string[] {
  const projectNames = [basename(projectFile), basename(projectFile).replace(/\.json$/i, '.files')];
  return catalogue.leftOut
    .filter(({ kind, path }) => kind === 'own' && !projectNames.includes(posix.basename(path)))
    .map(({ path }) => path);
}

/** Gives a project of the work these settings. An archive that was the output does not become an asset by it. */
export function withSettings(work: Work, settings: BuildSettings): (project: Project) => Project {
  const former = settings.output === work.project.output ? [] : formerOutputsOf(work);
  const deletions = former.map((path) => ({ delete: path }));
  return (project) => ({ ...project, ...settings, edits: [...(project.edits ?? []), ...deletions] });
}
