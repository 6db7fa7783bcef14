/** By the keys' places, so W, A, S and D work on any layout. */
const WAYS = {
  left: ['ArrowLeft', 'KeyA'],
  right: ['ArrowRight', 'KeyD'],
  up: ['ArrowUp', 'KeyW'],
  down: ['ArrowDown', 'KeyS'],
};

/** The steering keys that are held down. */
export class Keyboard {
  private readonly held = new Set<string>();

  constructor() {
    addEventListener('keydown', (event) => {
      const isShortcut = event.ctrlKey || event.metaKey || event.altKey;
      if (isShortcut || !Object.values(WAYS).flat().includes(event.code)) return;
      event.preventDefault();
      this.held.add(event.code);
    });
    addEventListener('keyup', ({ code }) => this.held.delete(code));
    addEventListener('blur', () => this.held.clear());
  }

  get direction(): { x: number; z: number } {
    const held = (codes: string[]): number => Number(codes.some((code) => this.held.has(code)));
    return { x: held(WAYS.right) - held(WAYS.left), z: held(WAYS.down) - held(WAYS.up) };
  }
}
