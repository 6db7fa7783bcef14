import { type Limits, enforceLimit, resolveLimits } from '../../lib/limits.js';
import type { AssetFile } from '../assets/loader.js';

/** The text of a file that is about to be parsed, and the limits to hold it to. One that is too large is not read. */
export async function readData(file: AssetFile): Promise<{ text: string; limits: Limits }> {
  const limits = resolveLimits(file.limits);
  enforceLimit(limits, 'dataSize', file.source.stat(file.path)?.size ?? 0);
  return { text: await file.text(), limits };
}
