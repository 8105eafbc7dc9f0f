/** Why an agent step cannot be answered, and what to try. `startAgents` adds the step and removes secrets. */
export class AgentFailure extends Error {
  override name = 'AgentFailure';
  readonly fix: string | undefined;

  constructor(problem: string, fix?: string) {
    super(problem);
    this.fix = fix;
  }
}
