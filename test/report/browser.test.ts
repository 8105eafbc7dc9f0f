import { existsSync } from 'node:fs';
import axe from 'axe-core';
import { type Browser, chromium } from 'playwright-core';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { renderHtml } from '../../src/report/html/page.js';
import { renderJunit } from '../../src/report/junit.js';
import { ACTIVE_TEXT, fixture, longReplay, promptChange, refundDiff, replayOf, reportFullOf } from './samples.js';

const executablePath = process.env.CHROMIUM ?? '/usr/bin/chromium';

describe.skipIf(!existsSync(executablePath))('in Chromium', () => {
  let browser: Browser;
  beforeAll(async () => {
    browser = await chromium.launch({ executablePath });
  });
  afterAll(() => browser.close());

  /** Fails the test if the page throws, breaks its own policy or asks for anything. */
  async function open(report, { width = 1280, ...options } = {}) {
    const page = await browser.newPage({ viewport: { width, height: 800 }, ...options });
    const problems = [];
    for (const event of ['pageerror', 'console', 'request']) page.on(event, (cause) => problems.push([event, cause]));
    onTestFinished(async () => {
      await page.close();
      expect(problems).toEqual([]);
    });
    await page.setContent(renderHtml(report));
    return page;
  }
  const visible = (page, selector) => page.locator(`${selector}:visible`).allTextContents();

  test.each([
    ['5 steps', 'light', 1280, refundDiff()],
    ['5 steps', 'dark', 360, refundDiff()],
    ['60 steps', 'dark', 1280, longReplay(60)],
    ['60 steps', 'light', 360, longReplay(60)],
    ['no change', 'light', 1280, { command: 'diff', passed: true, ref: 'HEAD', fixtures: [] }],
  ])('%s, %s, %i px wide: passes axe and fits the screen', async (_, colorScheme, width, report) => {
    const page = await open(report, { width, colorScheme });
    await page.evaluate(`for (const details of document.querySelectorAll('details')) details.open = true`);
    await page.evaluate(axe.source);
    const { violations } = await page.evaluate('axe.run()');
    expect(violations.map(({ id, nodes }) => [id, nodes[0].html])).toEqual([]);
    expect(await page.evaluate('document.documentElement.scrollWidth')).toBe(width);
  });

  test('shows the path before and after, the words that changed and the transcript, with no script', async () => {
    const page = await open(refundDiff(), { javaScriptEnabled: false });
    expect(await visible(page, '.node.before .name')).toEqual(['pay']);
    expect(await visible(page, '.node.after .name')).toEqual(['escalate']);
    expect(await visible(page, '[data-kind=prompt] td :is(del, ins)')).toEqual(['short', 'detailed']);
    await page.click('.transcript summary');
    expect(await visible(page, 'dt')).toEqual(['user', 'assistant']);
  });

  test('filters by text and by kind, from the keyboard', async () => {
    const page = await open(refundDiff());
    await page.keyboard.press('/');
    await page.keyboard.type('again detailed');
    expect(await visible(page, '.fixture > summary b')).toEqual(['rejected again']);
    expect(await page.textContent('#matches')).toBe('Fixtures that match: 1 of 5');
    for (const key of ['Escape', 'Tab', 'Tab', 'Tab', 'Enter']) await page.keyboard.press(key);
    expect(await visible(page, '.kind')).toEqual(['Write', 'Write']);
  });

  test('a repeated graph appears when its fixture opens, and its links reach a diff that the filter hid', async () => {
    const page = await open(refundDiff());
    await page.fill('input', 'again');
    await page.click('.fixture:visible > summary');
    await page.locator('.fixture:visible svg a').press('Enter');
    await page.waitForSelector('.change:target ins');
    expect(await visible(page, '.change:target ins')).toEqual(['detailed']);
  });

  test('a large graph opens at the step that changed', async () => {
    const page = await open(longReplay(60), { width: 360 });
    const [frame, step] = [await page.locator('.canvas').boundingBox(), await page.locator('.marked').boundingBox()];
    expect([step.x > frame.x, step.x + step.width < frame.x + frame.width]).toEqual([true, true]);
    expect([step.y > frame.y, step.y + step.height < frame.y + frame.height]).toEqual([true, true]);
  });

  test('a workflow too large to lay out still lists its steps', async () => {
    expect(await (await open(longReplay(2000))).locator('.node').count()).toBe(2000);
  });

  test('a tool loop shows each message once', async () => {
    const question = { role: 'user', content: 'Where is A-17?' };
    const call = { role: 'assistant', content: [{ type: 'tool_use', name: 'find', input: 'A-17' }] };
    const result = { role: 'user', content: [{ type: 'tool_result', content: 'Lyon' }] };
    const turn = (messages, response) => ({ step: 'decide', request: { system: 'Be brief.', messages }, response });
    const answer = { role: 'assistant', content: [{ type: 'text', text: 'In Lyon.' }] };
    const transcript = [turn([question], call), turn([question, call, result], answer)];
    const page = await open(replayOf(fixture('a', [promptChange('a', 'b')], { transcript })));
    const said = await page.locator('dd').allTextContents();
    expect(said).toEqual(['Be brief.', 'Where is A-17?', 'Calls find with A-17', 'Tool result: Lyon', 'In Lyon.']);
  });

  test.each([ACTIVE_TEXT, '__proto__', 'constructor'])('recorded text stays text in HTML: %j', async (text) => {
    const page = await open(reportFullOf(text));
    expect(await page.locator('img, script').count()).toBe(1);
    expect(await page.textContent('.fixture > summary b')).toContain(text.split('\n')[0]);
    expect(await page.locator('.node').count()).toBe(1);
    expect(renderHtml(reportFullOf(text))).not.toMatch(/[^\P{Cc}\n]|\u202e|^\s*::|##\[/mu);
  });

  test('JUnit output is well-formed XML with a case for each fixture', async () => {
    const report = reportFullOf(ACTIVE_TEXT);
    report.fixtures.push(fixture('fine', [], { durationMs: 1500 }), fixture('moved', [], { status: 'renamed' }));
    const xml = renderJunit(report);
    const page = await open(replayOf());
    const read = await page.evaluate((text) => {
      const root = new DOMParser().parseFromString(text, 'application/xml').documentElement;
      const elements = [root, ...root.querySelectorAll('*')];
      const totals = ['tests', 'failures', 'time'].map((name) => root.getAttribute(name));
      return { tags: elements.map(({ tagName }) => tagName), totals, failure: elements[3].textContent };
    }, xml);
    expect(read.tags.join(' ')).toBe('testsuites testsuite testcase failure testsuite testcase testcase system-out');
    expect(read.totals).toEqual(['3', '1', '1.500']);
    expect(read.failure).toContain(ACTIVE_TEXT.split('\n')[0]);
    expect(xml).not.toMatch(/^\s*::|##\[/m);
  });
});
