import { XMLBuilder, XMLParser, XMLValidator } from 'fast-xml-parser';
import { refuse } from '../refusal.js';

const builder = new XMLBuilder({ ignoreAttributes: false, format: true, indentBy: ' ' });
const parser = new XMLParser({ removeNSPrefix: true, parseTagValue: false });

export const writeXml = (document: object): string =>
  `<?xml version="1.0" encoding="UTF-8"?>${builder.build(document)}`;

export function readXml<T>(body: Buffer): T {
  const verdict = XMLValidator.validate(body.toString());
  return verdict === true ? (parser.parse(body) as T) : refuse('InvalidXml', verdict.err.msg);
}
