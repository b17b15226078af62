import { MASKED } from '../../kube/masked.ts';
import { looksLikeKey } from '../credentials.ts';
import { endOfMatch, hideAfter, hideGroup, type Scrubber } from './spans.ts';

const TOKEN_FORMATS = [
  /gh[pousr]_[A-Za-z\d]{16,}|github_pat_\w{20,}/,
  /gl(?:pat|dt|rt|ptt|cbt|oas|soat|agent)-[\w-]{16,}(?:\.[\w.]{8,})?|gl(?:sa|c)_[\w=]{20,}/,
  /xox[a-z]-[\w-]{10,}|xapp-\d-[\w-]{10,}/,
  /(?:AKIA|ASIA|ABIA|ACCA)[A-Z\d]{16,}/,
  /AIza[\w-]{30,}|ya29\.[\w.-]{20,}|GOCSPX-[\w-]{20,}/,
  /AGE-SECRET-KEY-1[A-Z\d]{20,}/,
  /eyJ[\w-]{8,}\.[\w-]{2,}(?:\.[\w-]*){0,3}/,
  /hv[sbr]\.[\w-]{20,}/,
  /[sr]k_(?:live|test)_\w{16,}|whsec_\w{16,}|sk-(?:proj|ant)-[\w-]{20,}|sk-[A-Za-z\d]{32,}/,
  /(?:npm|hf|dckr_pat|dckr_oat|do[opr]_v1|shpat)_[A-Za-z\d][\w-]{25,}|pypi-AgE[\w-]{20,}/,
  /SG\.[\w-]{16,}\.[\w-]{16,}|AT[AC]TT[\w=-]{20,}|tskey-[a-z]+-[A-Za-z\d]+-\w{16,}/,
  /\$(?:2[aby]|apr1|argon2id?|[156])\$[\w$./+=,]{20,}/,
];

// The lookbehind keeps a search from starting again inside a long word.
const TOKEN = new RegExp(`(?<![\\w-])()(${TOKEN_FORMATS.map(({ source }) => source).join('|')})`, 'g');

const PEM_BEGIN = /-----BEGIN [A-Z\d ]{1,40}-----/g;
const PEM_BODY = /(?:(?:\s|\\{1,4}[rn]){0,80}[A-Za-z\d+/=]{16,})+(?:(?:\s|\\{1,4}[rn]){1,80}[A-Za-z\d+/]{0,15}=+)?/y;

const pemBlocks = hideAfter(PEM_BEGIN, (text, start) => {
  const next = text.indexOf('-----', start);
  const end = next >= 0 && text.startsWith('-----END', next) ? next : endOfMatch(PEM_BODY, text, start);
  return { start, end, sensitivity: 'none' };
});

/** The tail of a log can start inside a block, after its BEGIN line. */
const pemRemainder: Scrubber = (text, hide) => {
  const end = text.indexOf('-----END');
  const isBody = end > 0 && /^[A-Za-z\d+/=\r\n]+$/.test(text.slice(0, end).replaceAll(MASKED, ''));
  return isBody ? `${hide(text.slice(0, end).trim(), 'none')}\n${text.slice(end)}` : text;
};

/** Ordinary words almost never decode to printable text, and whoever encodes text has a reason to. */
function isEncodedText(run: string): boolean {
  if (run.length < 16 && !run.endsWith('=')) return false;
  return /^[\t\n\r -~]+$/.test(Buffer.from(run, 'base64').toString('latin1'));
}

const encodedRuns: Scrubber = (text, hide) => {
  if (!/[\w+/-][A-Z]/.test(text)) return text;
  return text.replace(/(?<![\w+/-])[\w+/-]{10,}={0,2}/g, (run: string, at: number) => {
    const isFingerprint = text.endsWith('SHA256:', at);
    if (isFingerprint || !/.[A-Z]/.test(run)) return run;
    if (isEncodedText(run)) {
      hide(Buffer.from(run, 'base64').toString(), 'none');
      return MASKED;
    }
    return looksLikeKey(run) ? hide(run, 'none') : run;
  });
};

/** Secrets that their own shape gives away. */
export const TOKEN_SCRUBBERS: Scrubber[] = [
  pemRemainder,
  pemBlocks,
  hideGroup(TOKEN, 'credential'),
  hideGroup(/(\/hook\/|handling request: )([A-Za-z\d]{20,})/g, 'credential'),
  encodedRuns,
];
