import type { Stage } from './stage.ts';

export interface Scenario {
  /** Also the name of the sample. */
  name: string;
  garbageCollector?: boolean;
  /** Brings the incident about, and returns once the controllers show it. */
  arrange(stage: Stage): Promise<void>;
  recovery?: Recovery;
}

/** How to carry out the report's steps. Each pattern is held against a step's text and command. */
export interface Recovery {
  /** The code of the findings whose steps are followed. */
  code: string;
  /** What a step asks for in words, such as a commit. It is done before the step's command. */
  byHand: [RegExp, (stage: Stage) => Promise<unknown>];
  /** Added to a command that asks a question, or exits 1 by design. */
  append?: [RegExp, string];
  /** Steps that do not apply, and commands that need the Helm CLI. */
  leaveOut?: RegExp;
  /** The objects, as `Kind/namespace/name/group`, that the report says the steps will destroy. */
  warnedOf?: RegExp;
}
