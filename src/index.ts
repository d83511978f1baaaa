export type { CommandPart } from './protocol/encode-command.ts';
export { type ConfigValue, createServer, type EmbeddedServer, type ServerOptions } from './server/create-server.ts';
export type { ReplyValue } from './server/reply-value.ts';
