// Saves the bytecode of every function beside each bundled file. Usage: save-bytecode.ts FILE...
// It is a process of its own, since V8 takes bytecode only under the flags that made it.
import { renameSync, writeFileSync } from 'node:fs';
import { setFlagsFromString } from 'node:v8';
import { bytecodePathOf, compile } from '../src/cli/compiled.ts';

for (const path of process.argv.slice(2)) {
  setFlagsFromString('--no-lazy');
  const script = compile(path);
  setFlagsFromString('--lazy');
  const draft = `${bytecodePathOf(path)}.${process.pid}`;
  writeFileSync(draft, script.createCachedData());
  renameSync(draft, bytecodePathOf(path));
}
