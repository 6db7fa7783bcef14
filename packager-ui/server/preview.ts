import type { IncomingMessage, ServerResponse } from 'node:http';
import { sendFile } from '../../serving/local/local-server.js';
import { type FileSource, createRequestHandler } from '../../index.js';

/**
 * Sends a file of the work. Browsers tell images and sounds by their content, except SVG, which is the one type that
 * is named. Opened as a page, it is a download, and its policy lets nothing run or load.
 */
export function sendPreview(
  source: FileSource,
  path: string,
  request: IncomingMessage,
  response: ServerResponse,
): Promise<void> {
  const headers = {
    'Content-Type': /\.svg$/i.test(path) ? 'image/svg+xml' : 'application/octet-stream',
    'Content-Disposition': 'attachment',
    'Content-Security-Policy': "sandbox; default-src 'none'; style-src 'unsafe-inline'; img-src data:",
    'Cache-Control': 'no-store',
  };
  const url = `http://localhost/${encodeURIComponent(`/${path}`)}`;
  return sendFile(createRequestHandler(source, { headers }), url, request, response);
}
