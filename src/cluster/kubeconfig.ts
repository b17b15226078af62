// Reads and merges kubeconfig files as kubectl does. The Kubernetes client's own loader lets the last file win.
import { readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { delimiter, dirname, join, resolve, sep } from 'node:path';
import * as v from 'valibot';
import { parse as parseYaml, YAMLError } from 'yaml';
import { UserError } from '../kube/user-error.ts';

const text = v.nullish(v.string());
const texts = v.nullish(v.array(v.string()));
const flag = v.nullish(v.boolean());

const ExecSchema = v.object({
  apiVersion: text,
  command: v.string(),
  args: texts,
  env: v.nullish(v.array(v.object({ name: v.string(), value: text }))),
  installHint: text,
  interactiveMode: text,
  provideClusterInfo: flag,
});

const ClusterSchema = v.object({
  server: text,
  'certificate-authority': text,
  'certificate-authority-data': text,
  'insecure-skip-tls-verify': flag,
  'tls-server-name': text,
  'proxy-url': text,
  'disable-compression': flag,
  extensions: v.nullish(v.array(v.object({ name: text, extension: v.optional(v.unknown()) }))),
});

const UserSchema = v.object({
  'client-certificate': text,
  'client-certificate-data': text,
  'client-key': text,
  'client-key-data': text,
  token: text,
  tokenFile: text,
  username: text,
  password: text,
  as: text,
  'as-uid': text,
  'as-groups': texts,
  'as-user-extra': v.nullish(v.record(v.string(), v.array(v.string()))),
  exec: v.nullish(ExecSchema),
  'auth-provider': v.nullish(v.object({ name: text, config: v.nullish(v.object({ 'id-token': text })) })),
});

const ContextSchema = v.object({ cluster: text, user: text, namespace: text });

const name = v.nullish(v.string(), '');
const FileSchema = v.object({
  'current-context': text,
  clusters: v.nullish(v.array(v.object({ name, cluster: v.nullish(ClusterSchema, {}) })), []),
  users: v.nullish(v.array(v.object({ name, user: v.nullish(UserSchema, {}) })), []),
  contexts: v.nullish(v.array(v.object({ name, context: v.nullish(ContextSchema, {}) })), []),
});

export type ExecConfig = v.InferOutput<typeof ExecSchema>;
export type ClusterConfig = v.InferOutput<typeof ClusterSchema>;
export type UserConfig = v.InferOutput<typeof UserSchema>;

export interface Kubeconfig {
  /** Where it was looked for, whether or not those files exist. */
  paths: string[];
  currentContext?: string;
  clusters: Map<string, ClusterConfig>;
  users: Map<string, UserConfig>;
  contexts: Map<string, v.InferOutput<typeof ContextSchema>>;
}

/** The parsers' own messages quote the file, and so perhaps a credential: only the place is passed on. */
function parse(path: string, source: string): v.InferOutput<typeof FileSchema> {
  let document: unknown;
  try {
    document = parseYaml(source, { merge: true, uniqueKeys: false, logLevel: 'error', maxAliasCount: 10_000 });
  } catch (error) {
    const line = error instanceof YAMLError && error.linePos ? ` at line ${error.linePos[0].line}` : '';
    throw new UserError(`The kubeconfig ${path} is not valid YAML${line}. Fix it, or name another with --kubeconfig.`);
  }
  const result = v.safeParse(FileSchema, document ?? {});
  if (result.success) return result.output;
  const field = v.getDotPath(result.issues[0]) ?? 'its content';
  throw new UserError(`${path} is not a kubeconfig: ${field} has the wrong type. Name another with --kubeconfig.`);
}

function read(path: string, required: boolean): string {
  try {
    return readFileSync(path, 'utf8');
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    if (code === 'ENOENT' && !required) return '';
    const why = code === 'ENOENT' ? 'does not exist' : `cannot be read (${code})`;
    throw new UserError(`The kubeconfig ${path} ${why}. Name a readable one with --kubeconfig or KUBECONFIG.`);
  }
}

function addFile(config: Kubeconfig, path: string, required: boolean): void {
  const file = parse(path, read(path, required));
  const beside = (relative?: string | null) => relative && resolve(dirname(path), relative);
  const addFirst = <Entry>(entries: Map<string, Entry>, key: string, entry: Entry) =>
    entries.has(key) || entries.set(key, entry);

  config.currentContext ||= file['current-context'] ?? undefined;
  for (const { name, context } of file.contexts) addFirst(config.contexts, name, context);
  for (const { name, cluster } of file.clusters) {
    addFirst(config.clusters, name, { ...cluster, 'certificate-authority': beside(cluster['certificate-authority']) });
  }
  for (const { name, user } of file.users) {
    for (const key of ['client-certificate', 'client-key', 'tokenFile'] as const) user[key] = beside(user[key]);
    if (user.exec?.command.includes(sep)) user.exec.command = resolve(dirname(path), user.exec.command);
    addFirst(config.users, name, user);
  }
}

/** The first file to set a name wins. Of a `KUBECONFIG` list, missing and empty files are skipped. */
export function loadKubeconfig(explicit: string | undefined, env: NodeJS.ProcessEnv): Kubeconfig {
  const listed = env.KUBECONFIG ? env.KUBECONFIG.split(delimiter) : [join(env.HOME || homedir(), '.kube', 'config')];
  const paths = explicit ? [explicit] : [...new Set(listed.filter(Boolean))];
  const config: Kubeconfig = { paths, clusters: new Map(), users: new Map(), contexts: new Map() };
  for (const path of paths) addFile(config, path, Boolean(explicit));
  return config;
}
