// A program with compiled-in roots trusts a test authority once one root's public key is that authority's.

import 'reflect-metadata';
import { KeyObject, webcrypto, X509Certificate } from 'node:crypto';
import { rootCertificates } from 'node:tls';
import * as x509 from '@peculiar/x509';
import { HarnessError } from '../../../base/errors.ts';

export const ANCHOR_NAME = 'ISRG Root X2';
const ALGORITHM = { name: 'ECDSA', namedCurve: 'P-384', hash: 'SHA-384' };
/** An uncompressed P-384 point, which ends the key's DER form. */
const POINT_BYTES = 97;
const DAY_MS = 86_400_000;

export interface TestAuthority {
  /** The public key that takes the real root's place. */
  point: Buffer;
  /** The authority's own certificate, and the server's certificate and key, in PEM. */
  ca: string;
  cert: string;
  key: string;
}

function realRoot(): X509Certificate {
  for (const pem of rootCertificates) {
    const root = new X509Certificate(pem);
    if (root.subject.endsWith(`CN=${ANCHOR_NAME}`)) return root;
  }
  throw new HarnessError(`This Node has no "${ANCHOR_NAME}" among its root certificates. Use an official Node build.`);
}

function pointOf(key: KeyObject): Buffer {
  return key.export({ type: 'spki', format: 'der' }).subarray(-POINT_BYTES);
}

/** The real root's public key, as it lies in a program. */
export function realAnchor(): Buffer {
  return pointOf(realRoot().publicKey);
}

/** A new authority with the real root's name. Its private key signs one certificate, for `host`, and is dropped. */
export async function createTestAuthority(host: string): Promise<TestAuthority> {
  const generate = (): Promise<webcrypto.CryptoKeyPair> =>
    webcrypto.subtle.generateKey(ALGORITHM, true, ['sign', 'verify']);
  const [authority, server] = await Promise.all([generate(), generate()]);
  // Names are compared byte for byte, so it is taken from the real certificate.
  const name = new x509.X509Certificate(realRoot().toString()).subjectName;
  const common = {
    issuer: name,
    signingKey: authority.privateKey,
    signingAlgorithm: ALGORITHM,
    notBefore: new Date(Date.now() - DAY_MS),
    notAfter: new Date(Date.now() + DAY_MS),
  };
  const sign = async (
    subject: x509.Name | string,
    keys: webcrypto.CryptoKeyPair,
    extensions: x509.Extension[],
  ): Promise<string> =>
    (
      await x509.X509CertificateGenerator.create(
        { ...common, subject, publicKey: keys.publicKey, extensions },
        webcrypto,
      )
    ).toString();
  return {
    point: pointOf(KeyObject.from(authority.publicKey)),
    ca: await sign(name, authority, [new x509.BasicConstraintsExtension(true, undefined, true)]),
    cert: await sign(`CN=${host}`, server, [
      new x509.SubjectAlternativeNameExtension([{ type: 'dns', value: host }]),
      new x509.ExtendedKeyUsageExtension([x509.ExtendedKeyUsage.serverAuth]),
    ]),
    key: KeyObject.from(server.privateKey).export({ type: 'pkcs8', format: 'pem' }).toString(),
  };
}
