import { expect } from 'chai';
import { planJsonSchema } from '../../src/model/plan.js';
import { readPlanFile } from '../../src/plan/planFile.js';
import { useHome } from '../support/harness.js';
import { errorOf } from '../support/loads.js';

describe('a plan file', () => {
  const home = useHome();
  const step = { object: 'Account', file: 'a.csv' };
  const read = (...steps) => readPlanFile(home.write('plan.json', JSON.stringify({ steps })));
  const refusal = (reading) =>
    reading.then(
      () => expect.fail('It was taken.'),
      (error) => error,
    );

  it('is refused while a step has a todo, before the mistakes that follow from it', async () => {
    const { name, message } = await refusal(read(step, { file: 'b.csv', todo: ['Which object?'] }));
    expect([name, message.split('\n')[1]]).to.deep.equal(['UnfinishedPlanError', '  steps[1]: Which object?']);
    expect((await read({ ...step, todo: [] })).steps).to.have.length(1);
  });

  it('is refused when a step says nothing of where its rows are', async () => {
    expect((await errorOf(read({ object: 'Account' }))).message).to.match(/steps\[0\].*file/s);
  });

  it('keeps and checks a column or a constant named __proto__', async () => {
    const table = { ['__proto__']: 'Name' };
    const [{ columns, constants }] = (await read({ ...step, columns: table, constants: table })).steps;
    for (const each of [columns, constants]) expect(Object.entries(each)).to.deep.equal([['__proto__', 'Name']]);
    expect((await refusal(read({ ...step, columns: { ['__proto__']: 7 } }))).message).to.include(
      'steps[0].columns.__proto__',
    );
    expect(planJsonSchema().properties.steps.items.properties.constants).to.deep.include({
      type: 'object',
      additionalProperties: { type: 'string' },
    });
  });

  it('prints no control character of its own in an error', async () => {
    const red = '\u001b[31m\u009b';
    const readings = [
      () => read({ ...step, [red]: 1 }),
      () => read({ ...step, name: red }),
      () => read({ ...step, todo: [red] }),
      () => read({ ...step, columns: { [red]: 7 } }),
      () => read({ ...step, columns: { [red]: { field: 'ParentId', from: red } } }),
      () => readPlanFile(home.write('plan.json', red)),
    ];
    for (const reading of readings)
      expect((await refusal(reading())).message)
        .to.include('\\u001b')
        .and.not.match(/[^\P{Cc}\n]/u);
  });

  it('may not have a step name of more bytes than a result file can take', async () => {
    expect((await read({ ...step, name: 'a'.repeat(220) })).steps).to.have.length(1);
    expect((await refusal(read({ ...step, name: '客'.repeat(74) }))).name).to.equal('LongStepNameError');
  });

  it('is read in UTF-16, and refused in an encoding whose letters would be lost', async () => {
    const constants = { Site: 'Köln' };
    const text = JSON.stringify({ steps: [{ ...step, constants }] });
    const reading = (bytes) => readPlanFile(home.write('plan.json', bytes));
    expect((await reading(Buffer.from(`\ufeff${text}`, 'utf16le'))).steps[0].constants).to.deep.equal(constants);
    expect((await refusal(reading(Buffer.from(text, 'latin1')))).message).to.include('not valid for encoding utf-8');
  });
});
