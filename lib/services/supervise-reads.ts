import type { FileSource } from '../file-source.js';
import { coreOf } from '../layers/core-of.js';
import { Request } from '../layers/request.js';
import type { ReadSupervisor } from '../layers/supervisor.js';
import { joinPath } from '../paths/path.js';

/** Gives a source its one supervisor, until the returned function runs. */
export function superviseReads(source: FileSource, supervisor: ReadSupervisor): () => void {
  const core = coreOf(source);
  const onClose = (): Promise<void> => supervisor.onClose();
  core.supervisor = supervisor;
  core.cleanUps.add(onClose);
  return () => {
    core.supervisor = undefined;
    core.cleanUps.delete(onClose);
  };
}

/** For a file that was looked for by asking whether it exists, which is no miss by itself. */
export function reportMissing(source: FileSource, path: string): void {
  coreOf(source).supervisor?.onMissing(path);
}

/** The path under which a read of this one is reported, which has no defined name. Absent if nothing is there. */
export function plainPathOf(source: FileSource, path: string): string | undefined {
  const place = new Request(coreOf(source), path).current();
  return place && joinPath(place.layer.origin, place.path);
}
