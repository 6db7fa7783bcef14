import type { VNode } from 'preact';
import type { BuildSummary, CallResult } from '../../server/protocol.js';
import { openPath } from '../changes.js';
import { guarded, request } from '../requests.js';
import { Button } from '../controls/button.js';
import { Icon } from '../controls/icon.js';
import { Notes } from '../controls/notes.js';
import { formatSize } from '../../format-size.js';
import { count, percent } from '../wording.js';
import { Dialog, ask } from './dialog.js';

function Success({ text }: { text: string }): VNode {
  return (
    <p class="success">
      <Icon name="check" />
      {text}
    </p>
  );
}

export function showBuild(title: string, summary: BuildSummary, milliseconds: number): void {
  const { output, files, size, storedSize, duplicates, reused, encrypted, warnings } = summary;
  const figures = {
    Files: files.toLocaleString('en'),
    Before: formatSize(size),
    Archive: formatSize(storedSize),
    Ratio: percent(storedSize, size),
  };
  const remarks = [
    `It took ${(milliseconds / 1000).toFixed(1)} seconds.`,
    encrypted && 'Names and contents are encrypted.',
    reused > 0 && `Reused ${count(reused, 'unchanged file')}.`,
    duplicates > 0 && `${count(duplicates, 'duplicate')} took no room.`,
  ];
  void ask((close) => {
    const next = (
      <>
        <Button label="Verify it" icon="verify" onClick={() => verify(output)} />
        <Button label="Open it" icon="archive" onClick={() => [close(), openPath(output)]} />
      </>
    );
    return (
      <Dialog title={title} dismiss="Done" close={close} extra={next}>
        <Success text={output} />
        <dl class="figures">
          {Object.entries(figures).map(([label, value]) => (
            <div>
              <dt>{label}</dt>
              <dd>{value}</dd>
            </div>
          ))}
        </dl>
        <p class="muted">{remarks.filter(Boolean).join(' ')}</p>
        <Notes messages={warnings} />
      </Dialog>
    );
  });
}

export function showExtraction(folder: string, { files, size, warnings }: CallResult<'extract'>): void {
  void ask((close) => (
    <Dialog title="Extracted" dismiss="Done" close={close}>
      <Success text={`${count(files, 'file')} (${formatSize(size)}) in ${folder}`} />
      <Notes messages={warnings} />
    </Dialog>
  ));
}

function showVerification({ name, files, size, problems }: CallResult<'verify'>): void {
  const title = problems.length === 0 ? 'No problems found' : `${count(problems.length, 'problem')} found`;
  void ask((close) => (
    <Dialog title={title} dismiss="Done" close={close}>
      {problems.length === 0 && (
        <Success text={`Read ${count(files, 'file')} (${formatSize(size)}) of “${name}” without a fault.`} />
      )}
      <Notes messages={problems} />
    </Dialog>
  ));
}

export const verify = guarded(async (path?: string) => {
  const result = await request('verify', { path }, 'Verifying');
  if (result) showVerification(result);
});
