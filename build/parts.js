/**
 * The code that a program loads only when it first uses it, which keeps a server quick to start. Each part names its
 * files in src/, and also gets whatever only those import.
 *
 * The source imports such files like any other, but may use what they export only inside functions. A test checks that
 * a fresh server has loaded no part.
 */
const PARTS = {
  cluster: /^cluster\/(member|deferred|own-settings|statistics\/compatibility|setup\/\w+)\.ts$/,
  sentinel: /^server\/sentinel-features\.ts$/,
  scripting: /^scripting\/(deferred|runner|script-cache|library-loader)\.ts$/,
  // One part, so that a server with files has loaded at its start all that it needs to save them.
  storage: /(persistence\/(storage|start-up)|aof-loader|system-disk|rdb\/(rdb-loader|\w+-format)|\/snapshot)\.ts$/,
  replica: /^replication\/replica\/master-link\.ts$/,
  threads: /^(platform\/io-threads\/thread-pool|server\/thread\/server-thread)\.ts$/,
  http: /^server\/(rest|metrics)\/endpoint\.ts$/,
  ui: /^server\/(node\/ui|ui\/ui-server)\.ts$/,
  testing: /^testing\/start-\w+\.ts$/,
  tools: /^cli\/\w+\/run-\w+\.ts$/,
};

/** A family whose feature is `deferred` keeps that half in this file, and is a part by its folder's name. */
const DEFERRED_HALF = /([\w-]+)\/deferred\.ts$/;

/** The part that a file of src/ begins, if any. */
export function partOf(path) {
  return Object.keys(PARTS).find((name) => PARTS[name].test(path)) ?? DEFERRED_HALF.exec(path)?.[1];
}
