/** How archives at a URL are fetched. */
export interface HttpOptions {
  headers?: Record<string, string>;
}
