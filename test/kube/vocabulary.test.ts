import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { kstatus } from '../../src/kube/kstatus.ts';
import { parseSelector, selects } from '../../src/kube/selector.ts';
import { formatAge, formatDuration, parseDuration } from '../../src/kube/time.ts';
import { parseImage } from '../../src/kube/workloads.ts';

const conditions = (...entries) =>
  entries.map((entry) => entry.split(/[=/]/)).map(([type, status, reason]) => ({ type, status, reason }));
const READY = { replicas: 1, updatedReplicas: 1, readyReplicas: 1, availableReplicas: 1, currentReplicas: 1 };

const STATUSES = [
  ['x.io/v1', 'Thing', {}, 'Current'],
  ['x.io/v1', 'Thing', { metadata: { deletionTimestamp: 'now' } }, 'Terminating'],
  [
    'x.io/v1',
    'Thing',
    { metadata: { generation: 2 }, status: { observedGeneration: 1, conditions: conditions('Ready=True') } },
    'InProgress',
  ],
  ['x.io/v1', 'Thing', { status: { conditions: conditions('Ready=False') } }, 'InProgress'],
  ['x.io/v1', 'Thing', { status: { conditions: conditions('Synced=False') } }, 'Current'],
  ['x.io/v1', 'Thing', { status: { conditions: conditions('Stalled=True', 'Ready=False') } }, 'Failed'],
  ['x.io/v1', 'Service', { spec: { type: 'LoadBalancer' } }, 'Current'],
  ['v1', 'Service', { spec: { type: 'LoadBalancer', clusterIP: '10.0.0.1' } }, 'Current'],
  ['apps/v1', 'Deployment', { status: { ...READY, conditions: conditions('Available=True') } }, 'Current'],
  [
    'apps/v1',
    'Deployment',
    { status: { ...READY, replicas: 2, conditions: conditions('Available=True') } },
    'InProgress',
  ],
  [
    'apps/v1',
    'Deployment',
    { spec: { progressDeadlineSeconds: 600 }, status: { ...READY, conditions: conditions('Available=True') } },
    'InProgress',
  ],
  [
    'apps/v1',
    'Deployment',
    { status: { ...READY, conditions: conditions('Progressing=False/ProgressDeadlineExceeded') } },
    'Failed',
  ],
  ['apps/v1', 'StatefulSet', { spec: { updateStrategy: { type: 'OnDelete' } } }, 'Current'],
  ['apps/v1', 'StatefulSet', { status: { ...READY, currentRevision: 'a', updateRevision: 'b' } }, 'InProgress'],
  [
    'apps/v1',
    'StatefulSet',
    { spec: { updateStrategy: { rollingUpdate: { partition: 1 } } }, status: { ...READY, updatedReplicas: 0 } },
    'Current',
  ],
  [
    'apps/v1',
    'DaemonSet',
    { metadata: { generation: 1 }, status: { observedGeneration: 1, desiredNumberScheduled: 2, numberReady: 1 } },
    'InProgress',
  ],
  ['batch/v1', 'Job', { status: { startTime: 'now' } }, 'InProgress'],
  ['batch/v1', 'Job', { status: { conditions: conditions('Failed=True') } }, 'Failed'],
  ['v1', 'Pod', { status: { phase: 'Failed' } }, 'Current'],
  ['v1', 'Pod', { status: { phase: 'Pending', conditions: conditions('PodScheduled=False/Unschedulable') } }, 'Failed'],
  ['v1', 'PersistentVolumeClaim', { status: { phase: 'Pending' } }, 'InProgress'],
  [
    'apiextensions.k8s.io/v1',
    'CustomResourceDefinition',
    { status: { conditions: conditions('NamesAccepted=False') } },
    'Failed',
  ],
];

for (const [apiVersion, kind, body, status] of STATUSES) {
  test(`kstatus calls ${apiVersion} ${kind} ${JSON.stringify(body)} ${status}`, () => {
    assert.is(kstatus({ apiVersion, kind, metadata: {}, ...body }, 60_000).status, status);
  });
}

test('durations are read and written as Go does', () => {
  assert.equal(['1h30m', '1.5s', '250ms', '1d', ''].map(parseDuration), [5_400_000, 1500, 250, undefined, undefined]);
  assert.equal([3_570_000, 0].map(formatDuration), ['59m30s', '0s']);
  assert.equal([1000, 119 * 60_000, 49 * 3_600_000].map(formatAge), ['1 second', '119 minutes', '2 days']);
});

test('a selector in its string form is understood, or refused whole', () => {
  const matches = (text) => selects(parseSelector(text), { tier: 'web' });
  assert.equal(['tier', '!tier', 'tier=web', 'tier!=web', 'tier in (db, web),!zone', 'zone notin (a)'].map(matches), [
    true,
    false,
    true,
    false,
    true,
    true,
  ]);
  assert.is(parseSelector('tier=web,size>3'), undefined);
});

test("a registry's port is not a tag", () => {
  assert.equal(parseImage('host:5000/app'), { repository: 'host:5000/app' });
  assert.equal(parseImage('host:5000/app:1.2@sha256:ab'), { repository: 'host:5000/app', tag: '1.2' });
});

test.run();
