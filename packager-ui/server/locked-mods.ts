import { type FileSource, VfsError } from '../../index.js';
import { isLocked, modsIn } from './layers.js';
import type { CallRequest } from './protocol.js';
import type { Work } from './work.js';

/**
 * A mod that does not open is only left out, so nothing says which of the configuration's secrets it takes. The
 * password is tried as each of them.
 */
export async function unlockMod(work: Work, { name, secret }: CallRequest<'unlockMod'>): Promise<void> {
  const [path] = [...work.inputs.sources].find(([, source]) => source === work.configuration) ?? [];
  const opensMod = async (source: FileSource): Promise<boolean> =>
    !modsIn(source).some((mod) => mod.name === name && isLocked(mod));
  for (const key of path === undefined ? [] : work.inputs.keysFor(path)) {
    const trial = work.inputs.renewed();
    trial.remember({ [key]: secret });
    if (!(await trial.using(path!, opensMod).catch(() => false))) continue;
    work.inputs.remember({ [key]: secret });
    return work.refresh();
  }
  const advice = 'A mod must have the secret that the configuration gives its folder.';
  throw new VfsError('ERR_VFS_SECRET', `That does not open “${name}”. ${advice}`);
}
