import { MemorySource, loadVfs, openStorage } from '../../../index.js';
import { startHost } from '../../support/range-host.js';
import { failureOf, packed } from '../../support/trees.js';

describe('a host that answers a missing file with its index.html', () => {
  test.each([
    ['a short page', '<!doctype html><title>Game</title>'],
    ['a long page with a BOM', `\ufeff\r\n<!DOCTYPE html>${'<p>Game'.repeat(5000)}`],
    ['a page without a doctype', '<html lang="en"></html>'],
  ])('%s is ENOENT, as an archive and as a configuration', async (_, page) => {
    const host = await startHost({ missing: Buffer.from(page) }, { 'Content-Type': 'text/html' });
    for (const open of [openStorage, loadVfs]) {
      expect(await failureOf(() => open(host.url()))).toMatchObject({
        code: 'ENOENT',
        message: expect.stringContaining('web page'),
      });
    }
  });

  test('an archive that is only labelled as a page is read', async () => {
    const archive = await packed(new MemorySource({ 'index.html': '<html>' }), { format: 'zip' });
    const host = await startHost({ 'game.zip': archive }, { 'Content-Type': 'text/html' });
    const source = await openStorage(host.url());
    expect(await source.readFile('index.html', 'utf8')).toBe('<html>');
    await source.close();
  });
});
