import type { Progress } from '../../index.js';
import type { CallName, CallRequest, CallResult, Envelope, Failure, Message } from '../server/protocol.js';

export interface CallOptions {
  signal?: AbortSignal;
  onProgress?(progress: Progress): void;
}

const failure = (details: Failure): Error => Object.assign(new Error(details.message), details);

/** Like `fetch`, but every failure is an error that a person can act on. */
export async function send(url: string, init: RequestInit): Promise<Response> {
  const response = await fetch(url, init).catch(() => {
    init.signal?.throwIfAborted();
    throw new Error(
      'The packager has stopped. Run “jade-vfs gui” again, and open the address that it prints.',
    );
  });
  if (response.ok) return response;
  throw new Error(await response.text());
}

/** Makes one call. It rejects with the server's `Failure`. */
export async function call<Name extends CallName>(
  name: Name,
  request: CallRequest<Name> & Envelope,
  { signal, onProgress }: CallOptions = {},
): Promise<CallResult<Name>> {
  const response = await send(`call/${name}`, { method: 'POST', body: JSON.stringify(request) });
  // The answer is still awaited: a build that was complete when the user cancelled must not pass for undone.
  const cancel = (): void =>
    void send(`call/${response.headers.get('Call-Id')}`, { method: 'DELETE' }).catch(() => {});
  if (signal?.aborted) cancel();
  signal?.addEventListener('abort', cancel);
  const reader = response.body!.pipeThrough(new TextDecoderStream()).getReader();
  let unfinished = '';
  for (let piece = await reader.read(); !piece.done; piece = await reader.read()) {
    const lines = piece.value.split('\n');
    lines[0] = unfinished + lines[0];
    unfinished = lines.pop()!;
    for (const line of lines) {
      const message = JSON.parse(line) as Message;
      if (!('progress' in message)) signal?.removeEventListener('abort', cancel);
      if ('failure' in message) throw failure(message.failure);
      if ('result' in message) return message.result as CallResult<Name>;
      onProgress?.(message.progress);
    }
  }
  throw new Error('The packager stopped before it had finished.');
}

/** Where a file of the work is served. `version` keeps a browser from showing an older one. */
export const fileUrl = (path: string, version: number): string =>
  `file?${new URLSearchParams({ path, version: String(version) })}`;
