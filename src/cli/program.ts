import { Command, InvalidArgumentError } from 'commander';
import { VERSION } from '../support/version.js';

const REPORTER_HELP = 'terminal, markdown, html, junit or json, with =FILE to write a file; may be repeated';

/** The commands and their flags. Each loads its own code, so that none pays for another's. */
export function createProgram(): Command {
  const program = new Command('realm-replay')
    .description('Record a workflow once against real services and models, replay it offline, and review what changed.')
    .version(VERSION)
    .exitOverride()
    .showHelpAfterError('Add --help to see the flags and some examples.')
    .addHelpText(
      'after',
      examples(
        ['record flow/', 'run it live, and write a fixture and a cassette'],
        ['replay', 'check every fixture, offline'],
        ['diff main', 'show what the recordings changed since main'],
      ),
    )
    .addHelpText(
      'after',
      '\nExit codes: 0 all well; 1 a fixture failed or a recording was not saved; 2 the command could not start.',
    );
  addRecord(program);
  addReplay(program);
  addOthers(program);
  return program;
}

function addRecord(program: Command): void {
  program
    .command('record')
    .description('run a workflow live, and save it as a fixture and a cassette')
    .argument('[flow]', "a workflow file or its folder (default: the project's one flow, or all with --all)")
    .option('--name <name>', "the fixture's name (default: default)")
    .option('--params <JSON|@file>', "the run's params")
    .option('--gate <step=choice>', 'your choice at a gate; may be repeated', collect)
    .option('--answer <step=JSON|@file>', "an agent step's answer, in place of a model; may be repeated", collect)
    .option('--expect <phase>', 'save a run that ends as failed or aborted')
    .optionsGroup('Models:')
    .option('--provider <name>', 'openai or anthropic (default: the one whose key is set)')
    .option('--model <name>', 'the model that answers agent steps')
    .option('--base-url <url>', 'the address of an OpenAI-compatible server')
    .option('--strict-base-url', 'ask that server for strict structured output')
    .option('--provider-module <file>', 'a module whose default export is your own LlmProvider')
    .option(
      '--schema-retries <count>',
      'how often to ask again when an answer does not fit (default: 2)',
      wholeNumber(0),
    )
    .option('--llm-timeout <seconds>', 'how long one request may take (default: 600)', wholeNumber(1))
    .optionsGroup('Recording again:')
    .option('--all', 'record every recorded fixture of the flow')
    .option('--changed', 'reuse each step that still matches, and run only the others live')
    .option('--from <name>', 'as --changed, starting from another fixture')
    .option('--allow-writes', 'send writes without asking')
    .option('--reuse-writes', "send no service write, and keep the service's old reply")
    .addHelpText(
      'after',
      examples(
        [`record flow/ --params '{"order":"A-17"}' --model gpt-4o --gate decide=approve`],
        ['record flow/ --name rejected --from default --gate decide=reject', 'the other branch'],
        ['record flow/ --all --changed --reuse-writes', 'after a prompt edit: model calls only'],
      ),
    )
    .action(async (flow, options) => (await import('./record.js')).record(flow, options));
}

function addReplay(program: Command): void {
  program
    .command('replay')
    .alias('test')
    .description('replay fixtures offline, and fail on any change in behaviour')
    .argument('[flow...]', 'workflow files or their folders (default: every flow in the project)')
    .option('-f, --fixtures <dir>', "the folder of fixtures, in place of the flow's own")
    .option('-t, --test-name <name>', 'only the fixture of this name, or else those with it in their name')
    .option('--update', 'accept the changes that need no new recording')
    .option('--watch', 'replay again whenever a file changes')
    .option('--coverage', 'list the steps and gate choices that no fixture reaches')
    .option('--shard <I/N>', 'only the I-th of N parts, for a CI matrix')
    .option('--reporter <name[=FILE]>', REPORTER_HELP, collect)
    .addHelpText(
      'after',
      examples(['replay'], ['replay flow/ -t rejected --update'], ['replay --shard 2/4 --reporter junit=results.xml']),
    )
    .action(async (flows, options) => (await import('./replay.js')).replay(flows, options));
  program
    .command('review')
    .description('accept, reject or skip the changes that a replay finds, one at a time')
    .argument('[flow...]', 'workflow files or their folders (default: every flow in the project)')
    .addHelpText('after', examples(['review'], ['review flow/']))
    .action(async (flows) => (await import('./review.js')).review(flows));
}

function addOthers(program: Command): void {
  program
    .command('diff')
    .description("compare the working tree's fixtures and cassettes with a git ref's")
    .argument('[git-ref]', 'the ref to compare with', 'HEAD')
    .option('--reporter <name[=FILE]>', REPORTER_HELP, collect)
    .addHelpText('after', examples(['diff'], ['diff main --reporter markdown --reporter html=report.html']))
    .action(async (ref, options) => (await import('./diff.js')).diff(ref, options));
  program
    .command('import')
    .description('turn a HAR, vcrpy, Ruby VCR or nock recording into a cassette, without its secrets')
    .argument('<file>', "the other tool's recording")
    .option('--out <file>', 'where to write the cassette')
    .addHelpText('after', examples(['import recording.har --out test/cassettes/checkout.json']))
    .action(async (file, options) => (await import('./import.js')).importFile(file, options));
  program
    .command('init')
    .description('write the GitHub Actions workflow and the git settings; overwrites nothing')
    .addHelpText('after', examples(['init']))
    .action(async () => (await import('./init.js')).init(process.cwd()));
}

function examples(...rows: [command: string, purpose?: string][]): string {
  return `\nExamples:\n${rows.map(([command, purpose]) => `  realm-replay ${command}${purpose ? `   # ${purpose}` : ''}`).join('\n')}`;
}

function collect(value: string, earlier: string[] = []): string[] {
  return [...earlier, value];
}

function wholeNumber(least: number): (value: string) => number {
  return (value) => {
    if (/^\d+$/.test(value) && Number(value) >= least) return Number(value);
    throw new InvalidArgumentError(`Give a whole number, ${least} or more.`);
  };
}
