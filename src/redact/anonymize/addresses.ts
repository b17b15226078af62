import { isIPv4, isIPv6 } from 'node:net';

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
