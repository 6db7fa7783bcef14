// The state of every installed mod, as a game's screen and its warnings show it.
import { VfsError, explain, messageOf, quote } from '../../lib/errors.js';
import { lineageOf } from '../patches/lineage.js';
import type { Warning } from '../../lib/source-values.js';
import type { Arrangement } from './choices/arrangement.js';
import type { MemoryBudget } from './held-mods.js';
import type { Mod } from './mod.js';
import { type Fault, filesOf } from './mod-contents.js';
import { familyNameOf } from './mod-names.js';
import type { ModInfo, ModReason } from './mod-types.js';
import type { Provided } from './provided.js';
import { resolveMods } from './resolve-mods.js';

const DISABLED: ModReason = { code: 'disabled', message: 'It is disabled.', isFault: false };

/** The mods under one set of choices. Immutable. */
export class ModList {
  /** In load order: the last wins. */
  readonly all: readonly Mod[];
  readonly loaded: readonly Mod[];
  readonly #reasons = new Map<Mod, ModReason>();
  readonly #errors = new Map<Mod, VfsError>();

  constructor(
    readonly arrangement: Arrangement,
    provided: Provided,
    faultOf: (mod: Mod) => Fault | undefined,
    budget?: MemoryBudget,
  ) {
    const { order, disabled } = arrangement;
    for (const mod of order) {
      const fault = faultOf(mod) ?? (disabled.has(mod) ? undefined : budget?.admit(mod));
      const isFault = fault?.code !== 'included';
      if (fault && isFault) this.#errors.set(mod, fault.error);
      if (disabled.has(mod)) this.#reasons.set(mod, DISABLED);
      else if (fault) this.#reasons.set(mod, { code: fault.code, message: messageOf(fault.error), isFault });
    }
    this.all = resolveMods(order, this.#reasons, provided);
    this.loaded = this.all.filter((mod) => !this.#reasons.has(mod));
  }

  /** As a screen shows it. */
  infoOf(mod: Mod): ModInfo {
    const { name, path, wrappedIn, manifest } = mod;
    const [reason, error] = [this.reasonOf(mod), this.errorOf(mod)];
    const extras = Object.entries({ reason, error, wrappedIn, manifest }).filter(([, value]) => value);
    const info = { name, path, enabled: !reason, ...Object.fromEntries(extras) };
    return Object.defineProperty(info, 'files', { get: () => mod.source && filesOf(mod.source, mod) });
  }

  reasonOf(mod: Mod): ModReason | undefined {
    const reason = this.#reasons.get(mod);
    return reason && { ...reason };
  }

  errorOf(mod: Mod): VfsError | undefined {
    const reason = this.#reasons.get(mod);
    if (reason?.isFault && !this.#errors.has(mod)) {
      const message = `The mod ${quote(mod.name)} is left out. ${reason.message}`;
      this.#errors.set(mod, new VfsError('ERR_VFS_MOD', message, { path: mod.path, source: mod.name }));
    }
    return this.#errors.get(mod);
  }

  /** What `strict` fails with. A mod that only follows another one out has no fault of its own. */
  firstFault(): unknown {
    for (const [mod, { code, isFault }] of this.#reasons) {
      if (!isFault || code === 'dependency-left-out') continue;
      const error = this.errorOf(mod);
      return code === 'bad-manifest' || code === 'empty'
        ? explain(error, `The mod ${quote(mod.name)}`)
        : error;
    }
    return undefined;
  }

  /** All that a player should be told. */
  warnings(): Warning[] {
    return [...this.all.flatMap((mod) => this.#warningsFor(mod)), ...this.#twins()];
  }

  #warningsFor(mod: Mod): Warning[] {
    const reason = this.#reasons.get(mod);
    const place = { path: mod.path, source: mod.name };
    const subject = `The mod ${quote(mod.name)}`;
    if (reason === DISABLED) return [];
    if (reason)
      return [{ message: `${subject} is left out. ${reason.message}`, ...place, cause: this.errorOf(mod) }];
    return [...mod.archiveNotes, ...mod.notes].map((note) => ({
      message: note.startsWith('It ') ? subject + note.slice(2) : `${subject}: ${note}`,
      ...place,
    }));
  }

  /** Without manifests, only their names tell that two mods are versions of one. Patches are meant to add up. */
  #twins(): Warning[] {
    const latest = new Map<string, Mod>();
    return this.loaded.flatMap((mod) => {
      const family = familyNameOf(mod);
      const twin = latest.get(family);
      if (family === '' || lineageOf(mod.source!).baseId !== undefined) return [];
      latest.set(family, mod);
      if (!twin || (twin.manifest && mod.manifest)) return [];
      const pair = `${quote(twin.name)} and ${quote(mod.name)}`;
      const message = `${pair} seem to be two versions of one mod, and both are loaded. Remove or disable one.`;
      return { message, path: mod.path, source: mod.name };
    });
  }
}
