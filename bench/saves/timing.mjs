// What the process and the page share.
const TURNS = 60;

export const MEGABYTE = Uint8Array.from({ length: 1e6 }, () => Math.random() * 256);

/** The median milliseconds of each job. They take turns, so that a slow spell of the disk hits all alike. */
export async function timeInTurns(jobs) {
  const times = Object.keys(jobs).map(() => []);
  for (let turn = 0; turn < TURNS; turn++) {
    for (const [index, job] of Object.values(jobs).entries()) {
      const start = performance.now();
      await job();
      times[index].push(performance.now() - start);
    }
  }
  return Object.fromEntries(
    Object.keys(jobs).map((name, index) => [name, times[index].sort((a, b) => a - b)[TURNS / 2]]),
  );
}
