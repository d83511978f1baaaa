import { everything } from './program.js';

everything('worker-data').then(postMessage, (error) => postMessage(error.stack));
