// Random publishes, checks, pauses, choices, kills and rollbacks, against a plain model.
// FUZZ_SEED=2 FUZZ_RUNS=20 runs others, and more.
import { renameSync, rmSync } from 'node:fs';
import { generateSigningKeys, openStorage, rollBack } from '../../../index.js';
import { randomFrom } from '../../reliability/mutations.js';
import { expectGame, litterIn } from '../../support/releases.js';
import { KEY, failureOf, noise, prose } from '../../support/trees.js';
import { asIfKilled, only, startPlayer, stepping } from './player.js';

const FIRST_SEED = 1000 * Number(process.env.FUZZ_SEED ?? 0);
const SEEDS = Array.from({ length: 4 * Number(process.env.FUZZ_RUNS ?? 1) }, (_, run) => FIRST_SEED + run);
const STEPS = 60;

const FOLDERS = ['core', 'dlc', 'de'];
const CHOICES = [
  { options: { exclude: [] }, pattern: /./ },
  { options: { exclude: ['dlc'] }, pattern: /^(?!dlc)/ },
  { options: { include: ['core', 'de'], exclude: 'de/0' }, pattern: /^(core|de\/[^0])/ },
];
const [ALL] = CHOICES;

/** A copy is `{ release, choice, files }`. */
class Model {
  releases = [];
  current;
  previous;
  declined;

  get latest() {
    return this.releases.length;
  }

  choiceFor(given) {
    return given ?? this.current?.choice ?? ALL;
  }

  offers(release, given) {
    if (!this.current) return true;
    return release === this.current.release
      ? this.choiceFor(given) !== this.current.choice
      : release !== this.declined;
  }

  apply(release, given) {
    const { current, previous } = this;
    const choice = this.choiceFor(given);
    this.current = { release, choice, files: only(this.releases[release - 1], choice.pattern) };
    if (current?.release !== release) Object.assign(this, { previous: current, declined: undefined });
    else if (previous && choice !== current.choice)
      this.previous = { ...previous, choice, files: only(previous.files, choice.pattern) };
  }

  rollBack() {
    Object.assign(this, { current: this.previous, previous: undefined, declined: this.current.release });
  }
}

test.each(SEEDS)('seed %d', async (seed) => {
  const random = randomFrom(seed);
  const pick = (items) => items[random(items.length)];
  const { signingKey, publicKey } = seed % 2 ? await generateSigningKeys() : {};
  const reading = { publicKey, secret: seed % 4 === 3 ? KEY : undefined };
  const player = await startPlayer({}, { ...reading, onWarning() {} });
  const { site, folder, path } = player;
  const model = new Model();
  const running = [];

  async function publish() {
    const files = { ...model.releases.at(-1), 'core/version': Buffer.from(`${model.latest + 1}`) };
    for (let edits = model.latest === 0 ? 20 : 1 + random(4); edits > 0; edits--) {
      const name = `${pick(FOLDERS)}/${random(6)}`;
      if (random(6) === 0) delete files[name];
      else files[name] = pick([noise(random(3) * 9000, 1 + random(40)), prose(random(90_000))]);
    }
    files['dlc/kept'] = files['de/kept'] = noise(3000);
    model.releases.push(files);
    const layout =
      seed % 4 === 2 && random(2) ? {} : { partSize: 30_000, update: model.latest > 1 && random(2) === 0 };
    await site.publish(files, {
      ...layout,
      signingKey,
      secret: reading.secret,
      release: model.latest,
      keep: layout.partSize && 1 + random(2),
    });
    site.bend = random(4) === 0 ? (serve) => serve({ range: '' }) : undefined;
  }

  /** Calls `use` with the update, if the model says that there is one. */
  async function check(use) {
    const choice = random(3) === 0 ? pick(CHOICES) : undefined;
    const update = await player.check(choice?.options);
    expect(update?.release).toBe(model.offers(model.latest, choice) ? model.latest : undefined);
    if (update) await use(update, choice);
  }

  /** Puts the folder back as it was at some step of the job. Resolves to whether the job had taken effect. */
  async function kill(job, release) {
    const states = [];
    await stepping(job, () => states.push(asIfKilled(folder)));
    rmSync(folder, { recursive: true });
    renameSync(pick(states), folder);
    await using source = await openStorage(path, reading).catch(() => undefined);
    return source?.info.release === release;
  }

  const actions = [
    publish,
    publish,
    () => check(async (update, choice) => model.apply(update.release, (await update.apply(), choice))),
    () => check((update) => update.download()),
    () => check((update) => update.download().then(update.discard)),
    () =>
      check(async (update) => {
        const stop = new AbortController();
        let reports = random(6);
        const onProgress = () => reports-- === 0 && stop.abort();
        await update
          .download({ signal: stop.signal, onProgress })
          .catch((error) => expect(error).toBe(stop.signal.reason));
      }),
    () =>
      check(async (update, choice) => {
        if (update.release === model.current?.release) return kill(update.download);
        if (await kill(update.apply, update.release)) model.apply(update.release, choice);
      }),
    async () => {
      const choice = random(3) === 0 ? pick(CHOICES) : undefined;
      const { release } = await player.pull({ ...choice?.options });
      if (model.offers(model.latest, choice)) model.apply(model.latest, choice);
      expect(release).toBe(model.current.release);
    },
    async () => {
      if (!model.previous) expect(await failureOf(() => rollBack(path))).toMatchObject({ code: 'ENOENT' });
      else if (random(2) ? await kill(() => rollBack(path), model.previous.release) : !(await rollBack(path)))
        model.rollBack();
    },
    async () => model.current && running.push([await openStorage(path, reading), model.current.files]),
  ];

  await publish();
  for (let step = 0; step < STEPS; step++) {
    await pick(actions)();
    if (model.current) await player.has(model.current.files);
  }
  await publish();
  await player.pull();
  expect(litterIn(folder)).toEqual([]);
  for (const [source, files] of running) await expectGame(source, files).finally(() => source.close());
});
