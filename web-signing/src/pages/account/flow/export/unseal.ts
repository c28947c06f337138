import { Aes256Gcm, CipherSuite, DhkemP256HkdfSha256, HkdfSha256 } from "@hpke/core";
import { bytesToHex, type Hex, hexToBytes, stringToBytes } from "viem";
import { privateKeyToAddress } from "viem/accounts";
import { sameAddress } from "../../../../format/address";

/** The worker gives the same to seal it. */
const PURPOSE = "countersign key export v1";
/** An uncompressed point of P-256, which comes before the ciphertext. */
const ENCAPSULATED_BYTES = 65;

/**
 * Opens what the worker sealed with HPKE (RFC 9180), and gives it only if it is the private key of `wallet`.
 * The libraries' own errors are dropped, since one could quote the key.
 */
export async function unseal(
  sealed: string,
  wallet: string,
  recipientKey: CryptoKeyPair,
): Promise<Hex | null> {
  const suite = new CipherSuite({
    kem: new DhkemP256HkdfSha256(),
    kdf: new HkdfSha256(),
    aead: new Aes256Gcm(),
  });
  try {
    const bytes = hexToBytes(sealed as Hex);
    const opened = await suite.open(
      { recipientKey, enc: bytes.slice(0, ENCAPSULATED_BYTES), info: stringToBytes(PURPOSE) },
      bytes.slice(ENCAPSULATED_BYTES),
      hexToBytes(wallet as Hex),
    );
    const key = bytesToHex(new Uint8Array(opened));
    return sameAddress(privateKeyToAddress(key), wallet) ? key : null;
  } catch {
    return null;
  }
}
