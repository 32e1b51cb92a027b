import 'reflect-metadata';
import { KeyObject, webcrypto } from 'node:crypto';
import { createSecureContext, type SecureContext } from 'node:tls';
import * as x509 from '@peculiar/x509';

const ALGORITHM = { name: 'ECDSA', namedCurve: 'P-256', hash: 'SHA-256' };
const NAME = 'CN=agent-canary throwaway authority';
const DAY_MS = 86_400_000;
/** A target can make up any number of names. */
const MAX_KEPT = 200;

export interface Authority {
  /** Its own certificate, in PEM. */
  certificate: string;
  /** What a TLS server needs to answer as this host. */
  contextFor(host: string): Promise<SecureContext>;
}

let authority: Promise<Authority> | undefined;

/** The authority of this process, made at the first call. Its key cannot be exported, and ends with the process. */
export function throwawayAuthority(): Promise<Authority> {
  authority ??= createAuthority();
  return authority;
}

async function createAuthority(): Promise<Authority> {
  const own = await webcrypto.subtle.generateKey(ALGORITHM, false, ['sign', 'verify']);
  const server = await webcrypto.subtle.generateKey(ALGORITHM, true, ['sign', 'verify']);
  const key = KeyObject.from(server.privateKey).export({ type: 'pkcs8', format: 'pem' });

  // Python's strict mode, its default from 3.13, wants the key identifiers and the authority's key usage.
  const sign = async (
    subject: string,
    publicKey: webcrypto.CryptoKey,
    extensions: x509.Extension[],
  ): Promise<string> => {
    const identifiers = [
      await x509.SubjectKeyIdentifierExtension.create(publicKey, false, webcrypto),
      await x509.AuthorityKeyIdentifierExtension.create(own.publicKey, false, webcrypto),
    ];
    const certificate = await x509.X509CertificateGenerator.create(
      {
        subject,
        publicKey,
        issuer: NAME,
        signingKey: own.privateKey,
        signingAlgorithm: ALGORITHM,
        notBefore: new Date(Date.now() - DAY_MS),
        notAfter: new Date(Date.now() + DAY_MS),
        extensions: [...extensions, ...identifiers],
      },
      webcrypto,
    );
    return `${certificate.toString()}\n`;
  };

  const issue = async (host: string): Promise<SecureContext> => {
    const cert = await sign('O=agent-canary', server.publicKey, [
      new x509.SubjectAlternativeNameExtension([{ type: 'dns', value: host }]),
      new x509.KeyUsagesExtension(x509.KeyUsageFlags.digitalSignature, true),
      new x509.ExtendedKeyUsageExtension([x509.ExtendedKeyUsage.serverAuth]),
    ]);
    return createSecureContext({ cert, key });
  };

  const issued = new Map<string, Promise<SecureContext>>();
  return {
    certificate: await sign(NAME, own.publicKey, [
      new x509.BasicConstraintsExtension(true, 0, true),
      new x509.KeyUsagesExtension(x509.KeyUsageFlags.keyCertSign, true),
    ]),
    contextFor(host: string): Promise<SecureContext> {
      const context = issued.get(host) ?? issue(host);
      if (issued.size < MAX_KEPT) issued.set(host, context);
      return context;
    },
  };
}
