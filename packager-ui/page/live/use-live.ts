import { useEffect, useRef, useState } from 'preact/hooks';
import { SerialQueue } from '../../../lib/tasks/serial-queue.js';
import { type LiveCommand, type LiveView, MOST_READS } from '../../server/live-protocol.js';
import { call } from '../api.js';
import { guarded } from '../requests.js';

const ASK_EVERY_MS = 200;
const RETRY_MS = 1000;

/** Follows the running game while the view is open. The run's `reads` are all that the timeline holds. */
export function useLive(): [LiveView | undefined, (command: LiveCommand) => Promise<void>] {
  const [view, setView] = useState<LiveView>();
  const latest = useRef<LiveView | undefined>(undefined);
  const [exchanges] = useState(() => new SerialQueue());

  const exchange = async (command: LiveCommand): Promise<void> => {
    const known = latest.current?.run;
    const { run, files } = await call('live', { ...command, game: known?.game, from: known?.next });
    if (run && run.game === known?.game)
      run.reads = run.reads.length > 0 ? [...known.reads, ...run.reads].slice(-MOST_READS) : known.reads;
    setView((latest.current = { run, files }));
  };
  /** One at a time, since each asks for the reads after the last one's. */
  const send = (command: LiveCommand): Promise<void> => exchanges.run(() => exchange(command));

  useEffect(() => {
    let isOpen = true;
    // That the Packager has stopped is said above every view. Here, nothing is known of the game meanwhile.
    const showLost = (): void =>
      setView((last) => (last?.run ? { ...last, run: { ...last.run, isConnected: false } } : last));
    const ask = (): unknown =>
      isOpen &&
      send({}).then(
        () => setTimeout(ask, ASK_EVERY_MS),
        () => [showLost(), setTimeout(ask, RETRY_MS)],
      );
    ask();
    return () => void (isOpen = false);
  }, []);
  return [view, guarded(send)];
}
