import type { VNode } from 'preact';
import { Button, RemoveButton } from '../controls/button.js';

interface Props<Member> {
  list: readonly Member[];
  index: number;
  name: string;
  set(list: Member[]): unknown;
}

/** The buttons that move one member of a list, or remove it. */
export function Reorder<Member>({ list, index, name, set }: Props<Member>): VNode {
  const without = list.toSpliced(index, 1);
  const moveTo = async (place: number): Promise<void> => {
    const members = document.activeElement?.closest('li')?.parentElement?.children;
    await set(without.toSpliced(place, 0, list[index]));
    // The focus goes along, so that the same key moves the same member again.
    requestAnimationFrame(() => {
      const buttons = [
        ...(members?.[place]?.querySelectorAll<HTMLElement>('[aria-label^="Move "]:enabled') ?? []),
      ];
      buttons.at(place < index ? 0 : -1)?.focus();
    });
  };
  return (
    <>
      <Button
        label={`Move ${name} up`}
        icon="up"
        look="icon"
        disabled={index === 0}
        onClick={() => moveTo(index - 1)}
      />
      <Button
        label={`Move ${name} down`}
        icon="down"
        look="icon"
        disabled={index === without.length}
        onClick={() => moveTo(index + 1)}
      />
      <RemoveButton label={`Remove ${name}`} remove={() => set(without)} />
    </>
  );
}
