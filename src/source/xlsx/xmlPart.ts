import { decode, Parser } from 'saxen';
import { quoted } from '../../model/quoted.js';
import { sourceMessages as messages } from '../messages.js';
import { damaged, overLimit, type Part, textOf } from './archive.js';

/** Many times the 32,767 characters that Excel allows a cell. */
export const LONGEST_TEXT = 2_000_000;
const DEEPEST = 100;

export type Attributes = Partial<Record<string, string>>;

/** Hears tags by their names without a prefix. Attributes are parsed only when asked for, and are not decoded. */
export type XmlListener = {
  open(tag: string, attributes: () => Attributes): void;
  close?(tag: string): void;
  text?(text: string): void;
};

export const localName = (name: string): string => (name.includes(':') ? name.slice(name.indexOf(':') + 1) : name);

export const isOn = (attribute?: string): boolean => attribute === '1' || attribute === 'true';

/** saxen cuts a character's number to 16 bits. */
export const decoded = (text: string): string =>
  text.includes('&')
    ? text.replace(/&(?:#(x[\da-f]{1,6}|\d{1,7})|\w+);/gi, (entity, code?: string) =>
        code && Number(`0${code}`) <= 0x10ffff ? String.fromCodePoint(Number(`0${code}`)) : decode(entity),
      )
    : text;

/** A workbook writes what XML cannot hold as _x000D_. */
export const unescaped = (text: string): string =>
  text.includes('_x')
    ? text.replace(/_x([\da-fA-F]{4})_/g, (_, code: string) => String.fromCharCode(parseInt(code, 16)))
    : text;

/** Parses a part, and after each piece of it gives what the listener has `gathered`. */
export async function* parseInPieces<T>(part: Part, listener: XmlListener, gathered: () => T): AsyncGenerator<T> {
  let [depth, unparsed, rest] = [0, 0, ''];
  const refuse = (reason: string): never => {
    throw damaged(part.path, `${quoted(part.name)}: ${reason}`);
  };
  const parser = new Parser()
    .on('openTag', (name, attributes) => {
      if (++depth > DEEPEST) throw overLimit(part.path, 'depth', DEEPEST);
      unparsed = 0;
      listener.open(localName(name), attributes);
    })
    .on('closeTag', (name) => {
      depth--;
      listener.close?.(localName(name));
    })
    .on('text', (text) => listener.text?.(decoded(text.includes('\r') ? text.replace(/\r\n?/g, '\n') : text)))
    .on('cdata', (text) => listener.text?.(text))
    .on('attention', () => refuse(messages.getMessage('damage.doctype')))
    .on('error', ({ message }) => refuse(quoted(message)))
    .on('warn', ({ message }) => refuse(quoted(message)));

  let isPresent = false;
  for await (const piece of textOf(part)) {
    isPresent = true;
    if ((unparsed += piece.length) > LONGEST_TEXT) throw overLimit(part.path, 'text', LONGEST_TEXT);
    // saxen takes a ">" in an attribute for the tag's end, if the piece ends before the attribute does.
    const end = piece.lastIndexOf('<');
    if (end >= 0) parser.write(rest + piece.slice(0, end));
    rest = end >= 0 ? piece.slice(end) : rest + piece;
    yield gathered();
  }
  if (!isPresent) throw messages.createError('error.missingPart', [part.path, quoted(part.name)]);
  parser.write(rest).end();
  yield gathered();
}

export async function parseWhole(part: Part, listener: XmlListener): Promise<void> {
  const pieces = parseInPieces(part, listener, () => undefined);
  while (!(await pieces.next()).done);
}

/** Gathers the text of a cell or a shared string: its runs, without their phonetic guides. */
export class TextRuns {
  private gathered = '';
  private isInText = false;
  private isInGuide = false;

  public constructor(private readonly path: string) {}

  public open(tag: string): void {
    if (tag === 'v' || tag === 't') this.isInText = !this.isInGuide;
    else if (tag === 'rPh') this.isInGuide = true;
  }

  public close(tag: string): void {
    this.isInText = false;
    if (tag === 'rPh') this.isInGuide = false;
  }

  public add(text: string): void {
    if (this.isInText && (this.gathered += text).length > LONGEST_TEXT)
      throw overLimit(this.path, 'text', LONGEST_TEXT);
  }

  public take(): string {
    const text = unescaped(this.gathered);
    this.gathered = '';
    return text;
  }
}
