import { mkdirSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { proxyFor } from '../../src/cluster/proxy.ts';
import { resolveTarget } from '../../src/cluster/target.ts';
import { tempFolder } from '../support/product.ts';

function write(content, folder = tempFolder()) {
  const path = join(folder, 'config');
  writeFileSync(path, typeof content === 'string' ? content : JSON.stringify(content));
  return path;
}

const config = (name, cluster = {}, user = {}) => ({
  'current-context': name,
  clusters: [{ name, cluster: { server: `https://${name}.test`, ...cluster } }],
  users: [{ name, user }],
  contexts: [{ name, context: { cluster: name, user: name, namespace: 'shop' } }],
});

const resolve = (files, flags = {}) => resolveTarget(flags, { KUBECONFIG: files.join(delimiter) });

test('the first file to set the current context wins', () => {
  const files = [write(config('one')), write(config('two'))];
  assert.is(resolve(files).server.host, 'one.test');
  assert.is(resolve(files, { context: 'two' }).server.host, 'two.test');
  assert.is(resolve([write({ ...config('one'), 'current-context': '' }), files[1]]).name, 'two');
});

test('the first entry of a name wins whole, and a file may be listed twice', () => {
  const first = write(config('one', {}, { token: 'first' }));
  const second = write(config('one', { server: 'https://other.test' }, { token: 'second', as: 'root' }));
  const { server, user } = resolve([first, second, first]);
  assert.equal([server.host, user.token, user.as], ['one.test', 'first', undefined]);
});

test('missing and empty files of a list are skipped, but --kubeconfig must exist', () => {
  assert.is(resolve(['/nonexistent/config', '', write(''), write(config('one'))]).name, 'one');
  assert.throws(() => resolve([write(config('one'))], { kubeconfig: '/nonexistent/config' }), /does not exist/);
});

test('--kubeconfig replaces KUBECONFIG, which replaces ~/.kube/config', () => {
  const HOME = tempFolder();
  mkdirSync(join(HOME, '.kube'));
  write(config('home'), join(HOME, '.kube'));
  const KUBECONFIG = write(config('listed'));
  assert.is(resolveTarget({}, { HOME }).name, 'home');
  assert.is(resolveTarget({}, { HOME, KUBECONFIG }).name, 'listed');
  assert.is(resolveTarget({ kubeconfig: write(config('flag')) }, { HOME, KUBECONFIG }).name, 'flag');
});

test('relative paths start at the file that holds them, and a bare command is left to PATH', () => {
  const folder = tempFolder();
  const user = { tokenFile: 'token', 'client-key': 'keys/me.key', exec: { command: './login' } };
  const target = resolve([write(config('one', { 'certificate-authority': 'ca.crt' }, user), folder)]);
  assert.equal(
    [
      target.cluster['certificate-authority'],
      target.user.tokenFile,
      target.user['client-key'],
      target.user.exec.command,
    ],
    ['ca.crt', 'token', 'keys/me.key', 'login'].map((name) => join(folder, name)),
  );
  assert.is(resolve([write(config('one', {}, { exec: { command: 'aws' } }))]).user.exec.command, 'aws');
});

test('YAML with anchors, nulls and a Windows line ending is read', () => {
  const lines = [
    'current-context: 2026-01-01',
    'preferences: &shared {server: "https://one.test"}',
    'users: null',
    'clusters: [{name: one, cluster: {<<: *shared}}]',
    'contexts: [{name: 2026-01-01, context: {cluster: one, user: ""}}]',
  ];
  assert.is(resolve([write(`\ufeff${lines.join('\r\n')}`)]).server.host, 'one.test');
});

test('flags override the kubeconfig as they do for kubectl', () => {
  const cluster = { 'certificate-authority-data': 'Y2E=', 'tls-server-name': 'inner' };
  const files = [
    write(config('one', cluster, { tokenFile: 'token', as: 'ann' })),
    write(config('two', {}, { token: 't' })),
  ];
  assert.is(resolve(files, { insecureSkipTlsVerify: true }).cluster['certificate-authority-data'], undefined);
  assert.is(resolve(files, { server: 'https://other.test' }).cluster['tls-server-name'], undefined);
  assert.is(resolve(files, { server: 'other.test:6443' }).server.href, 'https://other.test:6443/');
  assert.is(resolve(files, { token: 'given' }).user.tokenFile, undefined);
  assert.is(resolve(files, { as: 'bob' }).user.as, 'bob');
  const mixed = resolve(files, { cluster: 'two' });
  assert.equal([mixed.name, mixed.server.host, mixed.user.as], ['two', 'two.test', 'ann']);
  assert.is(resolve(files, { user: 'two' }).user.token, 't');
  assert.is(resolve(['/nonexistent'], { server: '127.0.0.1:8001' }).server.href, 'http://127.0.0.1:8001/');
});

test('in a pod the service account is used, unless a kubeconfig names a server', () => {
  const account = tempFolder();
  writeFileSync(join(account, 'token'), 'token');
  writeFileSync(join(account, 'namespace'), 'tools\n');
  const env = { HOME: tempFolder(), KUBERNETES_SERVICE_HOST: '::1', KUBERNETES_SERVICE_PORT: '6443' };
  const { server, user, cluster, namespace } = resolveTarget({}, env, account);
  assert.equal(
    [server.href, user.tokenFile, cluster['certificate-authority'], namespace],
    ['https://[::1]:6443/', join(account, 'token'), join(account, 'ca.crt'), 'tools'],
  );
  assert.is(resolveTarget({ kubeconfig: write(config('one')) }, env, account).name, 'one');
  assert.throws(() => resolveTarget({}, env, tempFolder()), /No kubeconfig/);
});

test('a mistake is named with its remedy', () => {
  const files = [write(config('one'))];
  assert.throws(() => resolve(files, { context: 'prod' }), /no context "prod".*--context: one/);
  assert.throws(() => resolve(files, { user: 'ann' }), /no user "ann"/);
  assert.throws(() => resolve(files, { asGroup: ['ops'] }), /Add --as/);
  assert.throws(() => resolve(files, { server: 'ftp://one.test' }), /not an http or https URL/);
  assert.throws(() => resolve([write({ ...config('one'), 'current-context': null })]), /no current context/);
  assert.throws(() => resolve([write({ ...config('one'), clusters: [] })]), /"one" names no server/);
  assert.throws(() => resolve([tempFolder()]), /cannot be read \(EISDIR\)/);
});

test('a broken kubeconfig is not quoted', () => {
  const unquoted = (pattern) => (error) => pattern.test(error.message) && !error.message.includes('s3cret');
  assert.throws(() => resolve([write('users:\n- user: {token: "s3cret\n  x: [')]), unquoted(/not valid YAML at line/));
  assert.throws(() => resolve([write({ users: 's3cret' })]), unquoted(/users has the wrong type/));
});

const proxyOf = (server, env, cluster = {}) => proxyFor({ server: new URL(server), cluster }, env)?.href;

test('proxy-url wins over the variable that belongs to the scheme', () => {
  const env = { HTTPS_PROXY: 'secure.test:3128', http_proxy: 'http://plain.test', ALL_PROXY: 'http://all.test' };
  assert.is(proxyOf('https://api.test', env), 'http://secure.test:3128/');
  assert.is(proxyOf('http://api.test', env), 'http://plain.test/');
  assert.is(proxyOf('https://api.test', { ALL_PROXY: env.ALL_PROXY }), undefined);
  assert.is(proxyOf('https://localhost', env, { 'proxy-url': 'socks5://own.test:1080' }), 'socks5h://own.test:1080');
  assert.throws(() => proxyOf('https://api.test', { HTTPS_PROXY: 'ftp://old.test' }), /not an http, https or socks5/);
});

test('NO_PROXY means what it means to Go', () => {
  const cases = [
    ['https://127.0.0.2:6443', '', false],
    ['https://[::1]:6443', '', false],
    ['https://api.corp.test', '*', false],
    ['https://api.corp.test', 'other.test, CORP.test', false],
    ['https://api.corp.test', '*.corp.test', false],
    ['https://corp.test', '.corp.test', true],
    ['https://notcorp.test', 'corp.test', true],
    ['https://corp.test', 'corp.test:443', false],
    ['https://corp.test:6443', 'corp.test:443', true],
    ['https://192.0.2.7', '192.0.2.0/24', false],
    ['https://192.0.2.7:6443', '192.0.2.7:6443', false],
    ['https://198.51.100.7', '192.0.2.0/24,192.0.2.0/99', true],
    ['https://[2001:db8::7]', '2001:db8::/32', false],
  ];
  for (const [server, NO_PROXY, proxied] of cases) {
    assert.is(proxyOf(server, { HTTPS_PROXY: 'proxy.test', NO_PROXY }) !== undefined, proxied, `${server} ${NO_PROXY}`);
  }
});

test.run();
