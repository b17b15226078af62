import { createHash } from 'node:crypto';
import { isIPv4, isIPv6 } from 'node:net';

const CONSONANTS = 'bdfghjklmnprstvz';
const VOWELS = 'aeiou';

/** Made from a counter, never from the word, so that no list of likely names can reverse it. */
function nthPseudonym(counter: number, syllables: number): string {
  const bytes = [...createHash('sha256').update(String(counter)).digest().subarray(0, syllables)];
  return bytes.map((byte) => CONSONANTS.charAt(byte % 16) + VOWELS.charAt((byte >> 4) % 5)).join('');
}

/** Two known words that `word` is made of, as `shopdb` is of `shop` and `db`. A plural's `s` counts as one. */
function splitGlued(word: string, isWord: (part: string) => boolean): [string, string] | undefined {
  for (let at = 3; at < word.length; at++) {
    const [head, tail] = [word.slice(0, at), word.slice(at)];
    if (isWord(head) && (tail === 's' || (tail.length > 1 && isWord(tail)))) return [head, tail];
  }
  return undefined;
}

/**
 * Pronounceable stand-ins that keep what rules go by: their order, which breaks ties,
 * and the likeness of a name to its plural or to the same words written as one.
 */
export function pseudonymsFor(words: ReadonlySet<string>, isOwn: (word: string) => boolean): Map<string, string> {
  const syllables = words.size > 20_000 ? 4 : 3;
  const fresh = new Set<string>();
  for (let counter = 0; fresh.size < words.size; counter++) {
    const pseudonym = nthPseudonym(counter, syllables);
    if (!words.has(pseudonym) && !isOwn(pseudonym)) fresh.add(pseudonym);
  }
  const sorted = [...fresh].sort();
  const pseudonyms = new Map([...words].sort().map((word, index) => [word, sorted[index] ?? '']));
  for (const word of [...words].sort((a, b) => a.length - b.length)) {
    const parts = splitGlued(
      word,
      (part) => words.has(part) || (isOwn(part) && /^(?:operator|controller|manager)$/.test(part)),
    );
    if (parts?.some((part) => words.has(part)))
      pseudonyms.set(word, parts.map((part) => pseudonyms.get(part) ?? part).join(''));
  }
  return pseudonyms;
}

const ADDRESS =
  /(?<![\w.])\d{1,3}(?:\.\d{1,3}){3}(?!\w|\.\d)|(?<=\bip-)\d{1,3}(?:-\d{1,3}){3}\b|(?<![\w:])[\da-f]{0,4}(?::[\da-f]{0,4}){1,6}:[\da-f]{1,4}(?![\w]|:\w)/gi;
const EVERYONES = /^(?:127\.|0\.0\.0\.0$|169\.254\.|255\.|::1$)/;

/** Moves IP addresses into reserved ranges. Those that shared a network still do. */
export class Addresses {
  /** By the original. */
  readonly replaced = new Map<string, string>();
  readonly #octets = new Map<string, Map<string, number>>();

  #octetAfter(prefix: string, octet: string): number {
    const seen = this.#octets.get(prefix) ?? new Map<string, number>();
    this.#octets.set(prefix, seen);
    if (!seen.has(octet)) seen.set(octet, seen.size + 1);
    return seen.get(octet) ?? 0;
  }

  #standIn(address: string): string {
    if (isIPv6(address)) return `2001:db8:a::${(this.replaced.size + 1).toString(16).replace(/(?<=.)(?=.{4}$)/, ':')}`;
    const octets = address.split('.').map((octet, index, all) => {
      if (index > 0 && octet === '0') return 0;
      const position = this.#octetAfter(all.slice(0, index).join('.'), octet);
      return index === 0 ? (239 + position) % 255 : position;
    });
    return octets.join('.');
  }

  rewrite(text: string): string {
    return text.replace(ADDRESS, (found) => {
      const address = found.replaceAll('-', '.');
      if (!(isIPv4(address) || isIPv6(address)) || EVERYONES.test(address)) return found;
      const standIn = this.replaced.get(address) ?? this.#standIn(address);
      this.replaced.set(address, standIn);
      return address === found ? standIn : standIn.replaceAll('.', '-');
    });
  }
}
