import type { PodLog } from '../../bundle/snapshot.ts';
import { type LogLine, parseLogLine } from '../../flux/log-line.ts';
import { groupBy, sortBy } from '../../kube/collections.ts';
import type { KubeObject } from '../../kube/object.ts';
import { idOf, refOf } from '../../kube/ref.ts';
import type { Cluster } from '../cluster.ts';
import { perCluster, perObject } from './cache.ts';

export interface LogEntry extends LogLine {
  log: PodLog;
  /** Counted from 1. */
  line: number;
}

export const entriesOf = perObject((_, log: PodLog): LogEntry[] =>
  log.text
    .split('\n')
    .flatMap((text, index) => (text.trim() ? { ...parseLogLine(text.trimEnd()), log, line: index + 1 } : [])),
);

const orderedLogs = perCluster((cluster) =>
  sortBy(
    cluster.snapshot.logs,
    ({ namespace, pod, container, previous }) => `${namespace} ${pod} ${container} ${!previous}`,
  ),
);
const logsByPod = perCluster((cluster) => groupBy(orderedLogs(cluster), ({ namespace, pod }) => `${namespace}/${pod}`));

/** A container's previous log comes before its current one. */
export const logsOf = (cluster: Cluster, { metadata }: KubeObject): PodLog[] =>
  logsByPod(cluster).get(`${metadata.namespace}/${metadata.name}`) ?? [];

const entriesBySubject = perCluster((cluster) => {
  const entries = orderedLogs(cluster)
    .filter(({ text }) => text.includes('"controllerKind"') || text.includes('"reconciler kind"'))
    .flatMap((log) => entriesOf(cluster, log));
  const newestFirst = entries.reverse().sort((a, b) => (b.time ?? 0) - (a.time ?? 0));
  return groupBy(newestFirst, ({ subject }) => subject && idOf(subject));
});

/** What controllers logged while reconciling the object, newest first. */
export const entriesAbout = (cluster: Cluster, object: KubeObject): LogEntry[] =>
  entriesBySubject(cluster).get(idOf(refOf(object))) ?? [];

/** The line that best says why a container ended: its last fatal line, else its last error, else its last line. */
export function lastWordsOf(cluster: Cluster, pod: KubeObject, container: string | undefined): LogEntry | undefined {
  const logs = logsOf(cluster, pod).filter((log) => log.container === container);
  const entries = logs.map((log) => entriesOf(cluster, log).slice(-60)).find((lines) => lines.length > 0) ?? [];
  const isMarked = ({ text }: LogEntry) => /\b(?:FATAL|ERROR|[Ff]atal|panic)\b|(?:Error|Exception):/.test(text);
  const errors = entries.filter((entry) => entry.level === 'error' || isMarked(entry));
  return errors.slice(-3).findLast(isMarked) ?? errors.at(-1) ?? entries.at(-1);
}
