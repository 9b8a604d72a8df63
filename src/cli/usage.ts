import type { Messages } from '@salesforce/core';

/** A command's forms, from its messages. The generated usage of a command that describes a load is a wall of flags. */
export const usageOf = (messages: Messages<string>): string[] =>
  messages.getMessages('usage').map((form) => `<%= command.id %> ${form}`);
