// A source behind URLs, for code that knows only those.

export { type ObjectUrlOptions, type ObjectUrls, createObjectUrls } from '../serving/object-urls.js';
export { type RequestHandlerOptions, createRequestHandler } from '../serving/request-handler.js';
export {
  type ServeThroughWorkerOptions,
  type ServedSource,
  serveThroughWorker,
} from '../serving/worker/serve-through-worker.js';
