import type { Snapshot } from '../bundle/snapshot.ts';
import { Cluster } from './cluster.ts';
import { detailsOf } from './details/details.ts';
import { factsOf } from './details/facts.ts';
import { diagnose } from './diagnose.ts';
import { findObject } from './focus/find-object.ts';
import { focusOn } from './focus/focus.ts';
import { narrow, type Question } from './focus/narrow.ts';
import type { Report } from './report.ts';

export function analyze(snapshot: Snapshot, question: Question = {}): Report {
  const cluster = new Cluster(snapshot);
  const diagnosis = diagnose(cluster);
  const target = findObject([snapshot], diagnosis.findings, question);
  const answer = narrow(cluster, diagnosis, target, question.ignore);
  return {
    schemaVersion: 1,
    snapshot: factsOf(cluster),
    ...answer,
    focus: target && focusOn(cluster, target, answer.findings),
    details: detailsOf(cluster, answer.findings),
  };
}
