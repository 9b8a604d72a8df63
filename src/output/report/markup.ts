import { printable } from '../../model/text.js';

/** Text that is HTML already. Anything else that `markup` is given is escaped, so data stays text. */
export class Markup {
  public constructor(public readonly source: string) {}
}

export type Content = Markup | string | number | false | undefined | Content[];

export const markup = (parts: TemplateStringsArray, ...contents: Content[]): Markup =>
  new Markup(parts.reduce((source, part, place) => source + sourceOf(contents[place - 1]) + part));

function sourceOf(content: Content): string {
  if (content instanceof Markup) return content.source;
  if (Array.isArray(content)) return content.map(sourceOf).join('');
  if (content === undefined || content === false) return '';
  return printable(String(content)).replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);
}
