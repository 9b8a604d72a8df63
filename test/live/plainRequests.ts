// Asks a real org by plain requests, with none of the loader's code in between. A check that uses these expects the
// practice org's default, and names the quirk to turn round if it fails.
import { setTimeout as sleep } from 'node:timers/promises';
import { expect } from 'chai';
import { parse } from 'csv-parse/sync';
import { XMLParser } from 'fast-xml-parser';
import { liveOrg } from './liveOrg.js';

export const mark = `bulkload-${Date.now()}`;
/** The Ids to delete at the end. */
export const made = [];
const ALLOW = { 'Sforce-Duplicate-Rule-Header': 'allowSave=true' };
let connection;

export function usePlainRequests() {
  before(async () => {
    const org = await liveOrg();
    await org.refreshAuth();
    connection = org.getConnection();
  });

  after(async () => {
    for (const id of made.splice(0).reverse()) await remove(id);
  });
}

/** Text and bytes go as CSV, and anything else as JSON. */
export function request(path, method = 'GET', body = undefined, more = {}) {
  const isCsv = typeof body === 'string' || Buffer.isBuffer(body);
  const type = isCsv ? 'text/csv' : 'application/json';
  const headers = { authorization: `Bearer ${connection.accessToken}`, 'content-type': type, ...more };
  return fetch(`${connection.baseUrl()}/${path}`, { method, headers, body: isCsv ? body : JSON.stringify(body) });
}

export async function rest(...given) {
  const response = await request(...given);
  return response.headers.get('content-type')?.includes('json') ? response.json() : response.text();
}

const parser = new XMLParser({ removeNSPrefix: true, isArray: (name) => name === 'result', parseTagValue: false });

export async function soap(name, ids) {
  const partner = 'xmlns="urn:partner.soap.sforce.com"';
  const header = `<SessionHeader ${partner}><sessionId>${connection.accessToken}</sessionId></SessionHeader>`;
  const call = `<${name} ${partner}>${ids.map((id) => `<ids>${id}</ids>`).join('')}</${name}>`;
  const response = await fetch(`${connection.instanceUrl}/services/Soap/u/${connection.version}`, {
    method: 'POST',
    headers: { 'content-type': 'text/xml', soapaction: '""' },
    body: `<s:Envelope xmlns:s="http://schemas.xmlsoap.org/soap/envelope/"><s:Header>${header}</s:Header><s:Body>${call}</s:Body></s:Envelope>`,
  });
  return parser.parse(await response.text()).Envelope.Body;
}

/** Posts the children of a `jobInfo`, in the order given, to Bulk API v1. */
export async function postJobInfo(path, children) {
  const elements = Object.entries(children).map(([name, value]) => `<${name}>${value}</${name}>`);
  const response = await fetch(`${connection.instanceUrl}/services/async/${connection.version}/${path}`, {
    method: 'POST',
    headers: { 'x-sfdc-session': connection.accessToken, 'content-type': 'application/xml' },
    body: `<jobInfo xmlns="http://www.force.com/2009/06/asyncapi/dataload">${elements.join('')}</jobInfo>`,
  });
  return { status: response.status, ...parser.parse(await response.text()) };
}

export const typed = (type, records) => records.map((record) => ({ attributes: { type }, ...record }));
export const remove = (...ids) => rest(`composite/sobjects?ids=${ids.join()}`, 'DELETE');
export const update = (type, record) => rest('composite/sobjects', 'PATCH', { records: typed(type, [record]) });
export const query = (soql, resource = 'query') => rest(`${resource}?q=${encodeURIComponent(soql)}`);
export const read = async (type, id, field) =>
  (await query(`SELECT ${field} FROM ${type} WHERE Id = '${id}'`)).records[0][field];

export async function insert(type, records, headers = ALLOW) {
  const results = await rest('composite/sobjects', 'POST', { records: typed(type, records) }, headers);
  made.push(...results.filter(({ success }) => success).map(({ id }) => id));
  return results;
}

export async function one(type, record) {
  const [result] = await insert(type, [record]);
  expect(result.success, JSON.stringify(result)).to.equal(true);
  return result.id;
}

export const account = (more) => one('Account', { Name: mark, ...more });

export async function untilEnded(path) {
  for (;;) {
    const job = await rest(path);
    expect(job.state, JSON.stringify(job)).to.be.a('string');
    if (/^(JobComplete|Failed|Aborted)$/.test(job.state)) return job;
    await sleep(1000);
  }
}

/** Runs a Bulk API 2.0 job, by default an insert, and gives its state and its result rows. */
export async function bulk(object, csv, job = {}, headers = {}) {
  const path = `jobs/ingest/${(await rest('jobs/ingest', 'POST', { object, operation: 'insert', ...job })).id}`;
  expect((await request(`${path}/batches`, 'PUT', csv, headers)).status).to.equal(201);
  await rest(path, 'PATCH', { state: 'UploadComplete' });
  const { state } = await untilEnded(path);
  const rowsOf = async (file) => parse(await rest(`${path}/${file}`), { columns: true });
  const [saved, failed] = [await rowsOf('successfulResults'), await rowsOf('failedResults')];
  made.push(...saved.filter((row) => row.sf__Created === 'true').map((row) => row.sf__Id));
  return { state, saved, failed };
}
