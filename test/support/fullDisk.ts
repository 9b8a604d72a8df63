import fs from 'node:fs';
import { syncBuiltinESMExports } from 'node:module';
import sinon from 'sinon';

export const noSpace = () => Object.assign(new Error('ENOSPC: no space left on device'), { code: 'ENOSPC' });

/** While `work` lasts, each call of `fs[name]` whose arguments are `isHit` meets a full disk. */
export async function withFullDisk(name, isHit, work) {
  const stub = sinon.stub(fs, name).callsFake((...values) => {
    if (isHit(...values)) throw noSpace();
    return stub.wrappedMethod(...values);
  });
  syncBuiltinESMExports();
  try {
    return await work();
  } finally {
    stub.restore();
    syncBuiltinESMExports();
  }
}
