import { VfsError, printable } from '../index.js';
import { equalBytes, messageOf } from '../lib/services/conformance.js';

const EXAMPLES_SHOWN = 3;

/** Ends a check unless the condition holds. `observed` says what happened instead. */
export function demand(condition: unknown, observed: string): asserts condition {
  if (!condition) throw new Error(observed);
}

/** Ends a check unless `what` gave these bytes. */
export function demandBytes(actual: Uint8Array, expected: Uint8Array, what: string): void {
  demand(ArrayBuffer.isView(actual), `${what} gave no Uint8Array`);
  demand(actual.length === expected.length, `${what} gave ${actual.length} bytes, not ${expected.length}`);
  if (equalBytes(actual, expected)) return;
  throw new Error(`${what} gave a wrong byte at ${actual.findIndex((byte, at) => byte !== expected[at])}`);
}

/** The rules that one source or filter breaks, each with the cases that show it. */
export class Findings {
  private readonly casesByRule = new Map<string, Set<string>>();
  private firstError: unknown;

  /** The result of `test`. If it throws, the rule counts as broken for `subject`, and checking goes on. */
  async check<T>(rule: string, subject: string, test: () => Promise<T> | T): Promise<T | undefined> {
    try {
      return await test();
    } catch (error) {
      this.firstError ??= error;
      const cases = this.casesByRule.get(rule) ?? new Set();
      this.casesByRule.set(rule, cases.add(`${subject}: ${printable(messageOf(error))}`));
      return undefined;
    }
  }

  /** Throws one error that lists every broken rule, if there is any. */
  conclude(what: string): void {
    const count = this.casesByRule.size;
    if (count === 0) return;
    const lines = [...this.casesByRule].flatMap(([rule, cases]) => [
      `- ${rule}.`,
      ...[...cases].slice(0, EXAMPLES_SHOWN).map((text) => `    ${text}`),
      ...(cases.size > EXAMPLES_SHOWN ? [`    and ${cases.size - EXAMPLES_SHOWN} more`] : []),
    ]);
    const heading = `${what} breaks ${count} ${count === 1 ? 'rule' : 'rules'}:`;
    throw new VfsError('ERR_VFS_CONFORMANCE', [heading, ...lines].join('\n'), { cause: this.firstError });
  }
}
