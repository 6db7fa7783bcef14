import type { IncomingMessage, ServerResponse } from 'node:http';
import { text } from 'node:stream/consumers';
import type { LiveReport } from '../../engine/live/messages.js';
import { isLoopback, sendText } from '../../serving/local/local-server.js';
import type { LiveSession } from './live-session.js';

const LARGEST_REPORT = 64 * 2 ** 20;

/** One of each thing that a report must have. */
const SAMPLE: LiveReport = {
  ...{ game: '', name: '', dropped: 0, waitingCount: 0, paths: [''], waiting: [''] },
  reads: [['', '', 0, 0, 0]],
  missing: [{ path: '', times: 0 }],
  assets: [{ path: '', holders: 0, dependents: 0 }],
  layers: [{ id: '', name: '', depth: 0, isOn: true }],
};

/** A list of one stands for a list of any length. */
function isLike(sample: unknown, value: unknown): boolean {
  if (typeof sample !== 'object' || typeof value !== 'object') return typeof sample === typeof value;
  if (Array.isArray(sample) && sample.length === 1)
    return Array.isArray(value) && value.every((item) => isLike(sample[0], item));
  return Object.entries(sample!).every(([name, part]) => isLike(part, Object(value)[name]));
}

/** Takes a game's report, and answers with its orders. A page on any port of this machine may send one. */
export async function answerGame(
  live: LiveSession,
  request: IncomingMessage,
  response: ServerResponse,
): Promise<void> {
  const { host, origin, 'content-length': length } = request.headers;
  if (!isLoopback(host) || (origin !== undefined && !isLoopback(origin.replace(/^https?:\/\//, ''))))
    return sendText(response, 403, 'Only a game on this machine can connect.');
  if (origin) response.setHeader('Access-Control-Allow-Origin', origin);
  if (!(Number(length) <= LARGEST_REPORT)) return sendText(response, 413, 'The report is too large.');
  const report = await text(request)
    .then(JSON.parse)
    .catch(() => {});
  if (!isLike(SAMPLE, report))
    return sendText(response, 400, 'That is no report. The game and the Packager need the same jade-vfs.');
  sendText(response, 200, JSON.stringify(live.report(report)));
}
