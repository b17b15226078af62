/** yargs makes a list of a flag that is given twice. As for kubectl, the last one counts. */
export const last = <Value extends string>(given: Value | Value[]): Value =>
  Array.isArray(given) ? given.reduce((_, value) => value) : given;
