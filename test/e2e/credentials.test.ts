import { readFileSync, writeFileSync } from 'node:fs';
import { createServer as createHttpServer } from 'node:http';
import { connect, createServer as createTcpServer } from 'node:net';
import { join } from 'node:path';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { listen } from '../../scripts/control-plane/process.ts';
import { collectWith, credentials, folder, startBareServer, writePlugin } from './bare-server.ts';

/** Collects from a new server, and returns its first call. */
async function firstCall(user, args = [], cluster = {}) {
  const { server, calls } = await startBareServer();
  const { code, stderr } = await collectWith({ server, ...cluster }, user, args);
  assert.is(code, 0, stderr);
  return { ...calls[0], stderr };
}

const printing = (status) => `cat <<'END'\n${JSON.stringify({ kind: 'ExecCredential', status })}\nEND`;

function splice(socket, port) {
  const upstream = connect(port, '127.0.0.1');
  for (const side of [socket, upstream]) side.on('error', () => {}).unref();
  socket.pipe(upstream).pipe(socket);
}

/** Whatever it is asked for, it tunnels to this loopback port. */
async function startProxy(port) {
  const asked = [];
  const proxy = createHttpServer().on('connect', (request, socket) => {
    asked.push(request);
    socket.write('HTTP/1.1 200 OK\r\n\r\n');
    splice(socket, port);
  });
  return { asked, address: `127.0.0.1:${await listen(proxy)}` };
}

test('a client certificate named by relative paths', async () => {
  const { commonName, headers } = await firstCall({ 'client-certificate': 'admin.crt', 'client-key': 'admin.key' });
  assert.is(commonName, 'admin');
  assert.match(headers['user-agent'], /^kubectl-flux-snapshot\/\d/);
});

test('tokenFile is sent, and --token wins over it', async () => {
  writeFileSync(join(folder, 'token'), 'from-file\n');
  assert.is((await firstCall({ tokenFile: 'token' })).headers.authorization, 'Bearer from-file');
  assert.is((await firstCall({ tokenFile: 'token' }, ['--token', '123'])).headers.authorization, 'Bearer 123');
});

test('a stored OIDC token and a password are sent', async () => {
  const oidc = { 'auth-provider': { name: 'oidc', config: { 'id-token': 'stored' } } };
  assert.is((await firstCall(oidc)).headers.authorization, 'Bearer stored');
  assert.is((await firstCall({ username: 'ann', password: 'pw' })).headers.authorization, `Basic ${btoa('ann:pw')}`);
});

test('impersonation carries the user, uid, groups and extras', async () => {
  const user = {
    token: 't',
    as: 'ann',
    'as-uid': '7',
    'as-groups': ['old'],
    'as-user-extra': { 'corp.test/team': ['a'] },
  };
  const { headersDistinct: sent } = await firstCall(user, ['--as-group', 'dev', '--as-group', 'ops']);
  assert.equal(
    ['user', 'uid', 'group', 'extra-corp.test%2fteam'].map((name) => sent[`impersonate-${name}`]),
    [['ann'], ['7'], ['dev', 'ops'], ['a']],
  );
});

test('a context without a user still trusts the certificate authority', async () => {
  assert.is((await firstCall(undefined)).headers.authorization, undefined);
});

test('--insecure-skip-tls-verify replaces a wrong certificate authority', async () => {
  assert.ok(await firstCall({ token: 't' }, ['--insecure-skip-tls-verify'], { 'certificate-authority': 'admin.crt' }));
});

test('a path prefix is kept', async () => {
  const { server, calls } = await startBareServer();
  await collectWith({ server: `${server}/k8s/clusters/c-1/` }, { token: 't' });
  assert.equal(
    calls.map(({ url }) => url).sort(),
    ['api', 'apis', 'version'].map((path) => `/k8s/clusters/c-1/${path}`),
  );
});

test('a plain HTTP server works, and gets no token', async () => {
  const { port, calls } = await startBareServer(undefined, createHttpServer);
  assert.is((await collectWith({ server: `http://127.0.0.1:${port}` }, { token: 't' })).code, 0);
  assert.is(calls[0].headers.authorization, undefined);
});

test('an exec plugin runs once, with its arguments, variables and cluster, and its prompt is shown', async () => {
  const notes = join(folder, 'plugin-runs');
  const script = `cat >/dev/null; echo "$1 $REGION $KUBERNETES_EXEC_INFO" >>${notes}; echo 'Open the browser' >&2`;
  const plugin = writePlugin('login', `${script}\n${printing({ token: 'from-plugin' })}`);
  const exec = { ...plugin, args: ['get-token'], env: [{ name: 'REGION', value: 'eu' }], provideClusterInfo: true };
  const extensions = [{ name: 'client.authentication.k8s.io/exec', extension: { audience: 'prod' } }];
  const { headers, stderr } = await firstCall({ exec }, [], { extensions });
  assert.is(headers.authorization, 'Bearer from-plugin');
  assert.match(stderr, 'Open the browser');

  const [, given, info] = readFileSync(notes, 'utf8').match(/^(\S+ \S+) (.*)\n$/);
  const { interactive, cluster } = JSON.parse(info).spec;
  assert.equal([given, interactive, cluster.config], ['get-token eu', false, { audience: 'prod' }]);
  assert.is(atob(cluster['certificate-authority-data']), credentials.ca);
});

test('an exec plugin may give a certificate, and does not run when --token is given', async () => {
  const { cert: clientCertificateData, key: clientKeyData } = credentials.admin;
  const exec = writePlugin('certify', printing({ clientCertificateData, clientKeyData }));
  assert.is((await firstCall({ exec })).commonName, 'admin');
  assert.is((await firstCall({ exec }, ['--token', 't'])).commonName, undefined);
});

test('proxy-url tunnels, with its credentials', async () => {
  const { server, port } = await startBareServer();
  const { address, asked } = await startProxy(port);
  assert.is((await collectWith({ server, 'proxy-url': `http://ann:pw@${address}` }, { token: 't' })).code, 0);
  assert.equal(
    [asked[0].url, asked[0].headers['proxy-authorization']],
    [`127.0.0.1:${port}`, `Basic ${btoa('ann:pw')}`],
  );
});

test('HTTPS_PROXY tunnels to a name that only the proxy knows, checked as tls-server-name', async () => {
  const { port, calls } = await startBareServer();
  const { address, asked } = await startProxy(port);
  const cluster = { server: 'https://api.cluster.test:6443', 'tls-server-name': 'localhost' };
  const { code, stderr } = await collectWith(cluster, { token: 't' }, [], { HTTPS_PROXY: address });
  assert.is(code, 0, stderr);
  assert.equal([asked[0].url, calls[0].headers['accept-encoding']], ['api.cluster.test:6443', 'gzip']);
});

test('a SOCKS proxy tunnels', async () => {
  const { server, port, calls } = await startBareServer();
  let tunnels = 0;
  const socks = createTcpServer((socket) =>
    socket.once('data', () => {
      socket.write(Buffer.of(5, 0));
      socket.once('data', () => {
        tunnels++;
        socket.write(Buffer.of(5, 0, 0, 1, 0, 0, 0, 0, 0, 0));
        splice(socket, port);
      });
    }),
  );
  const { code, stderr } = await collectWith(
    { server, 'proxy-url': `socks5://127.0.0.1:${await listen(socks)}` },
    { token: 't' },
  );
  assert.is(code, 0, stderr);
  assert.ok(tunnels > 0 && calls.length > 0);
});

test.run();
