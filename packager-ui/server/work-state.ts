import { join, parse } from 'node:path';
import { defaultChain } from './chains.js';
import { isLocked, modsIn } from './layers.js';
import { leftOutOf } from './left-out.js';
import { inputAround } from './losses.js';
import type { WorkState } from './protocol.js';
import type { Work } from './work.js';

/** A path without an extension, to offer for new files. It does not lie among the assets. */
function stemOf(work: Work, isTemporary: boolean): string {
  const { kind, projectFile, location, project } = work;
  if (kind === 'folder' && !projectFile) return location!;
  const assets = projectFile && inputAround(project, projectFile);
  if (assets) return assets;
  const { dir, name } = parse(projectFile ?? location ?? project.output ?? 'game');
  const isPlace = dir !== '' && !/^https?:/i.test(dir) && (projectFile !== undefined || !isTemporary);
  return join(isPlace ? dir : process.cwd(), name);
}

/** What opening the inputs gave. The library's advice on an encrypted mod is for a program. */
function warningsOf({ inputs, configuration }: Work): string[] {
  const locked = modsIn(configuration).filter(isLocked);
  return [...inputs.warnings].map((warning) => {
    const mod = locked.find(({ error }) => warning.includes(error!.message));
    return mod ? `The mod “${mod.name}” is encrypted. Unlock it under Layers.` : warning;
  });
}

/** All that a page shows of the work, but for its files. `isTemporary` is for a copy of a dropped archive. */
export function stateOf(
  work: Work,
  { troubles, isTemporary, isHolding }: { troubles: string[]; isTemporary: boolean; isHolding: boolean },
): WorkState {
  const { id, kind, name, location, projectFile, project, archive, settings, history, inputs, catalogue } =
    work;
  const deletions = archive?.info.baseId ? archive.deletions() : [];
  return {
    ...{ id, kind, name, location, projectFile, settings },
    step: work.step,
    stem: stemOf(work, isTemporary),
    archive: archive?.info,
    readOnly: work.whyReadOnly,
    hasSecret: (work.nextSecret ?? work.secret) !== undefined,
    isHolding,
    hasLayers: work.configuration !== undefined,
    layersVersion: work.configuration && inputs.version,
    unsaved: work.unsaved,
    undo: history.undo,
    redo: history.redo,
    filters: project.filters ?? defaultChain(inputs.settings.plugins),
    rules: project.rules ?? [],
    exclude: [project.exclude ?? []].flat(),
    allow: [project.allow ?? []].flat(),
    imports: project.imports ?? [],
    importFailures: work.importFailures,
    ordered: project.order?.length ?? 0,
    leftOut: leftOutOf(work).length,
    missing: work.missing,
    notices: [
      ...troubles,
      ...catalogue.leftOut
        .filter(({ kind }) => kind === 'unusable')
        .map(({ path, reason }) => `“${path}” is left out: ${reason}.`),
      ...warningsOf(work),
      ...deletions.map((path) => `The patch deletes “${path}”.`),
    ],
  };
}
