import { join, parse } from 'node:path';
import { defaultChain } from './chains.js';
import type { WorkState } from './protocol.js';
import type { Work } from './work.js';

/** A path without an extension, to offer for new files. */
function stemOf({ kind, projectFile, location, target }: Work, isTemporary: boolean): string {
  if (kind === 'folder' && !projectFile) return location!;
  const { dir, name } = parse(projectFile ?? location ?? target.output ?? 'game');
  const isPlace = dir !== '' && !/^https?:/i.test(dir) && (projectFile !== undefined || !isTemporary);
  return join(isPlace ? dir : process.cwd(), name);
}

/** All that a page shows of the work, but for its files. `isTemporary` is for a copy of a dropped archive. */
export function stateOf(
  work: Work,
  { troubles, isTemporary, isHolding }: { troubles: string[]; isTemporary: boolean; isHolding: boolean },
): WorkState {
  const { id, kind, name, location, projectFile, project, archive, target, history, inputs, catalogue } =
    work;
  const deletions = archive?.info.baseId ? archive.deletions() : [];
  return {
    ...{ id, kind, name, location, projectFile, target },
    step: work.step,
    stem: stemOf(work, isTemporary),
    archive: archive?.info,
    readOnly: work.whyReadOnly,
    hasSecret: work.secret !== undefined,
    keyFile: work.keyFile,
    isHolding,
    hasLayers: work.configuration !== undefined,
    unsaved: work.unsaved,
    undo: history.undo,
    redo: history.redo,
    filters: project.filters ?? defaultChain(inputs.settings.plugins),
    rules: project.rules ?? [],
    exclude: [project.exclude ?? []].flat(),
    imports: project.imports ?? [],
    importFailures: work.importFailures,
    ordered: project.order?.length ?? 0,
    leftOut: catalogue.leftOut.length,
    missing: work.missing,
    notices: [
      ...troubles,
      ...catalogue.leftOut
        .filter(({ kind }) => kind === 'unusable')
        .map(({ path, reason }) => `“${path}” is left out: ${reason}.`),
      ...inputs.warnings,
      ...deletions.map((path) => `The patch deletes “${path}”.`),
    ],
  };
}
