// What work on several threads needs from a platform, beyond contracts.ts.

/** A thread that answers each request, in the order in which they were sent. */
export interface Thread<Request> {
  /** The buffers in `moved` go to the thread, and are not copied. */
  send(request: Request, moved: ArrayBuffer[]): void;
  /** Ends it at once, whatever it is doing. Its listener hears nothing more. */
  stop(): Promise<void>;
}

/** Who started a thread. */
export interface ThreadListener<Reply> {
  onReply(reply: Reply): void;
  /** The thread has ended by itself, and will answer nothing more. */
  onDeath(error: unknown): void;
}

/** Gives a reply, and the buffers in it that move. */
export type Answer<Request, Reply> = (request: Request) => Promise<{ reply: Reply; moved: ArrayBuffer[] }>;

/** `#threads`: threads that answer requests. */
export interface Threads {
  /** How many can run side by side. */
  cores(): number;
  /** Runs the text of a CommonJS script. `undefined` where this program cannot have threads. */
  start<Request, Reply>(script: string, listener: ThreadListener<Reply>): Thread<Request> | undefined;
}
