import { isRecord, type KubeObject } from '../../kube/object.ts';
import { groupOf } from '../../kube/ref.ts';
import { exceptionsOf } from '../keep-list.ts';
import { rewriteLog } from '../logs.ts';
import { memoize } from '../memo.ts';
import { type Rewriter, rewriteStrings } from '../strings.ts';
import { ENUM_FIELD, PROSE_FIELD, USER_MAP } from './vocabulary.ts';

/** What to do with each of the two sorts of text. Learning and replacing take the same walk. */
export interface Visitor {
  name(text: string): string;
  prose(text: string): string;
}

const BUILT_IN_GROUP = /^(?:apps|batch|autoscaling|policy|extensions)(?:\/v\w+)?$/;
const ENUM_VALUE = /^[A-Z][A-Za-z]*$/;

const sortOf = memoize((key) => {
  if (/^(?:apiVersion|apiGroups?|group|controllerGroup)$/.test(key)) return 'group';
  if (ENUM_FIELD.test(key)) return 'enum';
  return PROSE_FIELD.test(key) ? 'prose' : 'name';
});
const isUserMap = memoize((key) => USER_MAP.test(key));

const COMMON_LABEL = /^(?:app|name|owner|status|version|createdAt|modifiedAt|matchLabels|matchExpressions)$/;

function rewriterOf(visitor: Visitor): Rewriter {
  const labelKey = (key: string) => (COMMON_LABEL.test(key) ? key : visitor.name(key));
  return {
    key: (key, parent) => {
      if (isUserMap(parent)) return labelKey(key);
      return /[./]/.test(key) ? visitor.prose(key) : key;
    },
    value: (text, key, parent) => {
      const sort = sortOf(key);
      if (sort === 'prose') return visitor.prose(text);
      if (isUserMap(parent)) return text === 'Helm' || key.includes('fluxcd.io/ssa') ? text : visitor.name(text);
      if (parent === 'matchExpressions' && key === 'key') return labelKey(text);
      if (sort === 'group') return BUILT_IN_GROUP.test(text) ? text : visitor.name(text);
      if (sort === 'enum') return text.includes('.') ? visitor.prose(text) : text;
      // The name of a variable is code; `Always` is a setting, unless it names someone.
      if (parent === 'env' || (ENUM_VALUE.test(text) && parent !== 'author')) return visitor.prose(text);
      return visitor.name(text);
    },
  };
}

/** Visits the strings of references, coverage and the like. */
export const visitValue = <Value>(value: Value, visitor: Visitor): Value => rewriteStrings(value, rewriterOf(visitor));

function visitKeys(value: unknown, visitor: Visitor): unknown {
  return rewriteStrings(value, { key: (key) => (/[./]/.test(key) ? key : visitor.prose(key)), value: (text) => text });
}

export function visitObject(original: KubeObject, visitor: Visitor): KubeObject {
  const object = visitValue(original, visitor);
  const spec: unknown = object.spec;
  if (!isRecord(spec)) return object;
  // The keys of free-form places are all that is left of them, and may hold a name too.
  if (!exceptionsOf(groupOf(original.apiVersion), original.kind))
    return { ...object, spec: visitKeys(spec, visitor) as object };
  const freeForm = ['values', 'postBuild', 'inputs', 'resources', 'defaultValues', 'eventMetadata'].filter(
    (key) => key in spec,
  );
  const visited = freeForm.map((key) => [key, visitKeys(spec[key], visitor)]);
  return visited.length > 0 ? { ...object, spec: { ...spec, ...Object.fromEntries(visited) } } : object;
}

export function visitLog(text: string, visitor: Visitor): string {
  const rewriter = rewriterOf(visitor);
  const logRewriter: Rewriter = {
    key: (key) => (key.includes('/') ? visitor.prose(key) : key),
    value: (value, key, parent) => {
      const isKnown = key === 'name' || key === 'namespace' || sortOf(key) !== 'name';
      return isKnown ? rewriter.value(value, key, parent) : visitor.prose(value);
    },
  };
  return rewriteLog(text, visitor.prose, (value) => rewriteStrings(value, logRewriter));
}
