import { enableCompileCache } from 'node:module';
import { join } from 'node:path';
import type { Hook } from '@oclif/core';

/** An installed plugin loads its own copy of sf's libraries. Keeping their compiled code makes up for that. */
const keepCompiledCode: Hook.Init = async ({ id, config }) => {
  if (id?.startsWith('bulkload')) enableCompileCache(join(config.cacheDir, 'bulkload'));
  return Promise.resolve();
};

export default keepCompiledCode;
