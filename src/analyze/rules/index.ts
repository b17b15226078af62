import type { Rule } from '../fault.ts';

export const RULES: Rule[] = [];
