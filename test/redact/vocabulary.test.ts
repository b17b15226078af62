// The gate skips a kind in which nothing has to change. A pattern that matches nothing makes it read every object.
import fc from 'fast-check';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { object, objectsOf, snapshotOf } from '../bundle/fixture.ts';

const SECRET = 'Zq8vK2mXw9Lp4RtY';
const TOKEN = `ghp_${'a1B2'.repeat(9)}`;
const release = object('HelmRelease', 'api', { spec: { values: { password: SECRET } } });

const text = fc.constantFrom('web', 'replicas', SECRET, `saw ${SECRET}`, TOKEN, 'password=hunter2', 'a <masked> b');
const key = fc.oneof(text, fc.constantFrom('name', 'id', 'image', 'labels', 'paths', 'managedFields', 'message'));
const { value } = fc.letrec((tie) => ({
  value: fc.oneof(
    { maxDepth: 3 },
    text,
    fc.array(tie('value'), { maxLength: 2 }),
    fc.dictionary(key, tie('value'), { maxKeys: 2 }),
  ),
}));
const service = fc.record({ spec: fc.dictionary(key, value, { maxKeys: 2 }) });

test('the result is that of reading every object again, and each marker is counted', () => {
  fc.assert(
    fc.property(fc.array(service, { maxLength: 3 }), (bodies) => {
      const objects = [...bodies.map((body, index) => object('Service', `s${index}`, body)), release];
      const snapshot = snapshotOf(objects);
      assert.equal(snapshot, snapshotOf(objects, [], ['matches nothing']));
      assert.is(snapshot.masked, JSON.stringify(snapshot.files).split('<masked>').length - 1);
    }),
    { numRuns: 500 },
  );
});

test('a secret that first shows as a name, where it stays, is still masked where it is text', () => {
  const spec = { name: TOKEN, note: TOKEN };
  const [masked] = objectsOf(snapshotOf([object('Service', 'web', { spec })]));
  assert.equal(masked.spec, { name: TOKEN, note: '<masked>' });
});

test('a secret in a field path is masked, and counted, in every object that shares the path', () => {
  const metadata = { managedFields: [{ manager: 'helm', fieldsV1: { 'f:spec': { [`f:${SECRET}`]: {} } } }] };
  const snapshot = snapshotOf([release, object('Service', 'a', { metadata }), object('Service', 'b', { metadata })]);
  const paths = objectsOf(snapshot).flatMap(({ metadata }) => metadata.managedFields?.[0].paths ?? []);
  assert.equal([paths, snapshot.masked], [['spec.<masked>', 'spec.<masked>'], 3]);
});

test.run();
