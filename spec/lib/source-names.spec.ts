import { MemorySource, Vfs } from 'jade-vfs';

function sharedAndFirst() {
  const first = new Vfs();
  return { first, shared: first.mount(new MemorySource(), { keepOpen: true }) };
}

test('a second Vfs numbers a shared source for itself alone', () => {
  const { first, shared } = sharedAndFirst();
  const second = new Vfs();
  const own = second.mount(new MemorySource());
  second.mount(shared);

  expect(shared.name).toBe('Memory');
  expect(second.source('Memory')).toBe(own);
  expect(() => second.mount(shared)).toThrow('mounted already');
  expect(first.unmount('Memory')).toBe(shared);
  expect(second.unmount('Memory (2)')).toBe(shared);
});

test('so it does when a source that was given the name comes later', () => {
  const { first, shared } = sharedAndFirst();
  const second = new Vfs();
  second.mount(shared);
  const named = second.mount(new MemorySource({}, { name: 'Memory' }));

  expect(first.source('Memory')).toBe(shared);
  expect(second.source('Memory')).toBe(named);
  expect(second.source('Memory (2)')).toBe(shared);
});

test('a source that no other Vfs holds any more is numbered outright', async () => {
  const { first, shared } = sharedAndFirst();
  await first.close();
  const second = new Vfs();
  second.mount(new MemorySource());
  expect(second.mount(shared).name).toBe('Memory (2)');
});
