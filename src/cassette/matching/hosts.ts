import type { CassetteSettings } from '../rules.js';
import type { Escape } from '../session.js';

export interface Address {
  host: string;
  port?: number | undefined;
}

const LOOPBACK = /^(?:localhost|127(?:\.\d+){3}|::1|::ffff:127(?:\.\d+){3}|0\.0\.0\.0|::)$/;

export function addressOf(url: string): Address {
  const { hostname, port, protocol } = URL.parse(url) ?? { hostname: url, port: '', protocol: '' };
  return { host: hostname, port: Number(port) || (protocol === 'https:' ? 443 : 80) };
}

export function isLoopback(host: string): boolean {
  return LOOPBACK.test(bare(host));
}

/** An entry is a host, `host:port`, `*.domain`, a URL (of which only those parts count), or a socket's path. */
export function isListed(list: readonly string[] | undefined, { host, port }: Address): boolean {
  return (list ?? []).some((entry) => {
    if (entry === host) return true;
    const authority = entry.replace(/^\w+:\/\//, '').replace(/\/.*/, '');
    const [, name = authority, listedPort] = /^(\[.*\]|[^:]*):(\d+)$/.exec(authority) ?? [];
    if (listedPort && port !== undefined && Number(listedPort) !== port) return false;
    if (name.startsWith('*.')) return bare(host).endsWith(bare(name).slice(1));
    return bare(name) === bare(host) || (isLoopback(name) && isLoopback(host));
  });
}

export function listsUrl(list: readonly string[] | undefined, url: string): boolean {
  return Boolean(list?.length) && isListed(list, addressOf(url));
}

export function isAllowed(attempt: Escape, { allowHosts, allowPrograms }: CassetteSettings): boolean {
  if (attempt.kind === 'connection') return isListed(allowHosts, attempt);
  return attempt.names.some((name) => allowPrograms?.includes(name));
}

/** `inConfig` spells the setting as `realm-replay.yaml` does. */
export function describeRefusal(attempt: Escape, inConfig: boolean): string {
  const isProgram = attempt.kind === 'program';
  const [option, key] = isProgram ? ['allowPrograms', 'allow_programs'] : ['allowHosts', 'allow_hosts'];
  const name = isProgram ? attempt.names[0] : attempt.host;
  const setting = inConfig ? `${key}: ['${name}'] to realm-replay.yaml` : `${option}: ['${name}'] to the options`;
  const reason = isProgram ? ', because a cassette cannot see what it sends' : '';
  return `Refused ${attempt.what}${reason}.\nTo let it ${isProgram ? 'start' : 'through'}, live, add ${setting}.`;
}

function bare(host: string): string {
  return host.toLowerCase().replace(/^\[|\]$|\.$/g, '');
}
