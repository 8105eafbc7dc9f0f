/** What the page runs: the filter, and links that open what they point into. Every diff can be read without it. */
export const SCRIPT = `
const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const filter = document.getElementById('filter');
const input = filter?.querySelector('input');
const kinds = all('#filter button');
const fixtures = all('[data-fixture]');
const texts = new Map();

function textOf(element) {
  if (!texts.has(element)) texts.set(element, element.textContent.toLowerCase());
  return texts.get(element);
}

function applyFilter() {
  const words = input.value.toLowerCase().split(' ').filter(Boolean);
  const wanted = kinds.filter((button) => button.ariaPressed === 'true').map((button) => button.value);
  const matches = (...elements) => words.every((word) => elements.some((element) => textOf(element).includes(word)));
  const shown = new Set();
  for (const fixture of fixtures) {
    const title = fixture.querySelector('summary') ?? fixture;
    const changes = all('[data-change]', fixture);
    for (const change of changes) {
      const { kind, change: id } = change.dataset;
      const content = all('h3, .message, tbody', document.getElementById(id));
      change.hidden = (wanted.length > 0 && !wanted.includes(kind)) || !matches(title, ...content);
      if (!change.hidden) shown.add(id);
    }
    fixture.hidden = changes.length > 0 ? changes.every((change) => change.hidden) : wanted.length > 0 || !matches(title);
  }
  for (const item of all('[data-summarises]')) item.hidden = !shown.has(item.dataset.summarises);
  for (const group of all('[data-group]')) {
    group.hidden = all('[data-fixture], [data-summarises]', group).every((item) => item.hidden);
  }
  const filtered = words.length + wanted.length > 0;
  const more = document.querySelector('.more');
  if (more) more.open = filtered;
  const amount = fixtures.filter((fixture) => !fixture.hidden).length;
  document.getElementById('matches').textContent = filtered ? 'Fixtures that match: ' + amount + ' of ' + fixtures.length : '';
}

function clearFilter() {
  input.value = '';
  for (const button of kinds) button.ariaPressed = 'false';
  applyFilter();
}

function reveal(hash) {
  const target = document.getElementById(hash.slice(1));
  if (!target) return;
  if (target.closest('[hidden]')) clearFilter();
  target.closest('details').open = true;
}

function showGraph(fixture) {
  const figure = fixture.querySelector('.graph');
  if (!fixture.open || !figure) return;
  if (!figure.firstChild) figure.append(...document.getElementById(figure.dataset.copyOf).cloneNode(true).childNodes);
  const canvas = figure.querySelector('.canvas');
  const step = ['.marked', '.node:is(.before, .after)', '.node'].map((kind) => canvas.querySelector(kind)).find(Boolean);
  const [box, frame] = [step.getBoundingClientRect(), canvas.getBoundingClientRect()];
  canvas.scrollBy(box.x + box.width / 2 - frame.x - frame.width / 2, box.y - frame.y - frame.height / 3);
}

if (filter) {
  filter.hidden = false;
  input.addEventListener('input', applyFilter);
  for (const button of kinds) {
    button.addEventListener('click', () => {
      button.ariaPressed = String(button.ariaPressed !== 'true');
      applyFilter();
    });
  }
  addEventListener('keydown', (event) => {
    if (event.key === 'Escape') clearFilter();
    if (event.key !== '/' || event.target === input || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    input.focus();
  });
}
addEventListener('click', (event) => reveal(event.target.closest('a')?.getAttribute('href') ?? ''));
for (const fixture of all('details.fixture')) {
  fixture.addEventListener('toggle', () => showGraph(fixture));
  showGraph(fixture);
}
reveal(location.hash);
`;
