import type { Condition, KubeObject } from './object.ts';

export function conditionsOf(object: KubeObject): Condition[] {
  const conditions = object.status?.conditions;
  return Array.isArray(conditions) ? conditions : [];
}

export const conditionOf = (object: KubeObject, type: string): Condition | undefined =>
  conditionsOf(object).find((condition) => condition.type === type);

/** The condition, only if it has the given status. */
export function conditionIf(
  object: KubeObject,
  type: string,
  status: 'True' | 'False' | 'Unknown',
): Condition | undefined {
  const condition = conditionOf(object, type);
  return condition?.status === status ? condition : undefined;
}

export const isReady = (object: KubeObject): boolean => conditionIf(object, 'Ready', 'True') !== undefined;
