/** A failure that the user can act on. Its message names the cause and the remedy, and is printed without a stack. */
export class UserError extends Error {}
