import type { Step } from '../../src/analyze/finding.ts';
import type { Stage } from './stage.ts';

export interface Scenario {
  /** Also the name of the sample. */
  name: string;
  garbageCollector?: boolean;
  /** Brings the incident about, and returns once the controllers show it. */
  arrange(stage: Stage): Promise<void>;
  recovery?: Recovery;
}

/** How to carry out the report's steps. A step's command is run as it stands, unless the step is matched here. */
export interface Recovery {
  /** The code of the findings whose steps are followed. */
  code: string;
  /** Edits in Git, and commands that ask a question or exit 1 by design. */
  byHand: [text: RegExp, carryOut: (stage: Stage, step: Step) => Promise<unknown>][];
  /** Alternatives that are not taken, and commands that need the Helm CLI. */
  leaveOut?: RegExp;
  /** The objects, as `Kind/namespace/name/group`, that the report says the steps will destroy. */
  warnedOf?: RegExp;
}
