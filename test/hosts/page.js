import { everything } from './program.js';

globalThis.everything = everything;
