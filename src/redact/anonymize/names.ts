import { memoize } from '../memo.ts';
import { OWN_WORDS, PROSE_WORDS } from '../words.ts';
import { Addresses } from './addresses.ts';
import { pseudonymsFor } from './pseudonyms.ts';
import { OWN_PHRASES } from './vocabulary.ts';

/** A fixed expression, or else a run of words joined by dashes. */
const PHRASE_OR_RUN = new RegExp(
  String.raw`(?<![A-Za-z\d])(?:(?<!-)(?:${OWN_PHRASES})(?![A-Za-z\d])|([A-Za-z\d]+(?:-[A-Za-z\d]+)*))`,
  'g',
);
const WORD = /[A-Za-z\d]+/g;
const CAMEL_PART = /[A-Z]?[a-z\d]+|[A-Z\d]+(?![a-z])/g;

/** Numbers, quantities, versions, times and hashes. Twelve digits are an AWS account. */
const NO_NAME =
  /^(?!\d{12}$)(?:v?\d+(?:(?:alpha|beta|rc)\d*)?|(?:\d+(?:ns|us|ms|s|m|h|[kmgtp]i?))+|\d+t\d+z?|\d+z|alpha\d*|beta\d*|rc\d*|shard\d+|(?=[a-f]*\d)[\da-f]{4,}|.)$/;
/** What Kubernetes appends to the names of ReplicaSets and Pods. */
const GENERATED_SUFFIX = /(?:-[b-df-hj-np-tv-xz2-9]{8,10})?-[b-df-hj-np-tv-xz2-9]{5}$|-[b-df-hj-np-tv-xz2-9]{8,10}$/;

/** Where free text shows a name by its shape. */
const NAMES_IN_PROSE = new RegExp(
  [
    String.raw`(?<=://)[^\s"'?]{1,500}`,
    String.raw`(?<![\w.+-])[\w.+-]{1,64}@[a-z][\w-]{0,62}(?:\.[a-z][\w-]{0,62}){1,6}(?:[:/][\w./-]{1,200})?`,
    String.raw`(?<![\w.-])(?:[a-z\d-]{1,63}\.){1,8}(?:com|net|org|io|dev|cloud|co|ai|eu|de|uk|fr|nl|internal|local|corp|lan|svc|example|test)(?![\w-])(?::\d+)?(?:/[\w./-]{1,200})?`,
    String.raw`(?<=(?<![\w/.-])[A-Z][A-Za-z]{1,62}/)[a-z\d][\w./-]{0,320}`,
    String.raw`(?<=')[a-z\d-]{1,63}/[a-z\d.-]{1,253}(?=')`,
    String.raw`(?<=\\?")[a-z\d][a-z\d.-]{0,252}(?=\\?" not found)`,
  ].join('|'),
  'g',
);
const GO_PACKAGE = /^(?:github\.com\/(?:fluxcd|go-|aws|Azure)|(?:sigs\.)?k8s\.io|golang\.org|go\.uber\.org|helm\.sh)/;

const BEFORE_A_NAME =
  /(?:[/_@="'`[(]|\w[.:]|\b(?:[Nn]amespace|name:|[Cc]ontainer|pod:?|job|release|chart|replica set|volume|node|branch|lookup|[A-Z][a-z]+(?:[A-Z][a-z]+)+|Deployment|Pod|Service|Job|Secret|Kustomization) )$/;
const AFTER_A_NAME = /^(?:[/_@]|\.\w)/;

function inCaseOf(original: string, pseudonym: string): string {
  if (original === original.toLowerCase()) return pseudonym;
  return original === original.toUpperCase()
    ? pseudonym.toUpperCase()
    : pseudonym.charAt(0).toUpperCase() + pseudonym.slice(1);
}

/** Replaces names word by word, so that composed names, such as a pod's, still fit the names they are made of. */
export class Names {
  readonly #own = new Set(OWN_WORDS);
  readonly #kinds = new Set<string>();
  readonly #words = new Set<string>();
  readonly #runs = new Set<string>();
  readonly #addresses = new Addresses();
  #pseudonyms: Map<string, string> | undefined;

  /** Kinds are never replaced. Nor are the words of a custom kind, by which its operator is found. */
  keepKind(kind: string, isCustom: boolean): void {
    if (this.#kinds.has(kind)) return;
    this.#kinds.add(kind);
    if (!isCustom) return;
    const parts = [kind, ...(kind.match(CAMEL_PART) ?? [])].map((part) => part.toLowerCase());
    for (const word of [...parts, ...parts.map((part) => `${part}s`)]) this.#own.add(word);
  }

  keepWord(word: string): void {
    this.#own.add(word);
  }

  readonly learnName = memoize((name) => {
    for (const [, run] of name.matchAll(PHRASE_OR_RUN)) {
      if (run === undefined || this.#kinds.has(run)) continue;
      this.#runs.add(run);
      const words = run
        .replace(GENERATED_SUFFIX, (suffix) => (/\d/.test(suffix) ? '' : suffix))
        .toLowerCase()
        .split('-');
      for (const word of words) if (!NO_NAME.test(word) && word.length <= 253) this.#words.add(word);
    }
    return name;
  });

  readonly learnProse = memoize((text) => {
    for (const [name] of text.matchAll(NAMES_IN_PROSE)) if (!GO_PACKAGE.test(name)) this.learnName(name);
    return text;
  });

  get #table(): Map<string, string> {
    this.#pseudonyms ??= pseudonymsFor(
      new Set([...this.#words].filter((word) => !this.#own.has(word))),
      (word) => this.#own.has(word) || PROSE_WORDS.has(word),
    );
    return this.#pseudonyms;
  }

  #replaceWord(word: string, asName: boolean): string {
    const lower = word.toLowerCase();
    const pseudonym = this.#table.get(lower);
    if (pseudonym !== undefined)
      return PROSE_WORDS.has(lower) && !(asName && word === lower) ? word : inCaseOf(word, pseudonym);
    // `acmeToken`, but not a kind or a reason.
    const isCamelCase = /^[a-z]/.test(word) && word !== lower;
    return isCamelCase ? word.replace(CAMEL_PART, (part) => this.#replaceWord(part, false)) : word;
  }

  #isPrivate = (word: string): boolean => this.#table.has(word) && !PROSE_WORDS.has(word);

  #standsAsName(run: string, text: string, at: number): boolean {
    const words = run.split('-', 64);
    if (words.length > 1) {
      return words.some((word, index) => this.#isPrivate(word) || this.#runs.has(words.slice(0, index + 1).join('-')));
    }
    const [before, after] = [text.slice(Math.max(0, at - 40), at), text.slice(at + run.length, at + run.length + 2)];
    // An opening quote before a sentence does not make its first word a name.
    if (/["'`[(]$/.test(before) && /^ [a-z]/.test(after) && !before.endsWith('[')) return false;
    return this.#runs.has(run) && (BEFORE_A_NAME.test(before) || AFTER_A_NAME.test(after));
  }

  #rewrite(original: string, isName: boolean): string {
    const text = this.#addresses.rewrite(original);
    return text.replace(PHRASE_OR_RUN, (all: string, run: string | undefined, at: number) => {
      if (run === undefined || this.#kinds.has(run)) return all;
      const mayDiffer = !isName && run.split('-').some((word) => this.#table.has(word) && PROSE_WORDS.has(word));
      const asName = isName || (mayDiffer && this.#standsAsName(run, text, at));
      return run.replace(WORD, (word) => this.#replaceWord(word, asName));
    });
  }

  readonly name = memoize((text) => this.#rewrite(text, true));
  readonly prose = memoize((text) => this.#rewrite(text, false));

  /** The originals of all words and addresses, by their stand-ins. */
  mapBack(): Record<string, string> {
    return Object.fromEntries(
      [...this.#table, ...this.#addresses.replaced].map(([original, standIn]) => [standIn, original]),
    );
  }
}
