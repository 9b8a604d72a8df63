import { XMLBuilder, XMLParser } from 'fast-xml-parser';
import { LostReply } from '../model/errors.js';

const BULK1_NAMESPACE = 'http://www.force.com/2009/06/asyncapi/dataload';
const parser = new XMLParser({ parseTagValue: false, removeNSPrefix: true });
const builder = new XMLBuilder({ ignoreAttributes: false });

/** The content of the root element `root`. A document that ends early or has another root is a lost reply. */
export function readXml<T>(text: string, root: string, reader: XMLParser = parser): T {
  // The parser takes some cut documents for whole ones, and throws on others.
  const isWhole = new RegExp(`(</(\\w+:)?${root}\\s*|<(\\w+:)?${root}(\\s[^<>]*)?/)>\\s*$`).test(text);
  const content = isWhole ? (reader.parse(text) as Record<string, unknown>)[root] : undefined;
  if (content === undefined) throw new LostReply(`the reply is not a whole ${root}`);
  return (content || {}) as T;
}

const documentOf = (root: object): string => `<?xml version="1.0" encoding="UTF-8"?>${builder.build(root)}`;

/** Bulk API v1 rejects children in another order, so the caller's order is kept. */
export const jobInfoXml = (children: Record<string, string | undefined>): string =>
  documentOf({ jobInfo: { '@_xmlns': BULK1_NAMESPACE, ...children } });

/** A SOAP call as a request's body. It takes the token late, since a second try may have a new one. */
export const soapBody =
  (namespace: string, call: object) =>
  (token: string): string =>
    documentOf({
      'soap:Envelope': {
        '@_xmlns:soap': 'http://schemas.xmlsoap.org/soap/envelope/',
        '@_xmlns': namespace,
        'soap:Header': { SessionHeader: { sessionId: token } },
        'soap:Body': call,
      },
    });

export const SOAP_HEADERS = { 'content-type': 'text/xml; charset=UTF-8', soapaction: '""' };
