// What a cluster pulls from: a Git repository and a Helm repository, on one loopback HTTPS server.
import { spawn } from 'node:child_process';
import { createHash } from 'node:crypto';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import type { IncomingMessage, ServerResponse } from 'node:http';
import { createServer } from 'node:https';
import { dirname, join } from 'node:path';
import { stringify } from 'yaml';
import type { ControlPlane } from '../control-plane/control-plane.ts';
import { listen, run } from '../control-plane/process.ts';

/** Paths and their contents: text, or objects that become YAML documents. */
export type Files = Record<string, string | object[]>;

export const GIT_USER = 'flux';
const AUTHOR = ['-c', 'user.name=recorder', '-c', 'user.email=recorder@example.com'];
const GIT_ENV = { PATH: process.env.PATH, GIT_CONFIG_NOSYSTEM: '1' };

export const toYaml = (objects: object[]): string =>
  objects.map((object) => stringify(object, { aliasDuplicateObjects: false, compat: 'yaml-1.1' })).join('---\n');

function writeFiles(folder: string, files: Files): void {
  for (const [name, contents] of Object.entries(files)) {
    const path = join(folder, name);
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, typeof contents === 'string' ? contents : toYaml(contents));
  }
}

/** The read half of Git's smart HTTP protocol. */
function serveGit(checkout: string, request: IncomingMessage, response: ServerResponse): void {
  const advertising = request.method === 'GET';
  response.setHeader('content-type', `application/x-git-upload-pack-${advertising ? 'advertisement' : 'result'}`);
  if (advertising) response.write('001e# service=git-upload-pack\n0000');
  const args = ['upload-pack', '--stateless-rpc', ...(advertising ? ['--advertise-refs'] : []), checkout];
  const git = spawn('git', args, { env: GIT_ENV, stdio: ['pipe', 'pipe', 'ignore'] });
  if (!advertising) request.pipe(git.stdin);
  git.stdout.pipe(response);
}

export async function startOrigin({ dir, credentials }: ControlPlane) {
  const checkout = join(dir, 'fleet');
  const git = (...args: string[]) => run('git', args, { cwd: checkout, env: GIT_ENV });
  mkdirSync(checkout);
  await git('init', '--initial-branch=main');

  /** The last commit, as Flux writes it. */
  const revision = async () => `main@sha1:${(await git('rev-parse', 'HEAD')).trim()}`;

  const access = { password: 'first-git-token-8c1f0a77' };
  const charts = new Map<string, Buffer>();
  const entries: Record<string, object[]> = {};

  const server = createServer(credentials.serving, (request, response) => {
    const path = request.url ?? '';
    const authorized = request.headers.authorization === `Basic ${btoa(`${GIT_USER}:${access.password}`)}`;
    if (path === '/charts/index.yaml') response.end(toYaml([{ apiVersion: 'v1', entries }]));
    else if (!path.startsWith('/fleet.git/')) response.writeHead(charts.has(path) ? 200 : 404).end(charts.get(path));
    else if (authorized) serveGit(checkout, request, response);
    else response.writeHead(401, { 'www-authenticate': 'Basic' }).end('Invalid username or token.');
  });
  const url = `https://127.0.0.1:${await listen(server)}`;

  return {
    checkout,
    /** The password that the Git server accepts from now on. */
    access,
    gitUrl: `${url}/fleet.git`,
    helmUrl: `${url}/charts`,

    revision,

    async commit(subject: string, files: Files): Promise<string> {
      writeFiles(checkout, files);
      await git('add', '--all');
      await git(...AUTHOR, 'commit', '--allow-empty', '-m', subject);
      return revision();
    },

    async publishChart(name: string, version: string, files: Files): Promise<void> {
      const metadata = { apiVersion: 'v2', name, version, appVersion: version };
      const folder = join(dir, 'charts', version);
      const file = `${name}-${version}.tgz`;
      writeFiles(join(folder, name), { 'Chart.yaml': [metadata], ...files });
      await run('tar', ['-czf', file, name], { cwd: folder });
      const archive = readFileSync(join(folder, file));
      const digest = createHash('sha256').update(archive).digest('hex');
      entries[name] = [...(entries[name] ?? []), { ...metadata, digest, urls: [file] }];
      charts.set(`/charts/${file}`, archive);
    },

    stop: () => server.close().closeAllConnections(),
  };
}
