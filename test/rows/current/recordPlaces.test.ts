import { expect } from 'chai';
import { hashText } from '../../../src/model/hash.js';
import { RecordPlaces } from '../../../src/rows/current/recordPlaces.js';
import { BucketFile } from '../../../src/store/bucketFile.js';
import { useHome } from '../../support/harness.js';

describe('the places of records', () => {
  const home = useHome();

  it('lead from each wanted key to all its records, also where keys share a hash', () => {
    const keys = Array.from({ length: 200_000 }, (_, number) => `key ${(number * 7919).toString(36)}`);
    expect(new Set(keys.map((key) => hashText(key))).size).to.be.below(keys.length);
    const file = new BucketFile(home.path('buckets'), 2);
    const places = new RecordPlaces(keys.length, file);
    for (const key of keys) places.want(key);
    for (const copy of [0, 1])
      keys.forEach((key, number) => number % 3 > copy && places.keep(key, [key, String(copy)]));
    places.keep('unwanted', ['unwanted', '0']);
    file.seal();

    const copiesOf = (key) => {
      let copies = '';
      for (let place = places.lastOf(key); place > 0; place = file.at(place).number)
        if (file.at(place).cells[0] === key) copies += file.at(place).cells[1];
      return copies;
    };
    expect(keys.filter((key, number) => copiesOf(key) !== ['', '0', '10'][number % 3])).to.deep.equal([]);
    expect(places.lastOf('unwanted')).to.equal(0);
    file.remove();
  });
});
