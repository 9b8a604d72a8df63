import { refuse } from '../refusal.js';
import { hasType, parseJson, type Request } from './route.js';

const MOST_BOUNDARY_CHARACTERS = 70;
const MOST_JSON_BYTES = 50 * 2 ** 20 + 2 ** 16;

const malformed = (message: string): never => refuse('INVALID_MULTIPART_REQUEST', message);

/** A request's JSON, and the files that came with it by the names of their parts. */
export function readEntity<T extends object>(request: Request): { entity: Partial<T>; files: Record<string, Buffer> } {
  if (!hasType(request, 'multipart/form-data')) {
    if (!hasType(request, 'application/json')) refuse('UNSUPPORTED_MEDIA_TYPE', 'The body must be JSON', 415);
    if (request.body.length > MOST_JSON_BYTES) refuse('EXCEEDED_MAX_SIZE_REQUEST', 'The request is too large', 413);
    return { entity: parseJson<T>(request.body), files: {} };
  }
  const [first, ...rest] = partsOf(request);
  if (!/^content-type: *application\/json/im.test(first?.headers ?? '')) malformed('The first part must be JSON');
  if (rest.some(({ headers }) => !/; *filename=/i.test(headers))) malformed('A binary part must have a filename');
  return {
    entity: parseJson<T>(first.content),
    files: Object.fromEntries(rest.map(({ name, content }) => [name, content])),
  };
}

function partsOf({
  headers: { 'content-type': type },
  body,
}: Request): Array<{ name: string; headers: string; content: Buffer }> {
  const boundary = /boundary="?([^";]+)/.exec(type!)?.[1];
  if (!boundary || boundary.length > MOST_BOUNDARY_CHARACTERS) malformed('The boundary is missing or too long');
  const mark = `--${boundary}`;
  const parts = [];
  for (let start = body.indexOf(mark) + mark.length; body.toString('latin1', start, start + 2) !== '--';) {
    const [blank, end] = [body.indexOf('\r\n\r\n', start), body.indexOf(`\r\n${mark}`, start)];
    if (blank < 0 || end < blank) malformed('The body ends in the middle of a part');
    const headers = body.toString('utf8', start, blank);
    const name = /^content-disposition: *form-data.*?; *name="([^"]*)"/im.exec(headers)?.[1];
    if (!name || !/^content-type:/im.test(headers)) malformed('Each part needs Content-Disposition and Content-Type');
    parts.push({ name: name!, headers, content: body.subarray(blank + 4, end) });
    start = end + 2 + mark.length;
  }
  return parts;
}
