import { isAscii } from 'node:buffer';

/** As UTF-8. Most of what a cluster sends is ASCII, which can simply be copied. */
export const decodeUtf8 = (data: Buffer): string => data.toString(isAscii(data) ? 'latin1' : 'utf8');
