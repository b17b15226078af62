import type { Terminal } from '../report/text/screen.ts';

const PIPE_WIDTH = 100;
/** Longer lines of prose are hard to follow. */
const WIDEST = 120;

export const PLAIN_FILE: Terminal = { width: PIPE_WIDTH, color: false };

export function terminalOf(stream: { isTTY?: boolean; columns?: number }, env: NodeJS.ProcessEnv): Terminal {
  const width = [stream.isTTY ? stream.columns : 0, Number(env.COLUMNS)].find((columns = 0) => columns > 0);
  return {
    width: Math.min(WIDEST, Math.floor(width ?? PIPE_WIDTH)),
    color: stream.isTTY === true && !env.NO_COLOR && env.TERM !== 'dumb',
  };
}
