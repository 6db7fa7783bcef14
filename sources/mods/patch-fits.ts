import type { FileSource } from '../../lib/file-source.js';
import { familyOf } from '../../lib/services/source-facts.js';
import { checkLayers } from '../patches/check-patches.js';
import { lineageOf } from '../patches/lineage.js';
import type { Mod } from './mod.js';
import type { Fault } from './mod-contents.js';
import type { ModsOptions } from './mod-types.js';

/** Which of the patches among the mods do not fit what lies below them. */
export class PatchFits {
  readonly #misfits = new WeakMap<FileSource, Fault>();

  constructor(
    private readonly options: ModsOptions,
    private readonly mods: { has(source: FileSource): boolean; onMisfit(source: FileSource): void },
  ) {}

  /** Why a check has ruled it out, if one has. */
  faultOf({ source }: Mod): Fault | undefined {
    return this.#misfits.get(source!);
  }

  /** Any check that meets one of these patches, a configuration's too, has it left out. */
  excuse(mods: readonly Mod[]): void {
    for (const source of mods.flatMap((mod) => mod.source ?? []))
      lineageOf(source).optional = {
        isRequired: this.options.strict === true,
        isBeside: this.mods.has,
        onMisfit: (error, isIncluded) => {
          this.#misfits.set(source, { code: isIncluded ? 'included' : 'wrong-base', error });
          this.mods.onMisfit(source);
        },
      };
  }

  /** Has each judged again. */
  forget(mods: readonly Mod[]): void {
    for (const { source } of mods) this.#misfits.delete(source!);
  }

  /** Whether there is a patch among them, and a game to check it against. */
  needsCheck(mods: readonly Mod[]): boolean {
    const { game, checkBase = true } = this.options;
    return Boolean(game) && checkBase && mods.some(({ source }) => source && lineageOf(source).baseId);
  }

  /** A patch for another version of the game must never get to delete its files. Takes mods in load order. */
  async check(loaded: readonly Mod[], signal?: AbortSignal): Promise<void> {
    const game = this.options.game!;
    await checkLayers([...loaded.map((mod) => mod.source!).reverse(), game], {
      except: familyOf(game),
      signal,
    });
  }
}
