import type { FileSource } from '../file-source.js';
import { coreOf } from '../layers/core-of.js';
import type { ReadSupervisor } from '../layers/supervisor.js';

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
