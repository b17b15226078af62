import type { KubeObject } from './object.ts';
import { groupOf, makeRef, type Ref } from './ref.ts';
import { parseTime } from './time.ts';

/** A core/v1 Event. */
export interface KubeEvent extends KubeObject {
  involvedObject?: { apiVersion?: string; kind?: string; namespace?: string; name?: string; uid?: string };
  type?: string;
  reason?: string;
  message?: string;
  count?: number;
  firstTimestamp?: string;
  lastTimestamp?: string;
  eventTime?: string;
  series?: { count?: number; lastObservedTime?: string };
  source?: { component?: string };
  reportingComponent?: string;
}

export function subjectOf({ involvedObject: subject }: KubeEvent): Ref | undefined {
  if (!subject?.kind || !subject.name) return undefined;
  return makeRef(subject.kind, subject.namespace, subject.name, subject.apiVersion && groupOf(subject.apiVersion));
}

export const firstSeen = (event: KubeEvent): number =>
  parseTime(event.firstTimestamp ?? event.eventTime ?? event.metadata.creationTimestamp) ?? 0;

export const lastSeen = (event: KubeEvent): number =>
  parseTime(event.series?.lastObservedTime ?? event.lastTimestamp) ?? firstSeen(event);

export const timesSeen = (event: KubeEvent): number => event.series?.count ?? event.count ?? 1;
