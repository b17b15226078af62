// Tab completion in Cobra's protocol, which kubectl and Flux speak to their plugins. It offers what the help lists.
import { UserError } from '../kube/user-error.ts';
import { createParser } from './parser.ts';

interface Candidate {
  word: string;
  description?: string;
}

interface Flag extends Candidate {
  short?: string;
  takesValue: boolean;
  choices: string[];
}

const OFFER_FILES = ':0';
const NO_FILES = ':4';

function helpOf(command: string[]): string {
  let help = '';
  const args = [...command, '--help'];
  createParser('$', args)
    .wrap(null)
    .parseSync(args, {}, (_error, _argv, output) => {
      help = output;
    });
  return help;
}

function commandsIn(help: string): Candidate[] {
  const section = help.match(/^Commands:$.*?\n\n/ms)?.[0] ?? '';
  return [...section.matchAll(/^ {2}\$ (\w+).*? {2,}(.*)$/gm)].map(([, word = '', description]) => ({
    word,
    description,
  }));
}

function flagsIn(help: string): Flag[] {
  return [...help.matchAll(/^ +(?:(-\w), )?(--[\w-]+) +(.*?) +(\[(?:boolean|string|array)\].*)$/gm)].map(
    ([, short, name = '', description = '', type = '']) => ({
      word: description.match(/--no-[\w-]+/)?.[0] ?? name,
      description,
      short,
      takesValue: !type.startsWith('[boolean]'),
      choices: type.match(/\[choices: (.*?)\]/)?.[1]?.match(/\w+/g) ?? [],
    }),
  );
}

async function valuesOf(flag: Flag, words: string[]): Promise<string[]> {
  const list = ({ '--context': 'contexts', '--cluster': 'clusters', '--user': 'users' } as const)[flag.word];
  if (!list) return flag.choices;
  const { loadKubeconfig } = await import('../cluster/kubeconfig.ts');
  const explicit = words.join('\n').match(/^--kubeconfig[=\n](.+)$/m)?.[1];
  try {
    return [...loadKubeconfig(explicit, process.env)[list].keys()];
  } catch (error) {
    if (error instanceof UserError) return [];
    throw error;
  }
}

/** The last of `words` is the one being typed, and may be empty. */
export async function complete(words: string[]): Promise<string> {
  const before = words.slice(0, -1);
  const [, inlineFlag, typed = ''] = (words.at(-1) ?? '').match(/^(?:(--[\w-]+)=)?(.*)$/s) ?? [];
  const commands = commandsIn(helpOf([]));
  const command = commands.find(({ word }) => before.includes(word));
  const flags = flagsIn(helpOf(command ? [command.word] : []));
  const previous = inlineFlag ?? before.at(-1) ?? '';
  const awaitingValue = flags.find(({ word, short, takesValue }) => takesValue && [word, short].includes(previous));

  let candidates: Candidate[] = command ? [] : commands;
  if (awaitingValue) candidates = (await valuesOf(awaitingValue, before)).map((word) => ({ word }));
  else if (typed.startsWith('-')) candidates = flags;

  const lines = candidates
    .filter(({ word }) => word.startsWith(typed) && !/\p{Cc}/u.test(word))
    .map(({ word, description }) => (description ? `${word}\t${description}` : word));
  return `${[...lines, candidates.length > 0 ? NO_FILES : OFFER_FILES].join('\n')}\n`;
}
