// Go's reading of the proxy variables. Node's libraries differ on CIDR ranges, subdomains, loopback and ALL_PROXY.
import { BlockList, isIP } from 'node:net';
import { UserError } from '../kube/user-error.ts';
import type { Target } from './target.ts';

const unbracketed = (host: string) => host.replace(/^\[|\]$/g, '');
const familyOf = (address: string) => (isIP(address) === 6 ? 'ipv6' : 'ipv4');

function inRange(host: string, network: string, bits?: string): boolean {
  const widest = familyOf(network) === 'ipv6' ? 128 : 32;
  const prefix = Number(bits ?? widest);
  if (!isIP(host) || !Number.isInteger(prefix) || prefix < 0 || prefix > widest) return false;
  const range = new BlockList();
  range.addSubnet(network, prefix, familyOf(network));
  return range.check(host, familyOf(host));
}

function exempts(entry: string, server: URL): boolean {
  const host = unbracketed(server.hostname);
  const [network = '', bits] = entry.split('/');
  if (isIP(network)) return inRange(host, network, bits);

  const [, name = '', port] = entry.match(/^(.*?)(?::(\d+))?$/) ?? [];
  if (port && port !== (server.port || (server.protocol === 'https:' ? '443' : '80'))) return false;
  if (isIP(unbracketed(name))) return inRange(host, unbracketed(name));
  const domain = name.replace(/^\*\./, '.');
  return entry === '*' || host === domain || host.endsWith(domain.startsWith('.') ? domain : `.${domain}`);
}

const isLoopback = (server: URL): boolean =>
  server.hostname === 'localhost' || ['127.0.0.0/8', '::1'].some((entry) => exempts(entry, server));

function proxyFromEnv(server: URL, env: NodeJS.ProcessEnv): string | undefined {
  const variable = (name: string) => env[name] || env[name.toLowerCase()];
  const exemptions = (variable('NO_PROXY') ?? '').toLowerCase().match(/[^,\s]+/g) ?? [];
  if (isLoopback(server) || exemptions.some((entry) => exempts(entry, server))) return undefined;
  const proxy = variable(server.protocol === 'https:' ? 'HTTPS_PROXY' : 'HTTP_PROXY');
  return proxy && !proxy.includes('://') ? `http://${proxy}` : proxy;
}

export function proxyFor({ server, cluster }: Pick<Target, 'server' | 'cluster'>, env = process.env): URL | undefined {
  const proxy = cluster['proxy-url'] || proxyFromEnv(server, env);
  if (!proxy) return undefined;
  // Go lets a SOCKS proxy resolve the name, which a private cluster behind a bastion needs.
  if (/^(?:https?|socks5h?):\/\//.test(proxy) && URL.canParse(proxy))
    return new URL(proxy.replace(/^socks5:/, 'socks5h:'));
  throw new UserError('The proxy is not an http, https or socks5 URL. Check "proxy-url" and HTTPS_PROXY.');
}
