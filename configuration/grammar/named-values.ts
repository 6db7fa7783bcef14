import { runtime } from '#runtime';
import { VfsError, quote } from '../../lib/errors.js';
import { nearestName, suggestNames } from '../../lib/paths/nearest-name.js';
import type { Secret } from '../../lib/secret.js';
import { type Position, mistake } from './position.js';

/** What a configuration may refer to by name. */
export interface ValueOptions {
  /** The values of the names that `Secret` attributes give. The environment is asked after these. */
  secrets?: Record<string, Secret | undefined>;
  /** Serves every source and filter that has no secret otherwise. */
  secret?: Secret;
  /** The values of `${NAME}`. They win over the built-in `USER_DATA`. */
  variables?: Record<string, string | undefined>;
}

const givenIn = <T>(record: Record<string, T | undefined> = {}): [string, T][] =>
  Object.entries(record).filter((entry): entry is [string, T] => entry[1] !== undefined);

/** The variables and secrets of one configuration. A remote one learns nothing about this machine. */
export class NamedValues {
  private readonly variables: Map<string, string>;
  private readonly secrets: Map<string, Secret>;
  private readonly fallback: Secret | undefined;

  constructor(
    { variables, secrets, secret }: ValueOptions,
    private readonly isRemote: boolean,
  ) {
    const builtIn = { USER_DATA: isRemote ? undefined : runtime.userDataFolder() };
    this.variables = new Map([...givenIn(builtIn), ...givenIn(variables)]);
    this.secrets = new Map(givenIn(secrets));
    this.fallback = secret;
  }

  /** Fills in `${NAME}` and `${env:NAME}`, and does not look into their values. `$${` is a plain `${`. */
  substitute(text: string, at: Position): string {
    return text.replace(/\$\$\{|\$\{([^}]*)(\}?)/g, (_, inside: string | undefined, end: string) => {
      if (inside === undefined) return '${';
      if (!end) throw mistake(at, `The "\${" in ${quote(text)} has no "}". A plain "\${" is written "$\${".`);
      const name = inside.trim();
      return /^env:/i.test(name) ? this.environment(name.slice(4).trim(), at) : this.variable(name, at);
    });
  }

  /** The secret of this name, or the one that serves where no name is given or the name has no value. */
  secret(name: string | undefined): Secret | undefined {
    if (name === undefined) return this.fallback;
    // A build server gives a secret that is not set as empty text.
    const inEnvironment = this.isRemote ? undefined : runtime.environmentVariable(name) || undefined;
    return this.secrets.get(name) ?? inEnvironment ?? this.fallback;
  }

  /** The error for a name for which `secret` has nothing. */
  missingSecret(name: string): VfsError {
    const nearest = nearestName(name, this.secrets.keys());
    const hint = nearest === undefined ? '' : ` Did you mean ${quote(nearest)}?`;
    const places = `the "secrets" option${this.isRemote ? '' : ' or as an environment variable'}`;
    return new VfsError(
      'ERR_VFS_SECRET',
      `The secret ${quote(name)} is not set.${hint} Give it in ${places}.`,
    );
  }

  private variable(name: string, at: Position): string {
    const value = this.variables.get(name);
    if (value !== undefined) return String(value);
    const known = this.variables.size > 0 ? ` ${suggestNames(name, [...this.variables.keys()])}` : '';
    const advice =
      this.isRemote && name === 'USER_DATA'
        ? 'A configuration at a URL has no such folder. Mark the source with Platform="node".'
        : `Give it in the "variables" option${this.isRemote ? '' : ', or write ${env:NAME} for the environment'}.`;
    throw mistake(at, `The variable ${quote(name)} is not set.${known} ${advice}`);
  }

  private environment(name: string, at: Position): string {
    if (this.isRemote) {
      throw mistake(
        at,
        `A configuration at a URL cannot read the environment. Make ${quote(name)} a variable.`,
      );
    }
    const value = runtime.environmentVariable(name);
    if (value === undefined) throw mistake(at, `The environment variable ${quote(name)} is not set.`);
    return value;
  }
}
