/** What `tls.DEFAULT_…` stand for. A program may change them, and so may Node's options. */
import { hasOption, optionValues } from '../../base/node-options';

const versionAsked = (side: string, ...versions: string[]) =>
  versions.find((version) => hasOption(`--tls-${side}-v${version}`))?.replace('.0', '');

const CIPHERS = [
  'TLS_AES_256_GCM_SHA384:TLS_CHACHA20_POLY1305_SHA256:TLS_AES_128_GCM_SHA256',
  'ECDHE-RSA-AES128-GCM-SHA256:ECDHE-ECDSA-AES128-GCM-SHA256:ECDHE-RSA-AES256-GCM-SHA384:ECDHE-ECDSA-AES256-GCM-SHA384',
  'DHE-RSA-AES128-GCM-SHA256:ECDHE-RSA-AES128-SHA256:DHE-RSA-AES128-SHA256:ECDHE-RSA-AES256-SHA384',
  'DHE-RSA-AES256-SHA384:ECDHE-RSA-AES256-SHA256:DHE-RSA-AES256-SHA256',
  'HIGH:!aNULL:!eNULL:!EXPORT:!DES:!RC4:!MD5:!PSK:!SRP:!CAMELLIA',
];

export const defaults = {
  DEFAULT_CIPHERS: optionValues('--tls-cipher-list').at(-1) ?? CIPHERS.join(':'),
  DEFAULT_ECDH_CURVE: 'auto',
  DEFAULT_MIN_VERSION: `TLSv${versionAsked('min', '1.0', '1.1', '1.2', '1.3') ?? '1.2'}`,
  DEFAULT_MAX_VERSION: `TLSv${versionAsked('max', '1.3', '1.2') ?? '1.3'}`,
};
