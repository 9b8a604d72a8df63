import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { expect } from 'chai';
import { parse } from 'csv-parse/sync';
import { csvLine } from '../../src/salesforce/csv.js';
import { loaderFor } from '../support/engine.js';

export const selection = (object, ...children) => ({
  root: { object },
  children: children.map((child) => ({ object: child })),
  mask: 'none',
});

export const column = (org, object, ...fields) =>
  org
    .records(object)
    .map((record) => fields.map((field) => record[field] ?? '').join('|'))
    .sort();

export const contentsOf = (folder) =>
  Object.fromEntries(readdirSync(folder).map((name) => [name, readFileSync(`${folder}/${name}`, 'utf8')]));

/** The folder `seed` in a home. */
export const seedIn = (home) => ({
  export: (org, migration, options = {}) =>
    loaderFor(home, org).exportDataset({ migration, folder: home.path('seed'), ...options }),

  get plan() {
    return { planFile: home.path('seed/bulkload.json') };
  },

  run(org, options = {}) {
    return loaderFor(home, org, options).run(this.plan, options);
  },

  async load(org, options) {
    const report = await this.run(org, options);
    expect(report.state, JSON.stringify([report.stop, report.steps.map(({ causes }) => causes)])).to.equal('succeeded');
    return report;
  },

  /** Saves the file as a spreadsheet would. */
  edit(object, change) {
    const path = home.path(`seed/${object}.csv`);
    const rows = parse(readFileSync(path), { columns: true, bom: true });
    change(rows);
    const header = [...new Set(rows.flatMap(Object.keys))];
    const saved = (cell = '') => (/^(true|false)$/.test(cell) ? cell.toUpperCase() : cell);
    const lines = [header, ...rows.map((row) => header.map((name) => saved(row[name])))].map(csvLine);
    writeFileSync(path, `\uFEFF${lines.join('').replaceAll('\n', '\r\n')}`);
  },

  editSteps(change) {
    const plan = JSON.parse(readFileSync(this.plan.planFile, 'utf8'));
    change(plan.steps);
    writeFileSync(this.plan.planFile, JSON.stringify(plan));
  },
});

export const refusalOf = (promise) =>
  promise.then(
    () => expect.fail('It was not refused.'),
    ({ message }) => message,
  );
