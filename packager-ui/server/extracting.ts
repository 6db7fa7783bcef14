import { type CommonOptions, Vfs, VfsError, extract as extractSource } from '../../index.js';
import { shippedView } from '../../packer/shipping/shipped-view.js';
import { coveredBy } from './chains.js';
import { assertOriginalsKept } from './losses.js';
import { folderOf, inFolder } from './listed-paths.js';
import type { CallRequest, CallResult } from './protocol.js';
import { plainly } from './verifying.js';
import type { Work } from './work.js';

/** The innermost folder that holds all the paths. */
function folderAround(paths: string[]): string {
  let folder = folderOf(paths[0] ?? '');
  while (folder && !paths.every((path) => path.startsWith(`${folder}/`))) folder = folderOf(folder);
  return folder;
}

/** A selection goes straight into `to`, without the folders that it lies in. */
export async function extract(
  work: Work,
  { to, paths, replace }: CallRequest<'extract'>,
  job: CommonOptions,
): Promise<CallResult<'extract'>> {
  await work.refresh(job.signal);
  const from = folderAround(paths ?? []);
  const below = (path: string): string => path.slice(from ? from.length + 1 : 0);
  const files = [...work.catalogue.files.keys()];
  assertOriginalsKept(work, to, (paths ? files.filter(coveredBy(paths)) : files).map(below));
  await using shipped = shippedView(work.open.source, { secrets: work.inputs.secretsInUse });
  await using view = new Vfs({ name: work.name });
  view.mount(work.whyReadOnly ? work.open.source : shipped, { from: `/${from}`, keepOpen: true });
  try {
    const options = { ...job, paths: paths?.map((path) => `/${below(path)}`), force: replace };
    const { files, size, warnings } = await extractSource(view, to, options);
    return { files, size, warnings: warnings.map(({ message }) => message) };
  } catch (error) {
    const { code, path } = error as VfsError;
    if (code === 'ERR_VFS_CORRUPT' && path) {
      const source = work.open.originOf(inFolder(from, path))?.source.name ?? work.name;
      throw new VfsError(code, plainly({ code, path, source }), { cause: error });
    }
    if (replace || code !== 'EEXIST') throw error;
    const message = `That folder has “${path}” already. Files of the same name will be replaced.`;
    throw new VfsError('REPLACES', message);
  }
}
