import { HighScore } from '../../demo/game/high-score.js';
import { MemorySource } from '../../index.js';
import { until } from '../support/trees.js';

async function tabOn(source) {
  const errors = [];
  const highScore = new HighScore(source, (error) => errors.push(error));
  await highScore.load();
  expect(errors).toEqual([]);
  return highScore;
}

test('a second tab does not lower the high score, and learns the better one', async () => {
  const source = new MemorySource({ 'Saves/high-score.json': '{"score":10}' });
  const [first, second] = [await tabOn(source), await tabOn(source)];
  expect(second.value).toBe(10);
  first.offer(90);
  await until(async () => (await tabOn(source)).value === 90);
  second.offer(20);
  await until(() => second.value === 90);
  expect((await tabOn(source)).value).toBe(90);
});
