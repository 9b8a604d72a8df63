// Imported first by the commands that stream rows. On a computer with much memory, V8 lets garbage pile up to several
// times the live data; these make it collect sooner, which halves the peak for a few percent of processor time.
import { setFlagsFromString } from 'node:v8';

setFlagsFromString('--semi-space-growth-factor=1');
setFlagsFromString('--heap-growing-percent=30');
