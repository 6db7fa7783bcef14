// What libuv does on other systems and disks, played by mocks over the real disk.
import fs from 'node:fs';
import { HardDiskSource } from '../../index.js';
import { contentsOf, expectBytes, noise, tempFolder } from '../support/trees.js';

afterEach(() => jest.restoreAllMocks());

const systemError = (code) => Object.assign(new Error(code), { code });

test('a read that a signal interrupts is made again', async () => {
  const data = noise(300_000);
  const source = new HardDiskSource(tempFolder({ a: data }));
  jest.spyOn(fs, 'read').mockImplementationOnce((...parameters) => parameters.at(-1)(systemError('EINTR')));
  expectBytes(await source.readFile('a'), data);
  jest.spyOn(fs, 'readSync').mockImplementationOnce(() => {
    throw systemError('EINTR');
  });
  expectBytes(source.readFileSync('a'), data);
});

test('a RAM disk or an encrypted volume on which Windows resolves no paths can be read and written', async () => {
  const folder = tempFolder({ a: 'a' });
  jest.spyOn(fs.realpathSync, 'native').mockImplementation(() => {
    throw systemError('EISDIR');
  });
  const source = new HardDiskSource(folder, { writable: true });
  await source.writeFile('new/b', 'b');
  expect(contentsOf(source)).toEqual({ a: 'a', 'new/b': 'b' });
});
