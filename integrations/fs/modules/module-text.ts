// One file as a module: which files it imports, and its text with those imports pointed elsewhere.
import type { ImportSpecifier } from 'es-module-lexer';
import type { ModuleHost } from './module-host.js';
import { type ModulePlace, findSyntaxFault, moduleFault } from './syntax-fault.js';

/** What the lexer's `d` is for a static import and for `import.meta`. For `import()` it is the place of the bracket. */
const STATIC = -1;
const META = -2;

/** Whether a specifier names a file of the source. Packages and URLs are left to the platform. */
export const isInSource = (specifier: string): boolean => /^(\.\.?\/|\/(?!\/))/.test(specifier);

const isJson = (path: string): boolean => /\.json$/i.test(path);

/** What a module's text is given, in place of what its own URL would tell it. */
export interface Surroundings {
  /** For `import.meta.url`. */
  url: string;
  /** An expression for a function that takes the module's own `import()`, and then the arguments of a call to that. */
  importer: string;
  /** Where a specifier of `specifiers` leads. */
  targetOf(specifier: string): { url: string; path: string };
  /** The URL for a name that the game has mapped to an object of its own. */
  mappedUrlOf(name: string): string | undefined;
}

export class ModuleText {
  private constructor(
    readonly text: string,
    readonly code: string,
    private readonly imports: readonly ImportSpecifier[],
  ) {}

  /** A JSON file becomes a module whose default export it is. */
  static async parse(host: ModuleHost, place: ModulePlace, text: string): Promise<ModuleText> {
    const lex = await host.lexer();
    try {
      if (!isJson(place.path)) return new ModuleText(text, text, lex(text)[0]);
      JSON.parse(text);
      return new ModuleText(text, `export default JSON.parse(${JSON.stringify(text)});`, []);
    } catch (cause) {
      if (isJson(place.path)) throw moduleFault(place, `it is not JSON. ${(cause as Error).message}`, cause);
      throw (
        (await findSyntaxFault(place, text)) ?? moduleFault(place, 'its imports cannot be made out.', cause)
      );
    }
  }

  /** Its static imports of files in the source. */
  get specifiers(): string[] {
    return this.imports.flatMap(({ n, d }) => (d === STATIC && isInSource(n!) ? n! : []));
  }

  /** Every line keeps its number. */
  rewritten({ url, importer, targetOf, mappedUrlOf }: Surroundings): string {
    const { code } = this;
    let [result, done] = ['', 0];
    const replace = (start: number, end: number, text: string): void => {
      result += code.slice(done, start) + text + code.slice(start, end).replace(/[^\n]/g, '');
      done = end;
    };
    for (const { n: specifier, d: kind, s: start, e: end, ss: statementStart, se: statementEnd } of this
      .imports) {
      if (kind === META) {
        replace(start, end, `Object.assign(import.meta, { url: ${JSON.stringify(url)} })`);
      } else if (kind !== STATIC) {
        replace(statementStart, kind + 1, `${importer}((name, options) => import(name, options), `);
      } else if (isInSource(specifier!)) {
        const target = targetOf(specifier!);
        // JSON arrives as JavaScript, so `with { type: 'json' }` must go.
        replace(start - 1, isJson(target.path) ? statementEnd : end + 1, JSON.stringify(target.url));
      } else if (mappedUrlOf(specifier!)) {
        replace(start - 1, end + 1, JSON.stringify(mappedUrlOf(specifier!)));
      }
    }
    return result + code.slice(done);
  }
}
