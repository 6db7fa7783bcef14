// Calls as the user meets them: with the questions that they raise, their progress, and their errors.
import type { CallName, CallRequest, CallResult, Envelope, Failure } from '../server/protocol.js';
import { call } from './api.js';
import { withProgress } from './dialogs/progress.js';
import { askPassword, confirm, showError } from './dialogs/prompts.js';
import { catchUp } from './following.js';
import { state, update } from './store.js';

/** Counts as work in progress, which the page shows. */
async function pending<T>(work: Promise<T>): Promise<T> {
  update({ pendingCalls: state.pendingCalls + 1 });
  return work.finally(() => update({ pendingCalls: state.pendingCalls - 1 }));
}

/** Gives `undefined` if the user backs out. With a `title`, it shows its progress and can be cancelled. */
export async function request<Name extends CallName>(
  name: Name,
  body: CallRequest<Name> & Envelope,
  title?: string,
): Promise<CallResult<Name> | undefined> {
  try {
    return await (title
      ? pending(withProgress(title, (options) => call(name, body, options)))
      : pending(call(name, body)));
  } catch (error) {
    const { code, message, path } = error as Failure;
    if (code === 'LOCKED') {
      const secret = await askPassword(message);
      return secret
        ? request(name, { ...body, secrets: { ...body.secrets, [path!]: secret } }, title)
        : undefined;
    }
    if (code === 'STALE') return catchUp().then(() => void update({ toast: { text: message } }));
    if (code === 'UNIMPORTS') {
      const isSure = await confirm('Stop importing?', message, 'Go on');
      return isSure ? request(name, { ...body, unimport: true } as typeof body, title) : undefined;
    }
    if (code !== 'REPLACES') throw error;
    const [question, action] = ['build', 'patch', 'saveProject', 'keepSettings'].includes(name)
      ? ['Go on?', 'Go on']
      : ['Replace?', 'Replace'];
    return (await confirm(question, message, action))
      ? request(name, { ...body, replace: true } as typeof body, title)
      : undefined;
  }
}

/** Wraps what a control does, so that no failure goes unseen. */
export function guarded<Parameters extends unknown[]>(
  act: (...parameters: Parameters) => Promise<unknown>,
): (...parameters: Parameters) => Promise<void> {
  return (...parameters) => act(...parameters).then(() => {}, showError);
}
