import { expect } from 'chai';
import { ResultList } from '../../src/transport/resultList.js';
import { times } from '../support/loads.js';

describe('a list of results', () => {
  it('gives back each result, however few it expected and whenever it is read', () => {
    const saved = (line) => ({ state: 'saved', id: `001${String(line).padStart(15, '0')}`, created: line % 2 === 0 });
    const others = [{ state: 'failed', error: 'No.' }, { state: 'unsent' }, { ...saved(0), id: '' }];
    const results = times(50, (line) => others[line % 7] ?? saved(line));
    const list = new ResultList(0);
    results.forEach((result, line) => {
      list.push(result);
      expect(list.at(line)).to.deep.equal(result);
    });
    expect(times(51, (line) => list.at(line))).to.deep.equal([...results, undefined]);
  });
});
