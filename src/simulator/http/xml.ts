import { XMLBuilder, XMLParser, XMLValidator } from 'fast-xml-parser';
import { refuse } from '../refusal.js';
import { reply, type Reply } from './route.js';

const builder = new XMLBuilder({
  ignoreAttributes: false,
  suppressBooleanAttributes: false,
  format: true,
  indentBy: ' ',
});
const parser = new XMLParser({ removeNSPrefix: true, parseTagValue: false });

export const writeXml = (document: object): string =>
  `<?xml version="1.0" encoding="UTF-8"?>${builder.build(document)}`;

export function readXml<T>(body: Buffer): T {
  const verdict = XMLValidator.validate(body.toString());
  return verdict === true ? (parser.parse(body) as T) : refuse('InvalidXml', verdict.err.msg);
}

export const soapReply = (namespace: string, body: object, status?: number): Reply =>
  reply(
    'text/xml; charset=utf-8',
    writeXml({
      'soapenv:Envelope': {
        '@_xmlns:soapenv': 'http://schemas.xmlsoap.org/soap/envelope/',
        '@_xmlns': namespace,
        '@_xmlns:sf': 'urn:fault.partner.soap.sforce.com',
        '@_xmlns:xsi': 'http://www.w3.org/2001/XMLSchema-instance',
        'soapenv:Body': body,
      },
    }),
    status,
  );
