/** A refusal whose message is written for the user: it says what is wrong and what to do, and needs no stack. */
export class UserError extends Error {}
