// Usage: FLUX_CONTROLLERS=FOLDER npm run record [-- SCENARIO ...]
import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import pLimit from 'p-limit';
import { run } from '../control-plane/process.ts';
import { CONTROLLERS } from './controllers.ts';
import { recover } from './recover.ts';
import { recordSample } from './sample.ts';
import type { Scenario } from './scenario.ts';
import { SCENARIOS } from './scenarios.ts';
import { type Stage, startStage } from './stage.ts';

/** A scenario mostly waits. */
const SIDE_BY_SIDE = 5;

function refuse(message: string): never {
  console.error(message);
  process.exit(2);
}

function findExecutables(): string {
  const needed = [...CONTROLLERS, 'flux'];
  const folder = process.env.FLUX_CONTROLLERS;
  if (!folder) refuse(`Set FLUX_CONTROLLERS to a folder with ${needed.join(', ')} of one Flux release.`);
  const missing = needed.filter((name) => !existsSync(join(folder, name)));
  if (missing.length > 0) refuse(`FLUX_CONTROLLERS names ${folder}, which has no ${missing.join(', ')}.`);
  return resolve(folder);
}

const findScenario = (name: string): Scenario =>
  SCENARIOS.find((scenario) => scenario.name === name) ??
  refuse(`There is no scenario "${name}". Choose from ${SCENARIOS.map((scenario) => scenario.name).join(', ')}.`);

async function play(scenario: Scenario, stage: Stage): Promise<void> {
  await stage.bootstrap();
  await scenario.arrange(stage);
  const say = (line: string) => console.log(`${scenario.name}: ${line}`);
  say(`recorded ${await recordSample(stage, scenario.name)}`);
  if (scenario.recovery) await recover(stage, scenario.recovery, say);
}

async function record(scenario: Scenario, executables: string): Promise<boolean> {
  let stage: Stage | undefined;
  try {
    stage = await startStage(executables, scenario);
    await Promise.race([play(scenario, stage), stage.node.stopped]);
    return true;
  } catch (error) {
    console.error(`${scenario.name}: FAILED: ${error instanceof Error ? error.message : error}`);
    return false;
  } finally {
    await stage?.stop();
  }
}

const names = process.argv.slice(2);
const scenarios = names.length > 0 ? names.map(findScenario) : SCENARIOS;
const executables = findExecutables();
await run('npm', ['run', 'build']);

const results = await pLimit(SIDE_BY_SIDE).map(scenarios, (scenario) => record(scenario, executables));
const failed = results.filter((succeeded) => !succeeded).length;
console.log(`${results.length - failed} recorded, ${failed} failed`);
// A scenario whose controller died may still be waiting.
process.exit(failed > 0 ? 1 : 0);
