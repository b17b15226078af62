import type { Scenario } from './scenario.ts';
import { allWorkersWaiting } from './scenarios/all-workers-waiting.ts';
import { buildErrorEchoesSecret } from './scenarios/build-error-echoes-secret.ts';
import { chartVersionMissing } from './scenarios/chart-version-missing.ts';
import { dependencyCycle } from './scenarios/dependency-cycle.ts';
import { fluxNamespaceTerminating } from './scenarios/flux-namespace-terminating.ts';
import { gitCredentialRejected } from './scenarios/git-credential-rejected.ts';
import { healthy } from './scenarios/healthy.ts';
import { helmHookFailed, helmUpgradeRolledBack, helmUpgradeTimedOut } from './scenarios/helm-upgrades.ts';
import { missingCrd } from './scenarios/missing-crd.ts';
import { oneFailureAmong200 } from './scenarios/one-failure-among-200.ts';
import { orphanedReplicaSets } from './scenarios/orphaned-replicasets.ts';
import { staleObservedGeneration } from './scenarios/stale-observed-generation.ts';
import { suspended } from './scenarios/suspended.ts';

export const SCENARIOS: Scenario[] = [
  healthy,
  allWorkersWaiting,
  fluxNamespaceTerminating,
  oneFailureAmong200,
  staleObservedGeneration,
  suspended,
  orphanedReplicaSets,
  helmUpgradeTimedOut,
  helmUpgradeRolledBack,
  helmHookFailed,
  dependencyCycle,
  missingCrd,
  gitCredentialRejected,
  chartVersionMissing,
  buildErrorEchoesSecret,
];
