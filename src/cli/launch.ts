#!/usr/bin/env node
// The entry point under Node. The standalone executable starts at main.ts.
import { fileURLToPath } from 'node:url';
import { runCompiled } from './compiled.ts';

/** Set by the build. */
declare const PRODUCT_FILE: string;

runCompiled(fileURLToPath(new URL(PRODUCT_FILE, import.meta.url)));
