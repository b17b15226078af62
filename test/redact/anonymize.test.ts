import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { analyze } from '../../src/analyze/analyze.ts';
import { anonymizeSnapshot } from '../../src/bundle/anonymized.ts';
import { readInputs } from '../../src/bundle/read.ts';
import { packBundle } from '../../src/bundle/write.ts';
import { idOf } from '../../src/kube/ref.ts';
import { failing, logOf, OBJECTS, object, objectsOf, snapshotOf } from '../bundle/fixture.ts';

function anonymized(original) {
  const { snapshot, names } = anonymizeSnapshot(original);
  const { words } = JSON.parse(names);
  const back = (text, show = (word) => word) =>
    text.replace(/[a-z]+/g, (word) => (Object.hasOwn(words, word) ? show(words[word]) : word));
  return { snapshot, back };
}

/** The message with each replaced word as its original in capitals. */
function marked(message, ...names) {
  const objects = [object('Event', 'e', { message }), ...names.map((name) => object('Service', name))];
  const { snapshot, back } = anonymized(snapshotOf(objects));
  return back(objectsOf(snapshot)[0].message, (word) => word.toUpperCase());
}

test('no name survives in the bytes of the archive', async () => {
  const release = object('HelmRelease', 'ledger', {
    metadata: { labels: { 'acmecorp.net/squad': 'Wombats' } },
    spec: { values: { ledgerUrl: 'x' }, chart: { spec: { chart: 'bookkeeper' } } },
    status: failing(
      'UpgradeFailed',
      'mail jane.doe@initech.com about vault.hooli.net, 203.0.113.9 and [2a01:4f8::2]:443',
    ),
  });
  const containers = [
    {
      name: 'teller',
      image: '123456789012.dkr.ecr.eu-west-1.amazonaws.com/vaultco/till:1.2',
      env: [{ name: 'LEDGER_URL' }],
    },
  ];
  const pod = object('Pod', 'ledger-5d6f7b8c9-q8w2z', {
    spec: { containers, nodeName: 'ip-10-20-30-40.ec2.internal' },
  });
  const logs = [
    logOf('{"msg":"Deployment/treasury/mint created","name":"ledger"}\n'),
    logOf('customer Smith\n', 'workload'),
  ];
  const { snapshot } = anonymized(snapshotOf([...OBJECTS, release, pod, object('Database', 'orders')], logs));
  const bytes = gunzipSync(await packBundle(snapshot))
    .toString()
    .toLowerCase();
  const names =
    'acmecorp prod shop billing storefront fleet ledger wombats bookkeeper jane initech hooli 203.0.113.9 2a01:4f8 teller';
  for (const name of `${names} 123456789012 vaultco 10-20-30-40 treasury mint smith orders`.split(' ')) {
    assert.not.match(bytes, new RegExp(`(?<![a-z])${name}`), name);
  }
  for (const word of [
    'flux-system/source-controller-6b7c8d9f5-x2k4p',
    'helm.toolkit.fluxcd.io/v2',
    'authentication required',
    ':1.2"',
  ]) {
    assert.match(bytes, word);
  }
  assert.equal(
    snapshot.gaps.map(({ what }) => what),
    ['application logs'],
  );
});

test('a common word is replaced where it is a name, and stays where it is English', () => {
  const names = ['api', 'apps', 'server', 'checkout', 'data'];
  for (const expected of [
    'Deployment/SHOP/API dry-run failed: Deployment.apps "API" is invalid: the server rejected the data',
    'failed to checkout: pod CHECKOUT-5d6f7b8c9-q8w2z of release SHOP/CHECKOUT.v3 and container SERVER',
    'server-side apply of apps/v1 in the namespace "APPS": sh.helm.release.v1.DATA.v2, SHOP_API_apps_Deployment',
  ]) {
    assert.is(
      marked(
        expected.replace(/[A-Z]{3,}/g, (word) => word.toLowerCase()),
        ...names,
      ),
      expected,
    );
  }
});

test('a typo and a glued name still resemble what they were', () => {
  const names = ['podinfo', 'podnifo', 'shopdb', 'shop-db'];
  const { snapshot, back } = anonymized(snapshotOf(names.map((name) => object('Service', name))));
  const renamed = Object.fromEntries(objectsOf(snapshot).map(({ metadata: { name } }) => [back(name), name]));
  assert.is(renamed.podnifo.slice(0, -1), renamed.podinfo);
  assert.is(renamed.shopdb, renamed['shop-db'].replace('-', ''));
  assert.not.match(Object.values(renamed).join(), /pod|shop/);
});

test('addresses that shared a network still do, and loopback stays', () => {
  assert.is(
    marked('10.96.0.1 in 10.96.0.0/16, not 10.97.0.1 or 127.0.0.1'),
    '240.1.0.1 in 240.1.0.0/16, not 240.2.0.1 or 127.0.0.1',
  );
});

for (const sample of readdirSync('samples').filter((name) => name.endsWith('.tar.gz'))) {
  test(`${sample} gives the same codes and causes`, async () => {
    const { snapshot: original } = await readInputs([join('samples', sample)]);
    const { snapshot, back } = anonymized(original);
    assert.ok(sample.startsWith('healthy') || analyze(original).findings.length > 0, 'there is something to compare');
    const findingsOf = (input) =>
      analyze(input).findings.map(({ code, severity, cause }) => [code, severity, idOf(cause)]);
    assert.equal(
      findingsOf(snapshot)
        .map(([code, severity, cause]) => [code, severity, back(cause)])
        .sort(),
      findingsOf(original).sort(),
    );
  });
}

test.run();
