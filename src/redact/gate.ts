import { MASKED } from '../kube/masked.ts';
import type { KubeObject } from '../kube/object.ts';
import { TIME } from './keep-list.ts';
import { scrubLog } from './logs.ts';
import { memoize } from './memo.ts';
import { objectMasker } from './objects.ts';
import { Secrets } from './secrets.ts';
import { type Rewriter, rewriteStrings } from './strings.ts';
import { userMasker } from './text/user-patterns.ts';

export const LONGEST_TEXT = 256 * 1024;
const CUT = ' [cut]';

/** Fields that say which object is meant. Only `--redact` changes them. */
const IDENTITY = new Set(['apiVersion', 'kind', 'name', 'namespace', 'uid', 'id', 'paths']);
const LANDMARK =
  /^(?:apiVersion|kind|name|namespace|id|image|tag|chart|reason|pullSecret)$|Name$|[rR]evision$|[dD]igest$|[vV]ersion$/;
/** Not even `--redact` may rename these, or the result would hold no objects. */
const SKELETON = new Set('apiVersion kind metadata name namespace spec status conditions type'.split(' '));

const isLandmark = memoize((key) => LANDMARK.test(key));

/** Cuts between words, so that no pattern is left with half a secret. */
function shorten(text: string): string {
  if (text.length <= LONGEST_TEXT) return text;
  const head = text.slice(0, LONGEST_TEXT - CUT.length);
  return head.slice(0, Math.max(0, head.lastIndexOf(' '), head.lastIndexOf('\n'))) + CUT;
}

/** The second half of the gate, which knows every value that the first half masked. */
export interface Scrub {
  object(object: KubeObject): KubeObject;
  log(text: string): string;
  text(text: string): string;
  /** For a name, to which only `--redact` applies. */
  name(name: string): string;
  /** How many markers stand in the objects and logs that were scrubbed. */
  masked(): number;
}

/**
 * Everything passes here twice. `admit` and `study` mask by structure and learn what is secret.
 * Once all is in, `scrubber` masks the copies of those secrets, and whatever the patterns find.
 */
export class Gate {
  readonly #secrets = new Secrets();
  readonly #maskObject = objectMasker(this.#secrets);
  readonly #maskUserPatterns: (text: string) => string;

  constructor(patterns: string[] = []) {
    this.#maskUserPatterns = userMasker(patterns);
  }

  readonly #studyText = (text: string): string => {
    this.#secrets.studyText(shorten(text));
    return text;
  };

  readonly #student: Rewriter = {
    key: (key, parent) => {
      if (parent === 'labels') this.#secrets.known.spareLandmark(key);
      return key;
    },
    value: (text, key) => {
      if (isLandmark(key)) this.#secrets.known.spareLandmark(text);
      return IDENTITY.has(key) ? text : this.#studyText(text);
    },
  };

  admit(raw: unknown): KubeObject | undefined {
    const object = this.#maskObject(raw);
    if (!object) return undefined;
    this.spareName(object.metadata);
    return rewriteStrings(object, this.#student);
  }

  spareName({ name, namespace = '' }: { name: string; namespace?: string }): void {
    this.#secrets.known.spareName(name);
    this.#secrets.known.spareName(namespace);
  }

  studyLog(text: string): void {
    scrubLog(text, {
      text: this.#studyText,
      hide: (value, sensitivity) => {
        this.#secrets.study(value, sensitivity);
        return value;
      },
    });
  }

  scrubber(): Scrub {
    const secrets = this.#secrets;
    const maskKnown = secrets.known.masker();
    const name = this.#maskUserPatterns;
    // The user's patterns come first: they were written for the text as it is in the cluster.
    const mask = (raw: string) => secrets.withoutPatterns(maskKnown(name(shorten(raw))));
    const maskOften = memoize(mask);
    const text = (raw: string) => (TIME.test(raw) ? raw : maskOften(raw));
    const maskKey = memoize((key) => (SKELETON.has(key) ? key : mask(key)));

    let markers = 0;
    const counted = (result: string) => {
      if (result.includes(MASKED)) markers += result.split(MASKED).length - 1;
      return result;
    };
    const rewriter: Rewriter = {
      key: (key) => counted(maskKey(key)),
      value: (value, key) => counted(IDENTITY.has(key) ? name(value) : text(value)),
    };
    return {
      name,
      text,
      object: (object) => rewriteStrings(object, rewriter),
      log: (log) => counted(scrubLog(log, { text, hide: (value) => value && MASKED })),
      masked: () => markers,
    };
  }
}
