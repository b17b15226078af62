import { stripVTControlCharacters } from 'node:util';
import { decodeUtf8 } from '../../kube/decode.ts';

function decodeBytes(data: Buffer): string {
  const [first, second] = data;
  const even = data.subarray(0, data.length - (data.length % 2));
  // Windows PowerShell redirects to UTF-16, with or without a byte order mark.
  if ((first === 0xff && second === 0xfe) || (first && second === 0)) return even.toString('utf16le');
  if ((first === 0xfe && second === 0xff) || (first === 0 && second))
    return Buffer.from(even).swap16().toString('utf16le');
  return decodeUtf8(data);
}

/** The text of a file, whatever its encoding, with plain line ends and without a terminal's colours. */
export function decodeText(data: Buffer): string {
  let text = decodeBytes(data);
  if (text.includes('\uFEFF')) text = text.replace(/^\uFEFF+/gm, '');
  // Chat tools and web pages keep indentation by making it unbreakable.
  if (text.includes('\u00A0'))
    text = text.replace(/^[ \u00A0-]+|:\u00A0/gm, (spaces) => spaces.replaceAll('\u00A0', ' '));
  if (text.includes('\r')) text = text.replace(/\r{1,2}\n?/g, '\n');
  return text.includes('\x1b[') ? stripVTControlCharacters(text) : text;
}

const FENCE = /^(?:`{3,9}|~{3,9})[\w -]{0,40}$/m;
const INDENTED_FENCE = /^ {1,8}`{3,9}[\w -]{0,40}$/m;
const COMMAND = String.raw`(?:kubectl|kubecolor|k|oc|flux|cat|sudo|microk8s|k3s)(?:\.exe)? [^\n]*`;
const PROMPT = new RegExp(
  [
    String.raw`^(?![\s"{])(?![\w.-]{1,80}: )(?:[^\n]{0,200}?[$%>❯➜λ»#)✗] {0,2}|➜ [^\n]{0,200}? )?${COMMAND}$`,
    String.raw`^(?![\s"{#-])(?![^\n]{0,200}: )[^\n]{0,200}[$%>#❯] ?$`,
    String.raw`^[$%>❯](?: [^\n]*)?$`,
  ].join('|'),
  'm',
);

/** What people paste: the parts inside Markdown fences if there are any, each split at its shell prompts. */
export function sectionsOf(text: string): string[] {
  // An indented fence below the start of a document belongs to one of its values.
  const fence = FENCE.test(text) || /^apiVersion: /m.test(text) ? FENCE : INDENTED_FENCE;
  const parts = text.split(fence);
  const blocks = parts.length > 2 ? parts.filter((_, index) => index % 2 === 1) : parts;
  return blocks.flatMap((block) => block.split(PROMPT));
}
