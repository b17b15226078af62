// Holds the report's advice against the cluster that it was given for.
import type { Report, Step } from '../../src/analyze/report.ts';
import type { KubeObject } from '../../src/kube/object.ts';
import { keyOf, refOf } from '../../src/kube/ref.ts';
import type { Recovery } from './scenario.ts';
import type { Stage } from './stage.ts';

/** These come and go in any rollout. */
const TRANSIENT = /^(events|pods|replicasets|leases|ipaddresses|componentstatuses)\b/;

async function objectsByUid({ plane }: Stage): Promise<Map<string | undefined, string>> {
  const served = await plane.kubectl(['api-resources', '--verbs=list', '-o', 'name']);
  const resources = served.split('\n').filter((name) => name && !TRANSIENT.test(name));
  const items: KubeObject[] = JSON.parse(await plane.kubectl(['get', resources.join(), '-A', '-o', 'json'])).items;
  return new Map(items.map((item) => [item.metadata.uid, keyOf(refOf(item))]));
}

async function report({ shell }: Stage): Promise<Report> {
  return JSON.parse(await shell('kubectl flux-snapshot collect -o - | kubectl flux-snapshot analyze - --format json'));
}

async function carryOut(
  stage: Stage,
  { text, command }: Step,
  { byHand, append, leaveOut }: Recovery,
): Promise<string> {
  const words = `${text} ${command ?? ''}`;
  if (leaveOut?.test(words)) return `left out: ${words}`;
  const [asksForIt, doByHand] = byHand;
  if (asksForIt.test(words)) await doByHand(stage);
  else if (!command) throw new Error(`The scenario does not say how to do this: ${text}`);
  if (command) await stage.shell(append?.[0].test(words) ? `${command} ${append[1]}` : command);
  return `done: ${command ?? text}`;
}

/** Follows the steps. Throws unless they end the incident, and destroy only what the report warned of. */
export async function recover(stage: Stage, recovery: Recovery, say: (line: string) => void): Promise<void> {
  const before = await objectsByUid(stage);
  const findings = (await report(stage)).findings.filter(({ code }) => code === recovery.code);
  if (findings.length === 0) throw new Error(`The report has no finding ${recovery.code}`);
  for (const step of findings.flatMap(({ steps }) => steps)) say(await carryOut(stage, step, recovery));

  // The verdict alone would not do: it is also healthy while a new wait is young.
  await stage.waitUntilAllApplied();
  const after = await report(stage);
  if (after.verdict !== 'healthy') {
    throw new Error(`The verdict is still ${after.verdict}: ${after.findings.map(({ title }) => title).join('; ')}`);
  }

  const remaining = await objectsByUid(stage);
  const destroyed = [...before].flatMap(([uid, key]) => (remaining.has(uid) ? [] : key));
  const unwarned = destroyed.filter((key) => !recovery.warnedOf?.test(key));
  if (unwarned.length > 0) throw new Error(`The steps destroyed ${unwarned.join(', ')} without a warning`);
  say(`the steps ended the incident, and destroyed ${destroyed.join(', ') || 'nothing'}`);
}
