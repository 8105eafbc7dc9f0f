import { checkShape, type Shape } from '../../support/shape.js';
import { nearestName } from '../../support/suggest.js';
import { UserError } from '../../support/user-error.js';
import type { YamlDocument } from '../../support/yaml-document.js';
import type { ValuePath } from '../../support/yaml-lines.js';
import { InvalidWorkflowError } from '../invalid-workflow-error.js';

interface Finding {
  path: ValuePath;
  message: string;
  fix?: string | undefined;
}

const MOST_ERRORS_SHOWN = 20;

/** Collects what is wrong with one part of a workflow. Paths are relative to that part. */
export class Findings {
  constructor(
    private readonly found: { errors: Finding[]; warnings: Finding[] } = { errors: [], warnings: [] },
    private readonly base: ValuePath = [],
    private readonly label = '',
  ) {}

  get errorCount(): number {
    return this.found.errors.length;
  }

  /** The findings of an inner part, whose messages start with `label`. */
  at(path: ValuePath, label = this.label): Findings {
    return new Findings(this.found, [...this.base, ...path], label);
  }

  error(path: ValuePath, message: string, fix?: string): void {
    this.found.errors.push({ path: [...this.base, ...path], message: this.label + message, fix });
  }

  warn(path: ValuePath, message: string, fix?: string): void {
    this.found.warnings.push({ path: [...this.base, ...path], message: this.label + message, fix });
  }

  /**
   * Reports where the value of `key` does not fit, and says whether it does. An unknown key in it only warns.
   * `message` replaces the usual wording.
   */
  fits(key: string, shape: Shape, value: unknown, message?: string): boolean {
    const before = this.errorCount;
    for (const { path, problem, fix, keyword } of checkShape(shape, value, [key])) {
      const text = problem.replace(/\.$/, '');
      if (keyword === 'additionalProperties') this.warn(path, text, fix);
      else this.error(path, message ?? text, fix);
    }
    return this.errorCount === before;
  }

  ignoreUnknownKey(key: string, known: Iterable<string>): void {
    const nearest = nearestName(key, known);
    this.warn([key], `unknown key '${key}' is ignored`, nearest && `Did you mean '${nearest}'?`);
  }

  /** Throws all the errors as one, or else returns the warnings. */
  conclude({ lineOf }: YamlDocument, file: string | undefined): string[] {
    const { errors, warnings } = this.found;
    const withLine = ({ path, message }: Finding): string => `${message} (line ${lineOf(path) ?? 1})`;
    if (errors[0]) {
      const all = errors.map(withLine);
      const shown = all.slice(0, MOST_ERRORS_SHOWN);
      const fixes = new Set(errors.slice(0, MOST_ERRORS_SHOWN).flatMap(({ fix }) => fix ?? []));
      if (all.length > shown.length) shown.push(`and ${all.length - shown.length} more`);
      const place = { file, line: lineOf(errors[0].path), fix: [...fixes].join('\n') };
      throw new InvalidWorkflowError(`Invalid workflow: ${shown.join('; ')}`, all, place);
    }
    return warnings.map(({ path, message, fix }) => {
      const text = fix ? `${message}. ${fix}` : `${message}.`;
      return new UserError(text, { file, line: lineOf(path) }).message;
    });
  }
}
