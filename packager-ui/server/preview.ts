import type { IncomingMessage, ServerResponse } from 'node:http';
import { sendFile } from '../../serving/local/local-server.js';
import { type OpenProject, type VfsError, createRequestHandler, openProject } from '../../index.js';
import { plainly } from './verifying.js';
import type { Work } from './work.js';

/**
 * Sends a file of the work. Browsers tell images and sounds by their content, except SVG, which is the one type that
 * is named. Opened as a page, it is a download, and its policy lets nothing run or load.
 */
function sendFrom(
  open: OpenProject,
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
  let failure: VfsError | undefined;
  const handle = createRequestHandler(open.source, {
    headers,
    onError: (error) => (failure = error as VfsError),
  });
  const handlePlainly = async (request: Request): Promise<Response> => {
    const answer = await handle(request);
    if (!failure) return answer;
    const { code, message } = failure;
    return new Response(plainly({ code, message, path, source: open.originOf(path)?.source.name }), answer);
  };
  return sendFile(handlePlainly, url, request, response);
}

/** Importers take their sources out of the project, so one of those is read from the project without its rules. */
export function sendPreview(
  work: Work,
  path: string,
  request: IncomingMessage,
  response: ServerResponse,
): Promise<void> {
  const { catalogue, inputs } = work;
  return work.reading(async (open) => {
    if (!catalogue.sources.has(path)) return sendFrom(open, path, request, response);
    const plain = await openProject(
      { version: 1, inputs: open.project.inputs, edits: open.project.edits },
      { openInput: (input) => inputs.get(input, undefined), lenient: true },
    );
    return sendFrom(plain, path, request, response).finally(() => plain.source.close());
  });
}
