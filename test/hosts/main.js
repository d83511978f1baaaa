// Prints what the program sees on this runtime, and on a thread of it. It must then end by itself.
import { join } from 'node:path';
import { commands, everything } from './program.js';

const [directory] = process.argv.slice(2);
const seen = await everything(join(directory, 'direct'));
console.log(JSON.stringify({ ...seen, thread: await commands({ dir: join(directory, 'thread'), thread: true }) }));
