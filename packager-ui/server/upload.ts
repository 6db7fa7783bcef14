// What goes to the host, and what must not.
import { statSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, dirname, join } from 'node:path';
import { isInside } from '../../io/disk/file-system.js';
import { outputPath } from '../../updates/archive-output.js';
import { factsAt, namesIn } from '../../updates/head-facts.js';
import { formatSize } from '../format-size.js';
import { hostNamed } from '../hosts.js';
import { originalsOf } from './losses.js';
import type { BuildRequest, Upload } from './protocol.js';
import type { Work } from './work.js';

const statOf = (path: string): ReturnType<typeof statSync> => statSync(path, { throwIfNoEntry: false });

/** The paths of the parts that an archive keeps beside it, those of earlier versions too. */
export async function partsOf(archive: string): Promise<string[]> {
  if (!statOf(archive)?.isFile()) return [];
  const { history } = await factsAt(archive);
  return [...namesIn(history)].map((name) => join(dirname(outputPath(archive)!), name)).filter(statOf);
}

/** `before` is what `partsOf` gave before the build. */
export async function uploadOf(archive: string, before: readonly string[]): Promise<Upload> {
  const paths = [archive, ...(await partsOf(archive))];
  return {
    files: paths.length,
    size: paths.reduce((sum, path) => sum + statSync(path).size, 0),
    deletedParts: before.filter((path) => !statOf(path)).length,
  };
}

/** What the host would refuse. */
export function hostWarningsOf({ files, size }: Upload, hostName: string | undefined): string[] {
  const { name, mostFiles = Infinity, mostBytes = Infinity } = hostNamed(hostName) ?? {};
  return [
    files > mostFiles && `${name} takes only ${mostFiles} files. Make the parts larger.`,
    size > mostBytes && `${name} takes only ${formatSize(mostBytes)}, and this is ${formatSize(size)}.`,
  ].filter((warning) => warning !== false);
}

/** The folder of the output, unless it is one to work in: nobody uploads their home, or their source folders. */
function uploadFolderOf(work: Work, output: string): string | undefined {
  const folder = dirname(outputPath(output)!);
  const sources = [homedir(), ...originalsOf(work)].filter((path) => statOf(path)?.isDirectory());
  return sources.some((path) => isInside(folder, outputPath(path)!)) ? undefined : folder;
}

/** Says so, if a key at this path would be uploaded with the output. */
export function exposureOf(work: Work, keyFile: string, output: string): string | undefined {
  const folder = uploadFolderOf(work, output);
  if (!folder || !isInside(folder, outputPath(keyFile)!)) return undefined;
  return `A signing key in “${basename(folder)}” would be uploaded with the archive, and anyone could sign as you.`;
}

/** An archive in parts is uploaded as a folder. */
export function lossOfKey(work: Work, { keyFile, partSize, output }: BuildRequest): string[] {
  const exposure = keyFile && partSize && exposureOf(work, keyFile, output);
  return exposure ? [exposure] : [];
}
