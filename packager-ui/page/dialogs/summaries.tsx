import type { VNode } from 'preact';
import type { BuildSummary, CallResult } from '../../server/protocol.js';
import { openPath } from '../change-work.js';
import { guarded, request } from '../requests.js';
import { Button } from '../controls/button.js';
import { Icon } from '../controls/icon.js';
import { Notes } from '../controls/notes.js';
import { formatSize } from '../../format-size.js';
import { baseName, count, percent } from '../wording.js';
import { Dialog, ask } from './dialog.js';

function Success({ text }: { text: string }): VNode {
  return (
    <p class="success">
      <Icon name="check" />
      {text}
    </p>
  );
}

function WhatToUpload({ output, parts, newParts = [], upload }: BuildSummary): VNode | null {
  if (!upload || (!parts && upload.deletedParts === 0)) return null;
  const order =
    newParts.length > 0
      ? `Upload the ${count(newParts.length, 'new part')} first, and then`
      : 'None is new, so upload only';
  const sentences = [
    parts && `Its contents lie beside it in ${count(parts.length, 'part')}. ${order} “${baseName(output)}”.`,
    parts &&
      `With the versions that are kept, the host holds ${formatSize(upload.size)} in ${count(upload.files, 'file')}.`,
    upload.deletedParts > 0 &&
      `Deleted ${count(upload.deletedParts, 'old part')}, which the host no longer needs either.`,
  ];
  return <p>{sentences.filter(Boolean).join(' ')}</p>;
}

export function showBuild(title: string, summary: BuildSummary, milliseconds: number): void {
  const { output, files, size, storedSize, duplicates, reused, encrypted, deleted, warnings } = summary;
  const figures = {
    Files: files.toLocaleString('en'),
    Before: formatSize(size),
    Archive: formatSize(storedSize),
    Ratio: percent(storedSize, size),
  };
  const remarks = [
    `It took ${(milliseconds / 1000).toFixed(1)} seconds.`,
    deleted && `It deletes ${count(deleted, 'file')}.`,
    encrypted && 'Names and contents are encrypted.',
    summary.release !== undefined && `It is release ${summary.release}.`,
    summary.signed && 'It is signed.',
    reused > 0 && `Reused ${count(reused, 'unchanged file')}.`,
    duplicates > 0 && `${count(duplicates, 'duplicate')} took no room.`,
  ];
  void ask((close) => {
    const next = summary.listable && (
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
        <WhatToUpload {...summary} />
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

function showVerification(result: CallResult<'verify'>): void {
  const { name, scope, files, size, unchecked, problems, isDamaged } = result;
  const clean = unchecked > 0 ? 'All files can be read' : 'No problems found';
  const title = problems.length === 0 ? clean : `${count(problems.length, 'problem')} found`;
  const read = `Read ${count(files, 'file')} (${formatSize(size)}) of “${name}”.`;
  const which =
    unchecked === files
      ? 'These files have'
      : `${unchecked.toLocaleString('en')} of them ${unchecked === 1 ? 'has' : 'have'}`;
  void ask((close) => (
    <Dialog title={title} dismiss="Done" close={close}>
      {problems.length === 0 ? <Success text={read} /> : <p>{read}</p>}
      {scope && <p class="muted">{scope}</p>}
      {unchecked > 0 && <p class="muted">{which} no checksums, so a changed byte would go unnoticed.</p>}
      <Notes messages={problems} />
      {isDamaged && <p>Build or download the archive again, or restore a backup.</p>}
    </Dialog>
  ));
}

export const verify = guarded(async (path?: string) => {
  const result = await request('verify', { path }, 'Verifying');
  if (result) showVerification(result);
});
