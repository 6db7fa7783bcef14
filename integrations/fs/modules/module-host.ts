import type { ImportSpecifier } from 'es-module-lexer';

/** How a platform gets module texts to its own loader, which then links and runs them. */
export interface ModuleHost {
  /** Loads the lexer that finds a module's imports. */
  lexer(): Promise<(text: string) => readonly [readonly ImportSpecifier[], ...unknown[]]>;
  /** Makes a module importable, and returns its URL. `alias` is for importers that were defined before it. */
  define(text: string, name: string, alias: string | undefined): string;
  /** A specifier for a module that is not defined yet, as one in a cycle needs. */
  createAlias(name: string): string;
  import(url: string): Promise<unknown>;
}
