/** Text that would act in a terminal, a CI log, Markdown, HTML or XML if it were not kept as text. */
export const ACTIVE_TEXT = [
  '</td></script><img src=x onerror="document.title=1"> ]]> &amp; @octocat #12 :tada: www.example.com [a](b) | **b**',
  '```',
  '::error::x',
  '  ::stop-commands::x ##[error]x',
  '\u001b[2J\u009b1m\r::warning::x \u202e\u0000\uffff ` `` $x$',
].join('\n');

export const promptChange = (expected, actual, more = {}) => ({
  kind: 'prompt',
  step: 'decide',
  path: 'prompt',
  message: 'The prompt changed.',
  expected,
  actual,
  ...more,
});

export const fixture = (name, differences = [], more = {}) => ({
  name,
  workflow: 'refund',
  file: `fixtures/refund/${name}.yaml`,
  status: differences.length > 0 ? 'failed' : 'passed',
  differences,
  ...more,
});

export const replayOf = (...fixtures) => ({
  command: 'replay',
  passed: fixtures.every(({ status }) => status !== 'failed'),
  fixtures,
});

const step = (name, kind, dependsOn = [], gate = false) => ({ name, kind, dependsOn, gate });
const ran = (names, more = {}) => names.map((name) => ({ name, status: 'success', ...more[name] }));

/** A report in which every text field holds `text`. */
export function reportFullOf(text) {
  const path = { ending: text, steps: [{ name: text, status: 'success', choice: text }] };
  const difference = {
    kind: 'prompt',
    step: text,
    path: text,
    message: text,
    expected: `a ${text}`,
    actual: text + text,
  };
  const details = { workflow: text, file: text, renamedFrom: text, error: `${text}!`, next: text, before: path };
  const transcript = [
    { step: text, request: { model: text, messages: [{ role: text, content: text }] }, response: text },
  ];
  return {
    ...replayOf(fixture(text, [difference], { ...details, graph: [step(text, 'agent')], after: path, transcript })),
    coverage: [{ workflow: text, steps: 2, missedSteps: [text], missedChoices: [{ step: text, choice: text }] }],
  };
}

/** Five steps. A prompt changed in two fixtures, and one of them now takes the recovery branch. */
export function refundDiff() {
  const graph = [
    step('fetch_order', 'service'),
    step('quote', 'handler', ['fetch_order']),
    step('decide', 'agent', ['quote'], true),
    step('pay', 'service', ['decide']),
    step('escalate', 'service', ['decide']),
  ];
  const prompt = (order, length) => `Order ${order} can be refunded.\nDecide, and give a ${length} reason.\n`;
  const edit = (order) => promptChange(prompt(order, 'short'), prompt(order, 'detailed'));
  const path = (ending, choice, ...last) => ({
    ending,
    steps: ran(['fetch_order', 'quote', 'decide', ...last], { decide: { choice } }),
  });
  const request = { model: 'stand-in', messages: [{ role: 'user', content: prompt('A-17', 'detailed') }] };
  const response = { choices: [{ message: { role: 'assistant', content: '{"refund":false}' } }] };
  const changes = [
    edit('A-17'),
    { kind: 'path', step: 'pay', message: 'The step no longer runs: it is skipped.' },
    { kind: 'write', step: 'escalate', path: 'call', message: 'This write is new.', actual: { operation: 'tickets' } },
    {
      kind: 'answer',
      step: 'decide',
      path: 'answer.refund',
      message: 'The answer changed.',
      expected: true,
      actual: false,
    },
    { kind: 'ending', message: 'The run ends differently.', expected: 'completed', actual: 'failed' },
  ];
  const rejected = path('completed', 'reject');
  return {
    command: 'diff',
    passed: true,
    ref: 'main',
    fixtures: [
      fixture('rejected', [edit('B-2')], { status: 'changed', graph, before: rejected, after: rejected }),
      fixture('rejected again', [edit('C-3')], { status: 'changed', graph, before: rejected, after: rejected }),
      fixture('approved', changes, {
        status: 'changed',
        graph,
        before: path('completed', 'approve', 'pay'),
        after: path('failed', 'reject', 'escalate'),
        transcript: [{ step: 'decide', request, response }],
      }),
      fixture('large order', [], { status: 'added', graph, after: rejected }),
      fixture('small order', [], { status: 'unchanged' }),
    ],
  };
}

/** A workflow of `size` steps in lanes that part and meet, with a prompt change two thirds of the way down. */
export function longReplay(size, lanes = 5) {
  const name = (index) => `check_supplier_record_${index}`;
  const graph = Array.from({ length: size }, (_, index) => {
    const place = index % (lanes * 2 + 1);
    const lastRow = Array.from({ length: lanes }, (_, lane) => index - 1 - lane).filter((parent) => parent >= 0);
    const parents = place === 0 ? lastRow : [place <= lanes ? index - place : index - lanes];
    return step(name(index), index % 3 ? 'agent' : 'service', parents.map(name));
  });
  const changed = Math.floor((size * 2) / 3);
  const without = (index) => ({ ending: 'completed', steps: ran(graph.toSpliced(index, 1).map((item) => item.name)) });
  const text = Array.from({ length: 40 }, (_, line) => `Rule ${line}: compare the invoice with the order.\n`).join('');
  const difference = promptChange(text, text.replace('20: compare', '20: never compare'), {
    step: name(changed),
    stale: true,
  });
  const more = {
    graph,
    before: without(changed + 1),
    after: without(changed - 1),
    next: 'realm-replay record flow --changed',
  };
  return {
    ...replayOf(fixture('audit', [difference], more), fixture('empty')),
    coverage: [
      { workflow: 'audit', steps: size, missedSteps: [name(3)], missedChoices: [{ step: 'sign', choice: 'no' }] },
    ],
  };
}
