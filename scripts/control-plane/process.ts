import { type ChildProcess, spawn } from 'node:child_process';
import { closeSync, openSync } from 'node:fs';
import { type AddressInfo, createServer, type Server } from 'node:net';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';

export interface RunOptions {
  cwd?: string;
  env?: NodeJS.ProcessEnv;
  input?: string | Uint8Array;
}

export interface Outcome {
  code: number | null;
  stdout: string;
  stderr: string;
  /** stdout, undecoded. */
  bytes: Buffer;
}

/** Never synchronous, because the kubelet stand-in answers from the caller's own process. */
export async function execute(command: string, args: string[], options: RunOptions = {}): Promise<Outcome> {
  const child = spawn(command, args, { cwd: options.cwd, env: options.env, timeout: 480_000 });
  const exit = new Promise<number | null>((resolve, reject) => child.on('close', resolve).on('error', reject));
  // A program may exit without reading its input; its exit code tells what happened.
  child.stdin.on('error', () => {}).end(options.input);
  const [code, chunks, stderr] = await Promise.all([exit, child.stdout.toArray(), text(child.stderr)]);
  const bytes = Buffer.concat(chunks);
  return { code, stdout: bytes.toString(), stderr, bytes };
}

/** The program's stdout. Throws if it fails. */
export async function run(command: string, args: string[], options?: RunOptions): Promise<string> {
  const { code, stdout, stderr } = await execute(command, args, options);
  if (code !== 0) throw new Error(`${command} ${args.join(' ')} exited with ${code}: ${stderr || stdout}`);
  return stdout;
}

export type Flags = Record<string, string | number | boolean>;
export const toArguments = (flags: Flags): string[] =>
  Object.entries(flags).map(([name, value]) => `--${name}=${value}`);

export interface Daemon {
  running(): boolean;
  stop(): Promise<void>;
}

const daemons = new Set<ChildProcess>();
process.once('exit', () => {
  for (const child of daemons) child.kill('SIGKILL');
});
for (const signal of ['SIGINT', 'SIGTERM']) process.once(signal, () => process.exit(130));

/** Starts a server that ends with this process at the latest. */
export function startDaemon(command: string, args: string[], logFile: string, env?: NodeJS.ProcessEnv): Daemon {
  const log = openSync(logFile, 'a');
  const child = spawn(command, args, { stdio: ['ignore', log, log], env });
  closeSync(log);
  child.unref();
  daemons.add(child);
  const ended = new Promise((resolve) => child.on('exit', resolve).on('error', resolve)).then(() => {
    daemons.delete(child);
  });
  return {
    running: () => daemons.has(child),
    stop() {
      child.ref();
      child.kill('SIGKILL');
      return ended;
    },
  };
}

/** Polls until the probe gives a truthy value. `what` completes "Timed out waiting for". */
export async function until<T>(
  what: string,
  probe: () => T | Promise<T>,
  seconds = 180,
): Promise<Exclude<T, false | null | undefined>> {
  const deadline = Date.now() + seconds * 1000;
  for (let pause = 50; Date.now() < deadline; pause = Math.min(pause * 2, 1000)) {
    const result = await probe();
    if (result) return result as Exclude<T, false | null | undefined>;
    await sleep(pause);
  }
  throw new Error(`Timed out waiting for ${what}`);
}

/** Listens on a free loopback port, without keeping the process alive. */
export async function listen(server: Server): Promise<number> {
  await new Promise<void>((resolve) => server.listen(0, '127.0.0.1', resolve));
  return (server.unref().address() as AddressInfo).port;
}

export async function freePort(): Promise<number> {
  const server = createServer();
  const port = await listen(server);
  server.close();
  return port;
}
