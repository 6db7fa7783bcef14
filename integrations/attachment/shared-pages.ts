/** One user's claim on a page. Releasing it twice does no harm. */
export interface Claim<Page> {
  page: Page;
  release(): void;
}

/** The pages of atlases that an engine holds. Each is loaded once, and freed with its last sprite. */
export class SharedPages<Page> {
  readonly #pages = new Map<string, { loading: Promise<Page>; users: number }>();

  constructor(private readonly free: (page: Page) => void) {}

  async claim(key: string, load: () => Promise<Page>): Promise<Claim<Page>> {
    const shared = this.#pages.get(key) ?? { loading: load(), users: 0 };
    this.#pages.set(key, shared);
    shared.users++;
    const wasLast = (): boolean => --shared.users === 0 && this.#pages.delete(key);
    try {
      const page = await shared.loading;
      let isHeld = true;
      const release = (): void => {
        if (isHeld && wasLast()) this.free(page);
        isHeld = false;
      };
      return { page, release };
    } catch (error) {
      wasLast();
      throw error;
    }
  }
}
