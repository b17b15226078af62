import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { scrubText } from '../../src/redact/text/scrub.ts';

const base64 = (text) => Buffer.from(text).toString('base64');
const SHA = '9f2c1e7a5b3d4c6e8f0a1b2c3d4e5f6a7b8c9d0e';
const PEM_LINE = 'MIIEvQIBADANBgkqhkiG9w0BAQEFAASCBKcwggSjAgEAAoIBAQC7VJTUt9Us8cKj';
// Put together at run time, so that secret scanners do not take this file for a leak.
const token = (prefix, body = 'a1b2c3d4e5f6g7h8i9j0k1l2m3n4o5p6q7r8') => `«${prefix}${body}»`;

/** What stands between « and » must go, and everything else must stay. */
const SECRETS = {
  'in URLs': [
    "unable to clone 'https://«ci:hunter2»@git.example.com/a/b.git': EOF",
    'GET https://«sometoken»@git.example.com/a failed',
    'postgres://«app:p@ss/w#rd»@db.example.com:5432/shop?sslmode=require',
    'amqp://«app:pa/ss»@mq:5672, redis://«:hunter2»@cache:6379',
    'mongodb://«a:b»@one:1,mongodb://«c:d»@two:2',
    'Get "https://bucket.example.com/a.tgz?X-Amz-Signature=«abcdef»&sv=«2020»": EOF',
    'proxyconnect via «me:hunter2»@proxy.example.com:3128 failed',
    'GET /login?code=«abc» HTTP/1.1',
    'https://dl.example.com/«aB3dE5fG7hJ9kL1m»/charts/index.yaml',
    'dsn «root:hunter2»@tcp(db:3306)/shop',
    'see https://hooks.slack.com/«services/T1/B2/abc».',
    'POST https://chat.example.com/«x/y» giving up after 5 attempt(s)',
    'failed to send notification: Get "https://alerts.example.com/«team/abc»": EOF',
    'https://api.telegram.org/«bot1:abc/sendMessage»',
  ],
  'after a telling key': [
    'password=«hunter2» user=bob',
    'Server=db;Password=«hunter2»;Timeout=5',
    'export DB_PASS="«two words»" && run',
    'SIGNING_KEY=«plain» SESSION_SALT=«plain»',
    'login with password: «swordfish» failed',
    'db:\n  token: «plain»\n  host: db',
    'apiKey: «abc-123»',
    "client_secret: '«abc»'",
    'map[password:«hunter2» user:bob]',
    '{"accessToken": "«a\\"b»", "ttl": 5}',
    'body: "{\\"password\\":\\"«hunter2»\\",\\"user\\":\\"bob\\"}"',
    'headers map[Authorization:[«Basic abc»] Accept:[x]]',
    'Authorization: Bearer «abc.def»',
    'sent Authorization: Bearer «opensesame» and token: «letmein» too',
    'db:\n  password: «two words»\n  host: db',
    'X-Api-Key: «abc123»',
    'Cookie: «a=b; c=d»',
    'privateKey: |\n    «line one\n    line two»\nnext: 1',
    'run --password «hunter2» --verbose',
    'curl -s -u «bob:hunter2» https://example.com',
    '<password>«hunter2»</password>',
    'using token «f81d4fae7dec11d0a76500a0c91e6bf6»',
    'the password is "«open sesame»"',
  ],
  'by their shape': [
    ...['ghp_', 'github_pat_', 'glpat-', 'xoxb-', 'hvs.', 'sk_live_', 'npm_', 'AIza'].map(
      (prefix) => `got ${token(prefix)}.`,
    ),
    `id ${token('AKIA', 'IOSFODNN7EXAMPLE')}`,
    token('AGE-SECRET-KEY-1', 'QQPQZRY9X8GF2TVDW0S3JN54KHCE6MUA7L'),
    `jwt «${base64('{"alg":"none"}').replaceAll('=', '')}.e30.c2ln» rejected`,
    `-----BEGIN RSA PRIVATE KEY-----«\n${PEM_LINE}\nabc=\n»-----END RSA PRIVATE KEY-----`,
    `key "-----BEGIN PRIVATE KEY-----«\\n${PEM_LINE}»" was cut`,
    `«${PEM_LINE}»\n-----END PRIVATE KEY-----`,
    `«ab/UK8F/${PEM_LINE}\nQa/b==»\n-----END PRIVATE KEY-----`,
    `sent «${base64('bob:hunter2')}» upstream`,
    `config «${base64('{"auths":{"r":{"password":"x"}}}')}»`,
    'signing with «wJalrXUtnFEMI/K7MDENG/bPxRfiCYEXAMPLEKEY»',
    `Receiver initialized for path: /hook/«${SHA}»`,
    `handling request: «${SHA}»`,
  ],
  'where an error quotes its input': [
    'failed to decode Kubernetes apiVersion, kind and name from: «{"data":{"a":"b"}}\nmore»',
    'missing metadata.name in object {«{v1 Secret} {a b}»} at line 3',
    'unable to parse SM or JSON patch from «[- op: add\n  value: x]»',
    'loading KV pairs: literal sources [«A:b c»]: invalid literal source «A:b c», expected key=value',
    'must specify a target for JSON patch «[patch: "- op: add"]»',
    "Could not decrypt value: Input string «hunter 2» does not match sops' data format",
    "at <.Values.login>:\n    range can't iterate over «hunter2»",
    'file sources: [login=«hunter2]: open /tmp/a/hunter2: no such file or directory»',
    'invalid dotenv input line: «hunter2»',
    'yaml: invalid map key: map[interface {}]interface {}{«"a":"b"»}',
    'line 3: cannot unmarshal !!str `«hunter2»` into map[string]string',
    'failed parsing --set data: key "«ter2»" has no value',
    'error found in #10 byte of ...|«ter2":1»|..., bigger context ...|«hunter2":1»|...',
    '.stringData.pin: expected string, got &value.valueUnstructured{Value:«1234»}',
    'Secret "db" is invalid: data[url]: Invalid value: "«hunter2»": bad',
    'Invalid value: core.Container{Args:[]string{«"-p", "x}"»}, Env:[]core.EnvVar{core.EnvVar{Name:"A", Value:"«x»"}}}: field is immutable',
    'Invalid value: {"Args":[«"-p"»],"Env":[{"Name":"A","Value":"«x»"}]}: field is immutable',
    'patch: Invalid value: "{\\"data\\":{«\\"a\\":\\"b\\"»},\\"kind\\":\\"ConfigMap\\"}"',
    "- at '/db/pin': '«hunter2»' does not match pattern '^[0-9]+$'",
    'Liveness probe failed: command "«redis-cli -a x ping»" timed out',
    'Exec lifecycle hook ([«sh -c login x»]) for Container "app" failed',
    "stored artifact for commit '«Fix Bob's bug»'",
  ],
};

for (const [place, texts] of Object.entries(SECRETS)) {
  test(`masks secrets ${place}, and a second pass changes nothing`, () => {
    for (const text of texts) {
      const expected = text.replace(/«[^»]*»/g, '<masked>');
      assert.is(scrubText(text.replace(/[«»]/g, '')), expected);
      assert.is(scrubText(expected), expected);
    }
  });
}

test('leaves alone what a diagnosis needs', () => {
  for (const text of [
    'secret "db-password" not found',
    'failed to get secret \'shop/git-token\': secrets "git-token" not found',
    'failed to get secret: Secret "git-auth" not found',
    'file sources: [app.ini=config/prod.ini]: open config/prod.ini: no such file or directory',
    'secret "db-password": object was modified',
    'could not get token: connection refused',
    'failed to refresh token: oauth2: token is expired',
    'invalid username or password: authentication required',
    'HTTP Basic: Access denied. The provided password or token is incorrect or has expired.',
    'password authentication failed for user "shop"',
    "Access denied for user 'shop'@'10.0.0.1' (using password: YES)",
    "could not resolve Secret chart values reference 'shop/api' with key 'values.yaml': not found",
    "couldn't find key password in Secret shop/db",
    'variable not set (strict mode): "DB_PASSWORD"',
    'Secret/shop/api-token: Invalid, Secret/shop/db-password configured',
    'User "system:serviceaccount:external-secrets:vault-token" cannot get resource "secrets"',
    'dial tcp token:8080 and lookup vault-secret: no such host',
    'exceeded quota: objects, requested: secrets=1, used: secrets=10',
    'secret=shop/git-auth, secretName=git-auth, tokenTTL=5m',
    '--watch-label-selector=sharding.fluxcd.io/key=shard1',
    `Applied revision: main@sha1:${SHA}`,
    `stored artifact for commit 'main@sha1:${SHA}'`,
    `pull registry.example.com:5000/shop/api:1.2.3@sha256:${SHA}${SHA.slice(16)} failed`,
    `image api:1.2.3@sha256:${SHA} and oci://ghcr.io/shop/api:v1@sha256:${SHA}`,
    "unable to clone 'ssh://git@github.com:22/shop/fleet' or git@github.com:shop/fleet.git",
    'Get "https://git.example.com/a.git/info/refs?service=git-upload-pack": dial tcp [2001:db8::1]:443',
    'Post "https://webhook.policy.svc:443/validate?timeout=10s": context deadline exceeded',
    'Post "https://10.96.0.1:443/apis/apps/v1/namespaces/shop/deployments?dryRun=All": EOF',
    "timeout waiting for: [HorizontalPodAutoscaler/team-0/api-7d9f8b6c5-x2k4p status: 'InProgress']",
    'metadata.labels: Invalid value: "1.0+abc": a valid label must be an empty string',
    'host key SHA256:uNiVztksCsDhcc0u9e8BujQXVUpKZIDTMczCvj3tD2s is unknown',
    'Bearer realm="https://ghcr.io/token",service="ghcr.io"',
    'Failed to pull image "minio/minio:RELEASE.2024-01-16T16-07-38Z"',
  ]) {
    assert.is(scrubText(text), text);
  }
});

test('gets through long lines of every lead-in, which a quadratic pattern would not', () => {
  const units = [
    'a',
    'aB1',
    ' ',
    '"',
    '\\',
    '=',
    'a.',
    'a:',
    'a@',
    '://',
    'x://a:',
    'password=',
    'token: ',
    'token ',
    'pwd:"',
    '--token ',
  ];
  const leadIns = [
    '-----BEGIN A-----',
    'Value:"',
    '"data":{',
    'key "',
    'curl ',
    '<token>',
    'eyJaaaaaaaaa-',
    "stored artifact for commit '",
  ];
  for (const unit of [...units, ...leadIns]) {
    assert.ok(
      scrubText(`password=hunter2 ${unit.repeat(200_000 / unit.length)}`).startsWith('password=<masked> '),
      unit,
    );
  }
});

test.run();
