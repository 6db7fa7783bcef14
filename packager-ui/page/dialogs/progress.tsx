import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { Progress } from '../../../index.js';
import type { CallOptions } from '../api.js';
import { update } from '../store.js';
import { formatSize } from '../../format-size.js';
import { Dialog, ask } from './dialog.js';

/** A job that is over sooner shows no dialog. */
const PATIENCE_MS = 150;

function ProgressDialog({
  title,
  options,
  cancel,
}: {
  title: string;
  options: CallOptions;
  cancel(): void;
}): VNode {
  const [progress, setProgress] = useState<Progress>();
  options.onProgress = setProgress;
  return (
    <Dialog title={`${title}…`} close={cancel}>
      {progress?.total ? (
        <progress aria-label={title} value={progress.loaded} max={progress.total} />
      ) : (
        <progress aria-label={title} />
      )}
      <p class="spread muted">
        <span class="clip">{progress?.path ?? 'Getting ready'}</span>
        <span class="number">
          {progress && `${formatSize(progress.loaded)} of ${formatSize(progress.total)}`}
        </span>
      </p>
    </Dialog>
  );
}

/** Runs a job under a progress bar. Gives `undefined` if the user cancels it. */
export async function withProgress<T>(
  title: string,
  job: (options: CallOptions) => Promise<T>,
): Promise<T | undefined> {
  const controller = new AbortController();
  const { signal } = controller;
  const shown: CallOptions = {};
  let finish = (): void => {};
  const showDialog = (): unknown =>
    ask((close) => {
      finish = close;
      return <ProgressDialog title={title} options={shown} cancel={() => controller.abort()} />;
    });
  const timer = setTimeout(showDialog, PATIENCE_MS);
  try {
    return await job({ signal, onProgress: (progress) => shown.onProgress?.(progress) });
  } catch (error) {
    if (!signal.aborted) throw error;
    update({ toast: { text: `${title} was cancelled.` } });
    return undefined;
  } finally {
    clearTimeout(timer);
    finish();
    controller.abort();
  }
}
