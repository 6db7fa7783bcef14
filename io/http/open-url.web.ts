// `#open-url` on the web, where nearly every archive is at a URL, so the code for HTTP is in the first download.
export { openHttpStream as openUrl } from './http-stream.js';
