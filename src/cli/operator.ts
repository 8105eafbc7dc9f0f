import type { Operator } from '../run/record/host.js';
import { plainText } from '../support/terminal-text.js';
import { UserError } from '../support/user-error.js';

type Prompts = typeof import('@clack/prompts');

export function hasTerminal(): boolean {
  return process.stdin.isTTY === true && process.stdout.isTTY === true;
}

export const terminalOperator: Operator = {
  choose: (question, choices, context) =>
    ask(context, ({ select }) =>
      select({ message: plainText(question), options: choices.map((value) => ({ value, label: plainText(value) })) }),
    ),
  confirm: (question) =>
    ask(undefined, ({ confirm }) => confirm({ message: plainText(question), initialValue: false })),
  type: (question, check, context) =>
    ask(context, ({ text }) =>
      text({ message: plainText(question), defaultValue: '', validate: (reply) => check?.(reply ?? '') }),
    ),
};

async function ask<T>(
  context: string | undefined,
  prompt: (prompts: Prompts) => Promise<T>,
): Promise<Exclude<T, symbol>> {
  const prompts = await import('@clack/prompts');
  if (context) prompts.log.message(plainText(context.trimEnd()));
  const reply = await prompt(prompts);
  if (prompts.isCancel(reply)) throw new UserError('The question was cancelled.');
  return reply as Exclude<T, symbol>;
}
