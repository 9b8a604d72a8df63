import { ID_LENGTH } from '../model/outcome.js';

const SPACE = ' '.charCodeAt(0);
/** The end of the record's number, which differs between any two neighbours. */
const LAST_DIGIT = 14;

/** The record Ids of a step's rows. An object's Ids differ in about six characters, and only those are kept for each row. */
export class IdTable {
  /** Holds the characters that all Ids share. The others are filled in for each row that is asked for. */
  private template?: Buffer;
  /** For each place in an Id, each row's character. */
  private readonly varying = Array.from<Uint8Array | undefined>({ length: ID_LENGTH });
  /** Zero for a row without an Id. */
  private readonly lastDigits: Uint8Array;

  public constructor(rows: number) {
    this.lastDigits = this.varying[LAST_DIGIT] = new Uint8Array(rows);
  }

  /** A row for which `idText` has spaces keeps the Id that it has. */
  public take(rows: ArrayLike<number>, idText: string): void {
    const { lastDigits, varying } = this;
    for (let place = 0, start = 0; place < rows.length; place++, start += ID_LENGTH) {
      if (!(idText.charCodeAt(start) > SPACE)) continue;
      const template = (this.template ??= Buffer.from(idText.slice(start, start + ID_LENGTH), 'latin1'));
      for (let at = 0; at < ID_LENGTH; at++) {
        const code = idText.charCodeAt(start + at);
        if (!varying[at] && code === template[at]) continue;
        (varying[at] ??= new Uint8Array(lastDigits.length).fill(template[at]))[rows[place]] = code;
      }
    }
  }

  public of(row: number): string {
    const { template, varying } = this;
    if (!template || !this.lastDigits[row]) return '';
    for (let at = 0; at < ID_LENGTH; at++) {
      const characters = varying[at];
      if (characters) template[at] = characters[row];
    }
    return template.toString('latin1');
  }
}
