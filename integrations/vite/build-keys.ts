import { type Secret, VfsError } from '../../index.js';
import { KeyGuard } from './beside-archives.js';

/** The name of the secret that serves where no other is named. */
export const DEFAULT_SECRET = 'JADE_VFS_SECRET';
const SIGNING_KEY = 'JADE_VFS_SIGNING_KEY';

/** A build's secrets by name: those of the option `secrets`, of the environment and of Vite's `.env` files. */
export class Keys {
  /** As text, which a page's code can hold. */
  readonly secrets: Record<string, string> = Object.create(null);

  constructor(
    environment: Record<string, string | undefined>,
    given: Record<string, Secret | undefined> = {},
  ) {
    for (const [name, value] of [...Object.entries(environment), ...Object.entries(given)]) {
      // A build server gives a secret that is not set as empty text.
      if (value)
        this.secrets[name] = typeof value === 'string' ? value : `hex:${Buffer.from(value).toString('hex')}`;
    }
  }

  secret(name: string): string {
    if (name in this.secrets) return this.secrets[name];
    const advice = 'Put it in the environment or in .env.local. "jade-vfs keygen" makes a key.';
    throw new VfsError('ERR_VFS_SECRET', `The secret "${name}" is not set. ${advice}`);
  }

  signingKey(): string {
    if (SIGNING_KEY in this.secrets) return this.secrets[SIGNING_KEY];
    const advice = 'Put it in the environment or in .env.local. "jade-vfs keygen --signing" makes one.';
    throw new VfsError('ERR_VFS_SECRET', `Signing needs ${SIGNING_KEY}, which is not set. ${advice}`);
  }

  /** What keeps signing keys out of a build. A variable that holds no key is reported by what signs with it. */
  get guard(): KeyGuard {
    return new KeyGuard(/ed25519-secret:[\da-f]{64}/i.exec(this.secrets[SIGNING_KEY] ?? '')?.[0]);
  }

  /** Only these, for a page. */
  pick(names: readonly (string | undefined)[]): Record<string, string> {
    const picked = names.flatMap((name) => (name === undefined ? [] : [[name, this.secret(name)]]));
    for (const [name, value] of picked) this.guard.check(`The secret "${name}"`, value);
    return Object.fromEntries(picked);
  }
}
