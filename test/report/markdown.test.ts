import { marked } from 'marked';
import { expect, test } from 'vitest';
import { renderMarkdown } from '../../src/report/markdown.js';
import { ACTIVE_TEXT, fixture, promptChange, refundDiff, replayOf, reportFullOf } from './samples.js';

test('shows each change once, the most important first, then the fixtures', () => {
  const text = renderMarkdown(refundDiff());
  expect(text.match(/^#+ .*/gm)).toEqual([
    '### realm-replay: 3 fixtures changed, 1 added since main',
    '#### Ending',
    '#### Path in step `pay`',
    '#### Write in step `escalate` at `call`',
    '#### Prompt in step `decide`',
    '#### Answer in step `decide` at `answer.refund`',
    '#### Fixtures',
  ]);
  expect(text).toContain('- Decide, and give a [-short-] reason.\n+ Decide, and give a {+detailed+} reason.');
  expect(text).toContain('- **added** `large order`');
});

test.each([ACTIVE_TEXT, ...ACTIVE_TEXT.split('\n'), '1. a', '    a', '# a', '`'.repeat(300), 'a\\', '<!--', '---'])(
  'recorded text stays in code: %j',
  (recorded) => {
    const render = (text) => renderMarkdown({ ...reportFullOf(text), command: 'diff', ref: text });
    const outsideCode = (text) => marked.parse(render(text)).replace(/<pre>.*?<\/pre>|<code>.*?<\/code>/gs, '');
    const tags = (text) => outsideCode(text).match(/<[^>]*>/g);
    expect(tags(recorded)).toEqual(tags('plain'));
    expect(outsideCode(recorded)).not.toMatch(/[@#`|$*\\]|&lt;|:\w+:|www/);
    expect(render(recorded)).not.toMatch(/[^\P{Cc}\n]|\u202e|^\s*::|##\[/mu);
  },
);

test("stays under GitHub's limit, and says what it left out", () => {
  const fixtures = Array.from({ length: 600 }, (_, index) =>
    fixture(`注文 ${index}`, [promptChange('旧 '.repeat(300), `${index} ${'新 '.repeat(300)}`)], {
      next: `record ${index}`,
    }),
  );
  const coverage = fixtures.map(({ name }) => ({ workflow: name, steps: 1, missedSteps: ['a'], missedChoices: [] }));
  const text = renderMarkdown({ ...replayOf(...fixtures), coverage });
  expect(Buffer.byteLength(text)).toBeLessThan(62_000);
  const shown = text.match(/^#### Prompt/gm).length;
  expect(text).toContain(`${600 - shown} more changes left out`);
  for (const noun of ['fixtures', 'commands', 'workflows']) expect(text).toContain(`more ${noun} left out`);
});

test('one huge change is cut short, not dropped', () => {
  const huge = promptChange('旧\n'.repeat(500_000), '新。\n'.repeat(400_000), { message: '@a '.repeat(100_000) });
  const text = renderMarkdown(replayOf(fixture('a', [huge])));
  expect(text).toContain('+ 新。');
  expect(text).toContain('characters…');
  expect(text).not.toContain('left out');
});
