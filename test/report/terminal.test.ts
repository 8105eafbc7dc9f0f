import { stripVTControlCharacters } from 'node:util';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { formatDifference, formatFixture } from '../../src/report/terminal.js';
import { renderTerminal } from '../../src/report/terminal-report.js';
import { plainText, wantsColor } from '../../src/support/terminal-text.js';
import { ACTIVE_TEXT, fixture, promptChange, refundDiff, replayOf, reportFullOf } from './samples.js';

const PLAIN = { color: false };
const diffOf = (before, after) =>
  formatDifference(promptChange(before, after), PLAIN)
    .split('\n')
    .slice(1)
    .map((line) => line.slice(4))
    .join('\n');
const numbered = (amount, line) => Array.from({ length: amount }, (_, index) => `${line(index)}\n`).join('');

describe('the word diff', () => {
  test.each([
    ['one word', 'Refund it now?', 'Reject it now?', '[-Refund-]{+Reject+} it now?'],
    ['a phrase', 'Be very brief.', 'Be quite thorough.', 'Be [-very brief-]{+quite thorough+}.'],
    ['a doubled space', 'a b', 'a  b', 'a[-·-]{+··+}b'],
    ['a trailing space', 'a\n', 'a \n', 'a{+·+}'],
    ['a tab for spaces', '  a', '\ta', '[-··-]{+→+}a'],
    ['a no-break space', 'a b', 'a\u00a0b', 'a[-·-]{+\\u00a0+}b'],
    ['a zero-width space', 'a b', 'a\u200b b', 'a{+\\u200b+} b'],
    ['a final newline', 'a', 'a\n', 'a{+↵+}'],
    ['a lost final newline', 'a b\n', 'a c', 'a [-b↵-]{+c+}'],
    ['a line ending', 'a\n', 'a\r\n', 'a{+\\r+}'],
    ['a blank line', 'a\nb', 'a\n\nb', 'a\n{+↵+}\nb'],
    ['a joined line', 'a\nb', 'a b', 'a[-↵-]\n{+·+}b'],
    ['a number', 40.5, 40.75, '[-40.5-]{+40.75+}'],
    ['a number that became text', 1, '1', '[-1-]{+"1"+}'],
    ['null that became text', null, 'null', '[-null-]{+"null"+}'],
    ['an added empty string', undefined, '', '{+""+}'],
    ['a removed object', { a: 1 }, undefined, '[-{"a":1}-]'],
    ['a further sentence', 'Be brief.', 'Be brief. Be kind.', 'Be brief.{+ Be kind.+}'],
    ['whole lines', 'a\n', 'a\nb\nc\n', 'a\n+ b\n+ c'],
    ['an emoji', 'ok 😀', 'ok 😁', 'ok [-😀-]{+😁+}'],
    ['text without spaces', '请退款给客户', '请付款给客户', '请[-退-]{+付+}款给客户'],
  ])('shows %s', (_, before, after, shown) => expect(diffOf(before, after)).toBe(shown));

  test('keeps two lines around a change', () => {
    const text = numbered(100, (index) => `line ${index}`);
    expect(diffOf(text, text.replace('line 50', 'row 50'))).toBe(
      '… 48 unchanged lines\nline 48\nline 49\n[-line-]{+row+} 50\nline 51\nline 52\n… 47 unchanged lines',
    );
  });

  test('finds one word in a line of a megabyte', () => {
    const half = 'word '.repeat(100_000);
    const shown = diffOf(`${half}old ${half}`, `${half}new ${half}`);
    expect(shown).toMatch(/^….{60}\[-old-\]\{\+new\+\}.{60}…$/);
  });

  test('still marks words when every one of many lines changed, and counts the rest', () => {
    const shown = diffOf(...['old', 'new'].map((word) => numbered(30_000, (index) => `item ${index} is ${word}`)));
    expect(shown).toContain('item 0 is [-old-]{+new+}');
    expect(shown).toMatch(/… 29,\d{3} more changes not shown$/);
  });

  test('cuts a wholly rewritten megabyte short, and says by how much', () => {
    const shown = diffOf('alpha beta\n'.repeat(100_000), 'gamma delta epsilon\n'.repeat(50_000));
    expect(shown.length).toBeLessThan(5000);
    expect(shown).toMatch(/- alpha beta[\s\S]*…1,09\d,\d{3} characters…[\s\S]*\+ gamma delta epsilon/);
  });
});

test('a replay shows each failure, names a repeated change, and ends with the count', async () => {
  const next = 'realm-replay record flow --all --changed';
  const edit = (order) => promptChange(`Order ${order}.\nRefund it?`, `Order ${order}.\nReject it?`);
  const report = {
    ...replayOf(
      fixture('small'),
      fixture('first', [edit('A')], { next, error: 'The prompt changed.' }),
      fixture('second', [edit('B')], { next, error: 'assertFinalState: wrong phase' }),
    ),
    coverage: [
      { workflow: 'refund', steps: 5, missedSteps: ['pay'], missedChoices: [{ step: 'decide', choice: 'no' }] },
    ],
  };
  expect(await renderTerminal(report, PLAIN)).toBe(`PASS small

FAIL first
  in fixtures/refund/first.yaml
  Step decide, at prompt: The prompt changed.
    | Order A.
    | [-Refund-]{+Reject+} it?

FAIL second
  in fixtures/refund/second.yaml
  assertFinalState: wrong phase
  Step decide, at prompt: The prompt changed. (the same change as in first, above)

Coverage of refund: 4/5 steps reached, 1 gate choice never taken
  No fixture reaches step pay
  No fixture takes gate choice decide=no

1/3 passed
Next: ${next}
`);
});

test('different edits to one place are each shown', async () => {
  const report = replayOf(fixture('a', [promptChange('x y', 'x z')]), fixture('b', [promptChange('x y', 'x w')]));
  expect(await renderTerminal(report, PLAIN)).toMatch(/\{\+z\+\}[\s\S]*\{\+w\+\}/);
});

test('a change that each attempt repeats, or a write that is gone from many fixtures, is shown once', async () => {
  const gone = (expected) => ({ kind: 'write', step: 'pay', message: 'This write is gone.', expected });
  const text = await renderTerminal(replayOf(fixture('a', [gone(40), gone(40)]), fixture('b', [gone(54)])), PLAIN);
  expect(text.match(/gone.*/g)).toEqual(['gone.', 'gone. (the same change as in a, above)']);
});

test('a diff leads with the ending, and shows a shared change once', async () => {
  const text = await renderTerminal(refundDiff(), PLAIN);
  expect(text).toMatch(
    /^The run ends[\s\S]*no longer runs[\s\S]*write is new[\s\S]*prompt changed[\s\S]*answer changed/,
  );
  expect(text.match(/detailed/g)).toHaveLength(1);
  expect(text).toContain('in 3 fixtures of refund: rejected, rejected again, approved');
  expect(text).toContain('ADDED large order');
  expect(text).not.toContain('small order');
  expect(text).toMatch(/\n3 fixtures changed, 1 added since main\n$/);
});

test('colour adds to the marks and takes nothing away', () => {
  const failed = fixture('a', [promptChange('x y', 'x z')]);
  const colored = formatFixture(failed, { color: true });
  expect(colored).toContain('\u001b[31m[-y-]');
  expect(stripVTControlCharacters(colored)).toBe(formatFixture(failed, PLAIN));
});

test.each(['replay', 'diff'])('recorded text does nothing in the output of %s', async (command) => {
  const text = await renderTerminal({ ...reportFullOf(ACTIVE_TEXT), command }, PLAIN);
  expect(text).toContain('\\u001b[2J');
  expect(text).not.toMatch(/[^\P{Cc}\n]|\u202e|^\s*::|##\[/mu);
});

test('plainText leaves ordinary text alone', () => {
  const text = 'std::vec [1] ## Title\n\tशुक्रिया 👩‍💻\n';
  expect(plainText(text)).toBe(text);
});

test.each([
  [{}, true, true],
  [{}, false, false],
  [{ NO_COLOR: '1' }, true, false],
  [{ TERM: 'dumb' }, true, false],
  [{ FORCE_COLOR: '1' }, false, true],
  [{ FORCE_COLOR: '0' }, true, false],
])('with %o and isTTY %s, colour is %s', (env, isTTY, wanted) => {
  for (const name of ['NO_COLOR', 'FORCE_COLOR', 'TERM']) vi.stubEnv(name, env[name]);
  onTestFinished(() => vi.unstubAllEnvs());
  expect(wantsColor({ isTTY })).toBe(wanted);
});
