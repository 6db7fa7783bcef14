// The order of a listing and a change cannot be chosen from outside the server, so these tests ask its catalogue.
import { Catalogue } from '../../serving/local/served-catalogue.js';
import { MemorySource } from '../../index.js';

beforeEach(() => jest.useFakeTimers());
afterEach(() => jest.useRealTimers());

const versionIn = (line) => JSON.parse(line).entries[0].version;

/** The versions of a file: before an edit, in a listing made before the edit is reported, and in the report. */
async function versionsAround(edit) {
  const source = new MemorySource({ 'a.txt': 'one' });
  const catalogue = new Catalogue(source);
  const lines = [catalogue.listing()];
  const fail = (error) => lines.push(error);
  catalogue.watch((line) => lines.push(line), fail);
  await edit(source);
  lines.push(catalogue.listing());
  jest.runAllTimers();
  await source.close();
  expect(lines).toHaveLength(3);
  return lines.map(versionIn);
}

test('a change that a listing has shown is reported with the same version, so a page sees it once', async () => {
  const [before, listed, reported] = await versionsAround((source) => source.writeFile('a.txt', 'longer'));
  expect(listed).not.toBe(before);
  expect(reported).toBe(listed);
});

test('a change that leaves size and time as they were gets a new version', async () => {
  const [before, listed, reported] = await versionsAround((source) => source.writeFile('a.txt', 'two'));
  expect(listed).toBe(before);
  expect(reported).not.toBe(before);
});
