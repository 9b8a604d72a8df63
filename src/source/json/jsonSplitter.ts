import { sourceMessages as messages } from '../messages.js';

/** Five times what Salesforce takes in a record. */
const LONGEST_RECORD = 2_000_000;
const LONGEST_PREAMBLE = 4096;
const DEEPEST = 20;
const [QUOTE, BACKSLASH, COMMA, COLON, LINE_FEED, SPACE] = [...'"\\,:\n '].map((each) => each.charCodeAt(0));
const [OPEN_OBJECT, CLOSE_OBJECT, OPEN_LIST, CLOSE_LIST] = [...'{}[]'].map((each) => each.charCodeAt(0));
/** What stands before the records of a query, alone or as the result of a command. */
const BEFORE_RECORDS = /^(?:[^]*"result"\s*:\s*\{[^{]*|\{[^{]*)"records"\s*:\s*$/;

/** The text of an object, the line on which it starts, and how many keys it has at any depth. */
export type JsonText = { text: string; line: number; keys: number; isEnvelope: boolean };

/**
 * Cuts JSON into objects that are small enough for JSON.parse: those of a list, of a query's `records`, or one after
 * another. What stands around `records` follows them, as an envelope with an empty list.
 */
export class JsonSplitter {
  private line = 1;
  private depth = 0;
  private isInString = false;
  private isEscaped = false;
  /** The object that is open. */
  private current?: JsonText;
  /** The list of records that is open, and the object that holds it. */
  private list?: { expects: 'first' | 'record' | 'comma'; envelope?: JsonText; depth: number };

  public constructor(private readonly path: string) {}

  public take(piece: string): JsonText[] {
    const found: JsonText[] = [];
    let start = 0;
    for (let at = 0; at < piece.length; at++) {
      const code = piece.charCodeAt(at);
      if (this.isInString) {
        if (this.isEscaped) this.isEscaped = false;
        else if (code === BACKSLASH) this.isEscaped = true;
        else if (code === QUOTE) this.isInString = false;
      } else if (code <= SPACE) {
        if (code === LINE_FEED) this.line++;
      } else if (!this.current) {
        this.between(code);
        start = at;
      } else if (code === QUOTE) this.isInString = true;
      else if (code === COLON) this.current.keys++;
      else if (code === OPEN_LIST && this.startsRecords(this.current, piece.slice(start, at))) continue;
      else if (code === OPEN_OBJECT || code === OPEN_LIST) {
        if (++this.depth > DEEPEST) throw this.fault('jsonTooDeep', this.line, DEEPEST);
      } else if ((code === CLOSE_OBJECT || code === CLOSE_LIST) && --this.depth === 0) {
        this.current.text += piece.slice(start, at + 1);
        found.push(this.current);
        this.current = undefined;
      }
    }
    if (this.current && (this.current.text += piece.slice(start)).length > LONGEST_RECORD)
      throw this.fault('jsonTooLong', this.current.line);
    return found;
  }

  public end(): void {
    if (this.current ?? this.list) throw this.fault('jsonCut', this.current?.line ?? this.line);
  }

  /** Outside an object there are only the marks of a list of them. */
  private between(code: number): void {
    const { list } = this;
    if (code === OPEN_OBJECT && list?.expects !== 'comma') {
      this.current = { text: '', line: this.line, keys: 0, isEnvelope: false };
      this.depth = 1;
      if (list) list.expects = 'comma';
    } else if (code === OPEN_LIST && !list) this.list = { expects: 'first', depth: 0 };
    else if (code === COMMA && list?.expects === 'comma') list.expects = 'record';
    else if (code === CLOSE_LIST && list && list.expects !== 'record') {
      [this.current, this.depth, this.list] = [list.envelope, list.depth, undefined];
    } else throw this.fault('jsonNotRecords', this.line);
  }

  private startsRecords(object: JsonText, more: string): boolean {
    if (this.list || object.isEnvelope || this.depth > 2) return false;
    if (object.text.length + more.length > LONGEST_PREAMBLE) return false;
    const text = object.text + more;
    if (!BEFORE_RECORDS.test(text)) return false;
    this.list = { expects: 'first', envelope: { ...object, text: `${text}[`, isEnvelope: true }, depth: this.depth };
    this.current = undefined;
    return true;
  }

  private fault(kind: string, ...tokens: number[]): Error {
    return messages.createError(`error.${kind}`, [this.path, ...tokens]);
  }
}
