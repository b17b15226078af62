import type { KubeObject } from '../kube/object.ts';
import { groupOf } from '../kube/ref.ts';
import { UserError } from '../kube/user-error.ts';
import type { SnapshotBuilder } from './builder.ts';
import type { Entry } from './input/archives.ts';
import { parseObjects } from './input/documents.ts';
import type { Input } from './input/files.ts';
import { SyntaxProblem } from './input/json.ts';
import type { Budget } from './input/limits.ts';
import { splitLogs } from './input/loose-logs.ts';
import { decodeText } from './input/text.ts';

/** One run of the reader. */
export interface Reading {
  builder: SnapshotBuilder;
  budget: Budget;
  warnings: string[];
}

export const WORKING_COMMAND =
  'kubectl get kustomizations,helmreleases,gitrepositories,ocirepositories,helmrepositories,helmcharts,deployments,pods,events -A -o yaml';

const TABLE_HEADER = /^ {0,8}(?:NAMESPACE|NAME|LAST SEEN)[ \t]+[A-Z][A-Z-]+\b/m;
const DESCRIPTION = /^Name: {2,}\S/m;

/** The user's own command, if the paste shows it, with the flag that it lacked. */
function commandFor(table: string): string {
  const typed = table.match(
    /\bkubectl get(?: (?:[a-z][\w.,/-]{0,200}|-A|--all-namespaces|-n)){1,6}(?=(?: -o ?wide)?$)/m,
  );
  return typed ? `${typed[0]} -o yaml` : WORKING_COMMAND;
}

function whyUnreadable(text: string, syntax?: SyntaxProblem): string {
  if (text.trim() === '') return 'is empty';
  const form = TABLE_HEADER.test(text) ? 'a table' : DESCRIPTION.test(text) && 'the output of kubectl describe';
  if (form) return `is ${form}, which leaves out what a diagnosis needs. Run this instead: ${commandFor(text)}`;
  if (text.includes('\0')) return 'is neither text nor a .tar.gz, .tar or .zip archive';
  return syntax?.message ?? `holds no Kubernetes objects. Give a bundle, or the output of: ${WORKING_COMMAND}`;
}

const sentence = (subject: string, predicate: string): string =>
  `${subject} ${predicate}${predicate.endsWith('-o yaml') ? '' : '.'}`;

/** Nothing may be called missing because it came after a cut. */
function recordCut(source: string, objects: KubeObject[], { builder, warnings }: Reading): void {
  warnings.push(`${source} is cut short. It is analyzed as far as it goes.`);
  builder.addGap({ what: `the rest of ${source}`, why: 'the file is cut short' });
  const kinds = new Map(
    objects.map(({ apiVersion, kind }) => [`${apiVersion} ${kind}`, { group: groupOf(apiVersion), kind }]),
  );
  for (const kind of kinds.values()) builder.addCoverage({ ...kind, state: 'partial', error: 'the file is cut short' });
}

function readFile({ path, data }: Entry, cut: boolean, reading: Reading): { objects: KubeObject[]; problem?: string } {
  const { builder, budget, warnings } = reading;
  const { logs, rest } = splitLogs(path, decodeText(data));
  for (const log of logs) builder.addLog(log);
  try {
    const documents = parseObjects(rest, path, budget);
    const objects = builder.addObjects(documents.values, path);
    if (objects.length === 0) {
      if (documents.cut) return { objects, problem: 'is cut short before the end of its first object' };
      const isExpected = logs.length > 0 || /\bitems"?: ?(?:\[\s*\]|null)/.test(rest);
      return { objects, problem: isExpected ? undefined : whyUnreadable(rest) };
    }
    if (documents.cut || cut) recordCut(path, objects, reading);
    const skipped = documents.values.length - objects.length;
    if (skipped > 0) warnings.push(`${path}: skipped ${skipped} without an apiVersion, a kind or a name.`);
    return { objects };
  } catch (error) {
    if (!(error instanceof SyntaxProblem)) throw error;
    return { objects: [], problem: whyUnreadable(rest, error) };
  }
}

/** Adds the output of kubectl, and logs. Returns the objects that were found. */
export function readLoose(input: Input, reading: Reading): KubeObject[] {
  const results = input.files.map((file) => ({
    ...file,
    ...readFile(file, input.cut && !input.isCollection, reading),
  }));
  const objects = results.flatMap((result) => result.objects);
  const problems = results.flatMap(({ path, problem }) => (problem ? { path, problem } : []));
  if (objects.length === 0 && input.cut) {
    throw new UserError(
      `${input.name} is cut short or damaged, and nothing before that point can be read. Download it again.`,
    );
  }
  const [first] = problems;
  if (first && objects.length === 0)
    throw new UserError(sentence(input.isCollection ? first.path : input.name, first.problem));
  for (const { path, problem } of problems) {
    reading.warnings.push(sentence(`Skipped ${path}, which`, problem));
    reading.builder.addGap({ what: path, why: `it ${problem.split('. ')[0]}` });
  }
  if (input.cut && input.isCollection) recordCut(input.name, objects, reading);
  return objects;
}
