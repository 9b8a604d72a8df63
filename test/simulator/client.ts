import { parse } from 'csv-parse/sync';
import { XMLParser } from 'fast-xml-parser';
import { startPracticeOrg } from '../../src/simulator/practiceOrg.js';

const NAMESPACE = 'http://www.force.com/2009/06/asyncapi/dataload';
const parser = new XMLParser({
  ignoreDeclaration: true,
  isArray: (_, path) => /List\.batchInfo$|-list\.result$/.test(path),
});

/** Gives a function that starts a practice org, with a bare HTTP client, for the length of one test. */
export function useOrgs() {
  const orgs = [];
  afterEach(() => Promise.all(orgs.splice(0).map((org) => org.close())));
  return async (settings) => {
    const org = await startPracticeOrg({ clock: 'instant', ...settings });
    orgs.push(org);
    return { org, api: new Client(org) };
  };
}

export const times = (count, make) => Array.from({ length: count }, (_, at) => make(at));
export const csvOf = (header, lines) => `${header}\n${lines.join('\n')}\n`;

export const addAccounts = (org, count, more = () => ({})) =>
  org.insert(
    'Account',
    times(count, (at) => ({ Name: `Account ${at}`, Ext__c: `A${at}`, ...more(at) })),
  );

class Client {
  constructor(org) {
    this.url = org.url;
    this.token = org.token;
  }

  async send(path, method, headers, body) {
    const response = await fetch(this.url + path, { method, headers, body });
    return { status: response.status, headers: response.headers, text: await response.text() };
  }

  async rest(path, method = 'GET', body = undefined, more = {}) {
    const isCsv = typeof body === 'string';
    const headers = { authorization: `Bearer ${this.token}`, 'content-type': isCsv ? 'text/csv' : 'application/json' };
    const full = path.startsWith('/') ? path : `/services/data/v66.0/${path}`;
    const reply = await this.send(full, method, { ...headers, ...more }, isCsv ? body : JSON.stringify(body));
    return { ...reply, json: reply.headers.get('content-type')?.includes('json') && JSON.parse(reply.text) };
  }

  async query(soql, resource = 'query') {
    return (await this.rest(`${resource}?q=${encodeURIComponent(soql)}`)).json;
  }

  /** Gives each Id's error code, or the fault's. */
  async soap(call, ids) {
    const partner = 'xmlns="urn:partner.soap.sforce.com"';
    const header = `<SessionHeader ${partner}><sessionId>${this.token}</sessionId></SessionHeader>`;
    const body = `<${call} ${partner}>${ids.map((id) => `<ids>${id}</ids>`).join('')}</${call}>`;
    const envelope = `<s:Envelope xmlns:s="http://schemas.xmlsoap.org/soap/envelope/"><s:Header>${header}</s:Header><s:Body>${body}</s:Body></s:Envelope>`;
    const { text } = await this.send(
      '/services/Soap/u/66.0',
      'POST',
      { 'content-type': 'text/xml', soapaction: '""' },
      envelope,
    );
    const reply = parser.parse(text)['soapenv:Envelope']['soapenv:Body'];
    return (
      reply['soapenv:Fault']?.faultcode ??
      [reply[`${call}Response`].result].flat().map(({ errors }) => errors?.statusCode ?? '')
    );
  }

  async v1(path, body, headers = {}) {
    const all = { 'x-sfdc-session': this.token, 'content-type': 'application/xml', ...headers };
    const reply = await this.send(`/services/async/66.0/${path}`, body === undefined ? 'GET' : 'POST', all, body);
    return { ...reply, ...(reply.text.startsWith('<?xml') && parser.parse(reply.text)) };
  }

  jobInfo(path, elements, headers) {
    const inner = Object.entries(elements).map(([name, value]) => (value ? `<${name}>${value}</${name}>` : ''));
    return this.v1(path, `<jobInfo xmlns="${NAMESPACE}">${inner.join('')}</jobInfo>`, headers);
  }

  async open(object, operation = 'insert', { key, mode, contentType = 'CSV', rule, headers } = {}) {
    const elements = {
      operation,
      object,
      externalIdFieldName: key,
      concurrencyMode: mode,
      contentType,
      assignmentRuleId: rule,
    };
    const { jobInfo, error } = await this.jobInfo('job', elements, headers);
    if (error) throw new Error(`${error.exceptionCode}: ${error.exceptionMessage}`);
    return jobInfo.id;
  }

  add(job, body, type = 'text/csv') {
    return this.v1(`job/${job}/batch`, body, { 'content-type': type });
  }

  async batches(job) {
    return (await this.v1(`job/${job}/batch`)).batchInfoList.batchInfo;
  }

  async results(job, at = 0) {
    const { text, error } = await this.v1(`job/${job}/batch/${(await this.batches(job))[at].id}/result`);
    return error ?? parse(text, { columns: true });
  }

  /** Runs one v1 batch on an org that answers at once. Gives each row's error, or why the batch failed. */
  async errors(object, operation, csv, options) {
    const job = await this.open(object, operation, options);
    await this.add(job, csv, options?.type);
    const [{ state, stateMessage }] = await this.batches(job);
    return state === 'Failed' ? stateMessage : (await this.results(job)).map((row) => row.Error);
  }

  async codes(...load) {
    return (await this.errors(...load)).map((error) => error.split(':')[0]);
  }

  /** Runs one Bulk 2.0 job, and gives its path. */
  async ingest(request, csv) {
    const path = `jobs/ingest/${(await this.rest('jobs/ingest', 'POST', { operation: 'insert', ...request })).json.id}`;
    await this.rest(`${path}/batches`, 'PUT', csv);
    await this.rest(path, 'PATCH', { state: 'UploadComplete' });
    return path;
  }
}
