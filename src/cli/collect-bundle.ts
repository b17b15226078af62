// From the command line's flags to a bundle on disk.
import yoctoSpinner from 'yocto-spinner';
import manifest from '../../package.json' with { type: 'json' };
import { SnapshotBuilder } from '../bundle/builder.ts';
import { bundleName } from '../bundle/layout.ts';
import { packBundle } from '../bundle/write.ts';
import { connect } from '../cluster/connect.ts';
import { resolveTarget, type Target } from '../cluster/target.ts';
import { type Collected, collect } from '../collect/collect.ts';
import { oneLine } from '../kube/printable.ts';
import { formatDuration, MINUTE, SECOND } from '../kube/time.ts';
import { UserError } from '../kube/user-error.ts';
import type { CollectArguments } from './collect-options.ts';
import { checkOutput, freeStem, writeOutputs } from './output-files.ts';

const USER_AGENT = `${manifest.name}/${manifest.version} (${process.platform}/${process.arch})`;
const DEFAULT_TIMEOUT = 2 * MINUTE;
const ENDINGS = ['.tar.gz', '.html', '.md', '.names.json'];
const SIGNALS = ['SIGINT', 'SIGTERM'] as const;

const tell = (line: string) => process.stderr.write(`${oneLine(line)}\n`);
const count = (amount: number, noun: string) => `${amount} ${noun}${amount === 1 ? '' : 's'}`;

/** Aborts at the timeout or the first Ctrl-C. A second Ctrl-C meets no listener, and so ends the process. */
function watchForStop(timeoutMs: number) {
  const controller = new AbortController();
  const stopListening = () => {
    for (const name of SIGNALS) process.off(name, interrupt);
  };
  function interrupt() {
    stopListening();
    controller.abort('the run was interrupted');
  }
  for (const name of SIGNALS) process.on(name, interrupt);
  const timeUp = () => controller.abort(`the --timeout of ${formatDuration(timeoutMs)} was reached`);
  if (timeoutMs > 0) setTimeout(timeUp, timeoutMs).unref();
  return { signal: controller.signal, stopListening };
}

async function takeSnapshot(target: Target, options: CollectArguments, signal: AbortSignal): Promise<Collected> {
  const builder = new SnapshotBuilder({ patterns: options.redact });
  const connection = await connect(target, { signal, requestTimeoutMs: options.requestTimeout, userAgent: USER_AGENT });
  // Only now, since a credential plugin may have been using the terminal.
  const doing = `collecting from ${oneLine(target.name)}`;
  const spinner = process.stderr.isTTY ? yoctoSpinner({ text: doing, handleSignals: false }).start() : undefined;
  try {
    return await collect(connection, builder, {
      namespace: options.allNamespaces ? undefined : options.namespace || undefined,
      include: options.include ?? [],
      secrets: options.secrets !== false,
      workloadLogs: options.workloadLogs !== false && !options.anonymize,
      tail: options.tail,
      sinceMs: options.since,
      signal,
      onProgress(objectsRead) {
        if (spinner) spinner.text = `${doing}: ${count(objectsRead, 'object')} read`;
      },
    });
  } finally {
    spinner?.stop();
    connection.client.close();
  }
}

/** Before any request, so that nobody waits for a snapshot that cannot be saved. */
function checkDestination(output: string | undefined, folder: string, inputs: string[]): void {
  if (output === undefined) checkOutput(`${freeStem(folder, 'flux-snapshot', ENDINGS)}.tar.gz`);
  else if (output !== '-') checkOutput(output, { overwrite: true, inputs });
  else if (process.stdout.isTTY) throw new UserError('A bundle is not text. Redirect stdout, or name a file with -o.');
}

export async function collectBundle(options: CollectArguments, output?: string) {
  const started = performance.now();
  const target = resolveTarget(options);
  const folder = options.outputDir ?? '.';
  const inputs = target.kubeconfigPaths;
  checkDestination(output, folder, inputs);

  const { signal, stopListening } = watchForStop(options.timeout ?? DEFAULT_TIMEOUT);
  const { snapshot, notices } = await takeSnapshot(target, options, signal);
  const data = await packBundle(snapshot);
  const path = output ?? `${freeStem(folder, bundleName(snapshot), ENDINGS)}.tar.gz`;
  if (path === '-') process.stdout.write(data);
  else writeOutputs([{ path, data }], { overwrite: output !== undefined, inputs });
  stopListening();

  const objects = snapshot.files.reduce((sum, file) => sum + file.objects.length, 0);
  const seconds = ((performance.now() - started) / SECOND).toFixed(1);
  tell(
    `✔ collected ${count(objects, 'object')} and ${count(snapshot.logs.length, 'log')} from ${snapshot.cluster} in ${seconds}s`,
  );
  for (const { what, why } of notices) tell(`⚠ ${what}: ${why}`);
  return { snapshot, path, bytes: data.length };
}
