import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { connect } from './api.ts';
import type { Binaries } from './binaries.ts';
import type { Credentials } from './credentials.ts';
import { type Flags, freePort, startDaemon, toArguments, until } from './process.ts';

const AUDIT_POLICY = {
  apiVersion: 'audit.k8s.io/v1',
  kind: 'Policy',
  omitStages: ['RequestReceived', 'ResponseStarted'],
  rules: [{ level: 'Metadata', users: ['admin', 'tenant'] }, { level: 'None' }],
};

/** Starts etcd and kube-apiserver. Tries again when another process took a port between choosing and binding it. */
export async function startServers(binaries: Binaries, dir: string, credentials: Credentials, attempts = 3) {
  const file = (name: string) => join(dir, name);
  const start = (name: 'etcd' | 'kube-apiserver', flags: Flags) =>
    startDaemon(binaries[name], toArguments(flags), file(`${name}.log`));
  writeFileSync(file('audit-policy.json'), JSON.stringify(AUDIT_POLICY));

  for (let attempt = 1; ; attempt++) {
    const etcdUrl = `http://127.0.0.1:${await freePort()}`;
    const peerUrl = `http://127.0.0.1:${await freePort()}`;
    const port = await freePort();
    const server = `https://127.0.0.1:${port}`;
    const daemons = [
      start('etcd', {
        'data-dir': file(`etcd-${attempt}`),
        'listen-client-urls': etcdUrl,
        'advertise-client-urls': etcdUrl,
        'listen-peer-urls': peerUrl,
        'initial-advertise-peer-urls': peerUrl,
        'initial-cluster': `default=${peerUrl}`,
        'unsafe-no-fsync': true,
        'max-txn-ops': 4096,
        'max-request-bytes': 32 << 20,
      }),
      start('kube-apiserver', {
        'etcd-servers': etcdUrl,
        'bind-address': '127.0.0.1',
        'advertise-address': '127.0.0.1',
        'secure-port': port,
        'endpoint-reconciler-type': 'none',
        // Whatever the API server dials for a webhook or an APIService is then on loopback.
        'service-cluster-ip-range': '127.96.0.0/16',
        'tls-cert-file': file('serving.crt'),
        'tls-private-key-file': file('serving.key'),
        'client-ca-file': file('ca.crt'),
        'token-auth-file': file('tokens.csv'),
        'authorization-mode': 'RBAC',
        'service-account-issuer': server,
        'service-account-key-file': file('accounts.key'),
        'service-account-signing-key-file': file('accounts.key'),
        'kubelet-preferred-address-types': 'InternalIP',
        'disable-admission-plugins': 'ServiceAccount,TaintNodesByCondition',
        'audit-policy-file': file('audit-policy.json'),
        'audit-log-path': file('audit.log'),
        'audit-log-maxsize': 0,
      }),
    ];
    const api = connect(server, credentials);
    const died = () => daemons.some((daemon) => !daemon.running());
    await until('the API server', async () => died() || (await api('GET', '/readyz')).status === 200, 300);
    if (!died()) return { server, etcdUrl, api, daemons };

    await Promise.all(daemons.map((daemon) => daemon.stop()));
    if (attempt === attempts) {
      const tails = ['etcd.log', 'kube-apiserver.log'].map((name) => readFileSync(file(name), 'utf8').slice(-1000));
      throw new Error(`The control plane did not start:\n${tails.join('\n')}`);
    }
  }
}
