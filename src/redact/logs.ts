import { MASKED } from '../kube/masked.ts';
import { isRecord } from '../kube/object.ts';
import { type Sensitivity, sensitivityUnder } from './credentials.ts';
import { DEEPEST, meaningOf } from './secrets.ts';
import { isSecretValue } from './text/assignments.ts';

export interface LogScrubber {
  text(text: string): string;
  hide(value: string, sensitivity: Sensitivity): string;
}

/** Fields in which controllers log a part of an object, as Helm's drift detection does. */
const OBJECT_PART = /^(?:patch|values|data|stringData|manifest|diff)$/;
const PATCH_SYNTAX = /^(?:op|path)$/;

function scrubJson(root: unknown, scrubber: LogScrubber): unknown {
  function scrub(value: unknown, key: string, sensitivity: Sensitivity, inPart: boolean, depth: number): unknown {
    if (typeof value === 'string' || typeof value === 'number') {
      const isPart = inPart && typeof value === 'string' && !PATCH_SYNTAX.test(key);
      if (isPart || isSecretValue(key, sensitivity, `${value}`)) return scrubber.hide(`${value}`, sensitivity);
      return typeof value === 'string' ? scrubber.text(value) : value;
    }
    if (depth > DEEPEST) return MASKED;
    if (Array.isArray(value)) return value.map((item) => scrub(item, key, sensitivity, inPart, depth + 1));
    if (!isRecord(value)) return value;
    const result: Record<string, unknown> = {};
    for (const name in value) {
      const meaning = meaningOf(value, name);
      const isPart = inPart || OBJECT_PART.test(name);
      result[scrubber.text(name)] = scrub(
        value[name],
        meaning,
        sensitivityUnder(sensitivity, meaning),
        isPart,
        depth + 1,
      );
    }
    return result;
  }
  return scrub(root, '', 'none', false, 0);
}

/** The JSON object that ends a line. A timestamp or a console-format message may stand before it. */
function jsonTail(line: string): { before: string; value: unknown } | undefined {
  const start = line.endsWith('}') ? line.indexOf('{"') : -1;
  if (start < 0) return undefined;
  try {
    return { before: line.slice(0, start), value: JSON.parse(line.slice(start)) };
  } catch {
    return undefined;
  }
}

const LONGEST_RUN = 32_768;

/** Rewrites a log: JSON lines as values, so that they stay JSON, and other lines in runs, since a key spans several. */
export function rewriteLog(
  log: string,
  rewriteText: (text: string) => string,
  rewriteJson: (value: unknown) => unknown,
) {
  const output: string[] = [];
  let plain: string[] = [];
  let length = 0;
  const flush = () => {
    if (plain.length > 0) output.push(rewriteText(plain.join('\n')));
    plain = [];
    length = 0;
  };
  for (const line of log.split(/\r?\n/)) {
    const tail = jsonTail(line);
    // After a lead-in such as `from: ` the JSON is a quotation, which the patterns for text know better.
    if (tail && /^$|^\S+ $|\t$/.test(tail.before)) {
      flush();
      output.push(rewriteText(tail.before) + JSON.stringify(rewriteJson(tail.value)));
    } else {
      if (length + line.length > LONGEST_RUN) flush();
      plain.push(line);
      length += line.length + 1;
    }
  }
  flush();
  return output.join('\n');
}

export const scrubLog = (log: string, scrubber: LogScrubber): string =>
  rewriteLog(log, scrubber.text, (value) => scrubJson(value, scrubber));
