export type { CommandPart } from './protocol/encode-command.ts';
export type { ErrorCode, RespiteError } from './server/api-error.ts';
export { createServer } from './server/create-server.ts';
export type * from './server/embedding/api.ts';
export type { ReplyValue } from './server/reply-value.ts';
export { type SharedServer, shareServer } from './server/share-server.ts';
