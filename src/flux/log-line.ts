import { isRecord, textAt } from '../kube/object.ts';
import { makeRef, type Ref } from '../kube/ref.ts';
import { parseTime } from '../kube/time.ts';
import { fluxGroupOf, isFluxKind } from './kinds.ts';

export interface LogLine {
  level: 'error' | 'info';
  time?: number;
  /** The message, followed by its error. */
  text: string;
  /** The object that was being reconciled. */
  subject?: Ref;
}

const PLAIN_ERROR = /\b(?:error|fatal|panic|exception|failed)\b|^[EF]\d{4} /i;
const LEADING_TIME = /^\d{4}-\d\d-\d\dT[\d:.]+(?:Z|[+-]\d\d:?\d\d)/;

function parseJson(line: string): Record<string, unknown> | undefined {
  try {
    const value: unknown = line.startsWith('{') ? JSON.parse(line) : undefined;
    return isRecord(value) ? value : undefined;
  } catch {
    return undefined;
  }
}

function subjectOf(fields: Record<string, unknown>): Ref | undefined {
  const kind = textAt(fields, 'controllerKind') ?? textAt(fields, 'reconciler kind');
  const name = textAt(fields, 'name');
  if (!kind || !name) return undefined;
  const group = textAt(fields, 'controllerGroup') ?? (isFluxKind(kind) ? fluxGroupOf(kind) : undefined);
  return makeRef(kind, textAt(fields, 'namespace'), name, group);
}

/** Reads a controller's JSON line. Any other line, such as a panic, is taken as text. */
export function parseLogLine(line: string): LogLine {
  const fields = parseJson(line);
  if (!fields) {
    return {
      level: PLAIN_ERROR.test(line) ? 'error' : 'info',
      time: parseTime(line.match(LEADING_TIME)?.[0]),
      text: line,
    };
  }
  const parts = [textAt(fields, 'msg') ?? textAt(fields, 'message'), textAt(fields, 'error') ?? textAt(fields, 'err')];
  return {
    level: /error|fatal|panic/i.test(textAt(fields, 'level') ?? '') ? 'error' : 'info',
    time: parseTime(fields.ts ?? fields.time),
    text: parts.filter(Boolean).join(': ') || line,
    subject: subjectOf(fields),
  };
}
