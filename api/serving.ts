// A source behind URLs and web streams, for code that knows only those.

export { toReadableStream } from '../lib/streams/readable-stream.js';
export { type ObjectUrlOptions, type ObjectUrls, createObjectUrls } from '../serving/object-urls.js';
export { type RequestHandlerOptions, createRequestHandler } from '../serving/request-handler.js';
export {
  type ServeThroughWorkerOptions,
  type ServedSource,
  serveThroughWorker,
} from '../serving/worker/serve-through-worker.js';
