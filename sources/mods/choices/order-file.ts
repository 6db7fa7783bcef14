import { encodeText } from '../../../lib/bytes/bytes.js';
import { toText, unicodeFormOf } from '../../../lib/bytes/text.js';
import { VfsError, codeOf, explain, quote } from '../../../lib/errors.js';
import { type Limits, enforceLimit } from '../../../lib/limits.js';
import { fold } from '../../../lib/paths/fold.js';
import type { ModFolder } from '../folders/mod-folder.js';
import type { Choice } from './arrangement.js';
import { parseLoadOrder, rewriteLoadOrder } from './load-order.js';
import type { ModIndex } from './mod-index.js';

/** Unless the option `loadOrder` says otherwise. */
export const LOAD_ORDER_FILE = 'load-order.txt';

/** The file that keeps the load order. It need not exist. */
export class OrderFile {
  constructor(
    readonly folder: ModFolder,
    readonly name: string,
    private readonly limits: Limits,
  ) {}

  get path(): string {
    return this.folder.pathOf(this.name);
  }

  async text(): Promise<string> {
    return toText(await this.#bytes());
  }

  async choices(index: ModIndex): Promise<Choice[]> {
    return parseLoadOrder(await this.text(), index).choices;
  }

  /**
   * Replaces the file atomically with what `change` makes of the choices that are in it now, so that another process's
   * save is not lost. Gives the new choices.
   */
  async edit(index: ModIndex, change: (saved: Choice[]) => readonly Choice[]): Promise<Choice[]> {
    const rewrite = async (): Promise<Choice[]> => {
      const bytes = await this.#bytes();
      const old = toText(bytes);
      const end = old.includes('\r\n') ? '\r\n' : '\n';
      const lines = rewriteLoadOrder(old, index, change(parseLoadOrder(old, index).choices));
      const text = lines.map((line) => line + end).join('');
      const saved = encodeText((unicodeFormOf(bytes) ? '\ufeff' : '') + text);
      // The next start would refuse it.
      enforceLimit(this.limits, 'loadOrderSize', saved.length);
      await this.folder.write(this.name, saved);
      return parseLoadOrder(text, index).choices;
    };
    return this.folder.locked(this.name, rewrite).catch((error) => {
      throw explain(error, `Cannot save the load order ${quote(this.path)}`, { path: this.path });
    });
  }

  /** Of the files beside it that were meant as it. Windows hides `.txt`, so people type it a second time. */
  warnOfMisnamed(wasRead: boolean): string[] {
    const keyOf = (name: string): string => fold(name).replace(/[-_ ]/g, '');
    const keys = [keyOf(this.name), `${keyOf(this.name)}.txt`];
    let names: string[];
    try {
      names = this.folder.names().filter((name) => keys.includes(keyOf(name)));
    } catch {
      // The order needs no folder that can be listed.
      return [];
    }
    // Where case is ignored, the file is read under any spelling.
    const isExact = names.includes(this.name) || !wasRead;
    const spelling = isExact ? this.name : names.find((name) => fold(name) === fold(this.name));
    return names
      .filter((name) => name !== spelling)
      .map((name) => `${quote(name)} is not read: the load order must be named ${quote(this.name)}.`);
  }

  async #bytes(): Promise<Uint8Array> {
    try {
      return await this.folder.read(this.name, (size) => enforceLimit(this.limits, 'loadOrderSize', size));
    } catch (error) {
      const advice = 'It is a folder, and must be a text file. Remove or rename the folder.';
      const cause = codeOf(error) === 'EISDIR' ? new VfsError('EISDIR', advice) : error;
      throw explain(cause, `Cannot read the load order ${quote(this.path)}`, { path: this.path });
    }
  }
}
