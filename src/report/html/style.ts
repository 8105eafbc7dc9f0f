/** The page's style sheet. Colour never carries a meaning alone: a sign, a dash or a word goes with it. */
export const STYLE = `
:root {
  color-scheme: light dark;
  --page: #f5f6f8; --card: #fff; --inset: #f8f9fb; --line: #dde1e7; --text: #1b2028; --muted: #59626f; --link: #2451c7;
  --red: #b0202c; --red-wash: #fff0f0; --red-mark: #ffc9cb;
  --green: #14692f; --green-wash: #ebfaef; --green-mark: #aeecbf;
  --amber: #7d5200; --amber-wash: #fff3d1; --amber-mark: #f5bd3c;
  --blue: #2451c7; --blue-wash: #e9efff; --grey-wash: #eceef2;
  --mono: ui-monospace, SFMono-Regular, Menlo, Consolas, 'Liberation Mono', monospace;
}
@media (prefers-color-scheme: dark) {
  :root {
    --page: #0e1116; --card: #171b22; --inset: #12161c; --line: #2f3641; --text: #e5e9ef; --muted: #9ca6b4; --link: #8db0ff;
    --red: #ff959a; --red-wash: #2f1a1e; --red-mark: #75262e;
    --green: #74dc94; --green-wash: #13281c; --green-mark: #1c5a31;
    --amber: #f3c562; --amber-wash: #33290f;
    --blue: #9dbaff; --blue-wash: #1a2644; --grey-wash: #252b35;
  }
}
* { box-sizing: border-box; }
[hidden], #matches:empty, .graph:empty { display: none !important; }
body {
  max-width: 1320px; margin: 0 auto; padding: 0 28px 48px; background: var(--page); color: var(--text);
  font: 14px/1.5 system-ui, -apple-system, 'Segoe UI', 'Liberation Sans', sans-serif; overflow-wrap: anywhere;
}
h1, h2, h3, p, ul, dl, dd, figure { margin: 0; padding: 0; }
h1 { font-size: 26px; line-height: 1.25; letter-spacing: -0.02em; }
h2 { margin: 24px 0 8px; color: var(--muted); font-size: 12px; letter-spacing: 0.06em; text-transform: uppercase; }
code, .glimpse { font: 12.5px/1.6 var(--mono); }
a { color: var(--link); text-underline-offset: 3px; }
summary, button { cursor: pointer; }
:focus-visible { outline: 2px solid var(--link); outline-offset: 2px; }
del, ins { border-radius: 3px; color: var(--text); }
del { background: var(--red-mark); text-decoration-color: color-mix(in srgb, var(--text) 45%, transparent); }
ins { background: var(--green-mark); text-decoration: none; }
.glimpse :is(del, ins) { padding: 1px 4px; }
.muted, #matches { color: var(--muted); }
.grow { flex: 1 1 220px; }
#matches { margin-top: 16px; }

.top { display: flex; flex-wrap: wrap; gap: 16px 32px; align-items: end; justify-content: space-between; padding-top: 28px; }
.top > :first-child { padding-left: 14px; border-left: 4px solid var(--green); }
.top.failed > :first-child { border-color: var(--red); }
.top.changed > :first-child { border-color: var(--amber-mark); }
.brand { font: 600 13px/1.6 var(--mono); }
.brand span { color: var(--muted); font-weight: 400; }
#filter, #filter div { display: flex; flex-wrap: wrap; gap: 6px; }
#filter input, #filter button {
  height: 34px; padding: 0 12px; border: 1px solid var(--line); border-radius: 8px; background: var(--card); color: inherit; font: inherit;
}
#filter input { flex: 1 1 270px; width: 270px; }
#filter input::placeholder, #filter b { color: var(--muted); }
#filter [aria-pressed='true'] { border-color: var(--blue); background: var(--blue-wash); box-shadow: 0 0 0 1px var(--blue); }

.card { border: 1px solid var(--line); border-radius: 10px; background: var(--card); }
.empty { margin-top: 24px; padding: 40px; color: var(--muted); text-align: center; }
.rows > li, .fixture > summary, h3 { display: flex; flex-wrap: wrap; gap: 4px 12px; align-items: baseline; }
.rows > li, .more > summary { padding: 9px 16px; }
.rows > li:not([hidden]) ~ li, .more, .more li { border-top: 1px solid var(--line); }
.overview .badge, .status { min-width: 76px; text-align: center; }
.overview a { flex: 0 1 250px; text-decoration: none; }
.overview a:hover { text-decoration: underline; }
.place code { color: var(--muted); }
.missed { flex-basis: 100%; color: var(--muted); }
.missed code { padding: 1px 6px; border-radius: 4px; background: var(--amber-wash); color: var(--amber); }
.badge { padding: 1px 9px; border-radius: 20px; background: var(--grey-wash); font-size: 12px; font-weight: 600; }
.badge:is(.failed, .removed, .error, .ending, .path) { background: var(--red-wash); color: var(--red); }
.badge:is(.passed, .added, .recorded) { background: var(--green-wash); color: var(--green); }
.badge:is(.changed, .updated, .write, .stale) { background: var(--amber-wash); color: var(--amber); }
.badge:is(.renamed, .prompt, .request, .answer) { background: var(--blue-wash); color: var(--blue); }
.status { text-transform: capitalize; }

.fixture { margin-bottom: 10px; }
.fixture > summary { position: relative; padding: 11px 16px 11px 36px; border-radius: 10px; }
.fixture > summary::-webkit-details-marker { display: none; }
.fixture > summary::before {
  content: ''; position: absolute; top: 18px; left: 15px; width: 7px; height: 7px;
  border: solid var(--muted); border-width: 0 2px 2px 0; rotate: -45deg;
}
.fixture[open] > summary::before { rotate: 45deg; }
.fixture > summary b { font-size: 15px; }
.body { display: flex; flex-wrap: wrap; gap: 20px; align-items: start; padding: 16px; border-top: 1px solid var(--line); }
.changes { display: grid; flex: 1 1 480px; gap: 20px; min-width: 0; }
.change { display: grid; gap: 8px; border-radius: 2px; scroll-margin: 24px; }
.change:target { outline: 2px solid var(--amber-mark); outline-offset: 8px; }
h3 { font-size: 15px; font-weight: 400; }
.message { white-space: pre-wrap; }
.next { padding: 9px 12px; border-radius: 8px; background: var(--blue-wash); }
.next code { margin-left: 8px; user-select: all; }

.diff, .transcript { width: 100%; border: 1px solid var(--line); border-radius: 8px; }
.diff { overflow: hidden; border-spacing: 0; table-layout: fixed; }
.diff th { padding: 4px 22px; border-bottom: 1px solid var(--line); background: var(--inset); color: var(--muted); font-size: 12px; text-align: left; }
.diff td { position: relative; height: 22px; padding: 1px 10px 1px 22px; font: 12.5px/1.6 var(--mono); vertical-align: top; white-space: pre-wrap; }
.diff :is(td, th) + :is(td, th) { border-left: 1px solid var(--line); }
.diff td::before { position: absolute; left: 7px; }
td.removed { background: var(--red-wash); }
td.removed::before { content: '−'; color: var(--red); }
td.added { background: var(--green-wash); }
td.added::before { content: '+'; color: var(--green); }
td del { text-decoration: none; }
td.absent, .note td { background: var(--inset); }
.note td { color: var(--muted); text-align: center; }
.transcript summary { padding: 8px 12px; }
.transcript dl { display: grid; grid-template-columns: 90px 1fr; }
.transcript :is(dt, dd) { padding: 8px 12px; border-top: 1px solid var(--line); }
.transcript dt { color: var(--muted); font-size: 12px; font-weight: 600; }
.transcript dd { font: 12.5px/1.6 var(--mono); white-space: pre-wrap; }

.graph { width: min-content; min-width: 240px; max-width: 100%; border: 1px solid var(--line); border-radius: 8px; background: var(--inset); }
.graph.wide { width: 100%; }
.canvas { max-height: 620px; overflow: auto; padding: 4px; }
svg { display: block; margin: auto; }
figcaption { display: flex; flex-wrap: wrap; gap: 2px 14px; padding: 6px 12px; border-top: 1px solid var(--line); color: var(--muted); font-size: 12px; }
figcaption i { display: inline-block; width: 16px; margin-right: 6px; border-top: 2px var(--dash, solid) var(--ink); vertical-align: middle; }
figcaption .dot { width: 10px; height: 10px; border: 0; border-radius: 50%; background: var(--amber-mark); }
.both { --ink: var(--muted); --fill: var(--card); }
.before { --ink: var(--red); --fill: var(--red-wash); --dash: dashed; stroke-dasharray: 6 4; }
.after { --ink: var(--green); --fill: var(--green-wash); stroke-width: 2.5; }
.neither { --ink: color-mix(in srgb, var(--muted) 55%, transparent); --fill: var(--inset); --dash: dotted; stroke-dasharray: 2 3; }
.both, .before { stroke-width: 1.5; }
.edge { fill: none; stroke: var(--ink); }
.tip { fill: var(--ink); stroke: none; }
.node rect { fill: var(--fill); stroke: var(--ink); }
.node text { fill: var(--muted); font-size: 11px; }
.node .name { fill: var(--text); font: 600 12.5px var(--mono); }
.neither .name { fill: var(--muted); font-weight: 400; }
.node.fails text:not(.tally) { fill: var(--red); }
.node.both.marked rect { fill: var(--amber-wash); stroke: var(--amber); }
.node circle { fill: var(--amber-mark); }
.node .tally { fill: #1b2028; font-weight: 700; text-anchor: middle; }
svg a { text-decoration: none; }

@media (min-width: 1040px) {
  .graph:not(.wide) { position: sticky; top: 12px; }
}
@media (max-width: 720px) {
  body { padding: 0 12px 32px; }
  h1 { font-size: 21px; }
  #filter, .graph { width: 100%; }
  #filter input { height: 40px; font-size: 16px; }
  .overview a { flex: 1 1 150px; }
  .body { padding: 12px; }
  .canvas { max-height: 420px; }
  .graph:not(.wide) svg { max-width: 100%; height: auto; }
  .paired thead, .paired .absent, .paired .same + .same { display: none; }
  .paired :is(tbody, tr, td), .transcript dl { display: block; }
  .diff.paired td { height: auto; min-height: 22px; border-left: 0; }
  .transcript dd { padding-top: 0; border-top: 0; }
}
`;
