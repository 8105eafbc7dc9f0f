import { showControls } from '../support/terminal-text.js';
import type { Report } from './model.js';

/** The `json` reporter. What a terminal or a CI runner would act on is written with escapes, which parse back. */
export function renderJson(report: Report): string {
  return `${showControls(JSON.stringify(report, null, 2)).replace(/#(?=#(?:vso)?\[)/g, '\\u0023')}\n`;
}
