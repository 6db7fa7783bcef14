import type { FileSource } from '../../lib/file-source.js';
import { formatPath } from '../../lib/paths/path.js';
import type { StoredEntry } from '../../lib/services/stored-entry.js';
import type { Warning } from '../../lib/source-values.js';
import type { Item } from '../input/inventory.js';
import { Inspection, type InspectionOptions } from './inspection.js';
import type { LayerChoice } from './own-state.js';
import type { PrivateFiles } from './private-files.js';
import { type RuleOptions, ruleFor } from './rule.js';
import { type Objection, type Withheld, warningOf } from './withheld.js';

type Options = RuleOptions & InspectionOptions;

/** The rule for what ships, applied to the items of one build. It is asked for layers, then names, then contents. */
export class Shipment {
  readonly withheld: Withheld[] = [];
  readonly shipsLayer: LayerChoice['ships'];
  readonly #rule: PrivateFiles;

  /** All that a holder has ships if `isExempt` says so. */
  constructor(
    source: FileSource,
    private readonly options: Options,
    private readonly warn: (warning: Warning) => void,
    private readonly isExempt: (holder: FileSource) => boolean = () => false,
  ) {
    const { files, ships, withheld } = ruleFor(source, options);
    this.#rule = files;
    this.shipsLayer = ships;
    for (const layer of withheld) this.#note(layer);
  }

  /** A deletion mark always ships, so that a patch can take a private file away. */
  shipsName(entry: StoredEntry): boolean {
    if (entry.type === 'deleted' || this.isExempt(entry.holder)) return true;
    const objection = this.#rule.byName(entry.path);
    if (objection) this.#withhold(entry, objection);
    return !objection;
  }

  /** The items without those whose contents are private. With `isBuild`, it fails for what no build may hold. */
  async sift(items: readonly Item[], isBuild: boolean): Promise<Item[]> {
    const { signal } = this.options;
    const judged = items.filter(({ stored }) => !this.isExempt(stored.holder));
    const inspection = await Inspection.of(judged, this.#rule, isBuild ? this.options : { signal });
    if (isBuild) inspection.assertFit();
    return items.filter((item) => {
      const objection = inspection.objections.get(item);
      if (objection) this.#withhold(item.stored, objection);
      return !objection;
    });
  }

  /** For the result of a call. */
  get summary(): { withheld?: Withheld[] } {
    return this.withheld.length > 0 ? { withheld: this.withheld } : {};
  }

  #withhold({ path, holder }: StoredEntry, objection: Objection): void {
    this.#note({ ...objection, path: formatPath(path), source: holder.name });
  }

  #note(withheld: Withheld): void {
    this.withheld.push(withheld);
    this.warn(warningOf(withheld));
  }
}
