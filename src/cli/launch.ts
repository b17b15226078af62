#!/usr/bin/env node
// The entry point under Node. The standalone executable starts at main.ts.
import { fileURLToPath } from 'node:url';
import { loadCompiled } from './compiled.ts';

/** Set by the build. The name holds a hash of the code, so that no bytecode can outlive its source. */
declare const PRODUCT_FILE: string;

loadCompiled(fileURLToPath(new URL(PRODUCT_FILE, import.meta.url))).run();
