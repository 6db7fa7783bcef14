import type { IncomingHttpHeaders } from 'node:http';
import { isLoopback } from '../../serving/local/local-server.js';

const parse = (url: string): URL | undefined => (URL.canParse(url) ? new URL(url) : undefined);

/** Why a request is refused, or the headers that let its page read the answer. */
export type Access = { refusal: string } | { headers: Record<string, string> };

/**
 * Any site that the developer has open can send requests to loopback, so only pages on this machine, and the origins
 * that were named, may read.
 */
export function accessFor(request: IncomingHttpHeaders, allowedOrigins: readonly string[]): Access {
  const isTrusted = (address: string): boolean => {
    const url = parse(address);
    if (!url) return false;
    const isLocal = /^https?:$/.test(url.protocol) && isLoopback(url.host);
    return isLocal || allowedOrigins.includes(`${url.protocol}//${url.host}`);
  };
  const { host, origin, referer = '' } = request;
  if (!isLoopback(host)) return { refusal: 'The server answers only to localhost and 127.0.0.1.' };
  if (origin !== undefined && !isTrusted(origin))
    return {
      refusal: `A page of ${origin} may not read these files. If it is yours, name it with --allow-origin.`,
    };
  return {
    headers: {
      Vary: 'Origin, Referer',
      // <script>, <img> and <audio> send no Origin, and would hand a foreign page what they load.
      'Cross-Origin-Resource-Policy': isTrusted(referer) ? 'cross-origin' : 'same-origin',
      ...(origin && {
        'Access-Control-Allow-Origin': origin,
        'Access-Control-Allow-Headers': request['access-control-request-headers'] ?? 'Range',
        'Access-Control-Expose-Headers': 'Content-Range, ETag',
      }),
    },
  };
}
