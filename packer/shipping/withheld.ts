import { quote } from '../../lib/errors.js';
import type { Warning } from '../../lib/source-values.js';

/** A file, a folder or a whole source that is kept from players for safety. */
export interface Withheld {
  kind: 'version-control' | 'credentials' | 'leftover' | 'key' | 'saves' | 'mods' | 'dev-server';
  /** Absent for a whole source. A folder stands for all that is in it. */
  path?: string;
  /** The name of the source that has it, or that it is. */
  source: string;
  /** Completes “It is left out: …”. */
  reason: string;
}

/** Why something is withheld. */
export type Objection = Pick<Withheld, 'kind' | 'reason'>;

/** Says what is left out, why, and how to ship it. */
export function warningOf({ path, source, reason }: Withheld): Warning {
  const message =
    path === undefined
      ? `The source ${quote(source)} is left out: ${reason}. To choose the sources that ship, name them in "layers", or with --layer.`
      : `${quote(path)} is left out: ${reason}. To ship it, name it in "allow", or with --allow. To drop this warning, exclude it.`;
  return { message, source, ...(path !== undefined && { path }) };
}
