export { refuseUnfinishedTwin as refuseRepeats } from './repeats/loads.js';
