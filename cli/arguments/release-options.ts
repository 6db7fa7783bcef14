// The options with which pack and diff publish a version: parts, a signature and a number.
import { type Command, InvalidArgumentError } from 'commander';
import type { PackOptions, PackResult } from '../../index.js';
import { count, firstFew } from '../output/wording.js';
import { readTextFile, unusableFile } from './text-file.js';

/** As commander gives them. */
export interface ReleaseFlags {
  partSize?: number;
  keep?: number;
  previous?: string;
  sign?: string;
  release?: number;
  id?: string;
  force?: boolean;
}

function parseSize(text: string): number {
  const [, number, unit] = /^(\d+(?:\.\d+)?) ?(?:([kmg])(?:ib)?)?$/i.exec(text) ?? [];
  if (!number) throw new InvalidArgumentError('Write bytes, or a size such as 512K, 8M or 1G. K is 1,024.');
  return Math.floor(Number(number) * 1024 ** ' kmg'.indexOf(unit?.toLowerCase() ?? ' '));
}

function parseWhole(text: string): number {
  if (!/^\d+$/.test(text)) throw new InvalidArgumentError('Write a whole number, such as 12.');
  return Number(text);
}

/** Declares `ReleaseFlags`. */
export function addReleaseOptions(command: Command): Command {
  return command
    .option(
      '--part-size <size>',
      'write a small head, and the contents in parts of at most this size',
      parseSize,
    )
    .option('--keep <versions>', 'how many versions keep their parts in the folder (default: 2)', parseWhole)
    .option('--previous <release>', 'build on the parts of the published head, at this path or URL')
    .option('--sign <file>', 'sign with the key from "jade-vfs keygen --signing"')
    .option('--release <number>', "a number that grows (default when signed: the output's next)", parseWhole)
    .option(
      '--id <name>',
      "what all versions are called (default when signed: the output's, or the input's name)",
    )
    .option(
      '--force',
      'write even where that loses a file, a signature, encryption or the order of releases',
    );
}

function readSigningKey(path: string): string {
  const key = readTextFile('signing key', path).trim();
  if (/^ed25519-secret:/i.test(key)) return key;
  throw unusableFile(
    'signing key',
    path,
    'it does not hold one. "jade-vfs keygen --signing -o <file>" makes one',
  );
}

/** What the flags ask for, over what a project says. */
export function releaseOptions(
  { partSize, keep, previous, sign, release, id, force }: ReleaseFlags,
  project: PackOptions,
): PackOptions {
  return {
    partSize: partSize ?? project.partSize,
    keep: keep ?? project.keep,
    previous,
    release: release ?? project.release,
    id: id ?? project.id,
    force,
    signingKey: sign === undefined ? undefined : readSigningKey(sign),
  };
}

/** Its number and id, and for an archive in parts what to upload. */
export function describeRelease(result: PackResult): string[] {
  const { release, id } = result;
  const of = id === undefined ? '' : ` of "${id}"`;
  return [...(release === undefined ? [] : [`It is release ${release}${of}.`]), ...describeParts(result)];
}

function describeParts({ parts, newParts = [] }: PackResult): string[] {
  if (!parts) return [];
  const advice =
    newParts.length > 0
      ? `Upload ${count(newParts.length, 'new part')} first, and the head last:`
      : 'None is new.';
  return [`It has ${count(parts.length, 'part')}. ${advice}`, ...firstFew(newParts, '  ')];
}
