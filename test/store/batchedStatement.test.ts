import { DatabaseSync } from 'node:sqlite';
import { expect } from 'chai';
import { BatchedStatement } from '../../src/store/batchedStatement.js';
import { pagedJson } from '../../src/store/paging.js';

describe('rows that are written and read many at a time', () => {
  for (const count of [0, 1, 50, 51, 500, 1234]) {
    it(`come back whole and in order, when there are ${count}`, () => {
      const database = new DatabaseSync(':memory:');
      database.exec('CREATE TABLE item (text, number)');
      const rows = Array.from({ length: count }, (_, at) => [`"${count - at}",\n'é\\`, at % 3 ? at : null]);
      const insert = new BatchedStatement(database, 'INSERT INTO item VALUES ?');
      for (const row of rows) insert.add(...row);
      insert.flush();

      const select =
        'SELECT rowid place, json_array(text, number) json FROM item WHERE rowid > ? ORDER BY rowid LIMIT ?';
      expect([...pagedJson(database, select, [])]).to.deep.equal(rows);
    });
  }
});
