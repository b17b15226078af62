/** Stands where the redaction gate removed a value. Rules read it as "unknown". */
export const MASKED = '<masked>';

export const isMasked = (value: unknown): boolean => typeof value === 'string' && value.includes(MASKED);
