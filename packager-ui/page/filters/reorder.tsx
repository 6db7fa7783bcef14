import type { VNode } from 'preact';
import { Button } from '../controls/button.js';

interface Props<Member> {
  list: readonly Member[];
  index: number;
  name: string;
  set(list: Member[]): unknown;
}

/** The buttons that move one member of a list, or remove it. */
export function Reorder<Member>({ list, index, name, set }: Props<Member>): VNode {
  const without = list.toSpliced(index, 1);
  const moveTo = (place: number): unknown => set(without.toSpliced(place, 0, list[index]));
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
      <Button label={`Remove ${name}`} icon="close" look="icon" onClick={() => set(without)} />
    </>
  );
}
