// The player's choices as plain data, which another machine or a later day can take up.
import { VfsError } from '../../../lib/errors.js';
import type { ModProfile } from '../mod-types.js';
import {
  type Arrangement,
  type Choice,
  type Unsaved,
  arrange,
  choicesOf,
  lastOfEach,
} from './arrangement.js';
import { type ModIndex, keyIn } from './mod-index.js';

/** In the player's order. */
export function profileOf(index: ModIndex, arrangement: Arrangement): ModProfile {
  return choicesOf(index, arrangement).map(({ key, copy, enabled }) => ({
    id: key.replace(/^id:(?!id:|item:)/i, ''),
    enabled,
    ...(copy !== undefined && { copy }),
  }));
}

function choiceIn(entry: ModProfile[number] | undefined, at: number): Choice {
  const { id, enabled = true, copy } = entry ?? {};
  if (typeof id === 'string' && typeof enabled === 'boolean' && typeof (copy ?? '') === 'string')
    return { key: keyIn(id), enabled, copy: copy ?? undefined };
  throw new VfsError(
    'EINVAL',
    `Entry ${at + 1} of the profile is not as in { "id": "hd", "enabled": true }.`,
  );
}

/** The choices that put a profile into effect, and the ids in it that no installed mod has. */
export function readProfile(
  index: ModIndex,
  profile: Readonly<ModProfile>,
): { unsaved: Unsaved; missing: string[] } {
  if (!Array.isArray(profile)) throw new VfsError('EINVAL', 'A profile is a list, as "profile" gives it.');
  const given = Array.from(profile, choiceIn);
  const isHere = (choice: Choice): boolean => index.modsOf(choice).length > 0;
  // Where a copy that was on is not here, another version stands in for it.
  const choices = given.map((choice) =>
    choice.enabled && !isHere(choice) ? { ...choice, copy: undefined } : choice,
  );
  const named = new Set(choices.flatMap((choice) => index.modsOf(choice)));
  const { order, disabled } = arrange(index, choices);
  const here = choicesOf(index, {
    order,
    disabled: new Set([...disabled, ...order.filter((mod) => !named.has(mod))]),
  });
  const absent = choices.filter((choice) => choice.copy === undefined && !isHere(choice));
  return {
    unsaved: { order: lastOfEach(choices), switches: lastOfEach([...absent, ...here]) },
    missing: [
      ...new Set(
        profile.filter((_entry, at) => !isHere({ ...given[at], copy: undefined })).map(({ id }) => id),
      ),
    ],
  };
}
