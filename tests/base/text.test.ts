import { expect, test } from 'vitest';
import { shorten, shortenFromStart } from '../../src/base/text';

test.each(['x', '😀', '\0', '"'])(
  'cutting a run of %j keeps whole characters, within the size in JSON',
  (character) => {
    const text = `start${character.repeat(100)}end`;
    const [head, tail] = [shorten(text, 41), shortenFromStart(text, 41)];
    expect([head, tail]).toEqual([expect.stringMatching(/^start.*…$/s), expect.stringMatching(/^….*end$/s)]);
    for (const cut of [head, tail])
      expect([cut.isWellFormed(), JSON.stringify(cut).length <= 43]).toEqual([true, true]);
    expect(shortenFromStart(text, 1000)).toBe(text);
  },
);
