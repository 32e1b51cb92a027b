import { createHash, generateKeyPairSync, sign } from 'node:crypto';

interface Claim {
  client: { id: string; mode: string };
  role: string;
  scopes: string[];
  auth?: { token: string };
}

/** A throwaway device identity that signs one handshake. */
export function signedDevice({ client, role, scopes, auth }: Claim, nonce: string): object {
  const keys = generateKeyPairSync('ed25519');
  const publicKey = keys.publicKey.export({ format: 'jwk' }).x ?? '';
  const id = createHash('sha256').update(Buffer.from(publicKey, 'base64url')).digest('hex');
  const signedAt = Date.now();
  const text = ['v2', id, client.id, client.mode, role, scopes.join(), signedAt, auth?.token ?? '', nonce].join('|');
  return {
    id,
    publicKey,
    signature: sign(null, Buffer.from(text), keys.privateKey).toString('base64url'),
    signedAt,
    nonce,
  };
}
