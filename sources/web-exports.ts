export type { HttpOptions } from './http/http-options.js';
