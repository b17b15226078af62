import { MASKED } from '../../kube/masked.ts';
import { UserError } from '../../kube/user-error.ts';

function compile(source: string, position: number): RegExp {
  const ignoresCase = source.startsWith('(?i)');
  try {
    return new RegExp(source.slice(ignoresCase ? 4 : 0), ignoresCase ? 'gim' : 'gm');
  } catch (error) {
    // The pattern may be the secret itself, so it is not repeated.
    const reason = String(error).split(': ').pop();
    throw new UserError(`--redact pattern ${position + 1} is not a valid regular expression: ${reason}.`);
  }
}

/** A function that masks every match of the `--redact` patterns, and never a part of the marker itself. */
export function userMasker(sources: string[]): (text: string) => string {
  const patterns = sources.map(compile);
  const maskWith = (text: string, pattern: RegExp) =>
    text
      .split(MASKED)
      .map((part) => part.replace(pattern, (match) => match && MASKED))
      .join(MASKED);
  return patterns.length === 0 ? (text) => text : (text) => patterns.reduce(maskWith, text);
}
