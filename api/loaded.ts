import { explain } from '../lib/errors.js';

/** For code that is loaded on first use. That can fail, as when no descriptors are left or the host is out of reach. */
export function loaded<Module>(loading: Promise<Module>): Promise<Module> {
  return loading.catch((error) =>
    Promise.reject(explain(error, 'Cannot load the code of jade-vfs for this call')),
  );
}
