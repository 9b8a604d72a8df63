#!/usr/bin/env node
// The built plugin with stack traces and the development commands. Run "npm run build" first.
import { execute, settings } from '@oclif/core';

settings.enableAutoTranspile = false;
await execute({ development: true, dir: import.meta.url });
