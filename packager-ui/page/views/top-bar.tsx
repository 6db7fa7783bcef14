import type { VNode } from 'preact';
import { build, extract, open, save, travel } from '../actions.js';
import { openPath } from '../change-work.js';
import { Button } from '../controls/button.js';
import { Icon } from '../controls/icon.js';
import { verify } from '../dialogs/summaries.js';
import { switchTheme } from '../remembering.js';
import { type Tab, state, update } from '../store.js';
import { formatSize } from '../../format-size.js';
import { count } from '../wording.js';
import { LeftOutChip } from './left-out.js';

export function TopBar(): VNode {
  const { work } = state;
  const disabled = !!work?.readOnly;
  return (
    <header class="top-bar">
      <Icon name="gem" />
      <h1 class="clip" title={work?.projectFile ?? work?.location}>
        {work?.name ?? 'Storage Packager'}
      </h1>
      {work?.unsaved && <span class="chip chip-warning">Unsaved</span>}
      <span class="grow" />
      {work && (
        <>
          <Button
            label="New"
            icon="other"
            look="quiet"
            hint="Start an empty archive"
            onClick={() => openPath()}
          />
          <Button label="Open" icon="folder" look="quiet" hint="Open (Ctrl+O)" onClick={open} />
          <Button
            label="Save project"
            icon="save"
            look="quiet"
            hint="Keep your edits and filters (Ctrl+S)"
            disabled={disabled}
            onClick={() => save(false)}
          />
          {work.projectFile && <Button label="Save as" look="quiet" onClick={() => save(true)} />}
          <span class="divider" />
          <Button
            label="Undo"
            icon="undo"
            look="icon"
            hint={`Undo (Ctrl+Z)\n${work.undo ?? ''}`}
            disabled={!work.undo}
            onClick={() => travel('undo')}
          />
          <Button
            label="Redo"
            icon="redo"
            look="icon"
            hint={`Redo (Ctrl+Y)\n${work.redo ?? ''}`}
            disabled={!work.redo}
            onClick={() => travel('redo')}
          />
          <span class="divider" />
          <Button
            label="Extract all"
            icon="extract"
            look="quiet"
            hint="Copy every file to your disk"
            onClick={() => extract()}
          />
          <Button
            label="Verify"
            icon="verify"
            look="quiet"
            hint="Read every file and check it for damage"
            onClick={() => verify()}
          />
          <Button
            label={work.archive && work.settings.output === work.location ? 'Save archive…' : 'Build…'}
            icon="archive"
            look="primary"
            hint="Write the archive (Ctrl+B)"
            disabled={disabled}
            onClick={build}
          />
        </>
      )}
      <Button label="Switch between light and dark" icon="theme" look="icon" onClick={switchTheme} />
    </header>
  );
}

export function Tabs(): VNode {
  const { work, tree } = state;
  const { archive, hasLayers } = work!;
  const tabs: Tab[] = [
    'Files',
    'Import',
    'Filters',
    'Space',
    ...(hasLayers ? (['Layers'] as const) : []),
    'Compare',
    'Live',
  ];
  const onKeyDown = (event: KeyboardEvent): void => {
    const step = { ArrowRight: 1, ArrowLeft: -1 }[event.key];
    if (!step) return;
    const index = (tabs.indexOf(state.tab) + step + tabs.length) % tabs.length;
    update({ tab: tabs[index] });
    ((event.currentTarget as HTMLElement).children[index] as HTMLElement).focus();
  };
  return (
    <div class="tabs">
      <div role="tablist" aria-label="Views" onKeyDown={onKeyDown}>
        {tabs.map((tab) => (
          <button
            type="button"
            role="tab"
            aria-selected={tab === state.tab}
            tabIndex={tab === state.tab ? 0 : -1}
            onClick={() => update({ tab })}
          >
            {tab}
          </button>
        ))}
      </div>
      <span class="grow" />
      {work!.isHolding && <span class="chip chip-warning">The game’s reads are held</span>}
      <LeftOutChip />
      {archive?.encrypted && (
        <span class="chip">
          <Icon name="lock" />
          Encrypted
        </span>
      )}
      {archive && (
        <span class="chip">{`${archive.format} ${archive.baseId ? 'patch' : 'archive'}, ${formatSize(archive.size)}`}</span>
      )}
      <span class="muted number">{`${count(tree.root.files, 'file')}, ${formatSize(tree.root.size)}`}</span>
    </div>
  );
}
