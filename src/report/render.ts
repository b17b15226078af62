import type { Diff, Report } from '../analyze/report.ts';
import type { TextOptions } from './text/report.ts';

export type Format = 'text' | 'markdown' | 'html' | 'json';

/** JSON leaves these raw, and a terminal would obey them. */
const RAW_CONTROLS = /[\u007f-\u009f\u2028\u2029\p{Bidi_Control}]/gu;

function asJson(value: Report | Diff): string {
  const escaped = (control: string) => `\\u${control.charCodeAt(0).toString(16).padStart(4, '0')}`;
  return `${JSON.stringify(value, null, 2).replace(RAW_CONTROLS, escaped)}\n`;
}

/** Each format is loaded on demand, to keep the start quick. */
export async function render(value: Report | Diff, format: Format, options: TextOptions): Promise<string> {
  const isReport = 'verdict' in value;
  switch (format) {
    case 'json':
      return asJson(value);
    case 'text':
      return isReport
        ? (await import('./text/report.ts')).reportAsText(value, options)
        : (await import('./text/diff.ts')).diffAsText(value, options);
    case 'markdown':
      return isReport
        ? (await import('./markdown/report.ts')).reportAsMarkdown(value)
        : (await import('./markdown/diff.ts')).diffAsMarkdown(value);
    case 'html':
      return isReport
        ? (await import('./html/report.ts')).reportAsHtml(value)
        : (await import('./html/diff.ts')).diffAsHtml(value);
  }
}
