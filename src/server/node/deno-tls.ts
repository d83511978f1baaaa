import type { Config } from '../../engine/config/config.ts';
import { ConfigError } from '../../engine/config/setting-types.ts';
import { withCode } from '../api-error.ts';
import { TLS_LIMITS } from '../tls-settings.ts';

/** Deno's TLS is not OpenSSL, and ignores limits on versions and ciphers. They must not seem to hold. */
export function refuseTlsLimits(config: Config): void {
  for (const spec of TLS_LIMITS) {
    const refuse = (): void => {
      if (config.of(spec).value !== '')
        throw withCode('RESPITE_INVALID_CONFIG', new ConfigError(`Deno does not support ${spec.name}`));
    };
    refuse();
    config.of(spec).onChange(refuse);
  }
}
